"""Word statistics as expectations over uncertain spots (Flores Arellano 2021, sections 2.3 to 2.5 and 3.1)."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import xlogy

from notula.arrays import owners, run_starts, sort_keys
from notula.deeds.corpus import Corpus, batches
from notula.deeds.settings import PRUNE
from notula.deeds.sources import Document

SHORTEST_WORD = 3


def expected_counts(
    corpus: Corpus, kept: np.ndarray | slice = slice(None)
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """By document and word: how often it is expected to be there (3.4), and the chance that it is at all (3.1)."""
    width = len(corpus.words)
    cells = owners(corpus.bounds)[kept].astype(np.int64) * width + corpus.word[kept]
    order, cells = sort_keys(cells)
    firsts = run_starts(cells)
    probability = corpus.probability[kept][order]
    rows, columns = np.divmod(cells[firsts], max(width, 1))
    layout = columns.astype(np.int32), np.searchsorted(rows, np.arange(len(corpus) + 1)).astype(np.int32)
    counts, presence = (
        sparse.csr_array((fold.reduceat(probability, firsts), *layout), shape=(len(corpus), width))
        for fold in (np.add, np.maximum)
    )
    return counts, presence


def information_gain(by_class: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Equation 2.7 in nats, from each class's expected documents with each word, and its number of documents."""

    def spread(counts: np.ndarray) -> np.ndarray:
        """The entropy of the classes, times the number of documents."""
        total = counts.sum(axis=0)
        return xlogy(total, total) - xlogy(counts, counts).sum(axis=0)

    sizes = np.asarray(sizes, np.float64)[:, None]
    without = np.maximum(sizes - by_class, 0)
    return (spread(sizes) - spread(np.asarray(by_class, np.float64)) - spread(without)) / sizes.sum()


def idf(frequency: np.ndarray, documents: int) -> np.ndarray:
    """The second factor of equation 2.14, from the expected number of documents with each word."""
    return np.log(documents / frequency)


def tf_idf(counts: np.ndarray, lengths: np.ndarray, idfs: np.ndarray) -> np.ndarray:
    """Equation 2.14, given each document's expected number of words (3.3)."""
    return counts / np.maximum(lengths, 1e-9)[:, None] * idfs


def rank_words(documents: Sequence[Document], labels: Sequence[str], *, prune: float = PRUNE) -> pl.DataFrame:
    """The columns `word`, `gain`, `documents` and `idf`, with the most informative word first."""
    classes, classified = np.unique(labels, return_inverse=True)
    names = [str(number) for number in range(len(classes))]
    totals = pl.DataFrame(schema=pl.Schema({"word": pl.String, **dict.fromkeys(names, pl.Float64)}))
    for numbers, corpus in batches(documents, prune=prune):
        by_class = expected_counts(corpus)[1].T @ np.eye(len(classes))[classified[numbers]]
        batch = pl.DataFrame(by_class, names, orient="row").insert_column(0, corpus.words.alias("word"))
        totals = pl.concat([totals, batch.filter(corpus.long_words(SHORTEST_WORD))]).group_by("word").sum()
    by_class = totals.select(names).to_numpy().T
    frequency = by_class.sum(axis=0)
    gain = information_gain(by_class, np.bincount(classified))
    ranked = pl.DataFrame(
        {"word": totals["word"], "gain": gain, "documents": frequency, "idf": idf(frequency, len(labels))}
    )
    return ranked.sort("gain", "word", descending=[True, False])


def tf_idf_rows(documents: Sequence[Document], ranked: pl.DataFrame, *, prune: float = PRUNE) -> Iterator[np.ndarray]:
    """For each document, the Tf-Idf of the words from `rank_words`, in their order."""
    for _, corpus in batches(documents, prune=prune):
        numbers = {word: number for number, word in enumerate(corpus.words.to_list())}
        columns = np.array([numbers.get(word, -1) for word in ranked["word"]], int)
        counts = np.zeros((len(corpus), ranked.height))
        counts[:, columns >= 0] = expected_counts(corpus)[0][:, columns[columns >= 0]].toarray()
        yield from tf_idf(counts, np.diff(corpus.running[corpus.bounds]), ranked["idf"].to_numpy())
