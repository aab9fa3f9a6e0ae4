"""What a noisy room, a small microphone and a codec do to a recording. Samples are at `audio.RATE`."""

import numpy as np
from scipy import fft

from notula.voice.audio import RATE

_KNOTS = np.log([40, 100, 250, 500, 1000, 2000, 4000, 8000, 12_500])  # Hz, where a random spectrum may bend


def with_noise(samples: np.ndarray, rng: np.random.Generator, snr: tuple[float, float]) -> np.ndarray:
    """Adds noise of a random colour, from hiss to rumble, which swells and fades a little. `snr` is in dB."""
    size = fft.next_fast_len(len(samples), real=True)
    octaves = _KNOTS / np.log(2)
    colour = rng.uniform(-6, 2.5) * octaves + rng.normal(0, 3, len(_KNOTS))
    noise = fft.irfft(fft.rfft(rng.normal(size=size)) * _gains(colour, size), size)[: len(samples)]
    swells = rng.normal(0, rng.uniform(0, 4), len(samples) * 8 // RATE + 2)  # dB, eight times a second
    noise *= 10 ** (np.interp(np.arange(len(samples)) * 8 / RATE, np.arange(len(swells)), swells) / 20)
    return samples + noise * samples.std() / noise.std() * 10 ** (-rng.uniform(*snr) / 20)


def through_microphone(samples: np.ndarray, rng: np.random.Generator, top: float = np.inf) -> np.ndarray:
    """An uneven response that loses the bass, and all above `top` hertz."""
    size = fft.next_fast_len(len(samples) + RATE // 20, real=True)
    hertz = np.maximum(fft.rfftfreq(size, 1 / RATE), 1)
    gains = _gains(rng.normal(0, 2, len(_KNOTS)), size) / np.sqrt(1 + (rng.uniform(40, 200) / hertz) ** 4)
    return fft.irfft(fft.rfft(samples, size) * gains / (1 + (hertz / top) ** 60), size)[: len(samples)]


def in_room(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Adds the echoes of a room, for a microphone between a hand's and an arm's length away."""
    seconds = rng.uniform(0.2, 0.7)  # in which the echoes fade by 60 dB
    time = np.arange(int(seconds * RATE / 2)) / RATE
    response = rng.normal(size=len(time)) * 10 ** (-3 * time / seconds) * (time > 0.003)
    response *= 10 ** (-rng.uniform(5, 20) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    return fft.irfft(fft.rfft(samples, size) * fft.rfft(response, size), size)[: len(samples)]


def through_codec(samples: np.ndarray, rng: np.random.Generator, snr: tuple[float, float]) -> np.ndarray:
    """What every transform codec does: round each block's spectrum, the more coarsely the louder and higher a band.

    Faint bands round to nothing. Some codecs leave those holes, and others fill them with noise.
    `snr` is the range of the ratio of signal to error in the lowest band, in dB.
    """
    hop = int(rng.choice([64, 128, 256, 384, 512, 640]))
    spectra = _lapped_spectra(samples, hop)
    hertz = (np.arange(hop) + 0.5) * RATE / 2 / hop
    bands = np.unique((np.log1p(hertz / 1500) * 12).astype(int), return_inverse=True)[1]  # 130 Hz wide, then wider

    def band_levels(values: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(np.diff(bands, prepend=-1))
        return np.sqrt(np.add.reduceat(values**2, starts, axis=1) / np.bincount(bands))[:, bands] + 1e-12

    levels = band_levels(spectra)
    at_bottom = rng.uniform(*snr)
    ratios = at_bottom - rng.uniform(0.2, 1) * at_bottom * np.sqrt(np.minimum(hertz / 5000, 1))
    inaudible = levels.max(1, keepdims=True) * 10 ** (-rng.uniform(35, 70) / 20)
    steps = np.sqrt(12) * np.maximum(levels * 10 ** (-ratios / 20), inaudible)  # rounding errs by a twelfth in power
    steps *= np.exp(rng.normal(0, 0.3, (len(spectra), bands.max() + 1)))[:, bands]  # bits are shared out unevenly
    rounded = np.rint(spectra / steps) * steps
    if rng.random() < 0.5:
        lost = band_levels(np.where(rounded == 0, spectra, 0))
        rounded += (rounded == 0) * lost * rng.normal(size=spectra.shape)
    gains = 10 ** (rng.normal(0, rng.uniform(0, 0.5), (len(spectra), 1)) / 20)  # each block's level is rounded too
    return _from_lapped(rounded * gains)[: len(samples)]


def _lapped_spectra(samples: np.ndarray, hop: int) -> np.ndarray:
    """The modified discrete cosine transform: overlapping blocks, folded so that each gives `hop` values."""
    folded = _folded(np.pad(samples, (0, -len(samples) % hop)).reshape(-1, hop), 1)
    return fft.dct(folded, 4, norm="ortho")


def _from_lapped(spectra: np.ndarray) -> np.ndarray:
    return _folded(fft.dct(spectra, 4, norm="ortho"), -1).ravel()


def _folded(blocks: np.ndarray, direction: int) -> np.ndarray:
    """Rotates the samples on both sides of each border into one another, under a sine window. -1 undoes it."""
    half = blocks.shape[1] // 2
    angles = np.pi / 4 * (1 + (np.arange(half) + 0.5) / half)
    kept, crossing = np.sin(angles), direction * np.cos(angles)
    before, after = blocks[:-1, : half - 1 : -1], blocks[1:, :half]
    folded = blocks.copy()
    folded[1:, :half] = kept * after + crossing * before
    folded[:-1, : half - 1 : -1] = kept * before - crossing * after
    return folded


def _gains(decibels: np.ndarray, size: int) -> np.ndarray:
    """For each bin of a transform of this size, from the levels at the knots."""
    hertz = np.maximum(fft.rfftfreq(size, 1 / RATE), 1)
    return 10 ** (np.interp(np.log(hertz), _KNOTS, decibels) / 20)
