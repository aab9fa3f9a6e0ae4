"""Windows, power spectra, and the measures of a spectrum's shape."""

from functools import cache

import numpy as np
from scipy import fft

from notula.voice.audio import RATE

MEL_BANDS = 26
CEPSTRA = 12
_DEPTH = 1e-10  # spectra are floored 100 dB under their peak, so that no logarithm depends on the level
_NOTHING = 1e-25


@cache
def hann(length: int) -> np.ndarray:
    return np.hanning(length + 1)[:-1].astype(np.float32)


def power_spectra(windowed: np.ndarray, size: int) -> np.ndarray:
    """Always above zero."""
    spectra = fft.rfft(windowed, size)
    power = spectra.real**2 + spectra.imag**2
    return power + (_DEPTH * power.max(1, keepdims=True) + _NOTHING)


def bin_of(hertz: float, power: np.ndarray) -> int:
    return round(hertz / RATE * 2 * (power.shape[1] - 1))


def decibels(ratio: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(ratio, _NOTHING))


def typical(values: np.ndarray) -> np.ndarray:
    """The mean of each column without its highest and lowest tenth, so that a click or a splice does not count."""
    cut = len(values) // 10
    return np.sort(values, axis=0)[cut : len(values) - cut].mean(0)


def mfcc(power: np.ndarray, top: float) -> np.ndarray:
    """Coefficients 1 to 12 of the mel spectrum up to `top` hertz. Coefficient 0, the level, is left out."""
    return fft.dct(decibels(power @ _mel_filters(power.shape[1], top)), norm="ortho")[:, 1 : CEPSTRA + 1]


@cache
def _mel_filters(bins: int, top: float) -> np.ndarray:
    """Triangles of equal height on the HTK mel scale."""
    edges = 700 * np.expm1(np.linspace(0, np.log1p(top / 700), MEL_BANDS + 2))
    hertz = np.linspace(0, RATE / 2, bins)
    return np.stack([np.interp(hertz, edges[n : n + 3], [0, 1, 0]) for n in range(MEL_BANDS)], 1).astype(np.float32)


def cepstral_peak_prominence(power: np.ndarray, top: float) -> np.ndarray:
    """How far the cepstrum's peak between 50 and 500 Hz stands above its trend, in dB (Hillenbrand, 1994)."""
    levels = decibels(power[:, : bin_of(top, power)])
    # Transforming only the band that holds sound, at twice the length, also interpolates the peak.
    size = 2 * (power.shape[1] - 1)
    cepstra = fft.irfft(levels - levels.mean(1, keepdims=True), size)[:, RATE // 1000 : RATE // 50] ** 2
    smooth = decibels(cepstra[:, :-2] + cepstra[:, 1:-1] + cepstra[:, 2:] + 1e-8)
    ramp = np.linspace(-1, 1, smooth.shape[1], dtype=np.float32)
    above = smooth - smooth.mean(1, keepdims=True) - np.outer(smooth @ ramp / (ramp @ ramp), ramp)
    return above[:, RATE // 500 - RATE // 1000 :].max(1)
