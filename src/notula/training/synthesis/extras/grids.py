"""Chord grids for guitar, ukulele and banjo."""

import numpy as np

from notula.training.synthesis.draft import around, centre, text_width
from notula.training.synthesis.drawing.typefaces import shaped_head
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.extras.words import ChordNames
from notula.training.synthesis.sheet import TextStyle

_ROMAN = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


class Grids:
    """One page's style. Lengths are in staff spaces."""

    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft, self.names = page, page.draft, ChordNames(page)
        self.strings, self.frets = page.weighted({6: 8, 4: 2, 5: 0.5}), page.pick((4, 4, 5, 5, 6))
        self.gap = 0.55 * 3 ** (page.between(0, 1) ** 1.5)  # between strings; the widest are as if enlarged
        self.fret = self.gap * page.between(1.0, 1.45)
        self.dot, self.line = self.gap * page.between(0.6, 0.95), page.between(0.06, 0.12) * max(1, self.gap)
        self.arched, self.fingered = page.chance(0.5), page.chance(0.35)
        self.overshoot = 0 if self.fingered else page.pick((0, 0.5)) * self.fret  # of the strings past the last fret
        self.position = page.pick(("{}fr", "{} fr.", "{}", "roman"))
        self.width = (self.strings - 1) * self.gap
        self.depth = self.frets * self.fret + 1.4 * self.gap * self.fingered  # below the nut
        self.height = self.depth + 1.6 * self.gap + 0.8 * self.names.size  # with the signs and the name above

    def draw(self, left: float, bottom: float) -> None:
        page, top = self.page, bottom - self.depth
        xs, ys = left + self.gap * np.arange(self.strings), top + self.fret * np.arange(self.frets + 1)
        for x in xs:
            self.draft.stroke((x, ys[0]), (x, ys[-1] + self.overshoot), self.line)
        for y in ys:
            self.draft.stroke((xs[0], y), (xs[-1], y), self.line)
        box = xs[0], ys[0], xs[-1], ys[-1]
        self.draft.mark("grid", centre(box), box, lines=self.strings, fret=self.frets)
        self.names.write((left + page.between(0, 0.3) * self.width, top - 1.6 * self.gap))
        if page.chance(0.35):
            self._position(xs, top + self.fret / 2)
        else:
            self.draft.stroke((xs[0], top - self.line), (xs[-1], top - self.line), 3.5 * self.line)
        barred = page.count(0, self.strings - 3) if page.chance(0.3) else self.strings
        if barred < self.strings:
            self._barre(xs[barred], xs[-1], top)
        for string, x in enumerate(xs):
            self._string(x, ys, under_barre=string >= barred)

    def _string(self, x: float, ys: np.ndarray, under_barre: bool) -> None:
        page, over = self.page, (x, ys[0] - 0.75 * self.gap)
        if page.chance(0.55):
            y = ys[page.count(int(under_barre), min(3, self.frets - 1))] + self.fret / 2
            self.draft.glyph("disc", around((x, y), self.dot, self.dot))
            if self.fingered:
                page.spell(str(page.count(1, 4)), (x, ys[-1] + 0.8 * self.gap), 0.95 * self.gap, TextStyle.SANS)
        elif not under_barre:
            name = page.pick(("ring", shaped_head("x", False)))
            self.draft.glyph(name, around(over, 0.75 * self.gap, 0.75 * self.gap))

    def _barre(self, left: float, right: float, top: float) -> None:
        y = top + self.fret / 2
        if self.arched:
            along = np.linspace(0, 1, 9)
            arc = np.column_stack([left + (right - left) * along, top - self.gap * (0.2 + 3.2 * along * (1 - along))])
            self.draft.polyline(map(tuple, arc), 2 * self.line)
        else:
            self.draft.stroke((left, y), (right, y), self.dot * self.page.between(0.5, 1))
        for x in (left, right):
            self.draft.glyph("disc", around((x, y), self.dot, self.dot))

    def _position(self, xs: np.ndarray, y: float) -> None:
        fret, size = self.page.count(2, 12), max(1.3, 1.6 * self.gap)
        words = _ROMAN[fret] if self.position == "roman" else self.position.format(fret)
        width = text_width(words, size)
        left = xs[-1] + 0.7 * self.gap if "fr" in words or self.arched else xs[0] - 0.7 * self.gap - width
        self.draft.text(words, (left, y + 0.35 * size), size, TextStyle.ROMAN, None)


def grids_over_staves(page: PageEditor) -> None:
    grids = Grids(page)
    for staff in page.top_staves:
        for x in grids.names.places(staff, grids.width + 6):
            span = x - grids.width / 2 - 1, x + grids.width / 2 + 2.5
            if (bottom := page.clear_of(staff, span, grids.height, -1)) is not None:
                grids.draw(x - grids.width / 2, bottom)


def row_of_grids(page: PageEditor, top: float) -> float:
    """As songbooks have under the title. Returns its bottom."""
    grids = Grids(page)
    for left in np.arange(4, 100, grids.width + page.between(6, 14)):
        grids.draw(left, top + grids.height)
    return top + grids.height
