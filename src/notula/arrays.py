"""Idioms for ragged data in flat arrays."""

import numpy as np


def owners(bounds: np.ndarray) -> np.ndarray:
    """For each item, the number of the stretch between bounds that it lies in."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges of these starts and sizes, one after another."""
    found = np.arange(sizes.sum())
    found += np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return found


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.concatenate((np.ones(min(len(values), 1), bool), values[1:] != values[:-1])))


def sort_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stable order of keys that are not negative, and the keys in that order."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return order, keys[order]
    # NumPy sorts values several times faster than it sorts indices, so each index rides in its key's low bits.
    packed = np.sort(keys.astype(np.int64) << bits | np.arange(len(keys)))
    return packed & (1 << bits) - 1, packed >> bits


def look_up(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The index of each wanted value among the sorted keys, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[found] == wanted, found, -1)
