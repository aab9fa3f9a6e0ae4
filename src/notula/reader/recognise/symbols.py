"""Find a page's staves and symbols, looking again wherever the first look may have misjudged it."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from notula.errors import InputError
from notula.notation.graph import Page
from notula.notation.vocabulary import CLEFS
from notula.reader.recognise.cuttings import is_cutting, without_neighbours
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.detector import Detector
from notula.reader.recognise.fallback_estimates import fallback_estimates
from notula.reader.recognise.lettered_heads import with_filling_measured
from notula.reader.recognise.normalise import UprightImage, normalise
from notula.reader.recognise.other_notations import other_notations
from notula.reader.recognise.other_sizes import between, join_looks, well_seen
from notula.reader.recognise.staff_estimate import STRING_SPACE, StaffEstimate, rival_estimates
from notula.reader.recognise.staff_lines import trace_tablature
from notula.reader.recognise.staff_symbols import Staff, find_staves

_MOST_AREA = 400_000  # square staff spaces; an A4 page has about 25,000
_NOISE_SPACE = 5.5  # pixels; noise has five even lines here and there, and always tiny ones
_SIZE_TOLERANCE = 0.17  # in log space; the detector copes with staves this far from its usual size
_MOST_RESIZING = (0.7, 1.4)
_CLEF_REACH = 6.0  # staff spaces from the start of its staff
_FEWEST_CLEFS = 0.5  # for each staff; with fewer, the page may be upside down
_OPENINGS = (*CLEFS, "clef_tab")
_MOST_RIVALS = 2
_READ_AT_ONCE = (0.66, 1.25)  # staves from the first to the second times the usual size need no look of their own
_SAME_ANGLE = 0.1  # radians
_SAME_SIZE = 0.05  # in log space


@dataclass
class PageSymbols:
    image: UprightImage
    output: DetectorOutput
    staves: list[Staff]
    passed_over: list[Staff]
    is_cutting: bool  # so what is left out is its neighbours'
    upside_down: bool = False

    @property
    def has_notes(self) -> bool:
        symbols = (symbol for staff in self.staves for symbol in staff.symbols if symbol.probability > 0.5)
        return any(symbol.kind in ("head", "rest", "multi_rest", "beat_repeat", "fret") for symbol in symbols)


def find_symbols(pixels: np.ndarray, detector: Detector, page: Page, *, upright: bool = False) -> PageSymbols | None:
    """Nothing if the page shows no staves at all. If it is known to be `upright`, it is not turned."""
    looker = _Looker(pixels, detector, upright=upright)
    estimates = list(filter(looker.is_possible, rival_estimates(pixels)))[: 1 + _MOST_RIVALS]
    if estimates and looker.is_too_large(estimates[0]):
        if estimates[0].space < _NOISE_SPACE:
            return None
        raise InputError(page.source, f"page {page.place + 1} is over 16 times as large as a usual page of music")

    best, tried = None, list[StaffEstimate]()
    for estimate in chain(estimates, filter(looker.is_possible, fallback_estimates(pixels))):
        if looker.is_too_large(estimate) or any(_are_alike(estimate, other) for other in tried):
            continue
        tried.append(estimate)
        found = looker.look_well(estimate)
        if found.has_notes:
            return looker.with_other_sizes(found, estimate, estimates)
        if other_notations(found.output):
            return found
        if best is None or (trace_tablature(found.output) and not trace_tablature(best.output)):
            best = found  # which tells the user more
    return best


class _Looker:
    def __init__(self, pixels: np.ndarray, detector: Detector, *, upright: bool) -> None:
        self.pixels, self.detector, self.upright = pixels, detector, upright

    def is_possible(self, estimate: StaffEstimate) -> bool:
        return not self.upright or abs(estimate.angle) < np.pi / 4

    def is_too_large(self, estimate: StaffEstimate) -> bool:
        return self.pixels.size / estimate.space**2 > _MOST_AREA

    def look_well(self, estimate: StaffEstimate) -> PageSymbols:
        """At the size that the detector itself finds, and the right way up."""
        found = self._look(normalise(self.pixels, estimate))
        sizes = [staff.space for staff in found.staves if not staff.tablature]
        size = np.median(sizes or [staff.space / STRING_SPACE for staff in found.staves] or [1.0])
        resized = replace(estimate, space=estimate.space * float(np.clip(size, *_MOST_RESIZING)))
        if abs(np.log(size)) > _SIZE_TOLERANCE and not self.is_too_large(resized):
            found = self._look(normalise(self.pixels, resized))
        if not self.upright and _opening_clefs(found) < _FEWEST_CLEFS * max(len(found.staves), 1):
            found = max(found, replace(self._look(found.image.upside_down()), upside_down=True), key=_opening_clefs)
        return found

    def with_other_sizes(self, found: PageSymbols, own: StaffEstimate, estimates: list[StaffEstimate]) -> PageSymbols:
        smallest, largest = (share * found.image.transform.pixels_a_space for share in _READ_AT_ONCE)
        for other in estimates:
            if (
                other is own
                or not _lie_alike(other, own)
                or smallest < other.space < largest
                or self.is_too_large(other)
            ):
                continue
            image = normalise(self.pixels, replace(other, angle=own.angle))
            second = self._look(image.upside_down() if found.upside_down else image)
            if added := well_seen(second.staves):
                matrix = between(second.image.transform, found.image.transform)
                output = join_looks(found.output, well_seen(found.staves), second.output, added, matrix)
                found = replace(self._with_staves(found.image, output), upside_down=found.upside_down)
        return found

    def _look(self, image: UprightImage) -> PageSymbols:
        output = self.detector(image.ink)
        return self._with_staves(image, replace(output, symbols=with_filling_measured(output.symbols, image.ink)))

    def _with_staves(self, image: UprightImage, output: DetectorOutput) -> PageSymbols:
        staves, passed_over = find_staves(output)
        if is_cutting(image, self.pixels.shape):
            return PageSymbols(image, output, without_neighbours(staves, image, self.pixels.shape), [], is_cutting=True)
        return PageSymbols(image, output, staves, passed_over, is_cutting=False)


def _lie_alike(first: StaffEstimate, second: StaffEstimate) -> bool:
    return abs(first.angle - second.angle) < _SAME_ANGLE and first.inverted == second.inverted


def _are_alike(first: StaffEstimate, second: StaffEstimate) -> bool:
    return _lie_alike(first, second) and abs(np.log(first.space / second.space)) < _SAME_SIZE


def _opening_clefs(found: PageSymbols) -> float:
    """Clefs stand at the left, which tells the top of a page from its foot."""
    total = 0.0
    for staff in found.staves:
        clefs = (symbol for symbol in staff.symbols if symbol.kind in _OPENINGS and symbol.x < staff.left + _CLEF_REACH)
        total += max((clef.probability for clef in clefs), default=0.0)
    return total
