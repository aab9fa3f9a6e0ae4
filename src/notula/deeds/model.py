"""Training on labelled deeds, and using the result on documents and on whole bundles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.deeds.classifier import DOUBT, EMPTY, Classifier, Verdict, choose_sample, fit_classifier
from notula.deeds.corpus import PageRef, batches, load
from notula.deeds.features import views_for
from notula.deeds.labels import Labelled, Note, ignore
from notula.deeds.segmenter import Segmenter
from notula.deeds.settings import Settings
from notula.deeds.sources import OnError, fail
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
        """A verdict on each document, which is a file or a folder of pages."""
        verdicts = [Verdict("", 0.0, "unreadable")] * len(documents)
        for numbers, corpus in batches(documents, prune=self.settings.prune, on_error=on_error):
            for number, verdict in zip(numbers, self.classifier.judge(corpus), strict=True):
                verdicts[number] = verdict
            if progress:
                progress(numbers[-1] + 1, len(documents))
        return verdicts

    def segment(self, bundle: Path) -> list[Deed]:
        """The deeds in a folder of pages, or in a file of many. A blank page goes with the deed before it."""
        corpus = load([bundle], prune=self.settings.prune)
        pages = corpus.pages
        if not pages or (len(pages) == 1 and not bundle.is_dir()):
            raise InputError(bundle, "no page breaks here; give a folder of pages, or a file with several")
        written = np.flatnonzero(np.diff(corpus.page_bounds))
        if not len(written):
            return [Deed(1, len(pages), EMPTY, pages[0], pages[-1])]
        opens, chances = self.segmenter.decode(corpus, np.unique(corpus.page_bounds))
        openings = np.flatnonzero(opens)
        # A deed's extent is right if it opens, nothing opens inside it, and the next one opens where it ends.
        agreement = np.where(opens, chances, 1 - chances)
        extents = np.multiply.reduceat(agreement, openings) * np.append(agreement[openings[1:]], 1)
        deeds = corpus.divided(np.append(0, written[openings[1:]]))
        verdicts = (verdict for part in deeds.parts() for verdict in self.classifier.judge(part))
        bounds = deeds.first_pages.tolist()
        catalogue = []
        for start, stop, verdict, extent in zip(bounds, bounds[1:], verdicts, extents, strict=False):
            confidence = min(verdict.confidence * float(extent), 1.0)
            reason = verdict.reason or ("doubtful extent" if confidence < DOUBT else "")
            verdict = verdict._replace(confidence=confidence, reason=reason)
            catalogue.append(Deed(start + 1, stop, verdict, pages[start], pages[stop - 1]))
        return catalogue


def train(
    deeds: Labelled, settings: Settings | None = None, *, note: Note = ignore, progress: Progress | None = None
) -> Model:
    """Learn the types of deeds and their edges. Each file is read once, and only a sample stays in memory."""
    settings = settings or Settings()
    sample, rest = map(deeds.rows, choose_sample(deeds.labels, settings.seed))
    corpus = load(sample.documents, prune=settings.prune)
    rows = sample.learnable(corpus.empty, note)
    rest = rest.rows(np.flatnonzero(np.isin(rest.labels, sample.labels[rows])))
    views = views_for(settings)

    def further() -> Iterator[tuple[Tallies, np.ndarray]]:
        for numbers, batch in batches(rest.documents, prune=settings.prune):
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
