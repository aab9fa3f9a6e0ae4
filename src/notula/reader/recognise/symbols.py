"""Find a page's staves and symbols, looking again if the first look misjudged its size or its top."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from notula.errors import InputError
from notula.notation.graph import Page
from notula.notation.vocabulary import CLEFS
from notula.reader.recognise.cuttings import is_cutting, without_neighbours
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.detector import Detector
from notula.reader.recognise.normalise import UprightImage, normalise
from notula.reader.recognise.staff_estimate import StaffEstimate, estimate_staves
from notula.reader.recognise.staff_symbols import Staff, find_staves

_MOST_AREA = 400_000  # square staff spaces; an A4 page has about 25,000
_NOISE_SPACE = 5.5  # pixels; noise has five even lines here and there, and always tiny ones
_SMALL_IMAGE, _ENLARGEMENT = 1600, 2  # pixels on its longer side; two pages at 4 pixels a space have fewer
_SIZE_TOLERANCE = 0.17  # in log space; the detector copes with staves this far from its usual size
_MOST_RESIZING = (0.7, 1.4)
_CLEF_REACH = 6.0  # staff spaces from the start of its staff
_FEWEST_CLEFS = 0.5  # for each staff; with fewer, the page may be upside down


@dataclass
class PageSymbols:
    image: UprightImage
    output: DetectorOutput
    staves: list[Staff]
    passed_over: list[Staff]
    is_cutting: bool  # so what is left out is its neighbours'


def find_symbols(pixels: np.ndarray, detector: Detector, page: Page) -> PageSymbols | None:
    """Nothing if the page shows no staves at all."""
    estimate = estimate_staves(pixels) or _estimate_fine_staves(pixels)
    if estimate is None or (estimate.space < _NOISE_SPACE and _is_too_large(pixels, estimate)):
        return None

    def upright(estimate: StaffEstimate) -> UprightImage:
        if _is_too_large(pixels, estimate):
            raise InputError(page.source, f"page {page.place + 1} is over 16 times as large as a usual page of music")
        return normalise(pixels, estimate)

    def look(image: UprightImage) -> PageSymbols:
        output = detector(image.ink)
        staves, passed_over = find_staves(output)
        if is_cutting(image, pixels.shape):
            return PageSymbols(image, output, without_neighbours(staves, image, pixels.shape), [], is_cutting=True)
        return PageSymbols(image, output, staves, passed_over, is_cutting=False)

    found = look(upright(estimate))
    size = np.median([staff.space for staff in found.staves] or [1.0])
    if abs(np.log(size)) > _SIZE_TOLERANCE:
        found = look(upright(replace(estimate, space=estimate.space * float(np.clip(size, *_MOST_RESIZING)))))
    if _opening_clefs(found) < _FEWEST_CLEFS * max(len(found.staves), 1):
        found = max(found, look(found.image.upside_down()), key=_opening_clefs)
    return found


def _estimate_fine_staves(pixels: np.ndarray) -> StaffEstimate | None:
    """In a small image the lines may be too close to be told apart, until it is enlarged."""
    if max(pixels.shape) > _SMALL_IMAGE:
        return None
    enlarged = cv2.resize(pixels, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC)
    estimate = estimate_staves(enlarged)
    return replace(estimate, space=estimate.space / _ENLARGEMENT) if estimate else None


def _is_too_large(pixels: np.ndarray, estimate: StaffEstimate) -> bool:
    return pixels.size / estimate.space**2 > _MOST_AREA


def _opening_clefs(found: PageSymbols) -> float:
    """Clefs stand at the left, which tells the top of a page from its foot."""
    total = 0.0
    for staff in found.staves:
        clefs = (symbol for symbol in staff.symbols if symbol.kind in CLEFS and symbol.x < staff.left + _CLEF_REACH)
        total += max((clef.probability for clef in clefs), default=0.0)
    return total
