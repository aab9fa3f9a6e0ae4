"""The ways in which sequences may be given: as a list of arrays, as one array, or as hmmlearn's `X, lengths`."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from notula.errors import UsageError


def as_sequences(data: Any, lengths: ArrayLike | None = None, *, rows_fit: bool = False) -> Iterable[ArrayLike]:
    """One item for each sequence.

    A table of numbers is one sequence with a frame in each row. `rows_fit` says that the caller's labels or
    model only make sense if each row is a sequence of single numbers instead.
    """
    if lengths is not None:
        return _divided(data, np.asarray(lengths))
    if not is_table(data):
        return data
    return np.asarray(data) if rows_fit else [data]


def for_model(data: Any, lengths: ArrayLike | None, features: int) -> Iterable[ArrayLike]:
    """The same for a trained model. If it has one feature, the rows of a wider table cannot be its frames."""
    rows_fit = features == 1 and is_table(data) and np.shape(data)[1:] not in ((), (1,))
    return as_sequences(data, lengths, rows_fit=rows_fit)


def is_table(data: Any) -> bool:
    """Whether this is numbers in one or two dimensions, and not a collection of arrays."""
    if hasattr(data, "__array__"):
        array = np.asarray(data)
        return array.ndim in (1, 2) and array.dtype != object
    if _is_numbers(data):
        return True
    is_rows = isinstance(data, list | tuple) and all(map(_is_numbers, data))
    return is_rows and len(set(map(len, data))) == 1


def _is_numbers(row: Any) -> bool:
    return isinstance(row, list | tuple) and len(row) > 0 and isinstance(row[0], Real)


def _divided(data: Any, lengths: np.ndarray) -> list[np.ndarray]:
    if not is_table(data):
        raise UsageError("with lengths, give all frames in one array of the shape (frames, features)")
    frames = np.asarray(data)
    is_list = lengths.ndim == 1 and lengths.size and lengths.dtype.kind in "iuf"
    if not is_list or (lengths % 1).any() or lengths.min() < 1:
        raise UsageError("lengths must be a list of whole numbers above zero")
    if lengths.sum() != len(frames):
        raise UsageError(f"the lengths add up to {lengths.sum():.0f}, but there are {len(frames)} frames")
    return np.split(frames, np.cumsum(lengths[:-1]).astype(int))
