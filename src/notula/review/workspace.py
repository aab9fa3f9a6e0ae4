"""The working folder, and the processes that serve it."""

import hashlib
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from notula.corrections import archive
from notula.corrections.folder import Contents, Folder
from notula.errors import InputError, UsageError
from notula.requests import parse_pages
from notula.review import tasks
from notula.review.limits import Limits, Refusal
from notula.review.readings import Readings
from notula.review.workers import Workers

Upload = tuple[str, IO[bytes]]  # a file's name and content


class Workspace:
    def __init__(self, root: Path, limits: Limits) -> None:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = FileLock(root / ".notula-lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                root, "another Notula is serving this folder; use its page, or give another --folder"
            ) from None
        self.limits, self.scores, self._temporary = limits, root / "scores", root / ".notula-temporary"
        shutil.rmtree(self._temporary, ignore_errors=True)  # what a killed server left
        self._temporary.mkdir(mode=0o700)
        self.scores.mkdir(mode=0o700, exist_ok=True)
        self.readings = Readings(limits)
        self.writer = Workers(1, patience=900)  # whole scores
        self.clerk = Workers(1, patience=30)  # what someone is waiting for: page counts and single systems

    def temporary(self, suffix: str = "") -> Path:
        return self._temporary / (secrets.token_hex(16) + suffix)

    @contextmanager
    def receive(self, uploads: Iterable[Upload], pages: str | None) -> Iterator[tuple[Folder, str]]:
        """A temporary folder of these files, which goes if anything fails, and a name made from their content."""
        if pages is not None:
            parse_pages(pages)
        folder, names, digest = Folder(self.temporary()), [], hashlib.sha256(repr(pages).encode())
        try:
            (folder.path / "sources").mkdir(parents=True)
            for index, (name, content) in enumerate(uploads):
                names.append(_plain(name))
                with folder.source(index, names[-1]).open("w+b") as file:
                    shutil.copyfileobj(content, file)
                    file.seek(0)
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            scan = digest.hexdigest()[:32]
            self._describe(folder, names, pages, scan)
            yield folder, scan
        except BaseException:
            shutil.rmtree(folder.path, ignore_errors=True)
            raise

    def _describe(self, folder: Folder, names: list[str], pages: str | None, scan: str) -> None:
        if any(name.lower().endswith(archive.SUFFIX) for name in names):
            if len(names) > 1 or pages:
                raise UsageError("a saved reading is opened whole and by itself")
            self.writer.submit(archive.unpack, folder.source(0, names[0]), names[0], folder, self.limits.pages).result()
            shutil.rmtree(folder.path / "sources")
            return
        sheets = self.clerk.submit(tasks.list_sheets, folder, names, pages).result()
        if len(sheets) > self.limits.pages:
            raise Refusal(413, f"{names[0]}: {len(sheets)} pages, and the limit is {self.limits.pages}")
        folder.save(Contents(names=names, sheets=sheets, scan=scan))

    def close(self) -> None:
        self.readings.close()
        self.writer.close()
        self.clerk.close()
        shutil.rmtree(self._temporary, ignore_errors=True)
        self._lock.release()


def _plain(name: str) -> str:
    """A file's name without its folders or control characters."""
    last = name.replace("\\", "/").rpartition("/")[2]
    return "".join(c if c.isprintable() else " " for c in last)[-200:].strip() or "score"
