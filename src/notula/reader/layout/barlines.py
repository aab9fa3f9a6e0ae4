"""The barlines that a system's staves agree on."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from notula.notation.vocabulary import BARLINES
from notula.reader.layout.runs import runs
from notula.reader.layout.staves import SystemStaff, SystemSymbol, barlines_among

_SAME_BARLINE = 1.3  # between columns
_SURE_HEAD = 0.7
_HEAD_REACH = 0.85  # from a head to its stem
# The share of the staves that must show it. Nothing sounds on a barline, so a head in its column suggests a stem.
_SUPPORT, _SUPPORT_BESIDE_A_HEAD = 0.4, 0.75
_REPEAT_ON_STRINGS = 6.0  # the detector often overlooks the dots of a repeat sign between strings


@dataclass
class Barline:
    column: float
    kind: str
    strokes: list[SystemSymbol]


def agreed_barlines(staves: list[SystemStaff]) -> list[Barline]:
    strokes = [line for staff in staves for line in barlines_among(staff.symbols, staff, least=0)]
    symbols = (symbol for staff in staves for symbol in staff.symbols)
    heads = np.array([s.column for s in symbols if s.kind in ("head", "fret") and s.probability > _SURE_HEAD])
    barlines = []
    for run in runs(sorted(strokes, key=_column), _SAME_BARLINE, _column):
        column = float(np.average([line.column for line in run], weights=[line.probability for line in run]))
        by_staff = [max((line.probability for line in run if line.staff == i), default=0) for i in range(len(staves))]
        needed = _SUPPORT_BESIDE_A_HEAD if (abs(heads - column) < _HEAD_REACH).any() else _SUPPORT
        if sum(by_staff) / len(staves) > needed:
            barlines.append(Barline(column, _voted_kind(run, tablature=all(staff.tablature for staff in staves)), run))
    return barlines


def _column(symbol: SystemSymbol) -> float:
    return symbol.column


def _voted_kind(strokes: list[SystemSymbol], *, tablature: bool) -> str:
    votes: Counter[str] = Counter()
    for stroke in strokes:
        votes.update({kind: stroke.chance("kind", kind) * stroke.probability for kind in BARLINES})
    repeat_weight = _REPEAT_ON_STRINGS if tablature else 1.0
    return max(votes, key=lambda kind: votes[kind] * (repeat_weight if kind.startswith("repeat") else 1))
