"""The scores that people keep in the working folder, of which the last few are held open."""

import re
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from notula.corrections.folder import Folder
from notula.corrections.preview import Preview, Whole
from notula.corrections.reading import CorrectedReading
from notula.review.copies import furthest_copy
from notula.review.limits import Refusal
from notula.review.listing import Entry, Listing
from notula.review.readings import Progress
from notula.review.workspace import Upload, Workspace

_MOST_OPEN = 3
SLICE_SECONDS = 0.05  # of work on a whole score; short, since a correction may be waiting
_ID = re.compile("[0-9a-f]{32}")


class Library:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.readings = workspace, workspace.readings
        self._listing = Listing(workspace)
        self._open: dict[str, Preview] = {}
        self._lock = threading.Lock()

    def add(self, uploads: Iterable[Upload], pages: str | None) -> Progress:
        """Bringing files again finds their corrections, even those that came back in a saved reading."""
        self.readings.check_room()
        with self.workspace.receive(uploads, pages) as (new, name), self._lock:
            folder = Folder(self.workspace.scores / name)
            if folder.path.exists():
                shutil.rmtree(new.path)
            else:
                new.path.rename(folder.path)
        progress = self.resume(name)
        if folder.is_imported:
            return progress
        return self.readings.progress(furthest_copy(name, folder, map(Folder, self.workspace.scores.iterdir())))

    def resume(self, name: str) -> Progress:
        folder = self.find(name)
        if not folder.is_imported and self.readings.progress(folder).state != "done":
            folder.save(folder.contents().model_copy(update={"stopped": None}))
            self.readings.start(folder, pictures=True)
        return self.readings.progress(folder)

    def find(self, name: str) -> Folder:
        if not _ID.fullmatch(name) or not (self.workspace.scores / name).is_dir():
            raise Refusal(404, "there is no such score")
        return Folder(self.workspace.scores / name)

    def listing(self) -> list[Entry]:
        paths = (path for path in self.workspace.scores.iterdir() if _ID.fullmatch(path.name) and path.is_dir())
        return self._listing.entries([Folder(path) for path in paths])

    def check_room(self, reading: CorrectedReading, more: int) -> None:
        if reading.history.done + more > (most := self.workspace.limits.corrections):
            raise Refusal(413, f"a score can have {most} corrections at most")

    def progress(self, name: str) -> Progress:
        """Also takes up a reading that a stopped server left unfinished."""
        folder = self.find(name)
        progress = self.readings.progress(folder)
        if progress.state == "reading" and progress.pages_read < progress.pages:
            self.readings.start(folder, pictures=True)
        return progress

    @contextmanager
    def opened(self, name: str) -> Iterator[Preview]:
        with self._lock:
            preview = self._open.pop(name, None) or Preview(CorrectedReading(self.find(name)))
            self._open[name] = preview
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
            preview.reading.catch_up()
            yield preview

    def whole(self, name: str) -> Whole | None:
        """The score as far as it has been read. Corrections can be made meanwhile."""
        while True:
            with self.opened(name) as preview:
                if not preview.reading.systems:
                    return None
                if preview.advance(SLICE_SECONDS):
                    assemble = preview.assemble
                    break
        return assemble()

    def delete(self, name: str) -> None:
        folder, bin_ = self.find(name), self.workspace.temporary()
        self.readings.stop(folder).result()
        with self._lock:
            self._open.pop(name, None)
            folder.path.rename(bin_)  # so that half a score is never left
        shutil.rmtree(bin_)
