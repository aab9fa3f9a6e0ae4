"""Fitting the regressions on profiles: for clean recordings, and for each condition of the copies."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from notula.hmm.calibration import Calibration
from notula.voice.conditions import Condition, ConditionExperts
from notula.voice.corpus import Corpus
from notula.voice.quality import voice_size
from notula.voice.regression import Regression, quantiles_of, terms

_OTHER_CONDITIONS = 0.3  # their weight in one condition's regression, all together; they steady it
_GATE_FREEDOM = 0.3  # scikit-learn's C; the copies differ plainly, so their regression needs less restraint
# How much more often than the other conditions these are expected, before a recording is heard.
_EXPECTED = {Condition.CLEAN: 4, Condition.COMPRESSED: 2, Condition.HEAVILY_COMPRESSED: 2}


def fit_regression(corpus: Corpus, rate: int) -> Regression:
    profiles = np.array([measurement.profile for measurement in corpus.measurements(rate)])[:, : voice_size(rate)]
    quantiles = quantiles_of(profiles)
    return Regression(quantiles, *_logistic(terms(profiles, quantiles), corpus.truth, corpus.weights, _freedom(corpus)))


def fit_conditions(corpus: Corpus, rate: int, calibration: Calibration) -> ConditionExperts:
    """`calibration` is that of the clean regression. These are held back as much, and so need the same."""
    profiles, conditions, owners = profiles_with_copies(corpus, rate)
    names = [name for name in Condition if name in conditions]
    kinds = np.array([names.index(condition) for condition in conditions])
    quantiles = quantiles_of(profiles)
    values, truth = terms(profiles, quantiles), corpus.truth[owners]
    # Each condition weighs as much as the corpus, however many copies it has.
    masses = corpus.weights[owners]
    masses *= len(corpus.recordings) / np.bincount(kinds, masses)[kinds]

    weights, offsets = [], []
    for kind in range(1, len(names)):
        shares = masses * np.where(kinds == kind, 1, _OTHER_CONDITIONS / (len(names) - 1))
        found = _logistic(values, truth, shares / (1 + _OTHER_CONDITIONS), _freedom(corpus))
        weights.append(calibration.slopes * found[0])
        offsets.append(calibration.slopes * found[1] + calibration.offsets)
    gate_weights, gate_offsets = _logistic(values, kinds, masses, _GATE_FREEDOM)
    gate_offsets += np.log([_EXPECTED.get(name, 1) for name in names])
    return ConditionExperts(names, quantiles, gate_weights, gate_offsets, np.array(weights), np.array(offsets))


def profiles_with_copies(corpus: Corpus, rate: int) -> tuple[np.ndarray, list[Condition], np.ndarray]:
    """The profiles, the condition of each, and the index of the recording that each comes from."""
    rows = []
    for number, recording in enumerate(corpus.recordings):
        rows.append((recording.measurements[rate].profile, Condition.CLEAN, number))
        copies = [copy for copy in recording.copies or [] if rate in copy.profiles]
        rows += [(copy.profiles[rate], copy.condition, number) for copy in copies]
    profiles, conditions, owners = zip(*rows, strict=True)
    return np.array(profiles), list(conditions), np.array(owners)


def _freedom(corpus: Corpus) -> float:
    """The measures are many and alike: few speakers can tell only their common trend, more can weigh them apart."""
    return min(len(set(corpus.speakers)) / 5000, 0.2)


def _logistic(
    values: np.ndarray, truth: np.ndarray, weights: np.ndarray, freedom: float
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, of shape (terms, classes), and the offsets."""
    fitted = LogisticRegression(C=freedom, max_iter=1000, tol=5e-4).fit(values.astype(np.float32), truth, weights)
    slopes, offsets = fitted.coef_.astype(float), fitted.intercept_.astype(float)
    if len(slopes) == 1:  # for two classes scikit-learn keeps the second's scores only
        slopes, offsets = np.vstack([-slopes, slopes]) / 2, np.hstack([-offsets, offsets]) / 2
    return slopes.T, offsets
