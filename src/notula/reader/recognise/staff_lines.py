"""Trace the staves on the detector's maps. They are curves, so a bent page needs no flattening."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from notula.reader.geometry import Area
from notula.reader.recognise.detections import CELL, Detection, DetectorOutput

# Lengths are in staff spaces.
SHORTEST_STAFF = 10.0
_SHORTEST_FRAGMENT = 2.5
_ON_THE_LINE = -1.2  # the logit above which a cell of a map is part of a staff
_EDGE_WEIGHT = 0.22  # the chance at that logit, which is taken off so that a line's edges weigh nothing
_FAINTEST_FRAGMENT = 0.35  # of its best cell's weight
_SMOOTHING = 6  # cells on either side
_SLOPE_REACH = 8.0  # on either side

_CLEAR_TABLATURE, _SHORTEST_TABLATURE = -0.8, 20.0  # a logit, and the width over which a page must reach it
_PARTLY_TABLATURE = 0.2  # of a staff's width
_STRING_COUNTS = (6, 4, 5, 7)  # the commonest first

_MOST_OVERLAP = 2.0  # of two fragments that follow one another
_CLOSEST_STAVES = 4.0  # a line closer than this to a staff is its ledger lines
_WIDEST_GAP = 30.0
_DRIFT, _DRIFT_A_SPACE = 0.7, 0.02  # by how much two fragments may miss one another, and more for each space of gap
_SURE = 0.7
_LIKELY_CLEF = 0.4
_FEWEST_HEADS = 4
_CLEF_REACH = 5.0  # from the start of its staff


@dataclass(eq=False)
class StaffLine:
    """The curve of a staff's middle line."""

    xs: np.ndarray
    ys: np.ndarray
    space: float  # between its lines; small staves have less than 1
    lines: int
    tablature: bool = field(default=False, kw_only=True)

    @property
    def left(self) -> float:
        return float(self.xs[0])

    @property
    def right(self) -> float:
        return float(self.xs[-1])

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def reach(self) -> float:
        """From its middle to its outer lines. A lone line takes the room of five."""
        return self.space * ((self.lines - 1) / 2 if self.tablature else 2)

    def middle(self, x: float) -> float:
        return float(np.interp(x, self.xs, self.ys))

    def slope(self, x: float) -> float:
        start = max(self.left, min(x, self.right) - _SLOPE_REACH)
        stop = min(self.right, max(x, self.left) + _SLOPE_REACH)
        return (self.middle(stop) - self.middle(start)) / (stop - start)


def trace_staves(output: DetectorOutput) -> list[StaffLine]:
    """Staves of five lines and of one."""
    staves = _trace(output, "staff", output.staff_size, lines=5)
    for line in _trace(output, "line_staff", 0 * output.staff_size, lines=1):
        apart = all(abs(staff.middle(line.left) - line.ys[0]) > _CLOSEST_STAVES for staff in staves)
        if apart and _carries_music(line, output.symbols):
            staves.append(line)
    return staves


def trace_tablature(output: DetectorOutput) -> list[StaffLine]:
    clear = output.maps["tablature"] > _CLEAR_TABLATURE
    if (clear & (output.maps["chant"] < 0)).any(0).sum() * CELL <= _SHORTEST_TABLATURE:  # chant has four lines too
        return []
    traced = _trace(output, "tablature", output.staff_size, lines=_STRING_COUNTS[0])
    return [replace(line, lines=_strings(frets_on(line, output)), tablature=True) for line in traced]


def frets_on(line: StaffLine, output: DetectorOutput) -> list[Detection]:
    frets = (s for s in output.symbols if s.kind == "fret" and s.probability > _SURE and line.left < s.x < line.right)
    return [fret for fret in frets if abs(fret.y - line.middle(fret.x)) < max(_STRING_COUNTS) / 2 * line.space]


def _strings(frets: list[Detection]) -> int:
    return max(_STRING_COUNTS, key=lambda count: sum(fret.chance("lines", count) for fret in frets))


def is_tablature(staff: StaffLine, output: DetectorOutput) -> bool:
    """Five of its lines can pass for a staff."""
    logits = output.window("tablature", Area(staff.left, staff.ys.min() - 1, staff.right, staff.ys.max() + 1))
    return bool((logits.max(0) > _ON_THE_LINE).mean() > _PARTLY_TABLATURE)


def _trace(output: DetectorOutput, name: str, log_sizes: np.ndarray, lines: int) -> list[StaffLine]:
    return _join(_fragments(output.maps[name], log_sizes, lines), output.symbols)


def _carries_music(line: StaffLine, symbols: list[Detection]) -> bool:
    """Any rule on a page is a line. A staff has a percussion clef, or notes and barlines."""
    beside = (s for s in symbols if line.left - _CLEF_REACH < s.x < line.right + 1 and s.probability > _LIKELY_CLEF)
    on_it = [symbol for symbol in beside if abs(symbol.y - line.middle(symbol.x)) < 1]
    if any(symbol.kind == "clef_percussion" and symbol.x < line.left + _CLEF_REACH for symbol in on_it):
        return True
    kinds = [symbol.kind for symbol in on_it if symbol.probability > _SURE]
    return kinds.count("head") >= _FEWEST_HEADS and "barline" in kinds


def _fragments(logits: np.ndarray, log_sizes: np.ndarray, lines: int) -> list[StaffLine]:
    """Each connected stretch of a map, as a curve through its middle."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((logits > _ON_THE_LINE).astype(np.uint8))
    fragments = []
    for label in range(1, count):
        left, top, width, height = boxes[label, :4]
        if width * CELL < _SHORTEST_FRAGMENT:
            continue
        window = np.s_[top : top + height, left : left + width]
        chances = 1 / (1 + np.exp(-logits[window].clip(-9, 9)))
        weights = (labels[window] == label) * (chances - _EDGE_WEIGHT)
        if weights.max() < _FAINTEST_FRAGMENT:
            continue
        xs = (left + 0.5 + np.arange(width)) * CELL
        ys = (top + 0.5 + np.arange(height) @ weights / weights.sum(0)) * CELL
        size = float(np.exp((weights * log_sizes[window]).sum() / weights.sum()))
        fragments.append(StaffLine(xs, _smooth(ys), size, lines))
    return fragments


def _smooth(ys: np.ndarray) -> np.ndarray:
    """A running mean that leaves out the three highest and the three lowest."""
    windows = sliding_window_view(np.pad(ys, _SMOOTHING, "edge"), 2 * _SMOOTHING + 1)
    return np.asarray(np.sort(windows, 1)[:, 3:-3].mean(1))


def _join(fragments: list[StaffLine], symbols: list[Detection]) -> list[StaffLine]:
    """Mend staves that smudges or dense notes broke, longest fragments first."""
    starts = [symbol for symbol in symbols if symbol.kind == "staff_start" and symbol.probability > _SURE]
    staves: list[StaffLine] = []
    for fragment in sorted(fragments, key=lambda fragment: -len(fragment.xs)):
        for staff in list(staves):
            first, second = sorted((staff, fragment), key=lambda part: part.left)
            if _run_into_each_other(first, second):
                break
            if _goes_on(first, second, starts):
                later = second.xs > first.right
                fragment = replace(staff, xs=np.r_[first.xs, second.xs[later]], ys=np.r_[first.ys, second.ys[later]])
                staves.remove(staff)
        else:
            staves.append(fragment)
    return staves


def _run_into_each_other(first: StaffLine, second: StaffLine) -> bool:
    if second.left - first.right >= -_MOST_OVERLAP:
        return False
    x = (second.left + min(first.right, second.right)) / 2
    return abs(first.middle(x) - second.middle(x)) < _CLOSEST_STAVES


def _goes_on(first: StaffLine, second: StaffLine, starts: list[Detection]) -> bool:
    gap = second.left - first.right
    if not -_MOST_OVERLAP <= gap < _WIDEST_GAP:
        return False
    starts_afresh = gap > 2 and any(abs(s.x - second.left) < 2 and abs(s.y - second.ys[0]) < 1 for s in starts)
    expected_y = first.ys[-1] + gap * (first.slope(first.right) + second.slope(second.left)) / 2
    return abs(expected_y - second.ys[0]) < _DRIFT + _DRIFT_A_SPACE * gap and not starts_afresh
