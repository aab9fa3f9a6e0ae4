"""Pick out a page's chord symbols, and give each its staff."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from notula.notation.signs import ChordSymbol
from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.text.common import CLEAR_OF_THE_STAFF, symbols_within
from notula.reader.recognise.text.chord_names import ChordName, read_chord_names
from notula.reader.recognise.text.lines import TextLine, TextPatch, join_patches
from notula.reader.recognise.text.reader import TextReader

_LETTER_GAP = 0.45  # in heights of the text
_UPPER_SHARE = 0.35  # between two staves, a chord symbol is nearly always the lower one's
_FARTHEST = 14.0  # from the middle line
_ON_A_HEAD = 0.8  # up or down
_UNSURE_ROLE = 0.3  # what a symbol counts for if the detector took it for other words
_LEAST_WEIGHT = 1.4  # for a page to have chord symbols at all; a clear one of two letters counts 1
_SAME_ROW = 1.2
_INTO_THE_NAME = 1.2  # from its left edge to the note under it
_RAISED_FIGURES = 1.5  # how far up and down a symbol's own letters reach


class _Found(NamedTuple):
    system: LinkedSystem
    side: Side
    height: float  # above the staff's middle
    line: TextLine
    name: ChordName


def find_chord_symbols(
    patches: dict[LinkedSystem, list[TextPatch]], reader: TextReader, ids: Ids
) -> tuple[dict[LinkedSystem, Attachments], set[TextPatch]]:
    """Each system's chord symbols, and the patches that they were."""
    attachments = {system: Attachments() for system in patches}
    found = list(_read(patches, reader, lambda line, _: line.role != "lyric"))
    sure = [own for own in found if own.name.probability > 0.5]
    if sum(map(_weight, sure)) < _LEAST_WEIGHT or _are_rehearsal_letters([own.name.text for own in sure]):
        return attachments, set()

    # They keep to one side of the staff, and there even what looks like a lyric may be one.
    usual = float(np.median([own.height for own in sure]))
    found = [own for own in found if own.height * usual > 0 or own.line.role == "chord_name"]
    found += _read(patches, reader, lambda line, height: line.role == "lyric" and abs(height - usual) < _SAME_ROW)
    for system, side, _, line, name in found:
        if sign := ChordSymbol.parse(name.text):
            area = Area(name.left, line.y - line.height, name.right, line.y + line.height)
            x = min(name.left + _INTO_THE_NAME, area.centre.x)
            attachments[system].directions.append(side.direction(Identity(ids.new(), area, name.probability), sign, x))
            attachments[system].letters |= symbols_within(system, name.left, name.right, line.y, _RAISED_FIGURES)
    return attachments, {patch for own in found for patch in own.line.patches}


def _read(
    patches: dict[LinkedSystem, list[TextPatch]], reader: TextReader, wanted: Callable[[TextLine, float], bool]
) -> Iterator[_Found]:
    """`wanted` is asked about a line and its height above the staff."""
    for system, own in patches.items():
        for line in join_patches(own, _LETTER_GAP):
            side = system.side_of(line.left, line.y, _UPPER_SHARE)
            staff = system.staves[side.staff]
            height = staff.middle(line.left) - line.y
            placed = CLEAR_OF_THE_STAFF < abs(height) < _FARTHEST and line.right > staff.left
            if placed and not _is_on_a_note(system, line) and wanted(line, height):
                yield from (_Found(system, side, height, line, name) for name in read_chord_names(line, reader))


def _is_on_a_note(system: LinkedSystem, line: TextLine) -> bool:
    events = system.events_between(line.left, line.right)
    return any(abs(member.y - line.y) < _ON_A_HEAD for own in events for member in own.stack.members)


def _weight(found: _Found) -> float:
    by_role = 1 if found.line.role == "chord_name" else _UNSURE_ROLE
    return by_role * (1 if len(found.name.text) > 1 else 0.5)


def _are_rehearsal_letters(texts: list[str]) -> bool:
    return all(len(a) == len(b) == 1 and a < b for a, b in pairwise(texts))
