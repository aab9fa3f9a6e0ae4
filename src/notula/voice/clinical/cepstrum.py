"""Smoothed cepstral peak prominence (CPPS), as Praat's "Get CPPS" gives it with a straight, robust trend."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import correlate1d

from notula.voice.audio import RATE, Sound
from notula.voice.clinical.contour import frame_centres

PEAK_RANGE = 60, 330  # Hz; the published cut-offs rest on it
_RATE = 10_000
_PRE_EMPHASIS = np.exp(-2 * np.pi * 50 / _RATE)
_WINDOW, _STEP, _SIZE = 1000, 20, 1024  # samples: 0.1 s every 2 ms
# Moving averages over 10 ms of time and 1 ms of quefrency, of values joined by straight lines.
_OVER_TIME = np.array([1, 7, 8, 8, 8, 7, 1], np.float32) / 40
_OVER_QUEFRENCY = np.array([0.5, *[1] * 9, 0.5], np.float32) / 10
_SINC_DEPTH = 50  # samples to each side
_STRIDE = 5  # frames; after that smoothing, the ones between add nothing to the mean
_BLOCK = 250  # frames at a time, to stay in the processor's cache


def prominences(sound: Sound, part: slice, peak_range: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """The times of the frames in this part, and in each how far the cepstrum's peak stands above its trend, in dB."""
    whole = _lowered(sound.samples) if sound.telephone is None else _raised(sound.telephone)
    slow = whole[part.start * _RATE // RATE : part.stop * _RATE // RATE] / (np.abs(whole).max() + np.float32(1e-30))
    slow[1:] -= np.float32(_PRE_EMPHASIS) * slow[:-1]
    centres = frame_centres(len(slow), _WINDOW, _STEP)
    starts = np.rint(centres - (_WINDOW - 1) / 2).astype(int)
    chosen = np.arange(min(_STRIDE, len(centres)) // 2, len(centres), _STRIDE)
    values, reach = [np.empty(0)], len(_OVER_TIME) // 2
    for first in range(0, len(chosen), _BLOCK // _STRIDE):
        block = chosen[first : first + _BLOCK // _STRIDE]
        around = np.arange(block[0] - reach, block[-1] + reach + 1).clip(0, len(centres) - 1)
        cepstra = _power_cepstra(sliding_window_view(slow, _WINDOW)[starts[around]])
        steady = sliding_window_view(cepstra, len(_OVER_TIME), axis=0)[::_STRIDE] @ _OVER_TIME
        smooth = correlate1d(steady, _OVER_QUEFRENCY, mode="mirror")
        values.append(_peak_over_trend(10 * np.log10(smooth + 1e-30), peak_range))
    return centres[chosen] * RATE / _RATE, np.concatenate(values)


def _lowered(samples: np.ndarray) -> np.ndarray:
    """With a cut straight down at 5 kHz. The gentler slope of a usual resampler would show in the cepstrum."""
    size = fft.next_fast_len(len(samples) // 5 + 400) * 5
    return fft.irfft(fft.rfft(samples, size), size * _RATE // RATE)[: len(samples) * _RATE // RATE]


def _raised(samples: np.ndarray) -> np.ndarray:
    """From 8 kHz, by a windowed sinc as deep as Praat's. What it leaks into the empty band is worth 0.5 dB of CPPS."""
    from scipy.signal import resample_poly  # slow to import, and few recordings need it

    up, down = 5, 4
    offsets = np.arange(-_SINC_DEPTH * up, _SINC_DEPTH * up + 1) / up
    kernel = np.sinc(offsets) * np.cos(np.pi / 2 * offsets / (_SINC_DEPTH + 0.5)) ** 2
    return resample_poly(samples, up, down, window=kernel / up)


def _power_cepstra(frames: np.ndarray) -> np.ndarray:
    bell = np.exp(-12 * np.linspace(-1, 1, _WINDOW + 2, dtype=np.float32)[1:-1] ** 2) - np.float32(np.exp(-12))
    spectra = fft.rfft((frames - frames.mean(1, keepdims=True)) * bell, _SIZE)
    # A cosine transform of half the spectrum is the inverse transform of all of it.
    return fft.dct(np.log(spectra.real**2 + spectra.imag**2 + np.float32(1e-30)), 1) ** 2


def _peak_over_trend(levels: np.ndarray, peak_range: tuple[float, float]) -> np.ndarray:
    """The trend is Theil's robust line: the median slope between values half a row apart."""
    count = levels.shape[1]
    half = count // 2
    slopes = np.median(levels[:, -half:] - levels[:, :half], axis=1) / (count - half)
    heights = np.median(levels - np.outer(slopes, np.arange(count, dtype=np.float32)), axis=1)

    low, high = int(np.ceil(_RATE / peak_range[1])), int(_RATE / peak_range[0])
    places = low + levels[:, low : high + 1].argmax(1)
    return levels[np.arange(len(levels)), places] - (heights + slopes * places)
