"""What the words around a page break say about it.

Every clue looks a fixed number of words to either side, across other breaks, so the length of a page is no clue.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from notula.arrays import look_up, spans
from notula.deeds.corpus import Corpus
from notula.deeds.views import word_keys

Window = tuple[int, int]  # from and to, in words after the break

# Formulas need not stand at the very edge: some indexes list a page's lines from the bottom up.
_NEAR, _FAR = ((0, 5), (0, 15), (0, 50)), ((0, 100), (0, 250), (100, 300), (250, 500))
SIDES: tuple[tuple[Window, ...], ...] = (_NEAR, _FAR, *(tuple((-to, -start) for start, to in s) for s in (_NEAR, _FAR)))
SHARING_REACHES = (100, 250, 600)
LINE_WORDS = 12
_CHUNK = 2000


def common_keys(corpus: Corpus, count: int) -> np.ndarray:
    counts = np.bincount(corpus.word, corpus.probability, len(corpus.words))
    return np.unique(word_keys(corpus.words.gather(np.argsort(-counts, kind="stable")[:count])))


def in_chunks(clue: Callable[[np.ndarray], np.ndarray], breaks: np.ndarray) -> np.ndarray:
    """Windows overlap, so those of a long bundle would take several times its own memory."""
    return np.concatenate([clue(breaks[start : start + _CHUNK]) for start in range(0, len(breaks), _CHUNK)])


class Text:
    """Spots along a line that counts expected words. A break is a point on that line."""

    def __init__(self, corpus: Corpus, column: np.ndarray, width: int) -> None:
        """`column` numbers each of the corpus's words, with -1 for those to pass over."""
        column = column.astype(np.int32)[corpus.word]
        spots = np.flatnonzero(column >= 0)
        self._column, self._probability, self._place = column[spots], corpus.probability[spots], corpus.running[spots]
        self._width = width

    @classmethod
    def known(cls, corpus: Corpus, keys: np.ndarray) -> "Text":
        return cls(corpus, look_up(keys, word_keys(corpus.words)), len(keys))

    def between(self, starts: np.ndarray, stops: np.ndarray) -> sparse.csr_array:
        """The expected count of each word in each stretch."""
        starts, stops = np.searchsorted(self._place, starts), np.searchsorted(self._place, stops)
        rows, layout = spans(starts, stops - starts), np.append(0, np.cumsum(stops - starts)).astype(np.int32)
        # Going through columns sorts a row's words by counting, much faster than sorting row by row.
        bag = sparse.csr_array(
            (self._probability[rows], self._column[rows], layout), (len(starts), self._width)
        ).tocsc()
        bag.sum_duplicates()
        return bag.tocsr()

    def present(self, breaks: np.ndarray, reach: int) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Which words stand within `reach` before each break, and after it."""
        return self.between(breaks - reach, breaks).minimum(1), self.between(breaks, breaks + reach).minimum(1)

    def side(self, breaks: np.ndarray, windows: tuple[Window, ...]) -> sparse.csr_array:
        """For each window, the square roots of its words' shares, which have unit length."""
        blocks = [self.between(breaks + start, breaks + to) for start, to in windows]
        for bag in blocks:
            bag.data = np.sqrt(bag.data / np.repeat(bag.sum(axis=1), np.diff(bag.indptr)))
        return sparse.hstack(blocks, format="csr")

    def flow_tables(self, deeds: np.ndarray, folds: int) -> list[np.ndarray]:
        """How much likelier than chance one word is to stand in the line after another, as a logarithm.

        The first table comes from all the deeds, whose bounds are given. Each further one leaves out a fold of them.
        """
        bounds = np.union1d(np.arange(0, deeds[-1], LINE_WORDS), deeds)
        lines, deed = self.between(bounds[:-1], bounds[1:]).minimum(1), np.searchsorted(deeds, bounds[:-1], "right")
        followed = np.flatnonzero(deed[1:] == deed[:-1])
        parts = [followed[deed[followed] % folds == fold] for fold in range(folds)]
        pairs = np.array([(lines[part].T @ lines[part + 1]).toarray() for part in parts])
        tables = []
        for seen in pairs.sum(axis=0), *(pairs.sum(axis=0) - pairs):
            expected = np.outer(seen.sum(axis=1), seen.sum(axis=0) / max(seen.sum(), 1))
            tables.append(np.log((seen + 3) / (expected + 3)))
        return tables

    def flow(self, breaks: np.ndarray, table: np.ndarray) -> np.ndarray:
        """How well the line after each break goes on from the one before it. Deeds are full of set phrases."""
        before, after = self.present(breaks, LINE_WORDS)
        return (after * (before @ table)).sum(axis=1)


def sharing(corpus: Corpus, breaks: np.ndarray) -> np.ndarray:
    """How much both sides of each break use the same words that are rare in this bundle, like the parties' names."""
    text = Text(corpus, np.arange(len(corpus.words)), len(corpus.words))
    marks = np.arange(0, corpus.running[-1], SHARING_REACHES[1])
    frequency = text.between(marks, marks + SHARING_REACHES[1]).minimum(1).sum(axis=0)
    weights = np.log((len(marks) + 1) / (frequency + 0.5)) ** 3

    def shared(some: np.ndarray) -> np.ndarray:
        sides = (text.present(some, reach) for reach in SHARING_REACHES)
        return np.column_stack(
            [a.minimum(b) @ weights / np.sqrt((a @ weights) * (b @ weights) + 1e-6) for a, b in sides]
        )

    found = np.sqrt(in_chunks(shared, breaks))
    return found / np.maximum(found.mean(axis=0), 1e-6)  # the level differs between hands and recognisers
