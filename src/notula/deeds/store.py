"""The search index on disk: a folder of files that are never changed, and a manifest that names the current ones.

    notula-index.json     the format's version, the generation, and the segments
    G.words.parquet       every word; its row is its number
    G.pages.parquet       every page, with its file; its row is its number
    S.directory.npy       the numbers of the words in segment S, and where each one's spots start
    S.pages.npy, S.probabilities.npy, S.places.npy      the spots, by word

An update writes new files and then replaces the manifest, so an interruption leaves the old index whole.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from notula.deeds.arrays import look_up, run_starts, sort_keys, spans
from notula.deeds.formats.spots import NOWHERE, PLACE
from notula.errors import InputError
from notula.files import replacing

VERSION = 1
MANIFEST = "notula-index.json"
LOCK = "notula-index.lock"
PAGES = pl.Schema(
    {
        "file": pl.String(),
        "name": pl.String(),
        "stamp": pl.String(),  # the file's size and time when it was read
        "live": pl.Boolean(),  # false once the file has been read again
        "placed": pl.Boolean(),
        "lines": pl.List(pl.String),
    }
)

_OWN_FILE = re.compile(r"([0-9a-f]{12})\.\w+\.(npy|parquet)|\.notula-\w+\.part")


class Spots(NamedTuple):
    word: np.ndarray
    page: np.ndarray
    probability: np.ndarray
    places: np.ndarray | None  # None if no spot has one

    def rows(self, rows: np.ndarray) -> "Spots":
        places = None if self.places is None else self.places[rows]
        return Spots(self.word[rows], self.page[rows], self.probability[rows], places)

    def all_places(self) -> np.ndarray:
        return np.full((len(self.page), len(PLACE)), NOWHERE, np.int32) if self.places is None else self.places


def joined(parts: list[Spots]) -> Spots:
    parts = parts or [Spots(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32), None)]
    word, page, probability = (np.concatenate(column) for column in zip(*(part[:3] for part in parts), strict=True))
    placed = any(part.places is not None for part in parts)
    return Spots(word, page, probability, np.concatenate([part.all_places() for part in parts]) if placed else None)


class Segment:
    """Spots by word, mapped into memory so that a query reads only those of its words."""

    def __init__(self, folder: Path, name: str, placed: bool) -> None:
        def mapped(part: str) -> np.ndarray:
            return np.asarray(np.load(folder / f"{name}.{part}.npy", mmap_mode="r"))

        self.name = name
        self._words, self._starts = mapped("directory")
        self.page, self.probability = mapped("pages"), mapped("probabilities")
        self.places = mapped("places") if placed else None

    @classmethod
    def write(cls, folder: Path, spots: Spots) -> "Segment":
        spots = spots.rows(sort_keys(spots.word)[0])
        starts = run_starts(spots.word)
        directory = [np.append(spots.word[starts], 2**31 - 1), np.append(starts, len(spots.word))]
        name = _new_name()
        parts = {"directory": np.array(directory, np.int32), "pages": spots.page, "probabilities": spots.probability}
        for part, array in (parts if spots.places is None else parts | {"places": spots.places}).items():
            with _durable(folder / f"{name}.{part}.npy") as file:
                np.save(file, np.ascontiguousarray(array))
        return cls(folder, name, spots.places is not None)

    def rows_of(self, words: np.ndarray) -> np.ndarray:
        found = look_up(self._words, words.astype(np.int32))
        found = found[found >= 0]
        return spans(self._starts[found], self._starts[found + 1] - self._starts[found])

    def spots_of(self, words: np.ndarray, pages: np.ndarray) -> Spots:
        """The spots of these words on the pages that are marked true."""
        rows = self.rows_of(words)
        rows = rows[pages[self.page[rows]]].astype(np.int32)
        word = self._words[np.searchsorted(self._starts, rows, "right") - 1]
        return Spots(word, self.page[rows], self.probability[rows], None if self.places is None else self.places[rows])

    def everything(self) -> Spots:
        return Spots(np.repeat(self._words[:-1], np.diff(self._starts)), self.page, self.probability, self.places)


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
        if not (folder / MANIFEST).is_file():
            raise InputError(folder, "no index here; make one with `notula deeds index`")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["version"] != VERSION:
                raise InputError(folder, f"an index of format {manifest['version']}, not {VERSION}; build it again")
            generation = manifest["generation"]
            words, pages = (
                pl.read_parquet((folder / f"{generation}.{part}.parquet").read_bytes()) for part in ("words", "pages")
            )
            segments = [Segment(folder, name, placed) for name, placed in manifest["segments"].items()]
            return cls(folder, generation, words["word"], pages.select(PAGES.names()), segments)
        except (
            FileNotFoundError,
            EOFError,
            KeyError,
            TypeError,
            ValueError,
            AttributeError,
            RecursionError,
            pl.exceptions.PolarsError,
        ):
            raise InputError(folder, "the index is damaged; remove it and build it again") from None

    def commit(self, words: pl.Series, pages: pl.DataFrame, segments: list[Segment]) -> None:
        generation = _new_name()
        for part, table in ("words", words.to_frame("word")), ("pages", pages):
            with _durable(self.folder / f"{generation}.{part}.parquet") as file:
                table.write_parquet(file, compression="lz4")
        listed = {segment.name: segment.places is not None for segment in segments}
        with _durable(self.folder / MANIFEST) as file:
            file.write(json.dumps({"version": VERSION, "generation": generation, "segments": listed}).encode())

    def sweep(self) -> None:
        """Remove what earlier updates left. Doing so now and not then lets a search that was opening it finish."""
        current = {self.generation, *(segment.name for segment in self.segments)}
        for path in self.folder.iterdir():
            if (match := _OWN_FILE.fullmatch(path.name)) and match[1] not in current:
                path.unlink()


def can_hold_index(folder: Path) -> bool:
    """Whether the name is free, or that of an index, or of one whose first build was interrupted."""
    return not folder.exists() or (
        folder.is_dir()
        and (
            (folder / MANIFEST).exists() or all(p.name == LOCK or _OWN_FILE.fullmatch(p.name) for p in folder.iterdir())
        )
    )


def _new_name() -> str:
    return os.urandom(6).hex()


@contextmanager
def _durable(path: Path) -> Iterator[BinaryIO]:
    """The manifest must not reach the disk before the files that it names."""
    with replacing(path) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
