"""Where training starts: a model made from clusters of the frames, and the least variance that it may reach."""

import warnings
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from notula.errors import UsageError
from notula.hmm.batch import Batch
from notula.hmm.model import HMM, normalised

TOPOLOGIES = ("ergodic", "left-to-right")
MOST_STATES, MOST_GAUSSIANS = 256, 4096
_CLUSTERED_FRAMES = 3000
_FLOOR_SHARE = 0.1  # of the tightest cluster's variance
_TELLING_FRAMES = 10  # a smaller cluster may be tight by chance
_TIGHTEST = 1e-9  # of a feature's whole variance; under it, the squares of the frames run out of digits
_FLAT_SHARE = 0.01  # of the whole variance, for a feature that varies in no cluster, such as a count
_TRIES = 4  # of k-means, where the clusters also set the floor


class _Sample(NamedTuple):
    """Some of the frames, less the batch's centre and in units of their spread."""

    points: np.ndarray
    masses: np.ndarray

    def select(self, chosen: np.ndarray) -> "_Sample":
        return _Sample(self.points[chosen], self.masses[chosen])


def least_variances(batch: Batch, share: float | None) -> np.ndarray | None:
    """The floor that the setting `variance_floor` asks for; None leaves it to the clusters."""
    if share is None:
        return None
    if not 0 < share < np.inf:
        raise UsageError("variance_floor must be above zero")
    return share * batch.variances()


def initial(
    batch: Batch,
    weights: np.ndarray,
    floor: np.ndarray | None,
    shape: tuple[int, int],
    topology: str,
    rng: np.random.RandomState,
    *,
    spread: np.ndarray,
    means: ArrayLike | None = None,
) -> tuple[HMM, np.ndarray]:
    """The first model and its floor.

    `spread` is each feature's variance in all the data. `means` are the states' or the Gaussians', if they are known.
    Ergodic states start as clusters, left-to-right ones as equal stretches of time. Gaussians are clusters.
    """
    _check_shape(shape, topology)
    states, mixtures = shape
    rows = rng.permutation(len(batch.terms))[: max(_CLUSTERED_FRAMES, 20 * states * mixtures)]
    unit = np.sqrt(spread)
    sample = _Sample(batch.frames[rows] / unit, batch.per_frame(weights)[rows])
    tries = _TRIES if floor is None else 1

    given = None if means is None else (_checked_means(means, shape, len(unit)) - batch.centre) / unit
    if given is not None:
        owners = _nearest(sample.points, given.reshape(-1, len(unit))) // given.shape[1]
    elif topology == "ergodic":
        owners = _clusters(sample, states, rng, tries)[0]
    else:
        owners = batch.stages(states)[rows]

    centres, spreads = np.empty((2, states, mixtures, len(unit)))
    clusters = []
    for state in range(states):
        own = sample.select(owners == state) if state in owners else sample
        if given is not None and given.shape[1] == mixtures:
            members, centres[state] = _nearest(own.points, given[state]), given[state]
        else:
            members, centres[state] = _clusters(own, mixtures, rng, tries)
            if given is not None:
                centres[state] += given[state] - own.points.mean(0)
        spreads[state] = own.points.var(0)
        clusters += [own.points[members == member] for member in np.unique(members)]

    if floor is None:
        floor = unit**2 * _floor_of(clusters)
    variances = np.maximum(unit**2 * spreads, floor)
    evenly = np.full(shape, 1 / mixtures)
    return HMM(*_first_moves(states, topology), evenly, batch.centre + unit * centres, variances), floor


def _check_shape(shape: tuple[int, int], topology: str) -> None:
    if topology not in TOPOLOGIES:
        raise UsageError(f"the topology must be {' or '.join(TOPOLOGIES)}, not {topology!r}")
    if np.ndim(shape[0]):
        raise UsageError("the number of states must be one number; give the sequences' lengths as lengths=...")
    if not all(isinstance(size, Integral) and size > 0 for size in shape):
        raise UsageError("the numbers of states and of Gaussians must be whole and at least 1")
    if shape[0] > MOST_STATES or shape[0] * shape[1] > MOST_GAUSSIANS:
        raise UsageError(f"a model may have at most {MOST_STATES} states and {MOST_GAUSSIANS} Gaussians in all")


def _checked_means(means: ArrayLike, shape: tuple[int, int], features: int) -> np.ndarray:
    """In the shape (states, 1 or mixtures, features)."""
    array, states = np.asarray(means, np.float64), shape[0]
    allowed = [(states, features), (*shape, features), *([(states,)] if features == 1 else [])]
    if array.shape not in allowed or not np.isfinite(array).all():
        raise UsageError(f"means_init must be finite, with the shape {allowed[0]} or {allowed[1]}, not {array.shape}")
    return array.reshape(states, -1, features)


def _first_moves(states: int, topology: str) -> tuple[np.ndarray, np.ndarray]:
    """The start and the transitions, both with a leaning to stay."""
    if topology == "ergodic":
        return np.full(states, 1 / states), normalised(np.ones((states, states)) + states * np.eye(states))
    return np.eye(states)[0], normalised(np.eye(states, k=1) + 2 * np.eye(states))


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return ((centres**2).sum(1) - 2 * points @ centres.T).argmin(1)


def _clusters(sample: _Sample, count: int, rng: np.random.RandomState, tries: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's cluster, and the centres, which repeat if the points are too few.

    In units of the whole spread, a feature that parts the clusters counts no more than one that is only noise.
    So further tries weigh each feature by how far it is from one bell curve, and the tightest result is kept.
    """
    points, masses = sample
    best, tightest = np.zeros(len(points), int), np.inf
    for attempt in range(tries):
        scale = _lumpiness(points, count) if attempt % 2 else 1
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # about repeated points
            means = KMeans(min(count, len(points)), max_iter=10, random_state=rng)
            members = means.fit(points * scale, sample_weight=masses).labels_
        centres = means.cluster_centers_ / scale
        volume = np.log(((points - centres[members]) ** 2).mean(0) + _TIGHTEST).sum()
        if volume < tightest:
            best, best_centres, tightest = members, centres, volume
        if count == 1:
            break
    return best, np.resize(best_centres, (count, points.shape[1]))


def _lumpiness(points: np.ndarray, count: int) -> np.ndarray:
    """For each feature, one over the typical gap between sorted values. Tight lumps far apart make it large."""
    cuts = np.quantile(points, np.linspace(0, 1, 8 * count + 1), axis=0)
    gaps = np.median(np.diff(cuts, axis=0), axis=0)
    return 1 / np.where(gaps > _TIGHTEST, gaps, 1)


def _floor_of(clusters: list[np.ndarray]) -> np.ndarray:
    """Far under every real cluster, so that it stops only a Gaussian that is closing in on a few frames."""
    telling = [cluster.var(0) for cluster in clusters if len(cluster) >= _TELLING_FRAMES]
    if not telling:
        return np.full(clusters[0].shape[1], _FLOOR_SHARE)
    tightest = np.where(np.array(telling) > _TIGHTEST, telling, np.inf).min(0)
    return np.where(np.isfinite(tightest), _FLOOR_SHARE * tightest, _FLAT_SHARE)
