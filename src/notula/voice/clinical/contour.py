"""The pitch contour by Boersma's (1993) autocorrelation method, with its decision between voiced and unvoiced."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from notula.errors import UsageError
from notula.voice.audio import RATE
from notula.voice.features import in_blocks
from notula.voice.pitch import VOICED, vertex
from notula.voice.spectra import hann, power_spectra

LOWEST_FLOOR, HIGHEST_CEILING = 30, 2000  # Hz; from creak to above a soprano's top note
_PERIODS_A_WINDOW, _STEPS_A_WINDOW = 3, 4
_CANDIDATES = 15  # in a frame; the first stands for "unvoiced"
_SILENCE = 0.03  # of the recording's peak
_OCTAVE_COST = 0.01
_JUMP_COST, _SWITCH_COST = 0.35, 0.14  # for an octave, and for a change of voicing, between frames 10 ms apart


@dataclass(frozen=True)
class PitchRange:
    floor: float
    ceiling: float

    def __post_init__(self) -> None:
        if not LOWEST_FLOOR <= self.floor < self.ceiling <= HIGHEST_CEILING:
            raise UsageError(f"a pitch range runs from low to high, within {LOWEST_FLOOR} to {HIGHEST_CEILING} Hz")

    @property
    def periods(self) -> tuple[float, float]:
        """The least and the most samples between two pulses of one stretch of voice."""
        return 0.8 * RATE / self.ceiling, 1.25 * RATE / self.floor


class Contour(NamedTuple):
    times: np.ndarray
    hertz: np.ndarray  # 0 where unvoiced
    step: float


def frame_centres(length: int, window: float, step: float) -> np.ndarray:
    """As many frames as fit, with equal margins at both ends."""
    count = max(int((length - window) / step + 1e-9) + 1, 0)
    return (length - 1) / 2 + step * (np.arange(count) - (count - 1) / 2)


def pitch_contour(samples: np.ndarray, limits: PitchRange) -> Contour:
    window = _PERIODS_A_WINDOW * RATE / limits.floor
    step = window / _STEPS_A_WINDOW
    times = frame_centres(len(samples), window, step)
    if not len(times):
        return Contour(times, times, step)
    peak = np.abs(samples).max() + 1e-30
    found = [_candidates(samples, block, int(window) // 2 - 1, peak, limits) for block in in_blocks(times)]
    hertz, strengths = map(np.concatenate, zip(*found, strict=True))
    return Contour(times, _best_path(hertz, strengths, 0.01 * RATE / step), step)


def _candidates(
    samples: np.ndarray, times: np.ndarray, reach: int, peak: float, limits: PitchRange
) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies that each frame could have, and how well each suits it."""
    period = int(RATE / limits.floor)
    frames = sliding_window_view(samples, 2 * reach)[times.astype(int) + 1 - reach]
    window = hann(2 * reach + 1)[1:]
    frames = (frames - frames[:, reach - period : reach + period].mean(1, keepdims=True)) * window
    size, lags = fft.next_fast_len(3 * reach, real=True), 2 * reach // _PERIODS_A_WINDOW + 3
    own, of_window = (fft.irfft(power_spectra(rows, size), size)[:, :lags] for rows in (frames, window[None]))
    hertz, strengths = _peaks(own / own[:, :1] / (of_window / of_window[0, 0]), float(limits.ceiling))

    loudness = np.abs(frames[:, reach - period // 2 - 1 : reach + period // 2 + 1]).max(1) / peak
    strengths[:, 0] = VOICED + np.maximum(0, 2 - loudness * (1 + VOICED) / _SILENCE)
    return hertz, strengths


@njit(cache=True, nogil=True)
def _peaks(correlations: np.ndarray, ceiling: float) -> tuple[np.ndarray, np.ndarray]:
    """The strongest peaks of each row. Those above the ceiling take up places too, which keeps hiss unvoiced."""
    hertz, strengths = np.zeros((len(correlations), _CANDIDATES)), np.full((len(correlations), _CANDIDATES), -9.0)
    for frame, row in enumerate(correlations):
        for lag in range(2, len(row) - 1):
            if row[lag] > VOICED / 2 and row[lag - 1] < row[lag] >= row[lag + 1]:
                offset, height = vertex(row[lag - 1], row[lag], row[lag + 1])
                frequency = RATE / (lag + offset)
                strength = min(height, 1 / height) - _OCTAVE_COST * np.log2(ceiling / frequency)
                weakest = 1 + strengths[frame, 1:].argmin()
                if strength > strengths[frame, weakest]:
                    hertz[frame, weakest], strengths[frame, weakest] = frequency, strength
        for place in range(1, _CANDIDATES):
            if hertz[frame, place] > ceiling:
                hertz[frame, place], strengths[frame, place] = 0, -9
    return hertz, strengths


@njit(cache=True, nogil=True)
def _best_path(hertz: np.ndarray, strengths: np.ndarray, cost_scale: float) -> np.ndarray:
    """Viterbi's search. The costs depend on each frame's own candidates, so no one matrix of transitions would do."""
    totals, origins = strengths.copy(), np.zeros(hertz.shape, np.int64)
    for frame in range(1, len(hertz)):
        for now in range(_CANDIDATES):
            best = -np.inf
            for before in range(_CANDIDATES):
                total = totals[frame - 1, before] - cost_scale * _cost(hertz[frame - 1, before], hertz[frame, now])
                if total > best:
                    best, origins[frame, now] = total, before
            totals[frame, now] += best
    path, place = np.empty(len(hertz)), totals[-1].argmax()
    for frame in range(len(hertz) - 1, -1, -1):
        path[frame], place = hertz[frame, place], origins[frame, place]
    return path


@njit(cache=True, nogil=True)
def _cost(before: float, now: float) -> float:
    if before and now:
        return _JUMP_COST * abs(np.log2(now / before))
    return _SWITCH_COST if before or now else 0.0
