"""Notations that are not read. The detector learns them only so that a user can be told what the page is."""

import numpy as np

from notula.training.synthesis.draft import around
from notula.training.synthesis.drawing.typefaces import shaped_head
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.extras.words import verse
from notula.training.synthesis.sheet import LineKind, TextStyle

_LEFT, _RIGHT = 2.0, 105.0  # staff spaces


def square_notes(page: PageEditor, top: float) -> float:
    """Lines of chant on four-line staves. Returns their bottom."""
    draft, gap = page.draft, page.between(0.95, 1.15)
    side = gap * page.between(0.55, 0.8)
    for _ in range(2):
        ys, xs, x = top + gap * np.arange(4), [], _LEFT + 4
        for y in ys:
            draft.stroke((_LEFT, y), (_RIGHT, y), 0.08, LineKind.STAFF)
        draft.trace("chant", (_LEFT, ys.mean()), (_RIGHT, ys.mean()))
        draft.glyph("chant clef", around((_LEFT + 0.8, page.pick(list(ys[:2]))), 1.1 * side, 1.7 * gap))
        while x < _RIGHT - 6:
            xs.append(x)
            x = _neume(page, x, top + gap * page.count(0, 6) / 2, gap, side) + page.between(1.2, 4)
            if page.chance(0.15):
                reach = page.pick(((-0.5, 0.5), (0.5, 2.5), (0, 3)))
                draft.stroke((x - 0.7, top + gap * reach[0]), (x - 0.7, top + gap * reach[1]), 0.1, LineKind.BAR)
        verse(page, xs, ys[-1] + 3, page.between(1.9, 2.6), TextStyle.ROMAN, "latin")
        top = ys[-1] + page.between(5, 7)
    return top


def _neume(page: PageEditor, x: float, y: float, gap: float, side: float) -> float:
    """A few notes that touch. Returns where they end."""
    draft, falling = page.draft, False
    if page.chance(0.3):
        draft.stroke((x - side / 2, y), (x - side / 2, y + 1.4 * gap), 0.08, LineKind.STEM)
    for _ in range(page.pick((1, 1, 1, 2, 2, 3, 4, 5))):
        name = shaped_head("diamond", False) if falling else "chant note"
        draft.glyph(name, around((x, y), side, side * (1.4 if falling else 1.15)))
        step = page.pick((-2, -1, -1, 0, 1, 1, 2))
        falling = step > 0 and (falling or page.chance(0.25))
        if abs(step) > 1 and not falling:
            draft.stroke((x + side / 2, y), (x + side / 2, y + step * gap / 2), 0.08, LineKind.STEM)
        x, y = x + side * (step != -2), y + step * gap / 2
    if page.chance(0.15):
        draft.glyph("disc", around((x + 0.1, y - 0.3), 0.35, 0.35))
    return x


def numbered_notation(page: PageEditor, top: float) -> float:
    """Lines of digits with underlines, dots and dashes. With no staff to go by, they may come at any size."""
    height, face = page.between(1.2, 3.2), page.pick((TextStyle.SANS, TextStyle.ROMAN, TextStyle.BOLD))
    for _ in range(2):
        y, xs, x = top + 1.5 * height, [], _LEFT
        page.draft.trace("numbered", (_LEFT, y), (_RIGHT, y))
        while x < _RIGHT:
            for _ in range(page.count(2, 4)):
                xs.append(x)
                x = _numbered_beat(page, x, y, height, face) + height * page.between(0.3, 1)
            page.draft.stroke((x - 0.3 * height, y - height), (x - 0.3 * height, y + height), 0.14, LineKind.BAR)
            x += height
        verse(page, xs, y + 3 * height, 1.4 * height, TextStyle.ROMAN, page.pick(("han", "han", "latin")))
        top = y + 3.5 * height
    return top


def _numbered_beat(page: PageEditor, x: float, y: float, height: float, face: TextStyle) -> float:
    """Returns where it ends."""
    draft, underlines, pitch = page.draft, page.pick((0, 0, 1, 1, 2)), height * page.between(1, 1.5)
    if not underlines and page.chance(0.3):
        draft.stroke((x - 0.3 * height, y), (x + 0.3 * height, y), 0.1 * height)
        return x + pitch
    xs = x + pitch * np.arange(2**underlines)
    for own in xs:
        page.spell(str(page.count(0, 7)), (own, y), height, face)
        if page.chance(0.25):  # another octave
            dot = own, y + height * page.pick((-0.8, 0.8 + 0.22 * underlines))
            draft.glyph("disc", around(dot, 0.22 * height, 0.22 * height))
    for below in y + height * (0.7 + 0.22 * np.arange(underlines)):
        draft.stroke((x - 0.4 * height, below), (xs[-1] + 0.4 * height, below), 0.07 * height)
    return float(xs[-1] + pitch)
