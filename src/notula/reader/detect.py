"""Stage 3: find the symbols on a normalised page. From here on, lengths are in staff spaces."""

import json
import math
import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

from notula.errors import InputError
from notula.notation.vocabulary import MODEL_FORMAT, NODE, PRINTED, SPACE, STACKED, STRIDE, Label, Vocabulary, places_in

SHIPPED = Path(__file__).parent.parent / "models" / "printed-int8.onnx"
TRAINABLE = SHIPPED.with_name("printed.onnx")  # the same detector in floating point
PRINT = "printed-symbols"
CELL = STRIDE / SPACE  # the side of a dense map's cell
FAINTEST = 0.12  # less probable symbols are not even candidates
_MOST_PIXELS = 5_000_000  # in one pass of the network
_OVERLAP = 192
_SAME_PLACE, _SAME_LEVEL = 0.55, 0.24
_NEVER = -30.0  # the logit of a map that a model lacks


class Legend:
    """Where each attribute's labels and each vector lie in a model's output."""

    def __init__(self, attributes: dict[str, Any], vectors: Any) -> None:
        self.labels: dict[str, list[Label]] = {name: list(labels) for name, labels in attributes.items()}
        ends = np.cumsum([len(labels) for labels in self.labels.values()]).tolist()
        self.spans = {
            name: slice(end - len(self.labels[name]), end) for name, end in zip(self.labels, ends, strict=True)
        }
        self.columns = {
            (name, label): span.start + i
            for name, span in self.spans.items()
            for i, label in enumerate(self.labels[name])
        }
        self.vectors = {name: i for i, name in enumerate(vectors)}
        self.width: int = ends[-1]


@dataclass(eq=False, slots=True)
class Detection:
    kind: str
    x: float
    y: float
    probability: float  # that there is a symbol here at all
    chances: np.ndarray
    places: list[list[float]]
    legend: Legend
    # Filled in by the layout.
    staff: int = -1  # within its system
    step: int = 0
    step_risk: float = 0.0
    height: float = 0.0  # above its staff's middle line
    column: float = 0.0  # x, corrected so that what sounds together lines up
    claimed: bool = False  # linked to a note

    def chance(self, name: str, *labels: Label) -> float:
        return sum(self.chances.item(self.legend.columns[name, label]) for label in labels)

    def spread(self, name: str) -> np.ndarray:
        return self.chances[self.legend.spans[name]]

    def best(self, name: str) -> Any:
        return self.legend.labels[name][self.spread(name).argmax()]

    def place(self, name: str) -> list[float]:
        return self.places[self.legend.vectors[name]]

    @property
    def box(self) -> tuple[float, float, float, float]:
        (left, top), (right, bottom) = self.place("top_left"), self.place("bottom_right")
        return min(left, self.x), min(top, self.y), max(right, self.x), max(bottom, self.y)


@dataclass
class Findings:
    detections: list[Detection]
    maps: dict[str, np.ndarray]  # logits
    staff_size: np.ndarray  # log of the staff space, relative to the usual one
    nodes: list[Detection] = field(default_factory=list)  # of MuNG classes
    _widened: dict[str, np.ndarray] = field(default_factory=dict)

    def widened(self, name: str) -> np.ndarray:
        """A line map from 0 to 1, thickened so that a path need not hit it exactly."""
        if name not in self._widened:
            self._widened[name] = (cv2.dilate(self.maps[name], np.ones((3, 1))) / 2.5 + 1).clip(0, 1)
        return self._widened[name]

    def window(self, name: str, left: float, top: float, right: float, bottom: float) -> np.ndarray:
        a, b, c, d = (max(0, int(value / CELL)) for value in (left, top, right, bottom))
        return self.maps[name][b : d + 1, a : c + 1]


def log_odds(probability: float, limit: float = 9.0) -> float:
    return max(-limit, min(limit, math.log((probability + 1e-9) / (1 + 1e-6 - min(probability, 1.0)))))


def open_session(path: Path, threads: int = 0) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads or int(os.environ.get("NOTULA_THREADS", "0"))
    options.enable_mem_pattern = False  # inputs differ in size, so a plan would never be reused
    options.enable_cpu_mem_arena = False  # an arena would keep the memory of the largest page
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def open_model(path: Path, task: str, threads: int = 0) -> tuple[Any, dict[str, Any]]:
    """A session and the card of a model that was made for this task."""
    if not path.is_file():
        raise InputError(path, "no such file")
    try:
        session = open_session(path, threads)
        card = json.loads(session.get_modelmeta().custom_metadata_map["notula"])
    except Exception:  # onnxruntime's errors share no base class
        raise InputError(path, "not a Notula model") from None
    if card["format"] > MODEL_FORMAT:
        raise InputError(path, "the model needs a newer Notula")
    if card["task"] != task:
        raise InputError(path, f"the model is for {card['task']}, not for {task}")
    return session, card


class Detector:
    """A model of any age. What it finds is given in today's vocabulary, with chance 0 for all that it lacks."""

    def __init__(self, path: Path, task: str = PRINT) -> None:
        self.session, self.card = open_model(path, task)
        self.own = own = Vocabulary.from_card(self.card)
        self.own_legend = Legend(own.attributes, own.vectors)
        today = PRINTED.extended(own)
        self.legend = Legend(today.attributes, today.vectors)
        self.label_columns = places_in(today.labels, own.labels)
        self.vector_columns = places_in(today.vectors, own.vectors)
        self.in_group = np.array([[kind in kinds for kind in own.attributes["kind"]] for kinds in own.groups.values()])
        self.apart = np.array([_SAME_LEVEL if group in STACKED else _SAME_PLACE for group in own.groups])

    def _run(self, ink: np.ndarray) -> list[np.ndarray]:
        """The network's outputs. A very large page goes in overlapping bands, to bound the memory."""
        band = max(512, _MOST_PIXELS // ink.shape[1] // 16 * 16)
        parts = []
        for top in range(0, len(ink), band):
            start = max(0, top - _OVERLAP)
            cells, heat, rows, maps = self.session.run(None, {"image": ink[None, None, start : top + band + _OVERLAP]})
            cells[:, 2] += start // STRIDE
            own = (top <= cells[:, 2] * STRIDE) & (cells[:, 2] * STRIDE < top + band)
            parts.append(
                (cells[own], heat[own], rows[own], maps[:, :, (top - start) // STRIDE :][:, :, : band // STRIDE])
            )
        return [
            np.concatenate(arrays, axis) for arrays, axis in zip(zip(*parts, strict=True), (0, 0, 0, 2), strict=True)
        ]

    def __call__(self, ink: np.ndarray) -> Findings:
        cells, heat, rows, maps = self._run(ink)
        legend = self.own_legend
        for span in legend.spans.values():
            powers = np.exp(rows[:, span] - rows[:, span].max(1, keepdims=True))
            rows[:, span] = powers / powers.sum(1, keepdims=True)
        kinds = rows[:, legend.spans["kind"]]
        kinds *= self.in_group[cells[:, 1]]
        # Two opinions on whether anything is there: the heat map's and the describer's.
        present = kinds.sum(1).clip(1e-4, 1 - 1e-4)
        kinds /= np.maximum(kinds.sum(1, keepdims=True), 1e-9)
        probability = 1 / (1 + np.exp(-(1.5 * (heat + 0.3) + 0.5 * np.log(present / (1 - present)))))
        points = (cells[:, [3, 2]] + 0.5 + rows[:, legend.width : legend.width + 2]) * CELL
        chances = np.zeros((len(rows), self.legend.width), rows.dtype)
        chances[:, self.label_columns] = rows[:, : legend.width]
        offsets = np.zeros((len(rows), len(self.legend.vectors), 2), rows.dtype)
        offsets[:, self.vector_columns] = rows[:, legend.width + 2 :].reshape(-1, len(legend.vectors), 2)
        places = points[:, None] + 2 * np.sinh(offsets / 2)
        names = legend.labels["kind"]
        found = [
            Detection(
                str(names[kinds[i].argmax()]),
                *points[i].tolist(),
                probability.item(i),
                chances[i],
                places[i].tolist(),
                self.legend,
            )  # type: ignore[call-arg]
            for i in _distinct(points, cells[:, 1], self.apart, probability)
        ]
        symbols, nodes = ([d for d in found if d.kind.startswith(NODE) == wanted] for wanted in (False, True))
        *own_maps, staff_size = maps[0]
        named = dict.fromkeys(PRINTED.maps, np.full_like(staff_size, _NEVER))
        return Findings(symbols, named | dict(zip(self.own.maps, own_maps, strict=True)), staff_size, nodes)


def _distinct(points: np.ndarray, groups: np.ndarray, apart: np.ndarray, probability: np.ndarray) -> list[int]:
    """Likely peaks from left to right, less those that point at the same place as a likelier one."""
    order = np.argsort(points[:, 0])
    order = order[probability[order] > FAINTEST]
    keep = np.ones(len(points), bool)
    for lag in range(1, len(order)):
        a, b = order[:-lag], order[lag:]
        close = points[b, 0] - points[a, 0] < _SAME_PLACE
        if not close.any():
            break
        close &= (abs(points[b, 1] - points[a, 1]) < apart[groups[a]]) & (groups[a] == groups[b])
        keep[np.where(probability[a] < probability[b], a, b)[close]] = False
    return list(order[keep[order]])


@cache
def load_detector(path: Path = SHIPPED, task: str = PRINT) -> Detector:
    return Detector(path, task)
