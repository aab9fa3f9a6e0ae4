"""Pages to learn and test segmentation on: the real ones, or made-up ones where documents have no page breaks."""

from typing import NamedTuple

import numpy as np

from notula.deeds.arrays import owners
from notula.deeds.corpus import Corpus

PAGE_WORDS = 240  # of a made-up page, on average


class Pages(NamedTuple):
    """Pages with words on them, as stretches of a corpus's spots."""

    bounds: np.ndarray
    opens: np.ndarray  # whether each is the first of its document
    simulated: bool


def real_pages(corpus: Corpus) -> Pages:
    bounds = np.unique(corpus.page_bounds)
    return Pages(bounds, np.isin(bounds[:-1], corpus.bounds), False)


def pages_of(corpus: Corpus, seed: int) -> Pages:
    """The real pages if the documents have page breaks, else pages cut at random."""
    pages = real_pages(corpus)
    if 10 * (~pages.opens).sum() >= pages.opens.sum():
        return pages
    chance = np.random.default_rng(seed)
    lengths = np.diff(corpus.running[corpus.bounds])
    return cut_pages(corpus, np.maximum(1, lengths / PAGE_WORDS + chance.random(len(corpus))).astype(int), chance)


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
