"""Words that speak to the player: tempo and expression, metronome marks and rehearsal letters."""

import re

from notula.notation.signs import Metronome, Rehearsal, Words
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.text.common import LEGIBLE, TextPage, identify_line, symbols_within
from notula.reader.layout.text.rehearsal_marks import is_a_mark
from notula.reader.layout.text.terms import tidy
from notula.reader.layout.text.worn_terms import with_terms_mended
from notula.reader.recognise.text.beat_unit import read_beat_unit
from notula.reader.recognise.text.characters import LATIN
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import ReadText, TextReader

_UPPER_SHARE = 0.55
_ON_THE_STAFF = 1.5  # from the middle line
_NARROWEST = 1.0
_INTO_THE_WORDS = 0.6  # from their left edge to the note that they stand by

_LETTER_LIKE = ("dynamic", "pedal_down", "trill", "fingering", "tuplet_digit", "octave_8", "ending_start")
_LIKELY_SIGN = 0.6
_MOSTLY_SIGNS = 0.55  # of a line's width

_BEAT = r"(?:(?<![a-z]{2})[^\s=]{1,2})?"  # whatever the note is read as, but not the end of a word
_METRONOME = re.compile(
    rf"\(?\s*(M\. ?M\.?)?\s*\(?\s*{_BEAT}\s*(?P<equals>=)\s*(ca?\.)?\s*(?P<rate>\d{{2,3}})(\s*-\s*\d+)?[\s.)]*"
)
_SLOWEST, _FASTEST = 20, 400  # beats a minute


def read_words(page: TextPage, system: LinkedSystem, line: TextLine, ids: Ids) -> Attachments:
    reader = page.reader
    found, side = Attachments(), system.side_of(line.left, line.y, _UPPER_SHARE)
    signs = _signs_level_with(system, line)
    on_the_staff = abs(system.staves[side.staff].middle(line.left) - line.y) < _ON_THE_STAFF
    is_a_sign = _covered(line, signs) > _MOSTLY_SIGNS * line.width and not (line.is_own_text and _is_wordy(line))
    if on_the_staff or line.width < _NARROWEST or is_a_sign:
        return found

    dynamics = [sign.area for sign in signs if sign.kind == "dynamic" and not line.is_own_text]
    read = reader.read(line)
    read = read._replace(characters=[c for c in read.characters if not any(d.left < c.x < d.right for d in dynamics)])
    if read.script == LATIN and not line.is_own_text:
        read = with_terms_mended(read, line, reader)
    text, metronome = _without_metronome(read, line, reader)
    x = line.left + _INTO_THE_WORDS
    if metronome:
        found.directions.append(side.direction(identify_line(line, read.probability, ids), metronome, x))
    if side.above and side.staff == 0 and is_a_mark(page, system, line, text, read.probability):
        found.directions.append(side.direction(identify_line(line, read.probability, ids), Rehearsal(text), line.right))
        found.letters |= symbols_within(system, line.left, line.right, line.y, line.height)
    elif read.probability > LEGIBLE and (words := tidy(text, exact=line.is_own_text)):
        found.directions.append(side.direction(identify_line(line, read.probability, ids), Words(words), x))
        if line.is_own_text or read.script != LATIN:
            found.letters |= symbols_within(system, line.left, line.right, line.y, line.height)
    return found


def has_a_metronome_mark(text: str) -> bool:
    return bool(_METRONOME.search(text))


def _is_wordy(line: TextLine) -> bool:
    return bool(tidy(" ".join(patch.own_text for patch in line.patches)))


def _signs_level_with(system: LinkedSystem, line: TextLine) -> list[SystemSymbol]:
    level = (symbol for symbol in system.symbols if abs(symbol.y - line.y) < 1)
    return [symbol for symbol in level if symbol.kind in _LETTER_LIKE and symbol.probability > _LIKELY_SIGN]


def _covered(line: TextLine, signs: list[SystemSymbol]) -> float:
    return sum(max(0, min(sign.area.right, line.right) - max(sign.area.left, line.left)) for sign in signs)


def _without_metronome(read: ReadText, line: TextLine, reader: TextReader) -> tuple[str, Metronome | None]:
    """A line's other words, and its metronome mark."""
    text = "".join(character.text for character in read.characters)
    match = _METRONOME.search(text)
    if not match or not _SLOWEST <= int(match["rate"]) <= _FASTEST:
        return read.text.rstrip(" ("), None  # the bracket is that of a metronome mark, which is a line of its own
    value, dots = read_beat_unit(reader, read.characters[match.start("equals")].x, line.y)
    others = f"{text[: match.start()]} {text[match.end() :]}"
    return " ".join(others.split()).rstrip(" (,"), Metronome(value, dots, int(match["rate"]))
