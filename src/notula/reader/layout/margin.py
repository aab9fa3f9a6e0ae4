"""What the ink shows between the starts of two staves: a line that joins them, and whether a bracket stands beside it.

The detector sees only the surroundings of each start. So it cannot tell a line that runs on to the next staff from one
that stops at its own, and may take the foot of a bracket for that of a brace.
"""

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.geometry import Point

# Lengths are in staff spaces.
_LEFT, _RIGHT = 4.0, 2.0  # of the staves' starts, where the ink is looked at
_CLEAR_OF_THE_STAFF = 2.3  # from its middle line
_TO_THE_OUTER_LINE = 1.8
_NARROWEST_GAP = 0.8
_ROWS = 32  # that are looked at
_START_ERROR = 2.0  # by which a staff's start may be misplaced
_LEANS = np.linspace(-1.5, 1.5, 11)  # by which a line may lean over the gap, since each start has its own error
_WAVER = 0.3  # of a ruled line, from side to side
_INK = 0.25  # darkness

_SOLID = 0.9  # a column with this share of ink is part of a straight line
_THINNEST_BRACKET = 0.28
_BRACE_REACH = 2.0  # from a bracket to a brace that stands outside it
_BLANK = 0.5  # with ink in fewer rows than this share, no brace runs beside the bracket


def line_between(above: Point, below: Point, ink: np.ndarray, error: float = _START_ERROR) -> float | None:
    """The share of the gap between two staves that one straight line covers, near these points of their middles."""
    if below.y - above.y < 2 * _CLEAR_OF_THE_STAFF + _NARROWEST_GAP:
        return None
    widened = cv2.dilate(
        _straightest_strip(above, below, _CLEAR_OF_THE_STAFF, ink), np.ones((1, round(_WAVER * SPACE)))
    )
    return float(widened[:, round((_LEFT - error) * SPACE) : round((_LEFT + error) * SPACE)].mean(0).max())


def _straightest_strip(above: Point, below: Point, inset: float, ink: np.ndarray) -> np.ndarray:
    """1 for ink and 0 for paper, in a band between these points that leans as the lines in it do."""
    ys = np.linspace(above.y + inset, below.y - inset, _ROWS)
    xs = np.interp(ys, (above.y, below.y), (above.x, below.x)) + np.outer(_LEANS, np.linspace(-0.5, 0.5, _ROWS))
    columns = (xs.reshape(-1, 1) + np.arange(-_LEFT, _RIGHT, 1 / SPACE)) * SPACE
    rows = np.broadcast_to(np.tile(ys, len(_LEANS))[:, None] * SPACE, columns.shape)
    darkness = cv2.remap(ink, columns.astype(np.float32), rows.astype(np.float32, order="C"), cv2.INTER_LINEAR)
    strips = (darkness > _INK).reshape(len(_LEANS), _ROWS, -1)
    return np.asarray(strips[(strips.mean(1) ** 2).sum(1).argmax()], np.uint8)


def is_bracketed(above: Point, below: Point, ink: np.ndarray) -> bool:
    """Whether a thick straight line runs past the starts of two staves, with no brace outside it."""
    # A brace may run straight for a while, but it tapers beside the staves.
    strip = _straightest_strip(above, below, -_TO_THE_OUTER_LINE, ink)
    solid = strip.mean(0) > _SOLID
    solid[: round((_LEFT - _START_ERROR) * SPACE)] = False  # the page's edge, perhaps
    width = round(_THINNEST_BRACKET * SPACE)
    thick = np.flatnonzero(np.convolve(solid, np.ones(width), "valid") == width)
    if not thick.size:
        return False
    edge = max(0, thick[0] - 2)  # pixels, clear of its ragged side
    outside = strip[:, max(0, edge - round(_BRACE_REACH * SPACE)) : edge]
    return bool(outside.any(1).mean() < _BLANK)
