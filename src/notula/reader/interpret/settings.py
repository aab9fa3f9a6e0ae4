"""What a person has laid down about the parts, which overrules what was made of the print."""

from dataclasses import replace
from itertools import accumulate, pairwise

from notula.notation.instruments import identify, is_instrument, read_name
from notula.notation.music import Part
from notula.reader.interpret.parts import Lineup
from notula.reader.record import PartSetting, SeenSystem


def with_set_staves(lineup: Lineup) -> Lineup:
    tracks = {system: _set_tracks(system, own, len(lineup.parts)) for system, own in lineup.tracks.items()}
    joined = [upper == lower for upper, lower in pairwise(lineup.parts)]
    braces = [
        (staff.brace, track)
        for system, own in tracks.items()
        for track, staff in zip(own, system.staves, strict=True)
        if staff.brace and track < len(joined)
    ]
    for brace, track in sorted(braces, key=lambda entry: entry[0].order):
        joined[track] = brace.joined
    parts = list(accumulate([0, *(int(not own) for own in joined)]))
    unsure = [system for system in lineup.unsure if all(staff.track is None for staff in system.staves)]
    return replace(lineup, tracks=tracks, parts=parts, unsure=unsure)


def _set_tracks(system: SeenSystem, found: list[int], count: int) -> list[int]:
    """The staves keep their order, so those around one that was set make way for it."""
    tracks = list(found)
    for place, staff in enumerate(system.staves):
        if staff.track is not None:
            wanted = min(max(staff.track, place), count - len(tracks) + place)
            above = [min(track, wanted - place + i) for i, track in enumerate(tracks[:place])]
            below = [max(track, wanted + i) for i, track in enumerate(tracks[place + 1 :], 1)]
            tracks = [*above, wanted, *below]
    return tracks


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
