"""Places on a page.

The reader works on the upright page, in staff spaces, with y growing downwards. Users are told places in the pixels
of their own image. A `Transform` leads from the first to the second.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from notula.notation.graph import Box


class Point(NamedTuple):
    x: float
    y: float


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, reach: float = 0.6) -> "Area":
        """By default, as large as a notehead."""
        return cls(x - reach, y - reach, x + reach, y + reach)

    @classmethod
    def enclosing(cls, areas: Iterable["Area"]) -> "Area":
        lefts, tops, rights, bottoms = zip(*areas, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.top + self.bottom) / 2)


class Curve(NamedTuple):
    """Points from left to right, with straight lines between them."""

    xs: tuple[float, ...]
    ys: tuple[float, ...]

    def y_at(self, x: float) -> float:
        return float(np.interp(x, self.xs, self.ys))


class Transform(NamedTuple):
    """An affine map, row by row: a pixel's x is `xx * x + xy * y + x0`."""

    xx: float = 1.0
    xy: float = 0.0
    x0: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    y0: float = 0.0

    @property
    def matrix(self) -> np.ndarray:
        return np.reshape(self, (2, 3))

    @property
    def pixels_a_space(self) -> float:
        return math.hypot(self.xx, self.yx)

    def box(self, area: Area, width: int, height: int) -> Box:
        """The pixels that hold this area, within an image of this size."""
        xx, xy, x0, yx, yy, y0 = self
        left, top, right, bottom = area
        xs = xx * left + xy * top, xx * left + xy * bottom, xx * right + xy * top, xx * right + xy * bottom
        ys = yx * left + yy * top, yx * left + yy * bottom, yx * right + yy * top, yx * right + yy * bottom
        return (
            int(min(max(min(xs) + x0, 0), width)),
            int(min(max(min(ys) + y0, 0), height)),
            math.ceil(min(max(max(xs) + x0, 0), width)),
            math.ceil(min(max(max(ys) + y0, 0), height)),
        )
