"""Training a screener, with its probabilities calibrated on speakers that its experts did not hear."""

from dataclasses import asdict, dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from notula import __version__
from notula.errors import InputError
from notula.hmm.batch import Batch
from notula.hmm.calibration import calibrate
from notula.hmm.classifier import HMMClassifier
from notula.hmm.selection import follows_a_course, positions
from notula.voice.corpus import Corpus, Progress
from notula.voice.measurement import FEWEST_FRAMES
from notula.voice.screener import QUANTILES, Experts, Panel, Regression, Screener, terms

FOLDS = 5
_ENOUGH_FRAMES = 12
_VARIANCE_FLOOR = 0.1  # of each feature's variance; a tighter Gaussian would learn one speaker


@dataclass(frozen=True)
class Settings:
    criterion: str | None = None  # None takes MDM for held sounds and MMI for words
    states: int | None = None
    gaussians: int | None = None
    topology: str = "auto"
    hmm_only: bool = False
    seed: int = 0
    words: bool | None = None  # whether the recordings are words and not held sounds; None leaves it to the data


def settled(settings: Settings, corpus: Corpus) -> Settings:
    """With the open choices made from the training data, once, so that all folds agree."""
    words = settings.words
    if words is None:
        words = follows_a_course(Batch.of(corpus.sequences(corpus.rates[-1], words=True)), corpus.truth)
    topology = ("left-to-right" if words else "ergodic") if settings.topology == "auto" else settings.topology
    criterion = settings.criterion or ("mmi" if words else "mdm")
    hmm_only = settings.hmm_only or words  # the profile describes a held sound
    return replace(settings, criterion=criterion, topology=topology, hmm_only=hmm_only, words=words)


def train(corpus: Corpus, settings: Settings | None = None, progress: Progress | None = None) -> Screener:
    corpus.check_speakers(2)
    settings = settled(settings or Settings(), corpus)
    panels = {}
    for rate in corpus.rates:
        panels[rate] = fit_panel(corpus, rate, settings)[0]
        if progress:
            progress(len(panels), len(corpus.rates))
    # A fifth of a second is a whole word, but too little of a vowel that others held for seconds.
    usual = np.median([len(sequence) for sequence in corpus.sequences(corpus.rates[0], words=True)])
    recipe = {"notula": __version__, **asdict(settings), "recordings": len(corpus.recordings)}
    return Screener(corpus.classes, panels, int(np.clip(usual // 5, FEWEST_FRAMES, _ENOUGH_FRAMES)), recipe)


def fit_panel(corpus: Corpus, rate: int, settings: Settings) -> tuple[Panel, np.ndarray]:
    """The panel, and each recording's log probabilities from experts trained without its speaker."""
    settings = settled(settings, corpus)
    folds = _folds(corpus, settings.seed)
    unheard = np.empty((1 if settings.hmm_only else 2, len(folds), len(corpus.classes)))
    for fold in np.unique(folds):
        experts = _fit_experts(corpus.select(folds != fold), rate, settings)
        unheard[:, folds == fold] = experts.scores(corpus.select(folds == fold).measurements(rate))
    # Offsets fitted to a few speakers would follow their habits, not the classes.
    fusion = calibrate(unheard, corpus.truth, corpus.weights, trust=2 / len(set(corpus.speakers)))[0]
    return Panel(_fit_experts(corpus, rate, settings), fusion), fusion.log_probabilities(unheard)


def fit_classifier(corpus: Corpus, rate: int, settings: Settings) -> HMMClassifier:
    """The HMMs alone. The settings must be `settled`."""
    classifier = HMMClassifier(
        settings.states,
        settings.gaussians,
        topology=settings.topology,
        criterion=str(settings.criterion),
        variance_floor=_VARIANCE_FLOOR,
        random_state=settings.seed,
    )
    return classifier.fit(corpus.sequences(rate, bool(settings.words)), corpus.truth, corpus.weights, corpus.speakers)


def _fit_regression(corpus: Corpus, rate: int) -> Regression:
    profiles = np.array([measurement.profile for measurement in corpus.measurements(rate)])
    known = np.where(np.isnan(profiles).all(0), 0, profiles)
    quantiles = np.nanquantile(known, QUANTILES, axis=0).T
    # The measures are many and alike: few speakers can tell only their common trend, more can weigh them apart.
    freedom = min(len(set(corpus.speakers)) / 5000, 0.2)
    fitted = LogisticRegression(C=freedom, max_iter=1000).fit(terms(profiles, quantiles), corpus.truth, corpus.weights)
    weights, offsets = fitted.coef_, fitted.intercept_
    if len(weights) == 1:  # for two classes scikit-learn keeps the second's scores only
        weights, offsets = np.vstack([-weights, weights]) / 2, np.hstack([-offsets, offsets]) / 2
    return Regression(quantiles, weights.T, offsets)


def _fit_experts(corpus: Corpus, rate: int, settings: Settings) -> Experts:
    classifier = fit_classifier(corpus, rate, settings)
    regression = None if settings.hmm_only else _fit_regression(corpus, rate)
    return Experts(classifier.models_, classifier.calibration_, regression, bool(settings.words))


def _folds(corpus: Corpus, seed: int) -> np.ndarray:
    """Whole speakers, such that every class remains when any one fold is taken away."""
    truth, speakers, rng = corpus.truth, corpus.speakers, np.random.RandomState(seed)
    for _ in range(20):
        folds = (positions(truth, speakers, rng) * FOLDS).astype(int)
        if all(len(np.unique(folds[truth == label])) > 1 for label in np.unique(truth)):
            return folds
    raise InputError(corpus.table, "too few speakers in some class to hold any out")
