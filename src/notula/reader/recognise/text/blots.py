"""Loose ink of the size of letters. The detector misses much of hand lettering and of scripts that it never saw."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.geometry import Area
from notula.reader.recognise.detections import DetectorOutput

_INKED, _HAIRLINE = 0.4, 0.15  # darkness
_SURE_HEAD = 0.8
# In staff spaces.
_SPECK = 0.25
_IN_A_HEAD = 0.4  # from its middle
_TALLEST, _WIDEST = 4.5, 9.0  # letters may run together
_SMALLEST_GRID, _LARGEST_GRID = 2.5, 10.0
_FEWEST_CELLS = 8  # of a chord grid: three frets of four strings, less those that dots fill
_LARGEST_FRAME = 7.0
_FRAME_SHARE = 0.45  # of a frame's box that is one hole
_LEAST_CONTENT = 0.35  # the height of the letter in a frame, as a share of the frame's


class Blots:
    """The connected pieces of a page's ink. Each kind is found when it is first asked for."""

    def __init__(self, ink: np.ndarray, output: DetectorOutput) -> None:
        self._ink, self._output = ink, output

    @cached_property
    def letters(self) -> list[Area]:
        """Those that hold no notehead, from left to right. Some are parts of letters, and some no letters at all."""
        labels, areas = self._pieces
        heads = [own for own in self._output.symbols if own.kind == "head" and own.probability > _SURE_HEAD]
        with_a_head = {labels[_window(Area.around(head.x, head.y, _IN_A_HEAD))].max(initial=0) for head in heads}
        loose = (area for label, area in areas.items() if label not in with_a_head)
        return sorted(area for area in loose if area.height < _TALLEST and area.width < _WIDEST)

    @cached_property
    def grids(self) -> list[Area]:
        """That show how to finger a chord."""
        labels, areas = _pieces(self._ink > _HAIRLINE)
        large = {label: area for label, area in areas.items() if min(area.width, area.height) > _SMALLEST_GRID}
        return [area for label, area in large.items() if _are_cells(_holes(labels[_window(area)] == label))]

    def is_framed(self, text: Area) -> bool:
        """Whether a box or a ring is drawn around it, as around a rehearsal letter."""
        labels, areas = self._pieces
        x, y = text.centre
        around = {
            label: area for label, area in areas.items() if area.left < x < area.right and area.top < y < area.bottom
        }
        return any(
            max(_holes(labels[_window(area)] == label), default=0) > _FRAME_SHARE * area.width * area.height
            and any(_is_content(other, area) for other in areas.values())
            for label, area in around.items()
            if text.width < area.width and area.height < _LARGEST_FRAME
        )

    @cached_property
    def _pieces(self) -> tuple[np.ndarray, dict[int, Area]]:
        return _pieces(self._ink > _INKED)


def _pieces(inked: np.ndarray) -> tuple[np.ndarray, dict[int, Area]]:
    """Each pixel's label, and the area of each piece that is neither a speck nor as large as a staff."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
    return labels, {
        label: Area(left, top, left + width, top + height)
        for label, (left, top, width, height) in enumerate((boxes[:, :4] / SPACE).tolist())
        if label and _SPECK < max(width, height) < _LARGEST_GRID
    }


def _window(area: Area) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(side * SPACE)) for side in area)
    return slice(top, bottom), slice(left, right)


def _holes(mask: np.ndarray) -> list[float]:
    """Their sizes, in square staff spaces."""
    paper = np.pad(~mask, 1, constant_values=True).astype(np.uint8)
    sizes = cv2.connectedComponentsWithStats(paper, connectivity=4)[2][2:, cv2.CC_STAT_AREA]
    return list(sizes / SPACE**2)


def _are_cells(holes: list[float]) -> bool:
    return sum(size > max(holes) / 2 for size in holes) >= _FEWEST_CELLS


def _is_content(area: Area, frame: Area) -> bool:
    inside = frame.left < area.left and area.right < frame.right and frame.top < area.top and area.bottom < frame.bottom
    return inside and area.height > _LEAST_CONTENT * frame.height


def holds(area: Area, x: float, y: float) -> bool:
    return area.left <= x <= area.right and area.top <= y <= area.bottom


def side_by_side(areas: Iterable[Area], widest_gap: float) -> list[Area]:
    """Join the pieces of one row, given from left to right, that stand this close."""
    joined: list[Area] = []
    for area in areas:
        if joined and area.left - joined[-1].right < widest_gap:
            joined[-1] = Area.enclosing([joined[-1], area])
        else:
            joined.append(area)
    return joined
