"""Readings for programs. They are kept for a while, and not beyond the server's life."""

import shutil
import threading
import time
from concurrent.futures import Future
from typing import Any

from notula.corrections.folder import Folder
from notula.review.limits import Refusal
from notula.review.workspace import Upload, Workspace


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.wishes: dict[str, dict[str, Any]] = {}  # the options that each was started with
        self._folders: dict[str, Folder] = {}
        self._finished: dict[str, float] = {}  # when
        self._lock = threading.Lock()

    def start(self, uploads: list[Upload], pages: str | None, sum_up: bool = False) -> tuple[Folder, Future[None]]:
        self._expire()
        self.workspace.readings.check_room()
        with self.workspace.receive(uploads, pages) as (folder, _), self._lock:
            if len(self._folders) >= (most := self.workspace.limits.kept_jobs):
                raise Refusal(429, f"{most} jobs are being kept already; delete those that you have fetched")
            reading = self.workspace.readings.start(folder, pictures=False, sum_up=sum_up)
            self._folders[folder.path.name] = folder
        reading.add_done_callback(lambda _: self._finished.setdefault(folder.path.name, time.monotonic()))
        return folder, reading

    def find(self, name: str) -> Folder:
        self._expire()
        if not (folder := self._folders.get(name)):
            raise Refusal(404, "there is no such job")
        return folder

    def delete(self, name: str) -> None:
        self.wishes.pop(name, None)
        if folder := self._folders.pop(name, None):
            self.workspace.readings.stop(folder).add_done_callback(lambda _: shutil.rmtree(folder.path))

    def _expire(self) -> None:
        for name, finished in list(self._finished.items()):
            if name not in self._folders or time.monotonic() - finished > self.workspace.limits.job_seconds:
                self._finished.pop(name, None)
                self.delete(name)
