"""What the detector should answer for a window of a sheet. NaN and -1 ask nothing."""

from dataclasses import dataclass

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE, STRIDE, Vocabulary
from notula.training.synthesis.drawing.draw import View, curve_points
from notula.training.synthesis.sheet import Sheet

RIDGES = ("staff", "tablature")  # the maps that show a soft ridge, along which the staff's size is asked too

_RIDGE_WIDTH = 5  # pixels from its crest
_THICKNESS = {"chant": 5, "numbered": 5}  # cells. These have no line of their own to follow; all else gets one cell
_BAND_HEIGHT = 0.55  # of a text's size
_SHIFT = 4  # fractional bits in OpenCV's coordinates

# Peaks, in cells.
_REACH = 3
_NEIGHBOURS = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1).T
_SHARP, _VAGUE = 0.8, 1.4  # their squared widths
_VAGUE_GROUPS = ("bar", "end", "label")  # lines, their ends and large things have no exact point
_LONGEST_PEAK = 2.2  # along a handwritten stroke

# Staff spaces from the window's top or bottom within which these attributes cannot be told.
_NEEDS_SIGHT = {"joined": 3.5, "brace": 3.5, "bracket": 3.5, "lines": 5.0}
_STRING_GAP = 1.3  # staff spaces, about


@dataclass
class _SymbolsInView:
    """In pixels."""

    vocabulary: Vocabulary
    points: np.ndarray
    labels: np.ndarray
    vectors: np.ndarray

    def label(self, attribute: str) -> np.ndarray:
        return self.labels[:, list(self.vocabulary.attributes).index(attribute)]

    def vector(self, name: str) -> np.ndarray:
        return self.vectors[:, self.vocabulary.vectors.index(name)]


def targets(sheet: Sheet, view: View, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The maps have an axis for the batch; the other arrays have a row for each symbol."""
    vocabulary, points = sheet.vocabulary, view(sheet.points)
    inside = _inside(points, view)
    labels, vectors = sheet.labels[inside].astype(np.int64), sheet.vectors[inside] @ view.matrix
    seen = _SymbolsInView(vocabulary, points[inside], labels, vectors)
    group_of = {kind: number for number, kinds in enumerate(vocabulary.groups.values()) for kind in kinds}
    groups = np.array([group_of.get(str(kind), 0) for kind in vocabulary.attributes["kind"]])[seen.label("kind")]
    along = _stroke_directions(seen)
    _forget_what_lies_outside(seen, view)
    heat, (maps, sizes) = _heat(seen, groups, along, view), dense_maps(sheet, view)
    heat[[group in sheet.unlabelled_groups for group in vocabulary.groups]] = np.nan
    maps[[name in sheet.unlabelled_maps for name in vocabulary.maps]] = np.nan
    # A stroke is described from wherever along it the peak may fall.
    slides = along * rng.normal(0, 0.6 * STRIDE, (len(along), 1))
    return {
        **{"heat": heat[None], "maps": maps[None], "staff_size": sizes[None], "groups": groups, "labels": seen.labels},
        "points": (seen.points + slides).astype(np.float32),
        "vectors": (seen.vectors - slides[:, None]).astype(np.float32),
    }


def _inside(points: np.ndarray, view: View, margin: float = 0.0) -> np.ndarray:
    return np.asarray(((points >= -margin) & (points < np.add((view.width, view.height), margin))).all(-1))


def _stroke_directions(seen: _SymbolsInView) -> np.ndarray:
    """The middle of a long handwritten stroke is vague along its length, by this many cells."""
    if "second" not in seen.vocabulary.vectors:
        return np.zeros_like(seen.points)
    along = np.nan_to_num(seen.vector("fourth") - seen.vector("second")) * 0.22 / STRIDE
    return np.asarray(along / np.maximum(np.hypot(*along.T) / _LONGEST_PEAK, 1)[:, None])


def _forget_what_lies_outside(seen: _SymbolsInView, view: View) -> None:
    """Ask nothing that could only be answered from outside the window."""
    ys, half = seen.points[:, 1], view.height / 2
    staff_middles = ys + (seen.label("step") - seen.vocabulary.attributes["step"].index(0)) * view.space / 2
    seen.label("step")[abs(staff_middles - half) > half + 1.5 * view.space] = -1
    seen.label("string")[ys < (seen.label("string") + 1) * _STRING_GAP * view.space] = -1
    for attribute, spaces in _NEEDS_SIGHT.items():
        seen.label(attribute)[abs(ys - half) > half - spaces * view.space] = -1
    beyond = ~_inside(seen.points[:, None] + np.nan_to_num(seen.vectors), view, margin=2)
    seen.vectors[beyond] = np.nan
    for side in ("up", "down"):
        for attribute in ("value", "beam"):
            seen.label(f"{attribute}_{side}")[beyond[:, seen.vocabulary.vectors.index(f"tip_{side}")]] = -1


def _heat(seen: _SymbolsInView, groups: np.ndarray, along: np.ndarray, view: View) -> np.ndarray:
    """The cell nearest to a symbol gets 1, and its neighbours less by how much farther they are."""
    cells = (seen.points // STRIDE).astype(int)[:, None] + _NEIGHBOURS
    offsets = cells + 0.5 - seen.points[:, None] / STRIDE
    spread = np.array([_VAGUE if name in _VAGUE_GROUPS else _SHARP for name in seen.vocabulary.groups])[groups, None]
    lengthwise = (offsets * along[:, None]).sum(-1) ** 2 / (spread + (along**2).sum(1, keepdims=True))
    distances = (offsets**2).sum(-1) - lengthwise
    strengths = np.exp((distances.min(1, keepdims=True) - distances) / spread).astype(np.float32)
    rows, columns = (side // STRIDE + 2 * _REACH for side in (view.height, view.width))
    heat = np.zeros((len(seen.vocabulary.groups), rows, columns), np.float32)
    np.maximum.at(heat, (groups[:, None], cells[..., 1] + _REACH, cells[..., 0] + _REACH), strengths)
    return heat[:, _REACH:-_REACH, _REACH:-_REACH]


def dense_maps(sheet: Sheet, view: View) -> tuple[np.ndarray, np.ndarray]:
    """A map for each of the vocabulary's, and the log staff size along the staves."""
    names = sheet.vocabulary.maps
    ys, xs = ((np.arange(side // STRIDE, dtype=np.float32) + 0.5) * STRIDE for side in (view.height, view.width))
    maps, sizes = _lines_and_bands(sheet, view).astype(np.float32) / 255, np.zeros((len(ys), len(xs)), np.float32)
    for *ends, index, size in sheet.traces[view.touches(sheet.traces[:, :4])]:
        if names[int(index)] in RIDGES:
            (left, top), (right, bottom) = view(np.reshape(ends, (2, 2)))
            middle = top + (bottom - top) * (xs - left) / (right - left)
            ridge = np.exp(-(((ys[:, None] - middle) / _RIDGE_WIDTH) ** 2)) * ((left < xs) & (right > xs))
            maps[int(index)] = np.maximum(maps[int(index)], ridge)
            sizes[ridge > 0.1] = np.log(size * view.space / SPACE)
    return maps, sizes


def _lines_and_bands(sheet: Sheet, view: View) -> np.ndarray:
    names = sheet.vocabulary.maps
    maps = np.zeros((len(names), view.height // STRIDE, view.width // STRIDE), np.uint8)

    def cells(points: np.ndarray) -> np.ndarray:
        return ((view(points) / STRIDE - 0.5) * (1 << _SHIFT)).round().astype(np.int32)

    for *ends, index, _ in sheet.traces[view.touches(sheet.traces[:, :4])]:
        if (name := names[int(index)]) not in RIDGES:
            line = cells(np.reshape(ends, (2, 2)))
            cv2.polylines(maps[int(index)], [line], False, 255, _THICKNESS.get(name, 1), cv2.LINE_AA, _SHIFT)
    curves = curve_points(sheet.curves[view.touches(sheet.curves[:, :8])])
    cv2.polylines(maps[names.index("curve")], list(cells(curves)), False, 255, 1, cv2.LINE_AA, _SHIFT)
    left, base, width, size, _, role = sheet.text_boxes.T
    top, right = base - _BAND_HEIGHT * size, left + width
    boxes = np.column_stack([left, top, right, top, right, base, left, base])
    for i in np.flatnonzero(view.touches(boxes) & (role >= 0)):
        cv2.fillConvexPoly(maps[int(role[i])], cells(boxes[i].reshape(4, 2)), 255, cv2.LINE_8, _SHIFT)
    return maps
