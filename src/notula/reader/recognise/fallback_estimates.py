"""Guesses at the size of the music on a page that shows no staff of five lines at first sight."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from notula.reader.recognise.staff_estimate import STRING_SPACE, StaffEstimate, estimate_staves, rival_estimates

_SMALL_IMAGE = 1600  # pixels on its longer side; two pages at 4 pixels a space have fewer
_ENLARGEMENT = 2

_LONGER_THAN_A_LETTER = 0.015  # of the page's width

_STRING_COUNTS = (6, 4, 7)
_LONG_RUN = 12  # crossings in one row, which noise and halftone do not give

_ROUGH_WIDTH = 1200  # pixels, at which a page is searched for long lines
_LONG_LINE = 0.25  # of the page's width
_MOST_INK = 0.25  # of the page; a picture has more
_FEWEST_HEADS = 4
# Of the page's width: the half height of a notehead, from a pocket score's to a beginner's.
_SMALLEST_HEAD, _LARGEST_HEAD = 0.002, 0.012
_HEAD_RADIUS = 0.47  # staff spaces; that of the largest disc inside a filled head


def fallback_estimates(page: np.ndarray) -> Iterator[StaffEstimate]:
    """Each is worked out only if those before it led to nothing."""
    for guess in (_fine_staves, _amid_prose, _tablature, _single_lines):
        if estimate := guess(page):
            yield estimate


def _fine_staves(page: np.ndarray) -> StaffEstimate | None:
    """In a small image the lines may be too close to be told apart, until it is enlarged."""
    if max(page.shape) > _SMALL_IMAGE:
        return None
    estimate = estimate_staves(cv2.resize(page, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC))
    if not estimate or estimate.longest_run < _LONG_RUN:
        return None
    return replace(estimate, space=estimate.space / _ENLARGEMENT)


def _amid_prose(page: np.ndarray) -> StaffEstimate | None:
    """The strokes of letters outvote a short example, until all but long level lines are wiped away."""
    reach = max(1, round(_LONGER_THAN_A_LETTER * page.shape[1]))
    estimates = rival_estimates(cv2.dilate(page, np.ones((1, reach), np.uint8)), upright=True)
    # The lines of the prose may be evenly spaced too, but far more widely.
    return next((own for own in estimates if own.longest_run >= _LONG_RUN and own.space < reach), None)


def _tablature(page: np.ndarray) -> StaffEstimate | None:
    for strings in _STRING_COUNTS:
        for estimate in rival_estimates(page, lines=strings)[:1]:
            if estimate.longest_run >= _LONG_RUN:
                return replace(estimate, space=estimate.space / STRING_SPACE)
    return None


def _single_lines(page: np.ndarray) -> StaffEstimate | None:
    """A level page of one-line staves tells its size only by the noteheads that touch its long lines."""
    zoom = _ROUGH_WIDTH / page.shape[1]
    if zoom * page.shape[0] < 1 or zoom * page.shape[0] > 4 * _ROUGH_WIDTH:
        return None
    rough = cv2.resize(page, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    marked = cv2.adaptiveThreshold(rough, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 51, 25)
    thickened = cv2.dilate(marked, np.ones((3, 1), np.uint8))  # so that a slight tilt does not break a line
    lines = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones((1, round(_LONG_LINE * _ROUGH_WIDTH)), np.uint8))
    if not lines.any() or marked.mean() > _MOST_INK:
        return None
    depth = cv2.distanceTransform(marked, cv2.DIST_L2, 5)
    smallest, largest = _SMALLEST_HEAD * _ROUGH_WIDTH, _LARGEST_HEAD * _ROUGH_WIDTH
    near_a_line = cv2.dilate(lines, np.ones((round(2 * largest), 1), np.uint8)) > 0
    centres = (depth == cv2.dilate(depth, np.ones((9, 9)))) & (smallest < depth) & (depth < largest) & near_a_line
    if centres.sum() < _FEWEST_HEADS:
        return None
    return StaffEstimate(float(np.percentile(depth[centres], 80)) / _HEAD_RADIUS / zoom, angle=0.0, inverted=False)
