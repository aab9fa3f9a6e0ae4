"""The deeds' search index on disk, as an `index_folder`.

    notula-index.json     the format's version, the generation, and the segments
    G.words.parquet       every word; its row is its number
    G.pages.parquet       every page, with its file; its row is its number
    S.directory.npy       the numbers of the words in segment S, and where each one's spots start
    S.pages.npy, S.probabilities.npy, S.places.npy      the spots, by word
    S.text.npy            the running text of the segment's pages in UTF-8, with a form feed after each
    S.offsets.npy         where in that text each spot stands

Version 1 had no text, numbered its positions one by one, and folded fewer scripts. It is converted as it is read.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from notula.arrays import look_up, run_starts, sort_keys, spans
from notula.deeds.formats.spots import NOWHERE, PLACE, WORD_STEP
from notula.files import replacing
from notula.index_folder import IndexKind, mapped_array, new_name, reporting_damage, save_array, sweep
from notula.versions import Record, StoredFormat
from notula.words import words_in

MANIFEST = "notula-index.json"
PAGE_BREAK = b"\f"
PAGES = pl.Schema(
    {
        "file": pl.String(),
        "name": pl.String(),
        "stamp": pl.String(),  # the file's size and time when it was read
        "fingerprint": pl.String(),  # of the file's bytes; null if it was read by version 1
        "live": pl.Boolean(),  # false once the file has been read again
        "placed": pl.Boolean(),
        "lines": pl.List(pl.String),
    }
)


def _describe_segments(manifest: Record) -> Record:
    segments = {name: {"placed": placed, "version": 1} for name, placed in dict(manifest["segments"]).items()}
    return manifest | {"segments": segments}


FORMAT = StoredFormat("deeds index", version=2, migrations={1: _describe_segments})
DEEDS = IndexKind(MANIFEST, FORMAT, "notula deeds index")


class Spots(NamedTuple):
    word: np.ndarray
    page: np.ndarray
    probability: np.ndarray
    offset: np.ndarray  # in the text of the spot's segment, or NOWHERE
    places: np.ndarray | None  # None if no spot has one

    def rows(self, rows: np.ndarray) -> "Spots":
        places = None if self.places is None else self.places[rows]
        return Spots(self.word[rows], self.page[rows], self.probability[rows], self.offset[rows], places)

    def all_places(self) -> np.ndarray:
        return np.full((len(self.page), len(PLACE)), NOWHERE, np.int32) if self.places is None else self.places


def joined(parts: list[Spots]) -> Spots:
    if len(parts) == 1:
        return parts[0]
    word, page, probability, offset = map(np.concatenate, zip(*(part[:4] for part in parts), strict=True))
    placed = any(part.places is not None for part in parts)
    places = np.concatenate([part.all_places() for part in parts]) if placed else None
    return Spots(word, page, probability, offset, places)


class Segment:
    """Spots by word, mapped into memory so that a query reads only those of its words. No page lies in two."""

    def __init__(self, folder: Path, name: str, *, placed: bool, version: int = FORMAT.version) -> None:
        mapped = partial(mapped_array, folder, name)
        self.name, self.version = name, version
        self._words, self._starts = mapped("directory")
        self.page, self.probability = mapped("pages"), mapped("probabilities")
        self._places = mapped("places") if placed else None
        self._offsets = mapped("offsets") if version > 1 else np.broadcast_to(np.int32(NOWHERE), len(self.page))
        self.text = mapped("text") if version > 1 else np.empty(0, np.uint8)

    @classmethod
    def write(cls, folder: Path, spots: Spots, text: bytes) -> "Segment":
        spots = spots.rows(sort_keys(spots.word)[0])
        starts = run_starts(spots.word)
        directory = [np.append(spots.word[starts], 2**31 - 1), np.append(starts, len(spots.word))]
        name = new_name()
        parts = {
            "directory": np.array(directory, np.int32),
            "pages": spots.page,
            "probabilities": spots.probability,
            "offsets": spots.offset,
            "text": np.frombuffer(text, np.uint8),
        }
        for part, array in (parts if spots.places is None else parts | {"places": spots.places}).items():
            save_array(folder, name, part, array)
        return cls(folder, name, placed=spots.places is not None)

    def description(self) -> dict[str, Any]:
        """For the manifest."""
        return {"placed": self._places is not None, "version": self.version}

    def rows_of(self, words: np.ndarray) -> np.ndarray:
        found = look_up(self._words, words.astype(np.int32))
        found = found[found >= 0]
        return spans(self._starts[found], self._starts[found + 1] - self._starts[found])

    def spots_on(self, pages: np.ndarray) -> Spots:
        """All the spots on the pages that are marked true."""
        return self.spots_at(np.flatnonzero(pages[self.page]))

    def spots_at(self, rows: np.ndarray) -> Spots:
        word = self._words[np.searchsorted(self._starts, rows.astype(np.int32), "right") - 1]
        places = None if self._places is None else self._places[rows]
        if places is not None and self.version == 1:
            places[places[:, 0] != NOWHERE, 0] *= WORD_STEP
        return Spots(word, self.page[rows], self.probability[rows], self._offsets[rows], places)


@dataclass(frozen=True)
class Store:
    folder: Path
    generation: str
    words: pl.Series
    pages: pl.DataFrame
    segments: list[Segment]

    @classmethod
    def empty(cls, folder: Path) -> "Store":
        return cls(folder, "", pl.Series("word", [], pl.String), pl.DataFrame(schema=PAGES), [])

    @classmethod
    def open(cls, folder: Path) -> "Store":
        with reporting_damage(folder, pl.exceptions.PolarsError):
            manifest = DEEDS.read_manifest(folder)
            generation = manifest["generation"]
            words, pages = (
                pl.read_parquet((folder / f"{generation}.{part}.parquet").read_bytes()) for part in ("words", "pages")
            )
            if "fingerprint" not in pages.columns:  # version 1
                words = words.with_columns(word=_folded_again(words["word"]))
                pages = pages.with_columns(fingerprint=pl.lit(None, pl.String))
            segments = [Segment(folder, name, **description) for name, description in manifest["segments"].items()]
            return cls(folder, generation, words["word"], pages.select(PAGES.names()), segments)

    def commit(self, words: pl.Series, pages: pl.DataFrame, segments: list[Segment]) -> None:
        generation = new_name()
        for part, table in ("words", words.to_frame("word")), ("pages", pages):
            with replacing(self.folder / f"{generation}.{part}.parquet") as file:
                table.write_parquet(file, compression="lz4")
        listed = {segment.name: segment.description() for segment in segments}
        DEEDS.write_manifest(self.folder, {"generation": generation, "segments": listed})

    def sweep(self) -> None:
        """Remove what earlier updates left. Doing so now and not then lets a search that was opening it finish."""
        sweep(self.folder, {self.generation, *(segment.name for segment in self.segments)})


def _folded_again(words: pl.Series) -> pl.Series:
    """Each word keeps its number, so several numbers may now stand for one word."""
    rows = words.str.contains(r"[^A-Z0-9Ñ]").arg_true()
    folded = ["".join(words_in(word)) or word for word in words.gather(rows)]
    return words.clone().scatter(rows, folded) if folded else words
