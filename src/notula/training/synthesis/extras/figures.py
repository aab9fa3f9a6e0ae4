"""Figured bass."""

from notula.training.synthesis.draft import around
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.sheet import Point, TextStyle

# From the top down. "#", "b" and "n" are accidentals, and "/" strikes the digit before it through.
_STACKS = {
    **{"6": 10, "6 4": 4, "6 5": 4, "7": 3, "#": 4, "b": 1.5, "n": 1, "4": 1.5, "3": 1.5, "5": 1, "9": 1, "8": 1},
    **{"4 2": 3.5, "4 3": 1, "5 3": 1, "7 #": 1.5, "6 4 2": 1.5, "7 5": 1, "6/": 2, "4/ 2": 1.5, "5/": 0.7, "9 7": 0.5},
    **{"6 b5": 1, "b7": 1, "#6": 1, "6 #4 2": 0.7, "5b": 0.7, "n6": 0.5, "5 4": 1, "7/ 4 2": 0.4},
    **{"7#6": 0.7, "43": 1, "76": 1, "65 43": 0.7, "4#": 0.7},  # side by side under one note
}
_ACCIDENTALS = {"#": ("E262", "sharp"), "b": ("E260", "flat"), "n": ("E261", "natural")}
_STRUCK = {"2": "EA53", "4": "EA56", "5": "EA58", "6": "EA5C", "7": "EA5E"}


def figured_bass(page: PageEditor) -> None:
    height, face = page.between(0.9, 1.45), page.pick((TextStyle.ROMAN, TextStyle.BOLD, TextStyle.BOLD, None))
    side, pitch = 1 if page.chance(0.6) else -1, height * page.between(1.15, 1.6)
    for staff in (system[-1] for system in page.draft.systems):
        line = page.clear_of(staff, (staff.left + 8, staff.right), pitch, side) if page.chance(0.7) else None
        last = -1e3
        for head in page.some(page.heads(staff), 0.55):
            stack = page.weighted(_STACKS).split()
            near = line or page.clear_of(staff, (head.x - 0.8, head.x + 0.8), pitch * len(stack), side)
            if near is None or head.x < last + height * (1.4 + 0.8 * max(map(len, stack))):
                continue
            top, last = near - pitch * len(stack) * (side < 0), head.x + 0.8 * height * (max(map(len, stack)) - 1)
            for row, figure in enumerate(stack):
                _figure(page, figure, (head.x, top + (row + 0.5) * pitch), height, face)
            if page.chance(0.08):  # the harmony is held
                last += page.between(2, 5)
                page.draft.stroke((head.x + height, top + 0.6 * pitch), (last, top + 0.6 * pitch), 0.12)


def _figure(page: PageEditor, figure: str, point: Point, height: float, face: TextStyle | None) -> None:
    signs, struck = figure.removesuffix("/"), figure.endswith("/")
    pitch = height * (page.between(1.0, 1.6) if signs.isdigit() else 0.8)
    for i, sign in enumerate(signs):
        own = point[0] + (i - (len(signs) - 1) / 2) * pitch, point[1]
        if sign in _ACCIDENTALS:
            code, name = _ACCIDENTALS[sign]
            page.draft.sign(code, around(own, 0.55 * height, 1.35 * height), "figure_accidental", accidental=name)
        elif struck:
            page.draft.sign(
                _STRUCK[sign], around(own, 0.95 * height, height), "figure_digit", digit=int(sign), size="slashed"
            )
        else:
            page.draft.mark("figure_digit", own, page.spell(sign, own, height, face), digit=int(sign), size="normal")
