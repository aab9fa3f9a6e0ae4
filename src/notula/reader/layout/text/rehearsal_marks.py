"""Rehearsal marks: lines of text that are such, and boxes and rings that the detector does not take for text."""

import re

from notula.notation.signs import Rehearsal
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.text.common import TextPage
from notula.reader.layout.text.terms import is_instruction, tidy
from notula.reader.recognise.text.lines import AS_WORDS, TextLine, TextPatch
from notula.reader.recognise.text.reader import TextReader
from notula.reader.record import SeenDirection

_LIKELY, _CLEAR = 0.6, 0.8  # the probability of the mark, and the mean one of its letters
_CLEAR_IN_A_RING = 0.1  # the recogniser gives the rest to its own characters for ringed figures
_LINE_START = 4.0  # staff spaces from a system's left; a boxed number there only counts the bars
_SAME_MARK = 2.5  # staff spaces
_INNER_WIDTH, _INNER_HEIGHT = 0.3, 0.33  # of a frame; what is cut out around that still leaves the frame out
_CLEAR_LETTER, _LARGE_LETTER = 0.9, 1.15  # a rehearsal letter's least probability and height
_LONGEST_SECTION = 20  # letters
_OFF_CENTRE = 0.25  # of a line's width; with its box farther aside, the words only follow a mark
_LETTERS = re.compile("[A-Z][A-Z0-9]?")
_MARK = re.compile(rf"{_LETTERS.pattern}|[1-9]\d{{0,2}}")


def is_a_mark(page: TextPage, system: LinkedSystem, line: TextLine, text: str, probability: float) -> bool:
    """For a line over a system, which reads as `text`."""
    if _LETTERS.fullmatch(text):
        large_and_clear = len(text) == 1 and probability > _CLEAR_LETTER and line.height > _LARGE_LETTER
        return large_and_clear or page.blots.is_framed(line.area)
    return _names_a_section(system, line, text)


def _names_a_section(system: LinkedSystem, line: TextLine, text: str) -> bool:
    """Such as "Verse 2" in a box. A boxed "D.S. al Coda" must still be played."""
    boxes = (own for own in system.symbols_of("rehearsal_mark") if own.chance("enclosure", "box") > _LIKELY)
    boxed = any(
        abs((line.left + line.right) / 2 - box.x) < _OFF_CENTRE * line.width and abs(box.y - line.y) < line.height
        for box in boxes
    )
    return boxed and len(text) <= _LONGEST_SECTION and bool(tidy(text)) and not is_instruction(text)


def read_framed_marks(system: LinkedSystem, known: list[SeenDirection], reader: TextReader, ids: Ids) -> Attachments:
    """But for those among the `known` directions, which were read as text."""
    found = Attachments()
    for symbol in system.symbols_of("rehearsal_mark", "bar_number", least=_LIKELY):
        is_framed = symbol.chance("enclosure", "box", "circle") > _LIKELY
        if not is_framed or symbol.staff or symbol.height < 0:
            continue
        if any(_is_the_same(own, symbol) for own in (*known, *found.directions)):
            continue
        text = _text_in(symbol, reader)
        if text and not (text.isdigit() and _counts_bars(system, symbol)):
            mark = Side(0, above=True).direction(ids.identify(symbol), Rehearsal(text), symbol.area.right)
            found.directions.append(mark)
    return found


def _counts_bars(system: LinkedSystem, symbol: SystemSymbol) -> bool:
    return symbol.best("enclosure") == "box" and symbol.x < system.left + _LINE_START


def _is_the_same(direction: SeenDirection, symbol: SystemSymbol) -> bool:
    x, y = direction.area.centre
    return isinstance(direction.sign, Rehearsal) and max(abs(x - symbol.x), abs(y - symbol.y)) < _SAME_MARK


def _text_in(frame: SystemSymbol, reader: TextReader) -> str:
    reach, height = _INNER_WIDTH * frame.area.width / 2, _INNER_HEIGHT * frame.area.height
    read = reader.read(TextLine([TextPatch(frame.x - reach, frame.x + reach, frame.y, height, AS_WORDS)]))
    least = _CLEAR_IN_A_RING if frame.best("enclosure") == "circle" else _CLEAR
    return read.text if read.probability > least and _MARK.fullmatch(read.text) else ""
