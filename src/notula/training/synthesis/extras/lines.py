"""Long lines beside the notes: octaves, glissandi, tremolos, pedals and trills."""

from itertools import groupby, pairwise

from notula.notation.vocabulary import LabelledSymbol
from notula.training.synthesis import smufl
from notula.training.synthesis.draft import EngravedStaff, around
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.sheet import Point, TextStyle

# Each sign's width over its height.
_OCTAVE_SIGNS = {"E510": 0.75, "E511": 1.9, "E512": 1.9, "E51C": 1.9, "E514": 1.4, "E515": 2.8, "E51D": 2.8}
# How often each is used.
_SIGNS_ABOVE = {"E510": 5, "E511": 6, "E514": 1.5, "E515": 2.5}
_SIGNS_BELOW = {"E510": 3, "E511": 1, "E512": 1, "E51C": 3, "E514": 1, "E515": 0.3, "E51D": 1.5}
# The notes that may have a tremolo between them.
_LOOK = ("stems", "value_up", "value_down", "tremolo")
_TREMOLO_LOOKS = {("none", "whole", None, 0), ("up", "half", None, 0), ("down", None, "half", 0)}
_ABOVE, _BELOW = -1, 1


class _OctaveLines:
    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft = page, page.draft
        self.height, self.level = page.between(1.2, 1.9), page.between(-0.45, 0.4)
        self.style = page.weighted({"wavy": 1.2, "dotted": 3.5, "dashed": 5, "solid": 3})

    def add(self, staff: EngravedStaff) -> None:
        """A line that goes on from the system before starts at the signature, with its sign in brackets or none."""
        page, goes_on = self.page, self.page.chance(0.35)
        left = staff.left + page.between(3, 8) if goes_on else page.between(staff.left + 5, staff.right - 8)
        length = page.between(7, 40) if page.chance(0.75) else page.between(4, 8)  # for a note or two
        right, side = min(staff.right, left + length), _ABOVE if page.chance(0.75) else _BELOW
        if (near := page.clear_of(staff, (left - 1, right), self.height + 0.5, side)) is None:
            return
        y = near + side * (self.height / 2 + 0.5)
        if not goes_on or page.chance(0.55):
            left = self._sign((left, y), side, bracketed=goes_on and page.chance(0.7)) + page.between(0.1, 0.6)
        y += self.level * self.height
        if right - left > 1:
            self._line((left, y), (right, y))
        if right - left > 1 and right < staff.right and page.chance(0.8):
            self.draft.dashes(
                (right, y), (right, y - side * page.between(0.7, 1.5)), 0.14, page.pick((0.2, 2, 2)), 0.25
            )
            self.draft.mark("octave_end", (right, y), around((right, y), 1, 1.5))

    def _sign(self, start: Point, side: int, bracketed: bool) -> float:
        """Returns its right edge."""
        code = self.page.weighted(_SIGNS_ABOVE if side == _ABOVE else _SIGNS_BELOW)
        (x, y), kind, width = start, str(smufl.SIGNS[code]["kind"]), _OCTAVE_SIGNS[code] * self.height
        box = around((x + width / 2, y), width, self.height)
        self.draft.sign(code, box, kind, bracketed="round" if bracketed else "none")
        for bracket, middle in (("E51A", x - 0.35), ("E51B", x + width + 0.35)) if bracketed else ():
            self.draft.glyph(bracket, around((middle, y), 0.6, 1.2 * self.height))
        return x + width + 0.7 * bracketed

    def _line(self, start: Point, end: Point) -> None:
        page = self.page
        if self.style == "wavy":
            self.draft.waves(start, end)
        elif self.style == "dotted":
            dot = page.between(0.13, 0.3)
            self.draft.dashes(start, end, dot, dot, page.between(0.12, 0.6))
        else:
            gap = page.between(0.2, 0.9) * (self.style == "dashed")
            self.draft.dashes(start, end, page.between(0.08, 0.2), page.between(0.3, 1), gap)
        self.draft.trace("octave", start, end)


def octave_lines(page: PageEditor) -> None:
    style = _OctaveLines(page)
    for staff in page.some(page.staves, 0.35):
        style.add(staff)


def glissandi(page: PageEditor) -> None:
    wavy, width, gap = page.chance(0.35), page.between(0.1, 0.2), page.between(0.7, 1.4)
    for staff in page.staves:
        for a, b in page.some(pairwise(page.heads(staff)), 0.35):
            if not (3.5 < b.x - a.x < 20 and abs(b.y - a.y) > 0.4) or b.labels["accidental"] != "none":
                continue
            rise = (b.y - a.y) / (b.x - a.x) * gap * page.between(0.2, 1)
            start, end = (a.x + gap, a.y + rise), (b.x - gap, b.y - rise)
            if wavy:
                page.draft.waves(start, end, page.between(0.35, 0.5))
            else:
                page.draft.stroke(start, end, width)
            page.draft.glissando(start, end)
            if b.x - a.x > 6 and page.chance(0.3):
                page.draft.text("gliss.", (start[0] + 0.5, min(a.y, b.y) - 0.3), 1.5, TextStyle.ITALIC)


def tremolos(page: PageEditor) -> None:
    """Strokes between two whole or half notes. Verovio sets them only above or below, and only in tight bars."""
    level, inset = page.chance(0.65), page.between(1.1, 3.2)
    for bar in (bar for staff in page.staves for bar in page.bars(staff)):
        chords = [list(notes) for _, notes in groupby(bar.notes, lambda note: round(note.x))]
        for a, b in page.some(zip(chords[::2], chords[1::2], strict=False), 0.7):
            looks = {tuple(note.labels.get(name) for name in _LOOK) for note in a + b}
            if len(looks) == 1 and looks <= _TREMOLO_LOOKS and 2 * inset + 1.2 < b[0].x - a[0].x < 22:
                _tremolo(page, a, b, level, inset)


def _tremolo(page: PageEditor, a: list[LabelledSymbol], b: list[LabelledSymbol], level: bool, inset: float) -> None:
    """`level` with the heads of whole notes, or else above or below. Those of half notes hang between the stems."""
    strokes, side = page.pick((1, 2, 2, 3, 3)), a[0].labels["stems"]
    inwards, ends = -1 if side == "down" else 1, []
    above = page.chance(0.5)
    for chord, gap in ((a, inset), (b, -inset)):
        if side == "none":
            clear = chord[0].y - 1 - 0.75 * strokes if above else chord[-1].y + 1.75
            y = chord[len(chord) // 2].y - 0.375 * (strokes - 1) if level else clear
            ends.append((chord[0].x + gap * (1 if level else 0.3), y))
        else:
            x, y = chord[0].places[f"tip_{side}"]
            ends.append((x + gap / 2 * level, y + 0.25 * inwards))
    (left, left_y), (right, right_y) = ends
    if side == "none" and page.chance(0.7):  # MuseScore and LilyPond keep them flatter than the leap
        middle, rise = (left_y + right_y) / 2, (right_y - left_y) * page.between(0, 0.25)
        left_y, right_y = middle - rise, middle + rise
    for offset in (0.75 * inwards * i for i in range(strokes)):
        page.draft.beams.append((left, left_y + offset, right, right_y + offset, 0.5, offset))
    page.draft.trace("beam", (left, left_y), (right, right_y))
    for head in a + b:
        head.labels |= {"tremolo": "between", "strokes": strokes}


def pedal_lines(page: PageEditor) -> None:
    """Brackets under the lowest staff, with a notch wherever the pedal is changed."""
    hook, width, with_sign = page.between(0.9, 1.6), page.between(0.09, 0.18), page.chance(0.4)
    for staff in page.some((system[-1] for system in page.draft.systems), 0.7):
        left = page.between(staff.left + 6, staff.right - 12)
        right = min(staff.right, left + page.between(8, 50))
        if (near := page.clear_of(staff, (left - 3, right), 2.2, _BELOW)) is None:
            continue
        y, x = near + 2, left + page.between(5, 12)
        points = [(left, y)] if with_sign else [(left, y - hook), (left, y)]
        while x < right - 3:
            points += [(x - 0.6, y), (x, y - hook), (x + 0.6, y)]
            x += page.between(5, 16)
        page.draft.polyline([*points, (right, y), (right, y - hook)], width)
        page.draft.trace("pedal", (left, y), (right, y))
        if with_sign:
            page.draft.sign("E650", (left - 3.6, y - 2, left - 0.2, y), "pedal_down")


def trill_lines(page: PageEditor) -> None:
    """Some fonts' sign is half as tall again as Verovio's, so its size varies, and it also stands alone."""
    reach, height = page.between(1, 1.3), page.between(1.5, 2.4)
    for staff in page.staves:
        for head in page.some(page.heads(staff), 0.015):
            right = head.x + page.between(4, 14)
            if (near := page.clear_of(staff, (head.x - reach, right), height, _ABOVE)) is None:
                continue
            page.draft.sign("E566", (head.x - reach, near - height, head.x + reach, near), "trill")
            if page.chance(0.6):
                ends = (head.x + reach + 0.2, near - 0.5), (right, near - 0.5)
                page.draft.waves(*ends, page.between(0.35, 0.55))
                page.draft.trace("wavy", *ends)
