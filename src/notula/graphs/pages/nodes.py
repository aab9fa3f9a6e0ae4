"""From what the detector found on a page to MuNG nodes, in staff spaces on the upright page."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from notula.graphs.pages.vocabulary import SPINE
from notula.graphs.shapes import LYING, STATIONS, TALL, UPRIGHT, box_spines, overlaps
from notula.notation.vocabulary import NODE
from notula.reader.recognise.detections import Detection
from notula.reader.recognise.staff_symbols import Staff

Item = TypeVar("Item")

LIKELY = 0.6
_SAME_SYMBOL = 0.45  # of two boxes' union
_LINE_WIDTH = 0.08


class Found(NamedTuple):
    """A node, in staff spaces."""

    kind: str
    box: np.ndarray
    spine: np.ndarray
    probability: float


def find_nodes(detections: list[Detection], staves: list[Staff]) -> list[Found]:
    likely = [d for d in detections if d.probability > LIKELY]
    found = _distinct([_whole(d) for d in likely if d.kind.removeprefix(NODE) not in TALL])
    for kind in TALL:
        found += _tall(kind, [d for d in likely if d.kind == NODE + kind])
    return found + [node for staff in staves for node in _staff(staff)]


def _whole(seen: Detection) -> Found:
    kind, box = seen.kind.removeprefix(NODE), np.array(seen.area)
    spine = box_spines(box[None], np.array([False]))[0]
    if kind in LYING or kind in UPRIGHT:
        places = [seen.place(name) for name in SPINE]
        spine = np.array([*places[:2], (seen.x, seen.y), *places[2:]])
    return Found(kind, box, spine, seen.probability * seen.chance("kind", seen.kind))


def _distinct(found: list[Found]) -> list[Found]:
    """A long stroke may peak twice."""
    kept = []
    for kind in sorted({node.kind for node in found}):
        own = sorted((node for node in found if node.kind == kind), key=lambda node: -node.probability)
        if kind in ("beam", "slur", "tie"):  # these lie close over one another, so their boxes say little
            spines = np.array([node.spine for node in own])
            lengths = np.ptp(spines[..., 0], axis=1)
            apart = abs(spines[:, None] - spines).mean(2)
            same = (apart[..., 0] < 0.25 * np.maximum.outer(lengths, lengths)) & (apart[..., 1] < 0.26)
        else:
            boxes = np.array([node.box for node in own])
            same = overlaps(boxes, boxes) > _SAME_SYMBOL
        kept += firsts(own, same)
    return kept


def firsts(items: list[Item], same: np.ndarray) -> list[Item]:
    """Those that are not the same as any before them."""
    return [items[i] for i in np.flatnonzero(~np.triu(same, 1).any(0))]


def _tall(kind: str, pieces: list[Detection]) -> Iterator[Found]:
    """Join the pieces that each staff found of a line through several."""
    lines: list[list[Detection]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        open_ends = [
            line
            for line in lines
            if 4 < piece.y - line[-1].y < 16 and abs(piece.x - line[-1].x) < 2
            if line[-1].chance("joined", "down", "both") + piece.chance("joined", "up", "both") > 1
        ]
        if open_ends:
            min(open_ends, key=lambda line: abs(piece.x - line[-1].x)).append(piece)
        elif not any(abs(piece.y - line[-1].y) < 2 and abs(piece.x - line[-1].x) < 0.4 for line in lines):
            lines.append([piece])
    for line in lines:
        boxes = np.array([piece.area for piece in line])
        box = np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)]
        ys = box[1] + STATIONS * (box[3] - box[1])
        xs = np.interp(ys, [piece.y for piece in line], [piece.x for piece in line])
        yield Found(kind, box, np.column_stack([xs, ys]), float(np.mean([piece.probability for piece in line])))


def _staff(staff: Staff) -> Iterator[Found]:
    xs = staff.left + STATIONS * (staff.right - staff.left)
    middle = np.column_stack([xs, np.interp(xs, staff.xs, staff.ys)])
    bands = [("staff", 0.0, 4.0), *(("staffLine", i, 0.0) for i in range(-2, 3))]
    for kind, level, depth in [*bands, *(("staffSpace", i + 0.5, 1.0) for i in range(-3, 3))]:
        spine, reach = middle + np.array([0, level * staff.space]), (0, depth * staff.space / 2 + _LINE_WIDTH / 2)
        yield Found(kind, np.r_[spine.min(0) - reach, spine.max(0) + reach], spine, 1.0)
