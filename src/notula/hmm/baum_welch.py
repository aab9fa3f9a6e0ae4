"""Maximum-likelihood training: a start from k-means, then expectation and maximisation."""

import warnings
from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from notula.errors import UsageError
from notula.hmm.batch import Batch, checked_weights
from notula.hmm.model import HMM, Alignment

TOPOLOGIES = ("ergodic", "left-to-right")
MOST_STATES, MOST_GAUSSIANS = 256, 4096
_PSEUDO_COUNT = 1e-3  # of the old parameters; an empty state keeps them, and no allowed move becomes impossible
_CLUSTERED_FRAMES = 3000


def fit_hmm(
    sequences: Iterable[ArrayLike],
    n_states: int = 2,
    n_mixtures: int = 3,
    *,
    topology: str = "ergodic",
    sample_weight: ArrayLike | None = None,
    max_iter: int = 20,
    tol: float = 1e-2,
    variance_floor: float = 0.1,
    random_state: int | np.random.RandomState | None = 0,
) -> HMM:
    """Fit one model to a list of (frames, features) arrays. The settings are those of `HMMClassifier`."""
    batch = Batch.of(sequences)
    weights = checked_weights(sample_weight, len(batch.lengths))
    batch, weights = batch.select(weights > 0), weights[weights > 0]
    floor = least_variances(batch, variance_floor)
    model = initial(batch, weights, floor, (n_states, n_mixtures), topology, check_random_state(random_state))
    return baum_welch(model, batch, weights, floor, max_iter, tol)


def least_variances(batch: Batch, share: float) -> np.ndarray:
    if not 0 < share < np.inf:
        raise UsageError("variance_floor must be above zero")
    return share * batch.variances()


def initial(
    batch: Batch,
    weights: np.ndarray,
    floor: np.ndarray,
    shape: tuple[int, int],
    topology: str,
    rng: np.random.RandomState,
) -> HMM:
    """Ergodic states start as clusters, left-to-right ones as equal stretches of time. Gaussians are clusters."""
    states, mixtures = shape
    if topology not in TOPOLOGIES:
        raise UsageError(f"the topology must be {' or '.join(TOPOLOGIES)}, not {topology!r}")
    if not all(isinstance(size, Integral) and size > 0 for size in shape):
        raise UsageError("the numbers of states and of Gaussians must be whole and at least 1")
    if states > MOST_STATES or states * mixtures > MOST_GAUSSIANS:
        raise UsageError(f"a model may have at most {MOST_STATES} states and {MOST_GAUSSIANS} Gaussians in all")
    rows = rng.permutation(len(batch.terms))[: max(_CLUSTERED_FRAMES, 20 * states * mixtures)]
    unit = np.sqrt(floor)  # in proportion to each feature's spread
    points, masses = batch.frames[rows] / unit, batch.per_frame(weights)[rows]
    if topology == "ergodic":
        owners = _clusters(points, masses, states, rng)[0]
        start, transitions = np.ones(states), np.ones((states, states)) + states * np.eye(states)
    else:
        owners = batch.stages(states)[rows]
        start, transitions = np.eye(states)[0], np.eye(states, k=1) + 2 * np.eye(states)
    means, variances = np.empty((2, states, mixtures, len(floor)))
    for state in range(states):
        own = owners == state if state in owners else np.ones(len(owners), bool)
        means[state] = batch.centre + unit * _clusters(points[own], masses[own], mixtures, rng)[1]
        variances[state] = floor * np.maximum(points[own].var(0), 1)
    return HMM(normalised(start), normalised(transitions), np.full(shape, 1 / mixtures), means, variances)


def _clusters(
    points: np.ndarray, masses: np.ndarray, count: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's cluster, and the centres, which repeat if the points are too few."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # about repeated points
        found = KMeans(min(count, len(points)), max_iter=10, random_state=rng).fit(points, sample_weight=masses)
    return found.labels_, np.resize(found.cluster_centers_, (count, points.shape[1]))


def baum_welch(model: HMM, batch: Batch, weights: np.ndarray, floor: np.ndarray, max_iter: int, tol: float) -> HMM:
    """Iterate until the log-likelihood per frame gains less than `tol`."""
    previous = -np.inf
    for _ in range(max_iter):
        model, fit = reestimate(model, batch, weights, floor)
        if fit - previous < tol:
            break
        previous = fit
    return model


def reestimate(model: HMM, batch: Batch, weights: np.ndarray, floor: np.ndarray) -> tuple[HMM, float]:
    """One iteration: the better model, and the old one's log-likelihood per frame."""
    alignment = Alignment(model, batch)
    counts = alignment.counts(weights / weights.mean())
    frames = counts.frames[..., None] + _PSEUDO_COUNT
    shifts = counts.deviations / frames
    better = HMM(
        start=normalised(counts.start + _PSEUDO_COUNT * (model.start > 0)),
        transitions=normalised(counts.transitions + _PSEUDO_COUNT * (model.transitions > 0)),
        weights=normalised(frames[..., 0]),
        means=model.means + shifts,
        variances=np.maximum((counts.squares + _PSEUDO_COUNT * model.variances) / frames - shifts**2, floor),
    )
    return better, weights @ alignment.log_likelihoods / (weights @ batch.lengths)


def normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(-1, keepdims=True)
