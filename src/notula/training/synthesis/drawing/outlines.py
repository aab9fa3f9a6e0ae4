"""Glyph outlines as polygons, from font files and from Verovio's glyph folders."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from fontTools.ttLib import TTFont
from lxml import etree

from notula.fonts import font_files
from notula.training.synthesis.engraving.svg import FONTS

Outline = list[np.ndarray]  # closed contours, y downwards, filled by the even-odd rule

_T = np.linspace(0, 1, 5)[1:, None]
_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


class _PolygonPen(BasePen):
    def __init__(self, glyphs: Any = None) -> None:
        super().__init__(glyphs)
        self.contours: list[list[Any]] = []

    def _moveTo(self, point: Any) -> None:
        self.contours.append([point])

    def _lineTo(self, point: Any) -> None:
        self.contours[-1].append(point)

    def _curveToOne(self, *points: Any) -> None:
        self.contours[-1].extend(_BEZIER @ np.array([self.contours[-1][-1], *points]))

    def outline(self, em: float) -> Outline:
        return [np.array(contour) * (1, -1) / em for contour in self.contours if len(contour) > 2]


def smufl_outline(font: str, code: str) -> Outline:
    pen, file = _PolygonPen(), FONTS / font / f"{code}.xml"
    if file.exists():
        for path in etree.parse(file).iter("{*}path"):
            parse_path(path.get("d"), pen)
    return pen.outline(1000)


class Font:
    """A font file, with lengths in ems."""

    def __init__(self, file: Any) -> None:
        font = TTFont(file)
        self._glyphs, self._names, self._em = font.getGlyphSet(), font.getBestCmap() or {}, font["head"].unitsPerEm
        self._letters: dict[str, tuple[Outline, float]] = {}

    def named(self, name: str | None) -> Outline:
        pen = _PolygonPen(self._glyphs)
        if name in self._glyphs:
            self._glyphs[name].draw(pen)
        return pen.outline(self._em)

    def has(self, words: str) -> bool:
        return all(ord(letter) in self._names for letter in words)

    def letter(self, letter: str) -> tuple[Outline, float]:
        """A character's outline and advance; nothing if the font lacks it."""
        if letter not in self._letters:
            name = self._names.get(ord(letter))
            self._letters[letter] = self.named(name), self._glyphs[name].width / self._em if name else 0.0
        return self._letters[letter]

    def line(self, words: str, tracking: float = 1.0) -> tuple[Outline, float]:
        contours, x = [], 0.0
        for outline, advance in map(self.letter, words):
            contours += [contour + np.array([x, 0]) for contour in outline]
            x += advance * tracking
        return contours, x


@cache
def installed(pattern: str) -> list[Font]:
    """The system's fonts whose file names match."""
    return [Font(file) for name, file in sorted(font_files().items()) if fnmatchcase(name, f"{pattern}.[ot]tf")]


def in_unit_box(outline: Outline) -> Outline:
    points = np.concatenate(outline)
    return [(contour - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-6) for contour in outline]
