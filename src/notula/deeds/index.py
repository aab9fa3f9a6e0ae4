"""Building and extending a search index."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from notula.deeds import archives
from notula.deeds.corpus import BATCH_SPOTS, Builder
from notula.deeds.exports import ListedPage, OnError, fail, list_pages
from notula.deeds.index_writer import IndexWriter, stored_name
from notula.deeds.replaced import Indexed, replaced_files
from notula.deeds.settings import check_prune
from notula.deeds.sources import naming_faults, read_page, with_following
from notula.deeds.store import DEEDS, Store
from notula.errors import InputError

Progress = Callable[[int, int], None]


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
    progress: Progress | None = None,
    note: Callable[[str], None] | None = None,
) -> Update:
    """Add files, and all files in folders and zips. A page that has changed or moved replaces what the index had."""
    check_prune(prune)
    DEEDS.check_room(folder)
    for given in inputs:
        if given.is_dir() and not any(not archives.is_hidden(path.name) for path in given.iterdir()):
            on_error(InputError(given, "this folder is empty"))
    # A linked file keeps its name here, since its name says which page it is.
    inputs = [given.resolve() if given.is_dir() else given.parent.resolve() / given.name for given in inputs]
    pages = [page for page in list_pages(inputs, on_error) if page.copies]
    if note and (repeated := [page for page in pages if page.copies[1:]]):
        example = " and ".join(map(str, repeated[0].copies[:2]))
        note(f"pages that are here in several copies count once: {len(repeated)}, such as {example}")
    with DEEDS.updating(folder):
        store = Store.open(folder) if DEEDS.exists(folder) else Store.empty(folder)
        store.sweep()
        updater = _Updater(store, prune, named=set(inputs))
        for done, (page, following) in enumerate(with_following(pages), 1):
            try:
                with naming_faults(page.copies[0]):
                    updater.add(page, following)
            except InputError as error:
                on_error(error)
            if progress:
                progress(done, len(pages))
        return updater.finish()


def refresh_index(folder: Path, *, on_error: OnError = fail, progress: Progress | None = None) -> Update:
    """Read again the indexed files that have changed or that an earlier version read, each pruned as it was."""
    store = Store.open(folder)
    by_prune = defaultdict(list)
    for file, known in _indexed_files(store).items():
        try:
            if archives.exists(file):
                by_prune[float(known.stamp.split()[-1])].append(file)
        except InputError as error:
            on_error(error)
    total = Update(0, 0, int(store.pages["live"].sum()))
    for prune, files in by_prune.items():
        update = update_index(folder, files, prune=prune, on_error=on_error, progress=progress)
        total = Update(total.read + update.read, total.unchanged + update.unchanged, update.pages)
    return total


def _indexed_files(store: Store) -> dict[Path, Indexed]:
    rows = store.pages.filter("live").select("file", "stamp", "fingerprint").unique(maintain_order=True).iter_rows()
    return {Path(file): Indexed(stamp, fingerprint) for file, stamp, fingerprint in rows}


class _Updater:
    def __init__(self, store: Store, prune: float, named: set[Path]) -> None:
        self._store, self._prune, self._named = store, prune, named
        self._writer = IndexWriter(store)
        self._builder = self._new_builder()
        self._old = _indexed_files(store)
        self._new: dict[Path, Indexed] = {}
        self._blank: set[Path] = set()  # among the new
        self._unchanged: set[Path] = set()
        self._passed_over: set[Path] = set()  # the other copies of the pages that were met

    def _new_builder(self) -> Builder:
        return Builder(self._prune, with_places=True, with_text=True)

    def add(self, page: ListedPage, following: ListedPage | None) -> None:
        names = [stored_name(file) for file in page.copies]
        if any(name in self._new or name in self._unchanged for name in names):
            return  # met before, through a link
        stamps = self._stamps(page.copies)
        for name, stamp in zip(names, stamps, strict=True):
            if (known := self._old.get(name)) and known.stamp == stamp and known.fingerprint:
                self._unchanged.add(name)
                self._passed_over.update(set(names) - {name})
                return
        if not (found := read_page(page, following, self._named)):
            return
        file, reading = found
        chosen = page.copies.index(file)
        self._new[names[chosen]] = Indexed(stamps[chosen], archives.fingerprint(file))
        self._passed_over.update(names)
        if not reading.spots.height:
            self._blank.add(names[chosen])
        self._builder.add([(names[chosen], reading)])
        if self._builder.spots >= BATCH_SPOTS:
            self._write_batch()

    def _stamps(self, copies: list[Path]) -> list[str]:
        """A copy's stamp covers the better ones too: if one of them gains words, it must take over."""
        own = [archives.stamp(file) for file in copies]
        return [" ".join([*own[place::-1], str(self._prune)]) for place in range(len(own))]

    def _write_batch(self) -> None:
        if len(self._builder):
            self._writer.add(self._builder.build(), self._new)
            self._builder = self._new_builder()

    def finish(self) -> Update:
        self._write_batch()
        met = self._unchanged | self._passed_over
        unmet = {file: known for file, known in self._old.items() if file not in met}
        retired = self._passed_over & self._old.keys()
        if self._new:
            retired |= replaced_files(unmet, self._new, self._blank)
        pages = self._writer.finish(retired) if self._new or retired else self._store.pages
        return Update(len(self._new), len(self._unchanged), int(pages["live"].sum()))
