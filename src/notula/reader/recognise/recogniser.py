"""What any way of recognising a page hands to the layout, and the way for print."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from notula.notation.graph import Page
from notula.notation.mung import Document
from notula.reader.geometry import Transform
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.detector import SHIPPED, load_detector
from notula.reader.recognise.staff_symbols import Staff
from notula.reader.recognise.symbols import find_symbols
from notula.reader.recognise.text.reader import TextReader


@dataclass
class Recognised:
    page: Page
    transform: Transform
    output: DetectorOutput
    staves: list[Staff]
    text: TextReader | None = None  # without one, no words are read
    thumbnail: bytes = b""  # a JPEG
    handwritten: bool = False
    mung: Document | None = None  # the notation graph of a handwritten page


# Takes a page's grey pixels, and gives nothing if they show no staves.
Recogniser = Callable[[np.ndarray, Page], Recognised | None]


def recognise_print(pixels: np.ndarray, page: Page, model: Path | None = None) -> Recognised | None:
    found = find_symbols(pixels, load_detector(model or SHIPPED), page)
    if found is None:
        return None
    image = found.image
    return Recognised(page, image.transform, found.output, found.staves, TextReader(pixels, image), image.thumbnail())
