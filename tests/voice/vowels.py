"""Synthetic vowels whose pitch, noise, jitter and shimmer are known."""

import numpy as np
from scipy.signal import lfilter, resample_poly

FORMANTS = (700, 1200, 2600, 3500)


def vowel(f0=150, snr=30, *, seconds=0.6, rate=25_000, jitter=0.0, shimmer=0.0, formants=FORMANTS, seed=0):
    """Pulses and breath noise through the same resonators. Jitter and shimmer are standard deviations."""
    rng, count, fine = np.random.default_rng(seed), int(seconds * f0) + 20, 16
    times = np.cumsum(1 + jitter * rng.normal(size=count)) / f0
    pulses = np.zeros(int((times[-1] + 1 / f0) * rate * fine))
    pulses[np.rint(times * rate * fine).astype(int)] = 1 + shimmer * rng.normal(size=count)
    source = resample_poly(pulses, 1, fine)
    sound = source + rng.normal(size=len(source)) * source.std() * 10 ** (-snr / 20)
    radius = np.exp(-np.pi * 130 / rate)
    for formant in formants:
        sound = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * formant / rate), radius**2], sound)
    sound = sound[-int(seconds * rate) :]
    return 0.4 * sound / np.abs(sound).max()


def speaker(hoarse, seed, **settings):
    rng = np.random.default_rng(seed)
    roughness = rng.uniform(0.7, 1.4) * (4 if hoarse else 1)
    traits = {"jitter": 0.003 * roughness, "shimmer": 0.02 * roughness, "seed": seed} | settings
    return vowel(rng.uniform(100, 240), 25 - 3 * roughness, **traits)


def broken_vowel():
    """Three stretches of voice, with a quiet breath of 60 ms between them."""
    parts = [vowel(130, 22, jitter=0.006, shimmer=0.04, seed=seed) for seed in range(3)]
    breath = np.random.default_rng(0).normal(0, 0.002, 1500)
    return np.concatenate([parts[0], breath, parts[1], breath, parts[2]])
