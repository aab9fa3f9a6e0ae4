"""Recordings in, one channel at 25 kHz out; and the frames that every measure shares."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from notula.errors import InputError

RATE = 25_000
FRAME = 1000  # 40 ms
HOP = 500
LOWEST_RATE = 8000
LONGEST_MINUTES = 30
MOST_SAMPLES = 200_000_000  # over all channels: half an hour of 48 kHz stereo fits
_UNKNOWN_LENGTH = 2**63 - 1  # as libsndfile reports it
PAUSE_DB = 35  # what lies this far under a recording's loud parts is not the voice


@dataclass(frozen=True)
class Sound:
    samples: np.ndarray  # at RATE, with no DC offset
    source_rate: int  # at most RATE; the samples hold nothing above half of it
    name: str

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
        return Sound(there_and_back[: len(self.samples)], rate, self.name)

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
        return replace(self, samples=samples - samples.mean())


def read(path: str | PathLike[str]) -> Sound:
    """Read a WAV, FLAC, OGG or MP3 file. Raises `InputError` with the cause if it cannot be used."""
    try:
        with Path(path).open("rb") as file, soundfile.SoundFile(file) as audio:
            _check_size(audio.frames, audio.channels, audio.samplerate, str(path))
            samples = audio.read(audio.frames, dtype="float32", always_2d=True)
            return from_samples(samples, audio.samplerate, str(path))
    except IsADirectoryError as error:
        raise InputError(path, "a folder with no WAV, FLAC, OGG or MP3 files") from error
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be read").lower()) from error
    except (soundfile.LibsndfileError, TypeError) as error:  # a name in .raw makes soundfile ask for the format
        raise InputError(path, "damaged, or not a WAV, FLAC, OGG or MP3 recording") from error


def from_samples(samples: ArrayLike, rate: int, name: str = "the sound") -> Sound:
    """Take an array of shape (samples,) or (samples, channels), with full scale at 1."""
    channels = np.asarray(samples, np.float32)
    if channels.ndim == 1:
        channels = channels[:, None]
    if channels.ndim != 2:
        raise InputError(name, "the shape must be (samples,) or (samples, channels)")
    _check_size(len(channels), channels.shape[1], rate, name)
    if not channels.size or len(channels) * RATE < FRAME * rate:
        raise InputError(name, f"too short: {len(channels) / rate:.3f} s")
    if not np.abs(channels).max() < 1e10:
        raise InputError(name, "damaged: some samples are not finite numbers")
    # Mixing would cancel channels of opposite phase, and comb-filter two microphones.
    strongest = max(channels.T, key=np.var)
    mono = strongest - np.float32(strongest.mean(dtype=float))
    return Sound(resample(mono, rate, RATE), min(rate, RATE), name)


def resample(samples: np.ndarray, old: int, new: int) -> np.ndarray:
    return samples if old == new else soxr.resample(samples, old, new)


def _check_size(length: int, channels: int, rate: int, name: str) -> None:
    if rate < LOWEST_RATE:
        raise InputError(name, f"sampled at {rate} Hz; the measures need at least {LOWEST_RATE} Hz")
    if length == _UNKNOWN_LENGTH:
        raise InputError(name, "its header gives no length, as after recording to a pipe; save it again")
    if length > LONGEST_MINUTES * 60 * rate or length * channels > MOST_SAMPLES:
        raise InputError(name, f"too long: the limits are {LONGEST_MINUTES} minutes and {MOST_SAMPLES:,} samples")
