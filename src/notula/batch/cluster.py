"""A Dask cluster in place of this machine's pool. Each of its threads hands tasks on to a worker process of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self

from notula.batch.pool import WorkerPool, cores
from notula.batch.worker import Value, Worker
from notula.errors import InputError

_CONNECT_SECONDS = 15
_FEWEST_EXPECTED = 32  # Dask's workers may still be waiting in a queue, so more are planned for than are there
_TASKS_A_WORKER = 2  # one to run, and one on its way over the network
_this_thread = threading.local()


def choose_pool(cluster: str | None, workers: int | None) -> "ClusterPool | WorkerPool":
    return ClusterPool(cluster, workers) if cluster else WorkerPool(workers or cores())


class ClusterPool:
    def __init__(self, address: str, workers: int | None) -> None:
        from distributed import Client

        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(address, "no Dask scheduler answers there") from None
        self._executor = self._client.get_executor(pure=False)
        self.size = _TASKS_A_WORKER * (workers or max(sum(self._client.nthreads().values()), _FEWEST_EXPECTED))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def submit(self, function: Callable[..., Value], *arguments: Any, seconds: float) -> Future[Value]:
        return self._executor.submit(_Call(function, arguments, seconds))

    def release_memory(self) -> None:
        """A cluster's workers have memory of their own."""


class _Call:
    """Keeps the arguments from Dask, which would search them for tasks and rebuild them."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> None:
        self.function, self.arguments, self.seconds = function, arguments, seconds

    def __call__(self) -> Any:
        worker = getattr(_this_thread, "worker", None)
        if worker is None or not worker.alive:
            worker = _this_thread.worker = Worker()
        return worker.call(self.function, self.arguments, self.seconds)
