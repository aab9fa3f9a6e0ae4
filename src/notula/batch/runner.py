"""Run jobs on an executor, page by page, and write their results."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from notula.batch import tasks
from notula.batch.jobs import Job
from notula.batch.manifest import Entry, Manifest
from notula.batch.tasks import PAGES_A_TASK, Options, Result, Seen
from notula.batch.worker import isolated, stop_all
from notula.errors import InputError, describe
from notula.files import replacing

_LONG = 20  # tasks


@dataclass
class Outcome:
    job: Job
    result: Result | None = None
    failure: str | None = None  # one line, which names the file
    earlier: Entry | None = None  # if an earlier run did the job


@dataclass(eq=False)
class _Running:
    job: Job
    stamp: Entry = field(default_factory=dict)
    chunks: list[tasks.Leaves] = field(default_factory=list)
    seen: dict[int, Seen] = field(default_factory=dict)
    sent: int = 0
    over: bool = False


@dataclass
class Runner:
    executor: Executor
    width: int  # tasks to keep in flight; the rest wait here, so memory stays level
    options: Options
    manifest: Manifest | None
    force: bool
    seconds_a_page: float
    progress: Callable[[int, int], None]
    threads: int = 1  # that one input has to itself

    def run(self, jobs: list[Job]) -> Iterator[Outcome]:
        waiting, long = iter(jobs), list[_Running]()
        self.flying: dict[Future[Any], tuple[_Running, int | None]] = {}
        self.pages_done, self.pages_known = 0, len(jobs)
        while True:
            while len(self.flying) < self.width:
                long = [running for running in long if running.sent < len(running.chunks) and not running.over]
                if long:
                    self._send_pages(long[0])
                elif job := next(waiting, None):
                    yield from self._begin(_Running(job))
                else:
                    break
            if not self.flying:
                return
            for future in wait(self.flying, return_when=FIRST_COMPLETED).done:
                running, chunk = self.flying.pop(future)
                if not running.over:
                    yield from self._collect(running, chunk, future, long)
                self.progress(self.pages_done, self.pages_known)

    def _submit(self, running: _Running, chunk: int | None, pages: int, *call: Any) -> None:
        self.flying[self.executor.submit(isolated, self.seconds_a_page * pages, *call)] = running, chunk

    def _keeps_overlays(self, job: Job) -> bool:
        return not (self.force or job.named or (self.manifest and self.manifest.knows(job)))

    def _begin(self, running: _Running) -> Iterator[Outcome]:
        job = running.job
        try:
            if self.manifest and job.sources[0].is_file():
                running.stamp = self.manifest.stamp(job)
                if not self.force and (entry := self.manifest.finished(job, running.stamp)):
                    self.pages_done += 1
                    yield Outcome(job, earlier=entry)
                    return
            self._check_free(job, job.target)
            self._submit(
                running, None, PAGES_A_TASK, tasks.begin, job, self.options, self._keeps_overlays(job), self.threads
            )
        except (InputError, OSError) as error:
            yield self._fail(running, error)

    def _send_pages(self, running: _Running) -> None:
        self._submit(
            running, running.sent, PAGES_A_TASK, tasks.see, running.chunks[running.sent], self.options, self.threads > 1
        )
        running.sent += 1

    def _collect(
        self, running: _Running, chunk: int | None, future: Future[Any], long: list[_Running]
    ) -> Iterator[Outcome]:
        job = running.job
        try:
            value = future.result()
            if isinstance(value, Result):
                self._write(running, value)
                self.pages_done += not running.chunks
                yield Outcome(job, value)
            elif chunk is None:
                running.chunks = [value[i : i + PAGES_A_TASK] for i in range(0, len(value), PAGES_A_TASK)]
                self.pages_known += len(value) - 1
                long.append(running)
            else:
                running.seen[chunk] = value
                self.pages_done += len(running.chunks[chunk])
                if len(running.seen) == len(running.chunks):
                    parts = [running.seen.pop(i) for i in range(len(running.chunks))]
                    keep = self._keeps_overlays(job)
                    if not self.flying and len(parts) > _LONG:
                        stop_all()  # joining a long score wants the memory that the idle readers hold
                    self._submit(running, None, len(parts), tasks.finish, job, self.options, keep, parts)
        except Exception as error:  # whatever went wrong, it costs this input alone
            yield self._fail(running, error)

    def _check_free(self, job: Job, path: Path) -> None:
        allowed = self.force or (job.named and path == job.target)
        if not allowed and path.exists() and not (self.manifest and self.manifest.is_ours(job, path)):
            raise job.in_the_way(path)

    def _write(self, running: _Running, result: Result) -> None:
        for path in result.files:
            self._check_free(running.job, path)
        if self.manifest:
            self.manifest.add(running.job, running.stamp, result)
        for path, content in result.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(content)

    def _fail(self, running: _Running, error: Exception) -> Outcome:
        running.over, source = True, running.job.sources[0]
        self.pages_done += not running.chunks
        cause = describe(error)
        if isinstance(error, MemoryError):
            cause = "not enough memory"
        elif isinstance(error, RuntimeError):
            cause = f"a fault in Notula ({error})"
        line = cause if isinstance(error, InputError) else f"{source}: {cause}"
        if self.manifest:
            with suppress(OSError):  # the disk may be what failed
                self.manifest.add(running.job, running.stamp, line)
        return Outcome(running.job, failure=line)
