"""What the detector says about a page. From here on, lengths are in staff spaces."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE, STRIDE, Label
from notula.reader.geometry import Area, Point

CELL = STRIDE / SPACE  # the side of a dense map's cell
_FAINTEST_LINE = -2.5  # the logit at which a line map begins to count


class Legend:
    """Where each attribute's labels and each vector lie in a model's output."""

    def __init__(self, attributes: Mapping[str, Sequence[Label]], vectors: Sequence[str]) -> None:
        self.labels = {name: list(labels) for name, labels in attributes.items()}
        self.vectors = {name: i for i, name in enumerate(vectors)}
        self.spans: dict[str, slice] = {}
        self.columns: dict[tuple[str, Label], int] = {}
        self.width = 0
        for name, labels in attributes.items():
            self.spans[name] = slice(self.width, self.width + len(labels))
            self.columns |= {(name, label): column for column, label in enumerate(labels, self.width)}
            self.width += len(labels)


@dataclass(eq=False, slots=True)
class Detection:
    kind: str  # the likeliest
    x: float
    y: float
    probability: float  # that there is a symbol here at all
    chances: np.ndarray  # of each label of each attribute
    places: list[list[float]]  # where each vector ends
    legend: Legend

    def chance(self, attribute: str, *labels: Label) -> float:
        """That it has one of these labels."""
        total = 0.0
        for label in labels:  # this is asked many thousand times a page, and a generator would take twice as long
            total += self.chances.item(self.legend.columns[attribute, label])
        return total

    def chances_of(self, attribute: str, labels: Iterable[Label]) -> np.ndarray:
        return np.asarray(self.chances[[self.legend.columns[attribute, label] for label in labels]])

    def spread(self, attribute: str) -> np.ndarray:
        """The chances of all the attribute's labels."""
        return self.chances[self.legend.spans[attribute]]

    def best(self, attribute: str) -> Any:
        return self.legend.labels[attribute][self.chances[self.legend.spans[attribute]].argmax()]

    def place(self, vector: str) -> Point:
        return Point(*self.places[self.legend.vectors[vector]])

    @property
    def area(self) -> Area:
        left, top = self.places[self.legend.vectors["top_left"]]
        right, bottom = self.places[self.legend.vectors["bottom_right"]]
        return Area(min(left, self.x), min(top, self.y), max(right, self.x), max(bottom, self.y))

    @property
    def detected(self) -> tuple[str, float, float, float, np.ndarray, list[list[float]], Legend]:
        """These fields, for making a symbol that knows more."""
        return self.kind, self.x, self.y, self.probability, self.chances, self.places, self.legend


@dataclass(eq=False, slots=True)
class StaffSymbol(Detection):
    step: int  # lines and spaces above its staff's middle line
    step_risk: float  # that this is wrong
    height: float  # above that line, in the staff's own spaces


@dataclass
class DetectorOutput:
    symbols: list[Detection]  # from left to right
    maps: dict[str, np.ndarray]  # logits
    staff_size: np.ndarray  # log of the staff space, relative to the usual one
    nodes: list[Detection] = field(default_factory=list)  # of MuNG classes
    _widened: dict[str, np.ndarray] = field(default_factory=dict)

    def widened(self, name: str) -> np.ndarray:
        """A line map from 0 to 1, thickened so that a path need not hit it exactly."""
        if name not in self._widened:
            self._widened[name] = (1 - cv2.dilate(self.maps[name], np.ones((3, 1))) / _FAINTEST_LINE).clip(0, 1)
        return self._widened[name]

    def window(self, name: str, area: Area) -> np.ndarray:
        left, top, right, bottom = (max(0, int(value / CELL)) for value in area)
        return self.maps[name][top : bottom + 1, left : right + 1]


def log_odds(probability: float, limit: float = 9.0) -> float:
    return max(-limit, min(limit, math.log((probability + 1e-9) / (1 + 1e-6 - min(probability, 1.0)))))
