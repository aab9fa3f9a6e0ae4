"""Run jobs: skip those that are done, read the others, and write their results over nothing that is someone's work."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from notula.batch.jobs import Job
from notula.batch.manifest import Manifest, Stamp, checksum
from notula.batch.names import name_key
from notula.batch.reading import InputReader
from notula.batch.results import DoneBefore, Failed, Outcome, Result, Written
from notula.batch.tasks import make_result
from notula.errors import InputError, describe
from notula.files import check_replaceable, put_in_place, real_path, replacing

_PDF_OPENING = 4096  # bytes, within which a PDF of ours names its maker


class _Begun(NamedTuple):
    job: Job
    stamp: Stamp | None  # of the input as it was before it was read


class Runner:
    """Threads only wait for the workers. The manifest and the results are written by the thread that calls `run`."""

    def __init__(self, jobs: list[Job], reader: InputReader, manifest: Manifest | None, *, force: bool) -> None:
        self._jobs, self._reader, self._manifest, self._force = jobs, reader, manifest, force
        self._written: dict[str, Job] = {}  # by `name_key`
        self._reading: dict[Future[Result], _Begun] = {}

    def run(self) -> Iterator[Outcome]:
        for outcome in self._outcomes():
            self._reader.count_pages(done=1)
            yield outcome

    def _outcomes(self) -> Iterator[Outcome]:
        at_once = self._reader.pool.size + 1  # keeps the pool busy; the rest wait, so that memory stays level
        threads = ThreadPoolExecutor(at_once)
        try:
            for job in self._jobs:
                if outcome := self._begin(job, threads):
                    yield outcome
                yield from self._finish_until_reading(at_once - 1)
            yield from self._finish_until_reading(0)
        finally:
            self._reader.stop.set()
            threads.shutdown(wait=False)

    def _begin(self, job: Job, threads: ThreadPoolExecutor) -> Outcome | None:
        """Start reading, unless the outcome is known without that."""
        stamp = None
        try:
            if self._manifest and job.sources[0].is_file():
                stamp = self._manifest.stamp(job)
                if not self._force and (facts := self._manifest.finished(job, stamp)):
                    return DoneBefore(job, facts)
            self._check_free(job, job.target)
        except (InputError, OSError) as error:
            return self._fail(_Begun(job, stamp), error)
        self._reading[threads.submit(self._reader.read, job, make_result)] = _Begun(job, stamp)
        return None

    def _finish_until_reading(self, most: int) -> Iterator[Outcome]:
        while len(self._reading) > most:
            for future in wait(self._reading, return_when=FIRST_COMPLETED).done:
                begun = self._reading.pop(future)
                try:
                    outcome: Outcome = self._write(begun, future.result())
                except Exception as error:  # whatever went wrong, it costs this input alone
                    outcome = self._fail(begun, error)
                yield outcome

    def _write(self, begun: _Begun, result: Result) -> Written:
        job, paths = begun.job, [*result.recordings, *result.files]
        waiting = result.recordings | result.overlays
        try:
            for path in paths:
                self._check_free(job, path)
            for path, drawn in result.overlays.items():
                if not (path.is_file() and checksum(path) == checksum(drawn)):
                    self._check_free(job, path)
            if self._manifest:
                self._manifest.add_result(job, begun.stamp, result)
            for path, content in result.files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    file.write(content)
            for path, partial in waiting.items():
                put_in_place(partial, path)
        finally:
            for partial in waiting.values():
                partial.unlink(missing_ok=True)
        self._written |= {name_key(real_path(path)): job for path in (*paths, *result.overlays)}
        return Written(job, paths, result.facts)

    def _check_free(self, job: Job, path: Path) -> None:
        if not path.exists():
            return
        source, key = job.sources[0], name_key(real_path(path))
        if key in self._written:
            raise InputError(source, f"{path} is the result of {self._written[key].sources[0]}; rename one of them")
        if key in self._inputs:
            raise InputError(source, f"{path} is an input, and would be replaced by a result")
        check_replaceable(path)
        asked_for = self._force or (job.named and path == job.target and not _may_be_a_scan(path))
        if not asked_for and not (self._manifest and self._manifest.is_unedited_result(job, path)):
            raise InputError(source, f"{path} exists already; --force replaces it")

    @cached_property
    def _inputs(self) -> set[str]:
        return {name_key(real_path(source)) for job in self._jobs for source in job.sources}

    def _fail(self, begun: _Begun, error: Exception) -> Failed:
        job = begun.job
        message = describe(error) if isinstance(error, InputError) else f"{job.sources[0]}: {describe(error)}"
        if self._manifest:
            with suppress(OSError):  # the disk may be what failed
                self._manifest.add_failure(job, begun.stamp, message)
        return Failed(job, message)


def _may_be_a_scan(path: Path) -> bool:
    """A PDF that Notula did not print. A slip such as `-o *.pdf` names one of the inputs as the result."""
    if path.suffix.lower() != ".pdf":
        return False
    with path.open("rb") as file:
        return b"/Creator (Notula " not in file.read(_PDF_OPENING)
