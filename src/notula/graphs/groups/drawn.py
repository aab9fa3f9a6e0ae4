"""Made-up groups, for what annotated pages seldom hold: long runs, many beams, and beamed chords."""

from pathlib import Path

import cv2
import numpy as np

from notula.graphs.groups.extract import SURROUND, NoteGroup
from notula.graphs.groups.graph import GroupGraph

_SPACE = 28  # pixels; other lengths are in staff spaces, with the middle line at 0
_CORNER = np.array([3, 12])  # of the sheet, from the first stem and the middle line


class _Canvas:
    def __init__(self, length: float, rng: np.random.Generator) -> None:
        self.rng, self.pen = rng, int(rng.integers(2, 6))
        self.ink = np.zeros((2 * _CORNER[1] * _SPACE, round((length + 2 * _CORNER[0]) * _SPACE)), np.uint8)
        self.nodes: list[str] = []
        self.places: list[tuple[float, float]] = []
        self.edges: set[tuple[int, int]] = set()

    def stroke(self, *points: tuple[float, float], width: int = 0) -> None:
        shaky = np.array(points) + self.rng.normal(0, 0.03, (len(points), 2))
        cv2.polylines(self.ink, [((shaky + _CORNER) * _SPACE).astype(np.int32)], False, 255, width or self.pen)

    def oval(self, x: float, y: float, axes: tuple[float, float], tilt: float, filled: bool = True) -> None:
        centre = ((np.array([x, y]) + _CORNER) * _SPACE).tolist()
        size = (_SPACE * np.array(axes) * self.rng.uniform(0.88, 1.12, 2)).tolist()
        cv2.ellipse(self.ink, (centre, size, -tilt), 255, cv2.FILLED if filled else self.pen)

    def node(self, name: str, x: float, y: float, heads: list[int] | None = None) -> int:
        self.edges |= {(head, len(self.nodes)) for head in heads or []}
        self.nodes.append(name)
        self.places.append((x, y))
        return len(self.nodes) - 1


def drawn_group(rng: np.random.Generator) -> NoteGroup:
    chord = int(rng.choice([1, 2, 3, 4], p=(0.6, 0.17, 0.15, 0.08)))
    count = min(int(rng.choice([1, 2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 9, 10, 12, 16])), (16, 6, 4, 3)[chord - 1])
    xs = np.append(0, (rng.uniform(1.4, 2.6) * rng.uniform(0.85, 1.25, count - 1)).cumsum())
    levels = _levels(count, rng)
    down, gap = int(rng.choice([1, -1])), rng.uniform(0.45, 0.7)
    # Each chord's head nearest to the beam, and the line on which the stems end.
    inner = (
        np.round(rng.normal(rng.uniform(-0.6, 0.6), 1.2, count).cumsum()).clip(-5, 5) / 2 - down * rng.integers(3) / 2
    )
    tips = 0.7 * (inner[-1] - inner[0]) * xs / max(xs[-1], 1)
    tips += down * ((down * (inner - tips)).max() + rng.uniform(1.5, 2.6) + gap * max(levels.max() - 1, 1))
    sheet = _Canvas(xs[-1], rng)
    axes, tilt = (rng.uniform(0.7, 1.25), rng.uniform(0.3, 0.8)), rng.uniform(10, 55)
    empty = not levels.any() and rng.random() < 0.5
    chords = []
    for x, first, tip in zip(xs, inner, tips, strict=True):
        steps = rng.choice([1, 1, 1, 1.5], chord - 1 - (chord > 1 and rng.random() < 0.2))
        heights = first - down * np.append(0, steps.cumsum())
        chords.append(_chord(sheet, x, heights, down, (1.15, 0.8) if empty else axes, tilt, empty))
        sheet.stroke((x, heights[-1] + down * rng.uniform(0, 0.3)), (x, tip))
        sheet.node("stem", x, tip, chords[-1])
    width = sheet.pen + int(rng.integers(0, 3 + 3 * (gap > 0.6)))
    for level in range(levels.max()):
        ys = tips - down * gap * level
        if count == 1:
            curl = np.array([(0, 0), (0.3, 0.4), (0.7, 0.75), (0.75, 1.3)]) * (rng.uniform(0.8, 1.2), -down)
            sheet.stroke(*(curl + np.array([0, ys[0]])))
            sheet.node(("flag8th", "flag16th")[level], 0.5, ys[0], chords[0])
            continue
        under = np.flatnonzero(levels > level)
        for run in np.split(under, np.flatnonzero(np.diff(under) > 1) + 1):
            span = xs[run] if len(run) > 1 else xs[run[0]] + np.array([0, -0.8 if run[0] else 0.8])
            sheet.stroke(*zip(span, np.interp(span, xs, ys), strict=True), width=width)
            sheet.node("beam", span.mean(), ys[run[0]], [head for i in run for head in chords[i]])
    return _cut(sheet)


def _levels(count: int, rng: np.random.Generator) -> np.ndarray:
    """How many beams or flags each stem bears."""
    if count == 1:
        return rng.integers(3, size=1)
    most = rng.choice([1, 2, 3, 4], p=(0.25, 0.35, 0.3, 0.1))
    return (most - (rng.random(count) < rng.choice([0, 0.4]))).clip(1)


def _chord(
    sheet: _Canvas, x: float, heights: np.ndarray, down: int, axes: tuple[float, float], tilt: float, empty: bool
) -> list[int]:
    """Heads beside the stem at `x`, with ledger lines and a dot, which are no part of the graph."""
    x += down * 0.35 * axes[0]
    for y in range(int(min(heights.min(), 0)), int(max(heights.max(), 0)) + 1):
        if abs(y) > 2:
            sheet.stroke((x - 0.65, y), (x + 0.65, y))
    for y in heights:
        sheet.oval(x, y, axes, tilt, not empty)
    if sheet.rng.random() < 0.08:
        sheet.oval(x + 0.95, heights[0] - 0.2, (0.25, 0.25), 0)
    return [sheet.node("noteheadEmpty" if empty else "noteheadFull", x, y) for y in heights]


def _cut(sheet: _Canvas) -> NoteGroup:
    left, top, width, height = cv2.boundingRect(sheet.ink)
    lined = sheet.ink.copy()
    for y in _SPACE * (_CORNER[1] + np.arange(-2, 3)):
        lined[y - 1 : y + 1] = 255
    window = np.s_[top : top + height + 2 * SURROUND, left : left + width + 2 * SURROUND]
    layers = (np.pad(ink, SURROUND)[window].copy() for ink in (lined, sheet.ink))
    return NoteGroup(Path(), 0, GroupGraph(tuple(sheet.nodes), frozenset(sheet.edges)), np.array(sheet.places), *layers)
