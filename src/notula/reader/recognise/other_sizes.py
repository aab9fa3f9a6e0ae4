"""Join two looks at one page, for a page whose staves differ too much in size for the detector to read both at once."""

from dataclasses import replace

import cv2
import numpy as np

from notula.notation.vocabulary import CLEFS
from notula.reader.geometry import Transform
from notula.reader.recognise.detections import CELL, Detection, DetectorOutput
from notula.reader.recognise.staff_symbols import Staff

_WELL_SEEN = 0.2  # in log space; a staff this near the usual size is read well
_SURE = 0.7
_FEWEST_HEADS = 2
_REACH = 8.0  # of the staff's own spaces: how far above and below it its notes and signs may stand
_OVERHANG = 3.0  # and how far beyond its ends


def well_seen(staves: list[Staff]) -> list[Staff]:
    """Those with a clef and notes, at the size that the detector knows best. Tablature can pass for a bare staff."""

    def has_music(staff: Staff) -> bool:
        kinds = [symbol.kind for symbol in staff.symbols if symbol.probability > _SURE]
        return kinds.count("head") >= _FEWEST_HEADS and any(kind in CLEFS for kind in kinds)

    return [staff for staff in staves if abs(np.log(staff.space)) < _WELL_SEEN and has_music(staff)]


def between(source: Transform, target: Transform) -> np.ndarray:
    """The matrix from the staff spaces of one look at a page to those of another."""
    return np.asarray(cv2.invertAffineTransform(target.matrix) @ np.vstack([source.matrix, (0, 0, 1)]))


def join_looks(
    first: DetectorOutput, kept: list[Staff], second: DetectorOutput, added: list[Staff], matrix: np.ndarray
) -> DetectorOutput:
    """The first look, with the second's in its place around the `added` staves. `matrix` leads from second to first."""
    zoom = float(np.hypot(*matrix[:, 0]))
    height, width = first.staff_size.shape
    xs, ys = (np.arange(width) + 0.5) * CELL, (np.arange(height)[:, None] + 0.5) * CELL

    def distance(points: np.ndarray, space: float) -> np.ndarray:
        """From a staff's middle line to each cell, in its own spaces."""
        along = (points[0, 0] - _OVERHANG * space < xs) & (xs < points[-1, 0] + _OVERHANG * space)
        return np.where(along, abs(ys - np.interp(xs, *points.T)) / space, np.inf)

    to_added = np.min([distance(_moved(np.column_stack([s.xs, s.ys]), matrix), s.space * zoom) for s in added], axis=0)
    to_kept = np.min([np.full_like(to_added, _REACH), *(distance(np.c_[s.xs, s.ys], s.space) for s in kept)], axis=0)
    taken = to_added < to_kept

    def is_taken(symbol: Detection) -> bool:
        row, column = int(symbol.y / CELL), int(symbol.x / CELL)
        return 0 <= row < height and 0 <= column < width and bool(taken[row, column])

    moved = (_moved_symbol(symbol, matrix) for symbol in second.symbols)
    symbols = [*(symbol for symbol in first.symbols if not is_taken(symbol)), *filter(is_taken, moved)]
    in_cells = np.column_stack([matrix[:, :2], matrix @ (CELL / 2, CELL / 2, 1) / CELL - 0.5])

    def joined(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        if zoom < 1:  # a line one cell thick must not fall between the coarser cells
            other = cv2.dilate(other, np.ones((2, 1)))
        return np.where(taken, cv2.warpAffine(other, in_cells, (width, height), borderMode=cv2.BORDER_REPLICATE), own)

    maps = {name: joined(own, second.maps[name]) for name, own in first.maps.items()}
    sizes = joined(first.staff_size, second.staff_size + np.float32(np.log(zoom)))
    return DetectorOutput(sorted(symbols, key=lambda symbol: symbol.x), maps, sizes, first.nodes)


def _moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def _moved_symbol(symbol: Detection, matrix: np.ndarray) -> Detection:
    (x, y), *places = _moved(np.array([(symbol.x, symbol.y), *symbol.places]), matrix).tolist()
    return replace(symbol, x=x, y=y, places=places)
