"""The scores that people keep in the working folder, of which the last few are held open."""

import re
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from notula.errors import InputError
from notula.review.draft import Draft
from notula.review.folder import Folder
from notula.review.limits import Refusal
from notula.review.outline import Outline
from notula.review.readings import Progress
from notula.review.workspace import Upload, Workspace

_MOST_OPEN = 3
_ID = re.compile("[0-9a-f]{32}")


class Library:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.readings = workspace, workspace.readings
        self._open: dict[str, Outline] = {}
        self._lock = threading.Lock()

    def add(self, uploads: Iterable[Upload], pages: str | None) -> Progress:
        """The same files always lead to the same score, so bringing them again finds its corrections."""
        self.readings.check_room()
        with self.workspace.receive(uploads, pages) as (new, name), self._lock:
            folder = Folder(self.workspace.scores / name)
            if folder.path.exists():
                shutil.rmtree(new.path)
            else:
                new.path.rename(folder.path)
        return self.resume(name)

    def resume(self, name: str) -> Progress:
        folder = self.find(name)
        if (folder.path / "sources").exists() and self.readings.progress(folder).state != "done":
            folder.save(folder.manifest().model_copy(update={"stopped": None}))
            self.readings.start(folder, pictures=True)
        return self.readings.progress(folder)

    def find(self, name: str) -> Folder:
        if not _ID.fullmatch(name) or not (self.workspace.scores / name).is_dir():
            raise Refusal(404, "there is no such score")
        return Folder(self.workspace.scores / name)

    def listing(self) -> list[Progress]:
        """The last changed first."""
        found = []
        for path in self.workspace.scores.iterdir():
            with suppress(Refusal, InputError, OSError):  # one damaged score must not hide the others
                found.append((path.stat().st_mtime, self.readings.progress(self.find(path.name))))
        return [progress for _, progress in sorted(found, key=lambda item: -item[0])]

    def progress(self, name: str) -> Progress:
        """Also takes up a reading that a stopped server left unfinished."""
        folder = self.find(name)
        progress = self.readings.progress(folder)
        if progress.state == "reading" and progress.pages_read < progress.pages:
            self.readings.start(folder, pictures=True)
        return progress

    @contextmanager
    def opened(self, name: str) -> Iterator[Outline]:
        with self._lock:
            outline = self._open.pop(name, None) or Outline(Draft(self.find(name)))
            self._open[name] = outline
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
            outline.draft.catch_up()
            yield outline

    def delete(self, name: str) -> None:
        folder, bin_ = self.find(name), self.workspace.temporary()
        self.readings.stop(folder).result()
        with self._lock:
            self._open.pop(name, None)
            folder.path.rename(bin_)  # so that half a score is never left
        shutil.rmtree(bin_)
