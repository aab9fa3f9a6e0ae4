"""The title and the composer."""

import re
from collections.abc import Callable

from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.common import LEGIBLE, identify_line
from notula.reader.layout.text.terms import is_instruction
from notula.reader.recognise.text.lines import TextLine, join_patches
from notula.reader.recognise.text.reader import TextReader
from notula.reader.record import SeenText

# Heights are above the first staff's middle line.
_HIGHEST_DIRECTION = 9.0
_LOWEST_TITLE, _LOWEST_CREDIT = 5.0, 4.5
_SMALLEST_LOW_TITLE = 1.4  # the height of its letters
_FLUSH_RIGHT = 5.0
_TITLE_GAP = 3.5  # between its words, in heights of the text
# In widths of the staff.
_CENTRED, _NEAR_THE_MIDDLE, _NEAR_THE_RIGHT = 0.08, 0.175, 0.12

_MOST_TRIED = 4
_FEWEST_LETTERS = 3
_OTHER_CREDIT = re.compile(r"(?i)\b(arr|trans?cr|edit|rev|bearb|finger|lyrics)|#")
_CATALOGUE_NUMBER = re.compile(r"(?i)[ ,.]*\b(op|opus|bwv|kv?|hob)\b\.? ?\d")
_BEFORE_THE_NAME = re.compile(r"(?i)^.*\b(by|von|par)\b:? *|^(music|musik|musique)( de)?:? *")


def is_heading(system: LinkedSystem, line: TextLine, reader: TextReader, *, first_on_page: bool) -> bool:
    top = system.staves[0]
    height = top.middle(line.left) - line.y
    if height > _HIGHEST_DIRECTION:
        return True
    if not system.bars[0].metre:  # no piece begins here
        return False
    if _off_centre(system, line) < _CENTRED and height > _LOWEST_TITLE and line.height > _SMALLEST_LOW_TITLE:
        return True
    like_a_credit = first_on_page and height > _LOWEST_CREDIT and abs(line.right - top.right) < _FLUSH_RIGHT
    return like_a_credit and not is_instruction(reader.read(line).text)


def read_headings(system: LinkedSystem, headings: list[TextLine], reader: TextReader, ids: Ids) -> Attachments:
    """The title is the largest line near the middle, and the composer the lowest name at the right."""
    top = system.staves[0]
    patches = sorted((patch for line in headings for patch in line.patches), key=lambda patch: patch.left)
    lines = join_patches(patches, _TITLE_GAP)
    middle = [line for line in lines if _off_centre(system, line) < _NEAR_THE_MIDDLE]
    right = [line for line in lines if line not in middle and line.right > top.right - _NEAR_THE_RIGHT * top.width]
    titles = sorted(middle, key=lambda line: -line.height)[:_MOST_TRIED]
    credits = sorted(right, key=lambda line: -line.y)[:_MOST_TRIED]
    return Attachments(
        title=_first_legible(titles, str, reader, ids), composer=_first_legible(credits, _composer, reader, ids)
    )


def _off_centre(system: LinkedSystem, line: TextLine) -> float:
    top = system.staves[0]
    return abs(line.left + line.right - top.left - top.right) / 2 / top.width


def _first_legible(lines: list[TextLine], pick: Callable[[str], str], reader: TextReader, ids: Ids) -> SeenText | None:
    for line in lines:
        read = reader.read(line)
        text = pick(read.text)
        if read.probability > LEGIBLE and sum(map(str.isalpha, text)) >= _FEWEST_LETTERS:
            return SeenText(*identify_line(line, read.probability, ids), text)
    return None


def _composer(credit: str) -> str:
    """Nothing if the credit is someone else's."""
    if _OTHER_CREDIT.search(credit):
        return ""
    return _BEFORE_THE_NAME.sub("", _CATALOGUE_NUMBER.split(credit)[0])
