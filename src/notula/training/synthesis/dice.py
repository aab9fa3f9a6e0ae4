"""Random choices, in the words that the synthesiser thinks in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

Option = TypeVar("Option")


class Dice:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def between(self, low: float, high: float) -> float:
        return float(low + (high - low) * self.rng.random())

    def count(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self.rng.integers(len(options)))]

    def weighted(self, weights: Mapping[Option, float]) -> Option:
        edges = np.cumsum(list(weights.values()))
        return list(weights)[int(np.searchsorted(edges, self.rng.random() * edges[-1], "right"))]

    def some(self, options: Iterable[Option], share: float) -> list[Option]:
        return [option for option in options if self.chance(share)]
