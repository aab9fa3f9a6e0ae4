"""Run functions in a child process, so that a file that crashes or hangs it costs nothing else.

The child lives on between calls, and so keeps its models. It is a plain subprocess because a cluster's workers may
not start `multiprocessing` children. Calls and replies are pickled through its standard input and output.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

from notula.errors import NotulaError

Value = TypeVar("Value")

_ONE_THREAD = dict.fromkeys(("NOTULA_THREADS", "OPENCV_FOR_THREADS_NUM", "OPENBLAS_NUM_THREADS"), "1")


class WorkerError(Exception):
    """The child died, was stopped for taking too long, or ran out of memory."""


class WorkerBug(WorkerError):
    """The function raised an error that nobody expected."""


class Worker:
    """One child process, for one caller at a time."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _ONE_THREAD)
        self._overdue = False
        self.calls = 0

    @property
    def alive(self) -> bool:
        return self._child.poll() is None and not self._overdue

    def call(self, function: Callable[..., Value], arguments: tuple[Any, ...], seconds: float) -> Value:
        """Raises the function's own `NotulaError` or `OSError`, and for anything else a `WorkerError`."""
        assert self._child.stdin and self._child.stdout
        self.calls += 1
        request = pickle.dumps((function, arguments))
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._give_up)
        timer.daemon = True
        timer.start()
        try:
            self._child.stdin.write(request)
            self._child.stdin.flush()
            del request
            value, error = pickle.load(self._child.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            cause = f"given up after {seconds:.0f} seconds" if self._overdue else "it crashed the reader"
            raise WorkerError(cause) from None
        finally:
            timer.cancel()
        if error:
            raise error
        return value

    def _give_up(self) -> None:
        self._overdue = True
        self._child.kill()

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in self._child.stdin, self._child.stdout:
            with suppress(OSError):
                assert pipe
                pipe.close()


def serve() -> None:
    """The child's side. It ends when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    replies = _silence_libraries()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            pickle.dump(_answer(sys.stdin.buffer), replies)
            replies.flush()
        except BrokenPipeError:
            os._exit(0)


def _silence_libraries() -> BinaryIO:
    """Verovio and libtiff print, which would garble the replies and the user's messages. Gives the real output."""
    replies = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in 1, 2:
        os.dup2(nowhere, stream)
    return replies


def _answer(requests: BinaryIO) -> tuple[Any, Exception | None]:
    function, arguments = pickle.load(requests)
    try:
        return function(*arguments), None
    except (NotulaError, OSError) as error:
        return None, error
    except MemoryError:
        return None, WorkerError("not enough memory")
    except Exception as error:  # its class may not survive pickling
        return None, WorkerBug(f"a fault in Notula ({type(error).__name__}: {error})")
