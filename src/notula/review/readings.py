"""The readings under way. They take turns page by page, so a long one holds up no other."""

import logging
import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from notula.batch.pool import WorkerPool, cores
from notula.batch.sharing import PageSharing
from notula.corrections.folder import Contents, Folder
from notula.errors import NotulaError
from notula.reader.real_bars import is_blank
from notula.review import tasks
from notula.review.limits import Limits, Refusal
from notula.review.page_warnings import WarningView, reading_warnings
from notula.review.summary import current_summary

CANCELLED = "the reading was stopped"
_SECONDS_A_PAGE = 300


class Progress(BaseModel):
    id: str
    name: str
    state: Literal["reading", "done", "failed", "cancelled"]
    pages_read: int
    pages: int
    error: str | None
    warnings: list[WarningView]  # of the pages read so far


class Readings:
    def __init__(self, limits: Limits) -> None:
        self._limit = limits.queue
        self._readers = WorkerPool(cores())
        self._threads = ThreadPoolExecutor(limits.queue)
        self._running: dict[Path, tuple[Future[None], threading.Event]] = {}
        self._lock = threading.Lock()
        self._closing = False

    def check_room(self) -> None:
        if len(self._running) >= self._limit:
            raise Refusal(429, f"{self._limit} readings are under way already; try again when one has finished")

    def start(self, folder: Folder, *, pictures: bool, sum_up: bool = False) -> Future[None]:
        """Read the pages that the folder still lacks. With `sum_up`, it is done once all warnings are known."""
        with self._lock:
            if folder.path not in self._running:
                self.check_room()
                stop = threading.Event()
                self._running[folder.path] = self._threads.submit(self._read, folder, pictures, sum_up, stop), stop
            return self._running[folder.path][0]

    def stop(self, folder: Folder) -> Future[None]:
        """The result comes once nothing more will be written to the folder."""
        if running := self._running.get(folder.path):
            running[1].set()
            return running[0]
        (done := Future[None]()).set_result(None)
        return done

    def _read(self, folder: Folder, pictures: bool, sum_up: bool, stop: threading.Event) -> None:
        try:
            contents = folder.contents()
            try:
                self._read_pages(folder, contents, pictures, stop)
                systems = (system for sheet in contents.sheets for system in folder.page(sheet.number).record.systems)
                if all(map(is_blank, systems)):
                    # This raises the reader's own words.
                    self._readers.submit(tasks.whole_score, folder, seconds=_SECONDS_A_PAGE).result()
                if sum_up:
                    self._readers.submit(tasks.sum_up, folder, seconds=_SECONDS_A_PAGE + len(contents.sheets)).result()
            except Exception as error:
                if self._closing:  # it goes on when the score is next opened
                    return
                if not (expected := isinstance(error, NotulaError)):
                    logging.getLogger("notula").exception("a reading failed")
                contents.stopped = str(error) if expected else "the reading failed; the server's log says why"
                folder.save(contents)
        finally:
            with self._lock:
                del self._running[folder.path]

    def _read_pages(self, folder: Folder, contents: Contents, pictures: bool, stop: threading.Event) -> None:
        waiting = [sheet for sheet in contents.sheets if not folder.page_file(sheet.number).exists()]
        task = partial(tasks.read_sheets, folder, contents.names, pictures)
        try:
            PageSharing(self._readers, task, _SECONDS_A_PAGE, stop=stop).run(waiting)
        except CancelledError:
            raise Refusal(409, CANCELLED) from None

    def progress(self, folder: Folder) -> Progress:
        running = folder.path in self._running  # first, so that what follows is final if it is not
        contents = folder.contents()
        read, stopped = len(folder.pages_read(contents)), contents.stopped
        unfinished = running or (not stopped and read < len(contents.sheets))
        summary = current_summary(folder, read)
        return Progress(
            id=folder.path.name,
            name=contents.names[0],
            state="reading" if unfinished else "cancelled" if stopped == CANCELLED else "failed" if stopped else "done",
            pages_read=read,
            pages=len(contents.sheets),
            error=None if unfinished else stopped,
            warnings=reading_warnings(folder, contents, read) + (summary.warnings if summary else []),
        )

    def close(self) -> None:
        self._closing = True
        self._readers.close()
        self._threads.shutdown()
