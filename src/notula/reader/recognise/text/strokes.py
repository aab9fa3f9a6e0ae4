"""Plain strokes among the lyrics, which the recogniser misses: hyphens and melisma lines."""

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE

_LEVEL_INK = 0.25  # darkness
# In heights of the line, from its middle.
_HYPHEN_TOP, _MELISMA_BOTTOM = 0.45, 0.95
# In pixels.
_SHORTEST_STROKE = 4
_THICKEST_STROKE, _MOST_SLOPE = 4, 0.04
_LEAST_FLATNESS = 1.5  # width over height


def _pixel(spaces: float) -> int:
    return max(0, round(spaces * SPACE))


def level_strokes(ink: np.ndarray, left: float, right: float, y: float, height: float) -> list[float]:
    """The lengths of the level strokes in a blank between two words, in staff spaces."""
    rows = slice(_pixel(y - _HYPHEN_TOP * height), _pixel(y + _MELISMA_BOTTOM * height))
    inked = (ink[rows, _pixel(left) : _pixel(right)] > _LEVEL_INK).astype(np.uint8)
    if not inked.size:
        return []
    boxes = cv2.connectedComponentsWithStats(inked)[2][1:]
    widths, heights = boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]
    thin = heights <= _THICKEST_STROKE + _MOST_SLOPE * widths
    long = widths >= np.maximum(_SHORTEST_STROKE, _LEAST_FLATNESS * heights)
    return list(widths[thin & long] / SPACE)
