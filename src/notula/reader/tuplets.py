"""Where a tuplet could begin in a bar, marked or not. The rhythm search picks among these."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from notula.notation.music import written_length
from notula.reader.records import Event, TupletMark

_PLAIN_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_LONGEST_RUN = 32
_SHORTEST_UNIT = Fraction(1, 32)


class Opening(NamedTuple):
    actual: int
    normal: int
    unit: Fraction  # the tuplet holds `actual` of these
    cost: float
    mark: int | None  # an index into the bar's marks


def openings(events: list[Event], marks: list[TupletMark]) -> list[list[Opening]]:
    """For each event, the tuplets that it might open."""
    result = []
    chains = _followers(events, strict=True), _followers(events, strict=False)
    for event in events:
        best: dict[tuple[int, int, Fraction, int | None], float] = {}
        for follower in chains[: 1 + (chains[0] != chains[1])]:
            for opening in _from(event, follower, marks):
                key = opening.actual, opening.normal, opening.unit, opening.mark
                best[key] = min(opening.cost, best.get(key, opening.cost))
        result.append([Opening(*key[:3], cost, key[3]) for key, cost in best.items()])
    return result


def _followers(events: list[Event], *, strict: bool) -> dict[Event, Event]:
    """A guess at each event's successor in its voice.

    If `strict`, a voice keeps its stem direction; if not, it favours beams.
    """
    followers = {}
    for i, event in enumerate(events):
        later = [
            other
            for other in events[i + 1 : i + 40]
            if other.staff == event.staff and other.x > event.x + 0.8 and other.smallness < 0 < other.presence
            if not (strict and event.stem and other.stem and other.stem != event.stem)
        ]
        if event.beamed_to:
            rests = [e for e in later if not e.heads and e.x < event.beamed_to.x - 0.8 and _apart(event, e) < 1]
            followers[event] = rests[0] if rests else event.beamed_to
        elif later:
            column = [other for other in later if other.x < later[0].x + 0.8]
            if not strict:
                column = [other for other in column if other.beamed_to and not other.beamed_from] or column
            followers[event] = min(column, key=lambda other: _apart(event, other))
    return followers


def _apart(a: Event, b: Event) -> float:
    return max(a.top - b.bottom, b.top - a.bottom)


def _is_unit(length: Fraction) -> bool:
    return _SHORTEST_UNIT <= length <= 8 and (length.numerator * length.denominator).bit_count() == 1


def _normals(actual: int) -> dict[int, float]:
    """How many plain notes a tuplet of this number may stand for, and how unusual each choice is."""
    below = 1 << ((actual - 1).bit_length() - 1)
    if actual in (2, 4, 8, 16):
        return {3: 0.5} if actual == 2 else {actual * 3 // 4: 0.5, actual * 3 // 2: 2.0}
    choices = {below: 0.0}
    if actual not in (3, 6):
        choices |= {below * 3 // 2: 1.0, below * 3 // 4: 1.5, below * 2: 1.5}
    return {normal: cost for normal, cost in choices.items() if normal != actual and 0.5 < actual / normal < 2}


def _from(first: Event, follower: dict[Event, Event], marks: list[TupletMark]) -> Iterator[Opening]:
    run, total = [first], written_length(*first.values[0][:2])
    reach = max((2 * mark.x - first.x + 6 for mark in marks), default=0)
    while run[-1] in follower and len(run) < _LONGEST_RUN:
        last = follower[run[-1]]
        if (len(run) >= 6 and not last.beamed_from and last.x > reach) or (
            len(run) >= 6 and first.beamed_from and not marks
        ):
            break
        run.append(last)
        total += written_length(*last.values[0][:2])
        cuts = bool(first.beamed_from) + bool(last.beamed_to)
        for index, mark in enumerate(marks):
            miss = abs((first.x + last.x) / 2 - mark.x)
            if miss < 4 and _is_unit(unit := total / mark.number):
                away = min(max(event.top - mark.y, mark.y - event.bottom) for event in run)
                cost = (
                    0.8 * max(0, miss - 0.6)
                    + 0.7 * max(0, away - 2.5)
                    + 0.4 * cuts
                    + max(0, min(-mark.odds, 9 if mark.number < 5 else 2))
                )
                for normal, rarity in _normals(mark.number).items() if cost < 6 else ():
                    yield Opening(mark.number, normal, unit, cost + rarity, index)
        yield from _unmarked(run, total, cuts)


def _divides_its_beam(run: list[Event], total: Fraction) -> bool:
    """Whether what the beam holds before and after this run could be runs of the same length."""
    for event, way in ((run[0], "beamed_from"), (run[-1], "beamed_to")):
        rest = Fraction(0)
        while event := getattr(event, way):
            rest += written_length(*event.values[0][:2])
        if rest % total and rest != total * 2 / 3:
            return False
    return True


def _unmarked(run: list[Event], total: Fraction, cuts: int) -> Iterator[Opening]:
    one_beam = all(event.beamed_from for event in run[1:] if event.heads) and any(e.beamed_to for e in run[:-1])
    even = len({event.values[0][:2] for event in run}) == 1
    if len(run) <= 6 and total.numerator == 3 and _is_unit(unit := total / 3):
        if one_beam:
            cost = 0.2 * bool(cuts) if _divides_its_beam(run, total) else 3.5
            cost += 0.0 if even else 1.0
        else:
            cost = (1.0 if even and len(run) == 3 else 2.5) + 2.0 * cuts
        # Six equal notes under a beam are two triplets unless a number says otherwise.
        yield Opening(3, 2, unit, cost + 0.6 * (len(run) > 3), None)
    elif one_beam and even and not cuts and len(run) not in _PLAIN_COUNTS and _is_unit(unit := total / len(run)):
        for normal, rarity in _normals(len(run)).items():
            yield Opening(len(run), normal, unit, 2.0 + rarity, None)
