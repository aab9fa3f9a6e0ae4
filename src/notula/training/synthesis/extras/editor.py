"""What all the extras need to know of an engraved page: its bars, its notes, and where there is room."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import BARLINES, LabelledSymbol
from notula.training.synthesis import smufl
from notula.training.synthesis.dice import Dice
from notula.training.synthesis.draft import EngravedStaff, SheetDraft, around, box_of
from notula.training.synthesis.drawing.typefaces import spelt
from notula.training.synthesis.sheet import Box, Point, TextStyle

_NOTES = ("head", "rest", "longa_rest", "multi_rest", "bar_repeat", "beat_repeat")
_DRAWN_WITH_STROKES = ("grid", "ending_start", "curve_start", "rehearsal_mark", "bar_number")
_DIGIT_WIDTH, _NARROWER = 0.7, 0.3  # of its height; the ink of a 1 or a bracket is that much less


@dataclass
class EngravedBar:
    """One staff's share of a bar."""

    staff: EngravedStaff
    left: float
    right: float
    closing: LabelledSymbol  # its barline
    notes: list[LabelledSymbol]  # and rests, from left to right
    room: tuple[float, float]  # the widest stretch with nothing on it


class PageEditor(Dice):
    def __init__(self, draft: SheetDraft, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self.draft = draft
        self._ink = np.zeros((0, 4))
        self._counted = 0, 0, 0

    @property
    def staves(self) -> list[EngravedStaff]:
        """All but tablature."""
        return [staff for system in self.draft.systems for staff in system if not staff.tablature]

    @property
    def top_staves(self) -> list[EngravedStaff]:
        return [system[0] for system in self.draft.systems]

    def heads(self, staff: EngravedStaff) -> list[LabelledSymbol]:
        """From left to right."""
        own = (h for h in self.draft.of_kind("head") if abs(staff.y_of(int(h.labels["step"])) - h.y) < 0.3)
        return sorted(own, key=lambda head: head.x)

    def bars(self, staff: EngravedStaff) -> list[EngravedBar]:
        on_staff = [m for m in self.draft.marks if staff.top - 1.2 < m.y < staff.bottom + 1.2 and "step" in m.labels]
        notes = {*self.heads(staff), *(m for m in on_staff if m.labels["kind"] in _NOTES)}
        lines = sorted((m for m in self.draft.of_kind(*BARLINES) if m.y == staff.middle), key=lambda line: line.x)
        bars, left, start = [], staff.left, staff.left
        for line in lines:
            inside = sorted((m for m in {*notes, *on_staff} if left < m.x < line.x), key=lambda m: (m.x, m.y))
            line_left, _, line_right, _ = box_of(line)
            dots_before, dots_after = (
                line.labels["kind"] in (f"repeat_{side}", "repeat_both") for side in ("end", "start")
            )
            taken = [(start, start), *(box_of(m)[::2] for m in inside), (line_left - dots_before,) * 2]
            room = max(((a[1], b[0]) for a, b in pairwise(taken)), key=lambda gap: gap[1] - gap[0])
            bars.append(EngravedBar(staff, left, line.x, line, [m for m in inside if m in notes], room))
            left, start = line.x, line_right + dots_after
        return bars

    def _boxes(self) -> np.ndarray:
        """Of the glyphs, texts, stems and beams. Those that were erased since may still be among them."""
        draft, (glyphs, texts, marks) = self.draft, self._counted
        new = [box for _, box, _ in draft.glyphs[glyphs:]]
        new += [(x, y - 0.7 * size, x + width, y + 0.1 * size) for _, (x, y, width, size, *_) in draft.texts[texts:]]
        for mark in draft.marks[marks:]:
            new += [around(mark.places[tip], 2.5, 1) for tip in ("tip_up", "tip_down") if tip in mark.places]
            new += [box_of(mark)] if mark.labels["kind"] in _DRAWN_WITH_STROKES else []
        self._counted = len(draft.glyphs), len(draft.texts), len(draft.marks)
        if new:
            self._ink = np.concatenate([self._ink, new])
        return self._ink

    def is_free(self, box: Box) -> bool:
        """Whether the box is clear of staves and of what is printed so far."""
        left, top, right, bottom = box
        if any(top < staff.bottom and staff.top < bottom for system in self.draft.systems for staff in system):
            return False
        ink = self._boxes()
        return not ((ink[:, :2] < (right, bottom)) & (ink[:, 2:] > (left, top))).all(1).any()

    def clear_of(self, staff: EngravedStaff, span: tuple[float, float], height: float, side: int) -> float | None:
        """The nearer edge of the first free place of this height above (-1) or below (1) the staff, if there is any."""
        edge = staff.top if side < 0 else staff.bottom
        for distance in np.arange(self.between(0.4, 1.3), 9, 0.5):
            near, far = edge + side * distance, edge + side * (distance + height)
            if self.is_free((span[0], min(near, far) - 0.15, span[1], max(near, far) + 0.15)):
                return float(near)
        return None

    def spell(self, words: str, point: Point, height: float, face: TextStyle | None) -> Box:
        """Draw a few digits or capitals, exactly this high, around a point. A lone digit needs no face."""
        width = height * (_DIGIT_WIDTH * len(words) - _NARROWER * (words[0] in "1I()") + 0.1 * (len(words) - 1))
        box = around(point, width, height)
        self.draft.glyph(smufl.TIME_DIGITS[int(words)] if face is None else spelt(words, face), box)
        return box
