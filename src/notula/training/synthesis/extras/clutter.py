"""Crowd a sheet as real pages are crowded: fingerings, marks, words, slurs and hairpins.

Verovio keeps marks clear of one another and of the staves. Engravers of plates did not.
"""

import numpy as np

from notula.notation.vocabulary import LabelledSymbol
from notula.training.synthesis import smufl
from notula.training.synthesis.draft import SheetDraft, around
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.marks import add_sign
from notula.training.synthesis.engraving.svg import PlacedGlyph
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.extras.grids import row_of_grids
from notula.training.synthesis.extras.tablature import line_of_tablature
from notula.training.synthesis.extras.words import DIRECTIONS
from notula.training.synthesis.sheet import TextStyle

_NEAR_NOTES = [
    *("E4A2", "E4A2", "E4A0", "E4A4", "E4A6", "E4A8", "E4AC", "E4C0"),  # articulations and the fermata
    *("E566", "E567", "E56C", "E56D", "E56E"),  # ornaments
    *("E610", "E612", "E614", "E650", "E655", "E4CE", "E4D1", "E5E5"),  # bowings, pedals, breaths and a plus
]
_INVERTED = {"E4A6": "E4A7", "E4A8": "E4A9", "E4AC": "E4AD", "E4C0": "E4C1"}


class Clutter:
    def __init__(self, draft: SheetDraft, rng: np.random.Generator) -> None:
        self.draft, self.rng = draft, rng
        self.heads = draft.of_kind("head")
        self.taken = [(mark.x, mark.y) for mark in draft.marks]

    def add(self) -> None:
        # The share of pages that get each, and the largest share of their notes.
        additions = (
            (0.45, 0.4, self._fingering),
            (0.25, 0.2, self._fingering_alongside),
            (0.5, 0.12, self._sign),
            (0.2, 0.04, self._altered_ornament),
            (0.5, 0.05, self._dynamic),
            (0.5, 0.04, self._word),
            (0.5, 0.08, self._slur),
            (0.3, 0.03, self._hairpin),
        )
        for share_of_pages, most, addition in additions:
            if self.rng.random() < share_of_pages:
                share = self.rng.uniform(0.2, 1) * most
                for head in self.heads:
                    if self.rng.random() < share:
                        addition(head)

    def add_harmless(self) -> None:
        """Only what leaves the notes' meaning alone."""
        for share, addition in ((0.1, self._fingering), (0.02, self._dynamic), (0.02, self._word), (0.03, self._slur)):
            for head in self.heads if self.rng.random() < 0.5 else ():
                if self.rng.random() < share:
                    addition(head)

    def _beside(self, head: LabelledSymbol, distance: float) -> tuple[float, float, int]:
        """A place above or below a note, beyond its stem if that is on the same side."""
        side = int(self.rng.choice([-1, 1]))
        x, y = head.places.get("tip_up" if side < 0 else "tip_down", (head.x, head.y + side * 0.5))
        return (x + head.x) / 2, y + side * distance, side

    def _put(self, code: str, x: float, y: float, width: float, height: float) -> bool:
        if (abs(np.array(self.taken) - (x, y)) < (width / 2 + 0.55, height / 2 + 0.45)).all(1).any():
            return False
        self.taken.append((x, y))
        add_sign(self.draft, PlacedGlyph(code, (x, y), 1, around((x, y), width, height)))
        return True

    def _put_at_own_size(self, code: str, x: float, y: float, side: int) -> None:
        left, top, right, bottom = np.array(svg.font_boxes("Leipzig")[code]) * self.rng.uniform(0.8, 1.1)
        self._put(code, x, y + side * (bottom - top) / 2, right - left, bottom - top)

    def _fingering(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.8, 2.2))
        height = self.rng.uniform(0.85, 1.25)
        for i in range(self.rng.choice([1, 1, 1, 1, 2, 3])):
            digit = self.rng.choice(6, p=[0.03, 0.19, 0.19, 0.25, 0.19, 0.15])
            width = height * (0.55 if digit == 1 else 0.75)
            self._put(smufl.FINGERINGS[digit], x, y + side * i * (height + 0.25), width, height)

    def _fingering_alongside(self, head: LabelledSymbol) -> None:
        """Where an accidental or a dot would stand, as in guitar music and in a keyboard's inner voices."""
        x = head.x + self.rng.choice([-1, -1, 1]) * self.rng.uniform(1.2, 1.7)
        digit, height = self.rng.integers(6), self.rng.uniform(0.8, 1.2)
        width = height * (0.55 if digit == 1 else 0.75)
        self._put(smufl.FINGERINGS[digit], x, head.y + self.rng.uniform(-0.6, 0.4), width, height)

    def _sign(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.4, 1.6))
        code = str(self.rng.choice(_NEAR_NOTES))
        self._put_at_own_size(_INVERTED.get(code, code) if side > 0 else code, x, y, side)

    def _altered_ornament(self, head: LabelledSymbol) -> None:
        """The small accidental over it belongs to no head, and is no fingering."""
        x, y = head.x, min(head.y, head.places.get("tip_up", (0, head.y))[1]) - self.rng.uniform(1.8, 3)
        if self._put(str(self.rng.choice(("E566", "E567", "E56C"))), x, y, 1.9, 1.1):
            height = self.rng.uniform(1.3, 1.9)
            sign = str(self.rng.choice(("E260", "E261", "E262")))
            self.draft.glyph(sign, around((x, y - 0.8 - height / 2), 0.33 * height, height))

    def _dynamic(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.1, 2.5))
        code = self.rng.choice([*smufl.DYNAMICS, *["E520", "E522", "E536"] * 4])
        self._put_at_own_size(str(code), x + self.rng.normal(0, 1), y, side)

    def _word(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.8, 3))
        face = TextStyle(self.rng.choice([0, 1, 1, 2]))
        self.draft.text(str(self.rng.choice(DIRECTIONS)), (x, y + (side > 0) * 1.2), self.rng.uniform(1.7, 2.8), face)

    def _slur(self, head: LabelledSymbol) -> None:
        later = [h for h in self.heads if 2 < h.x - head.x < 25 and 0.4 < abs(h.y - head.y) < 4]
        if later:
            other, side = later[self.rng.integers(len(later))], self.rng.choice([-1, 1])
            ends = np.array([(head.x, head.y + side * 0.9), (other.x, other.y + side * 0.9)])
            points = np.linspace(ends[0], ends[1], 4)
            points[1:3, 1] += side * self.rng.uniform(0.3, 0.9) * np.sqrt(other.x - head.x)
            self.draft.curve(points, 0.2)

    def _hairpin(self, head: LabelledSymbol) -> None:
        x, y, _ = self._beside(head, self.rng.uniform(1, 3))
        length = self.rng.uniform(3, 16) * self.rng.choice([-1, 1])
        self.draft.hairpin((x, y), (x + length, y + self.rng.normal(0, 0.3)), self.rng.uniform(0.8, 1.6))

    def add_tablature(self, top: float) -> float:
        return line_of_tablature(PageEditor(self.draft, self.rng), top)

    def add_diagrams(self, top: float) -> float:
        return row_of_grids(PageEditor(self.draft, self.rng), top)
