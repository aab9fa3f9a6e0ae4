"""Training a screener, with its probabilities calibrated on speakers that its experts did not hear."""

from dataclasses import asdict, dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from notula import __version__
from notula.errors import InputError
from notula.hmm.calibration import calibrate
from notula.hmm.classifier import HMMClassifier
from notula.hmm.selection import positions
from notula.voice.corpus import Corpus, Progress
from notula.voice.measurement import FEWEST_FRAMES
from notula.voice.screener import Experts, Panel, Regression, Screener

FOLDS = 5
_FREEDOM = 0.05  # scikit-learn's C; the measures are many and alike, and speakers are few
_ENOUGH_FRAMES = 12


@dataclass(frozen=True)
class Settings:
    criterion: str = "mmi"
    states: int | None = None
    gaussians: int | None = None
    topology: str = "auto"
    hmm_only: bool = False
    seed: int = 0


def train(corpus: Corpus, settings: Settings | None = None, progress: Progress | None = None) -> Screener:
    settings = settings or Settings()
    corpus.check_speakers(2)
    panels = {}
    for rate in corpus.rates:
        panels[rate] = fit_panel(corpus, rate, settings)[0]
        if progress:
            progress(len(panels), len(corpus.rates))
    # A fifth of a second is a whole word, but too little of a vowel that others held for seconds.
    usual = np.median([len(measurement.sequence) for measurement in corpus.measurements(corpus.rates[0])])
    recipe = {"notula": __version__, **asdict(settings), "recordings": len(corpus.recordings)}
    return Screener(corpus.classes, panels, int(np.clip(usual // 5, FEWEST_FRAMES, _ENOUGH_FRAMES)), recipe)


def fit_panel(corpus: Corpus, rate: int, settings: Settings) -> tuple[Panel, np.ndarray]:
    """The panel, and each recording's log probabilities from experts trained without its speaker."""
    folds = _folds(corpus, settings.seed)
    unheard = np.empty((1 if settings.hmm_only else 2, len(folds), len(corpus.classes)))
    for fold in np.unique(folds):
        experts = _fit_experts(corpus.select(folds != fold), rate, settings)
        unheard[:, folds == fold] = experts.scores(corpus.select(folds == fold).measurements(rate))
    fusion = calibrate(unheard, corpus.truth, corpus.weights)[0]
    return Panel(_fit_experts(corpus, rate, settings), fusion), fusion.log_probabilities(unheard)


def fit_classifier(corpus: Corpus, rate: int, settings: Settings) -> HMMClassifier:
    classifier = HMMClassifier(
        settings.states,
        settings.gaussians,
        topology=settings.topology,
        criterion=settings.criterion,
        random_state=settings.seed,
    )
    sequences = [measurement.sequence for measurement in corpus.measurements(rate)]
    return classifier.fit(sequences, corpus.truth, corpus.weights, corpus.speakers)


def fit_regression(values: np.ndarray, corpus: Corpus, freedom: float = _FREEDOM) -> Regression:
    known = np.ma.masked_invalid(values)
    centre, spread = known.mean(0).filled(0), known.std(0).filled(0)
    blank = Regression(centre, np.where(spread > 1e-6, spread, 1), np.empty(0), np.empty(0))
    fitted = LogisticRegression(C=freedom, max_iter=1000).fit(blank.standardised(values), corpus.truth, corpus.weights)
    weights, offsets = fitted.coef_, fitted.intercept_
    if len(weights) == 1:  # for two classes scikit-learn keeps the second's scores only
        weights, offsets = np.vstack([-weights, weights]) / 2, np.hstack([-offsets, offsets]) / 2
    return blank._replace(weights=weights.T, offsets=offsets)


def _fit_experts(corpus: Corpus, rate: int, settings: Settings) -> Experts:
    classifier = fit_classifier(corpus, rate, settings)
    profiles = np.array([measurement.profile for measurement in corpus.measurements(rate)])
    return Experts(
        classifier.models_, classifier.calibration_, None if settings.hmm_only else fit_regression(profiles, corpus)
    )


def _folds(corpus: Corpus, seed: int) -> np.ndarray:
    """Whole speakers, such that every class remains when any one fold is taken away."""
    truth, speakers, rng = corpus.truth, corpus.speakers, np.random.RandomState(seed)
    for _ in range(20):
        folds = (positions(truth, speakers, rng) * FOLDS).astype(int)
        if all(len(np.unique(folds[truth == label])) > 1 for label in np.unique(truth)):
            return folds
    raise InputError(corpus.table, "too few speakers in some class to hold any out")
