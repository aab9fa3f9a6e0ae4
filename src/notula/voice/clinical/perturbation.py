"""Jitter, shimmer and voice breaks, from the moments of the glottal pulses."""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

from notula.voice.clinical.contour import PitchRange
from notula.voice.voicing import runs

# Neighbours that differ by more than these factors are taken for a slip of the analysis, and are not compared.
_PERIOD_FACTOR, _AMPLITUDE_FACTOR = 1.3, 1.6
_PULSE_REACH = 0.2  # periods to each side, over which a pulse's amplitude is taken


def jitter(pulses: np.ndarray, limits: PitchRange) -> dict[str, float]:
    """As fractions of the mean period. NaN where there are too few periods."""
    periods = np.diff(pulses)
    linked = _linked_periods(periods, limits)
    # Only a period that is unlike both its neighbours is left out of the mean.
    alike = np.pad(_within_factor(periods, _PERIOD_FACTOR), 1, constant_values=True)[: len(periods) + 1]
    mean = _mean(periods[_in_range(periods, limits) & (alike[:-1] | alike[1:])])
    return {
        "jitter": _mean(np.abs(np.diff(periods))[linked]) / mean,
        "jitter_rap": _deviation(periods, linked, 3) / mean,
        "jitter_ppq5": _deviation(periods, linked, 5) / mean,
    }


def shimmer(samples: np.ndarray, pulses: np.ndarray, limits: PitchRange) -> dict[str, float]:
    """As fractions of the mean amplitude, and in dB. NaN where there are too few periods."""
    regular = 1 + np.flatnonzero(_linked_periods(np.diff(pulses), limits))
    amplitudes = _amplitudes(samples, pulses, regular)
    times, amplitudes = pulses[regular][amplitudes > 0], amplitudes[amplitudes > 0]
    linked = _in_range(np.diff(times), limits) & _within_factor(amplitudes, _AMPLITUDE_FACTOR)
    mean = _mean(amplitudes[:-1])
    return {
        "shimmer": _mean(np.abs(np.diff(amplitudes))[linked]) / mean,
        "shimmer_db": _mean(np.abs(np.diff(20 * np.log10(amplitudes)))[linked]),
        **{f"shimmer_apq{span}": _deviation(amplitudes, linked, span) / mean for span in (3, 5, 11)},
    }


def voice_breaks(pulses: np.ndarray, limits: PitchRange, duration: int) -> dict[str, float]:
    """How often the pulses stop for longer than any period, and for what share of the `duration`."""
    gaps = np.diff(pulses)
    broken = gaps > limits.periods[1]
    return {"voice_breaks": len(runs(broken)), "voice_break_fraction": gaps[broken].sum() / duration}


def _in_range(periods: np.ndarray, limits: PitchRange) -> np.ndarray:
    shortest, longest = limits.periods
    return (periods >= shortest) & (periods <= longest)


def _within_factor(values: np.ndarray, factor: float) -> np.ndarray:
    """For each value but the last, whether the next is near enough to it."""
    return np.maximum(values[:-1], values[1:]) <= factor * np.minimum(values[:-1], values[1:])


def _linked_periods(periods: np.ndarray, limits: PitchRange) -> np.ndarray:
    possible = _in_range(periods, limits)
    return possible[:-1] & possible[1:] & _within_factor(periods, _PERIOD_FACTOR)


def _deviation(values: np.ndarray, linked: np.ndarray, span: int) -> float:
    """The mean distance of a value from the mean of the `span` around it, wherever those are all linked."""
    if len(values) < span:
        return np.nan
    groups = sliding_window_view(values, span)[sliding_window_view(linked, span - 1).all(1)]
    return _mean(np.abs(groups[:, span // 2] - groups.mean(1)))


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


@njit(cache=True, nogil=True)
def _amplitudes(samples: np.ndarray, pulses: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The root mean square around each chosen pulse, under a Hann window."""
    amplitudes = np.zeros(len(chosen))
    for number, index in enumerate(chosen):
        pulse = pulses[index]
        before, after = _PULSE_REACH * (pulse - pulses[index - 1]), _PULSE_REACH * (pulses[index + 1] - pulse)
        energy, weight = 0.0, 1e-30
        for n in range(max(int(np.ceil(pulse - before)), 0), min(int(pulse + after) + 1, len(samples))):
            window = 0.5 + 0.5 * np.cos(np.pi * (n - pulse) / (before if n < pulse else after))
            energy += (samples[n] * window) ** 2
            weight += window**2
        amplitudes[number] = np.sqrt(energy / weight)
    return amplitudes
