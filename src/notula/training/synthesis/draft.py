"""A sheet while it is being put together, with its labels still as names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from notula.notation.vocabulary import MAPS, PRINTED, Label, LabelledSymbol, Vocabulary
from notula.training.synthesis.sheet import RELATIONS, Box, LineKind, Point, Sheet, TextStyle

# Labels that a kind has unless it is given others. Without them the detector would never meet the usual case.
_USUAL: dict[str, dict[str, Label]] = {
    "head": {"letter": "none", "bracketed": "none", "cue": 0},
    "beat_repeat": {"strokes": 1},
    "octave_8": {"bracketed": "none"},
    "octave_15": {"bracketed": "none"},
}


@dataclass(eq=False)
class EngravedStaff:
    """One staff of one system."""

    left: float
    right: float
    middle: float
    space: float
    lines: int
    tablature: bool = False

    @property
    def top(self) -> float:
        return self.middle - self.space * (self.lines - 1) / 2

    @property
    def bottom(self) -> float:
        return 2 * self.middle - self.top

    def step(self, y: float) -> int:
        return round(2 * (self.middle - y) / self.space)

    def y_of(self, step: float) -> float:
        return self.middle - step * self.space / 2


@dataclass
class SheetDraft:
    """A sheet under construction."""

    glyphs: list[tuple[str, Box, Point]] = field(default_factory=list)
    strokes: list[tuple[float, ...]] = field(default_factory=list)
    beams: list[tuple[float, ...]] = field(default_factory=list)
    curves: list[tuple[float, ...]] = field(default_factory=list)
    texts: list[tuple[str, tuple[float, ...]]] = field(default_factory=list)
    traces: list[tuple[float, ...]] = field(default_factory=list)
    marks: list[LabelledSymbol] = field(default_factory=list)
    edges: list[tuple[LabelledSymbol, LabelledSymbol, str]] = field(default_factory=list)
    systems: list[list[EngravedStaff]] = field(default_factory=list)

    def of_kind(self, *kinds: str) -> list[LabelledSymbol]:
        return [mark for mark in self.marks if mark.labels["kind"] in kinds]

    def mark(self, kind: str, point: Point, box: Box, **labels: Label) -> LabelledSymbol:
        labels = {"kind": kind, **_USUAL.get(kind, {}), **labels}
        mark = LabelledSymbol(*point, labels, {"top_left": box[:2], "bottom_right": box[2:]})
        self.marks.append(mark)
        return mark

    def glyph(self, name: str, box: Box, anchor: Point | None = None) -> None:
        self.glyphs.append((name, box, anchor or centre(box)))

    def sign(self, name: str, box: Box, kind: str, **labels: Label) -> LabelledSymbol:
        """A glyph that is a symbol by itself."""
        self.glyph(name, box)
        return self.mark(kind, centre(box), box, **labels)

    def erase_glyph(self, mark: LabelledSymbol) -> None:
        box = box_of(mark)
        self.glyphs = [glyph for glyph in self.glyphs if glyph[1] != box]

    def stroke(self, a: Point, b: Point, width: float, pen: LineKind = LineKind.THIN) -> None:
        self.strokes.append((*a, *b, width, pen))

    def polyline(self, points: Iterable[Point], width: float) -> None:
        for a, b in pairwise(points):
            self.stroke(a, b, width)

    def waves(self, a: Point, b: Point, height: float = 0.45) -> None:
        """A wavy line in any direction, whose downstrokes are heavier, as a pen's would be."""
        length = max(float(np.hypot(b[0] - a[0], b[1] - a[1])), 0.1)
        along = np.subtract(b, a) / length
        across = along[::-1] * (1, -1) * height / 2
        corners = [a + along * d + across * (-1) ** i for i, d in enumerate(np.arange(0, length, height))]
        for i, (start, end) in enumerate(pairwise(corners)):
            self.stroke(tuple(start), tuple(end), height * (0.5 if i % 2 else 0.22))

    def dashes(self, a: Point, b: Point, width: float, dash: float, gap: float) -> None:
        length = float(np.hypot(b[0] - a[0], b[1] - a[1]))
        for start in np.arange(0, length, dash + gap):
            ends = np.add(a, np.outer([start, min(start + dash, length)], np.subtract(b, a)) / length)
            self.stroke(tuple(ends[0]), tuple(ends[1]), width)

    def trace(self, name: str, a: Point, b: Point, size: float = 1.0) -> None:
        self.traces.append((*a, *b, MAPS.index(name), size))

    def text(self, words: str, origin: Point, size: float, face: TextStyle, role: str | None = "words") -> float:
        """`role` is the map that it shows on. Returns where the text ends."""
        width = text_width(words, size)
        self.texts.append((words, (*origin, width, size, face, MAPS.index(role) if role else -1)))
        return origin[0] + width

    def band(self, role: str, origin: Point, width: float, size: float) -> None:
        """Show on a map the place of text that is drawn in pieces, or not drawn here at all."""
        self.texts.append(("", (*origin, width, size, TextStyle.ROMAN, MAPS.index(role))))

    def curve(self, points: np.ndarray, thickness: float) -> None:
        """Add a slur or tie from its four Bezier points."""
        self.curves.append((*points.ravel(), thickness))
        arch = "over" if points[1:3, 1].mean() < points[[0, 3], 1].mean() else "under"
        self.span("curve", tuple(points[0]), tuple(points[3]), arch=arch)

    def hairpin(self, tip: Point, mouth: Point, opening: float, tip_opening: float = 0.0) -> None:
        for side in (-0.5, 0.5):
            ends = (tip[0], tip[1] + side * tip_opening), (mouth[0], mouth[1] + side * opening)
            self.stroke(*ends, 0.1)
        self.trace("hairpin", tip, mouth)
        self.span("crescendo" if tip[0] < mouth[0] else "diminuendo", min(tip, mouth), max(tip, mouth))

    def span(self, name: str, start: Point, end: Point, **labels: Label) -> None:
        for kind, here, there in ((f"{name}_start", start, end), (f"{name}_end", end, start)):
            self.mark(kind, here, around(here, 0.6, 0.6), **labels).places["other_end"] = there

    def glissando(self, start: Point, end: Point) -> None:
        """Label a line that is drawn already."""
        self.trace("glissando", start, end)
        self.span("glissando", start, end)

    def finish(self, vocabulary: Vocabulary = PRINTED) -> Sheet:
        """The vocabulary may add to the printed one."""
        attributes, vectors = vocabulary.attributes, vocabulary.vectors
        if unknown := {mark.labels["kind"] for mark in self.marks} - set(attributes["kind"]):
            raise ValueError(f"kinds that are not in the vocabulary: {unknown}")
        index: dict[str, dict[Label | None, int]] = {
            name: {label: i for i, label in enumerate(labels)} for name, labels in attributes.items()
        }
        number = {mark: i for i, mark in enumerate(self.marks)}
        points = _table([(m.x, m.y) for m in self.marks], 2)
        labels = [[index[name].get(m.labels.get(name), -1) for name in attributes] for m in self.marks]
        places = _table([[m.places.get(name, (np.nan, np.nan)) for name in vectors] for m in self.marks], 2)
        edges = [(number[a], number[b], RELATIONS.index(relation)) for a, b, relation in self.edges]
        return Sheet(
            glyph_names=np.array([name for name, _, _ in self.glyphs], dtype=str),
            glyphs=_table([(*box, *anchor) for _, box, anchor in self.glyphs], 6),
            strokes=_table(self.strokes, 6),
            beams=_table(self.beams, 6),
            curves=_table(self.curves, 9),
            texts=np.array([words for words, _ in self.texts], dtype=str),
            text_boxes=_table([box for _, box in self.texts], 6),
            traces=_table(self.traces, 6),
            points=points,
            labels=np.array(labels, dtype=np.int16).reshape(-1, len(attributes)),
            vectors=places.reshape(-1, len(vectors), 2) - points[:, None],
            edges=np.array(edges, dtype=np.int32).reshape(-1, 3),
            vocabulary=vocabulary,
        )


def _table(rows: Any, columns: int) -> np.ndarray:
    return np.array(rows, dtype=np.float32).reshape(-1, columns)


def box_of(mark: LabelledSymbol) -> Box:
    return *mark.places["top_left"], *mark.places["bottom_right"]


def centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def around(point: Point, width: float, height: float) -> Box:
    return point[0] - width / 2, point[1] - height / 2, point[0] + width / 2, point[1] + height / 2


def text_width(words: str, size: float) -> float:
    """About the width in Times, which is what Verovio leaves room for."""
    return size * sum(map(_ems, words))


def _ems(letter: str) -> float:
    if east_asian_width(letter) == "W":
        return 1.0
    if letter in " .,;:'!ijltfr()I":
        return 0.28
    return 0.7 if letter.isupper() or letter in "mw" else 0.47
