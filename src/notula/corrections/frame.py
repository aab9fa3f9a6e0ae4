"""Corrections to titles, to where a piece starts, and to the parts and their staves."""

from dataclasses import replace

from notula.corrections import actions
from notula.corrections.edit import Edit
from notula.errors import CorrectionError
from notula.notation.credits import Role
from notula.notation.instruments import is_instrument
from notula.reader.record import BraceSetting, PartSetting, SeenCredit, SeenText

_STEPS_TO_A_HEADING = 12  # above the first staff's middle line
_MOST_FIFTHS = 7  # by which a transposition moves a key


def heading(edit: Edit, change: actions.SetHeading) -> None:
    system = edit.system
    if change.title is not None:
        system.title = _text(edit, system.title, change.title)
    for role, typed in change.credits.items():
        _credit(edit, role, typed)
    if change.verses is not None:
        _credit(edit, "verses", "")
        for verse in filter(None, map(str.strip, change.verses)):
            edit.system.credits.append(SeenCredit(*edit.new_symbol(0, edit.bar.left, 0), verse, "verses"))
    if change.starts_a_piece is not None:
        system.starts_a_piece = change.starts_a_piece


def dismiss(edit: Edit, change: actions.Dismiss) -> None:
    edit.page.dismissed += (change.message,)


def _credit(edit: Edit, role: Role, typed: str) -> None:
    """The page's own may stand under another of its systems."""
    edit.page.systems = [own if own is edit.system else replace(own) for own in edit.page.systems]
    for system in edit.page.systems:
        system.credits = [own for own in system.credits if own.role != role]
    if role == "composer":
        edit.system.composer = _text(edit, edit.system.composer, typed)
    elif text := _text(edit, None, typed):
        edit.system.credits.append(SeenCredit(text.id, text.area, text.probability, text.text, role))


def _text(edit: Edit, old: SeenText | None, typed: str) -> SeenText | None:
    if not (text := " ".join(typed.split())):
        return None
    if old:
        return replace(old, text=text, probability=1.0)
    return SeenText(*edit.new_symbol(0, edit.bar.left, _STEPS_TO_A_HEADING), text)


def part(edit: Edit, change: actions.SetPart) -> None:
    instrument = change.instrument.strip()
    if instrument and not is_instrument(instrument):
        raise CorrectionError(f"{instrument} is not a known instrument; name one such as flute, Bb trumpet or voice")
    if change.transposition and abs(12 * change.transposition[0] - 7 * change.transposition[1]) > _MOST_FIFTHS:
        raise CorrectionError("those steps and semitones are no interval")
    setting = PartSetting(" ".join(change.name.split()), instrument, change.transposition, edit.order)
    chosen = edit.system.staves[edit.staff(change.staff)]
    edit.system.staves = [replace(own, setting=setting) if own is chosen else own for own in edit.system.staves]


def staff(edit: Edit, change: actions.SetStaff) -> None:
    place, staves = edit.staff(change.staff), list(edit.system.staves)
    if change.joined is not None:
        staves[place] = replace(staves[place], brace=BraceSetting(change.joined, edit.order))
    if change.track is not None:
        for other, own in enumerate(staves):  # what was said before gives way where there is no room for both
            if own.track is not None and (own.track - change.track) * (other - place) < (other - place) ** 2:
                staves[other] = replace(own, track=None)
        staves[place] = replace(staves[place], track=change.track)
    edit.system.staves = staves
