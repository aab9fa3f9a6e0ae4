"""Engrave a score of one staff, and give each of its lines as an image with its symbols."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import cv2
import numpy as np
from lxml import etree

from notula.staves.engraved import Labeller, NoTokensError
from notula.staves.symbols import Line
from notula.training.synthesis.draft import SheetDraft
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import View, curve_points, draw, text_extents
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.engrave import house_style, label, lay_out
from notula.training.synthesis.sheet import Sheet

_MARGIN = 0.6  # staff spaces around the ink
_WORN_SPACE = 14  # pixels; in a smaller drawing, wear would leave nothing of the lines
_OVERLAP = 2.5  # staff spaces added above and below to show the neighbours


@dataclass
class PrintedLine:
    """A line of a page."""

    line: Line  # empty if it has something that no token says
    draft: SheetDraft
    neighbours: list[SheetDraft]

    def image(self, height: int, rng: np.random.Generator, *, edges: bool, worn: bool) -> np.ndarray:
        """Grey pixels, black on white."""
        sheet = self.draft.finish()
        corner, size = _bounds(sheet)
        if edges:
            corner[1] -= _OVERLAP
            size[1] += 2 * _OVERLAP
            drafts = [self.draft, *self.neighbours]
            sheet = SheetDraft(
                *([row for d in drafts for row in getattr(d, f.name)] for f in fields(SheetDraft))
            ).finish()
        space = max(height / size[1], _WORN_SPACE * worn)
        drawn = draw(sheet, View(np.eye(2) * space, -corner * space, *map(round, size * space)), rng, wear=float(worn))
        ink = (255 * degrade(drawn, rng)).astype(np.uint8) if worn else drawn
        return 255 - cv2.resize(ink, (round(size[0] * height / size[1]), height), interpolation=cv2.INTER_AREA)


def _bounds(sheet: Sheet) -> tuple[np.ndarray, np.ndarray]:
    shapes = sheet.glyphs[:, :4], sheet.strokes[:, :4], sheet.beams[:, :4], curve_points(sheet.curves)
    points = np.concatenate([rows.reshape(-1, 2) for rows in (*shapes, text_extents(sheet))])
    return points.min(0) - _MARGIN, np.ptp(points, axis=0) + 2 * _MARGIN


def _spacing(rng: np.random.Generator) -> dict[str, Any]:
    """A page's tightest spacing counts on the other staves to widen it. These lie around Verovio's defaults."""
    return {
        "pageWidth": int(rng.integers(1700, 2300)),
        "spacingLinear": rng.uniform(0.2, 0.32),
        "spacingNonLinear": rng.uniform(0.54, 0.62),
        "leftMarginAccid": rng.uniform(0.6, 1.0),
        "leftMarginNote": rng.uniform(0.8, 1.0),
        "spacingStaff": 2,
        "spacingSystem": int(rng.integers(0, 3)),
    }


def print_lines(mei: svg.Element, rng: np.random.Generator) -> Iterator[PrintedLine]:
    style = house_style(rng) | _spacing(rng)
    toolkit = lay_out(etree.tostring(mei, encoding="unicode"), style)
    labeller = Labeller(mei, style["font"])
    for number in range(1, toolkit.getPageCount() + 1):
        page = svg.parse(toolkit.renderToSVG(number))
        for element in svg.groups(page, "mNum"):
            element.clear()
        systems = svg.groups(page, "system")
        drafts = [label(system, style["font"], rng) for system in systems]
        for i, system in enumerate(systems):
            try:
                line = labeller.line(system)
            except NoTokensError:
                line = []
            yield PrintedLine(line, drafts[i], drafts[max(i - 1, 0) : i] + drafts[i + 1 : i + 2])
