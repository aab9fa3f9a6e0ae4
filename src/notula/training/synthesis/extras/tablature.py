"""Fill empty staves with frets, their rhythm, and the signs of a guitarist's techniques."""

from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import BENDS, MAX_FRET, Label
from notula.training.synthesis.draft import EngravedStaff, around, box_of, centre
from notula.training.synthesis.drawing.typefaces import BLANK, shaped_head
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.extras.editor import EngravedBar, PageEditor
from notula.training.synthesis.extras.tab_rhythm import Pluck, TabRhythm
from notula.training.synthesis.sheet import Box, LineKind, Point, TextStyle

_RESTS = {"E4E4": "half", "E4E5": "quarter", "E4E6": "eighth", "E4E7": "16th"}
_BEND_WORDS = {
    "1/4": ("1/4", "¼"),
    "1/2": ("1/2", "½"),
    "1": ("full", "Full", "1"),
    "1 1/2": ("1 1/2", "1½"),
    "2": ("2",),
}


class Tablature:
    """One page's style."""

    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft = page, page.draft
        self.face = page.pick((TextStyle.SANS, TextStyle.SANS, TextStyle.BOLD, TextStyle.ROMAN, TextStyle.ROMAN))
        self.digit_share, self.blanked = page.between(0.7, 1.1), page.chance(0.8)  # a digit's height, of a line's gap
        self.rhythm = TabRhythm(page)
        self.chords, self.techniques = page.pick((0.05, 0.3, 0.7)), page.pick((0, 0.2, 0.5))
        self.lettered_clef, self.tuned = page.chance(0.6), page.chance(0.25)
        self.numbered, self.strums = page.chance(0.35), page.pick((0, 0, 0.3))

    def fill_system(self, system: list[EngravedStaff]) -> None:
        for above, staff in pairwise([None, *system]):
            if staff and staff.tablature:
                heads = self.page.heads(above) if above and not above.tablature else []
                self._replace_clef(staff)
                if self.page.chance(0.5):
                    self._shrink_metre(staff)
                if self.tuned and len(system) == 1:
                    self._name_strings(staff)
                for bar in self.page.bars(staff):
                    self.fill_bar(bar, [head.x for head in heads if bar.left < head.x < bar.right])
                    if self.numbered and len(system) == 1:
                        self._number(bar)

    def _replace_clef(self, staff: EngravedStaff) -> None:
        for stand_in in self.draft.of_kind("clef_percussion"):
            if staff.top <= stand_in.y <= staff.bottom:
                self.draft.erase_glyph(stand_in)
                self.draft.marks.remove(stand_in)
                self.clef(staff, stand_in.x)

    def _shrink_metre(self, staff: EngravedStaff) -> None:
        """Verovio scales it with the strings. Other programs leave it little larger than the frets."""
        scale = self.page.between(0.65, 0.9)
        for digit in self.draft.of_kind("time_digit"):
            glyph = next((own for own in self.draft.glyphs if own[1] == box_of(digit)), None)
            if glyph and staff.top < digit.y < staff.bottom:
                left, top, right, bottom = glyph[1]
                digit.y = staff.middle + scale * (digit.y - staff.middle)
                box = around((digit.x, digit.y), scale * (right - left), scale * (bottom - top))
                self.draft.glyphs.remove(glyph)
                self.draft.glyph(glyph[0], box)
                digit.places |= {"top_left": box[:2], "bottom_right": box[2:]}

    def _number(self, bar: EngravedBar) -> None:
        """So close over the top string that it could be a fret."""
        height = self.page.between(0.55, 0.8) * bar.staff.space
        first_fret = min((own.x for own in self.draft.of_kind("fret") if bar.left < own.x < bar.right), default=0)
        x = max(bar.left + 0.3, min(first_fret - 1.8, bar.room[0] + self.page.between(-0.5, 1)))
        point = x, bar.staff.top - height / 2 - self.page.between(0.2, 0.6)
        box = self.page.spell(str(self.page.count(1, self.page.pick((9, 60)))), point, height, self.face)
        self.draft.mark("bar_number", point, box, enclosure="none")

    def _name_strings(self, staff: EngravedStaff) -> None:
        size, x = (
            self.page.between(1, 1.35) * staff.space,
            staff.left - self.page.pick((1.5, self.page.between(1.5, 5))),
        )
        for y in np.linspace(staff.top, staff.bottom, staff.lines):
            self.draft.text(self.page.pick("EADGBe"), (x, y + 0.35 * size), size, self.face)

    def clef(self, staff: EngravedStaff, x: float) -> None:
        height = (staff.bottom - staff.top) * self.page.between(0.7, 0.95)
        box = around((x, staff.middle), 0.28 * height, height)
        if self.lettered_clef:
            for letter, row in zip("TAB", (-1, 0, 1), strict=True):
                self.page.spell(letter, (x, staff.middle + row * 0.35 * height), 0.29 * height, self.face)
        else:
            self.draft.glyph("E06D", box)
        self.draft.mark("clef_tab", centre(box), box, step=0, lines=staff.lines)

    def fill_bar(self, bar: EngravedBar, under: list[float]) -> None:
        """`under` is where the notes of the staff above stand, if there is one."""
        staff, plucks = bar.staff, []
        strings, position = (
            [self.page.count(1, staff.lines)],
            self.page.pick((0, 0, 3, 4, 5, 5, 7, 8, 12, self.page.count(0, 20))),
        )
        for x in self._places(bar, under):
            if self.rhythm.style != "none" and not under and self.page.chance(0.06):
                self._rest(staff, x)
                continue
            if not self.page.chance(self.techniques + 0.15):
                strings = self._strings(staff.lines)
            plucks.append(Pluck(x, {string: self._fret(staff, x, string, position) for string in strings}))
        for a, b in pairwise(plucks):
            if self.page.chance(self.techniques):
                self._technique(staff, a, b)
            if len(b.frets) > 2 and b.x - a.x > 3 * staff.space and self.page.chance(self.strums):
                self._strum(b)
        self.rhythm.draw(staff, plucks)

    def _places(self, bar: EngravedBar, under: list[float]) -> list[float]:
        closest = 1.7 * self.digit_share * bar.staff.space
        pitch = closest * self.page.between(1.05, 2.6)
        wanted = under or np.arange(bar.room[0] + 1.8, bar.room[1] - 1.3, pitch).tolist()
        places: list[float] = []
        for x in wanted:
            if (not places or x > places[-1] + closest) and (under or self.page.chance(0.88)):
                places.append(x)
        return places

    def _strings(self, lines: int) -> list[int]:
        if not self.page.chance(self.chords):
            return [self.page.count(1, lines)]
        count = self.page.count(2, lines)
        first = self.page.count(1, lines - count + 1)
        return [first, *self.page.some(range(first + 1, first + count), 0.85)]

    def _fret(self, staff: EngravedStaff, x: float, string: int, position: int) -> Box:
        page, point, height = self.page, (x, staff.top + (string - 1) * staff.space), self.digit_share * staff.space
        fret: Label = (
            "x" if page.chance(0.04) else 0 if page.chance(0.1) else min(MAX_FRET, position + page.count(0, 4))
        )
        if fret == "x":
            box = around(point, 0.75 * height, 0.8 * height)
            self.draft.glyph(shaped_head("x", False), box)
        else:
            box = page.spell(str(fret), point, height, self.face)
        bracketed = page.weighted({"none": 1, "round": 0.03, "angle": 0.012})
        reach = (box[2] - box[0]) / 2 + 0.22 * height
        for sign, side in zip({"none": "", "round": "()", "angle": "<>"}[bracketed], (-1, 1), strict=False):
            page.spell(
                sign,
                (x + side * (reach + 0.1 * (bracketed == "angle")), point[1]),
                height * (1.1 if bracketed == "round" else 0.6),
                self.face,
            )
        if self.blanked:
            self.draft.glyph(BLANK, around(point, 2 * reach + 0.5 * height * (bracketed != "none"), 0.5))
        self.draft.mark("fret", point, box, fret=fret, string=string, lines=staff.lines, bracketed=bracketed)
        return box

    def _rest(self, staff: EngravedStaff, x: float) -> None:
        rest = svg.place(self.page.pick(list(_RESTS)), (x - 0.5, staff.middle), 1.0, "Leipzig")
        self.draft.sign(rest.code, rest.box, "rest", value_up=_RESTS[rest.code], dots_up=0, size="normal")

    def _technique(self, staff: EngravedStaff, a: Pluck, b: Pluck) -> None:
        page, string = self.page, min(a.frets)
        box, over = a.frets[string], staff.top - page.between(1.3, 2.4) - self.rhythm.room_above
        if string in b.frets and page.chance(0.75):
            (self._slur if page.chance(0.6) else self._slide)(box, b.frets[string], over)
        elif page.chance(0.6):
            self._bend(box, b.x - a.x, over)
        elif page.chance(0.35):
            ends = (a.x - 0.5, over), (b.x, over)
            self.draft.waves(*ends, page.between(0.4, 0.65))
            self.draft.trace("wavy", *ends)
        elif page.chance(0.5):
            self._letter("T", "tap", (a.x, over))
        else:
            end = self.draft.text(page.pick(("P.M.", "P.M.", "let ring")), (a.x - 0.7, over), 1.7, TextStyle.ITALIC)
            self.draft.dashes((end + 0.3, over - 0.4), (end + page.between(2, 7), over - 0.4), 0.1, 0.5, 0.4)

    def _strum(self, chord: Pluck) -> None:
        """An arrow before the chord: wavy if the strings sound one by one."""
        boxes = list(chord.frets.values())
        x, top, bottom = min(box[0] for box in boxes) - 0.7, boxes[0][1], boxes[-1][3]
        if self.page.chance(0.6):
            self.draft.waves((x, top), (x, bottom), self.page.between(0.35, 0.55))
            self.draft.mark("arpeggio", (x, (top + bottom) / 2), (x - 0.3, top, x + 0.3, bottom))
        else:
            self.draft.stroke((x, top), (x, bottom), 0.12)
        shape, y = self.page.pick((("triangle", top), ("inverted triangle", bottom)))
        self.draft.glyph(shaped_head(shape, False), around((x, y), 0.8, 0.9))

    def _letter(self, letter: str, kind: str, point: Point) -> None:
        self.draft.mark(kind, point, self.page.spell(letter, point, self.page.between(0.9, 1.3), self.face))

    def _slur(self, a: Box, b: Box, over: float) -> None:
        points = np.linspace((centre(a)[0], a[1] - 0.2), (centre(b)[0], b[1] - 0.2), 4)
        points[1:3, 1] -= self.page.between(0.5, 1.1)
        self.draft.curve(points, 0.17)
        if self.page.chance(0.7):
            letter, kind = self.page.pick((("H", "hammer_on"), ("P", "pull_off")))
            y = over if self.page.chance(0.6) else points[1, 1] - 0.7
            self._letter(letter.lower() if self.page.chance(0.2) else letter, kind, (points[:, 0].mean(), y))

    def _slide(self, a: Box, b: Box, over: float) -> None:
        rise, y = self.page.pick((-1, 1)) * self.page.between(0.25, 0.5), centre(a)[1]
        left = a[2] + 0.2 if self.page.chance(0.8) else max(a[2] + 0.2, b[0] - 1.6)
        if b[0] - left > 1:
            ends = (left, y + rise), (b[0] - 0.2, y - rise)
            self.draft.stroke(*ends, 0.13)
            self.draft.glissando(*ends)
            if self.page.chance(0.25):
                self.draft.text("sl.", (left, over), 1.7, TextStyle.ITALIC)

    def _bend(self, fret: Box, room: float, top: float) -> None:
        start, amount = (fret[2] + 0.15, centre(fret)[1]), self.page.pick(("1", "1", "1/2", *BENDS[1:]))
        peak = start[0] + min(0.4 * room, self.page.between(1, 2.5)), top
        self._arrow("bend", start, peak, bend=amount)
        words = self.page.pick(_BEND_WORDS[amount])
        self.draft.text(words, (peak[0] - 0.3 * len(words), top - 0.4), self.page.between(1.4, 1.9), self.face, None)
        if room > 2.5 and self.page.chance(0.45):
            self._arrow("release", peak, (peak[0] + 0.35 * room, start[1] - 0.5))

    def _arrow(self, kind: str, start: Point, end: Point, **labels: Label) -> None:
        """It sets out level and ends upright."""
        turn = np.linspace(0, np.pi / 2, 8)
        path = start + np.subtract(end, start) * np.column_stack([np.sin(turn), 1 - np.cos(turn)])
        self.draft.polyline(map(tuple, path), 0.11)
        up = end[1] < start[1]
        box = around((end[0], end[1] + (0.3 if up else -0.3)), 0.65, 0.85)
        name = shaped_head("triangle" if up else "inverted triangle", False)
        self.draft.sign(name, box, kind, **labels).places["other_end"] = start


def fill_tablature(page: PageEditor) -> None:
    style = Tablature(page)
    for system in page.draft.systems:
        style.fill_system(system)


def line_of_tablature(page: PageEditor, top: float) -> float:
    """One that belongs to no system. Returns its bottom."""
    gap, lines, draft = page.between(1.1, 1.6), page.pick((4, 6, 6, 6)), page.draft
    staff, style = EngravedStaff(2, 110, top + 4 + gap * (lines - 1) / 2, gap, lines, tablature=True), Tablature(page)
    for y in np.linspace(staff.top, staff.bottom, lines):
        draft.stroke((staff.left, y), (staff.right, y), 0.1, LineKind.STAFF)
    draft.trace("tablature", (staff.left, staff.middle), (staff.right, staff.middle), gap)
    for x in np.linspace(staff.left, staff.right, page.count(4, 6)).tolist():
        draft.stroke((x, staff.top), (x, staff.bottom), 0.15, LineKind.BAR)
        box = x - 0.2, staff.top, x + 0.2, staff.bottom
        draft.mark("staff_start" if x == staff.left else "barline", (x, staff.middle), box, joined="none", lines=lines)
    style.clef(staff, staff.left + 2)
    for bar in page.bars(staff):
        style.fill_bar(bar, [])
    return staff.bottom + 4
