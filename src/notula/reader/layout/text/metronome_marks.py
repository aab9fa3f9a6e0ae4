"""Metronome marks: a little note, an equals sign and a number, alone or among words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from notula.notation.signs import Metronome
from notula.reader.layout.linked import LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.text.beat_unit import BeatUnit, read_beat_unit
from notula.reader.recognise.text.characters import Character
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import ReadText, TextReader

_BEAT = r"(?:(?<![a-z]{2})[^\s=]{1,2})?"  # whatever the note is read as, but not the end of a word
_METRONOME = re.compile(
    rf"\(?\s*(M\. ?M\.?)?\s*\(?\s*{_BEAT}\s*(?P<equals>=)\s*(ca?\.)?\s*(?P<rate>\d{{2,3}})(\s*-\s*\d+)?[\s.)]*"
)
_SLOWEST, _FASTEST = 20, 400  # beats a minute
_SURE_NOTE = 0.8

# Lengths are in staff spaces.
_LEVEL = 1.5  # from the note's head to the middle of its line
_FARTHEST_NUMBER = 5.0  # from the note's head
_BEFORE_THE_NUMBER = 1.0  # from the equals sign to the middle of the first figure
_OWN_LETTER = 0.7  # the letter that the note is read as may be placed this far to its right


def has_a_metronome_mark(text: str) -> bool:
    return bool(_METRONOME.search(text))


def without_metronome(
    read: ReadText, system: LinkedSystem, line: TextLine, reader: TextReader
) -> tuple[str, Metronome | None]:
    """A line's other words, and its metronome mark."""
    notes = [symbol for symbol in system.symbols if _is_a_note_of(line, symbol)]
    characters = read.characters
    if notes and not has_a_metronome_mark(read.text):
        characters = _with_an_equals_sign(characters, max(notes, key=lambda note: note.x))
    text = "".join(character.text for character in characters)
    match = _METRONOME.search(text)
    if not match or not _SLOWEST <= int(match["rate"]) <= _FASTEST:
        return read.text.rstrip(" ("), None  # the bracket is that of a metronome mark, which is a line of its own

    x = characters[match.start("equals")].x
    unit = read_beat_unit(reader, x, line.y)
    if before := [note for note in notes if 0 < x - note.x < _FARTHEST_NUMBER]:
        unit = _agreed(unit, max(before, key=lambda note: note.x))
    others = " ".join(f"{text[: match.start()]} {text[match.end() :]}".split()).rstrip(" (,")
    if ")" not in others:
        others = others.removeprefix("(")  # it closed after the mark
    return others, Metronome(unit.value, unit.dots, int(match["rate"]))


def _is_a_note_of(line: TextLine, symbol: SystemSymbol) -> bool:
    placed = abs(symbol.y - line.y) < _LEVEL and line.left - _FARTHEST_NUMBER < symbol.x < line.right
    return symbol.kind == "metronome_note" and symbol.probability > _SURE_NOTE and placed


def _with_an_equals_sign(characters: Sequence[Character], note: SystemSymbol) -> Sequence[Character]:
    """Old plates have a tiny one, which is read as a colon, a dash or nothing."""
    before = [own for own in characters if own.x < note.area.left]
    after = [own for own in characters if own.x > note.area.right + _OWN_LETTER]
    signs = list(takewhile(lambda own: not own.text.isalnum(), after))
    rest = after[len(signs) :]
    if not rest or rest[0].x - note.x > _FARTHEST_NUMBER:
        return characters
    x = rest[0].x - _BEFORE_THE_NUMBER
    return [*before, Character(" ", x, 1.0), Character("=", x, 1.0), *rest]


def _agreed(unit: BeatUnit, note: SystemSymbol) -> BeatUnit:
    """The ink's shape and the detector each see a false flag or dot at times. Where they differ, the usual wins."""
    usual = BeatUnit()
    return BeatUnit(
        unit.value if unit.value == note.best("value_up") else usual.value,
        unit.dots if unit.dots == note.best("dots_up") else usual.dots,
    )
