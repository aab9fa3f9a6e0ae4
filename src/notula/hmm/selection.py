"""Choices made from the training data: what to hold out, and which topology suits."""

import numpy as np

from notula.hmm.batch import Batch

_STAGES = 4
_COURSE = 0.15
_FRAMES_PER_GAUSSIAN = 20


def hold_out(truth: np.ndarray, groups: np.ndarray, fraction: float, rng: np.random.RandomState) -> np.ndarray:
    """A mask of whole groups with about `fraction` of each class; empty if a class would miss from either side."""
    held = positions(truth, groups, rng) < fraction
    both_sides = len(np.unique(truth[held])) == len(np.unique(truth[~held])) == len(np.unique(truth))
    return held & both_sides


def positions(truth: np.ndarray, groups: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """A random place between 0 and 1 for each item's group, spread evenly within each class.

    Any range of places is then a stratified sample of whole groups. A group with several classes
    counts towards its rarest.
    """
    names, owners = np.unique(groups, return_inverse=True)
    rarity = np.argsort(np.argsort(np.bincount(truth), kind="stable"))
    strata = np.full(len(names), len(rarity))
    np.minimum.at(strata, owners, rarity[truth])
    places = np.empty(len(names))
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        places[members] = (np.arange(len(members)) + 0.5) / len(members)
    return places[owners]


def follows_a_course(batch: Batch, truth: np.ndarray) -> bool:
    """Whether the sequences of a class change alike from start to end, as words do and held vowels do not.

    They do if the quarter in which a frame lies explains enough of the variation within sequences, in the
    tenth of the features in which it explains most.
    """
    means = np.add.reduceat(batch.frames, batch.starts) / batch.lengths[:, None]
    changes = batch.frames - batch.per_frame(means)
    cells = batch.per_frame(truth) * _STAGES + batch.stages(_STAGES)
    sizes = np.maximum(np.bincount(cells), 1)
    explained = np.array([(np.bincount(cells, column) ** 2 / sizes).sum() for column in changes.T])
    shares = explained / ((changes**2).sum(0) + 1e-9 * len(changes) * batch.variances())
    return bool(np.quantile(shares, 0.9) - len(sizes) / len(changes) > _COURSE)


def usual_shape(topology: str, batch: Batch, classes: int) -> tuple[int, int]:
    """States and Gaussians: the paper's for a steady sound; for a word, as many as its frames can fill."""
    if topology == "ergodic":
        return 2, 3
    states = int(np.clip(np.median(batch.lengths) // 2, 2, 8))
    return states, int(np.clip(len(batch.terms) // (classes * states * _FRAMES_PER_GAUSSIAN), 1, 6))
