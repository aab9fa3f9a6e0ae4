"""The period of the voice in each frame, and from one glottal cycle to the next."""

from functools import cache

import numpy as np
from numba import njit
from scipy import fft

from notula.hmm.recursions import viterbi
from notula.voice.audio import FRAME, HOP, RATE, Sound
from notula.voice.spectra import hann, power_spectra

LOWEST, HIGHEST = 50, 800  # Hz
VOICED = 0.45  # the least correlation between periods in a voiced frame
_WINDOW = 3 * RATE // LOWEST
_SIZE = 2048
_STEPS = 48  # the track moves on a grid of semitones
_OCTAVE_COST = 0.03  # twice the period correlates as well as the period, so the shorter one is favoured
_JUMP_COST = 0.35  # for each octave between two frames


def candidates(sound: Sound, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best period in each semitone and its correlation, by Boersma's (1993) corrected autocorrelation."""
    correlations = _autocorrelation(sound.frames(frames, _WINDOW) * hann(_WINDOW)) / _window_correlation()
    return _peaks(correlations)


def track(periods: np.ndarray, strengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest period for each frame, in samples, and its correlation."""
    octaves = np.arange(_STEPS) / 12
    jumps = -_JUMP_COST * np.abs(octaves - octaves[:, None])
    path = viterbi(np.zeros(_STEPS), jumps, strengths - _OCTAVE_COST * octaves).states
    rows = np.arange(len(path))
    return periods[rows, path], strengths[rows, path]


def _autocorrelation(windowed: np.ndarray) -> np.ndarray:
    lags = fft.irfft(power_spectra(windowed, _SIZE))[:, : RATE // LOWEST + 2]
    return lags / lags[:, :1]


@cache
def _window_correlation() -> np.ndarray:
    return _autocorrelation(hann(_WINDOW)[None])


@njit(cache=True, nogil=True)
def vertex(left: float, middle: float, right: float) -> tuple[float, float]:
    """The offset and height of the top of the parabola through three points."""
    bend = left - 2 * middle + right
    offset = min(max((left - right) / (2 * bend), -0.5), 0.5) if bend < 0 else 0.0
    return offset, middle - (left - right) * offset / 4


@njit(cache=True, nogil=True)
def _peaks(correlations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shortest = RATE / HIGHEST
    periods, strengths = np.empty((len(correlations), _STEPS)), np.zeros((len(correlations), _STEPS))
    for step in range(_STEPS):
        periods[:, step] = shortest * 2 ** ((step + 0.5) / 12)
    for frame, row in enumerate(correlations):
        for lag in range(int(shortest) + 1, len(row) - 1):
            if row[lag - 1] < row[lag] >= row[lag + 1]:
                offset, height = vertex(row[lag - 1], row[lag], row[lag + 1])
                height = 1 / height if height > 1 else height  # a swelling sound overshoots the window's correction
                step = min(int(12 * np.log2(lag / shortest)), _STEPS - 1)
                if height > strengths[frame, step]:
                    periods[frame, step], strengths[frame, step] = lag + offset, height
    return periods, strengths


@njit(cache=True, nogil=True, fastmath=True)
def likeness(samples: np.ndarray, first: int, second: int, length: int) -> float:
    one, other = samples[first : first + length], samples[second : second + length]
    product, left, right = 0.0, 1e-30, 1e-30
    for n in range(length):
        product += one[n] * other[n]
        left += one[n] * one[n]
        right += other[n] * other[n]
    return product / np.sqrt(left * right)


@njit(cache=True, nogil=True)
def cycles(samples: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Follow the waveform from cycle to cycle.

    Each row holds a cycle's frame, its length in samples, its height, and its correlation with the next cycle.
    """
    rows = np.empty((len(samples) * 4 * HIGHEST // RATE + 1, 4))
    matches = np.empty(RATE // LOWEST)
    count, start = 0, 0
    while True:
        frame = min(max(round((start - FRAME / 2) / HOP), 0), len(periods) - 1)
        length = round(periods[frame])
        shortest, longest = int(0.8 * length), int(1.2 * length) + 1
        if start + longest + 2 * length >= len(samples) or count == len(rows):
            return rows[:count]
        # A cut just ahead of the strongest swing keeps each pulse whole, wherever the recording begins.
        swing = np.abs(samples[start + length // 4 : start + length // 4 + length]).argmax()
        first = start + swing
        for lag in range(shortest, longest + 1):
            matches[lag - shortest] = likeness(samples, first, first + lag, length)
        best = 1 + matches[1 : longest - shortest].argmax()
        offset, height = vertex(matches[best - 1], matches[best], matches[best + 1])
        cycle = samples[first : first + length]
        rows[count, 0], rows[count, 1] = frame, shortest + best + offset
        rows[count, 2], rows[count, 3] = cycle.max() - cycle.min(), height
        count += 1
        start = first + shortest + best - length // 2
