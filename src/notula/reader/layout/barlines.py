"""The barlines that a system's staves agree on."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from notula.notation.vocabulary import BARLINES, SPACE
from notula.reader.layout.runs import runs
from notula.reader.layout.staves import SystemStaff, SystemSymbol, barlines_among

_SAME_BARLINE = 1.3  # between columns
_SURE_HEAD = 0.7
_HEAD_REACH = 0.85  # from a head to its stem
# The share of the staves that must show it. Nothing sounds on a barline, so a head in its column suggests a stem.
_SUPPORT, _SUPPORT_BESIDE_A_HEAD = 0.4, 0.75
_DOTS_BEFORE = (0.5, 2.2)  # staff spaces from the middle of a repeat sign's lines
_INKED = 0.5
_NARROWEST_DOT = 2  # pixels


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
            barlines.append(Barline(column, _voted_kind(run), run))
    return barlines


def _column(symbol: SystemSymbol) -> float:
    return symbol.column


def _voted_kind(strokes: list[SystemSymbol]) -> str:
    votes: Counter[str] = Counter()
    for stroke in strokes:
        votes.update({kind: stroke.chance("kind", kind) * stroke.probability for kind in BARLINES})
    return max(votes, key=votes.__getitem__)


def with_repeat_dots(line: Barline, tablature: SystemStaff, ink: np.ndarray) -> Barline:
    """The detector often overlooks the dots between strings, so a final barline's ink is searched for them."""
    if line.kind != "final_barline":
        return line
    x = line.strokes[0].x
    gaps = tablature.middle(x) + (np.arange(tablature.lines - 1) - (tablature.lines - 2) / 2) * tablature.space
    right, left = (max(0, round((x - distance) * SPACE)) for distance in _DOTS_BEFORE)
    inked = ink[(gaps * SPACE).astype(int).clip(0, len(ink) - 1), left:right] > _INKED
    # Two gaps have ink, as far above the middle as below it.
    dotted = (inked.sum(0) == 2) & (inked == inked[::-1]).all(0)
    return replace(line, kind="repeat_end") if dotted.sum() >= _NARROWEST_DOT else line
