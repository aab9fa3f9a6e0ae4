"""The systems of a handwritten page, where barlines wander and the line that opens a system is often left out."""

from collections.abc import Container, Iterator
from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import CLEFS, TIME_SIGNS
from notula.reader.detect import Detection
from notula.reader.staves import Staff
from notula.reader.systems import System, barlines_of, drawn_together, reading_order, system_of

_FAINTEST = 0.4
_WANDER = 2.6  # staff spaces between a barline and its like on the next staff


def find_hand_systems(staves: list[Staff]) -> list[System]:
    systems = [system_of(own, _line_up) for column in reading_order(staves) for own in _gather(column)]
    for system in systems:
        # A hand's brace may look like a bracket, but two staves barred together are one player's.
        if len(system.staves) == 2 and _drawn_through(system.staves[0]):
            system.braced[0] = max(system.braced[0], 0.7)
    return systems


def _drawn_through(staff: Staff) -> bool:
    chances = [line.chance("joined", "down", "both") for line in barlines_of(staff, _FAINTEST)]
    return sum(chances) > 0.5 * len(chances)


def _matches(upper: Staff, lower: Staff) -> list[tuple[Detection, Detection]]:
    """Barlines that are each other's nearest."""
    above, below = barlines_of(upper, _FAINTEST), barlines_of(lower, _FAINTEST)
    if not above or not below:
        return []
    misses = abs(np.subtract.outer([line.x for line in above], [line.x for line in below]))
    return [
        (above[i], below[j])
        for i, j in enumerate(misses.argmin(1))
        if misses[:, j].argmin() == i and misses[i, j] < _WANDER
    ]


def _aligned(upper: Staff, lower: Staff) -> bool:
    count, matches = max(len(barlines_of(staff, _FAINTEST)) for staff in (upper, lower)), _matches(upper, lower)
    return len(matches) >= max(3, 0.75 * count) and np.median([abs(a.x - b.x) for a, b in matches]) < 0.5 * _WANDER


def _gather(column: list[Staff]) -> Iterator[list[Staff]]:
    runs = [[[column[0]]]]  # runs of aligned groups of staves that are drawn together
    for upper, lower in pairwise(column):
        aligned = _aligned(upper, lower)
        if drawn_together(upper, lower) > (0.3 if aligned else 0.55):
            runs[-1][-1].append(lower)
        elif aligned:
            runs[-1].append([lower])
        else:
            runs.append([[lower]])
    for run in runs:
        # Bars are often ruled in advance down a whole page. Then the same clefs and groups come round again.
        looks = [len(group) if len(group) > 1 else _opening(group[0], CLEFS) for group in run]
        period = next(n for n in range(1, len(run) + 1) if looks == looks[:n] * (len(run) // n))
        if all(_opening(group[0], TIME_SIGNS) for group in run):
            period = len(run)
        elif looks[1:] == [None] * (len(run) - 1):  # a lead sheet states its clef once
            period = 1
        yield from ([staff for group in run[i : i + period] for staff in group] for i in range(0, len(run), period))


def _opening(staff: Staff, kinds: Container[str]) -> str | None:
    first = next((d.x for d in staff.symbols if d.kind == "head" and d.probability > 0.5), staff.right)
    return next((d.kind for d in staff.symbols if d.kind in kinds and d.probability > 0.5 and d.x < first), None)


def _line_up(upper: Staff, lower: Staff) -> None:
    """Stretch the lower staff's columns bar by bar, so that its barlines stand under the upper one's."""
    if matches := _matches(upper, lower):
        places, shifts = np.array(sorted((b.column, a.column - b.column) for a, b in matches)).T
        for symbol in lower.symbols:
            symbol.column += float(np.interp(symbol.column, places, shifts))
