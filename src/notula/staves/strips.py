"""Bring a staff's image to what the networks see: level, at one size, with each step on a row of its own."""

from dataclasses import dataclass

import cv2
import numpy as np

from notula.reader.recognise.normalise import even_light
from notula.reader.recognise.staff_estimate import estimate_staves
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import SUPERSAMPLE

SPACE = 8  # pixels between staff lines; a column of cells is as wide, and a row half as high
REACH = 24  # steps above and below the middle line, at most
MOST_COLUMNS = 1000
_USUAL_HEIGHT = 10  # of an image, in staff spaces
_WORN = 0.12  # the share of augmented images


@dataclass(frozen=True)
class StaffFrame:
    """Where the staff is in an image."""

    space: float
    slope: float
    middle: float  # the middle line's height at the left edge
    columns: int
    reach: int  # how many steps the image has on either side, as a multiple of 4
    found: bool  # if not, the rest is a guess


def find_frame(pixels: np.ndarray) -> StaffFrame:
    height, width = pixels.shape
    staffing = estimate_staves(pixels, upright=True)
    space, slope, middle = height / _USUAL_HEIGHT, 0.0, height / 2
    if staffing:
        x, y = staffing.crossings.T
        levels = (y - np.tan(staffing.angle) * (x - width / 2)) / staffing.space
        company = (abs(levels - levels[:, None]) < 1).sum(1)
        # A neighbour may show all its five lines too, but further from the centre.
        offsets = np.where(company > company.max() / 3, abs(levels - height / 2 / staffing.space), np.inf)
        own = abs(levels - np.median(levels[abs(levels - levels[offsets.argmin()]) < 2.5])) < 0.75
        for _ in range(2):
            slope, middle = np.polyfit(x[own], y[own], 1) if own.sum() > 3 and np.ptp(x[own]) else (0, y.mean())
            own = abs(y - slope * x - middle) < 0.35 * staffing.space
        space = staffing.space
    centre = middle + slope * width / 2
    reach = 4 * int(np.clip(np.ceil(max(centre, height - centre) / space / 2 - 0.3), 2, REACH // 4))
    return StaffFrame(space, float(slope), float(middle), int(np.ceil(width / space)), reach, staffing is not None)


def cut(pixels: np.ndarray, frame: StaffFrame, reach: int, columns: int) -> np.ndarray:
    """Ink from 0 to 1. The top row of cells is for step `reach - 1`, and the bottom row for `-reach`."""
    return _warp(_ink(pixels, frame), frame, reach, columns, np.eye(2, 3))


def cut_varied(
    pixels: np.ndarray, frame: StaffFrame, reach: int, columns: int, stretch: float, rng: np.random.Generator
) -> np.ndarray:
    """The same, as another engraver, printer and scanner might have left it."""
    left, right = rng.normal(0, 0.1 * SPACE, 2)
    tilt = (right - left) / (columns * SPACE)
    change = np.array([(stretch, rng.normal(0, 0.02), rng.uniform(0, SPACE)), (tilt, rng.normal(1, 0.02), left)])
    if rng.random() > _WORN:
        return _warp(_ink(pixels, frame), frame, reach, columns, change) ** float(np.exp(rng.normal(0, 0.2)))
    large = _warp(_ink(pixels, frame), frame, reach, columns, change, SUPERSAMPLE)
    return degrade(cv2.convertScaleAbs(large, alpha=255), rng)


def _ink(pixels: np.ndarray, frame: StaffFrame) -> np.ndarray:
    zoom = min(1.0, 1.25 * SPACE / frame.space)
    size = np.maximum(np.round(np.array(pixels.shape[::-1]) * zoom).astype(int), 8)
    return even_light(cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA))


def _warp(
    ink: np.ndarray, frame: StaffFrame, reach: int, columns: int, change: np.ndarray, zoom: int = 1
) -> np.ndarray:
    shrunk = min(1.0, 1.25 * SPACE / frame.space)
    level = np.array([(1, frame.slope, 0), (-frame.slope, 1, -frame.middle * shrunk), (0, 0, 0)])
    level *= SPACE / (frame.space * shrunk)
    level[2, 2] = 1
    matrix = change @ level
    matrix[1, 2] += (reach - 0.5) * SPACE / 2
    matrix *= zoom
    matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from the pixels' centres
    return cv2.warpAffine(ink, matrix, (columns * SPACE * zoom, reach * SPACE * zoom))
