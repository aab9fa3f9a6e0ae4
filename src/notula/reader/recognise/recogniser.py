"""What any way of recognising a page hands to the layout, and the way for print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from notula.notation.graph import Page
from notula.notation.mung import Document
from notula.reader.geometry import Transform
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.detector import SHIPPED, load_detector
from notula.reader.recognise.files.document import PdfCharacter
from notula.reader.recognise.staff_symbols import Staff
from notula.reader.recognise.symbols import PageSymbols, find_symbols
from notula.reader.recognise.text.reader import TextReader


@dataclass
class Recognised:
    page: Page
    transform: Transform
    output: DetectorOutput
    staves: list[Staff]
    passed_over: list[Staff] = field(default_factory=list)
    is_cutting: bool = False  # a staff or two, cut out of a page
    enlargement: float = 1.0  # by which its pixels are finer than the scan's own
    text: TextReader | None = None  # without one, no words are read
    own_text: Sequence[PdfCharacter] = ()  # of a PDF
    script: str = ""  # of its document, if that is known and is not Latin
    thumbnail: bytes = b""  # a JPEG
    handwritten: bool = False
    mung: Document | None = None  # the notation graph of a handwritten page
    ink: np.ndarray | None = None  # the upright page, as the detector saw it

    @classmethod
    def of(cls, page: Page, found: PageSymbols) -> "Recognised":
        seen = found.output, found.staves, found.passed_over, found.is_cutting
        return cls(page, found.image.transform, *seen, thumbnail=found.image.thumbnail(), ink=found.image.ink)


# Takes a page's grey pixels, and gives nothing if they show no staves.
Recogniser = Callable[[np.ndarray, Page], Recognised | None]


def recognise_print(
    pixels: np.ndarray, page: Page, model: Path | None = None, *, upright: bool = False
) -> Recognised | None:
    found = find_symbols(pixels, load_detector(model or SHIPPED), page, upright=upright)
    return replace(Recognised.of(page, found), text=TextReader(pixels, found.image)) if found else None
