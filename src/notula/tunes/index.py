"""Building and extending an index of tunes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from notula.batch.cluster import choose_pool
from notula.batch.jobs import Job, location
from notula.batch.pool import Pool
from notula.batch.reading import InputReader
from notula.batch.results import Options
from notula.batch.worker import WorkerError
from notula.errors import InputError, NoMusicError, describe
from notula.index_folder import reporting_damage
from notula.tunes.entry import About, Entry, make_entry
from notula.tunes.notes import ScoreRows
from notula.tunes.reading import Indexed, index_result, index_score
from notula.tunes.sources import Source, list_sources
from notula.tunes.store import TUNES, StoreWriter

_SECONDS_BETWEEN_COMMITS = 20  # the most work that an interruption loses
_NOTES_BETWEEN_COMMITS = 1_000_000
_SECONDS_A_PAGE, _SECONDS_A_RESULT = 60, 600  # a worker that needs longer has hung
_NO_MUSIC = ScoreRows("", [], 0, [], [])
_UNFINISHED = ""  # the stamp of a file with a damaged page, so that it is tried again


class Update(NamedTuple):
    read: int  # files
    unchanged: int
    without_music: int  # among those that were read
    removed: int
    pages: int  # in the whole index


def _fail(error: InputError) -> None:
    raise error


def update_index(
    folder: str | PathLike[str],
    inputs: Sequence[str | PathLike[str]],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    on_error: Callable[[InputError], None] = _fail,
    progress: Callable[[int, int], None] | None = None,
) -> Update:
    """Add files, and all in folders. What has changed is read again, and what has left those folders is removed."""
    folder, paths = Path(folder), list(map(Path, inputs))
    TUNES.check_room(folder)
    sources = list_sources(paths, on_error)
    with choose_pool(cluster, jobs) as pool:
        return update_from(folder, sources, [location(p) for p in paths if p.is_dir()], pool, on_error, progress)


def update_from(
    folder: Path,
    sources: Iterable[Source],
    searched: list[Path],
    pool: Pool,
    on_error: Callable[[InputError], None],
    progress: Callable[[int, int], None] | None = None,
) -> Update:
    """`searched` are the folders whose every source is among these."""
    by_file = {str(source.file): source for source in sources}
    if not by_file and not TUNES.exists(folder):
        return Update(0, 0, 0, 0, 0)
    with TUNES.updating(folder):
        updater = _Updater(StoreWriter(folder), on_error)
        changed = [(source, about) for source in by_file.values() if (about := updater.changed(source))]
        try:
            for done, (source, future) in enumerate(_index_all(changed, pool), 1):
                updater.add(source, future)
                if progress:
                    progress(done, len(changed))
            removed = updater.remove_lost(searched, by_file.keys())
        finally:
            updater.commit()
        return Update(updater.read, updater.unchanged, updater.without_music, removed, updater.pages)


def _index_all(changed: list[tuple[Source, About]], pool: Pool) -> Iterator[tuple[Source, Future[Indexed]]]:
    """As they finish. Only a few are under way at once, so that memory stays level."""
    reader = InputReader(pool, Options(), _SECONDS_A_PAGE, lambda done, known: None, len(changed))

    def index(source: Source, about: About) -> Indexed:
        try:
            if source.needs_reading:
                return reader.read(Job([source.path], source.path), partial(index_score, about))
            return pool.submit(index_result, source, about, seconds=_SECONDS_A_RESULT).result()
        except NoMusicError:  # a collection has its title pages, and they need not be read again
            return Indexed(make_entry(_NO_MUSIC, about), [])

    threads, running = ThreadPoolExecutor(pool.size + 1), dict[Future[Indexed], Source]()
    try:
        for number, (source, about) in enumerate(changed, 1):
            running[threads.submit(index, source, about)] = source
            while len(running) > (pool.size if number < len(changed) else 0):
                yield from ((running.pop(own), own) for own in wait(running, return_when=FIRST_COMPLETED).done)
    finally:
        reader.stop.set()
        threads.shutdown(wait=False)


class _Updater:
    def __init__(self, writer: StoreWriter, on_error: Callable[[InputError], None]) -> None:
        self._writer, self._on_error = writer, on_error
        with reporting_damage(writer.folder):
            abouts = (segment.about(number) for segment in writer.segments for number in segment.live)
            self._known = {about.file: about._replace(title="", parts=()) for about in abouts}
        self._new: list[Entry] = []
        self._retired: set[str] = set()
        self._notes, self._committed_at = 0, time.monotonic()
        self.read = self.unchanged = self.without_music = 0

    @property
    def pages(self) -> int:
        return sum(about.pages for about in self._known.values())

    def changed(self, source: Source) -> About | None:
        """Nothing if the index has it as it is."""
        try:
            about = About(str(source.file), str(source.path), source.stamp)
        except OSError as error:
            self._on_error(InputError(source.path, (error.strerror or "cannot be opened").lower()))
            return None
        if self._known.get(about.file, ())[:3] == about[:3]:
            self.unchanged += 1
            return None
        return about

    def add(self, source: Source, future: Future[Indexed]) -> None:
        try:
            entry, damage = future.result()
        except (InputError, OSError, WorkerError) as error:
            self._on_error(error if isinstance(error, InputError) else InputError(source.path, describe(error)))
            return
        about = About.unpack(entry.about)
        if damage:
            about = about._replace(stamp=_UNFINISHED)
            entry = entry._replace(about=about.pack())
        self._retired |= {about.file} & self._known.keys()
        self._known[about.file] = about._replace(title="", parts=())
        self._new.append(entry)
        self._notes += len(entry.pitches)
        self.read, self.without_music = self.read + 1, self.without_music + (not about.pages)
        for message in damage:
            self._on_error(InputError(source.path, message.removeprefix(f"{source.path}: ")))
        if self._notes > _NOTES_BETWEEN_COMMITS or time.monotonic() > self._committed_at + _SECONDS_BETWEEN_COMMITS:
            self.commit()

    def remove_lost(self, searched: list[Path], met: Iterable[str]) -> int:
        """Those that were read from these folders, and are there no more."""
        unmet = ((file, Path(self._known[file].source)) for file in self._known.keys() - met)
        lost = {file for file, source in unmet if any(map(source.is_relative_to, searched)) and _is_gone(source)}
        self._retired |= lost
        for file in lost:
            del self._known[file]
        return len(lost)

    def commit(self) -> None:
        if self._new or self._retired:
            self._writer.commit(self._new, self._retired)
        with suppress(PermissionError):  # Windows keeps the files that a search has open; a later update gets them
            self._writer.sweep()
        self._new, self._retired, self._notes, self._committed_at = [], set(), 0, time.monotonic()


def _is_gone(path: Path) -> bool:
    """One in a folder that cannot be opened just now is not."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
