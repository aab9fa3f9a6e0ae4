"""What an event's place across the bar says about its time."""

from itertools import pairwise
from statistics import median
from typing import NamedTuple

from notula.reader.interpret.rhythm.bar import vertical_gap
from notula.reader.record import Beams, SeenEvent

HEAD_WIDTH = 1.2

# The cost of sounding together grows steeply beyond a little slack, and then more gently.
_SLACK, _STEEP = 0.4, 4.0
_GENTLE_FROM, _GENTLE = 2.0, 1.5

# How far apart an engraver may set two voices that would collide, and more for each dot or an accidental between them.
_SET_ASIDE, _FOR_A_DOT, _FOR_AN_ACCIDENTAL = 2.2, 0.9, 1.2
_ASIDE_OF_A_REST, _ASIDE_WITH_LIKE_STEMS = 1.3, 1.6
_TOUCHING = 1.1  # up or down

_SILENCE = 3.0  # the cost of an unwritten silence
_FOR_ROOM, _MOST_ROOM = 2.0, 1.5  # less for each usual step of extra room that the engraver left
_USUAL_STEP = 3.0  # where a bar shows none


class ColumnRange(NamedTuple):
    left: float
    right: float


def misaligned(distance: float) -> float:
    """The cost of two events this far apart sounding together."""
    if distance <= _SLACK:
        return 0.0
    return min(_STEEP * (distance - _SLACK), _GENTLE_FROM + _GENTLE * distance)


def column_ranges(events: list[SeenEvent], beams: Beams) -> list[ColumnRange]:
    """The columns that each event may belong to: voices that would collide are set side by side."""
    ranges = [ColumnRange(event.x, event.x) for event in events]
    for i, first in enumerate(events):
        for j in range(i + 1, len(events)):
            second = events[j]
            accidental = any(head.accidental for head in second.heads)
            if second.x - first.x > _SET_ASIDE + _FOR_A_DOT * first.values[0].dots + _FOR_AN_ACCIDENTAL * accidental:
                break
            if beams.after.get(first) is not second and _would_collide(first, second):
                ranges[i] = ColumnRange(ranges[i].left, second.x)
                ranges[j] = ColumnRange(min(ranges[j].left, first.x), ranges[j].right)
    return ranges


def _would_collide(first: SeenEvent, second: SeenEvent) -> bool:
    apart = second.x - first.x
    if first.staff != second.staff or min(first.drop_cost, second.drop_cost) <= 0:
        return False
    if not (first.heads and second.heads) and apart > _ASIDE_OF_A_REST:
        return False
    if first.stem and first.stem == second.stem and apart > _ASIDE_WITH_LIKE_STEMS:
        return False
    return vertical_gap(first, second) < _TOUCHING


def silence_costs(events: list[SeenEvent]) -> list[float]:
    """The cost of an unwritten silence before each event."""
    steps = [second.x - first.x for first, second in pairwise(events)]
    usual = median([step for step in steps if step > 1] or [_USUAL_STEP])
    return [_SILENCE - _FOR_ROOM * min(max(step / usual - 1, 0), _MOST_ROOM) for step in (0, *steps)]
