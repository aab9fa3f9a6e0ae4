"""The server's use of a worker pool, for the work that is slow or can crash: PDFium, the models and Verovio."""

from collections.abc import Callable
from concurrent.futures import Future

from notula.batch.pool import WorkerPool
from notula.batch.worker import Value, WorkerBug, WorkerError
from notula.review.limits import Refusal


class Workers(WorkerPool):
    """A pool in which every task has the same time, and one that crashes or hangs is a refused request."""

    def __init__(self, size: int, *, patience: float) -> None:
        super().__init__(size)
        self._patience = patience  # seconds

    def submit(self, function: Callable[..., Value], *arguments: object, seconds: float | None = None) -> Future[Value]:
        return super().submit(function, *arguments, seconds=seconds or self._patience)

    def call(self, function: Callable[..., Value], arguments: tuple[object, ...], seconds: float) -> Value:
        try:
            return super().call(function, arguments, seconds)
        except WorkerBug:
            raise  # the server's fault, not the file's
        except WorkerError as error:
            raise Refusal(422, f"the file cannot be used: {error}") from None
