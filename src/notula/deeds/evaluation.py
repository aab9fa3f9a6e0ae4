"""Measuring classification and segmentation on deeds that took no part in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from notula.deeds.classifier import Verdict, choose_sample, fit_classifier, stratified_folds
from notula.deeds.corpus import load
from notula.deeds.features import views_for
from notula.deeds.labels import Labelled, Note, ignore
from notula.deeds.model import Progress
from notula.deeds.pages import pages_of
from notula.deeds.segmenter import Segmenter
from notula.deeds.settings import Settings
from notula.deeds.views import VIEWS, Tallies, tally
from notula.errors import InputError, UsageError

CURVE_SIZES = tuple(2**power for power in range(3, 15))
_Z = 1.959964  # for 95%


def wilson_interval(rate: float, trials: int) -> tuple[float, float]:
    centre = rate + _Z**2 / (2 * trials)
    spread = _Z * (rate * (1 - rate) / trials + _Z**2 / (4 * trials**2)) ** 0.5
    return max((centre - spread) / (1 + _Z**2 / trials), 0.0), min((centre + spread) / (1 + _Z**2 / trials), 1.0)


@dataclass(frozen=True)
class Outcome:
    """Each tested deed's true label and the verdict on it, one repeat after another."""

    truth: np.ndarray
    verdicts: list[Verdict]
    repeats: int

    @property
    def wrong(self) -> np.ndarray:
        return np.array([verdict.label for verdict in self.verdicts]) != self.truth

    def error(self) -> dict[str, Any]:
        """Repeats test the same deeds, so they do not narrow the interval."""
        error, deeds = float(self.wrong.mean()), len(self.truth) // self.repeats
        return {"deeds": deeds, "error": error, "interval": wilson_interval(error, deeds)}

    def summary(self) -> dict[str, Any]:
        wrong, given = self.wrong, [verdict.label for verdict in self.verdicts]
        classes = np.union1d(self.truth, given)
        confusion = np.zeros((len(classes), len(classes)), int)
        np.add.at(confusion, (np.searchsorted(classes, self.truth), np.searchsorted(classes, given)), 1)
        marked = np.array([bool(verdict.reason) for verdict in self.verdicts])
        confidence = np.array([verdict.confidence for verdict in self.verdicts])
        gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - ~wrong)
        return self.error() | {
            "error_by_repeat": wrong.reshape(self.repeats, -1).mean(axis=1).tolist(),
            "marked_for_review": float(marked.mean()),
            "error_unmarked": float(wrong[~marked].sum() / max((~marked).sum(), 1)),
            "calibration_error": float(np.abs(gaps).sum() / len(wrong)),
            "classes": classes.tolist(),
            "confusion": confusion.tolist(),
        }


class Experiment:
    """Repeated cross-validation or, given `test`, one set of deeds against another. The deeds are read once."""

    def __init__(
        self,
        deeds: Labelled,
        test: Labelled | None = None,
        *,
        settings: Settings | None = None,
        folds: int = 5,
        repeats: int = 3,
        note: Note = ignore,
    ) -> None:
        if not (2 <= folds <= 10_000 and 1 <= repeats <= 1000):
            raise UsageError("use 2 to 10000 folds and 1 to 1000 repeats")
        if test:
            _check_apart(deeds, test)
        self.settings = settings = settings or Settings()
        corpus = load(deeds.documents + (test.documents if test else []), prune=settings.prune)
        self._labels = np.append(deeds.labels, test.labels) if test else deeds.labels
        self._tallies = tally(corpus, VIEWS)
        rows = deeds.learnable(corpus.empty[: len(deeds.documents)], note)
        if test:
            if unseen := sorted(set(test.labels) - set(self._labels[rows])):
                note(f"{test.table}: not learnt, so counted as wrong: {', '.join(unseen)}")
            self._splits, self._repeats = [(rows, np.arange(len(deeds.documents), len(corpus)))], 1
        else:
            seeds = range(settings.seed * repeats, (settings.seed + 1) * repeats)
            parts = (part for seed in seeds for part in stratified_folds(self._labels[rows], folds, seed))
            self._splits, self._repeats = [(rows[inside], rows[held]) for inside, held in parts], repeats

    def run(self, *, progress: Progress | None = None) -> Outcome:
        return self._run(self.settings, calibrate=True, progress=progress)

    def curve(self, settings: Settings, sizes: Sequence[int] = CURVE_SIZES) -> Iterator[dict[str, Any]]:
        """The error at each size of vocabulary."""
        for size in sizes:
            outcome = self._run(replace(settings, words=size), calibrate=False, progress=None)
            yield {"method": str(settings.method), "words": size} | outcome.error()

    def _run(self, settings: Settings, *, calibrate: bool, progress: Progress | None) -> Outcome:
        tallies = Tallies({name: self._tallies.views[name] for name in views_for(settings)}, self._tallies.lengths)
        labels, verdicts = self._labels, []
        for done, (inside, held) in enumerate(self._splits, 1):
            sample, rest = (inside[part] for part in choose_sample(labels[inside], settings.seed))
            further = (
                (tallies.rows(part), labels[part]) for part in np.split(rest, range(1000, len(rest), 1000)) if len(part)
            )
            classifier = fit_classifier(
                tallies.rows(sample),
                labels[sample],
                settings,
                rest=further,
                rest_labels=labels[rest],
                calibrate=calibrate,
            )
            verdicts += classifier.verdicts(tallies.rows(held))
            if progress:
                progress(done, len(self._splits))
        return Outcome(labels[np.concatenate([held for _, held in self._splits])], verdicts, self._repeats)


def _check_apart(deeds: Labelled, test: Labelled) -> None:
    learnt = {document.resolve() for document in deeds.documents}
    for document in test.documents:
        if document.resolve() in learnt:
            raise InputError(test.table, f"{document} is among the training deeds too")


def boundary_scores(truth: np.ndarray, found: np.ndarray) -> dict[str, float]:
    """Over the breaks between pages; the first page opens a deed by definition, and earns nothing."""
    right, true, given = (int(opens[1:].sum()) for opens in (truth & found, truth, found))
    return {
        "precision": right / given if given else 1.0,
        "recall": right / true if true else 1.0,
        "f1": 2 * right / (true + given) if true + given else 1.0,
    }


def evaluate_segmentation(deeds: Labelled, test: Labelled, settings: Settings, repeats: int = 3) -> dict[str, Any]:
    """Join the test deeds into a bundle, in the order of their table, and divide it again."""
    _check_apart(deeds, test)
    sample = deeds.rows(choose_sample(deeds.labels, settings.seed)[0])
    learnt, bundle = (load(part.documents, prune=settings.prune) for part in (sample, test))
    for part, corpus in (deeds, learnt), (test, bundle):
        if (~corpus.empty).sum() < 2:
            raise InputError(part.table, "fewer than two deeds with words")
    segmenter = Segmenter.fit(learnt, settings.seed)
    cuttings = [pages_of(bundle, settings.seed * repeats + number) for number in range(max(repeats, 1))]
    cuttings = cuttings if cuttings[0].simulated else cuttings[:1]
    scores = [boundary_scores(pages.opens, segmenter.decode(bundle, pages.bounds)[0]) for pages in cuttings]
    return {
        "deeds": int(cuttings[0].opens.sum()),
        "simulated": cuttings[0].simulated,
        **{name: float(np.mean([score[name] for score in scores])) for name in scores[0]},
        "f1_by_repeat": [score["f1"] for score in scores],
    }
