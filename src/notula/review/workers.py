"""Processes for the work that is slow or can crash: PDFium, the models and Verovio."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from notula.batch.worker import WorkerError, isolated, stop_all
from notula.review.limits import Refusal

Result = TypeVar("Result")


class Workers:
    """First come, first served. A process starts when it is first needed, and then keeps its models."""

    def __init__(self, count: int, *, patience: float) -> None:
        self.count, self._patience = count, patience  # seconds for one call
        self._threads = ThreadPoolExecutor(count)

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._call, function, *arguments)

    def _call(self, *call: Any) -> Any:
        try:
            return isolated(self._patience, *call)
        except WorkerError as error:
            raise Refusal(422, f"the file cannot be used: {error}") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        stop_all()
