"""The measures of each 40 ms frame of a sound."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from notula.voice import noise, pitch, spectra
from notula.voice.audio import FRAME, HOP, PAUSE_DB, RATE, Sound
from notula.voice.voicing import Voicing, find_voice, widened

STATIC = ("hnr", "nne", "gne", "energy", *(f"mfcc{n + 1}" for n in range(spectra.CEPSTRA)))
NAMES = tuple(prefix + name for prefix in ("", "d_", "dd_") for name in STATIC)
ENERGY = STATIC.index("energy")
_BLOCK = 128  # frames at a time, to stay in the processor's cache
_QUIETEST_DB = -140
_EDGE = 3  # frames


@dataclass(frozen=True)
class Frames:
    static: np.ndarray  # (frames, 16), in the order of STATIC
    periods: np.ndarray  # in samples; the best guess, also where there is no voice
    periodicity: np.ndarray  # the correlation between one period and the next
    cpp: np.ndarray

    @property
    def times(self) -> np.ndarray:
        """The middle of each frame, in seconds."""
        return (np.arange(len(self.static)) * HOP + FRAME / 2) / RATE

    @cached_property
    def voicing(self) -> Voicing:
        return find_voice(self.static[:, ENERGY], self.periodicity, self.periods)

    @cached_property
    def level(self) -> float:
        """The energy of the loud parts, in dB: the median of the frames within 20 dB of the third loudest."""
        energy = np.sort(self.static[~self.voicing.pauses, ENERGY])
        return float(np.median(energy[energy >= energy[-3:][0] - 20]))

    @property
    def sounding(self) -> np.ndarray:
        """The indices of the frames that hold the voice, or a consonant beside it."""
        audible = self.static[:, ENERGY] > self.level - PAUSE_DB
        return np.flatnonzero(audible & (~self.voicing.pauses | self.voicing.consonants))

    @property
    def held(self) -> np.ndarray:
        """The same without onsets and endings, where even a healthy voice is rough; unless little else remains."""
        weak = (self.static[:, ENERGY] < self.level - 15) | self.voicing.pauses
        held = np.flatnonzero(~widened(np.pad(weak, 1, constant_values=True), _EDGE)[1:-1])
        return held if len(held) >= max(3, len(self.sounding) / 3) else self.sounding

    @property
    def values(self) -> np.ndarray:
        """(frames, 48), in the order of NAMES."""
        return with_derivatives(self.static)


def analyse(sound: Sound) -> Frames:
    blocks = in_blocks(np.arange(sound.frame_count))
    found = [pitch.candidates(sound, block) for block in blocks]
    periods, periodicity = pitch.track(*map(np.concatenate, zip(*found, strict=True)))
    slow_frames = noise.gne_frames(sound)
    static, cpp = np.empty((sound.frame_count, len(STATIC))), np.empty(sound.frame_count)
    window = spectra.hann(FRAME)
    for block in blocks:
        windowed = sound.frames(block) * window
        power = spectra.power_spectra(windowed, 1024)
        static[block] = np.column_stack(
            [
                noise.hnr(power),
                noise.nne(sound, block, periods[block]),
                noise.gne(slow_frames[block]),
                spectra.decibels(np.einsum("ft,ft->f", windowed, windowed) / (window @ window)),
                spectra.mfcc(power, sound.top),
            ]
        )
        cpp[block] = spectra.cepstral_peak_prominence(power, min(sound.top, 5000))
    empty = static[:, ENERGY] < _QUIETEST_DB
    static[empty], static[empty, ENERGY], cpp[empty], periodicity[empty] = 0, _QUIETEST_DB, 0, 0
    return Frames(static, periods, periodicity, cpp)


def in_blocks(frames: np.ndarray) -> list[np.ndarray]:
    return np.split(frames, range(_BLOCK, len(frames), _BLOCK))


def with_derivatives(static: np.ndarray) -> np.ndarray:
    first = _slope(static)
    return np.hstack([static, first, _slope(first)])


def _slope(values: np.ndarray) -> np.ndarray:
    """The change per frame of a line fitted to five frames; the end frames are repeated."""
    padded = values[np.clip(np.arange(-2, len(values) + 2), 0, len(values) - 1)]
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
