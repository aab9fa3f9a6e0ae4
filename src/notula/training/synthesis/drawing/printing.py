"""A whole sheet as a page image, such as a user would bring."""

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import View, draw
from notula.training.synthesis.sheet import Sheet


def print_sheet(
    sheet: Sheet, rng: np.random.Generator, *, worn: bool = False, space: float = 1.2 * SPACE
) -> np.ndarray:
    """Grey pixels, black on white."""
    view = View.whole(sheet, space)
    drawn = draw(sheet, view, rng, wear=float(worn))
    if worn:
        return (255 - 255 * degrade(drawn, rng)).astype(np.uint8)
    return 255 - cv2.resize(drawn, (view.width, view.height), interpolation=cv2.INTER_AREA)
