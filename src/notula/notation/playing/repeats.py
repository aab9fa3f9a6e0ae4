"""Repeat signs and endings within one piece. Bars go by their index in the score.

The signs may have been misread, so whatever they say, every bar is played at least once.
"""

from collections.abc import Iterator
from typing import NamedTuple

from notula.notation.music import Bar

_MOST_PASSES = 20  # a larger count is a misread number


class Passage(NamedTuple):
    """Bars that are played once more than they have ways back. A last ending is simply the next passage."""

    body: range
    ways_back: list[range]  # for each pass but the last, its ending, which is empty where there is none


def play_out(bars: list[Bar], piece: range) -> Iterator[int]:
    for passage in _passages(bars, piece):
        for ending in passage.ways_back:
            yield from passage.body
            yield from ending
        yield from passage.body


def play_straight(bars: list[Bar], piece: range) -> Iterator[int]:
    """Without repeats, and so with only the last endings, as after a D.C."""
    for passage in _passages(bars, piece):
        yield from passage.body


def _passages(bars: list[Bar], piece: range) -> Iterator[Passage]:
    start = index = piece.start
    while index < piece.stop:
        if bars[index].repeat_start and index > start:
            yield Passage(range(start, index), [])
            start = index
        if bars[index].barline != "repeat_end":
            index += 1
        elif endings := _endings(bars, range(start, index + 1), piece):
            yield Passage(range(start, endings[0].start), _by_pass(bars, endings))
            start = index = endings[-1].stop
        else:
            passes = min(bars[index].repeat_times or 2, _MOST_PASSES)
            yield Passage(range(start, index + 1), [range(0)] * (passes - 1))
            start = index = index + 1
    yield Passage(range(start, piece.stop), [])


def _endings(bars: list[Bar], repeated: range, piece: range) -> list[range]:
    """The endings that lead back to the start of these bars, the last of which has a repeat sign."""
    first = next((index for index in reversed(repeated[1:]) if bars[index].ending_start), None)
    # A first ending's bracket reaches the repeat sign, or was read too short but has a second ending after it.
    if first is None or not (bars[repeated[-1]].ending_stop or _ending_starts(bars, repeated.stop, piece)):
        return []
    endings = [range(first, repeated.stop)]
    while _ending_starts(bars, start := endings[-1].stop, piece):
        last = next((index for index in range(start, piece.stop) if bars[index].ending_stop), start)
        if bars[last].barline != "repeat_end" or not _ending_starts(bars, last + 1, piece):
            break
        endings.append(range(start, last + 1))
    return endings


def _ending_starts(bars: list[Bar], index: int, piece: range) -> bool:
    return index in piece and bool(bars[index].ending_start)


def _by_pass(bars: list[Bar], endings: list[range]) -> list[range]:
    turns = [(number, ending) for ending in endings for number in bars[ending.start].ending_start[:_MOST_PASSES]]
    return [ending for _, ending in sorted(turns, key=lambda turn: turn[0])]
