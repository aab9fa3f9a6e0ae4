"""What a person has laid down about the parts, which overrules what was made of the print."""

from dataclasses import replace

from notula.notation.instruments import identify, is_instrument, read_name
from notula.notation.music import Part
from notula.reader.interpret.parts import Lineup
from notula.reader.record import PartSetting


def part_settings(lineup: Lineup) -> dict[int, PartSetting]:
    """By part. It may have been set in any of its systems, and the latest holds."""
    found = [
        (lineup.parts[track], staff.setting)
        for system, tracks in lineup.tracks.items()
        for track, staff in zip(tracks, system.staves, strict=True)
        if staff.setting
    ]
    return dict(sorted(found, key=lambda entry: entry[1].order))


def with_set_parts(parts: list[Part], lineup: Lineup) -> list[Part]:
    settings = part_settings(lineup)
    return [_set_part(part, settings[number]) if number in settings else part for number, part in enumerate(parts)]


def _set_part(part: Part, setting: PartSetting) -> Part:
    """A name that is no instrument's, such as a singer's role, leaves the sound as it was."""
    instrument = setting.instrument or setting.name
    program, transposition = identify(instrument) if is_instrument(instrument) else (part.program, part.transposition)
    transposition, sound = setting.transposition or transposition, read_name(instrument).sound or part.sound
    return replace(part, name=setting.name, program=program, transposition=transposition, sound=sound)
