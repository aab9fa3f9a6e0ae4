"""An engraved page as plain shapes with exact labels. All lengths are in staff spaces."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from notula.errors import InputError
from notula.files import replacing
from notula.notation.vocabulary import MAPS, PRINTED, Label, LabelledSymbol, Vocabulary, places_in
from notula.training.unnamed import unnamed_layouts

Point = tuple[float, float]
Box = tuple[float, float, float, float]

RELATIONS = ("stem", "beam", "accidental", "dot", "tie")
SHEET_FORMAT = 2  # 1 had no names for its labels


class Pen(IntEnum):
    """Strokes of one pen change their weight together."""

    STAFF = 0
    LEDGER = 1
    STEM = 2
    BAR = 3
    THICK = 4
    THIN = 5


class Face(IntEnum):
    ROMAN = 0
    ITALIC = 1
    BOLD = 2


@dataclass
class Sheet:
    glyph_names: np.ndarray
    glyphs: np.ndarray  # box, then the point that stays put when the glyph is resized
    strokes: np.ndarray  # two ends, width, pen
    beams: np.ndarray  # two ends of the centre line, thickness, offset from the outermost beam
    curves: np.ndarray  # four Bezier points, thickness
    texts: np.ndarray
    text_boxes: np.ndarray  # left, baseline, width, size, face, map (or -1)
    traces: np.ndarray  # two ends, map, staff size: lines on the dense maps
    points: np.ndarray  # a row for each symbol
    labels: np.ndarray  # an index for each attribute, or -1
    vectors: np.ndarray  # an offset for each vector, or NaN
    edges: np.ndarray  # two symbols and an index into RELATIONS
    vocabulary: Vocabulary  # what those indices stand for
    # Groups and maps that were added after the sheet was made. It may show such things without saying so.
    unlabelled_groups: frozenset[str] = frozenset()
    unlabelled_maps: frozenset[str] = frozenset()

    def of_kind(self, *kinds: str) -> np.ndarray:
        """Which symbols are of one of these kinds."""
        wanted = [kind in kinds for kind in self.vocabulary.attributes["kind"]]
        return np.asarray(np.array(wanted)[self.labels[:, 0]])

    def save(self, path: Path) -> None:
        arrays = {f.name: value for f in fields(self) if isinstance(value := getattr(self, f.name), np.ndarray)}
        unlabelled = {"unlabelled_groups": [*self.unlabelled_groups], "unlabelled_maps": [*self.unlabelled_maps]}
        card = json.dumps({"format": SHEET_FORMAT, **self.vocabulary.to_card(), **unlabelled})
        with replacing(path) as file:
            np.savez_compressed(file, card=np.bytes_(card), **arrays)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path, vocabulary: Vocabulary = PRINTED) -> Sheet:
        try:
            with np.load(path) as file:
                arrays = dict(file)
            card = json.loads(arrays.pop("card").item()) if "card" in arrays else unnamed_layouts()["printed-symbols"]
        except (ValueError, EOFError, BadZipFile):
            raise InputError(path, "not a sheet; delete it, and it is engraved again") from None
        if card.get("format", 1) > SHEET_FORMAT:
            raise InputError(path, "the sheet needs a newer Notula")
        unlabelled = {key: frozenset(card.get(key, ())) for key in ("unlabelled_groups", "unlabelled_maps")}
        return cls(**arrays, vocabulary=Vocabulary.from_card(card), **unlabelled).translated(vocabulary)

    def translated(self, new: Vocabulary) -> Sheet:
        """The same sheet with the indices of another vocabulary, which must have all the kinds that it shows."""
        old = self.vocabulary
        labels = np.full((len(self.labels), len(new.attributes)), -1, np.int16)
        for name, column in zip(old.attributes, self.labels.T, strict=True):
            if name in new.attributes:
                place = list(new.attributes).index(name)
                labels[:, place] = _renumbered(column, old.attributes[name], new.attributes[name])
        unknown = np.full((len(self.vectors), 1, 2), np.nan, np.float32)
        vectors = np.concatenate([self.vectors, unknown], 1)[:, places_in(old.vectors, new.vectors)]
        traces, text_boxes = self.traces.copy(), self.text_boxes.copy()
        traces[:, 4] = _renumbered(traces[:, 4], old.maps, new.maps)
        text_boxes[:, 5] = _renumbered(text_boxes[:, 5], old.maps, new.maps)
        return replace(
            self,
            labels=labels,
            vectors=vectors,
            traces=traces[traces[:, 4] >= 0],
            text_boxes=text_boxes,
            vocabulary=new,
            unlabelled_groups=self.unlabelled_groups.union(new.groups.keys() - old.groups.keys()),
            unlabelled_maps=self.unlabelled_maps.union(set(new.maps) - set(old.maps)),
        )


def _renumbered(indices: np.ndarray, old: Sequence[Label], new: Sequence[Label]) -> np.ndarray:
    """-1 stands for no label, before and after."""
    return np.asarray(np.array([*places_in(new, old), -1])[indices.astype(int)])


@dataclass
class Draft:
    """A sheet under construction."""

    glyphs: list[tuple[str, Box, Point]] = field(default_factory=list)
    strokes: list[tuple[float, ...]] = field(default_factory=list)
    beams: list[tuple[float, ...]] = field(default_factory=list)
    curves: list[tuple[float, ...]] = field(default_factory=list)
    texts: list[tuple[str, tuple[float, ...]]] = field(default_factory=list)
    traces: list[tuple[float, ...]] = field(default_factory=list)
    marks: list[LabelledSymbol] = field(default_factory=list)
    edges: list[tuple[LabelledSymbol, LabelledSymbol, str]] = field(default_factory=list)

    def mark(self, kind: str, point: Point, box: Box, **labels: Label) -> LabelledSymbol:
        mark = LabelledSymbol(*point, {"kind": kind, **labels}, {"top_left": box[:2], "bottom_right": box[2:]})
        self.marks.append(mark)
        return mark

    def glyph(self, name: str, box: Box, anchor: Point | None = None) -> None:
        self.glyphs.append((name, box, anchor or centre(box)))

    def stroke(self, a: Point, b: Point, width: float, pen: Pen = Pen.THIN) -> None:
        self.strokes.append((*a, *b, width, pen))

    def dashes(self, a: Point, b: Point, width: float, dash: float, gap: float) -> None:
        length = float(np.hypot(b[0] - a[0], b[1] - a[1]))
        for start in np.arange(0, length, dash + gap):
            ends = np.add(a, np.outer([start, min(start + dash, length)], np.subtract(b, a)) / length)
            self.stroke(tuple(ends[0]), tuple(ends[1]), width)

    def trace(self, name: str, a: Point, b: Point, size: float = 1.0) -> None:
        self.traces.append((*a, *b, MAPS.index(name), size))

    def text(self, words: str, origin: Point, size: float, face: Face, role: str | None = "words") -> None:
        box = (*origin, text_width(words, size), size, face, MAPS.index(role) if role else -1)
        self.texts.append((words, box))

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


def centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def around(point: Point, width: float, height: float) -> Box:
    return point[0] - width / 2, point[1] - height / 2, point[0] + width / 2, point[1] + height / 2


def text_width(words: str, size: float) -> float:
    """About the width in Times, which is what Verovio leaves room for."""
    return size * sum(0.28 if c in " .,;:'!ijltfr()I" else 0.7 if c.isupper() or c in "mw" else 0.47 for c in words)
