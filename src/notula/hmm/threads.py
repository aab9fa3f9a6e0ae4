"""Training is thousands of small matrix products. More threads only spin, which on a busy machine costs tenfold."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Also a decorator. The caller's settings come back afterwards."""
    with _libraries().limit(limits=1):
        yield


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes milliseconds, so it is done once."""
    return ThreadpoolController()
