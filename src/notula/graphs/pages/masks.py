"""Carry found nodes back to the original image, and cut each one's mask from its ink."""

import cv2
import numpy as np

from notula.graphs.pages.nodes import Found
from notula.graphs.shapes import LYING, UPRIGHT
from notula.notation.mung import Node, runs_of
from notula.notation.vocabulary import SPACE
from notula.reader.normalise import Canvas

_STROKE = 0.8  # staff spaces: a stroke's ink lies in a band this wide along its spine
_BANDS = {"staffLine": 0.5, "dynamicCrescendoHairpin": 3.0, "dynamicDiminuendoHairpin": 3.0, "brace": 2.0}
_FILLED = {"staff": 4.0, "staffSpace": 1.0}


def place_nodes(found: list[Found], canvas: Canvas, pixels: np.ndarray) -> list[Node]:
    matrix = canvas.to_original * (SPACE, SPACE, 1)
    space = float(np.hypot(*matrix[:, 0]))
    ink = _ink(pixels, canvas.inverted, space)
    nodes = []
    for number, (kind, box, spine, probability) in enumerate(found):
        corners = np.array([(x, y, 1) for x in box[::2] for y in box[1::2]]) @ matrix.T
        left, top = start = corners.min(0).round().clip(0, np.array(ink.shape[::-1]) - 1).astype(int)
        right, bottom = corners.max(0).round().clip(start + 1, ink.shape[::-1]).astype(int)
        mask = ink[top:bottom, left:right]
        if kind in LYING or kind in UPRIGHT:
            band, path = np.zeros(mask.shape, np.uint8), spine @ matrix[:, :2].T + matrix[:, 2] - start
            width = max(1, round(space * (_BANDS | _FILLED).get(kind, _STROKE)))
            cv2.polylines(band, [path.round().astype(np.int32)], False, 1, width)
            mask = band.view(bool) if kind in _FILLED else mask & band.view(bool)
        nodes.append(Node(number, kind, (int(left), int(top), int(right), int(bottom)), runs_of(mask), [], probability))
    return nodes


def _ink(pixels: np.ndarray, inverted: bool, space: float) -> np.ndarray:
    dark = 255 - pixels if inverted else pixels
    window = max(3, round(3 * space) | 1)
    return cv2.adaptiveThreshold(dark, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, window, 25).view(bool)
