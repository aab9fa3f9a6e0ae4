"""The pool of worker processes that the command, the server and training all use."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, Protocol, Self

from notula.batch.worker import Value, Worker


def cores() -> int:
    """The cores that this process may use, which under a job scheduler is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool(Protocol):
    """A `WorkerPool`, or a cluster that stands in for one."""

    size: int  # tasks that can run at once

    def submit(self, function: Callable[..., Value], *arguments: Any, seconds: float) -> Future[Value]:
        """Run a function of a module in a worker. It fails with `WorkerError` if it crashes or outlasts `seconds`."""

    def release_memory(self) -> None:
        """If nothing is running, stop the workers and so unload their models."""


class WorkerPool:
    """First come, first served. A worker starts when it is first needed, and one that dies is replaced."""

    def __init__(self, size: int, *, tasks_a_worker: int | None = None) -> None:
        """`tasks_a_worker` retires each worker after that many, for work that leaks memory."""
        self.size, self._tasks_a_worker = size, tasks_a_worker
        self._threads = ThreadPoolExecutor(size)  # each only waits for a worker
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, function: Callable[..., Value], *arguments: Any, seconds: float) -> Future[Value]:
        return self._threads.submit(self.call, function, arguments, seconds)

    def release_memory(self) -> None:
        with self._lock:
            while self._idle and not self._busy:
                self._idle.pop().stop()

    def close(self) -> None:
        """Stop at once. Tasks that are running or waiting fail."""
        with self._lock:
            self._closed = True
            self._threads.shutdown(wait=False)
            for worker in *self._idle, *self._busy:
                worker.stop()

    def call(self, function: Callable[..., Value], arguments: tuple[Any, ...], seconds: float) -> Value:
        """What each of the pool's threads does with a task."""
        worker = self._take_worker()
        try:
            return worker.call(function, arguments, seconds)
        finally:
            self._give_back(worker)

    def _take_worker(self) -> Worker:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._idle = [worker for worker in self._idle if worker.alive]
            worker = self._idle.pop() if self._idle else Worker()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if self._closed:
                raise CancelledError  # and not the crash that closing looks like
            if worker.calls == self._tasks_a_worker:
                worker.stop()
            if worker.alive:
                self._idle.append(worker)
