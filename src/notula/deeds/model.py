"""Training on labelled deeds, and using the result on documents and on whole bundles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.deeds.classifier import DOUBT, Classifier, Verdict, choose_sample, fit_classifier
from notula.deeds.corpus import PageRef, batches, load
from notula.deeds.exports import OnError, fail
from notula.deeds.extents import find_extents
from notula.deeds.features import views_for
from notula.deeds.labels import Labelled, Note, ignore
from notula.deeds.priority import CheckingOrder
from notula.deeds.segmenter import Segmenter
from notula.deeds.settings import Settings
from notula.deeds.sources import Excerpt, check_excerpt, is_one_file
from notula.deeds.views import Tallies, tally
from notula.errors import InputError

Progress = Callable[[int, int], None]


class Deed(NamedTuple):
    """A row of a catalogue. Pages count from 1, and the confidence covers the deed's extent as well as its type."""

    first_page: int
    last_page: int
    verdict: Verdict
    starts_at: PageRef
    ends_at: PageRef


@dataclass(frozen=True)
class Model:
    classifier: Classifier
    segmenter: Segmenter
    settings: Settings

    def classify(
        self, documents: Sequence[Path], *, on_error: OnError = fail, progress: Progress | None = None
    ) -> list[Verdict]:
        """A verdict on each document, which is a file, or a folder or zip of pages."""
        order, readable = CheckingOrder(), []
        prune, spelling = self.settings.prune, self.settings.spelling
        for numbers, corpus in batches(documents, prune=prune, spelling=spelling, with_text=True, on_error=on_error):
            order.add(*self.classifier.judge(corpus))
            readable += numbers
            if progress:
                progress(numbers[-1] + 1, len(documents))
        # Unreadable documents come first: until they are mended, nothing is known of them.
        unreadable = sorted(set(range(len(documents))) - set(readable))
        verdicts = {number: Verdict("", 0.0, "unreadable", priority=i) for i, number in enumerate(unreadable, 1)}
        for number, verdict in zip(readable, order.verdicts(), strict=True):
            verdicts[number] = verdict._replace(priority=verdict.priority + len(unreadable))
        return [verdicts[number] for number in range(len(documents))]

    def segment(self, bundle: Path, checked: Sequence[Excerpt] = ()) -> list[Deed]:
        """The deeds in a folder or zip of pages, or in a file of many. A blank page goes with the deed before it.

        The `checked` deeds keep their pages, and the others are fitted around them.
        """
        corpus = load([bundle], prune=self.settings.prune, spelling=self.settings.spelling, with_text=True)
        pages = corpus.pages
        if not pages or (len(pages) == 1 and is_one_file(bundle)):
            raise InputError(bundle, "no page breaks here; give a folder of pages, or a file with several")
        for excerpt in checked:
            check_excerpt(excerpt, len(pages))
        starts, extents = find_extents(self.segmenter, corpus, checked)
        order, done = CheckingOrder(), 0
        for part in corpus.divided(starts).parts():
            verdicts, features = self.classifier.judge(part)
            order.add(list(map(_with_extent, verdicts, extents[done:])), features)
            done += len(part)
        bounds = pairwise([*starts.tolist(), len(pages)])
        return [
            Deed(start + 1, stop, verdict, pages[start], pages[stop - 1])
            for (start, stop), verdict in zip(bounds, order.verdicts(), strict=True)
        ]


def _with_extent(verdict: Verdict, extent: float) -> Verdict:
    confidence = min(verdict.confidence * float(extent), 1.0)
    reason = verdict.reason or ("doubtful extent" if confidence < DOUBT else "")
    return verdict._replace(confidence=confidence, reason=reason)


def train(
    deeds: Labelled, settings: Settings | None = None, *, note: Note = ignore, progress: Progress | None = None
) -> Model:
    """Learn the types of deeds and their edges. Each file is read once, and only a sample stays in memory."""
    settings = settings or Settings()
    sample, rest = map(deeds.rows, choose_sample(deeds.labels, settings.seed, deeds.checked))
    corpus = load(sample.documents, prune=settings.prune, spelling=settings.spelling)
    rows = sample.learnable(corpus.empty, note)
    rest = rest.rows(np.flatnonzero(np.isin(rest.labels, sample.labels[rows])))
    views = views_for(settings)

    def further() -> Iterator[tuple[Tallies, np.ndarray]]:
        for numbers, batch in batches(rest.documents, prune=settings.prune, spelling=settings.spelling):
            for empty in np.flatnonzero(batch.empty):
                note(f"{rest.documents[numbers[empty]]}: no words; left out")
            kept = np.flatnonzero(~batch.empty)
            yield tally(batch, views).rows(kept), rest.labels[numbers][kept]
            if progress:
                progress(numbers[-1] + 1, len(rest.documents))

    segmenter = Segmenter.fit(corpus, settings.seed)
    classifier = fit_classifier(
        tally(corpus, views).rows(rows), sample.labels[rows], settings, rest=further(), rest_labels=rest.labels
    )
    return Model(classifier, segmenter, settings)
