"""Read one input with a pool's workers: a short one in one task, and a long one a few pages at a time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from notula.batch import tasks
from notula.batch.jobs import Job
from notula.batch.pool import Pool
from notula.batch.results import Options
from notula.batch.sharing import PageSharing
from notula.batch.tasks import PAGES_A_TASK, Made, Use
from notula.batch.worker import WorkerError
from notula.notation.options import AUDIO_SUFFIXES
from notula.requests import PageSource, is_saved_reading

_AUDIO_PATIENCE = 10  # a page can be minutes of music, recorded once for each voice
_LONG_SCORE_PAGES = 60  # joining more than these wants the memory that idle workers hold


@dataclass
class InputReader:
    """Several threads may call `read` at once, each for an input of its own."""

    pool: Pool
    options: Options
    seconds_a_page: float
    progress: Callable[[int, int], None]  # pages done, and pages known of
    inputs: int  # each counts as one page until its pages are listed
    threads: int = 1  # that an input has to itself

    def __post_init__(self) -> None:
        self.stop = threading.Event()
        self._turn = threading.Lock()  # long inputs go one by one, so that an interrupted run has finished some
        self._counting = threading.Lock()
        self._pages_done, self._pages_known = 0, self.inputs

    def read(self, job: Job, use: Use[Made]) -> Made:
        """`use` runs in a worker, and makes something of the score."""
        seconds = self._seconds_to_write(job) * PAGES_A_TASK
        try:
            first = self.pool.submit(tasks.read_or_list, job, self.options, self.threads, use, seconds=seconds).result()
        except WorkerError:  # it may be the fault of one page, so try each by itself
            if is_saved_reading(job.sources):
                raise
            pages = self.pool.submit(tasks.list_pages, job, self.options, seconds=seconds).result()
            return self._read_shared(job, pages, use, pages_a_task=1)
        return self._read_shared(job, first, use, PAGES_A_TASK) if isinstance(first, list) else first

    def _seconds_to_write(self, job: Job) -> float:
        """The time limit for a page, where the task also makes the result."""
        return self.seconds_a_page * (_AUDIO_PATIENCE if job.target.suffix.lower() in AUDIO_SUFFIXES else 1)

    def count_pages(self, done: int, known: int = 0) -> None:
        with self._counting:
            self._pages_done += done
            self._pages_known += known
            self.progress(self._pages_done, self._pages_known)

    def _read_shared(self, job: Job, pages: list[PageSource], use: Use[Made], pages_a_task: int) -> Made:
        self.count_pages(done=0, known=len(pages) - 1)
        task = partial(tasks.read_pages, options=self.options, time_bars=self.threads > 1)
        sharing = PageSharing(self.pool, task, self.seconds_a_page, pages_a_task, self.stop, self.count_pages)
        parts = sharing.run(pages, self._turn)
        self.count_pages(done=-1)  # its last page is done only when the input is
        if len(pages) > _LONG_SCORE_PAGES:
            self.pool.release_memory()
        seconds = self._seconds_to_write(job) * max(len(parts), PAGES_A_TASK)
        return self.pool.submit(tasks.finish, job, self.options, parts, use, seconds=seconds).result()
