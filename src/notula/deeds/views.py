"""Four ways to see a document as a bag of terms.

A term is known by a 64-bit hash of its letters, so that terms match across batches and models without a shared lexicon.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from notula.arrays import look_up, owners, run_starts
from notula.deeds.corpus import Corpus
from notula.deeds.weights import SHORTEST_WORD, expected_counts

OPENING_WORDS = 400
GRAM_LETTERS = 5
PAIR_REACH = 6
PAIR_LETTERS = 4

_HASHED_LETTERS = 28
_LETTER_BASE, _PAIR_BASE = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Tally(NamedTuple):
    keys: np.ndarray
    counts: sparse.csr_array  # (documents, terms): expected occurrences
    presence: sparse.csr_array  # the probability of at least one

    def narrowed(self, columns: np.ndarray) -> "Tally":
        return Tally(self.keys[columns], self.counts[:, columns], self.presence[:, columns])

    def counts_of(self, keys: np.ndarray) -> np.ndarray:
        """The dense counts of these terms, whose keys are sorted."""
        found = look_up(keys, self.keys)
        counts = np.zeros((self.counts.shape[0], len(keys)), np.float32)
        counts[:, found[found >= 0]] = self.counts[:, np.flatnonzero(found >= 0)].toarray()
        return counts


@dataclass(frozen=True)
class Tallies:
    views: dict[str, Tally]
    lengths: np.ndarray  # each document's expected number of words

    def rows(self, rows: np.ndarray) -> "Tallies":
        views = {
            name: Tally(keys, counts[rows], presence[rows]) for name, (keys, counts, presence) in self.views.items()
        }
        return Tallies(views, self.lengths[rows])


def _letters(words: pl.Series) -> np.ndarray:
    """The code points of each word, with zeros after its end."""
    return np.array(words.to_list(), f"U{_HASHED_LETTERS}").view(np.uint32).reshape(len(words), _HASHED_LETTERS)


def _hashed(letters: np.ndarray) -> np.ndarray:
    return letters @ np.cumprod(np.full(letters.shape[-1], _LETTER_BASE))


def word_keys(words: pl.Series) -> np.ndarray:
    return _hashed(_letters(words))


def _words(corpus: Corpus, kept: np.ndarray | bool = True) -> Tally:
    long_enough = corpus.long_words(SHORTEST_WORD)[corpus.word]
    return Tally(word_keys(corpus.words), *expected_counts(corpus, long_enough & kept))


def _opening(corpus: Corpus) -> Tally:
    """A deed says what it is early on; later pages may be copies of other deeds."""
    before = corpus.running[:-1] - corpus.running[corpus.bounds][owners(corpus.bounds)]
    keys, _, presence = _words(corpus, before < OPENING_WORDS)
    return Tally(keys, presence, presence)


def _grams(corpus: Corpus, words: Tally) -> Tally:
    """Runs of letters, which outlast other spellings, misreadings and words broken across lines."""
    windows = np.lib.stride_tricks.sliding_window_view(_letters(" " + corpus.words + " "), GRAM_LETTERS, axis=1)
    word, start = np.nonzero(windows[:, :, -1])
    keys, gram = np.unique(_hashed(windows[word, start]), return_inverse=True)
    cells = word.astype(np.int32), gram.astype(np.int32)
    counts = words.counts @ sparse.csr_array((np.ones(len(word), np.float32), cells), (len(corpus.words), len(keys)))
    return Tally(
        keys, counts, sparse.csr_array((np.minimum(counts.data, 1), counts.indices, counts.indptr), counts.shape)
    )


def _pairs(corpus: Corpus, words: Tally) -> Tally:
    """Two likely words near each other, in either order, since indexes sort the words of a line by the alphabet."""
    document = owners(corpus.bounds)
    # Likely for this document: some recognisers are sure of nothing.
    typical = np.bincount(document, corpus.probability**2, len(corpus)) / np.maximum(_lengths(corpus), 1e-9)
    long_enough = corpus.long_words(PAIR_LETTERS)[corpus.word]
    kept = long_enough & (corpus.probability > typical[document] / 2)
    word, document, size = corpus.word[kept].astype(np.int64), document[kept], max(len(corpus.words), 1)
    bits = len(corpus).bit_length()
    found = []
    for step in range(1, PAIR_REACH + 1):
        low, high = np.minimum(word[step:], word[:-step]), np.maximum(word[step:], word[:-step])
        found.append(
            ((low * size + high) << bits | document[step:])[(document[step:] == document[:-step]) & (low != high)]
        )
    cells = np.sort(np.concatenate(found))
    cells = cells[run_starts(cells)]
    firsts = run_starts(cells >> bits)
    low, high = np.divmod(cells[firsts] >> bits, size)
    layout = (cells & (1 << bits) - 1).astype(np.int32), np.append(firsts, len(cells)).astype(np.int32)
    presence = sparse.csc_array((np.ones(len(cells), np.float32), *layout), (len(corpus), len(firsts))).tocsr()
    return Tally(words.keys[low] * _PAIR_BASE + words.keys[high], presence, presence)


def _lengths(corpus: Corpus) -> np.ndarray:
    return np.diff(corpus.running[corpus.bounds])


VIEWS: dict[str, Callable[[Corpus, Tally], Tally]] = {
    "words": lambda corpus, words: words,
    "opening": lambda corpus, words: _opening(corpus),
    "grams": _grams,
    "pairs": _pairs,
}


def tally(corpus: Corpus, views: Iterable[str]) -> Tallies:
    """Each document's terms. Nothing here depends on another document or on a label."""
    words = _words(corpus)
    return Tallies({name: VIEWS[name](corpus, words) for name in views}, _lengths(corpus))
