"""What the screener knows of a recording, and why some recordings get no score."""

from dataclasses import dataclass

import numpy as np

from notula.errors import InputError
from notula.voice import quality
from notula.voice.audio import FRAME, HOP, RATE, Sound
from notula.voice.features import ENERGY, analyse, with_derivatives
from notula.voice.voicing import runs

# Sounds are compared in the same band, or the sampling rate would pass for a trait of the voice.
# The second rate is for telephone recordings.
SCREENING_RATES = (16_000, 8000)
FEWEST_FRAMES = 3
_SILENT_DB = -85  # dither alone reaches -92
_NOISE_CORRELATION = 0.3


@dataclass(frozen=True)
class Measurement:
    whole: np.ndarray  # (frames, 48) without pauses, the energy relative to the recording's own level
    held: np.ndarray  # the same without onsets and endings, and with extremes clipped
    profile: np.ndarray
    snr: float  # the voice's level over the pauses' in dB, or NaN without a pause
    core: slice  # the longest stretch of voice, in the samples of the trimmed sound

    def sequence(self, words: bool) -> np.ndarray:
        """The edges tell words apart, but in a vowel they only tell how the recording was cut."""
        return self.whole if words else self.held


def rates_for(source_rate: int) -> list[int]:
    """The screening rates that a recording can be brought down to, the highest first."""
    return [rate for rate in SCREENING_RATES if rate <= source_rate]


def measure(sound: Sound, rate: int, fewest_frames: int = FEWEST_FRAMES) -> Measurement:
    """Raises `InputError` if there is too little voice to judge."""
    sound = sound.trimmed().narrowed(rate)
    frames = analyse(sound)
    sounding = frames.sounding
    if frames.static[:, ENERGY].max() < _SILENT_DB:
        raise InputError(sound.name, "silent")
    if len(sounding) < fewest_frames:
        found, needed = (((count - 1) * HOP + FRAME) / RATE for count in (len(sounding), fewest_frames))
        raise InputError(sound.name, f"too short: {found:.2f} s of sound, and {needed:.2f} s are needed")
    if np.quantile(frames.periodicity[sounding], 0.9) < _NOISE_CORRELATION:
        raise InputError(sound.name, "silent but for noise: no voice was found")
    static = frames.static.copy()
    static[:, ENERGY] -= frames.level
    held = with_derivatives(static[frames.held])
    held = held.clip(*np.quantile(held, [0.1, 0.9], axis=0))  # one click would outweigh seconds of a Gaussian's vote
    first, stop = max(runs(np.isin(np.arange(len(static)), sounding)), key=np.ptp)
    core = slice(first * HOP, (stop - 1) * HOP + FRAME)
    profile = quality.profile(sound, frames)
    return Measurement(with_derivatives(static[sounding]), held, profile, frames.voicing.snr, core)
