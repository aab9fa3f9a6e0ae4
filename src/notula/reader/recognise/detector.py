"""Run the network that finds the symbols on an upright page.

One convolutional pass gives a heat map for each group of symbols, and dense maps of staves, lines and text. A small
second network, the describer, then gives each peak its attributes and vectors.
"""

from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.notation.vocabulary import NODE, PRINTED, STACKED, STRIDE, Vocabulary, places_in
from notula.reader.recognise.detections import CELL, Detection, DetectorOutput, Legend
from notula.reader.recognise.networks import MODELS, open_model

SHIPPED = MODELS / "printed-int8.onnx"
TRAINABLE = MODELS / "printed.onnx"  # the same detector in floating point
PRINT = "printed-symbols"

# In pixels.
_MOST_PIXELS = 5_000_000  # in one pass of the network
_THINNEST_BAND, _BLOCK, _OVERLAP = 512, 16, 192

# The heat map and the describer each have an opinion on whether anything is there. Their log odds are added up.
_HEAT_WEIGHT, _HEAT_BIAS, _DESCRIBER_WEIGHT = 1.5, 0.3, 0.5
_FAINTEST = 0.12  # less probable symbols are not even candidates
_SAME_PLACE, _SAME_LEVEL = 0.55, 0.24  # staff spaces; the second, up or down, for symbols that may be stacked
_BLANK = 0.2  # the darkest ink of blank paper
_NEVER = -30.0  # the logit of a map that a model lacks


class _Peaks(NamedTuple):
    """A row for each peak of a heat map."""

    groups: np.ndarray
    cells: np.ndarray  # x and y
    heat: np.ndarray
    descriptions: np.ndarray  # the logits of all labels, the offset within the cell, then the vectors


class Detector:
    """A model of any age. What it finds is given in today's vocabulary, with chance 0 for all that it lacks."""

    def __init__(self, path: Path, task: str = PRINT) -> None:
        self.session, self.card = open_model(path, task, keep_memory=True)
        self.own = own = Vocabulary.from_card(self.card)
        self.own_legend = Legend(own.attributes, own.vectors)
        today = PRINTED.extended(own)
        self.legend = Legend(today.attributes, today.vectors)
        self._label_columns = places_in(today.labels, own.labels)
        self._vector_columns = places_in(today.vectors, own.vectors)
        self._in_group = np.array([[kind in kinds for kind in own.attributes["kind"]] for kinds in own.groups.values()])
        self._apart = np.array([_SAME_LEVEL if group in STACKED else _SAME_PLACE for group in own.groups])

    def __call__(self, ink: np.ndarray) -> DetectorOutput:
        peaks, maps = self._run_where_inked(ink)
        found = self._detections(peaks)
        *own_maps, staff_size = maps
        lacking = dict.fromkeys(PRINTED.maps, np.full_like(staff_size, _NEVER))
        return DetectorOutput(
            symbols=[detection for detection in found if not detection.kind.startswith(NODE)],
            maps=lacking | dict(zip(self.own.maps, own_maps, strict=True)),
            staff_size=staff_size,
            nodes=[detection for detection in found if detection.kind.startswith(NODE)],
        )

    def _run_where_inked(self, ink: np.ndarray) -> tuple[_Peaks, np.ndarray]:
        """Wide stretches of blank paper are narrowed first, since the network's time goes by area."""
        blocks = ink.reshape(-1, _BLOCK, ink.shape[1])
        kept = np.convolve(blocks.max((1, 2)) > _BLANK, np.ones(3), "same") > 0
        if len(kept) != len(blocks) or kept.all() or not kept.any():
            return self._run(ink)
        peaks, narrowed = self._run(blocks[kept].reshape(-1, ink.shape[1]))
        rows = np.flatnonzero(kept.repeat(_BLOCK // STRIDE))
        peaks.cells[:, 1] = rows[peaks.cells[:, 1]]
        maps = np.full((len(narrowed), len(ink) // STRIDE, narrowed.shape[2]), _NEVER, narrowed.dtype)
        maps[-1] = 0  # the staff size
        maps[:, rows] = narrowed
        return peaks, maps

    def _run(self, ink: np.ndarray) -> tuple[_Peaks, np.ndarray]:
        """The peaks and the maps. A very large page goes in overlapping bands, to bound the memory."""
        height = max(_THINNEST_BAND, _MOST_PIXELS // ink.shape[1] // _BLOCK * _BLOCK)
        peaks, maps = zip(*(self._run_band(ink, top, top + height) for top in range(0, len(ink), height)), strict=True)
        return _Peaks(*map(np.concatenate, zip(*peaks, strict=True))), np.concatenate(maps, axis=1)

    def _run_band(self, ink: np.ndarray, top: int, bottom: int) -> tuple[_Peaks, np.ndarray]:
        start = max(0, top - _OVERLAP)
        places, heat, descriptions, maps = self.session.run(None, {"image": ink[None, None, start : bottom + _OVERLAP]})
        _, groups, rows, columns = places.T
        rows = rows + start // STRIDE
        own = (top <= rows * STRIDE) & (rows * STRIDE < bottom)
        peaks = _Peaks(groups[own], np.column_stack([columns, rows])[own], heat[own], descriptions[own])
        return peaks, maps[0, :, (top - start) // STRIDE : (bottom - start) // STRIDE]

    def _detections(self, peaks: _Peaks) -> list[Detection]:
        own = self.own_legend
        logits, shifts, vectors = np.split(peaks.descriptions, [own.width, own.width + 2], axis=1)
        own_chances = _softmax_each(logits, own)
        kinds = own_chances[:, own.spans["kind"]]
        kinds *= self._in_group[peaks.groups]
        present = kinds.sum(1).clip(1e-4, 1 - 1e-4)
        kinds /= np.maximum(kinds.sum(1, keepdims=True), 1e-9)
        odds = _HEAT_WEIGHT * (peaks.heat + _HEAT_BIAS) + _DESCRIBER_WEIGHT * np.log(present / (1 - present))
        probabilities = 1 / (1 + np.exp(-odds))

        points = (peaks.cells + 0.5 + shifts) * CELL
        chances = np.zeros((len(points), self.legend.width), logits.dtype)
        chances[:, self._label_columns] = own_chances
        offsets = np.zeros((len(points), len(self.legend.vectors), 2), logits.dtype)
        offsets[:, self._vector_columns] = vectors.reshape(-1, len(own.vectors), 2)
        places = points[:, None] + 2 * np.sinh(offsets / 2)  # the network gives long vectors on a compressed scale

        kept = _distinct(points, peaks.groups, self._apart, probabilities)
        names = [str(own.labels["kind"][kind]) for kind in kinds[kept].argmax(1).tolist()]
        xs, ys = points[kept].T.tolist()
        facts = xs, ys, probabilities[kept].tolist(), chances[kept], places[kept].tolist(), repeat(self.legend)
        return list(map(Detection, names, *facts))


def _softmax_each(logits: np.ndarray, legend: Legend) -> np.ndarray:
    chances = np.empty_like(logits)
    for span in legend.spans.values():
        powers = np.exp(logits[:, span] - logits[:, span].max(1, keepdims=True))
        chances[:, span] = powers / powers.sum(1, keepdims=True)
    return chances


def _distinct(points: np.ndarray, groups: np.ndarray, apart: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Likely peaks from left to right, less those that point at the same place as a likelier one."""
    order = np.argsort(points[:, 0])
    order = order[probabilities[order] > _FAINTEST]
    keep = np.ones(len(points), bool)
    for lag in range(1, len(order)):  # each peak with the next, then with the one after that, and so on
        a, b = order[:-lag], order[lag:]
        close = points[b, 0] - points[a, 0] < _SAME_PLACE
        if not close.any():
            break
        close &= (abs(points[b, 1] - points[a, 1]) < apart[groups[a]]) & (groups[a] == groups[b])
        keep[np.where(probabilities[a] < probabilities[b], a, b)[close]] = False
    return np.asarray(order[keep[order]])


@cache
def load_detector(path: Path = SHIPPED, task: str = PRINT) -> Detector:
    return Detector(path, task)
