"""Stage 4b: gather staves into systems, and find the barlines that a system's staves agree on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import BARLINES
from notula.reader.detect import Detection
from notula.reader.staves import Staff

_SAME_BARLINE = 1.3


@dataclass
class Barline:
    column: float
    kind: str
    symbols: list[Detection]


@dataclass
class System:
    staves: list[Staff]
    barlines: list[Barline]
    braced: list[float]  # for each staff, the chance that a brace joins it to the next


def find_systems(staves: list[Staff]) -> list[System]:
    systems: list[System] = []
    for column in reading_order(staves):
        groups = [[column[0]]]
        for upper, lower in pairwise(column):
            if _joined(upper, lower):
                groups[-1].append(lower)
            else:
                groups.append([lower])
        systems += [system_of(group, _line_up) for group in groups]
    return systems


def reading_order(staves: list[Staff]) -> list[list[Staff]]:
    """Staves in reading order: facing pages one after the other, and a line broken by a gap in two."""
    by_left = sorted(staves, key=lambda staff: staff.left)
    for i in range(1, len(staves)):
        if max(staff.right for staff in by_left[:i]) < by_left[i].left + 1:
            left, right = ([s for s in staves if s in side] for side in (by_left[:i], by_left[i:]))
            return [left, *reading_order(right)]
    for i, (a, b) in enumerate(pairwise(staves)):
        if a.right < b.left + 1 or b.right < a.left + 1:
            seam = (min(a.right, b.right) + max(a.left, b.left)) / 2
            end = next((j for j in range(i, len(staves)) if staves[j].left < seam < staves[j].right), len(staves))
            return [part for rest in (staves[:i], staves[i:end], staves[end:]) if rest for part in reading_order(rest)]
    return [staves] if staves else []


def _start(staff: Staff) -> Detection | None:
    starts = [d for d in staff.symbols if d.kind == "staff_start" and abs(d.height) < 1 and d.x < staff.left + 4]
    return max(starts, key=lambda d: d.probability, default=None)


def barlines_of(staff: Staff, least: float = 0.5) -> list[Detection]:
    lines = (d for d in staff.symbols if d.kind in BARLINES and d.probability > least)
    return [d for d in lines if abs(d.height) < 1 and d.x > staff.left + 2]


def _reaching(name: str, above: list[Detection | None], below: list[Detection | None]) -> float:
    """The mean chance that lines run down from the upper staff and up from the lower."""
    chances = [d.chance(name, way, "both") for side, way in ((above, "down"), (below, "up")) for d in side if d]
    return float(np.mean(chances)) if chances else 0.0


def drawn_together(upper: Staff, lower: Staff) -> float:
    """The chance that an opening line, a brace or the barlines run from one staff to the other."""
    above, below = (barlines_of(staff) for staff in (upper, lower))
    starts = [_start(upper)], [_start(lower)]
    return max(_reaching("joined", *starts), _reaching("brace", *starts), _reaching("joined", [*above], [*below]))


def _joined(upper: Staff, lower: Staff) -> bool:
    above, below = (barlines_of(staff) for staff in (upper, lower))
    drawn = drawn_together(upper, lower)
    # Every system ends at the margin, so only the inner barlines say anything.
    shifts = [[b.x - a.x + upper.slope(a.x) * (b.y - a.y) for b in below[:-1]] for a in above[:-1]]
    count = max(len(above), len(below)) - 1
    if count < 1:
        return drawn > 0.5
    aligned = sum(any(abs(shift) < 0.9 for shift in row) for row in shifts) / count
    unseen = sum(_start(staff) is None for staff in (upper, lower))
    return drawn + (aligned - 0.55) * min(count, 4) * (0.16 + 0.1 * unseen) > 0.45


def system_of(staves: list[Staff], line_up: Callable[[Staff, Staff], None]) -> System:
    for number, staff in enumerate(staves):
        xs = np.array([d.x for d in staff.symbols])
        knots = np.linspace(staff.left, staff.right, 8)
        slopes = np.interp(xs, knots, [staff.slope(x) for x in knots])
        drops = np.array([d.y for d in staff.symbols]) - np.interp(xs, staff.xs, staff.ys)
        for symbol, column in zip(staff.symbols, (xs + slopes * drops).tolist(), strict=True):
            symbol.staff, symbol.column = number, column
    for upper, lower in pairwise(staves):
        line_up(upper, lower)
    starts = [_start(staff) for staff in staves]
    # A bracket's hook can pass for one end of a brace, but hardly for both.
    braced = [
        min((d.chance("brace", way, "both") for d, way in ((a, "down"), (b, "up")) if d), default=0.0) ** 0.7
        for a, b in pairwise(starts)
    ]
    return System(staves, _agreed_barlines(staves), [*braced, 0.0])


def _line_up(upper: Staff, lower: Staff) -> None:
    """Shift the lower staff's columns so that its barlines stand under the upper one's."""
    above = barlines_of(upper)
    pairs = []
    for b in barlines_of(lower) if above else ():
        misses = [abs(b.x - a.x + upper.slope(a.x) * (b.y - a.y)) for a in above]
        if min(misses) < 2:
            pairs.append((b.column, above[int(np.argmin(misses))].column - b.column))
    if len(pairs) < 3:
        x = (upper.left + upper.right) / 2
        guess = upper.slope(x) * (lower.middle(x) - upper.middle(x)) + upper.symbols[0].column - upper.symbols[0].x
        line = np.array([0, np.mean([shift for _, shift in pairs]) if pairs else guess])
    else:
        line = np.polyfit(*np.array(sorted(pairs)).T, 1)  # type: ignore[call-overload]
    for symbol in lower.symbols:
        symbol.column += line.item(0) * symbol.column + line.item(1)


def _agreed_barlines(staves: list[Staff]) -> list[Barline]:
    clusters: list[list[Detection]] = []
    for line in sorted((d for staff in staves for d in barlines_of(staff, 0)), key=lambda d: d.column):
        if clusters and line.column - clusters[-1][-1].column < _SAME_BARLINE:
            clusters[-1].append(line)
        else:
            clusters.append([line])
    heads = np.array([d.column for s in staves for d in s.symbols if d.kind == "head" and d.probability > 0.7])
    barlines = []
    for cluster in clusters:
        column = float(np.average([d.column for d in cluster], weights=[d.probability for d in cluster]))
        support = sum(max((d.probability for d in cluster if d.staff == i), default=0) for i in range(len(staves)))
        # Nothing sounds on a barline, so a head in its column suggests a stem.
        if support / len(staves) > (0.75 if (abs(heads - column) < 0.85).any() else 0.4):
            votes: Counter[str] = Counter()
            for line in cluster:
                votes.update({kind: line.chance("kind", kind) * line.probability for kind in BARLINES})
            barlines.append(Barline(column, votes.most_common(1)[0][0], cluster))
    return barlines
