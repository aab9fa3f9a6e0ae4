"""Which groups a network learns from, and how often it meets each."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from notula.graphs.groups.design import TrainingOptions
from notula.graphs.groups.drawn import drawn_group
from notula.graphs.groups.extract import FEWEST_NODES, NoteGroup

_SHARES = (0.72, 0.08, 0.2)  # of annotated groups, single notes and made-up groups
_MADE_UP = 2000
_RARITY = 0.2  # a few patterns make most of the data, so the others are drawn more often


def fraction_of(groups: Sequence[NoteGroup], options: TrainingOptions) -> list[NoteGroup]:
    shuffled = np.random.default_rng(options.seed).permutation(len(groups))
    return [groups[i] for i in shuffled[: max(1, round(options.fraction * len(groups)))]]


def training_mix(
    groups: Sequence[NoteGroup], options: TrainingOptions, seed: int
) -> tuple[list[NoteGroup], np.ndarray]:
    """The groups with any supplement, and the chance of drawing each."""
    if not options.supplement:
        return list(groups), np.full(len(groups), 1 / len(groups))
    rng = np.random.default_rng(seed)
    kinds = (
        [group for group in groups if len(group.graph.nodes) >= FEWEST_NODES],
        [group for group in groups if len(group.graph.nodes) < FEWEST_NODES],
        [drawn_group(rng) for _ in range(_MADE_UP)],
    )
    chances = np.concatenate([share * _chances(kind) for share, kind in zip(_SHARES, kinds, strict=True) if kind])
    return [group for kind in kinds for group in kind], chances / chances.sum()


def _chances(groups: list[NoteGroup]) -> np.ndarray:
    sequences = [group.truth("stems").nodes for group in groups]
    alike = Counter(sequences)
    weights = np.array([alike[sequence] for sequence in sequences]) ** -_RARITY
    return weights / weights.sum()
