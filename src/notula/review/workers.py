"""Processes for the work that is slow or can crash: PDFium, the models and Verovio."""

import multiprocessing
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from notula.errors import NotulaError
from notula.review.limits import Refusal

Result = TypeVar("Result")


class Worker:
    """Runs one call at a time, first come first served, and starts afresh after a crash."""

    def __init__(self, patience: float) -> None:
        self.patience = patience  # seconds for one call
        self._line = ThreadPoolExecutor(1)
        self._process: BaseProcess | None = None

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._line.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        if not (self._process and self._process.is_alive()):
            context = multiprocessing.get_context("spawn")
            self._pipe, far_end = context.Pipe()
            process = context.Process(target=_work, args=(far_end,), daemon=True)
            process.start()
            far_end.close()
            self._process = process
        try:
            self._pipe.send((function, arguments))
            if not self._pipe.poll(self.patience):
                self._kill()
                raise Refusal(422, f"the file took more than {self.patience:.0f} s for one step, and was given up")
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self._kill()
            raise Refusal(422, "the process working on this file crashed; the file may be damaged") from None
        if error:
            raise error
        return result

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()

    def close(self) -> None:
        self._line.shutdown(wait=False, cancel_futures=True)
        self._kill()


def _work(pipe: Connection) -> None:
    """Ends when the pipe closes, so it does not outlive a killed server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            function, arguments = pipe.recv()
            try:
                answer: tuple[object, Exception | None] = function(*arguments), None
            except (NotulaError, OSError) as error:
                answer = None, error
            except Exception:
                answer = None, RuntimeError(traceback.format_exc())
            pipe.send(answer)
    except (EOFError, BrokenPipeError):
        return
