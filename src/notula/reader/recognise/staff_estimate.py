"""A quick look at a page, before the detector: how large its staves are, at what angle, and in which colour.

It follows a few lines of pixels, called probes, across the page and looks for five evenly spaced marks on each.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_PROBES = 160
_CLOSEST_PROBES = 4  # pixels; closer ones would let five evenly spaced stems outvote a lone staff
_STRIP_SHAPE = 2.5  # an image this many times as wide as it is high holds a staff or two
_SMALLEST_SPACE = 4.0  # pixels; finer stripes are halftone or noise
_SMALLEST_SPACE_IN_STRIP = 3.2
_FEWEST_CROSSINGS = 8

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


class _Crossings(NamedTuple):
    """The places where probes cross five even lines."""

    probes: np.ndarray
    middles: np.ndarray
    spaces: np.ndarray


def estimate_staves(page: np.ndarray, *, upright: bool = False) -> StaffEstimate | None:
    """If `upright`, only level, dark staves are looked for."""
    most_votes, best = 0.0, None
    for sideways in [False] if upright else [False, True]:
        image = page.T if sideways else page
        columns, probes = _probes(image)
        smallest = _SMALLEST_SPACE_IN_STRIP if _is_strip(image) else _SMALLEST_SPACE
        contrast = probes - cv2.blur(probes, (max(21, max(page.shape) // 100) | 1, 1))
        threshold = max(_LEAST_CONTRAST, _CONTRAST_SHARE * float(np.percentile(abs(contrast[::4]), 98)))
        for inverted in [False] if upright else _polarities(page):
            lines = contrast > threshold if inverted else contrast < -threshold
            crossings = _of_the_usual_size(_crossings(lines, smallest))
            if len(crossings.spaces) < _FEWEST_CROSSINGS:
                continue
            points = np.column_stack([columns[crossings.probes], crossings.middles])
            spacing = crossings.spaces.mean()
            angle, votes = _slant(points, float(spacing))
            if votes > most_votes:
                space = float(spacing * np.cos(angle))
                most_votes = votes
                best = StaffEstimate(space, np.pi / 2 - angle if sideways else angle, inverted, points)
    return best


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


def _crossings(lines: np.ndarray, smallest_space: float) -> _Crossings:
    """Each run of exactly five thin, evenly spaced lines."""
    probes, edges = np.nonzero(np.diff(lines, axis=1, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    probes, centres, widths = probes[::2], (starts + stops) / 2, stops - starts
    if len(centres) < 7:
        return _Crossings(np.empty(0, int), np.empty(0), np.empty(0))
    # Six gaps at a time: the four within a staff, and one on either side.
    gaps = sliding_window_view(np.diff(centres, prepend=-1e6, append=-1e6), 6)
    spaces = gaps[:, 1:5].mean(1)
    even = abs(gaps - spaces[:, None]) <= np.maximum(_UNEVEN_PIXELS, _UNEVEN_SHARE * spaces[:, None])
    just_five = even[:, 1:5].all(1) & ~even[:, 0] & ~even[:, 5]
    thin = sliding_window_view(widths, 5).mean(1) < _THICKEST_LINE * spaces
    hits = np.flatnonzero(just_five & thin & (spaces >= smallest_space))
    return _Crossings(probes[hits], centres[hits + 2], spaces[hits])


def _of_the_usual_size(crossings: _Crossings) -> _Crossings:
    if not len(crossings.spaces):
        return crossings
    logs = np.sort(np.log(crossings.spaces))
    neighbours = np.searchsorted(logs, logs + _SAME_SIZE / 2) - np.searchsorted(logs, logs - _SAME_SIZE / 2)
    commonest = float(np.exp(logs[np.argmax(neighbours * np.exp(logs))]))  # larger ones are less often chance
    usual = abs(np.log(crossings.spaces / commonest)) < _SAME_SIZE
    return _Crossings(*(values[usual] for values in crossings))


def _slant(points: np.ndarray, space: float) -> tuple[float, float]:
    """The angle at which the crossings line up best, and how well they do."""
    x, y = points.T
    rows = ((y - np.outer(np.tan(_ANGLES), x)) / space).astype(int)
    votes = np.array([(np.convolve(np.bincount(row - row.min()), [1, 1]) ** 2).sum() for row in rows])
    by_chance = 2 * len(x)  # what they score if no two line up
    return float(_ANGLES[votes >= votes.max()].mean()), float(votes.max() - by_chance)
