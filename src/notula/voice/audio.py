"""Recordings in, one channel at 25 kHz out; and the frames that every measure shares."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from notula.errors import InputError
from notula.voice.decoding import LOWEST_RATE, check_size, decode

RATE = 25_000
FRAME = 1000  # 40 ms
HOP = 500
PAUSE_DB = 35  # what lies this far under a recording's loud parts is not the voice
# Where flat tops may lie, as a depth and a width in shares of the whole swing. Filters and codecs make them ripple.
_CLIPPING_BANDS = (0, 0.002), (0, 0.01), (0, 0.03), (0, 0.06), *((n / 200, 0.015) for n in range(1, 13))
_LOUD_DEPTH = 3 / 8  # of the whole swing, from the top or the bottom


@dataclass(frozen=True)
class Sound:
    samples: np.ndarray  # at RATE, with no DC offset
    source_rate: int  # at most RATE; the samples hold nothing above half of it
    name: str
    clipped: float = 0.0  # the share of the loud samples that lie at the extremes
    telephone: np.ndarray | None = None  # the samples as they came, if that was at LOWEST_RATE

    @property
    def top(self) -> float:
        """The highest frequency that the filters of recorders and resamplers leave alone."""
        return 0.45 * self.source_rate

    @property
    def frame_count(self) -> int:
        return max(0, (len(self.samples) - FRAME) // HOP + 1)

    def frames(self, indices: np.ndarray, length: int = FRAME) -> np.ndarray:
        """The given frames, each less its mean. Longer ones keep the frame's centre unless they would stick out."""
        samples = self.samples if len(self.samples) >= length else np.pad(self.samples, (0, length - len(self.samples)))
        starts = np.clip(indices * HOP + (FRAME - length) // 2, 0, len(samples) - length)
        frames = sliding_window_view(samples, length)[starts]
        return frames - frames.mean(1, keepdims=True)

    def narrowed(self, rate: int) -> "Sound":
        """The sound as it would be had it been recorded at `rate`."""
        if rate >= self.source_rate:
            return self
        there_and_back = resample(resample(np.pad(self.samples, (0, 4)), RATE, rate), rate, RATE)
        return replace(self, samples=there_and_back[: len(self.samples)], source_rate=rate, telephone=None)

    def trimmed(self) -> "Sound":
        """The sound without the pause before and after it."""
        width = RATE // 100
        sums, squares = (np.cumsum(part, dtype=float) / width for part in (self.samples, self.samples**2))
        power = squares[width:] - squares[:-width] - (sums[width:] - sums[:-width]) ** 2
        level = np.quantile(power, 1 - min(3 * width / len(power), 0.5))  # what lasts 30 ms, as a click does not
        (loud,) = np.nonzero(power >= min(level, level * 10 ** (-PAUSE_DB / 10)))
        # A window turns loud as soon as its far edge touches the sound.
        first = loud[0] + width if loud[0] else 0
        last = loud[-1] if loud[-1] < len(power) - 1 else len(self.samples)
        samples = self.samples[first:last] if last - first >= FRAME else self.samples
        return replace(self, samples=samples - samples.mean(), telephone=None)


def read(path: str | PathLike[str]) -> Sound:
    """Read a sound file, or a video's sound. Raises `InputError` with the cause if it cannot be used."""
    return from_samples(*decode(Path(path)), str(path))


def from_samples(samples: ArrayLike, rate: int, name: str = "the sound") -> Sound:
    """Take an array of shape (samples,) or (samples, channels), with full scale at 1."""
    channels = np.asarray(samples, np.float32)
    if channels.ndim == 1:
        channels = channels[:, None]
    if channels.ndim != 2:
        raise InputError(name, "the shape must be (samples,) or (samples, channels)")
    check_size(len(channels), channels.shape[1], rate, name)
    if not channels.size or len(channels) * RATE < FRAME * rate:
        raise InputError(name, f"too short: {len(channels) / rate:.3f} s")
    if not np.abs(channels).max() < 1e10:
        raise InputError(name, "damaged: some samples are not finite numbers")
    # Mixing would cancel channels of opposite phase, and comb-filter two microphones.
    strongest = max(channels.T, key=np.var)
    mono = strongest - np.float32(strongest.mean(dtype=float))
    telephone = mono if rate == LOWEST_RATE else None
    return Sound(resample(mono, rate, RATE), min(rate, RATE), name, _clipped_share(mono), telephone)


def resample(samples: np.ndarray, old: int, new: int) -> np.ndarray:
    return samples if old == new else soxr.resample(samples, old, new)


def _clipped_share(samples: np.ndarray) -> float:
    """The share of the loud samples that pile up at the highest or the lowest value. Pauses do not dilute it.

    Round crests linger near the top too, but they spend as long in the next three bands as in the first.
    """
    top, bottom = samples.max(), samples.min()
    if top == bottom:
        return 0.0
    piles = loud = 0
    for distances in top - samples, samples - bottom:
        depths = distances / (top - bottom)
        loud += int(np.count_nonzero(depths < _LOUD_DEPTH))
        # For two samples in a row, since a lone one at the top is only a peak.
        near = np.flatnonzero(depths[:-1] < _LOUD_DEPTH)
        piles += max(_pile(depths[near], depths[near + 1], *band) for band in _CLIPPING_BANDS)
    return piles / loud


def _pile(depths: np.ndarray, following: np.ndarray, start: float, width: float) -> int:
    """How many more samples stay in a band under the top than lie in the three such bands below it."""
    stop = start + width
    staying = (depths >= start) & (depths < stop) & (following >= start) & (following < stop)
    below = (depths >= stop) & (depths < stop + 3 * width)
    return max(0, int(np.count_nonzero(staying) - np.count_nonzero(below)))
