"""Carry found nodes back to the original image, fit their boxes to its ink, and cut their masks from it."""

from collections import defaultdict

import cv2
import numpy as np

from notula.graphs.pages.nodes import Found, firsts
from notula.graphs.shapes import UPRIGHT, boxes_of, overlaps
from notula.notation.mung import STAFF_OBJECTS, Node, runs_of
from notula.notation.vocabulary import SPACE
from notula.reader.recognise.normalise import UprightImage

# In staff spaces.
_PEN = 0.42  # no stroke is wider
_BAND = 0.55  # a stroke's ink lies in a band this wide along its spine
_SLACK = 0.25  # how far a thin stroke may lie outside the box that was found for it
_STROKES = {"stem", "barline", "barlineHeavy", "measureSeparator", "legerLine", "beam"}
_CURVES = {"slur", "tie"}
_SPECKS = {"augmentationDot", "repeatDot", "articulationStaccato", "characterDot", "articulationTenuto"}
_SAME_INK = 0.8  # of two boxes' union
_FILLED = {"staff": 4.0, "staffSpace": 1.0}


class _Ink:
    def __init__(self, pixels: np.ndarray, upright: UprightImage) -> None:
        self.matrix = upright.to_original * (SPACE, SPACE, 1)
        self.space = float(np.hypot(*self.matrix[:, 0]))
        self.sideways = abs(self.matrix[0, 0]) < abs(self.matrix[1, 0])
        dark, window = 255 - pixels if upright.inverted else pixels, max(3, round(3 * self.space) | 1)
        self.all = cv2.adaptiveThreshold(dark, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, window, 25)
        # Most runs of ink across the staves are their lines, which are finer than a pen.
        runs = runs_of((self.all if self.sideways else self.all.T)[:: round(self.space) + 1] > 0)
        self.writing = self._longer(self.all, np.median(np.diff(runs)) + 1 if len(runs) else 1, down=True)
        self.upright, self.lying = (
            self.writing - self._longer(self.writing, _PEN * self.space, down) for down in (False, True)
        )
        _, self.labels, self.blots, _ = cv2.connectedComponentsWithStats(self.writing)

    def _longer(self, ink: np.ndarray, length: float, down: bool) -> np.ndarray:
        size = int(length) | 1, 1
        return cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(size if down != self.sideways else size[::-1], np.uint8))

    def box(self, box: np.ndarray) -> np.ndarray:
        corners = np.array([(x, y, 1) for x in box[::2] for y in box[1::2]]) @ self.matrix.T
        start = corners.min(0).round().clip(0, np.array(self.all.shape[::-1]) - 1)
        return np.r_[start, corners.max(0).round().clip(start + 1, self.all.shape[::-1])].astype(int)

    def band(self, spine: np.ndarray, box: np.ndarray, width: float) -> np.ndarray:
        band, path = np.zeros((box[2:] - box[:2])[::-1], np.uint8), spine @ self.matrix[:, :2].T + self.matrix[:, 2]
        return cv2.polylines(
            band, [(path - box[:2]).round().astype(np.int32)], False, 1, max(1, round(self.space * width))
        )


def place_nodes(found: list[Found], upright: UprightImage, pixels: np.ndarray) -> list[Node]:
    """A node's id is its place in `found`. Of two that settle on the same ink, the likelier stays."""
    ink, nodes = _Ink(pixels, upright), defaultdict(list)
    for number, own in enumerate(found):
        box, mask = _free_blot(own, ink) or _in_place(own, ink)
        nodes[own.kind].append(Node(number, own.kind, tuple(box.tolist()), runs_of(mask > 0), [], own.probability))
    kept = []
    for kind, alike in nodes.items():
        boxes = boxes_of(alike)
        kept += alike if kind in STAFF_OBJECTS else firsts(alike, overlaps(boxes, boxes) > _SAME_INK)
    return kept


def _in_place(own: Found, ink: _Ink) -> tuple[np.ndarray, np.ndarray]:
    box = _fit_stroke(own, ink) if own.kind in _STROKES else ink.box(own.box)
    if own.kind in _FILLED:
        return box, ink.band(own.spine, box, _FILLED[own.kind])
    mask = _cut(ink.all if own.kind == "staffLine" else ink.writing, box)
    thin = own.kind in _STROKES or own.kind in _CURVES or own.kind == "staffLine"
    return box, mask & ink.band(own.spine, box, _BAND) if thin else mask


def _cut(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    return image[box[1] : box[3], box[0] : box[2]]


def _fit_stroke(own: Found, ink: _Ink) -> np.ndarray:
    """A stroke is thinner than the detector is exact, so its sides are taken from the ink. Its ends stay."""
    upright = own.kind in UPRIGHT
    wide = ink.box(own.box + _SLACK * np.array([-1, 0, 1, 0] if upright else [0, -1, 0, 1]))
    mask = _cut(ink.upright if upright else ink.lying, wide) & ink.band(own.spine, wide, _BAND)
    axis = int(upright == ink.sideways)  # across the stroke, in the image
    profile = mask.sum(axis)
    if profile.sum() < 1.2 * len(mask.T if axis else mask):
        return ink.box(own.box)
    inked = np.flatnonzero(profile >= min(0.15 * profile.max(), 0.12 * ink.space))
    # The band may graze the next stroke of a stack.
    inked = max(np.split(inked, np.flatnonzero(np.diff(inked) > 1) + 1), key=lambda run: profile[run].sum())
    box = ink.box(own.box)
    box[axis::2] = wide[axis] + inked[0], wide[axis] + inked[-1] + 1
    return box


def _free_blot(own: Found, ink: _Ink) -> tuple[np.ndarray, np.ndarray] | None:
    """The box and mask of a curve or a dot that touches no other writing."""
    if own.kind not in _CURVES and own.kind not in _SPECKS:
        return None
    box = ink.box(own.box)
    labels = _cut(ink.labels, box)[(_cut(ink.writing, box) & ink.band(own.spine[1:4], box, _BAND)) > 0]
    if not len(labels):
        return None
    left, top, width, height, area = ink.blots[label := np.bincount(labels).argmax()]
    blot = np.array([left, top, left + width, top + height])
    if overlaps(box[None], blot[None]) < 0.25 or (
        own.kind in _CURVES and area > 0.7 * _PEN * ink.space * (width + height)
    ):
        return None
    return blot, _cut(ink.labels, blot) == label
