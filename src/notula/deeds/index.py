"""Building and extending a search index."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from filelock import FileLock, Timeout

from notula.deeds.arrays import owners, run_starts, sort_keys
from notula.deeds.corpus import BATCH_SPOTS, Builder, Corpus
from notula.deeds.formats.spots import NOWHERE
from notula.deeds.sources import OnError, fail, files_in, read_page_file
from notula.deeds.store import LOCK, MANIFEST, PAGES, Segment, Spots, Store, can_hold_index, joined
from notula.errors import InputError

SEGMENT_SPOTS = 4_000_000


class Update(NamedTuple):
    read: int  # files
    unchanged: int
    pages: int  # in the whole index


def update_index(
    folder: Path,
    inputs: Sequence[Path],
    *,
    prune: float = 0.0,
    on_error: OnError = fail,
    progress: Callable[[int, int], None] | None = None,
) -> Update:
    """Add files, and all files under folders. A file that has changed replaces what the index had from it."""
    builder = Builder(prune, with_places=True)
    if not can_hold_index(folder):
        raise InputError(folder, "this exists and is not an index; name a new folder")
    files = dict(_listed(inputs, on_error))
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / LOCK, timeout=0)
        held = lock.acquire()
    except Timeout:
        raise InputError(folder, "another update of this index is running") from None
    with held:
        store = Store.open(folder) if (folder / MANIFEST).exists() else Store.empty(folder)
        store.sweep()
        known = set(store.pages.filter("live").select("file", "stamp").iter_rows())
        writer, stamps, unchanged = _Writer(store), {}, 0
        for done, (real, (path, in_folder)) in enumerate(files.items(), 1):
            try:
                stamp = f"{_stamp(path)} {prune}"
                if (real, stamp) in known:
                    unchanged += 1
                elif reading := read_page_file(path, in_folder=in_folder):
                    builder.add([(Path(real), reading)])
                    stamps[real] = stamp
            except InputError as error:
                on_error(error)
            if builder.spots >= BATCH_SPOTS or (len(builder) and done == len(files)):
                writer.add(builder.build(), stamps)
                builder = Builder(prune, with_places=True)
            if progress:
                progress(done, len(files))
        pages = writer.finish(list(stamps)) if stamps else store.pages
        return Update(len(stamps), unchanged, int(pages["live"].sum()))


def _listed(inputs: Sequence[Path], on_error: OnError) -> Iterator[tuple[str, tuple[Path, bool]]]:
    for given in inputs:
        try:
            paths = files_in(given) if given.is_dir() else [given]
            if not paths:
                raise InputError(given, "this folder is empty")
        except InputError as error:
            on_error(error)
            continue
        for path in paths:
            yield str(path.resolve()).encode(errors="backslashreplace").decode(), (path, path != given)


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(path, str(error.strerror).lower()) from None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class _Writer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._numbers = {word: number for number, word in enumerate(store.words.to_list())}
        self._pages: list[pl.DataFrame] = []
        self._page_count = store.pages.height
        self._segments = list(store.segments)
        self._waiting: list[Spots] = []

    def add(self, corpus: Corpus, stamps: dict[str, str]) -> None:
        numbers = self._numbers
        renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in corpus.words.to_list()], np.int32)
        page = owners(corpus.page_bounds)
        placed = np.zeros(len(corpus.pages), bool)
        if corpus.places is not None:
            placed[page[corpus.places.max(axis=1) != NOWHERE]] = True
        spots = Spots(renumbered[corpus.word], page + np.int32(self._page_count), corpus.probability, corpus.places)
        # Of a word's spots on a page that have no place, only the likeliest can ever be found.
        loose = ~placed[page]
        if loose.any():
            self._waiting.append(_likeliest(spots._replace(places=None).rows(loose)))
        if not loose.all():
            self._waiting.append(spots.rows(~loose))
        rows = [
            (str(file), name, stamps[str(file)], True, bool(has), lines)
            for (file, name, lines), has in zip(corpus.pages, placed, strict=True)
        ]
        self._pages.append(pl.DataFrame(rows, PAGES, orient="row"))
        self._page_count += len(rows)
        if sum(len(part.page) for part in self._waiting) >= SEGMENT_SPOTS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._segments.append(Segment.write(self._store.folder, joined(self._waiting)))
            self._waiting = []

    def finish(self, files: list[str]) -> pl.DataFrame:
        old = self._store.pages.with_columns(pl.col("live") & ~pl.col("file").is_in(files))
        pages = pl.concat([old, *self._pages])
        live = pages["live"].to_numpy()
        # Small updates are merged, like the digits of a binary counter, so that their number does not slow a query.
        while self._segments:
            waiting, last = sum(len(part.page) for part in self._waiting), len(self._segments[-1].page)
            if last > 2 * waiting or last >= SEGMENT_SPOTS:
                break
            spots = self._segments.pop().everything()
            self._waiting.insert(0, spots.rows(live[spots.page]))
        self._flush()
        segments = (
            [segment for segment in self._segments if live[segment.page].any()]
            if not old["live"].all()
            else self._segments
        )
        self._store.commit(pl.Series(list(self._numbers), dtype=pl.String), pages, segments)
        return pages


def _likeliest(spots: Spots) -> Spots:
    first = int(spots.page[0])
    order, cells = sort_keys(spots.word.astype(np.int64) * (int(spots.page[-1]) - first + 1) + (spots.page - first))
    starts = run_starts(cells)
    return spots.rows(order[starts])._replace(probability=np.maximum.reduceat(spots.probability[order], starts))
