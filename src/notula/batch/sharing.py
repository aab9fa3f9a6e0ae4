"""Share out an input's pages among a pool's workers, so that a page that crashes or hangs one costs only itself."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

from notula.batch.pool import Pool
from notula.batch.worker import Value, WorkerError

_SECONDS_TO_START = 5  # for the worker that replaces a dead one, beyond the time for its page
_SECONDS_TO_NOTE_DAMAGE = 120  # which opens nothing, and so can fail only on a machine that is failing
_SECONDS_BETWEEN_LOOKS = 0.2  # at whether to stop


class Numbered(Protocol):
    @property
    def place(self) -> int: ...  # within its file, from 0

    @property
    def number(self) -> int: ...  # through all the input


Page = TypeVar("Page", bound=Numbered)


class _Sent(NamedTuple, Generic[Page]):
    pages: list[Page]
    damage: str


@dataclass
class PageSharing(Generic[Page, Value]):
    """`task(pages, damage)` runs in a worker. Given a `damage`, it must record its page as damaged, and not open it."""

    pool: Pool
    task: Callable[[list[Page], str], Value]
    seconds_a_page: float
    pages_a_task: int = 1
    stop: threading.Event = field(default_factory=threading.Event)
    on_pages_done: Callable[[int], None] = lambda count: None

    def __post_init__(self) -> None:
        self._running: dict[Future[Value], _Sent[Page]] = {}
        self._values: dict[int, Value] = {}  # by the number of the task's first page

    def run(self, pages: Sequence[Page], turn: AbstractContextManager[object] | None = None) -> list[Value]:
        """The tasks' values, in the order of the pages. Raises `CancelledError` once `stop` is set.

        Only a few tasks wait in the pool, so inputs that share it advance together. Those that also share a lock as
        their `turn` go one after another. When this ends, in whatever way, none of its tasks is still running.
        """
        try:
            with turn or nullcontext():
                for start in range(0, len(pages), self.pages_a_task):
                    self._wait_until_running(self.pool.size)
                    group = list(pages[start : start + self.pages_a_task])
                    self._send(_Sent(group, ""), self.seconds_a_page * len(group))
            self._wait_until_running(0)
        finally:
            wait([future for future in self._running if not future.cancel()])
        return [self._values.pop(number) for number in sorted(self._values)]

    def _send(self, sent: _Sent[Page], seconds: float) -> None:
        self._running[self.pool.submit(self.task, sent.pages, sent.damage, seconds=seconds)] = sent

    def _wait_until_running(self, most: int) -> None:
        while not self.stop.is_set():
            if len(self._running) <= most:
                return
            for future in wait(self._running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                self._collect(future, self._running.pop(future))
        raise CancelledError

    def _collect(self, future: Future[Value], sent: _Sent[Page]) -> None:
        first = sent.pages[0]
        try:
            self._values[first.number] = future.result()
        except WorkerError as error:
            if sent.damage:
                raise
            if len(sent.pages) > 1:  # find out which of them it was
                for page in sent.pages:
                    self._send(_Sent([page], ""), self.seconds_a_page + _SECONDS_TO_START)
            else:
                damage = f"page {first.place + 1} counts as damaged: {error}"
                self._send(_Sent([first], damage), _SECONDS_TO_NOTE_DAMAGE)
        else:
            self.on_pages_done(len(sent.pages))
