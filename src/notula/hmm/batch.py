"""Sequences of frames, checked once and laid out for matrix products."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from notula.errors import UsageError

_LARGEST = 1e50  # squares over small variances must stay finite


@dataclass(frozen=True)
class Batch:
    """A Gaussian's log density and its sufficient statistics are both linear in `terms`."""

    terms: np.ndarray  # (frames, 2 * features + 1): x, x squared and 1, where x is a frame less the centre
    lengths: np.ndarray
    centre: np.ndarray  # near the data, so that an offset does not cancel away the digits of the squares

    @classmethod
    def of(cls, sequences: Iterable[ArrayLike], centre: np.ndarray | None = None) -> "Batch":
        arrays = [_as_frames(sequence, number) for number, sequence in enumerate(sequences)]
        if not arrays:
            raise UsageError("no sequences were given")
        width = arrays[0].shape[1] if centre is None else len(centre)
        for number, array in enumerate(arrays):
            if array.shape[1] != width:
                raise UsageError(f"sequence {number} has {array.shape[1]} features, not {width}")
        frames = np.concatenate(arrays)
        if not -_LARGEST < frames.min() <= frames.max() < _LARGEST:
            number = next(n for n, array in enumerate(arrays) if not np.abs(array).max() < _LARGEST)
            raise UsageError(f"sequence {number} holds NaN, infinity or a value beyond {_LARGEST:.0e}")
        centre = frames.mean(0) if centre is None else centre
        frames -= centre
        terms = np.empty((len(frames), 2 * width + 1))
        terms[:, :width], terms[:, -1] = frames, 1
        terms[:, width:-1] = np.square(frames, out=frames)
        return cls(terms, np.array([len(array) for array in arrays]), centre)

    @property
    def frames(self) -> np.ndarray:
        """All frames, less the centre."""
        return self.terms[:, : len(self.centre)]

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    def per_frame(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self.lengths, axis=0)

    def select(self, chosen: np.ndarray) -> "Batch":
        """The sequences for which the mask is true."""
        return self if chosen.all() else Batch(self.terms[self.per_frame(chosen)], self.lengths[chosen], self.centre)

    def stages(self, count: int) -> np.ndarray:
        """For each frame, which of `count` equal parts of its sequence it lies in."""
        return (np.arange(len(self.terms)) - self.per_frame(self.starts)) * count // self.per_frame(self.lengths)

    def variances(self) -> np.ndarray:
        """Of each feature; 1 for a constant one, whose variance is rounding noise."""
        variances = self.frames.var(0)
        return np.where(variances > (1e-13 * self.centre) ** 2 + _LARGEST**-2, variances, 1.0)


def _as_frames(sequence: ArrayLike, number: int) -> np.ndarray:
    array = np.asarray(sequence, np.float64)
    if array.ndim not in (1, 2) or not array.size:
        raise UsageError(f"sequence {number} must have the shape (frames, features) and at least one frame")
    return array.reshape(len(array), -1)


def checked_weights(sample_weight: ArrayLike | None, count: int) -> np.ndarray:
    """Scaled so that those above zero average 1: only their ratios count."""
    weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight, np.float64)
    if weights.shape != (count,) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise UsageError("sample_weight needs one finite value for each sequence, none negative and not all zero")
    return weights / weights[weights > 0].mean()
