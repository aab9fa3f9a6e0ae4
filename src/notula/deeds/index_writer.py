"""Turning batches of pages into the segments of an index."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from notula.arrays import owners, run_starts, sort_keys, spans
from notula.deeds.corpus import Corpus
from notula.deeds.formats.spots import NOWHERE
from notula.deeds.replaced import Indexed
from notula.deeds.store import PAGE_BREAK, PAGES, Segment, Spots, Store, joined

SEGMENT_SPOTS = 4_000_000


def stored_name(file: Path) -> Path:
    """The real path, in letters that can be stored."""
    return Path(str(file.resolve()).encode(errors="backslashreplace").decode())


class IndexWriter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._words = store.words.to_list()
        self._numbers = {word: number for number, word in enumerate(self._words)}
        self._pages: list[pl.DataFrame] = []
        self._page_count = store.pages.height
        self._segments = list(store.segments)
        self._waiting: list[Spots] = []
        self._text = bytearray()  # of the waiting spots

    def add(self, corpus: Corpus, files: Mapping[Path, Indexed]) -> None:
        page = owners(corpus.page_bounds)
        placed = np.zeros(len(corpus.pages), bool)
        if corpus.places is not None:
            placed[page[corpus.places.max(axis=1) != NOWHERE]] = True
        text, offsets = _text_of(corpus, page)
        word = self._numbered(corpus.words)[corpus.word]
        spots = Spots(word, page + np.int32(self._page_count), corpus.probability, offsets, corpus.places)
        # Of a word's spots on a page that have no place, only the likeliest can ever be found.
        loose = ~placed[page]
        parts = [_likeliest(spots._replace(places=None).rows(loose))] if loose.any() else []
        if not loose.all():
            parts.append(spots.rows(~loose))
        self._hold(parts, text)
        rows = [
            (str(file), name, files[file].stamp, files[file].fingerprint, True, bool(has_places), lines)
            for (file, name, lines), has_places in zip(corpus.pages, placed, strict=True)
        ]
        self._pages.append(pl.DataFrame(rows, PAGES, orient="row"))
        self._page_count += len(rows)
        if self._waiting_spots() >= SEGMENT_SPOTS:
            self._flush()

    def _numbered(self, words: pl.Series) -> np.ndarray:
        """The number of each word in the whole index. New words get the next ones."""
        listed = words.to_list()
        new = [word for word in listed if word not in self._numbers]
        self._numbers.update((word, number) for number, word in enumerate(new, len(self._words)))
        self._words += new
        return np.array([self._numbers[word] for word in listed], np.int32)

    def _hold(self, parts: list[Spots], text: bytes) -> None:
        for part in parts:
            offset = np.where(part.offset == NOWHERE, part.offset, part.offset + np.int32(len(self._text)))
            self._waiting.append(part._replace(offset=offset))
        self._text += text

    def _waiting_spots(self) -> int:
        return sum(len(part.page) for part in self._waiting)

    def _flush(self) -> None:
        if self._waiting_spots():
            self._segments.append(Segment.write(self._store.folder, joined(self._waiting), bytes(self._text)))
        self._waiting, self._text = [], bytearray()

    def finish(self, retired: Iterable[Path]) -> pl.DataFrame:
        """Commit the new pages, and drop those that the index had from the retired files."""
        old = self._store.pages.with_columns(pl.col("live") & ~pl.col("file").is_in([str(file) for file in retired]))
        pages = pl.concat([old, *self._pages])
        live = pages["live"].to_numpy()
        # Small updates are merged, like the digits of a binary counter, so that their number does not slow a query.
        while self._segments:
            last = len(self._segments[-1].page)
            if last > 2 * self._waiting_spots() or last >= SEGMENT_SPOTS:
                break
            spots, text = _live_part(self._segments.pop(), live)
            self._hold([spots], text)
        self._flush()
        segments = self._segments
        if not old["live"].all():
            segments = [segment for segment in segments if live[segment.page].any()]
        self._store.commit(pl.Series(self._words, dtype=pl.String), pages, segments)
        return pages


def _text_of(corpus: Corpus, page: np.ndarray) -> tuple[bytes, np.ndarray]:
    """The running text with a break after each page, and where each spot stands in it."""
    assert corpus.written is not None
    unbroken = np.frombuffer(corpus.written.str.join("").item().encode(), np.uint8)
    starts = np.append(0, np.cumsum(corpus.written.str.len_bytes().to_numpy(), dtype=np.int64))
    text = np.insert(unbroken, starts[corpus.page_bounds[1:]], ord(PAGE_BREAK))
    return text.tobytes(), (starts[:-1] + page).astype(np.int32)


def _live_part(segment: Segment, live: np.ndarray) -> tuple[Spots, bytes]:
    """A segment's spots and text, without those of the pages that have been replaced."""
    spots = segment.spots_on(live)
    has_text = spots.offset != NOWHERE
    bounds = np.append(0, np.flatnonzero(segment.text == ord(PAGE_BREAK)) + 1)
    piece = np.searchsorted(bounds, spots.offset[has_text], "right") - 1
    sizes = np.diff(bounds) * (np.bincount(piece, minlength=len(bounds) - 1) > 0)
    spots.offset[has_text] += (np.cumsum(sizes) - sizes - bounds[:-1])[piece].astype(np.int32)
    return spots, segment.text[spans(bounds[:-1], sizes)].tobytes()


def _likeliest(spots: Spots) -> Spots:
    first = int(spots.page[0])
    order, cells = sort_keys(spots.word.astype(np.int64) * (int(spots.page[-1]) - first + 1) + (spots.page - first))
    starts = run_starts(cells)
    probability = spots.probability[order]
    highest = np.repeat(np.maximum.reduceat(probability, starts), np.diff(starts, append=len(cells)))
    best = np.flatnonzero(probability == highest)
    return spots.rows(order[best[run_starts(cells[best])]])
