"""Pixels of any depth, colour, shape and orientation as upright, square, eight-bit grey ones."""

import cv2
import numpy as np
from PIL import Image

from notula.errors import InputError, UsageError
from notula.reader.recognise.files.document import MOST_PIXELS, TOO_LARGE, Document

_BAND_ROWS = 512  # converted at a time, so that a large image is never copied whole
_LEAST_STRETCH = 1.1  # the reader copes with less, such as the 204 by 196 dpi of a fine fax
_MOST_STRETCH = 4.5  # no scanner or fax goes further, so the file's figures are then nonsense
# For each EXIF orientation: whether to mirror left and right, and then how many quarter turns to the left.
_MIRRORED = {2, 4, 5, 7}
_QUARTER_TURNS = {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}


class Array(Document):
    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __len__(self) -> int:
        return 1

    def pixels(self, index: int) -> np.ndarray:
        return from_array(self._array)


def grey(image: Image.Image) -> np.ndarray:
    """Eight-bit grey, with anything transparent laid on white paper."""
    image.load()
    if image.mode.startswith(("I", "F")):
        return from_array(np.asarray(image))
    pixels = np.empty((image.height, image.width), np.uint8)
    for top in range(0, image.height, _BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + _BAND_ROWS, image.height)))
        if band.has_transparency_data:
            band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
        band = band.getchannel("L") if band.mode == "LAB" else band.convert("L")
        pixels[top : top + _BAND_ROWS] = np.asarray(band)
    return pixels


def grey_from_opencv(colours: np.ndarray) -> np.ndarray:
    """The same for OpenCV's order of channels: blue, green, red and perhaps alpha."""
    to_pillow = cv2.COLOR_BGRA2RGBA if colours.shape[2] == 4 else cv2.COLOR_BGR2RGB
    pixels = np.empty(colours.shape[:2], np.uint8)
    for top in range(0, len(colours), _BAND_ROWS):
        rows = slice(top, top + _BAND_ROWS)
        pixels[rows] = grey(Image.fromarray(cv2.cvtColor(colours[rows], to_pillow)))
    return pixels


def with_square_pixels(pixels: np.ndarray, pixel_height: float) -> np.ndarray:
    """Stretch the coarser direction of a page whose pixels are `pixel_height` times as high as they are wide."""
    if not pixel_height > 0 or not _LEAST_STRETCH <= max(pixel_height, 1 / pixel_height) <= _MOST_STRETCH:
        return pixels
    height = round(pixels.shape[0] * max(pixel_height, 1))
    width = round(pixels.shape[1] * max(1 / pixel_height, 1))
    shrink = min(1, (MOST_PIXELS / (height * width)) ** 0.5)
    return cv2.resize(pixels, (int(width * shrink), int(height * shrink)), interpolation=cv2.INTER_LINEAR)


def upright(pixels: np.ndarray, orientation: int | None) -> np.ndarray:
    """The page as a viewer shows it, given its EXIF orientation."""
    if orientation in _MIRRORED:
        pixels = np.fliplr(pixels)
    return np.ascontiguousarray(np.rot90(pixels, _QUARTER_TURNS.get(orientation or 1, 0)))


def from_array(array: np.ndarray) -> np.ndarray:
    if not array.size or array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise UsageError(f"an image is an array of (height, width) or (height, width, 1, 3 or 4), not {array.shape}")
    if array.shape[0] * array.shape[1] > MOST_PIXELS:
        raise InputError("array", TOO_LARGE)
    if array.dtype != np.uint8:
        values = np.nan_to_num(array.astype(np.float32))
        array = ((values - values.min()) * (255 / max(float(np.ptp(values)), 1e-6))).round().astype(np.uint8)
    array = array[..., 0] if array.shape[2:] == (1,) else array
    return array if array.ndim == 2 else grey(Image.fromarray(array))
