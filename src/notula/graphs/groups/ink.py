"""From a user's image to the ink of its note group, without paper or margin."""

import cv2
import numpy as np

from notula.errors import InputError
from notula.reader.recognise.files import Source, open_document
from notula.reader.recognise.staff_estimate import estimate_staves

SMALLEST_SIDE = 8
_LARGEST_SIDE = 1024  # far more than the network sees
_WIDEST = 10  # times the height
_MOST_SPACES = 40  # staff spaces across, and half as many down
_FAINTEST = 24  # grey levels between paper and ink
_THIN = 1 / 25  # of the ink's height: staff lines are thinner than this, and stems and heads are taller


def read_ink(image: Source) -> np.ndarray:
    name = "array" if isinstance(image, np.ndarray) else image
    with open_document(image) as document:
        if len(document) != 1:
            raise InputError(name, f"it has {len(document)} pages; give an image of one note group")
        pixels = document.pixels(0)
    if (ink := find_ink(pixels)) is None:
        raise InputError(name, f"no notes here: the image is blank, or they are under {SMALLEST_SIDE} pixels high")
    height, width = np.array(ink.shape) / min(1, _LARGEST_SIDE / max(pixels.shape))
    staffing = estimate_staves(pixels)
    if width > _WIDEST * height or (staffing and max(width, 2 * height) > _MOST_SPACES * staffing.space):
        raise InputError(name, "this is more than one note group; cut one out, or use notula read for a page")
    return ink


def find_ink(pixels: np.ndarray) -> np.ndarray | None:
    """Ink from 0 to 255, cut to the group. None if the image is blank."""
    if (zoom := _LARGEST_SIDE / max(pixels.shape)) < 1:
        pixels = resized(pixels, *(max(1, round(side * zoom)) for side in pixels.shape))
    light = cv2.threshold(pixels, 0, 1, cv2.THRESH_OTSU)[1].astype(bool)
    if light.all() or not light.any():
        return None
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    if light.mean() + border.mean() < 1:  # paper is what there is most of, above all at the border
        pixels, light = 255 - pixels, ~light
    paper, black = float(np.percentile(pixels[light], 50)), float(np.percentile(pixels[~light], 20))
    if paper - black < _FAINTEST:
        return None
    ink = ((paper - pixels) / (paper - black) * 1.2 - 0.1).clip(0, 1)  # the overshoot clears the paper's grain
    return _trimmed((255 * ink).astype(np.uint8))


def _trimmed(ink: np.ndarray) -> np.ndarray | None:
    """Margins go, also those that staff lines run through."""
    marks = (ink > 127).astype(np.uint8)
    tall = 2 * round(cv2.boundingRect(marks)[3] * _THIN / 2) + 1
    left, top, width, height = cv2.boundingRect(cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((tall, 1), np.uint8)))
    if height < SMALLEST_SIDE:
        return None
    rim = tall // 2
    return ink[max(0, top - rim) : top + height + rim, max(0, left - rim) : left + width + rim]


def resized(image: np.ndarray, height: int, width: int) -> np.ndarray:
    # An axis at a time, since OpenCV averages over areas only when neither axis grows.
    for size in (image.shape[1], height), (width, height):
        grows = size[0] * size[1] > image.size
        image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR if grows else cv2.INTER_AREA)
    return image
