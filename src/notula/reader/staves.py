"""Stage 4a: trace the staves, and put each symbol on one."""

from bisect import insort
from dataclasses import dataclass, field

import cv2
import numpy as np

from notula.notation.vocabulary import ACCIDENTALS, CLEFS, KEY_SIGNS, MAX_STEP, TIME_SIGNS
from notula.reader.detect import CELL, Detection, Findings

_SHORTEST_FRAGMENT = 2.5
_SHORTEST_STAFF = 10.0
_FARTHEST_SYMBOL = 14.0
_STEPPED = {"head", "rest", *ACCIDENTALS, *KEY_SIGNS, *CLEFS, *TIME_SIGNS}
_STEPS = np.arange(-MAX_STEP, MAX_STEP + 1)


@dataclass(eq=False)
class Staff:
    """The curve of a staff's middle line."""

    xs: np.ndarray
    ys: np.ndarray
    space: float
    lines: int = 5
    symbols: list[Detection] = field(default_factory=list)

    @property
    def left(self) -> float:
        return float(self.xs[0])

    @property
    def right(self) -> float:
        return float(self.xs[-1])

    def middle(self, x: float) -> float:
        return float(np.interp(x, self.xs, self.ys))

    def slope(self, x: float) -> float:
        a, b = max(self.left, min(x, self.right) - 8), min(self.right, max(x, self.left) + 8)
        return (self.middle(b) - self.middle(a)) / (b - a)


def find_staves(findings: Findings) -> list[Staff]:
    staves = _join(_fragments(findings.maps["staff"], findings.staff_size), findings.detections)
    for line in _join(_fragments(findings.maps["line_staff"], 0 * findings.staff_size), findings.detections):
        # Any rule on a page is a line; a percussion clef makes it a staff.
        clefs = (d for d in findings.detections if d.kind == "clef_percussion" and d.probability > 0.4)
        apart = all(abs(staff.middle(line.left) - line.ys[0]) > 4 for staff in staves)
        if apart and any(abs(d.x - line.left) < 5 and abs(d.y - line.ys[0]) < 1 for d in clefs):
            staves.append(Staff(line.xs, line.ys, 1.0, lines=1))
    widest = max((staff.right - staff.left for staff in staves), default=0)
    staves = [staff for staff in staves if len(staff.xs) * CELL >= _SHORTEST_STAFF]
    _assign(staves, findings.detections)
    kept = [staff for staff in staves if _holds_music(staff, widest)]
    if len(kept) < len(staves):
        _assign(kept, findings.detections)
    _move_octave_signs(kept)
    return sorted(kept, key=lambda staff: float(staff.ys.mean()))


def _move_octave_signs(staves: list[Staff]) -> None:
    """An octave sign is for far-out notes, so it may stand nearer to another staff than to its own."""
    for staff, sign in [(s, d) for s in staves for d in s.symbols if d.kind in ("octave_8", "octave_15")]:
        heads = [(s, d) for s in staves for d in s.symbols if d.kind == "head" and -2 < d.x - sign.x < 12]
        owner = min(heads, key=lambda pair: abs(pair[1].y - sign.y), default=(staff, sign))[0]
        staff.symbols.remove(sign)
        insort(owner.symbols, sign, key=lambda symbol: symbol.x)


def has_tablature(findings: Findings) -> bool:
    return bool((findings.maps["tablature"] > -0.8).any(0).sum() * CELL > 2 * _SHORTEST_STAFF)


def _holds_music(staff: Staff, widest: float) -> bool:
    """Ruled lines, empty staves and the scraps of staff in footnotes are not part of the piece."""
    sure = [symbol.kind for symbol in staff.symbols if symbol.probability > 0.7 and abs(symbol.height) < 5]
    notes = sum(kind in ("head", "rest", "multi_rest") for kind in sure)
    if staff.right - staff.left > 0.6 * widest:
        return notes > 2 or (any(kind in CLEFS for kind in sure) and (notes > 0 or "barline" in sure))
    return notes > 0 and any(kind in CLEFS for kind in sure)


def _fragments(logits: np.ndarray, log_size: np.ndarray) -> list[Staff]:
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((logits > -1.2).astype(np.uint8))
    fragments = []
    for label in range(1, count):
        left, top, width, height = boxes[label, :4]
        window = np.s_[top : top + height, left : left + width]
        weights = (labels[window] == label) * (1 / (1 + np.exp(-logits[window].clip(-9, 9))) - 0.22)
        if width * CELL < _SHORTEST_FRAGMENT or weights.max() < 0.35:
            continue
        ys = (top + 0.5 + np.arange(height) @ weights / weights.sum(0)) * CELL
        size = float(np.exp((weights * log_size[window]).sum() / weights.sum()))
        fragments.append(Staff((left + 0.5 + np.arange(width)) * CELL, _smooth(ys), size))
    return fragments


def _smooth(ys: np.ndarray, reach: int = 6) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(ys, reach, "edge"), 2 * reach + 1)
    return np.asarray(np.sort(windows, 1)[:, 3:-3].mean(1))


def _join(fragments: list[Staff], detections: list[Detection]) -> list[Staff]:
    """Mend staves that smudges or dense notes broke, longest pieces first."""
    starts = [d for d in detections if d.kind == "staff_start" and d.probability > 0.7]
    staves: list[Staff] = []
    for piece in sorted(fragments, key=lambda piece: -len(piece.xs)):
        for staff in list(staves):
            a, b = sorted((staff, piece), key=lambda part: part.left)
            gap = b.left - a.right
            if gap < -2:
                x = (b.left + min(a.right, b.right)) / 2
                if abs(a.middle(x) - b.middle(x)) < 4:  # staves cannot overlap: this is ledger lines
                    break
                continue
            drift = abs(a.ys[-1] + gap * (a.slope(a.right) + b.slope(b.left)) / 2 - b.ys[0])
            fresh = gap > 2 and any(abs(d.x - b.left) < 2 and abs(d.y - b.ys[0]) < 1 for d in starts)
            if drift < 0.7 + 0.02 * gap and gap < 30 and not fresh:
                later = b.xs > a.right
                piece = Staff(np.r_[a.xs, b.xs[later]], np.r_[a.ys, b.ys[later]], staff.space)
                staves.remove(staff)
        else:
            staves.append(piece)
    return staves


def _assign(staves: list[Staff], detections: list[Detection]) -> None:
    """Choose each symbol's staff and step by its place and by what the detector saw of the lines."""
    if not staves or not detections:
        return
    x, y = np.array([(d.x, d.y) for d in detections]).T
    heights = np.array([(np.interp(x, staff.xs, staff.ys) - y) / staff.space for staff in staves])
    outside = np.array([np.maximum(np.maximum(staff.left - x, x - staff.right), 0) for staff in staves])
    distances = abs(heights) + 3 * np.maximum(outside - 3, 0)
    nearest = np.argsort(distances, 0)[:3]
    everyone = np.arange(len(x))
    measured = 2 * heights[nearest, everyone][..., None]
    seen = -np.log(np.array([d.spread("step") for d in detections]) + 1e-4)
    # Ledger lines are spaced less evenly, and often wider, than staff lines.
    tolerance = 0.28 + 0.2 * np.maximum(abs(measured) - 4, 0)
    expected = _STEPS + 0.1 * np.sign(_STEPS) * np.maximum(abs(_STEPS) - 4, 0)
    costs = seen + ((measured - expected) / tolerance) ** 2 / 2 + 0.5 * distances[nearest, everyone][..., None]
    stepped = np.array([d.kind in _STEPPED for d in detections])
    choices = np.where(stepped, costs.min(2).argmin(0), 0)
    steps = _STEPS[costs[choices, everyone].argmin(1)].tolist()
    # The two opinions are not independent, so together they are less sure than their sum.
    risks = (1 - 1 / np.exp((costs.min((0, 2), keepdims=True) - costs) / 1.7).sum((0, 2))).tolist()
    for staff in staves:
        staff.symbols = []
    for i, (detection, number) in enumerate(zip(detections, nearest[choices, everyone].tolist(), strict=True)):
        if distances[number, i] < _FARTHEST_SYMBOL:
            detection.step, detection.height = steps[i], heights.item(number, i)
            detection.step_risk = risks[i]
            staves[number].symbols.append(detection)
