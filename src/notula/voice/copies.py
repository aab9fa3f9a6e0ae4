"""Worse copies of the training recordings.

To a screener that has heard only clean recordings, noise and lost detail sound like a breathy voice.
The copies show it what a bad recording does to a healthy one.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from notula.errors import InputError
from notula.voice import quality
from notula.voice.audio import RATE, Sound
from notula.voice.conditions import Condition
from notula.voice.degradations import in_room, through_codec, through_microphone, with_noise
from notula.voice.measurement import Measurement, measure

# Ratios of signal to noise, in dB.
_FAINT, _LOUD, _HOPELESS = (27, 42), (16, 27), (0, 11)
_FINE_CODEC, _COARSE_CODEC = (18, 35), (7, 18)
_LONGEST = 2 * RATE  # samples; more of one vowel teaches nothing new

Degradation = Callable[[np.ndarray, np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Copy:
    condition: Condition
    profiles: dict[int, np.ndarray]  # by screening rate
    measurements: dict[int, Measurement]  # only where the HMMs train on the copy


class _Recipe(NamedTuple):
    condition: Condition
    share: float  # of the recordings; what is plain to hear needs fewer examples
    degrade: Degradation


def _noisy(snr: tuple[float, float]) -> Degradation:
    def degrade(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return with_noise(through_microphone(samples, rng) if rng.random() < 0.3 else samples, rng, snr)

    return degrade


def _coded(snr: tuple[float, float]) -> Degradation:
    def degrade(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < 0.4:  # with all else that a phone on a table adds
            samples = through_microphone(with_noise(in_room(samples, rng), rng, _FAINT), rng)
        return through_codec(samples, rng, snr)

    return degrade


def _by_telephone(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    sent = _coded(_FINE_CODEC)(samples, rng) if rng.random() < 0.4 else samples
    return through_microphone(sent, rng, top=rng.uniform(3400, 5000))


_RECIPES = (
    _Recipe(Condition.FAINT_NOISE, 1, _noisy(_FAINT)),
    _Recipe(Condition.LOUD_NOISE, 1, _noisy(_LOUD)),
    _Recipe(Condition.COMPRESSED, 1, _coded(_FINE_CODEC)),
    _Recipe(Condition.HEAVILY_COMPRESSED, 1, _coded(_COARSE_CODEC)),
    _Recipe(Condition.REVERBERANT, 1 / 2, in_room),
    _Recipe(Condition.NARROW, 1 / 2, _by_telephone),
    _Recipe(Condition.TOO_NOISY, 1 / 2, _noisy(_HOPELESS)),
)


def copies_for_profiles(sound: Sound, clean: dict[int, Measurement], number: int, seed: int) -> list[Copy]:
    """Several copies of a held sound. `number` counts the recordings of its class, which take turns."""
    top = max(clean)
    samples = sound.trimmed().samples[clean[top].core]
    start = max(0, (len(samples) - _LONGEST) // 2)
    excerpt = replace(sound, samples=samples[start : start + _LONGEST])
    recipes = [recipe for turn, recipe in enumerate(_RECIPES, number) if turn % round(1 / recipe.share) == 0]
    copies = []
    for recipe, worse in _degraded(excerpt, recipes, _generator(sound, seed)):
        with suppress(InputError):  # the voice was lost in the noise
            profile = measure(worse, top).profile
            # Measuring is the slow part, so a lower rate takes the change that was found at the highest.
            change = profile - clean[top].profile
            profiles = {rate: m.profile + quality.without_upper_bands(change, top, rate) for rate, m in clean.items()}
            if recipe.condition == Condition.NARROW:
                del profiles[min(profiles)]  # the lowest rate is the telephone's own
            copies.append(Copy(recipe.condition, profiles, {}))
    return copies


def copies_for_frames(sound: Sound, clean: dict[int, Measurement], number: int, seed: int) -> list[Copy]:
    """One copy of the whole recording, for a screener that has only HMMs."""
    usable = [recipe for recipe in _RECIPES if recipe.condition != Condition.TOO_NOISY]
    [(recipe, worse)] = _degraded(sound.trimmed(), [usable[number % len(usable)]], _generator(sound, seed))
    try:
        measurements = {rate: measure(worse, rate) for rate in clean}
    except InputError:
        return []
    return [Copy(recipe.condition, {rate: m.profile for rate, m in measurements.items()}, measurements)]


def _generator(sound: Sound, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(sound.samples.tobytes())])


def _degraded(sound: Sound, recipes: list[_Recipe], rng: np.random.Generator) -> Iterator[tuple[_Recipe, Sound]]:
    for recipe in recipes:
        samples = recipe.degrade(sound.samples, rng).astype(np.float32)
        yield recipe, replace(sound, samples=samples, source_rate=RATE)
