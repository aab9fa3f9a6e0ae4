"""Where a tuplet could begin in a bar, marked or not. The rhythm search picks among these."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from notula.notation.music import written_length
from notula.reader.interpret.rhythm.bar import BarContent, vertical_gap
from notula.reader.record import SeenEvent, SeenTuplet

_PLAIN_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32)  # so many equal notes under a beam need no tuplet
_LONGEST_RUN = 32
_LONGEST_TRIPLET = 6  # events
QUARTER = 256  # lengths are whole numbers here, which add up far faster than fractions
_SHORTEST_UNIT, _LONGEST_UNIT = QUARTER // 32, 8 * QUARTER

_LOOK_AHEAD = 40  # events
_SAME_COLUMN = 0.8
_UNDER_THE_BEAM = 1.0  # a rest this near a beamed note, up or down, is in its voice

# A number stands over the middle of its notes.
_FARTHEST_NUMBER = 4.0  # sideways
_NUMBER_REACH = 6.0  # beyond the end that a number implies
_SIDEWAYS_SLACK, _SIDEWAYS_COST = 0.6, 0.8
_UPRIGHT_SLACK, _UPRIGHT_COST = 2.5, 0.7
_MARKED_CUT = 0.4  # for each end at which the tuplet cuts a beam
_FINGERS = 5
_LIKE_A_FINGERING, _LIKE_A_HIGH_FINGERING = 9.0, 2.0  # the most that a number's doubtful look costs
_COSTLIEST = 6.0

# The costs of triplets that have no number.
_PART_OF_A_BEAM, _ODD_PART_OF_A_BEAM = 0.2, 3.5
_UNEVEN = 1.0
_THREE_UNBEAMED, _OTHER_UNBEAMED, _UNBEAMED_CUT = 1.0, 2.5, 2.0
_MORE_THAN_THREE = 0.6  # six equal notes under a beam are two triplets unless a number says otherwise
_ODD_COUNT = 2.0  # of five or seven, say, under one beam

# How unusual it is that a tuplet stands for so many plain notes.
_DUPLET, _STRETCHED = 0.5, 2.0
_IN_COMPOUND_TIME, _ODD_RATIO = 1.0, 1.5

Run = tuple[SeenEvent, ...]  # that follow one another in a voice


class Opening(NamedTuple):
    actual: int
    normal: int
    unit: int  # the tuplet holds `actual` of these
    cost: float
    number: int | None  # an index into the bar's numbers


def find_openings(bar: BarContent) -> list[list[Opening]]:
    """For each event, the tuplets that it might open."""
    by_stems, by_beams = _followers(bar, keep_stems=True), _followers(bar, keep_stems=False)
    guesses = [by_stems] if by_stems == by_beams else [by_stems, by_beams]
    if bar.numbers and (handovers := _handovers(bar, by_beams)):
        guesses.append(by_beams | handovers)
    found = []
    for event in bar.events:
        cheapest: dict[object, Opening] = {}
        runs = {run: total for followers in guesses for run, total in _runs_from(event, followers, bar)}
        for run, total in runs.items():
            for opening in (*_marked(run, total, bar), *_unmarked(run, total, bar)):
                like = opening.actual, opening.normal, opening.unit, opening.number
                if like not in cheapest or opening.cost < cheapest[like].cost:
                    cheapest[like] = opening
        found.append(list(cheapest.values()))
    return found


@cache
def whole_length(name: str, dots: int) -> int:
    return int(written_length(name, dots) * QUARTER)


def _length(event: SeenEvent) -> int:
    return whole_length(event.values[0].name, event.values[0].dots)


def _followers(bar: BarContent, *, keep_stems: bool) -> dict[SeenEvent, SeenEvent]:
    """A guess at each event's successor in its voice: one that keeps its stem direction, or one that favours beams."""
    followers = {}
    for i, event in enumerate(bar.events):
        later = (
            other
            for other in bar.events[i + 1 : i + _LOOK_AHEAD]
            if other.staff == event.staff and other.x > event.x + _SAME_COLUMN and other.smallness < 0 < other.presence
            if not (keep_stems and event.stem and other.stem and other.stem != event.stem)
        )
        if beamed := bar.beams.after.get(event):
            rests = (other for other in _left_of(beamed.x - _SAME_COLUMN, later) if not other.heads)
            followers[event] = next((rest for rest in rests if vertical_gap(event, rest) < _UNDER_THE_BEAM), beamed)
        elif first := next(later, None):
            column = [first, *_left_of(first.x + _SAME_COLUMN, later)]
            if not keep_stems:
                column = [own for own in column if own in bar.beams.after and own not in bar.beams.before] or column
            followers[event] = min(column, key=lambda other: vertical_gap(event, other))
    return followers


def _handovers(bar: BarContent, followers: dict[SeenEvent, SeenEvent]) -> dict[SeenEvent, SeenEvent]:
    """Where one hand's beam ends, and the other hand goes on in the same value before the first does."""
    found = {}
    for i, event in enumerate(bar.events):
        if event in bar.beams.after or event not in bar.beams.before:
            continue
        limit = followers[event].x - _SAME_COLUMN if event in followers else math.inf
        for other in _left_of(limit, iter(bar.events[i + 1 : i + _LOOK_AHEAD])):
            other_hand = other.staff != event.staff and bar.parts[other.staff] == bar.parts[event.staff]
            if other_hand and other.heads and other.x > event.x + _SAME_COLUMN:
                if other not in bar.beams.before and _length(other) == _length(event):
                    found[event] = other
                break
    return found


def _left_of(x: float, events: Iterator[SeenEvent]) -> Iterator[SeenEvent]:
    return takewhile(lambda event: event.x < x, events)


def _runs_from(first: SeenEvent, followers: dict[SeenEvent, SeenEvent], bar: BarContent) -> Iterator[tuple[Run, int]]:
    """Ever longer runs of one voice, each with its written length, for as long as they could be a tuplet."""
    run: Run = (first,)
    total = _length(first)
    reach = max((2 * number.x - first.x + _NUMBER_REACH for number in bar.numbers), default=0)
    while (last := followers.get(run[-1])) and len(run) < _LONGEST_RUN:
        if len(run) >= _LONGEST_TRIPLET:  # a longer one needs a number, or a beam of its own
            if last not in bar.beams.before and last.x > reach:
                return
            if first in bar.beams.before and not bar.numbers:
                return
        run, total = (*run, last), total + _length(last)
        yield run, total


def _cuts(run: Run, bar: BarContent) -> int:
    """At how many of its ends the run cuts a beam."""
    return (run[0] in bar.beams.before) + (run[-1] in bar.beams.after)


def _unit(total: int, count: int) -> int | None:
    """The plain value of which so many make up this length."""
    unit, left = divmod(total, count)
    return unit if not left and unit.bit_count() == 1 and _SHORTEST_UNIT <= unit <= _LONGEST_UNIT else None


def _normals(actual: int) -> dict[int, float]:
    """How many plain notes a tuplet of this number may stand for, and the cost of each choice."""
    if actual == 2:
        return {3: _DUPLET}
    if actual in (4, 8, 16):
        return {actual * 3 // 4: _DUPLET, actual * 3 // 2: _STRETCHED}
    below = 1 << ((actual - 1).bit_length() - 1)  # the next lower power of two
    choices = {below: 0.0}
    if actual not in (3, 6):
        choices |= {below * 3 // 2: _IN_COMPOUND_TIME, below * 3 // 4: _ODD_RATIO, below * 2: _ODD_RATIO}
    return {normal: cost for normal, cost in choices.items() if normal != actual and 0.5 < actual / normal < 2}


def _marked(run: Run, total: int, bar: BarContent) -> Iterator[Opening]:
    middle = (run[0].x + run[-1].x) / 2
    for index, number in enumerate(bar.numbers):
        miss = abs(middle - number.x)
        if miss < _FARTHEST_NUMBER and (unit := _unit(total, number.number)):
            cost = _place_cost(run, number, miss) + _MARKED_CUT * _cuts(run, bar) + _look_cost(number, run, bar)
            if cost < _COSTLIEST:
                for normal, rarity in _normals(number.number).items():
                    yield Opening(number.number, normal, unit, cost + rarity, index)


def _place_cost(run: Run, number: SeenTuplet, sideways: float) -> float:
    upright = min(max(event.top - number.y, number.y - event.bottom) for event in run)
    return _SIDEWAYS_COST * max(0, sideways - _SIDEWAYS_SLACK) + _UPRIGHT_COST * max(0, upright - _UPRIGHT_SLACK)


def _look_cost(number: SeenTuplet, run: Run, bar: BarContent) -> float:
    if _FINGERS < number.number == len(run) and not _cuts(run, bar) and all(own in bar.beams.after for own in run[:-1]):
        return 0.0  # it counts the notes of a whole beam, which no finger or bass figure does but by chance
    return max(0, min(-number.odds, _LIKE_A_FINGERING if number.number < _FINGERS else _LIKE_A_HIGH_FINGERING))


def _unmarked(run: Run, total: int, bar: BarContent) -> Iterator[Opening]:
    triplet = len(run) <= _LONGEST_TRIPLET and _unit(total, 3)
    if not triplet and (len(run) in _PLAIN_COUNTS or _cuts(run, bar)):
        return
    before, after = bar.beams.before, bar.beams.after
    one_beam = all(event in before for event in run[1:] if event.heads) and any(event in after for event in run[:-1])
    even = len({(event.values[0].name, event.values[0].dots) for event in run}) == 1
    cuts = _cuts(run, bar)
    if triplet:
        if one_beam:
            cost = _PART_OF_A_BEAM * bool(cuts) if _divides_its_beam(run, total, bar) else _ODD_PART_OF_A_BEAM
            cost += _UNEVEN * (not even)
        else:
            cost = (_THREE_UNBEAMED if even and len(run) == 3 else _OTHER_UNBEAMED) + _UNBEAMED_CUT * cuts
        yield Opening(3, 2, total // 3, cost + _MORE_THAN_THREE * (len(run) > 3), None)
    elif one_beam and even and (unit := _unit(total, len(run))):
        for normal, rarity in _normals(len(run)).items():
            yield Opening(len(run), normal, unit, _ODD_COUNT + rarity, None)


def _divides_its_beam(run: Run, total: int, bar: BarContent) -> bool:
    """Whether what the beam holds before and after this run could be like triplets, or one plain beat."""
    for event, onwards in ((run[0], bar.beams.before), (run[-1], bar.beams.after)):
        rest = 0
        while event in onwards:
            event = onwards[event]
            rest += _length(event)
        if rest % total and 3 * rest != 2 * total:
            return False
    return True
