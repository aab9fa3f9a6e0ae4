"""Measuring classification and segmentation on deeds that took no part in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from notula.deeds.classifier import Classifier, Verdict, choose_sample, fit_classifier, stratified_folds
from notula.deeds.corpus import load
from notula.deeds.features import views_for
from notula.deeds.labels import Labelled, Note, ignore
from notula.deeds.model import Progress
from notula.deeds.pages import pages_of
from notula.deeds.priority import CheckingOrder
from notula.deeds.segmenter import Segmenter
from notula.deeds.settings import Method, Settings
from notula.deeds.sources import Excerpt, resolved
from notula.deeds.views import VIEWS, Tallies, tally
from notula.errors import InputError, UsageError

CURVE_SIZES = tuple(2**power for power in range(3, 15))
ROUND = 10  # deeds that a person checks before training again
_STREAMED = 1000  # deeds in a batch beyond the sample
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
        corpus = load(
            deeds.documents + (test.documents if test else []), prune=settings.prune, spelling=settings.spelling
        )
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
        described: dict[str, Any] = {"method": str(settings.method)}
        if settings.method != Method.LINEAR:
            units, optimiser, _, batch, _ = settings.perceptron
            described |= {"units": units, "batch": batch, "optimiser": str(optimiser)}
        for size in sizes:
            outcome = self._run(replace(settings, words=size), calibrate=False, progress=None)
            yield described | {"words": size} | outcome.error()

    def checking(
        self, checks: int, round_size: int = ROUND, *, progress: Progress | None = None
    ) -> list[dict[str, Any]]:
        """The error as a person checks the deeds that come first in a result, and trains again after each round.

        With folds, so many deeds are checked in each fold.
        """
        if checks < 1 or round_size < 1:
            raise UsageError("check at least one deed, in rounds of at least one")
        checks = min(checks, *(len(held) for _, held in self._splits))
        totals = [*range(0, checks, round_size), checks]
        wrong, found = np.zeros(len(totals), int), np.zeros(len(totals), int)
        for split, (inside, held) in enumerate(self._splits):
            for step, counts in enumerate(self._rounds(inside, held, totals)):
                wrong[step] += counts[0]
                found[step] += counts[1]
                if progress:
                    progress(split * len(totals) + step + 1, len(self._splits) * len(totals))
        tested = sum(len(held) for _, held in self._splits)
        return [
            {
                "checked": total,
                "deeds": tested // self._repeats,
                "error": left / tested,
                "interval": wilson_interval(left / tested, tested // self._repeats),
                "error_unchecked": left / max(tested - total * len(self._splits), 1),
                "error_without_training": (int(wrong[0]) - mended) / tested,
            }
            for total, left, mended in zip(totals, wrong.tolist(), found.tolist(), strict=True)
        ]

    def _rounds(self, inside: np.ndarray, held: np.ndarray, totals: list[int]) -> Iterator[tuple[int, int]]:
        """After each total of checks: the deeds left wrong, and the first model's errors among as many of its own."""
        checked, waiting, first_errors = held[:0], held, None
        for total in totals:
            more = total - len(checked)
            checked, waiting = np.append(checked, waiting[:more]), waiting[more:]
            wrong = np.zeros(0, bool)
            if len(waiting):
                taught = np.append(inside, checked[self._tallies.lengths[checked] > 0])
                classifier = self._fit(taught, self.settings, calibrate=True, checked=np.isin(taught, checked))
                verdicts, features = classifier.verdicts(self._seen(self.settings).rows(waiting))
                order = CheckingOrder()
                order.add(verdicts, features)
                rows = order.rows()
                waiting = waiting[rows]
                wrong = np.array([verdicts[row].label for row in rows]) != self._labels[waiting]
            first_errors = wrong if first_errors is None else first_errors
            yield int(wrong.sum()), int(first_errors[:total].sum())

    def _seen(self, settings: Settings) -> Tallies:
        return Tallies({name: self._tallies.views[name] for name in views_for(settings)}, self._tallies.lengths)

    def _fit(
        self, rows: np.ndarray, settings: Settings, *, calibrate: bool, checked: np.ndarray | None = None
    ) -> Classifier:
        tallies, labels = self._seen(settings), self._labels
        sample, rest = (rows[part] for part in choose_sample(labels[rows], settings.seed, checked))
        parts = (rest[start : start + _STREAMED] for start in range(0, len(rest), _STREAMED))
        further = ((tallies.rows(part), labels[part]) for part in parts)
        return fit_classifier(
            tallies.rows(sample), labels[sample], settings, rest=further, rest_labels=labels[rest], calibrate=calibrate
        )

    def _run(self, settings: Settings, *, calibrate: bool, progress: Progress | None) -> Outcome:
        verdicts = []
        for done, (inside, held) in enumerate(self._splits, 1):
            classifier = self._fit(inside, settings, calibrate=calibrate)
            verdicts += classifier.verdicts(self._seen(settings).rows(held)).verdicts
            if progress:
                progress(done, len(self._splits))
        return Outcome(self._labels[np.concatenate([held for _, held in self._splits])], verdicts, self._repeats)


def _check_apart(deeds: Labelled, test: Labelled) -> None:
    learnt = {resolved(document) for document in deeds.documents}
    excerpts = [document for document in learnt if isinstance(document, Excerpt)]
    for document in test.documents:
        real = resolved(document)
        if real in learnt or (isinstance(real, Excerpt) and any(map(real.overlaps, excerpts))):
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
    sample = deeds.rows(choose_sample(deeds.labels, settings.seed, deeds.checked)[0])
    learnt, bundle = (load(part.documents, prune=settings.prune, spelling=settings.spelling) for part in (sample, test))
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
