"""How steady the lowest harmonics are, each alone and all together.

The vocal folds shake all harmonics at once, while noise and codecs shake each by itself, and the steadiest the most.
So these measures tell a rough voice from a rough recording.
"""

import numpy as np
from numba import njit

from notula.voice.audio import FRAME, HOP, RATE, Sound, resample
from notula.voice.spectra import typical

_RATE, _HOP = 8000, 64  # a value every 8 ms
_PERIODS = 3  # in a Hann window of this length, a harmonic's neighbours cancel
_FEWEST, _MOST, _TOP = 4, 8, 3400  # harmonics, and the hertz under which they lie
_LAGS = 2, 5  # hops, for quick and for slow unsteadiness
_EACH = 7  # values that `_unsteadiness` gives
COUNT = len(_LAGS) * 2 * _EACH


def steadiness(sound: Sound, periods: np.ndarray, held: np.ndarray) -> np.ndarray:
    """COUNT values, for each lag those of the amplitudes and then of the phases. NaN if the sound is too short."""
    slow = resample(sound.samples, RATE, _RATE)
    frame_of_sample = (np.arange(len(slow)) * RATE / _RATE - FRAME / 2) / HOP
    hertz = np.interp(frame_of_sample, np.arange(len(periods)), RATE / periods)
    pitch = RATE / np.median(periods[held])
    numbers = 1 + np.arange(np.clip(_TOP // pitch, _FEWEST, _MOST))
    window = np.hanning(round(_PERIODS * _RATE / pitch) + 2)[1:-1]
    tracks = _demodulated(slow, np.cumsum(2 * np.pi * hertz / _RATE), window, len(numbers)) + 1e-20
    is_held = np.isin(np.rint(frame_of_sample[len(window) // 2 :: _HOP][: len(tracks)]), held)

    values = []
    for lag in _LAGS:
        usable = is_held[2 * lag :] & is_held[lag:-lag] & is_held[: -2 * lag]
        if not usable.any():
            return np.full(COUNT, np.nan)
        # How far each value lies from the line through its neighbours: a steady swell or glide does not count.
        bends = (tracks[2 * lag :] * tracks[: -2 * lag] / tracks[lag:-lag] ** 2)[usable]
        values += [_unsteadiness(np.log(np.abs(bends) + 1e-20)), _unsteadiness(np.angle(bends) / numbers)]
    return np.concatenate(values)


def _unsteadiness(bends: np.ndarray) -> np.ndarray:
    """Of each of the first three harmonics, the others, the steadiest, what all share, and what they do not."""
    shared = np.median(bends, axis=1, keepdims=True)
    own, of_shared, apart = (np.log(typical(np.abs(part)) + 1e-4) for part in (bends, shared, bends - shared))
    return np.array([*own[:3], own[3:].mean(), own.min(), *of_shared, apart.mean()])


@njit(cache=True, nogil=True, fastmath=True)
def _demodulated(samples: np.ndarray, phases: np.ndarray, window: np.ndarray, count: int) -> np.ndarray:
    """(hops, harmonics): each harmonic's complex amplitude, against a tone that follows the pitch."""
    tracks = np.zeros((max((len(samples) - len(window)) // _HOP + 1, 0), count), np.complex128)
    turns = np.exp(-1j * phases)
    for hop in range(len(tracks)):
        for n in range(len(window)):
            value = samples[hop * _HOP + n] * window[n] + 0j
            for harmonic in range(count):
                value *= turns[hop * _HOP + n]
                tracks[hop, harmonic] += value
    return tracks
