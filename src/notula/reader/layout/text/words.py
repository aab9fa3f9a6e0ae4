"""Words that speak to the player: tempo and expression, metronome marks and rehearsal letters."""

from notula.notation.signs import Rehearsal, Words
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.text.common import LEGIBLE, TextPage, identify_line, symbols_within
from notula.reader.layout.text.metronome_marks import without_metronome
from notula.reader.layout.text.rehearsal_marks import is_a_mark
from notula.reader.layout.text.terms import tidy
from notula.reader.layout.text.worn_terms import with_terms_mended
from notula.reader.recognise.text.characters import LATIN
from notula.reader.recognise.text.lines import TextLine

_UPPER_SHARE = 0.55
_ON_THE_STAFF = 1.5  # from the middle line
_NARROWEST = 1.0
_INTO_THE_WORDS = 0.6  # from their left edge to the note that they stand by

_LETTER_LIKE = ("dynamic", "pedal_down", "trill", "fingering", "tuplet_digit", "octave_8", "ending_start")
_LIKELY_SIGN = 0.6
_MOSTLY_SIGNS = 0.55  # of a line's width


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
    text, metronome = without_metronome(read, system, line, reader)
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


def _is_wordy(line: TextLine) -> bool:
    return bool(tidy(" ".join(patch.own_text for patch in line.patches)))


def _signs_level_with(system: LinkedSystem, line: TextLine) -> list[SystemSymbol]:
    level = (symbol for symbol in system.symbols if abs(symbol.y - line.y) < 1)
    return [symbol for symbol in level if symbol.kind in _LETTER_LIKE and symbol.probability > _LIKELY_SIGN]


def _covered(line: TextLine, signs: list[SystemSymbol]) -> float:
    return sum(max(0, min(sign.area.right, line.right) - max(sign.area.left, line.left)) for sign in signs)
