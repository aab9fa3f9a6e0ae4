"""An engraved page as plain shapes with exact labels. All lengths are in staff spaces."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from notula.errors import InputError
from notula.files import replacing
from notula.notation.vocabulary import PRINTED, Label, Vocabulary, places_in
from notula.training.unnamed import unnamed_layouts
from notula.versions import StoredFormat

Point = tuple[float, float]
Box = tuple[float, float, float, float]

RELATIONS = ("stem", "beam", "accidental", "dot", "tie")
_FORMAT = StoredFormat("sheet", version=2, version_key="format")  # 1 had no names for its labels


class LineKind(IntEnum):
    """Strokes of one kind change their weight together."""

    STAFF = 0
    LEDGER = 1
    STEM = 2
    BAR = 3
    THICK = 4
    THIN = 5


class TextStyle(IntEnum):
    ROMAN = 0
    ITALIC = 1
    BOLD = 2
    SANS = 3
    HAND = 4


@dataclass
class Sheet:
    glyph_names: np.ndarray
    glyphs: np.ndarray  # box, then the point that stays put when the glyph is resized
    strokes: np.ndarray  # two ends, width, kind of line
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
        card = json.dumps(_FORMAT.stamp(self.vocabulary.to_card() | unlabelled))
        with replacing(path) as file:
            np.savez_compressed(file, card=np.bytes_(card), **arrays)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path, vocabulary: Vocabulary = PRINTED) -> Self:
        try:
            with np.load(path) as file:
                arrays = dict(file)
            card = json.loads(arrays.pop("card").item()) if "card" in arrays else unnamed_layouts()["printed-symbols"]
        except (ValueError, EOFError, BadZipFile):
            raise InputError(path, "not a sheet; delete it, and it is engraved again") from None
        _FORMAT.check(path, {"format": 1} | card)
        sheet = cls(**arrays, vocabulary=Vocabulary.from_card(card))
        sheet.unlabelled_groups = frozenset(card.get("unlabelled_groups", ()))
        sheet.unlabelled_maps = frozenset(card.get("unlabelled_maps", ()))
        return sheet.translated(vocabulary)

    def translated(self, new: Vocabulary) -> Self:
        """The same sheet with the indices of another vocabulary. A kind that this lacks is no symbol any more."""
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
        kept = labels[:, 0] >= 0
        edges = self.edges[kept[self.edges[:, :2]].all(1)]
        edges[:, :2] = (np.cumsum(kept) - 1)[edges[:, :2]]
        return replace(
            self,
            points=self.points[kept],
            labels=labels[kept],
            vectors=vectors[kept],
            edges=edges,
            traces=traces[traces[:, 4] >= 0],
            text_boxes=text_boxes,
            vocabulary=new,
            unlabelled_groups=self.unlabelled_groups.union(new.groups.keys() - old.groups.keys()),
            unlabelled_maps=self.unlabelled_maps.union(set(new.maps) - set(old.maps)),
        )


def _renumbered(indices: np.ndarray, old: Sequence[Label], new: Sequence[Label]) -> np.ndarray:
    """-1 stands for no label, before and after."""
    return np.asarray(np.array([*places_in(new, old), -1])[indices.astype(int)])
