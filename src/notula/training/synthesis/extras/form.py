"""What stands over a system to show the form: endings, and the numbers and boxes that look like them."""

import math

from notula.training.synthesis import smufl
from notula.training.synthesis.draft import EngravedStaff, around, box_of, centre, text_width
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.marks import label_kind
from notula.training.synthesis.extras.editor import EngravedBar, PageEditor
from notula.training.synthesis.sheet import Box, Point, TextStyle

# The passes of a first ending, and of the one that follows it.
_ENDINGS = {
    **{("1", "2"): 7, ("1,2", "3"): 5, ("1,2,3", "4"): 2, ("1,3", "2,4"): 1, ("1,2,3,4", "5"): 0.7},
    **{("1", "2,3"): 0.7, ("1,2", "3,4"): 0.5, ("1", "2,3,4"): 0.3, ("1,2,3,4,5", "other"): 0.4, ("1", "other"): 0.5},
}
_HIGHEST_ENDING = 8  # staff spaces above the staff
_USUAL_LIFT = 1.8  # at most, from the staff to a hook. A higher bracket leaves room for chord symbols
_LAST_TIMES = ("Last time", "Final", "Last", "Fine", "To finish", "Pour finir")
_SECTIONS = ("Intro", "Verse", "Chorus", "Bridge", "Solo", "Coda", "Trio", "A1", "B2", "Refrain", "Verse 2")
_JUMPS = (
    "D.S. al Coda",
    "D.C. al Fine",
    "D.S.",
    "D.C.",
    "Fine",
    "To Coda",
    "al Coda",
    "D.S. al Fine",
    "3x",
    "(4 times)",
)
_TEMPI = ("Allegro", "Moderato", "Swing", "Slowly", "Andante", "Vivace (", "", "", "")
_BEATS = {"ECA5": 6, "ECA3": 1.5, "ECA7": 1.5, "ECA2": 0.2, "ECA9": 0.2}


class _Endings:
    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft = page, page.draft
        self.size, self.face = (
            page.between(1.5, 2.9),
            page.pick((TextStyle.ROMAN, TextStyle.BOLD, TextStyle.BOLD, TextStyle.SANS)),
        )
        self.width, self.hook = page.between(0.08, 0.22), page.between(1.4, 3.4)
        self.stop, self.inset = page.pick((".", ".", "")), page.pick((0.0, 0.0, 0.3, 0.6))
        self.lift = page.between(0.2, _USUAL_LIFT) if page.chance(0.7) else page.between(_USUAL_LIFT, 4)
        self.indent = page.pick((3.0, 3.0, page.between(-0.8, 0.5)))  # of one that opens a line
        self.in_the_music_font = page.chance(0.25)
        self.longest = page.between(3, 8) if page.chance(0.22) else math.inf  # a copyist only begins the line

    def add_pair(self, first: list[EngravedBar], second: EngravedBar | None) -> None:
        staff, left, right = first[0].staff, first[0].left, (second or first[-1]).right
        if any(
            left - 3 < end.x < right + 3 and 0 < staff.top - end.y < 12
            for end in self.draft.of_kind("ending_start", "ending_end")
        ):
            return
        tips = [head.places.get("tip_up", (0, head.y))[1] for head in self.page.heads(staff) if left < head.x < right]
        y = min([staff.top - self.hook - self.lift, *(tip - 0.8 * self.size for tip in tips)])
        starts = (left, second.left) if second else (left,)
        while y > staff.top - _HIGHEST_ENDING and not self._fits(starts, right, y):
            y -= 0.5
        if self.lift > _USUAL_LIFT and not self._fits(starts, right, y):
            return
        passes = self.page.weighted(_ENDINGS)
        self._bracket(
            max(left, staff.left + self.indent),
            first[-1].right,
            y,
            passes[0],
            closed=self.page.chance(0.9 if second else 0.5),
        )
        if second:
            self._bracket(
                second.left, second.right - self.page.between(0, 2), y, passes[1], closed=self.page.chance(0.35)
            )

    def _fits(self, starts: tuple[float, ...], right: float, y: float) -> bool:
        line, numbers = (starts[0], y - 0.2, right, y + 0.2), [(x, y, x + 5, y + self.size) for x in starts]
        return all(map(self.page.is_free, [line, *numbers]))

    def _bracket(self, left: float, right: float, y: float, passes: str, *, closed: bool) -> None:
        closed = closed and right - left < self.longest
        left, right = left + self.inset, min(right - self.inset, left + self.longest)
        self.draft.polyline([(left, y + self.hook), (left, y), (right, y)], self.width)
        self.draft.trace("ending", (left, y), (right, y))
        start = self.draft.mark("ending_start", (left, y), (left, y, left + 2.5, y + 2), passes=passes)
        if passes != "other":
            start.labels["digit"] = int(passes[0])
        origin = left + self.page.between(0.3, 1.4), y + 0.7 * self.size + self.page.between(0.2, 0.6)
        if passes == "other":
            self.draft.text(self.page.pick(_LAST_TIMES), origin, self.size, self.face)
        else:
            self._numbers(self._printed(passes), origin)
        if closed:
            self._close(right, y)

    def _numbers(self, words: str, origin: Point) -> None:
        if not self.in_the_music_font:
            self.draft.text(words, origin, self.size, self.face, None)
            return
        (x, base), height = origin, 0.62 * self.size
        for sign in words:
            if sign.isdigit():
                x = self.page.spell(sign, (x + 0.4 * height, base - height / 2), height, None)[2] + 0.1
            else:
                x = self.draft.text(sign, (x, base), self.size, TextStyle.BOLD, None)

    def add_continued(self, bars: list[EngravedBar]) -> None:
        """The rest of a bracket that began on the line before. It has no number."""
        staff, y = bars[0].staff, bars[0].staff.top - self.hook - self.lift - 1
        left, right = staff.left + self.page.between(0, 5), bars[-1].right - self.inset
        if right - left > 3 and self.page.is_free((left, y - 0.2, right, y + 0.2)):
            self.draft.stroke((left, y), (right, y), self.width)
            self.draft.trace("ending", (left, y), (right, y))
            self._close(right, y)

    def _close(self, right: float, y: float) -> None:
        self.draft.stroke((right, y), (right, y + self.hook), self.width)
        self.draft.mark("ending_end", (right - 0.3, y + 1.6), (right - 1, y, right, y + 2))

    def _printed(self, passes: str) -> str:
        numbers = [number + self.stop for number in passes.split(",")]
        if len(numbers) > 2 and self.page.chance(0.5):
            return numbers[0] + self.page.pick(("-", "\u2013", " - ")) + numbers[-1]
        return self.page.pick((", ", ",", " ", "") if self.stop else (", ", ",", " & ", "+")).join(numbers)


def endings(page: PageEditor) -> None:
    """Mostly where a repeat ends, but not only: a scan may have lost its dots."""
    style = _Endings(page)
    for bars in map(page.bars, page.top_staves):
        if bars and page.chance(0.07):
            style.add_continued(bars[: page.count(1, 2)])
        for i, bar in enumerate(bars):
            if page.chance(0.7 if bar.closing.labels["kind"] in ("repeat_end", "repeat_both") else 0.05):
                first = bars[max(0, i - page.pick((0, 0, 1, 2))) : i + 1]
                if first[-1].right - first[0].left > 8:
                    style.add_pair(first, bars[i + 1] if i + 1 < len(bars) else None)


def _labels(page: PageEditor, places: list[tuple[EngravedStaff, float, str]], enclosure: str, size: float) -> None:
    face, margin = (
        page.pick((TextStyle.BOLD, TextStyle.ROMAN, TextStyle.SANS, TextStyle.ITALIC)),
        page.between(0.15, 0.6),
    )
    line, ring = page.between(0.08, 0.22), page.between(0.3, 1.3)
    for staff, x, words in places:
        width, height = text_width(words, size), 0.7 * size
        outer = width + 2 * margin, height + 2 * margin
        if own := enclosure == "circle" and len(words) < 4:
            outer = (max(outer) + ring,) * 2
        if (bottom := page.clear_of(staff, (x - outer[0] / 2, x + outer[0] / 2), outer[1], -1)) is None:
            continue
        box = around((x, bottom - outer[1] / 2), *outer)
        page.draft.text(words, (x - width / 2, centre(box)[1] + height / 2), size, face)
        shape = "circle" if own else "none" if enclosure == "none" else "box"
        _enclose(page, box, shape, line)
        page.draft.mark(label_kind(words), centre(box), box, enclosure=shape)


def _enclose(page: PageEditor, box: Box, shape: str, line: float) -> None:
    left, top, right, bottom = box
    if shape == "circle":
        page.draft.glyph("thin ring", box)
    elif shape == "box":
        cut = page.pick((0.0, 0.0, 0.3))  # off each corner, as if it were rounded
        upper = [(left, top + cut), (left + cut, top), (right - cut, top), (right, top + cut)]
        lower = [(x, top + bottom - y) for x, y in reversed(upper)]
        page.draft.polyline([*upper, *lower, upper[0]], line)


def bar_numbers(page: PageEditor) -> None:
    """At the start of each line, where an 8 is easily taken for the clef's, and perhaps over other bars."""
    for number in page.draft.of_kind("bar_number"):  # Verovio's own
        page.draft.marks.remove(number)
        page.draft.texts[:] = [
            text for text in page.draft.texts if text[1][:2] != (box_of(number)[0], box_of(number)[3])
        ]
    share, places = page.pick((0, 0, 0.2, 1)), []
    for staff in page.top_staves:
        xs = [staff.left + page.between(-0.5, 1), *(bar.right + 0.3 for bar in page.some(page.bars(staff)[:-1], share))]
        places += [(staff, x, str(page.count(1, page.pick((12, 40, 250))))) for x in xs]
    _labels(page, places, page.weighted({"none": 5, "box": 4, "circle": 1}), page.between(1.4, 2.6))


def rehearsal_marks(page: PageEditor) -> None:
    names = page.pick(("ABCDEFGHIKLM", "ABCD", "123456789", _SECTIONS))
    bars = [bar for staff in page.top_staves for bar in page.some(page.bars(staff), 0.25)]
    places = [(bar.staff, bar.left + page.between(0, 1.5), page.pick(names)) for bar in bars]
    enclosure = page.weighted({"box": 7, "circle": 3, "none": 0 if page.draft.of_kind("grid") else 1})
    _labels(page, places, enclosure, page.between(2.2, 3.8))


def jumps(page: PageEditor) -> None:
    """Segni and codas at barlines, alone or beside their words."""
    scale, size, face = (
        page.between(0.5, 1.6),
        page.between(1.9, 2.8),
        page.pick((TextStyle.ITALIC, TextStyle.BOLD, TextStyle.ROMAN)),
    )
    for bar in (bar for staff in page.top_staves for bar in page.some(page.bars(staff), 0.25)):
        code = page.pick(("E047", "E047", "E047", "E048", "E048", "E049"))
        left, top, right, bottom = (side * scale for side in svg.font_boxes("Leipzig")[code])
        words = page.pick((*_JUMPS, *_SECTIONS)) if page.chance(0.55) else ""
        x, half, room = bar.right + page.between(-1.5, 1.5), (right - left) / 2, text_width(words, size) + 0.4
        words_first, gap = page.chance(0.5), page.between(-0.1, 0.8)
        span = (x - half - room, x + half) if words_first else (x - half, x + half + room)
        if (base := page.clear_of(bar.staff, span, bottom - top, -1)) is None:
            continue
        if words:
            page.draft.text(words, (span[0] if words_first else x + half + gap, base - 0.3), size, face)
        box = around((x, base - (bottom - top) / 2), right - left, bottom - top)
        page.draft.sign(code, box, str(smufl.SIGNS[code]["kind"]))


def metronome_marks(page: PageEditor) -> None:
    size, face, scale = (
        page.between(2, 2.9),
        page.pick((TextStyle.BOLD, TextStyle.ROMAN, TextStyle.SANS)),
        page.between(0.55, 0.95),
    )
    for staff in page.some(page.top_staves, 0.4):
        x, words = page.between(staff.left, (staff.left + staff.right) / 2), page.pick(_TEMPI)
        if (base := page.clear_of(staff, (x, x + text_width(words, size) + 9), 3.2, -1)) is None:
            continue
        x = page.draft.text(words, (x, base), size, face) + 0.5
        note = svg.place(page.weighted(_BEATS), (x, base - 0.4), scale, "Leipzig")
        head, dots = (note.box[0] + 0.6 * scale, note.box[3] - 0.5 * scale), int(page.chance(0.35))
        page.draft.glyph(note.code, note.box, head)
        page.draft.mark("metronome_note", head, note.box, value_up=smufl.METRONOME_NOTES[note.code], dots_up=dots)
        if dots:
            page.draft.glyph("disc", around((note.box[2] + page.between(0.3, 0.6), head[1]), 0.4 * scale, 0.4 * scale))
        end = note.box[2] + 0.8 * dots + page.between(0.2, 0.8)
        page.draft.band("words", (x, base), end - x, size)
        number = page.pick(("= {}", "={}", "= c. {}")).format(page.count(40, 208)) + ")" * words.endswith("(")
        page.draft.text(number, (end, base), size, face)
