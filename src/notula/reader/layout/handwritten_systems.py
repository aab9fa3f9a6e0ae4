"""The systems of a handwritten page, where barlines wander and the line that opens a system is often left out."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import CLEFS, TIME_SIGNS
from notula.reader.layout.staves import AnySymbol, SystemStaff, barlines_among
from notula.reader.layout.systems import System, drawn_together, reading_order, system_of
from notula.reader.recognise.staff_symbols import Staff

_FAINTEST_BARLINE = 0.4
_WANDER = 2.6  # between a barline and its like on the next staff
_FEWEST_MATCHES, _MATCHING_SHARE = 3, 0.75  # of two staves' barlines, for the staves to be aligned
_DRAWN_IF_ALIGNED, _DRAWN = 0.3, 0.55  # the chance of a joining line that makes two staves one system
_BARRED_TOGETHER = 0.7  # counts as this chance of a brace


def find_handwritten_systems(staves: list[Staff]) -> list[System]:
    groups = [group for column in reading_order(staves) for group in _groups(column)]
    if groups and len(groups[0]) == 1 and _opening(groups[0][0], CLEFS):
        groups = [own for group in groups for own in _lines_of_a_part(group)]
    return [_with_implied_brace(system_of(group, _shifts)) for group in groups]


def _lines_of_a_part(group: list[Staff]) -> list[list[Staff]]:
    """After a first line that stands alone, a staff that joins in would need a clef."""
    return [group] if any(_opening(staff, CLEFS) for staff in group) else [[staff] for staff in group]


def _with_implied_brace(system: System) -> System:
    """A hand's brace may look like a bracket, but two staves barred together are one player's."""
    top = system.staves[0]
    chances = [line.chance("joined", "down", "both") for line in barlines_among(top.symbols, top, _FAINTEST_BARLINE)]
    if len(system.staves) == 2 and sum(chances) > 0.5 * len(chances):
        return replace(system, braced=[max(system.braced[0], _BARRED_TOGETHER), 0.0])
    return system


def _matches(above: Sequence[AnySymbol], below: Sequence[AnySymbol]) -> list[tuple[AnySymbol, AnySymbol]]:
    """Barlines that are each other's nearest."""
    if not above or not below:
        return []
    misses = abs(np.subtract.outer([line.x for line in above], [line.x for line in below]))
    return [
        (above[i], below[j])
        for i, j in enumerate(misses.argmin(1))
        if misses[:, j].argmin() == i and misses[i, j] < _WANDER
    ]


def _are_aligned(upper: Staff, lower: Staff) -> bool:
    above, below = (barlines_among(staff.symbols, staff, _FAINTEST_BARLINE) for staff in (upper, lower))
    misses = [abs(a.x - b.x) for a, b in _matches(above, below)]
    enough = max(_FEWEST_MATCHES, _MATCHING_SHARE * max(len(above), len(below)))
    return len(misses) >= enough and bool(np.median(misses) < _WANDER / 2)


def _groups(column: list[Staff]) -> Iterator[list[Staff]]:
    """The staves of each system."""
    runs = [[[column[0]]]]  # runs of aligned groups of staves that are drawn together
    for upper, lower in pairwise(column):
        aligned = _are_aligned(upper, lower)
        if drawn_together(upper, lower) > (_DRAWN_IF_ALIGNED if aligned else _DRAWN):
            runs[-1][-1].append(lower)
        elif aligned:
            runs[-1].append([lower])
        else:
            runs.append([[lower]])
    for run in runs:
        size = _groups_in_a_system(run)
        for start in range(0, len(run), size):
            yield [staff for group in run[start : start + size] for staff in group]


def _groups_in_a_system(run: list[list[Staff]]) -> int:
    """Bars are often ruled in advance down a whole page. Then the same clefs and groups come round again."""
    if all(_opening(group[0], TIME_SIGNS) for group in run):
        return len(run)
    looks = [len(group) if len(group) > 1 else _opening(group[0], CLEFS) for group in run]
    if all(look is None for look in looks[1:]):  # a lead sheet states its clef once
        return 1
    return next(size for size in range(1, len(run) + 1) if looks == looks[:size] * (len(run) // size))


def _opening(staff: Staff, kinds: Container[str]) -> str | None:
    """The first symbol of these kinds before any note."""
    likely = [symbol for symbol in staff.symbols if symbol.probability > 0.5]
    first_note = next((symbol.x for symbol in likely if symbol.kind == "head"), staff.right)
    return next((symbol.kind for symbol in likely if symbol.kind in kinds and symbol.x < first_note), None)


def _shifts(upper: SystemStaff, lower: SystemStaff) -> list[float]:
    """Stretch the lower staff bar by bar, so that its barlines stand under the upper one's."""
    above, below = (barlines_among(staff.symbols, staff, _FAINTEST_BARLINE) for staff in (upper, lower))
    known = sorted((b.column, a.column - b.column) for a, b in _matches(above, below)) or [(0.0, 0.0)]
    columns, shifts = np.array(known).T
    return list(np.interp([symbol.column for symbol in lower.symbols], columns, shifts).tolist())
