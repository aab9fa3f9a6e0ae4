"""Run a function in a child process, so that a file that crashes or hangs it costs nothing else.

Each calling thread keeps one child, and the child keeps its models. It is a plain subprocess because a
cluster's workers may not start `multiprocessing` children.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

_ONE_THREAD = dict.fromkeys(("NOTULA_THREADS", "OPENCV_FOR_THREADS_NUM", "OPENBLAS_NUM_THREADS"), "1")
_own = threading.local()
_children: set["subprocess.Popen[bytes]"] = set()


class WorkerError(Exception):
    """The child died, or was stopped for taking too long."""


def isolated(seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
    child = getattr(_own, "child", None)
    if child is None or child.poll() is not None:
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD)
        _own.child = child
        _children.add(child)
    assert child.stdin and child.stdout
    late = threading.Event()

    def give_up() -> None:
        late.set()
        child.kill()

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    try:
        pickle.dump((function, arguments), child.stdin)
        child.stdin.flush()
        failed, result = pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        _stop(child)
        raise WorkerError(
            f"given up after {seconds:.0f} seconds" if late.is_set() else "it crashed the reader"
        ) from None
    finally:
        timer.cancel()
    if failed:
        raise result
    return result


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    child.wait()
    _children.discard(child)


@atexit.register
def stop_all() -> None:
    for child in list(_children):
        _stop(child)


def _serve() -> None:
    from notula.errors import NotulaError

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the replies
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            reply = False, function(*arguments)
        except (NotulaError, OSError, MemoryError) as error:
            reply = True, error
        except Exception as error:
            reply = True, RuntimeError(f"{type(error).__name__}: {error}")
        try:
            pickle.dump(reply, replies)
            replies.flush()
        except BrokenPipeError:  # the parent is gone
            os._exit(0)
        del function, arguments, reply


if __name__ == "__main__":
    _serve()
