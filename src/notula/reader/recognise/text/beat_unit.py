"""The little note of a metronome mark, told by its hole, its flag and its dot."""

from typing import NamedTuple

import cv2
import numpy as np

from notula.reader.geometry import Area
from notula.reader.recognise.text.reader import TextReader

# Lengths are in staff spaces, from the middle of the equals sign. It is shown whole, or its ends would pass for dots.
WINDOW = Area(-6.0, -4.0, 2.0, 2.0)
SHARPNESS = 24  # pixels a space
_INKED = 0.45

_BEFORE_THE_SIGN = -0.6  # the note's centre stands to the left of this
_ON_THE_LINE = 0.8  # and it reaches this near the text's middle
_SHORTEST_NOTE, _NARROWEST_NOTE, _WIDEST_NOTE = 0.75, 0.45, 3.0
_STEM = 0.15  # beside its middle; ink farther out than this is head or flag
_HOLLOW = 0.82  # the share of its outline that a half note's head fills, at most
_FLAG = 0.45  # its least width, in widths of the head
# In heights of the head.
_SMALLEST_DOT, _LARGEST_DOT = 0.22, 0.75
_FARTHEST_DOT = 1.3
_FLATTEST_DOT = 1.7  # one side over the other


class BeatUnit(NamedTuple):
    value: str = "quarter"
    dots: int = 0


class _Blot(NamedTuple):
    """A connected piece of ink."""

    area: Area
    mask: np.ndarray  # within the window


def read_beat_unit(reader: TextReader, equals_x: float, y: float) -> BeatUnit:
    left, top, right, bottom = WINDOW
    return beat_unit_in(reader.ink_of(Area(equals_x + left, y + top, equals_x + right, y + bottom), SHARPNESS))


def beat_unit_in(ink: np.ndarray) -> BeatUnit:
    blots = _blots(ink > _INKED)
    note = max((blot for blot in blots if _may_be_the_note(blot.area)), key=lambda blot: blot.area.right, default=None)
    if note is None:
        return BeatUnit()
    stem, reach = int(note.mask.sum(0).argmax()), round(_STEM * SHARPNESS)
    head_rows = np.flatnonzero(note.mask[:, : max(stem - reach, 0)].any(1))
    if not len(head_rows):
        return BeatUnit()
    head = np.zeros_like(note.mask)
    head[head_rows[0] :, : stem + reach] = note.mask[head_rows[0] :, : stem + reach]
    head_area = _area(*cv2.boundingRect(head.astype(np.uint8)))

    flagged = note.area.right - head_area.right > _FLAG * head_area.width - _STEM
    value = "eighth" if flagged else "half" if _filled_share(head) < _HOLLOW else "quarter"
    others = [blot.area for blot in blots if blot is not note]
    return BeatUnit(value, int(any(_is_a_dot(area, head_area, note.area, others) for area in others)))


def _area(left: int, top: int, width: int, height: int) -> Area:
    x, y = WINDOW.left + left / SHARPNESS, WINDOW.top + top / SHARPNESS
    return Area(x, y, x + width / SHARPNESS, y + height / SHARPNESS)


def _blots(inked: np.ndarray) -> list[_Blot]:
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(inked.astype(np.uint8))
    return [_Blot(_area(*boxes[label, :4].tolist()), labels == label) for label in range(1, count)]


def _may_be_the_note(area: Area) -> bool:
    placed = area.centre.x < _BEFORE_THE_SIGN and area.top < _ON_THE_LINE and area.bottom > -_ON_THE_LINE
    return placed and area.height > _SHORTEST_NOTE and _NARROWEST_NOTE < area.width < _WIDEST_NOTE


def _filled_share(head: np.ndarray) -> float:
    outline = np.zeros(head.shape, np.uint8)
    cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero(head.astype(np.uint8))), (1,))
    return float(head.sum() / outline.sum())


def _is_a_dot(area: Area, head: Area, note: Area, others: list[Area]) -> bool:
    shorter, longer = sorted((area.width, area.height))
    sized = _SMALLEST_DOT * head.height < shorter and longer < _LARGEST_DOT * head.height
    beside = head.right < area.centre.x and area.left < note.right + _FARTHEST_DOT * head.height
    level = head.top - head.height / 2 < area.centre.y < head.bottom  # it may be raised, as on a line
    # The two strokes of a narrow equals sign are each much like a dot.
    paired = any(_are_stacked(area, other, head.height) for other in others if other is not area)
    return sized and longer < _FLATTEST_DOT * shorter and beside and level and not paired


def _are_stacked(first: Area, second: Area, reach: float) -> bool:
    alike = abs(first.left - second.left) + abs(first.right - second.right) < first.width / 2
    return alike and abs(first.centre.y - second.centre.y) < reach
