"""Read a chord grid from its ink. Its strings stand too close together for the detector."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from notula.notation.grids import MUTED, Grid
from notula.reader.geometry import Area
from notula.reader.recognise.text.lines import ROLES, TextPatch
from notula.reader.recognise.text.reader import TextReader

_PIXELS = 24  # to a staff space
_MARGIN = 1.8  # staff spaces around the grid, which hold its rings and crosses
_HAIRLINE, _INKED = 0.2, 0.45  # darkness
_STRINGS, _DEPTHS = range(4, 8), range(7, 2, -1)
_STRING_LENGTH = 0.55  # of the grid's height, at least
_FULL_LINE = 0.85  # of its width

# In gaps between two strings.
_UNEVENNESS = 0.25
_NARROWEST_FRET = 0.75
_DOT_REACH = 0.3
_MARK_REACH, _MARK_HEIGHTS, _SMALLEST_MARK = 0.45, (0.12, 1.35), 0.38
_NUMBER_PLACE = (0.45, 5.5)  # from the outer string
_NUMBER_HEIGHT = 1.1

_DOT_FILL = 0.24  # by how much more of a place a dot inks than a bare string does
_LEGIBLE = 0.7
_ROMAN = ("II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_POSITION = re.compile(r"(?i)(1?[0-9]|[IVX]{1,4})\.? ?(?:fr?\.?|th|rd|nd)?")


class _Lattice(NamedTuple):
    """In pixels."""

    xs: np.ndarray
    ys: np.ndarray
    top: float  # the upper edge of its first line, which is thick if it is the nut

    @property
    def gap(self) -> float:
        return float(self.xs[1] - self.xs[0])


def read_grid(area: Area, reader: TextReader) -> Grid | None:
    """Nothing if its lines cannot be made out."""
    around = Area(area.left - _MARGIN, area.top - _MARGIN, area.right + _MARGIN, area.bottom + _MARGIN)
    ink = reader.ink_of(around, _PIXELS)
    if not (lattice := _find_lattice(ink > _HAIRLINE, area.height * _PIXELS)):
        return None
    dots, marks = _dots(ink > _INKED, lattice), [_mark(ink, lattice, x) for x in lattice.xs]
    rows = [int(np.flatnonzero(own)[-1]) + 1 if own.any() else None for own in dots]
    barred = _barred_strings(dots, marks)
    first = _position(reader, lattice, around)
    unmarked = MUTED if 0 in marks else 0  # a grid shows its open strings, or else only those that are not played
    frets = []
    for string, (row, mark) in enumerate(zip(rows, marks, strict=True)):
        row = row or (min(filter(None, rows)) if string in barred else None)
        frets.append(first + row - 1 if row else unmarked if mark is None else mark)
    return Grid(tuple(frets), first, len(lattice.ys) - 1, barre=bool(barred)) if max(frets) >= 0 else None


def _runs(row: np.ndarray) -> np.ndarray:
    """The start and the stop of each stretch that is true."""
    return np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2)


def _find_lattice(inked: np.ndarray, height: float) -> _Lattice | None:
    length = round(_STRING_LENGTH * height) | 1  # an even one would shift the strings off a thin top line
    upright = np.ones((length, 1), np.uint8)
    strings = cv2.morphologyEx(inked.astype(np.uint8), cv2.MORPH_OPEN, upright, borderValue=0)
    runs = _runs(strings.max(0) > 0)
    if len(runs) not in _STRINGS:
        return None
    xs = np.linspace(runs[0].mean(), runs[-1].mean(), len(runs))
    gap, half_a_line = xs[1] - xs[0], np.diff(runs).min() / 2
    is_line = inked[:, round(xs[0]) : round(xs[-1])].mean(1) > _FULL_LINE
    lines = _runs(is_line & strings.any(1))
    if abs(runs.mean(1) - xs).max() > _UNEVENNESS * gap or len(lines) < 2:
        return None
    near_a_line = np.convolve(is_line, np.ones(3), "same") > 0
    # The first run is thick if it is the nut, and also if a barre touches it.
    for depth in _DEPTHS:
        for start in (lines[0, 1] - half_a_line, lines[0, 0] + half_a_line):
            ys = np.linspace(start, lines[-1, 1] - half_a_line, depth + 1)
            if ys[1] - ys[0] > _NARROWEST_FRET * gap and near_a_line[ys.astype(int)].all():
                return _Lattice(xs, ys, lines[0, 0])
    return None


def _dots(inked: np.ndarray, lattice: _Lattice) -> np.ndarray:
    """For each string and fret, whether a finger is there."""
    side = 2 * round(_DOT_REACH * lattice.gap) + 1
    middles = (lattice.ys[:-1] + lattice.ys[1:]) / 2
    fills = cv2.blur(inked.astype(np.float32), (side, side))[middles.astype(int)][:, lattice.xs.astype(int)].T
    return np.asarray(fills > np.percentile(fills, 25) + _DOT_FILL)


def _mark(ink: np.ndarray, lattice: _Lattice, x: float) -> int | None:
    """What stands over a string: a ring for 0, a cross for MUTED, or nothing."""
    bottom, top = (max(0, round(lattice.top - height * lattice.gap)) for height in _MARK_HEIGHTS)
    window = ink[top:bottom, round(x - _MARK_REACH * lattice.gap) : round(x + _MARK_REACH * lattice.gap) + 1]
    if not len(rows := _runs(window.max(1, initial=0) > _HAIRLINE)) or np.diff(rows[-1]) < _SMALLEST_MARK * lattice.gap:
        return None
    mark = window[slice(*rows[-1])]  # the lowest, since the chord's name may reach down here
    columns = np.flatnonzero((mark > _HAIRLINE).any(0))
    middle = mark[len(mark) // 2]
    sides = np.delete(middle, np.s_[(3 * columns[0] + columns[-1]) // 4 + 1 : (columns[0] + 3 * columns[-1] + 3) // 4])
    return MUTED if middle[(columns[0] + columns[-1]) // 2] > sides.max(initial=0) else 0


def _barred_strings(dots: np.ndarray, marks: list[int | None]) -> range:
    """A barre is a bar across the lowest fret, or an arc over two dots there with nothing marked between them."""
    if not dots.any():
        return range(0)
    strings = np.flatnonzero(dots[:, dots.any(0).argmax()])
    between = range(strings[0], strings[-1] + 1)
    bare = [string for string in between if not dots[string].any()]
    is_a_bar = len(strings) == len(between) > 3
    return between if is_a_bar or (bare and all(marks[string] is None for string in bare)) else range(0)


def _position(reader: TextReader, lattice: _Lattice, around: Area) -> int:
    """The number that stands to the right or the left of the first fret."""
    gap, y = lattice.gap / _PIXELS, around.top + lattice.ys[:2].mean() / _PIXELS
    height = max(_NUMBER_HEIGHT * gap, 0.8)
    for edge, way in ((lattice.xs[-1], 1), (lattice.xs[0], -1)):
        left, right = sorted(around.left + edge / _PIXELS + way * distance * gap for distance in _NUMBER_PLACE)
        strip = reader.ink_of(Area(left - gap, y - height, right + gap, y + height), _PIXELS) > _INKED
        inked = strip[:, round(gap * _PIXELS) : -round(gap * _PIXELS)].max(0)[::way]
        if (runs := _runs(inked)).size and runs[0, 0] < 1.5 * lattice.gap:
            wide = np.flatnonzero(runs[1:, 0] - runs[:-1, 1] > lattice.gap)  # what follows is the next grid
            width = runs[wide[0] if wide.size else -1, 1] / _PIXELS
            left, right = (left, left + width) if way > 0 else (right - width, right)
            if number := _number(reader, TextPatch(left + height / 2, right, y, height, np.zeros(len(ROLES)))):
                return number
    return 1


def _number(reader: TextReader, patch: TextPatch) -> int | None:
    read = reader.recognise_word(patch)
    if read.probability < _LEGIBLE or not (match := _POSITION.fullmatch(read.text.strip(" |.-"))):
        return None
    figure = match[1].upper()
    return int(figure) if figure.isdigit() else _ROMAN.index(figure) + 2 if figure in _ROMAN else None
