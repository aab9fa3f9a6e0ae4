"""The staves of one system, on which what sounds together stands in one column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from notula.notation.vocabulary import BARLINES
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.recognise.staff_symbols import Staff

_SLOPE_SAMPLES = 8  # along a staff
_LIKELY_BARLINE = 0.5
_OPENING = 2.0  # a line this near a staff's start opens it, and is no barline
_SAME_BARLINE = 2.0  # from one staff to the next
_FEWEST_TO_FIT = 3  # barlines, to tell how the shift between two staves changes along them


@dataclass(eq=False, slots=True)
class SystemSymbol(StaffSymbol):
    staff: int  # within its system
    column: float  # x, corrected for tilt


@dataclass(eq=False)
class SystemStaff(StaffLine):
    symbols: list[SystemSymbol]  # from left to right


AnySymbol = TypeVar("AnySymbol", bound=StaffSymbol)
# Given two neighbouring staves, says by how much each symbol of the lower must move to line up with the upper.
Shifts = Callable[[SystemStaff, SystemStaff], list[float]]


def barlines_among(symbols: Sequence[AnySymbol], staff: StaffLine, least: float = _LIKELY_BARLINE) -> list[AnySymbol]:
    lines = (symbol for symbol in symbols if symbol.kind in BARLINES and symbol.probability > least)
    return [line for line in lines if abs(line.height) < 1 and line.x > staff.left + _OPENING]


def offset_between(above: StaffSymbol, below: StaffSymbol, upper: StaffLine) -> float:
    """How far the lower symbol stands from the line that runs through the upper one, square to its staff."""
    return below.x - above.x + upper.slope(above.x) * (below.y - above.y)


def line_up(staves: list[Staff], shifts: Shifts) -> list[SystemStaff]:
    lined_up = [_with_columns(staff, number) for number, staff in enumerate(staves)]
    for upper, lower in pairwise(lined_up):
        for symbol, shift in zip(lower.symbols, shifts(upper, lower), strict=True):
            symbol.column += shift
    return lined_up


def _with_columns(staff: Staff, number: int) -> SystemStaff:
    """A symbol's column is where it would meet the middle line if it slid along a stem."""
    xs, ys = np.array([s.x for s in staff.symbols]), np.array([s.y for s in staff.symbols])
    samples = np.linspace(staff.left, staff.right, _SLOPE_SAMPLES)
    slopes = np.interp(xs, samples, [staff.slope(x) for x in samples])
    columns = xs + slopes * (ys - np.interp(xs, staff.xs, staff.ys))
    symbols = [
        SystemSymbol(*symbol.detected, symbol.step, symbol.step_risk, symbol.height, number, column)
        for symbol, column in zip(staff.symbols, columns.tolist(), strict=True)
    ]
    return SystemStaff(staff.xs, staff.ys, staff.space, staff.lines, symbols, tablature=staff.tablature)


def printed_shifts(upper: SystemStaff, lower: SystemStaff) -> list[float]:
    """In print, the shift changes evenly along the staff. The barlines show it."""
    above = barlines_among(upper.symbols, upper)
    pairs = []  # a column of the lower staff, and the shift there
    for below in barlines_among(lower.symbols, lower) if above else ():
        misses = [abs(offset_between(line, below, upper)) for line in above]
        if min(misses) < _SAME_BARLINE:
            pairs.append((below.column, above[int(np.argmin(misses))].column - below.column))
    if len(pairs) >= _FEWEST_TO_FIT:
        columns, shifts = np.array(sorted(pairs)).T
        growth, shift = np.polyfit(columns, shifts, 1).tolist()
    else:
        growth, shift = 0.0, float(np.mean([shift for _, shift in pairs])) if pairs else _shift_by_tilt(upper, lower)
    return [growth * symbol.column + shift for symbol in lower.symbols]


def _shift_by_tilt(upper: SystemStaff, lower: SystemStaff) -> float:
    x, first = (upper.left + upper.right) / 2, upper.symbols[0]
    return upper.slope(x) * (lower.middle(x) - upper.middle(x)) + first.column - first.x
