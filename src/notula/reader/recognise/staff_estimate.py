"""A quick look at a page, before the detector: how large its staves are, at what angle, and in which colour.

It follows a few lines of pixels, called probes, across the page and looks for five evenly spaced marks on each.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STRING_SPACE = 1.45  # staff spaces; the detector reads frets best with the strings this far apart

_PROBES = 160
_CLOSEST_PROBES = 4  # pixels; closer ones would let five evenly spaced stems outvote a lone staff
_STRIP_SHAPE = 2.5  # an image this many times as wide as it is high holds a staff or two
_SMALLEST_SPACE = 4.0  # pixels; finer stripes are halftone or noise
_SMALLEST_SPACE_IN_STRIP = 3.2
_FEWEST_CROSSINGS = 8
_LONG_RUN = 12  # crossings in one row, which chance, prose and chord grids seldom give
_MOST_SIZES = 3

_LEAST_CONTRAST = 2.0  # grey levels by which a line differs from its surroundings
_CONTRAST_SHARE = 0.12  # and its least share of the page's strong contrast
_UNEVEN_PIXELS, _UNEVEN_SHARE = 0.8, 0.12  # by how much one gap may differ from the mean of a staff's four
_THICKEST_LINE = 0.5  # of a space
_SAME_SIZE = 0.12  # in log space; crossings further from the commonest size belong to something else
_ANGLES = np.radians(np.arange(-20, 20.1, 0.25))


@dataclass
class StaffEstimate:
    space: float  # in the original's pixels
    angle: float  # of the staff lines, in radians
    inverted: bool  # white on black
    crossings: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # points on middle lines: along, across
    votes: float = 0.0  # how well those line up
    longest_run: int = 0  # the most of them on one staff


class _Crossings(NamedTuple):
    """The places where probes cross a staff's even lines."""

    probes: np.ndarray
    middles: np.ndarray
    spaces: np.ndarray


def estimate_staves(page: np.ndarray, *, upright: bool = False) -> StaffEstimate | None:
    """The likeliest. If `upright`, only level, dark staves are looked for."""
    return next(iter(rival_estimates(page, upright=upright)), None)


def rival_estimates(page: np.ndarray, *, upright: bool = False, lines: int = 5) -> list[StaffEstimate]:
    """The likeliest, and then any other size or direction in which the page shows a long staff."""
    commonest: list[StaffEstimate] = []
    others: list[StaffEstimate] = []
    for sideways in [False] if upright else [False, True]:
        image = page.T if sideways else page
        columns, probes = _probes(image)
        smallest = _SMALLEST_SPACE_IN_STRIP if _is_strip(image) else _SMALLEST_SPACE
        contrast = probes - cv2.blur(probes, (max(21, max(page.shape) // 100) | 1, 1))
        threshold = max(_LEAST_CONTRAST, _CONTRAST_SHARE * float(np.percentile(abs(contrast[::4]), 98)))
        for inverted in [False] if upright else _polarities(page):
            marked = contrast > threshold if inverted else contrast < -threshold
            for rank, crossings in enumerate(_by_size(_crossings(marked, smallest, lines))):
                points = np.column_stack([columns[crossings.probes], crossings.middles])
                estimate = _estimate(points, crossings.spaces.mean(), sideways=sideways, inverted=inverted)
                if lines == 5 and _is_six_lined(marked, smallest, crossings):
                    estimate.space /= STRING_SPACE
                (others if rank else commonest).append(estimate)
    best = max((own for own in commonest if own.votes > 0), key=lambda own: own.votes, default=None)
    long_ones = [own for own in commonest + others if own is not best and own.longest_run >= _LONG_RUN]
    return [best, *sorted(long_ones, key=lambda own: -own.longest_run)] if best else []


def _is_six_lined(marked: np.ndarray, smallest_space: float, fives: _Crossings) -> bool:
    """Tablature shows five lines wherever a number hides its first or last."""
    sixes = _crossings(marked, smallest_space, lines=6).spaces
    return bool((abs(np.log(sixes / fives.spaces.mean())) < _SAME_SIZE).sum() > 2 * len(fives.spaces))


def _estimate(points: np.ndarray, spacing: float, *, sideways: bool, inverted: bool) -> StaffEstimate:
    angle, votes = _slant(points, float(spacing))
    rows = ((points[:, 1] - np.tan(angle) * points[:, 0]) / (spacing / 2)).astype(int)
    longest_run = int(np.convolve(np.bincount(rows - rows.min()), [1, 1]).max())
    space = float(spacing * np.cos(angle))
    return StaffEstimate(space, np.pi / 2 - angle if sideways else angle, inverted, points, votes, longest_run)


def _is_strip(image: np.ndarray) -> bool:
    return image.shape[1] > _STRIP_SHAPE * image.shape[0]


def _polarities(page: np.ndarray) -> list[bool]:
    """Whether to look for light lines, dark lines or both."""
    if _is_strip(page) or _is_strip(page.T):
        # In a small image the paper beside each line passes for a light line, so the paper's shade decides.
        return [bool(page.mean() > np.median(page))]
    return [False, True]


def _probes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some columns' numbers, and their pixels as rows."""
    width = image.shape[1]
    columns = np.linspace(0, width - 1, min(_PROBES, width // _CLOSEST_PROBES + 1)).astype(int)
    probes = image[:, columns].T
    if _is_strip(image):
        # A lone staff may have no clear column. Over a long stretch, notes drop out and faint lines add up.
        stretch, some = width // 12 | 1, columns[::2]
        without_notes = cv2.dilate(image, np.ones((1, stretch), np.uint8))
        averaged = cv2.blur(image, (stretch, 1))
        for smeared in (without_notes, averaged):
            columns = np.r_[columns, some]
            probes = np.r_[probes, _stretch_contrast(smeared[:, some].T.astype(np.float32))]
    return columns, np.ascontiguousarray(probes, np.float32)


def _stretch_contrast(probes: np.ndarray) -> np.ndarray:
    least_range = 32  # grey levels, so that blank paper stays blank
    ranges = np.maximum(np.ptp(probes, axis=1, keepdims=True), least_range)
    return np.asarray(255 - (probes.max(1, keepdims=True) - probes) * 255 / ranges)


def _crossings(marked: np.ndarray, smallest_space: float, lines: int) -> _Crossings:
    """Each run of exactly so many thin, evenly spaced lines."""
    probes, edges = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    probes, centres, widths = probes[::2], (starts + stops) / 2, stops - starts
    if len(centres) < lines + 2:
        return _Crossings(np.empty(0, int), np.empty(0), np.empty(0))
    # The gaps within a staff, and one on either side.
    gaps = sliding_window_view(np.diff(centres, prepend=-1e6, append=-1e6), lines + 1)
    spaces = gaps[:, 1:lines].mean(1)
    even = abs(gaps - spaces[:, None]) <= np.maximum(_UNEVEN_PIXELS, _UNEVEN_SHARE * spaces[:, None])
    just_so_many = even[:, 1:lines].all(1) & ~even[:, 0] & ~even[:, lines]
    thin = sliding_window_view(widths, lines).mean(1) < _THICKEST_LINE * spaces
    hits = np.flatnonzero(just_so_many & thin & (spaces >= smallest_space))
    return _Crossings(probes[hits], centres[hits + lines // 2], spaces[hits])


def _by_size(crossings: _Crossings) -> Iterator[_Crossings]:
    """Those of the commonest size, then those of the commonest that is left, and so on."""
    for _ in range(_MOST_SIZES):
        if len(crossings.spaces) < _FEWEST_CROSSINGS:
            return
        logs = np.sort(np.log(crossings.spaces))
        neighbours = np.searchsorted(logs, logs + _SAME_SIZE / 2) - np.searchsorted(logs, logs - _SAME_SIZE / 2)
        commonest = float(np.exp(logs[np.argmax(neighbours * np.exp(logs))]))  # larger ones are less often chance
        usual = abs(np.log(crossings.spaces / commonest)) < _SAME_SIZE
        if usual.sum() < _FEWEST_CROSSINGS:
            return
        yield _Crossings(*(values[usual] for values in crossings))
        crossings = _Crossings(*(values[~usual] for values in crossings))


def _slant(points: np.ndarray, space: float) -> tuple[float, float]:
    """The angle at which the crossings line up best, and how well they do."""
    x, y = points.T
    rows = ((y - np.outer(np.tan(_ANGLES), x)) / space).astype(int)
    votes = np.array([(np.convolve(np.bincount(row - row.min()), [1, 1]) ** 2).sum() for row in rows])
    by_chance = 2 * len(x)  # what they score if no two line up
    return float(_ANGLES[votes >= votes.max()].mean()), float(votes.max() - by_chance)
