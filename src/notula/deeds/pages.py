"""Pages to learn and test segmentation on: the real ones, or made-up ones where documents have no page breaks."""

from typing import NamedTuple

import numpy as np

from notula.arrays import owners
from notula.deeds.corpus import Corpus

PAGE_WORDS = 240  # of a made-up page, on average
ENOUGH_BREAKS = 0.1  # real page breaks for each document, from which the real pages are taken as the measure


class Pages(NamedTuple):
    """Pages with words on them, as stretches of a corpus's spots."""

    bounds: np.ndarray
    opens: np.ndarray  # whether each is the first of its document
    simulated: bool


def real_pages(corpus: Corpus) -> Pages:
    bounds = np.unique(corpus.page_bounds)
    return Pages(bounds, np.isin(bounds[:-1], corpus.bounds), False)


def pages_of(corpus: Corpus, seed: int) -> Pages:
    """The real pages of the documents that have page breaks, and pages cut at random for the others."""
    pages = real_pages(corpus)
    lengths = np.diff(corpus.running[corpus.bounds])
    is_undivided = np.diff(np.searchsorted(pages.bounds, corpus.bounds)) <= 1
    page_words: float = PAGE_WORDS
    if (~pages.opens).sum() >= ENOUGH_BREAKS * pages.opens.sum() and not is_undivided.all():
        # The real pages show how long a page can be. A document that is no longer may well have just one.
        is_alone = pages.opens & np.append(pages.opens[1:], True)
        real_lengths = np.diff(corpus.running[pages.bounds])[~is_alone]
        is_undivided &= lengths > real_lengths.max()
        page_words = max(float(real_lengths.mean()), 1.0)
    if not is_undivided.any():
        return pages
    chance = np.random.default_rng(seed)
    counts = np.maximum(1, lengths / page_words + chance.random(len(corpus))).astype(int)
    bounds = np.union1d(cut_pages(corpus, np.where(is_undivided, counts, 1), chance).bounds, pages.bounds)
    return Pages(bounds, np.isin(bounds[:-1], corpus.bounds), True)


def cut_pages(corpus: Corpus, counts: np.ndarray, chance: np.random.Generator) -> Pages:
    """Cut each document into so many pages. All of them, the last too, draw their share of it in the same way."""
    firsts = np.concatenate(([0], np.cumsum(counts)))
    document = owners(firsts)
    shares = np.concatenate(([0], np.cumsum(chance.uniform(0.5, 1.5, len(document)))))
    wanted = np.interp(shares[:-1], shares[firsts], corpus.running[corpus.bounds])
    # An index sorts each line's words by the alphabet. Deeds start where a line does, so the cuts must as well.
    lines = np.union1d(np.flatnonzero(np.diff(corpus.word) < 0) + 1, corpus.bounds)
    cuts = lines[np.rint(np.interp(wanted, corpus.running[lines], np.arange(len(lines)))).astype(int)]
    bounds = np.union1d(cuts, corpus.bounds)
    return Pages(bounds, np.isin(bounds[:-1], corpus.bounds), True)
