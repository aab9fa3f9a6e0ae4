"""Documents as flat arrays of word spots, a batch at a time so that memory does not grow with the collection."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from notula.arrays import owners, run_starts, spans
from notula.deeds.exports import OnError, fail
from notula.deeds.formats.spots import NOWHERE, PLACE, Reading
from notula.deeds.settings import PRUNE, check_prune
from notula.deeds.sources import Document, DocumentReader
from notula.errors import InputError
from notula.words import MAX_WORD, SPELLING, UNSPACED, start_of, words_in

BATCH_SPOTS = 1_000_000
BATCH_DOCUMENTS = 1000
LIKELY = 0.5  # of a page's highest probability: the spots of an index above this stand for its text
OPENING_LETTERS = 240  # enough to get past the date and the parties, to what they do
_OPENING_SPOTS = 2000  # among which those letters are, even in an index with many unlikely spots


class PageRef(NamedTuple):
    file: Path
    name: str  # empty if the file does not tell of pages
    lines: list[str] | None = None  # the names of the lines, if spots are placed by line and frame


@dataclass(frozen=True)
class Corpus:
    """Spots in the order of their documents and pages."""

    words: pl.Series  # the different words, sorted
    word: np.ndarray  # for each spot, its index in `words`
    probability: np.ndarray
    page_bounds: np.ndarray  # page i holds the spots page_bounds[i]:page_bounds[i + 1]
    first_pages: np.ndarray  # document i holds the pages first_pages[i]:first_pages[i + 1]
    pages: list[PageRef]
    places: np.ndarray | None = None  # (spots, PLACE)
    written: pl.Series | None = None  # for each spot, what it adds to the running text
    spelling: int = SPELLING

    def __len__(self) -> int:
        return len(self.first_pages) - 1

    @property
    def bounds(self) -> np.ndarray:
        """Document i holds the spots bounds[i]:bounds[i + 1]."""
        return self.page_bounds[self.first_pages]

    @property
    def empty(self) -> np.ndarray:
        return np.diff(self.bounds) == 0

    @cached_property
    def running(self) -> np.ndarray:
        """The expected number of words before each spot, and in all."""
        return np.concatenate(([0], np.cumsum(self.probability, dtype=np.float64)))

    def long_words(self, letters: int) -> np.ndarray:
        """Whether each word has so many letters. In unspaced scripts one letter is enough: it is all there is."""
        is_long = self.words.str.len_chars() >= letters
        return (is_long | self.words.str.contains(f"[{UNSPACED}]") if self.spelling > 1 else is_long).to_numpy()

    def openings(self) -> list[str]:
        """The first words of each document, by which a person knows it. Empty unless the text was kept."""
        if self.written is None:
            return [""] * len(self)
        starts = (self.written[start:stop].head(_OPENING_SPOTS) for start, stop in pairwise(self.bounds.tolist()))
        return [start_of(start.str.join("").item(), OPENING_LETTERS).strip() for start in starts]

    def divided(self, first_pages: np.ndarray) -> "Corpus":
        """The same pages as other documents."""
        return replace(self, first_pages=np.append(first_pages, len(self.pages)))

    def part(self, start: int, stop: int) -> "Corpus":
        """A run of the documents."""
        first, last = self.first_pages[[start, stop]]
        spots = slice(*self.page_bounds[[first, last]])
        return Corpus(
            self.words,
            self.word[spots],
            self.probability[spots],
            self.page_bounds[first : last + 1] - spots.start,
            self.first_pages[start : stop + 1] - first,
            self.pages[first:last],
            written=None if self.written is None else self.written[spots],
            spelling=self.spelling,
        )

    def parts(self) -> Iterator["Corpus"]:
        """The documents in batches."""
        bounds, start = self.bounds, 0
        while start < len(self):
            stop = min(int(np.searchsorted(bounds, bounds[start] + BATCH_SPOTS)), start + BATCH_DOCUMENTS, len(self))
            yield self.part(start, stop)
            start = stop


class Builder:
    """Collects documents, keeping the spots whose probability is above `prune`."""

    def __init__(
        self, prune: float, spelling: int = SPELLING, *, with_places: bool = False, with_text: bool = False
    ) -> None:
        check_prune(prune)
        self._prune, self._spelling, self._with_text = prune, spelling, with_text
        self._columns = {"word", "probability", "page", *(PLACE if with_places else ())}
        if with_text:
            self._columns.add("written")
        self._frames: list[pl.DataFrame] = []
        self._offsets: list[int] = []
        self._pages: list[PageRef] = []
        self._first_pages = [0]
        self.spots = 0

    def __len__(self) -> int:
        return len(self._first_pages) - 1

    def add(self, files: Iterable[tuple[Path, Reading]]) -> None:
        for file, (spots, names, lines, _) in files:
            spots = spots[[column for column in spots.columns if column in self._columns]]
            self._frames.append(spots.filter(spots["probability"] > np.float32(self._prune)))
            self._offsets.append(len(self._pages))
            self._pages += [PageRef(file, name, lines[i] if lines else None) for i, name in enumerate(names)]
            self.spots += self._frames[-1].height
        self._first_pages.append(len(self._pages))

    def build(self) -> Corpus:
        schema = pl.Schema({"word": pl.String, "probability": pl.Float32, "page": pl.Int32})
        spots = pl.concat([pl.DataFrame(schema=schema), *self._frames], how="diagonal")
        offsets = np.repeat(np.array(self._offsets, np.int32), [frame.height for frame in self._frames])
        words, word, source = _encode(spots["word"], self._spelling)
        page = (spots["page"].to_numpy() + offsets)[source]
        places = spots.select(PLACE).fill_null(NOWHERE).to_numpy()[source] if PLACE[0] in spots.columns else None
        page_bounds = np.searchsorted(page, np.arange(len(self._pages) + 1, dtype=np.int32))
        probability = spots["probability"].to_numpy()[source]
        corpus = Corpus(words, word, probability, page_bounds, np.array(self._first_pages), self._pages, places)
        written = _running_text(corpus, spots, source) if self._with_text else None
        return replace(corpus, written=written, spelling=self._spelling)


def _running_text(corpus: Corpus, rows: pl.DataFrame, source: np.ndarray | slice) -> pl.Series:
    """A transcript's own text. An index has none, so its likely words stand in for it."""
    highest = np.zeros(len(corpus.pages), np.float32)
    page = owners(corpus.page_bounds)
    highest[page[run_starts(page)]] = np.maximum.reduceat(corpus.probability, run_starts(page))
    is_likely = corpus.probability > LIKELY * highest[page]
    choices = pl.concat([corpus.words + " ", pl.Series([""])])
    likely = choices.gather(np.where(is_likely, corpus.word, len(corpus.words)))
    return rows["written"][source].fill_null(likely) if "written" in rows.columns else likely


def _encode(written: pl.Series, edition: int) -> tuple[pl.Series, np.ndarray, np.ndarray | slice]:
    """The folded words, their numbers in order, and the row that each came from: a row may give none or several."""
    spellings = written.unique().sort()
    spelling = written.cast(pl.Enum(spellings)).to_physical().to_numpy().astype(np.int32)
    is_folded = spellings.str.contains("^[A-Z0-9Ñ]+$") & (spellings.str.len_chars() <= MAX_WORD)
    if is_folded.all():
        return spellings, spelling, slice(None)
    folded = [(text,) if ready else words_in(text, edition) for text, ready in zip(spellings, is_folded, strict=True)]
    pieces = pl.Series([word for words in folded for word in words], dtype=pl.String)
    words = pieces.unique().sort()
    sizes = np.fromiter(map(len, folded), np.int32)
    starts = np.cumsum(sizes) - sizes
    source = np.repeat(np.arange(len(spelling)), sizes[spelling])
    return (
        words,
        words.search_sorted(pieces).to_numpy().astype(np.int32)[spans(starts[spelling], sizes[spelling])],
        source,
    )


def load(
    documents: Iterable[Document], *, prune: float = PRUNE, spelling: int = SPELLING, with_text: bool = False
) -> Corpus:
    """Read documents, each a file, a folder or zip of pages, or an excerpt."""
    builder, reader = Builder(prune, spelling, with_text=with_text), DocumentReader(spelling)
    for document in documents:
        builder.add(reader.read(document))
    return builder.build()


def batches(
    documents: Iterable[Document],
    *,
    prune: float = PRUNE,
    spelling: int = SPELLING,
    with_text: bool = False,
    on_error: OnError = fail,
) -> Iterator[tuple[list[int], Corpus]]:
    """The same in batches, each with the numbers of its documents."""
    reader = DocumentReader(spelling)
    builder, numbers = Builder(prune, spelling, with_text=with_text), []
    for number, document in enumerate(documents):
        try:
            builder.add(reader.read(document))
            numbers.append(number)
        except InputError as error:
            on_error(error)
        if builder.spots >= BATCH_SPOTS or len(builder) >= BATCH_DOCUMENTS:
            yield numbers, builder.build()
            builder, numbers = Builder(prune, spelling, with_text=with_text), []
    if numbers:
        yield numbers, builder.build()
