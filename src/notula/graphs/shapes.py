"""The geometry of MuNG nodes: each one's spine, and the staves."""

from collections.abc import Sequence

import numpy as np

from notula.notation.mung import Node

TALL = ("barline", "barlineHeavy", "measureSeparator", "brace", "bracket", "staffGrouping")
UPRIGHT = {"stem", "arpeggio", *TALL}
LYING = {
    *("beam", "legerLine", "slur", "tie", "dynamicCrescendoHairpin", "dynamicDiminuendoHairpin", "glissando"),
    *("tupleBracket", "multipleNoteTremolo", "wiggleTrill", "horizontalSpanner", "dottedHorizontalSpanner"),
    *("staff", "staffLine", "staffSpace"),
}
STATIONS = np.linspace(0, 1, 5, dtype=np.float32)
_SAMPLES = ((np.arange(48) + 0.5) / 48) + np.random.default_rng(0).uniform(-0.01, 0.01, 48)


def boxes_of(nodes: Sequence[Node]) -> np.ndarray:
    return np.array([node.box for node in nodes], np.float32).reshape(-1, 4)


def box_spines(boxes: np.ndarray, upright: np.ndarray) -> np.ndarray:
    shares = np.where(upright[:, None, None] == (False, True), STATIONS[:, None], np.float32(0.5))
    return np.asarray(boxes[:, None, :2] + shares * (boxes[:, 2:] - boxes[:, :2])[:, None])


def spines_of(nodes: Sequence[Node]) -> np.ndarray:
    """Five points along each node, from the left or the top. A stroke's follow its mask; all others cross its box."""
    boxes, upright = boxes_of(nodes), np.array([node.kind in UPRIGHT for node in nodes], bool)
    spines = box_spines(boxes, upright)
    masks = {
        i: node.runs
        for i, node in enumerate(nodes)
        if node.runs is not None and len(node.runs) and (node.kind in LYING or node.kind in UPRIGHT)
    }
    if not masks:
        return spines
    strokes, runs = np.array(list(masks)), np.concatenate(list(masks.values()))
    # A few pixels of each mask tell its course as well as all of them.
    inked = (runs[:, 1] - runs[:, 0]).cumsum()
    ends = inked[np.cumsum([len(own) for own in masks.values()]) - 1]
    totals = np.diff(ends, prepend=0)
    picks = ((ends - totals)[:, None] + _SAMPLES * totals[:, None]).astype(int)
    run = np.searchsorted(inked, picks, "right")
    sizes, across = boxes[strokes, 2:] - boxes[strokes, :2], 1 - upright[strokes]
    ys, xs = (
        v.astype(np.float32) + 0.5 for v in np.divmod(runs[run, 1] - inked[run] + picks, sizes[:, :1].astype(int))
    )
    along, aside = np.where(across[:, None], xs / sizes[:, :1], ys / sizes[:, 1:]), np.where(across[:, None], ys, xs)
    weights = 1 / np.square(np.square(along[:, None] - STATIONS[:, None]) + 0.002)
    means = (weights @ aside[..., None])[..., 0] / weights.sum(2)
    spines[strokes, :, across] = boxes[strokes, across, None] + means
    return spines


def height_at(spine: np.ndarray, x: float | np.ndarray) -> np.ndarray:
    return np.asarray(np.interp(x, spine[:, 0], spine[:, 1]))


def staff_space(nodes: Sequence[Node]) -> float:
    """In pixels: from the staves, or with none from the symbols, whose sizes vary more from hand to hand."""
    heights = {"staff": 4.19, "stem": 2.7, "noteheadFull": 0.8}
    lines = [node.box[3] - node.box[1] for node in nodes if node.kind == "staffLine"]
    found = {kind: [n.box[3] - n.box[1] for n in nodes if n.kind == kind] for kind in heights}
    guesses = [np.median(own) / heights[kind] for kind, own in found.items() if own]
    if found["staff"]:
        # A tilt makes a staff's box higher, and its lines' boxes by as much.
        return max(1.0, float((np.median(found["staff"]) - np.median(lines)) / 4 if lines else guesses[0]))
    guesses = guesses or [np.median([n.box[3] - n.box[1] for n in nodes] or [1]) / 1.3]
    return float(np.exp(np.log(np.maximum(guesses, 1)).mean()))


def gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between two lists of boxes, across and down; 0 where they overlap."""
    return np.asarray(np.maximum(np.maximum(a[:, :2] - b[:, 2:], b[:, :2] - a[:, 2:]), 0))


def nearest_staves(points: np.ndarray, staves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the nearest of these spines, and its height above that."""
    order = np.argsort(staves[:, 2, 1])
    near = order[
        (np.searchsorted(staves[order, 2, 1], points[:, 1])[:, None] + np.arange(-3, 3)).clip(0, len(order) - 1)
    ]
    (left, right), (x, y) = staves[near][..., [0, -1], 0].transpose(2, 0, 1), points.T[..., None]
    along = (4 * (x - left) / np.maximum(right - left, 1e-3)).clip(0, 3.999)
    a, b = (staves[near, along.astype(int) + i, 1] for i in (0, 1))
    heights = a + (b - a) * (along % 1) - y
    best = np.arange(len(points)), (abs(heights) + np.maximum(np.maximum(left - x, x - right), 0)).argmin(1)
    return near[best], heights[best]


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of every box in one list with every box in another."""
    shared = (np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])).clip(0).prod(2)
    areas = (a[:, 2:] - a[:, :2]).prod(1)[:, None] + (b[:, 2:] - b[:, :2]).prod(1)
    return np.asarray(shared / np.maximum(areas - shared, 1e-6))
