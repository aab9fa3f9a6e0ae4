"""The three measures of noise in a voice: HNR, NNE and GNE."""

from functools import cache

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from notula.voice.audio import FRAME, RATE, Sound, resample
from notula.voice.spectra import bin_of, decibels, hann, power_spectra

_NNE_PERIODS = 6  # a shorter window leaves no valley between the harmonics
_GNE_RATE = 10_000
_GNE_WIDTH, _GNE_STEP = 1000, 250  # Hz
_GNE_LAG = 0.0003  # s
_GNE_ORDER = 13


def hnr(power: np.ndarray) -> np.ndarray:
    """De Krom's (1993) cepstral harmonics-to-noise ratio from 60 to 2000 Hz, in dB."""
    levels = np.log(power)
    cepstra = fft.irfft(levels - levels.mean(1, keepdims=True))
    periods = _keep_rahmonics(cepstra)
    ripple = np.ascontiguousarray(fft.rfft(cepstra).real)
    band = slice(bin_of(60, power), bin_of(2000, power) + 1)
    noise = levels[:, band] - ripple[:, band] - _valley_depths(ripple, periods, band.stop)[:, band]
    return decibels(power[:, band].sum(1) / np.exp(noise).sum(1))


@njit(cache=True, nogil=True)
def _keep_rahmonics(cepstra: np.ndarray) -> np.ndarray:
    """Zero all but the peaks at multiples of the period, and return the periods."""
    size = cepstra.shape[1]
    periods = np.empty(len(cepstra), np.int64)
    for frame, row in enumerate(cepstra):
        period = RATE // 500 + row[RATE // 500 : RATE * 15 // 1000 + 1].argmax()
        reach = period // 5
        kept = np.zeros(size, row.dtype)
        for multiple in range(period, size // 2, period):
            peak = multiple - reach + row[multiple - reach : min(multiple + reach, size // 2) + 1].argmax()
            width = 0
            while width < reach and row[peak + width] > 0:
                width += 1
            for n in range(peak - width, min(peak + width, size // 2) + 1):
                kept[n] = kept[size - n] = row[n]
        row[:], periods[frame] = kept, period
    return periods


@njit(cache=True, nogil=True)
def _harmonic(row: np.ndarray, centre: float, reach: float) -> int:
    low = round(centre - reach)
    return low + int(row[low : round(centre + reach) + 1].argmax())


@njit(cache=True, nogil=True)
def _valley_depths(ripple: np.ndarray, periods: np.ndarray, bins: int) -> np.ndarray:
    """For each bin, how deep the ripple goes between the two harmonics around it."""
    depths = np.empty((len(ripple), bins), ripple.dtype)
    for frame, row in enumerate(ripple):
        spacing = 2 * (len(row) - 1) / periods[frame]
        left, number = 0, 1
        while left < bins:
            right = max(left, _harmonic(row, number * spacing, 0.3 * spacing))
            depths[frame, left : right + 1] = abs(row[left : right + 1].min())
            left, number = right, number + 1
    return depths


def nne(sound: Sound, frames: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Kasuya's (1986) normalised noise energy from 1 to 5 kHz, in dB. A low voice gets a longer window."""
    lengths = np.maximum(FRAME, 100 * np.ceil(_NNE_PERIODS * periods / 100).astype(int))
    ratios = np.empty(len(frames))
    for length in np.unique(lengths):
        rows = lengths == length
        size = 1 << int(length).bit_length()
        power = power_spectra(sound.frames(frames[rows], length) * np.hamming(length).astype(np.float32), size)
        low, high = bin_of(1000, power), bin_of(min(5000, sound.top), power)
        ratios[rows] = _noise_share(power, size / periods[rows], round(2 * size / length), low, high)
    return decibels(np.minimum(ratios, 1))


@njit(cache=True, nogil=True)
def _noise_share(power: np.ndarray, spacings: np.ndarray, lobe: int, low: int, high: int) -> np.ndarray:
    """The valleys are all noise; under a harmonic lies the mean of the valleys beside it."""
    shares = np.empty(len(power))
    noise = np.empty(power.shape[1])
    for frame, row in enumerate(power):
        spacing = spacings[frame]
        noise[:] = row
        number = max(1, int(low / spacing) - 1)
        peak, before = _harmonic(row, number * spacing, 0.4 * spacing), -1.0
        while peak - lobe <= high:
            number += 1
            following = _harmonic(row, number * spacing, 0.4 * spacing)
            valley = row[peak + lobe + 1 : following - lobe]
            after = valley.mean() if len(valley) else row[peak : following + 1].min()
            noise[peak - lobe : peak + lobe + 1] = after if before < 0 else (before + after) / 2
            peak, before = following, after
        shares[frame] = noise[low : high + 1].sum() / row[low : high + 1].sum()
    return shares


def gne_frames(sound: Sound) -> np.ndarray:
    """A view of all frames at the lower rate that GNE uses."""
    rate = _GNE_RATE if sound.source_rate >= _GNE_RATE else 8000
    length = FRAME * rate // RATE
    samples = np.pad(resample(sound.samples, RATE, rate), (0, 1))  # the resampler may round its length down
    return sliding_window_view(samples, length)[:: length // 2]


def gne(frames: np.ndarray) -> np.ndarray:
    """Michaelis's (1997) glottal-to-noise excitation ratio: how alike the envelopes of distant bands are, 0 to 1."""
    length = frames.shape[1]
    rate = length * RATE // FRAME
    frames = frames - frames.mean(1, keepdims=True)
    frames /= frames.std(1, keepdims=True) + 1e-12
    residuals = _whiten(frames, frames * hann(length))
    bins, apart = _gne_bands(length)
    # A band moved down to zero frequency has the same envelope, which half the rate is enough for.
    envelopes = np.abs(fft.ifft(fft.rfft(residuals)[:, bins] * hann(bins.shape[1]), length // 2))
    envelopes -= envelopes.mean(2, keepdims=True)
    envelopes /= np.sqrt(np.einsum("fbt,fbt->fb", envelopes, envelopes))[..., None] + 1e-12
    best = np.zeros(len(frames), np.float32)
    for lag in range(int(_GNE_LAG * rate / 2) + 1):
        products = envelopes[:, :, lag:] @ envelopes[:, :, : length // 2 - lag].transpose(0, 2, 1)
        best = np.maximum(best, products[:, apart].max(1))
    return best


@cache
def _gne_bands(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The bins of each band, and which pairs of bands lie at least half a width apart."""
    width, step = _GNE_WIDTH * FRAME // RATE, _GNE_STEP * FRAME // RATE
    firsts = np.arange(0, length // 2 - width + 1, step)
    return firsts[:, None] + np.arange(width), np.abs(firsts - firsts[:, None]) >= width / 2


@njit(cache=True, nogil=True, fastmath=True)
def _whiten(frames: np.ndarray, windowed: np.ndarray) -> np.ndarray:
    """What linear prediction leaves of each frame (autocorrelation method, Levinson's recursion)."""
    residuals = np.zeros_like(frames)
    length = frames.shape[1]
    for frame in range(len(frames)):
        lags = np.zeros(_GNE_ORDER + 1)
        for lag in range(_GNE_ORDER + 1):
            early, late = windowed[frame, : length - lag], windowed[frame, lag:]
            total = 0.0
            for n in range(length - lag):
                total += np.float64(early[n]) * late[n]
            lags[lag] = total
        taps = np.zeros(_GNE_ORDER + 1)
        taps[0], error = 1.0, lags[0] * (1 + 1e-9) + 1e-20
        for order in range(1, _GNE_ORDER + 1):
            reflection = -(taps[:order] * lags[order:0:-1]).sum() / error
            taps[1 : order + 1] += reflection * taps[order - 1 :: -1]
            error *= 1 - reflection**2
        for lag in range(_GNE_ORDER + 1):
            source, target = frames[frame, _GNE_ORDER - lag : length - lag], residuals[frame, _GNE_ORDER:]
            for n in range(length - _GNE_ORDER):
                target[n] += taps[lag] * source[n]
    return residuals
