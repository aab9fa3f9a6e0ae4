"""The harmonics-to-noise ratio by forward cross-correlation: Praat's "To Harmonicity (cc)"."""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from notula.voice.audio import RATE
from notula.voice.clinical.contour import frame_centres
from notula.voice.features import in_blocks
from notula.voice.pitch import vertex

_STEP = RATE // 100
_SILENCE = 0.1  # of the recording's peak
_SINC_DEPTH = 16  # lags to each side
_HIGHEST_CORRELATION = 1 - 1e-9  # 90 dB, beyond any recording


def harmonicity(samples: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """The times of the frames that are not silent, and the ratio in each, in dB."""
    period = int(RATE / floor)
    times = frame_centres(len(samples), 2 * RATE / floor, _STEP)
    if not len(times):
        return times, times
    padded, peak = np.pad(samples, 2), np.abs(samples).max() + 1e-30
    correlations, loudness = [], []
    for block in in_blocks(times):
        frames = sliding_window_view(padded, 2 * period)[(block - RATE / floor).astype(int) + 2].astype(float)
        frames -= frames.mean(1, keepdims=True)
        correlations.append(_highest_peaks(_cross_correlations(frames, period // 2 * 2 - 2)))
        loudness.append(np.abs(frames[:, period // 2 : -(period // 2)]).max(1) / peak)
    best = np.minimum(np.concatenate(correlations), _HIGHEST_CORRELATION)
    sounding = best > np.maximum(2 - np.concatenate(loudness) / _SILENCE, 0)
    return times[sounding], 10 * np.log10(best[sounding] / (1 - best[sounding]))


def _cross_correlations(frames: np.ndarray, length: int) -> np.ndarray:
    """Of each frame's first `length` samples with every later stretch of that length."""
    size = fft.next_fast_len(frames.shape[1], real=True)
    products = fft.irfft(fft.rfft(frames, size) * fft.rfft(frames[:, :length], size).conj(), size)
    sums = np.cumsum(np.pad(frames, ((0, 0), (1, 0))) ** 2, axis=1)
    energies = sums[:, length : 2 * length + 1] - sums[:, : length + 1]
    return products[:, : length + 1] / np.sqrt(energies * energies[:, :1] + 1e-60)


@njit(cache=True, nogil=True)
def _highest_peaks(correlations: np.ndarray) -> np.ndarray:
    heights = np.zeros(len(correlations))
    for frame, row in enumerate(correlations):
        for lag in range(2, len(row) - 1):
            if row[lag] > 0 and row[lag - 1] < row[lag] >= row[lag + 1]:
                offset, height = vertex(row[lag - 1], row[lag], row[lag + 1])
                if height > heights[frame] - 0.02:
                    # At 30 dB the peak lacks a thousandth of 1, and a parabola may miss it by as much.
                    height = max(height, _between_lags(row, lag + offset))
                    heights[frame] = max(heights[frame], min(height, 1 / height))
    return heights


@njit(cache=True, nogil=True)
def _between_lags(row: np.ndarray, place: float) -> float:
    """Interpolation by a windowed sinc, or 0 too near an end of the row."""
    below = int(place)
    depth = min(_SINC_DEPTH, below + 1, len(row) - 1 - below)
    if depth < 4 or place == below:
        return 0.0
    total = weights = 0.0
    for lag in range(below + 1 - depth, below + 1 + depth):
        angle = np.pi * (lag - place)
        weight = np.sin(angle) / angle * (1 + np.cos(angle / (depth + 0.5)))
        total += weight * row[lag]
        weights += weight
    return total / weights
