"""Workers that crash, hang or are stopped."""

import os
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path

import faulty_tasks
import pytest
from pictures import save

from notula.batch import tasks
from notula.batch.jobs import Job
from notula.batch.pool import WorkerPool
from notula.batch.reading import InputReader
from notula.batch.results import Options
from notula.batch.sharing import PageSharing
from notula.batch.worker import WorkerError
from notula.requests import PageSource


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(faulty_tasks.__file__).parent), prepend=os.pathsep)
    with WorkerPool(2) as pool:
        yield pool


def pages(*numbers):
    return [PageSource(Path("book.pdf"), number - 1, number) for number in numbers]


def test_a_crash_or_a_hang_costs_one_task(pool):
    with pytest.raises(WorkerError, match="crashed"):
        pool.submit(os._exit, 9, seconds=60).result()
    with pytest.raises(WorkerError, match="given up"):
        pool.submit(time.sleep, 600, seconds=0.3).result()
    assert pool.submit(abs, -2, seconds=60).result() == 2


def test_a_worker_is_kept_until_it_retires():
    with WorkerPool(1, tasks_a_worker=2) as pool:
        first, second, third = (pool.submit(os.getpid, seconds=60).result() for _ in range(3))
    assert first == second != third


def test_closing_a_pool_ends_its_tasks_and_no_others(pool):
    worker = pool.submit(os.getpid, seconds=60).result()
    with WorkerPool(1) as other:
        sleeping = [other.submit(time.sleep, 600, seconds=600) for _ in range(2)]
    assert all(isinstance(task.exception(60), CancelledError) for task in sleeping)
    assert pool.submit(os.getpid, seconds=60).result() == worker


def test_a_page_that_crashes_or_meets_a_bug_costs_only_itself(pool):
    values = PageSharing(pool, faulty_tasks.name_pages, 60, pages_a_task=3).run(pages(1, 2, 3, 4, 6, 7, 8, 9))
    crashed = "page 2 counts as damaged: it crashed the reader"
    bug = "page 7 counts as damaged: a fault in Notula (KeyError: 'key')"
    assert values == [[1], [crashed], [3], [4], [6], [bug], [8, 9]]


def test_a_page_that_hangs_is_given_up(pool):
    (damage,) = PageSharing(pool, faulty_tasks.name_pages, 1).run(pages(5))
    assert damage == ["page 5 counts as damaged: given up after 1 seconds"]


def test_sharing_stops_when_asked(pool):
    stop, done = threading.Event(), []
    shared = PageSharing(
        pool, faulty_tasks.name_pages, 60, stop=stop, on_pages_done=lambda n: (done.append(n), stop.set())
    )
    with pytest.raises(CancelledError):
        shared.run(pages(*range(10, 100)))
    assert len(done) <= pool.size + 1


def test_a_short_input_that_crashes_keeps_its_other_pages(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "read_or_list", faulty_tasks.crash)
    monkeypatch.setattr(tasks, "read_pages", faulty_tasks.read_pages_but_crash_on_the_second)
    job = Job([save(tmp_path / "book.tif", "cde")], tmp_path / "book.musicxml")
    facts = InputReader(pool, Options(), 60, lambda *_: None, inputs=1).read(job, tasks.make_result).facts
    assert (facts.pages, facts.bars) == (2, 6)
    assert [(warning.kind, warning.page) for warning in facts.warnings] == [("damaged_page", 2)]
