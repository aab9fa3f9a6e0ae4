"""The type of a deed, with a calibrated confidence and a check that it is like any deed seen in training."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from notula.arrays import look_up
from notula.deeds.corpus import Corpus
from notula.deeds.features import Features, candidates
from notula.deeds.linear import Layer, fit_linear
from notula.deeds.settings import Method, Settings
from notula.deeds.views import Tallies, tally

SAMPLE = 1500  # documents held in memory to choose terms and calibrate; the others stream past
DOUBT = 0.9  # the confidence below which a deed is marked for review
UNFAMILIAR = 0.1  # the share of held-out training deeds whose best score is too low to trust
CALIBRATION_FOLDS = 5
DECIDING_WORDS = 6


class Verdict(NamedTuple):
    label: str  # empty if there is nothing to judge
    confidence: float
    reason: str  # why a person should look, or empty
    words: tuple[str, ...] = ()
    opening: str = ""  # the deed's first words
    priority: int = 0  # 1 for the deed that is most worth checking, among those judged together


EMPTY = Verdict("", 0.0, "empty")


class Judged(NamedTuple):
    verdicts: list[Verdict]
    features: np.ndarray  # a row for each verdict


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    features: Features
    layers: list[Layer]  # with a ReLU between each two
    sharpness: float = 1.0  # turns scores into log-probabilities
    least_score: float = 0.0

    def _activations(self, features: np.ndarray) -> list[np.ndarray]:
        found = [features]
        for depth, (weights, biases) in enumerate(self.layers, 1):
            sums = found[-1] @ weights + biases
            found.append(np.maximum(sums, 0) if depth < len(self.layers) else sums)
        return found

    def scores(self, tallies: Tallies) -> np.ndarray:
        return self._activations(self.features.of(tallies))[-1]

    def verdicts(self, tallies: Tallies) -> Judged:
        features = self.features.of(tallies)
        return Judged(self._verdicts(tallies, features, self._activations(features)[-1]), features)

    def _verdicts(self, tallies: Tallies, features: np.ndarray, scores: np.ndarray) -> list[Verdict]:
        confidences = softmax(self.sharpness * scores, axis=1).max(axis=1)
        found = []
        for length, known, row, confidence in zip(tallies.lengths, features, scores, confidences, strict=True):
            if not known.any():
                found.append(Verdict("", 0.0, "unfamiliar") if length else EMPTY)
                continue
            reason = "unfamiliar" if row.max() < self.least_score else "doubtful" if confidence < DOUBT else ""
            found.append(Verdict(self.classes[row.argmax()], float(confidence), reason))
        return found

    def judge(self, corpus: Corpus) -> Judged:
        """A verdict on each document, with the words that did most to put its class ahead of the others."""
        tallies = tally(corpus, self.features.views)
        features = self.features.of(tallies)
        *hidden, scores = self._activations(features)
        # The slope of the winner's lead with respect to each feature, passed back through the layers.
        slopes = np.eye(len(self.classes), dtype=np.float32)[scores.argmax(axis=1)] - 1 / len(self.classes)
        for (weights, _), inputs in zip(self.layers[::-1], hidden[::-1], strict=True):
            slopes = slopes @ weights.T * (inputs > 0)
        support = (slopes * features)[:, self.features.columns()["words"]]
        word_of = np.zeros(support.shape[1], int)
        columns = look_up(self.features.views["words"].keys, tallies.views["words"].keys)
        word_of[columns[columns >= 0]] = np.flatnonzero(columns >= 0)
        names = corpus.words.gather(word_of).to_list() if len(corpus.words) else []
        verdicts = []
        plain_verdicts = self._verdicts(tallies, features, scores)
        for verdict, row, opening in zip(plain_verdicts, support, corpus.openings(), strict=True):
            words = tuple(names[column] for column in np.argsort(-row)[:DECIDING_WORDS] if row[column] > 0)
            verdicts.append(verdict._replace(words=words, opening=opening))
        return Judged(verdicts, features)


def _ranks(labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The documents by class and within it at random, and each one's place in its class."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return order, np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])


def choose_sample(labels: np.ndarray, seed: int, checked: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The documents to hold in memory, and the others. Small classes are taken first, and whole if they fit.

    Within a class the checked deeds come first: they are the ones that the other examples failed to teach.
    """
    order, ranks = _ranks(labels, seed)
    if checked is not None:
        order = order[np.lexsort((~checked[order], labels[order]))]
    by_turns = order[np.argsort(ranks, kind="stable")]
    return np.sort(by_turns[:SAMPLE]), np.sort(by_turns[SAMPLE:])


def stratified_folds(labels: np.ndarray, folds: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows. Each class is dealt round the folds and is never all held out, so one of one stays in."""
    _, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    dealt = np.flatnonzero(sizes[class_of] > 1)
    fold_of = np.full(len(labels), -1)
    fold_of[dealt[_ranks(labels[dealt], seed)[0]]] = np.arange(len(dealt)) % folds
    for fold in range(min(folds, len(dealt))):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def fit_classifier(
    sample: Tallies,
    labels: np.ndarray,
    settings: Settings,
    *,
    rest: Iterable[tuple[Tallies, np.ndarray]] = (),
    rest_labels: Sequence[str] | np.ndarray = (),
    calibrate: bool = True,
) -> Classifier:
    """Learn from the sample and from batches of further documents, whose classes are all in the sample."""
    sample = candidates(sample, settings)
    classes = np.unique(labels)

    def targets_of(some: Sequence[str] | np.ndarray) -> np.ndarray:
        return (np.asarray(some, str)[:, None] == classes).astype(np.float32)

    def fit(
        tallies: Tallies, targets: np.ndarray, more: Iterable[tuple[Tallies, np.ndarray]], sizes: np.ndarray
    ) -> Classifier:
        features = Features.choose(tallies, targets, settings)
        first, others = (features.of(tallies), targets), ((features.of(part), targets_of(of)) for part, of in more)
        if settings.method == Method.LINEAR:
            return Classifier(classes.tolist(), features, fit_linear(first, others, sizes))
        from notula.deeds.mlp import fit_mlp

        return Classifier(classes.tolist(), features, fit_mlp(chain([first], others), settings))

    targets = targets_of(labels)
    classifier = fit(sample, targets, rest, targets.sum(axis=0) + targets_of(rest_labels).sum(axis=0))
    if not calibrate:
        return classifier
    # Terms are chosen again in each fold: scores on deeds that helped to choose them would be too good.
    folds = stratified_folds(labels, CALIBRATION_FOLDS, settings.seed)
    scores, truth = [], []
    for inside, held in folds if settings.method == Method.LINEAR else islice(folds, 1):
        scores.append(
            fit(sample.rows(inside), targets[inside], (), targets[inside].sum(axis=0)).scores(sample.rows(held))
        )
        truth.append(targets[held])
    held_scores = np.vstack(scores)
    least_score = float(np.quantile(held_scores.max(axis=1), UNFAMILIAR))
    if settings.method == Method.LINEAR:
        least_score = min(least_score, 0.6)  # scores aim at 1; where all deeds come close, none need be marked
    return replace(classifier, sharpness=_sharpness(held_scores, np.vstack(truth)), least_score=least_score)


def _sharpness(scores: np.ndarray, targets: np.ndarray) -> float:
    """Temperature scaling. One imagined mistake keeps a small, flawless sample from giving certainty."""
    softened = (targets * len(targets) + 1 / targets.shape[1]) / (len(targets) + 1)
    options = np.geomspace(0.01, 100, 160)
    return float(max(options, key=lambda option: (softened * log_softmax(option * scores, axis=1)).sum()))
