"""Choices made from the training data: what to hold out, and which topology suits."""

import numpy as np

from notula.hmm.batch import Batch

_STAGES = 4
_COURSE = 0.045  # held vowels give about 0, spoken digits 0.05 to 0.2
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
    """Whether each class changes in a way of its own from start to end, as words do and held vowels do not."""
    return _course_share(batch, truth) > _COURSE


def _course_share(batch: Batch, truth: np.ndarray) -> float:
    """How much more of the variation within sequences a frame's quarter explains once its class is known.

    The share is that of the tenth of the features in which it is largest, less what chance would give.
    """
    means = np.add.reduceat(batch.frames, batch.starts) / batch.lengths[:, None]
    changes = batch.frames - batch.per_frame(means)
    stages = batch.stages(_STAGES)

    def explained(cells: np.ndarray) -> np.ndarray:
        sizes = np.maximum(np.bincount(cells), 1)
        return np.array([(np.bincount(cells, column) ** 2 / sizes).sum() for column in changes.T])

    gains = explained(batch.per_frame(truth) * _STAGES + stages) - explained(stages)
    shares = gains / ((changes**2).sum(0) + 1e-9 * len(changes) * batch.variances())
    return float(np.quantile(shares, 0.9) - truth.max() / len(truth) / 2)


def usual_shape(topology: str, batch: Batch, classes: int) -> tuple[int, int]:
    """States and Gaussians: the paper's for a steady sound; for a word, as many as its frames can fill."""
    if topology == "ergodic":
        return 2, 3
    states = int(np.clip(np.median(batch.lengths) // 2, 2, 8))
    return states, int(np.clip(len(batch.terms) // (classes * states * _FRAMES_PER_GAUSSIAN), 1, 6))
