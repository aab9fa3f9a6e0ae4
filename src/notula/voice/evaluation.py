"""The paper's experiment on a corpus: every architecture and criterion, and the default, on the same splits."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from notula.errors import UsageError
from notula.hmm.criteria import CRITERIA
from notula.hmm.threads import one_thread
from notula.voice import metrics
from notula.voice.corpus import Corpus, Progress
from notula.voice.labels import positive_class
from notula.voice.training import Settings, fit_classifier, fit_panel, settled, with_copies

DEFAULT, DEMOGRAPHICS = "default", "age and sex"
STATES, GAUSSIANS = (2, 3, 5, 10), (2, 3, 4)
_RESAMPLES = 1000

# Trains on the first corpus. Gives log probabilities for both, and the learning curve if there is one.
System = Callable[[Corpus, Corpus], tuple[np.ndarray, np.ndarray, np.ndarray | None]]


@dataclass
class Result:
    """One system's results, with an entry for each split."""

    scores: list[np.ndarray] = field(default_factory=list)  # of the test recordings
    aucs: list[float] = field(default_factory=list)
    rates: list[metrics.Rates] = field(default_factory=list)
    curves: list[np.ndarray] = field(default_factory=list)  # (steps, training or held out, metrics.separation)
    resampled: np.ndarray = field(default_factory=lambda: np.empty(0))  # the mean AUC in each bootstrap sample

    @property
    def auc(self) -> float:
        return float(np.mean(self.aucs))


@dataclass(frozen=True)
class Evaluation:
    corpus: Corpus
    splits: Sequence[np.ndarray]
    positive: int | None  # None with more than two classes
    miss_cost: float
    systems: dict[str, Result]  # the criteria, DEFAULT, and DEMOGRAPHICS if any are known
    architectures: dict[tuple[int, int], Result]  # by states and Gaussians


@one_thread()
def evaluate(
    corpus: Corpus,
    splits: Sequence[np.ndarray],
    settings: Settings | None = None,
    *,
    architectures: Sequence[tuple[int, int]] = tuple(product(STATES, GAUSSIANS)),
    criteria: Sequence[str] = CRITERIA,
    positive: str | None = None,
    miss_cost: float = 1,
    progress: Progress | None = None,
) -> Evaluation:
    """Nothing is chosen on a test recording: not the architecture, the number of steps, or the threshold."""
    if not 0 < miss_cost < np.inf:
        raise UsageError("the cost of a miss must be above zero")
    settings, rate = settings or Settings(), corpus.rates[0]
    ages = [recording.age for recording in corpus.recordings]  # a bad one is refused before any training
    detected = positive_class(corpus.classes, positive)[0]
    # Made once for all splits, so here alone the whole corpus says whether the recordings are words.
    settings = replace(settings, words=settled(settings, corpus).words)
    corpus = with_copies(corpus, settled(settings, corpus), progress)
    named: dict[str, System] = {DEFAULT: partial(_default, rate, settings)}
    named |= {name: partial(_hmm, rate, replace(settings, criterion=name)) for name in criteria}
    if not np.isnan(ages).all() or any(recording.sex for recording in corpus.recordings):
        named[DEMOGRAPHICS] = _demographics
    shaped = [partial(_hmm, rate, replace(settings, criterion="mle", states=s, gaussians=g)) for s, g in architectures]
    outcome = Evaluation(
        corpus,
        splits,
        detected,
        miss_cost,
        {name: Result() for name in named},
        {shape: Result() for shape in architectures},
    )
    jobs = [*zip(outcome.systems.values(), named.values(), strict=True)]
    jobs += zip(outcome.architectures.values(), shaped, strict=True)
    for done, (test, (result, system)) in enumerate(product(splits, jobs), 1):
        _run(system, test, outcome, result)
        if progress:
            progress(done, len(splits) * len(jobs))
    _bootstrap(outcome, settings.seed)
    return outcome


def interval(resampled: np.ndarray) -> np.ndarray:
    """95%, from a result's `resampled` or the difference of two."""
    return np.quantile(resampled, [0.025, 0.975])


def _run(system: System, test: np.ndarray, outcome: Evaluation, result: Result) -> None:
    training, testing, positive = outcome.corpus.select(~test), outcome.corpus.select(test), outcome.positive
    training_scores, scores, curve = system(training, testing)
    if positive is None:
        predicted, labels = scores.argmax(1), list(range(scores.shape[1]))
    else:
        odds = metrics.log_odds(training_scores, positive)
        threshold = metrics.cheapest_threshold(odds, training.truth == positive, outcome.miss_cost)
        predicted, labels = np.where(metrics.log_odds(scores, positive) > threshold, positive, 1 - positive), [positive]
    result.scores.append(scores)
    result.aucs.append(float(metrics.auc(scores, testing.truth)[0]))
    result.rates.append(metrics.rates(predicted, testing.truth, labels))
    if curve is not None:
        result.curves.append(curve)


def _default(rate: int, settings: Settings, training: Corpus, testing: Corpus) -> tuple[np.ndarray, np.ndarray, None]:
    panel, unheard = fit_panel(training, rate, settings)
    return unheard, panel.log_probabilities(testing.measurements(rate)), None


def _hmm(rate: int, settings: Settings, training: Corpus, testing: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    settings = settled(settings, training)
    classifier = fit_classifier(training, rate, settings)
    curve = [list(map(metrics.separation, step, classifier.history_classes_)) for step in classifier.history_]
    seen, unseen = (
        classifier.predict_log_proba(side.sequences(rate, bool(settings.words))) for side in (training, testing)
    )
    return seen, unseen, np.array(curve)


def _demographics(training: Corpus, testing: Corpus) -> tuple[np.ndarray, np.ndarray, None]:
    sexes = [sex for sex, _ in Counter(recording.sex for recording in training.recordings).most_common(4)]
    sides = [[[r.age, *(r.sex == sex for sex in sexes)] for r in side.recordings] for side in (training, testing)]
    model = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), LogisticRegression())
    seen, unseen = map(model.fit(sides[0], training.truth).predict_proba, sides)
    return np.log(seen + 1e-300), np.log(unseen + 1e-300), None


def _bootstrap(outcome: Evaluation, seed: int) -> None:
    """The splits share speakers, so their spread says little of the error. Speakers are drawn anew instead."""
    names, owners = np.unique(outcome.corpus.speakers, return_inverse=True)
    truth, rng = outcome.corpus.truth, np.random.default_rng(seed)
    for _ in range(_RESAMPLES // 100):
        # Smooth weights (the Bayesian bootstrap) never leave a small class out of a sample.
        counts = rng.exponential(size=(100, len(names)))[:, owners]
        for result in outcome.systems.values():
            pairs = zip(result.scores, outcome.splits, strict=True)
            areas = [metrics.auc(scores, truth[test], counts[:, test]) for scores, test in pairs]
            result.resampled = np.concatenate([result.resampled, np.mean(areas, axis=0)])
