"""Fill empty bars with slashes, repeat signs and rests of many bars, and vary the barlines."""

from collections.abc import Mapping

import numpy as np

from notula.training.synthesis import smufl
from notula.training.synthesis.draft import EngravedStaff, around, box_of
from notula.training.synthesis.extras.editor import EngravedBar, PageEditor
from notula.training.synthesis.sheet import LineKind, Point, TextStyle

# How often each filling is chosen.
IN_A_CHART = {"slashes": 6.0, "bar_repeat": 2.0, "two_bar_repeat": 2.5, "four_bar_repeat": 0.4, "multi_rest": 0.7}
IN_A_PART = {"slashes": 0.5, "bar_repeat": 4.0, "two_bar_repeat": 2.5, "four_bar_repeat": 0.4, "multi_rest": 6.0}

_SLASHES = {"bar_repeat": 1, "two_bar_repeat": 2, "four_bar_repeat": 4}
_NARROWEST = 3.0  # staff spaces; less is only the gap between a signature and a repeat sign


class BarFiller:
    """One page's style of all these signs."""

    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft = page, page.draft
        self.width, self.height = page.between(1.2, 2.6), page.between(1.6, 2.3)  # of a slash
        self.digit_height, self.digit_gap = page.between(1.4, 2.1), page.between(0.1, 1.3)
        self.digit_width = page.between(0.72, 1.0)  # of its height
        self.text_digits = page.chance(0.5)
        self.digit_face = page.pick((TextStyle.BOLD, TextStyle.BOLD, TextStyle.ROMAN, TextStyle.ITALIC))
        # Band parts often raise a long rest by a step or two, and stand its number on it, across the top line.
        self.rest_step = page.weighted({0: 6, 1: 2.5, 2: 1.5})
        self.number_on_the_rest = page.chance(0.6 if self.rest_step else 0.1)
        self.doubled_repeats = page.chance(0.15)  # older prints give the sign for one bar two strokes
        self.rest_style = page.weighted({"beam": 6, "church": 3.5, "slanted": 1, "wavy": 0.4})
        self.thickness, self.serif = page.between(0.4, 1.05), page.pick((0.0, 0.6, 0.6, 1.0, 1.0))

    def fill(self, weights: Mapping[str, float]) -> None:
        for staff in self.page.staves:
            bars = [bar for bar in self.page.bars(staff) if bar.room[1] - bar.room[0] > _NARROWEST]
            filling = self.page.weighted(weights)
            while bars:
                bar = bars.pop(0)
                if self.page.chance(0.5):
                    filling = self.page.weighted(weights)
                pair = (
                    bars and not bars[0].notes and bars[0].left == bar.right and bar.closing.labels["kind"] == "barline"
                )
                if bar.notes:
                    self._repeat_beats(bar)
                elif filling in ("two_bar_repeat", "four_bar_repeat") and pair:
                    self._repeat_sign(filling, staff, bar.right)
                    bars.pop(0)
                else:
                    self._fill_bar(bar, filling)

    def _fill_bar(self, bar: EngravedBar, filling: str) -> None:
        if filling == "slashes":
            self._slashes(bar, self.page.pick((4, 4, 4, 3, 2)), strokes=1)
        elif filling == "multi_rest":
            self._multi_rest(bar)
        else:
            self._repeat_sign("bar_repeat", bar.staff, sum(bar.room) / 2)

    def _repeat_beats(self, bar: EngravedBar) -> None:
        """After the last note of a bar that has room to spare."""
        if bar.room[0] > bar.notes[-1].x and bar.room[1] - bar.room[0] > 8 and self.page.chance(0.6):
            bar.room = bar.room[0] + 2, bar.room[1]
            self._slashes(bar, 3, strokes=self.page.pick((1, 1, 2, 2, 3)))

    def _slashes(self, bar: EngravedBar, most: int, strokes: int) -> None:
        left, right = bar.room
        count = max(1, min(most, int((right - left) / (self.width + 0.8 * strokes))))
        dotted = strokes == 2 and self.page.chance(0.4)  # the sign for a beat of mixed values
        for x in np.linspace(left + 0.5, right, count, endpoint=False) + self.width / 2 + 0.4 * strokes:
            self._stroked_sign("beat_repeat", (x, bar.staff.middle), strokes, dotted)

    def _repeat_sign(self, kind: str, staff: EngravedStaff, x: float) -> None:
        point, strokes = (x, staff.middle), _SLASHES[kind]
        if strokes == 1 and self.doubled_repeats:
            self._stroked_sign(kind, point, 2, dotted=True)
        elif self.page.chance(0.3):
            code = {1: "E500", 2: "E501", 4: "E502"}[strokes]
            self.draft.sign(code, around(point, 1.3 + 0.85 * strokes, 2.1), kind, step=0)
        else:
            self._stroked_sign(kind, point, strokes, dotted=True)
        if strokes > 1 and self.page.chance(0.6):
            self._number(staff, x, strokes)
        elif strokes == 1 and self.page.chance(0.35):  # parts count the bars of a long run
            count = self.page.pick(("{}", "({})")).format(self.page.count(2, 16))
            face = self.page.pick((TextStyle.ROMAN, TextStyle.BOLD, TextStyle.ITALIC))
            self.draft.text(count, (x - 0.6, staff.top - 0.8), self.page.between(1.6, 2.8), face)

    def _stroked_sign(self, kind: str, point: Point, strokes: int, dotted: bool) -> None:
        (x, y), pitch = point, 0.42 * self.width + 0.1
        for offset in (np.arange(strokes) - (strokes - 1) / 2) * pitch:
            self.draft.glyph("slash", around((x + offset, y), self.width, self.height))
        width = self.width + (strokes - 1) * pitch
        for side in (-1, 1) if dotted else ():
            self.draft.glyph("disc", around((x + side * (width / 2 - 0.15), y + side * 0.5), 0.5, 0.5))
        self.draft.mark(kind, point, around(point, width, self.height), step=0, strokes=strokes)

    def _multi_rest(self, bar: EngravedBar) -> None:
        page, staff, (left, right) = self.page, bar.staff, bar.room
        count = page.pick(
            (1, page.count(2, 9), page.count(2, 9), page.count(2, 9), page.count(10, 40), page.count(2, 120))
        )
        x, y = (left + right) / 2, staff.y_of(self.rest_step)
        half = min((right - left) * page.between(0.25, 0.43), page.between(2, 14))
        if (self.rest_style == "church" and count < 12) or (count == 1 and page.chance(0.6)):
            y, half = staff.middle, self._church_rests(staff, x, count, right - left)
        elif self.rest_style == "slanted":
            half = min(half, 3.0)
            self.draft.stroke(
                (x - half, y + page.between(0.3, 1)),
                (x + half, y - page.between(0.3, 1)),
                self.thickness * 0.8,
                LineKind.THICK,
            )
        elif self.rest_style == "wavy":
            self.draft.waves((x - half, y), (x + half, y), 0.8)
        else:
            self.draft.stroke((x - half, y), (x + half, y), self.thickness, LineKind.THICK)
            for end in (x - half, x + half) if self.serif else ():
                self.draft.stroke((end, y - self.serif), (end, y + self.serif), 0.15)
        self.draft.mark("multi_rest", (x, y), around((x, y), 2 * half, 2), step=staff.step(y))
        on_the_rest = self.number_on_the_rest and self.rest_style == "beam"
        self._number(staff, x, count, y - self.thickness / 2 - 0.15 if on_the_rest else None)

    def _church_rests(self, staff: EngravedStaff, x: float, count: int, room: float) -> float:
        """Rests of four bars, two and one, that add up to the count. Returns half their width."""
        fours, rest = divmod(count, 4)
        # Each block's width, and the steps of its top and bottom.
        blocks = [(0.55, 2, -2)] * fours + [(0.55, 2, 0)] * (rest // 2) + [(1.2, 2, 1)] * (rest % 2)
        pitch = min(self.page.between(1.3, 6.5), max(1.3, room / len(blocks)))
        for i, (width, top, bottom) in enumerate(blocks):
            middle = x + (i - (len(blocks) - 1) / 2) * pitch
            self.draft.glyph("block", (middle - width / 2, staff.y_of(top), middle + width / 2, staff.y_of(bottom)))
        return (len(blocks) - 1) * pitch / 2 + 0.6

    def _number(self, staff: EngravedStaff, x: float, number: int, foot: float | None = None) -> None:
        digits, height = str(number), self.digit_height
        y = (foot or min(staff.top, staff.middle - 1.2) - self.digit_gap) - height / 2
        for i, digit in enumerate(digits):
            point = x + (i - (len(digits) - 1) / 2) * (self.digit_width + 0.1) * height, y
            if self.text_digits:
                box = self.page.spell(digit, point, height, self.digit_face)
            else:
                box = around(point, self.digit_width * height * (0.7 if digit == "1" else 1), height)
                self.draft.glyph(smufl.TIME_DIGITS[int(digit)], box)
            self.draft.mark("time_digit", point, box, step=staff.step(y), digit=int(digit))


def wing_repeats(page: PageEditor) -> None:
    """Charts give their repeat signs tips that lean over the music to be repeated."""
    sides = {"repeat_start": (1,), "repeat_end": (-1,), "repeat_both": (-1, 1)}
    reach, rise = page.between(1.0, 2.0), page.between(0.6, 1.3)
    for line in page.draft.of_kind(*sides):
        _, top, _, bottom = box_of(line)
        for side in sides[str(line.labels["kind"])] if line.labels["joined"] == "none" else ():
            x = line.x - 0.3 * side
            for y, way in ((top, -1), (bottom, 1)):
                page.draft.stroke((x, y), (x + 0.6 * side * reach, y + 0.35 * way * rise), 0.35, LineKind.THICK)
                page.draft.stroke(
                    (x + 0.5 * side * reach, y + 0.3 * way * rise), (x + side * reach, y + way * rise), 0.18
                )


def dash_barlines(page: PageEditor) -> None:
    """Chant and early music divide their phrases with dashed lines. They count as barlines."""
    dash, gap = page.between(0.3, 0.7), page.between(0.25, 0.5)
    dashed = {line.x for line in page.some(page.draft.of_kind("barline"), 0.3)}
    for stroke in [row for row in page.draft.strokes if row[5] == LineKind.BAR and row[0] in dashed]:
        page.draft.strokes.remove(stroke)
        page.draft.dashes((stroke[0], stroke[1]), (stroke[2], stroke[3]), stroke[4], dash, gap)
