"""Pixels of any depth and colour as eight-bit grey."""

import numpy as np
from PIL import Image

from notula.errors import InputError, UsageError
from notula.reader.recognise.files.document import MOST_PIXELS, TOO_LARGE


class Array:
    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __len__(self) -> int:
        return 1

    def pixels(self, index: int) -> np.ndarray:
        return from_array(self.array)


def grey(image: Image.Image) -> np.ndarray:
    """Eight-bit grey, with anything transparent laid on white paper."""
    if image.mode.startswith(("I", "F")):
        return from_array(np.asarray(image))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.getchannel("L") if image.mode == "LAB" else image.convert("L"))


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
