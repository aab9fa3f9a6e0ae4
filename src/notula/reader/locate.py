"""Normalise a page and detect its symbols, trying again if the first look misjudged its size or its top."""

from dataclasses import replace

import numpy as np

from notula.errors import InputError
from notula.notation.graph import Page
from notula.notation.vocabulary import CLEFS
from notula.reader.cutting import without_neighbours
from notula.reader.detect import Detector, Findings
from notula.reader.normalise import MOST_AREA, Canvas, find_staffing, normalise
from notula.reader.staves import Staff, find_staves

_NOISE_SPACE = 5.5
_SIZE_TOLERANCE = 0.17


def locate(pixels: np.ndarray, detector: Detector, page: Page) -> tuple[Canvas, Findings, list[Staff]] | None:
    staffing = find_staffing(pixels)
    # Noise has five even lines here and there, and always tiny ones.
    if staffing is None or (staffing.space < _NOISE_SPACE and pixels.size / staffing.space**2 > MOST_AREA):
        return None

    def prepare(space: float) -> Canvas:
        if pixels.size / space**2 > MOST_AREA:
            raise InputError(page.source, f"page {page.place + 1} is over 16 times as large as a usual page of music")
        return normalise(pixels, replace(staffing, space=space))

    def look(canvas: Canvas) -> tuple[Canvas, Findings, list[Staff]]:
        findings = detector(canvas.ink)
        return canvas, findings, without_neighbours(find_staves(findings), canvas, pixels.shape)

    best = look(prepare(staffing.space))
    if best[2] and abs(np.log(size := np.median([staff.space for staff in best[2]]))) > _SIZE_TOLERANCE:
        best = look(prepare(staffing.space * float(np.clip(size, 0.7, 1.4))))
    if _opening_clefs(best[2]) < 0.5 * max(len(best[2]), 1):
        turned = look(best[0].turned())
        best = max(best, turned, key=lambda result: _opening_clefs(result[2]))
    return best


def _opening_clefs(staves: list[Staff]) -> float:
    """Clefs stand at the left, which tells the top of a page from its foot."""
    return sum(
        max((d.probability for d in staff.symbols if d.kind in CLEFS and d.x < staff.left + 6), default=0.0)
        for staff in staves
    )
