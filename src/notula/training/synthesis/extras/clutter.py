"""Crowd a sheet as real pages are crowded: fingerings, marks, words, tablature and pictures.

Verovio keeps marks clear of one another and of the staves. Engravers of plates did not.
"""

import numpy as np

from notula.notation.vocabulary import LabelledSymbol
from notula.training.synthesis import smufl
from notula.training.synthesis.draft import SheetDraft, around, centre
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.marks import add_sign
from notula.training.synthesis.engraving.svg import Glyph
from notula.training.synthesis.sheet import Face, Pen

_NEAR_NOTES = ["E4A2", "E4A2", "E4A0", "E4A4", "E4A6", "E4A8", "E4AC", "E4C0", "E566", "E567", "E56C", "E56D"]
_NEAR_NOTES += ["E610", "E612", "E614", "E047", "E048", "E650", "E655", "E4CE", "E56E"]
_INVERTED = {"E4A6": "E4A7", "E4A8": "E4A9", "E4AC": "E4AD", "E4C0": "E4C1"}
_WORDS = (
    *("cresc.", "dim.", "dolce", "rit.", "a tempo", "legato", "ten.", "pizz.", "arco", "espress.", "poco a poco"),
    *("Allegro", "Adagio", "Andante con moto", "Fine", "D.C. al Fine", "sempre", "r.h.", "l.h.", "sotto voce"),
    *("Solo", "Tutti", "a)", "b)", "(5)", "(10)", "25", "138", "A", "B", "Op. 64 No. 2", "TRIO.", "cre - scen - do"),
)
_CHORD_NAMES = ("C", "G7", "Am", "F#m7b5", "Bb/D", "Ebmaj7", "Dsus4", "E7", "Abdim", "C#m", "F6", "D9", "Gm7")


class Clutter:
    def __init__(self, draft: SheetDraft, rng: np.random.Generator) -> None:
        self.draft, self.rng = draft, rng
        self.heads = [mark for mark in draft.marks if mark.labels["kind"] == "head"]
        self.taken = [(mark.x, mark.y) for mark in draft.marks]

    def add(self) -> None:
        additions = (
            (0.45, 0.4, self._fingering),
            (0.5, 0.12, self._sign),
            (0.5, 0.05, self._dynamic),
            (0.5, 0.04, self._word),
            (0.08, 0.08, self._chord_name),
            (0.5, 0.08, self._slur),
            (0.3, 0.03, self._hairpin),
            (0.4, 0.012, self._octave_line),
        )
        for share_of_pages, most, addition in additions:
            if self.rng.random() < share_of_pages:
                share = self.rng.uniform(0.2, 1) * most
                for head in self.heads:
                    if self.rng.random() < share:
                        addition(head)
        if self.taken and self.rng.random() < 0.15:
            self._other_matter(max(y for _, y in self.taken) + 7)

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
        add_sign(self.draft, Glyph(code, (x, y), 1, around((x, y), width, height)))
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

    def _sign(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.4, 1.6))
        code = str(self.rng.choice(_NEAR_NOTES))
        self._put_at_own_size(_INVERTED.get(code, code) if side > 0 else code, x, y, side)

    def _dynamic(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.1, 2.5))
        code = self.rng.choice([*smufl.DYNAMICS, *["E520", "E522", "E536"] * 4])
        self._put_at_own_size(str(code), x + self.rng.normal(0, 1), y, side)

    def _word(self, head: LabelledSymbol) -> None:
        x, y, side = self._beside(head, self.rng.uniform(0.8, 3))
        face = Face(self.rng.choice([0, 1, 1, 2]))
        self.draft.text(str(self.rng.choice(_WORDS)), (x, y + (side > 0) * 1.2), self.rng.uniform(1.7, 2.8), face)

    def _chord_name(self, head: LabelledSymbol) -> None:
        y = min(head.y - 4, head.y + int(head.labels["step"]) / 2 - 4)
        name = str(self.rng.choice(_CHORD_NAMES))
        self.draft.text(name, (head.x - 0.6, y), self.rng.uniform(2, 2.8), Face.ROMAN, "chord_name")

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

    def _octave_line(self, head: LabelledSymbol) -> None:
        length, side = self.rng.uniform(3, 30), self.rng.choice([-1, -1, -1, -1, 1])
        middle = head.y + int(head.labels["step"]) / 2
        under = [h for h in self.heads if -2 < h.x - head.x < length + 4 and abs(h.y - middle) < 7]
        ys = [y for h in [head, *under] for y in (h.y, *(p[1] for name, p in h.places.items() if "tip" in name))]
        y = side * (max(side * y for y in (*ys, middle + 2 * side)) + self.rng.uniform(1.2, 2.8))
        code, height = (
            self.rng.choice(["E510", "E510", "E511", "E511", "E514"], p=[0.25, 0.25, 0.22, 0.22, 0.06]),
            self.rng.uniform(1.2, 1.9),
        )
        width = height * {"E510": 0.75, "E511": 1.9, "E514": 1.4}[code]
        if not self._put(str(code), head.x, y, width, height):
            return
        y += self.rng.uniform(-0.45, 0.4) * height
        start, end = (head.x + width / 2 + self.rng.uniform(0.1, 0.6), y), (head.x + width / 2 + length, y)
        style = self.rng.random()
        if style < 0.15:
            for x in np.arange(start[0], end[0], 0.75):
                self.draft.glyph("EAA4", (x, y - 0.25, x + 0.95, y + 0.25))
        elif style < 0.55:
            dot = self.rng.uniform(0.13, 0.3)
            self.draft.dashes(start, end, dot, dot, self.rng.uniform(0.12, 0.6))
        else:
            self.draft.dashes(start, end, self.rng.uniform(0.08, 0.2), *self.rng.uniform((0.3, 0.2), (1.0, 0.9)))
        self.draft.trace("octave", start, end)
        if self.rng.random() < 0.7:
            self.draft.dashes(
                end, (end[0], y - side * self.rng.uniform(0.7, 1.5)), 0.14, self.rng.choice([0.2, 2]), 0.25
            )
            self.draft.mark("octave_end", end, around(end, 1, 1.5))

    def _other_matter(self, top: float) -> None:
        """What is not music, at the foot of the page: prose, rules, tablature and chord diagrams."""
        for add in self.rng.permutation(np.array([self._prose, self.add_tablature, self.add_diagrams])):
            top = add(top) + self.rng.uniform(3, 6)

    def _prose(self, top: float) -> float:
        size, face = float(np.exp(self.rng.uniform(0.5, 2.2))), Face(int(self.rng.integers(3)))
        for _ in range(max(1, int(16 / size))):
            top += size * 1.2
            line = " ".join(self.rng.choice(_WORDS, 1 + int(26 / size)))
            self.draft.text(line.upper() if size > 5 else line, (self.rng.uniform(0, 6), top), size, face)
        for i in range(self.rng.integers(4)):
            self.draft.stroke((0, top + 2 + i), (110, top + 2 + i), self.rng.uniform(0.08, 0.4))
        return top + 4

    def add_tablature(self, top: float) -> float:
        gap, lines = self.rng.uniform(1.1, 1.6), int(self.rng.choice([4, 6, 6, 6]))
        bottom = top + gap * (lines - 1)
        for y in np.linspace(top, bottom, lines):
            self.draft.stroke((2, y), (110, y), 0.1, Pen.STAFF)
        self.draft.trace("tablature", (2, (top + bottom) / 2), (110, (top + bottom) / 2), gap)
        self.draft.glyph("E06D", (3, top + 0.2, 4.8, bottom - 0.2))
        for x in np.cumsum(self.rng.uniform(2, 5, 28)) + 6:
            if self.rng.random() < 0.15:
                self.draft.stroke((x, top), (x, bottom), 0.15, Pen.BAR)
                continue
            for line in self.rng.permutation(lines)[: self.rng.integers(1, 4)]:
                self.draft.text(str(self.rng.integers(13)), (x, top + line * gap + 0.6), 1.8, Face.ROMAN, None)
        return bottom

    def add_diagrams(self, top: float) -> float:
        cell = self.rng.uniform(0.6, 1.1)
        for left in np.arange(4, 100, self.rng.uniform(10, 20)):
            box = left, top + 3, left + 5 * cell, top + 3 + 4 * cell * 1.2
            self.draft.text(str(self.rng.choice(_CHORD_NAMES)), (left, top + 1.5), 2.3, Face.ROMAN, "chord_name")
            for x in np.linspace(box[0], box[2], 6):
                self.draft.stroke((x, box[1]), (x, box[3]), 0.1)
                if self.rng.random() < 0.6:
                    y = centre(box)[1] + (self.rng.integers(4) - 1.5) * cell * 1.2
                    self.draft.glyph("E1E7", around((x, y), cell * 0.8, cell * 0.8))
            for y in np.linspace(box[1], box[3], 5):
                self.draft.stroke((box[0], y), (box[2], y), 0.1)
        return top + 3 + 5 * cell
