"""Where a batch's tasks run: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from notula.batch.worker import stop_all
from notula.errors import InputError

_CONNECT_SECONDS = 15


def cores() -> int:
    """The cores that this process may use, which under a job scheduler is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local(workers: int) -> Iterator[tuple[Executor, int]]:
    """Gives an executor, and how many tasks keep it busy. Each thread only waits for its child process."""
    threads = ThreadPoolExecutor(workers)
    try:
        yield threads, workers + 1
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop_all()


@contextmanager
def cluster(address: str, workers: int | None) -> Iterator[tuple[Executor, int]]:
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(address, "no Dask scheduler answers there") from None
    with client:
        # Workers may still be waiting in a queue, so plan for more than are there.
        yield client.get_executor(pure=False), 2 * (workers or max(sum(client.nthreads().values()), 32))
