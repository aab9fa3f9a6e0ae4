"""Measures of a whole recording: a few in clinical units for people, and a longer profile for the screener."""

import numpy as np

from notula.voice import pitch
from notula.voice.audio import RATE, Sound
from notula.voice.features import ENERGY, STATIC, Frames, in_blocks
from notula.voice.spectra import bin_of, hann, power_spectra

SUMMARY = (
    "seconds",
    "voiced_fraction",
    "f0_hz",
    "f0_sd_semitones",
    "jitter",
    "shimmer",
    "cpp",
    *(f"{name}_{statistic}" for statistic in ("mean", "sd") for name in STATIC),
)
_BAND_EDGES = (50, 250, 500, 800, 1200, 1800, 2500, 3500, 4400, 5500, 7200)  # Hz
_MIDDLE_PITCH = 160  # Hz
_WINDOW, _SIZE = 2000, 4096  # 80 ms, which parts the harmonics of a low voice
_HISS = 1e-6  # of a frame's power; spread over the spectrum, it hides the rounding noise of a quiet recording


def summary(sound: Sound, frames: Frames) -> np.ndarray:
    """In the order of SUMMARY, with pauses left out. Pitch, jitter and shimmer are 0 where nothing is voiced."""
    sounding = frames.sounding
    voiced = sounding[frames.periodicity[sounding] > pitch.VOICED]
    cycles = _cycles(sound, frames, voiced)
    of_voice = np.zeros(4)
    if len(cycles) > 1:
        periods, sizes = frames.periods[voiced], cycles[:, 1:3]
        of_voice[:2] = RATE / np.median(periods), 12 * np.log2(periods).std()
        of_voice[2:] = np.abs(np.diff(sizes, axis=0)).mean(0) / sizes.mean(0)
    static = frames.static[sounding]
    extent = len(sound.samples) / RATE, len(voiced) / len(sounding)
    return np.hstack([extent, of_voice, frames.cpp[sounding].mean(), static.mean(0), static.std(0)])


def profile(sound: Sound, frames: Frames) -> np.ndarray:
    """Averages and spreads over the held part of the sound, none of which grows with length or level.

    The first value is the register: the pitch in semitones above the border between men's and women's voices.
    Small positive quantities are in logarithms, in which healthy and hoarse voices both spread evenly.
    """
    held = frames.held
    spectral = np.concatenate([_spectral(sound, block, frames.periods[block]) for block in in_blocks(held)])
    register = 12 * np.log2(RATE / np.median(frames.periods[held]) / _MIDDLE_PITCH)
    cycles = _of_cycles(_cycles(sound, frames, held))
    return np.hstack([register, abs(register), _of_frames(frames, held), cycles, _typical(spectral)])


def _typical(values: np.ndarray) -> np.ndarray:
    """The mean of each column without its highest and lowest tenth, so that a click or a splice does not count."""
    cut = len(values) // 10
    return np.sort(values, axis=0)[cut : len(values) - cut].mean(0)


def _spread(values: np.ndarray) -> np.ndarray:
    return np.subtract(*np.quantile(values, [0.85, 0.15], axis=0))


def profile_size(rate: int) -> int:
    """38 values, and three for each band that a recording at this rate holds."""
    return 38 + 3 * sum(edge < rate / 2 for edge in _BAND_EDGES[1:])


def _cycles(sound: Sound, frames: Frames, chosen: np.ndarray) -> np.ndarray:
    cycles = pitch.cycles(sound.samples, frames.periods)
    return cycles[np.isin(cycles[:, 0], chosen) & (cycles[:, 2] > 0)]


def _of_frames(frames: Frames, held: np.ndarray) -> np.ndarray:
    """The level and steadiness of the noise measures, the pitch, the energy and the spectrum."""
    static = frames.static[held]
    clarity = np.column_stack([frames.cpp[held], -np.log(1.0001 - frames.periodicity[held])])
    semitones = -12 * np.log2(frames.periods[held])
    wander = np.abs(semitones - np.median(semitones))
    changes = _typical(np.log(np.abs(np.diff(static, axis=0)) + 0.1))
    spreads = np.log(_spread(static) + 0.1)
    return np.hstack(
        [
            _typical(np.column_stack([static[:, :2], np.log(1.005 - static[:, 2]), clarity])),
            _spread(clarity),
            np.quantile(clarity[:, 1], 0.2),
            np.log(np.quantile(wander, [0.5, 0.85]) + 0.02),
            np.log(np.median(np.abs(np.diff(semitones))) + 0.005),
            [spreads[0], spreads[ENERGY], spreads[ENERGY + 1 :].mean(), changes[ENERGY], changes[ENERGY + 1 :].mean()],
        ]
    )


def _of_cycles(cycles: np.ndarray) -> np.ndarray:
    """Jitter and shimmer over one cycle, over two, and against both neighbours; the cycles' likeness; and flutter."""
    if len(cycles) < 3 or cycles[1:, 1].sum() < RATE / 50:
        return np.full(14, np.nan)
    sizes = np.log(cycles[:, 1:3])
    steps = np.abs(np.diff(sizes, axis=0))
    others = (np.median(np.abs(change), axis=0) for change in (sizes[2:] - sizes[:-2], np.diff(sizes, 2, axis=0)))
    perturbations = np.log(np.vstack([np.quantile(steps, [0.5, 0.85], axis=0), *others]) + np.array([2e-4, 2e-3]))
    unlikeness = np.log(1.0001 - np.minimum(cycles[:, 3], 1))
    return np.hstack([perturbations.ravel(), _typical(unlikeness), _spread(unlikeness), _flutter(cycles)])


def _flutter(cycles: np.ndarray) -> list[float]:
    """How far the height over 10, 20, 40 and 80 ms lies from that of the stretches before and after."""
    times = np.cumsum(cycles[:, 1])
    sums = np.cumsum(np.interp(np.arange(times[0], times[-1] + 1, RATE / 200), times, np.log(cycles[:, 2])))
    bends = []
    for width in np.minimum([2, 4, 8, 16], len(sums) // 4):
        means = (sums[width:] - sums[:-width]) / width
        bends.append(np.abs(means[2 * width :] - 2 * means[width:-width] + means[: -2 * width]))
    return [np.log(_typical(bend) + 1e-3) for bend in bends]


def _spectral(sound: Sound, block: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """For each frame: each band's share, noise floor and harmonic ripple; the first harmonics; and peakedness."""
    waves = sound.frames(block, _WINDOW)
    power = power_spectra(waves * hann(_WINDOW), _SIZE)
    edges = [bin_of(edge, power) for edge in _BAND_EDGES if edge < sound.source_rate / 2]
    power = power[:, : edges[-1]]
    power = power / power.sum(1, keepdims=True) + _HISS / edges[-1]
    levels = np.log(power)
    comb = np.cos(np.outer(2 * np.pi * periods / _SIZE, np.arange(edges[-1])).astype(np.float32))
    columns = []
    for band in map(slice, edges, edges[1:]):
        ripple = (levels[:, band] - levels[:, band].mean(1, keepdims=True)) * comb[:, band]
        floor = np.sort(levels[:, band])[:, (band.stop - band.start) // 4]
        columns += [np.log(power[:, band].sum(1)), floor, ripple.mean(1)]

    def harmonic(number: float) -> np.ndarray:
        near = np.rint(number * _SIZE / periods).astype(int)[:, None] + np.arange(-1, 2)
        return np.take_along_axis(levels, near, 1).max(1)

    first, second, third, fourth = map(harmonic, (1, 2, 3, 4))
    columns += [first, first - second, second - fourth, harmonic(1.5) + harmonic(2.5) - second - (first + third) / 2]
    for wave in waves, np.diff(waves, 2):
        squares = np.square(wave / (wave.std(1, keepdims=True) + 1e-12))
        columns.append(np.log(np.square(squares).mean(1) + 1e-3))
    return np.column_stack(columns)
