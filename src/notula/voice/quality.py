"""The profile of a recording: the measures of its held part that the screener weighs."""

import numpy as np

from notula.voice import harmonics, pitch
from notula.voice.audio import RATE, Sound
from notula.voice.features import ENERGY, Frames, in_blocks
from notula.voice.spectra import bin_of, hann, power_spectra, typical

_BAND_EDGES = (50, 250, 500, 800, 1200, 1800, 2500, 3500, 4400, 5500, 7200)  # Hz
_BEFORE_BANDS, _FOR_A_BAND, _AFTER_BANDS = 32, 3, 6  # values in a profile, before those of the harmonics
_WANDER, DRIFT = 10, -1  # places in a profile
_LEAST_WANDER = 0.02  # semitones, added before taking the logarithm
_FAINT_BAND = 1e-3  # of a frame's power; what a fainter band does is the doing of noise and codecs
_MIDDLE_PITCH = 160  # Hz
_WINDOW, _SIZE = 2000, 4096  # 80 ms, which parts the harmonics of a low voice
_HISS = 1e-6  # of a frame's power; spread over the spectrum, it hides the rounding noise of a quiet recording


def profile(sound: Sound, frames: Frames) -> np.ndarray:
    """Averages and spreads over the held part of the sound, none of which grows with length or level.

    The first value is the register: the pitch in semitones above the border between men's and women's voices.
    Small positive quantities are in logarithms, in which healthy and hoarse voices both spread evenly.
    """
    held = frames.held
    spectral = np.concatenate([_spectral(sound, block, frames.periods[block]) for block in in_blocks(held)])
    register = 12 * np.log2(RATE / np.median(frames.periods[held]) / _MIDDLE_PITCH)
    cycles = _of_cycles(_cycles(sound, frames, held))
    steadiness = harmonics.steadiness(sound, frames.periods, held)
    of_frames = _of_frames(frames, held)
    return np.hstack([register, abs(register), of_frames, cycles, typical(spectral), steadiness, _drift(spectral)])


def pitch_and_wander(profile: np.ndarray) -> tuple[float, float]:
    """The median pitch in hertz, and the pitch's median distance from it in semitones."""
    return _MIDDLE_PITCH * 2 ** (profile[0] / 12), np.exp(profile[_WANDER]) - _LEAST_WANDER


def _drift(spectral: np.ndarray) -> float:
    """How much the power moves between the bands of the formants: little in a held vowel, and much in speech."""
    shares = spectral[:, : _FOR_A_BAND * _band_count(8000) : _FOR_A_BAND]
    return np.log(_spread(np.logaddexp(shares, np.log(_FAINT_BAND))).mean() + 0.01)


def _spread(values: np.ndarray) -> np.ndarray:
    return np.subtract(*np.quantile(values, [0.85, 0.15], axis=0))


def profile_size(rate: int) -> int:
    return voice_size(rate) + harmonics.COUNT + 1


def voice_size(rate: int) -> int:
    """How many values at the start of a profile describe the voice. The rest mostly describe the recording."""
    return _BEFORE_BANDS + _FOR_A_BAND * _band_count(rate) + _AFTER_BANDS


def without_upper_bands(profiles: np.ndarray, rate: int, lower_rate: int) -> np.ndarray:
    """The columns of profiles at one rate that a profile at a lower rate has too."""
    first, stop = (_BEFORE_BANDS + _FOR_A_BAND * _band_count(each) for each in (lower_rate, rate))
    return np.delete(profiles, np.s_[first:stop], axis=-1)


def _band_count(rate: int) -> int:
    return sum(edge < rate / 2 for edge in _BAND_EDGES[1:])


def _cycles(sound: Sound, frames: Frames, chosen: np.ndarray) -> np.ndarray:
    cycles = pitch.cycles(sound.samples, frames.periods)
    return cycles[np.isin(cycles[:, 0], chosen) & (cycles[:, 2] > 0)]


def _of_frames(frames: Frames, held: np.ndarray) -> np.ndarray:
    """The level and steadiness of the noise measures, the pitch, the energy and the spectrum."""
    static = frames.static[held]
    clarity = np.column_stack([frames.cpp[held], -np.log(1.0001 - frames.periodicity[held])])
    semitones = -12 * np.log2(frames.periods[held])
    wander = np.abs(semitones - np.median(semitones))
    changes = typical(np.log(np.abs(np.diff(static, axis=0)) + 0.1))
    spreads = np.log(_spread(static) + 0.1)
    return np.hstack(
        [
            typical(np.column_stack([static[:, :2], np.log(1.005 - static[:, 2]), clarity])),
            _spread(clarity),
            np.quantile(clarity[:, 1], 0.2),
            np.log(np.quantile(wander, [0.5, 0.85]) + _LEAST_WANDER),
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
    return np.hstack([perturbations.ravel(), typical(unlikeness), _spread(unlikeness), _flutter(cycles)])


def _flutter(cycles: np.ndarray) -> list[float]:
    """How far the height over 10, 20, 40 and 80 ms lies from that of the stretches before and after."""
    times = np.cumsum(cycles[:, 1])
    sums = np.cumsum(np.interp(np.arange(times[0], times[-1] + 1, RATE / 200), times, np.log(cycles[:, 2])))
    bends = []
    for width in np.minimum([2, 4, 8, 16], len(sums) // 4):
        means = (sums[width:] - sums[:-width]) / width
        bends.append(np.abs(means[2 * width :] - 2 * means[width:-width] + means[: -2 * width]))
    return [np.log(typical(bend) + 1e-3) for bend in bends]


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
