"""Why a recording gets a reason and no score, although it could be measured."""

import numpy as np

from notula.voice import quality
from notula.voice.conditions import Condition
from notula.voice.measurement import Measurement
from notula.voice.panel import Panel

MOST_CLIPPED = 0.01  # of the loud samples; unclipped voices stay under a tenth of this
# Hertz, and the most semitones that hum seems to wander there. A transformer buzzes at twice the supply's frequency,
# where men speak too; but the steadiest voices wander 0.025.
_MAINS = {50: 0.05, 60: 0.05, 100: 0.003, 120: 0.003}
_MAINS_TOLERANCE = 0.005
_LEAST_SNR = 12  # dB, as far as the pauses show it
_STRANGEST_VALUES = 8  # a hoarse voice may lie far out in a few values, but a tone or a chord does in many
_MOST_DRIFT = 0.5  # a natural logarithm; held vowels stay under it and running speech does not
_DRIFT_MARGIN = 0.4  # over the training recordings', where those drift more


def reason_against(panel: Panel, measurement: Measurement, clipped: float, allowed_strangeness: float) -> str | None:
    profile = measurement.profile
    if is_mains_hum(*quality.pitch_and_wander(profile)):
        return "unlike the training recordings: mains hum, not a voice"
    if clipped > MOST_CLIPPED:
        return f"{clipping(clipped)}; record at a lower level"
    if panel.ranges is not None and _strangeness(profile, panel.ranges) > allowed_strangeness:
        return "unlike the training recordings: not a voice, or not the same kind of sound or recording"
    if _drifts(profile, panel):
        return "unlike the training recordings: the sound changes too much for one held vowel"
    if _too_noisy(panel, measurement):
        return "too noisy to judge the voice; record in a quieter place or nearer the microphone"
    return None


def strangeness_limit(speakers: int, recordings: int) -> float:
    """About one new voice in a hundred goes beyond this. A small corpus shows only a part of each value's range."""
    return 0.3 + 5 / float(np.sqrt(speakers * recordings))


def is_mains_hum(hertz: float, wander: float) -> bool:
    """`wander` is the pitch's usual distance from its median, in semitones."""
    return any(abs(hertz / mains - 1) < _MAINS_TOLERANCE and wander < most for mains, most in _MAINS.items())


def clipping(share: float) -> str:
    return f"clipped: {share:.0%} of its loud samples are cut off"


def _strangeness(profile: np.ndarray, ranges: np.ndarray) -> float:
    """How far the strangest values lie outside their range in training, in widths of that range."""
    values, (low, high) = profile[: len(ranges)], ranges.T
    outside = np.nan_to_num(np.maximum(low - values, values - high)) / np.maximum(high - low, 0.1)
    return float(np.sort(outside.clip(0))[-_STRANGEST_VALUES:].mean())


def _drifts(profile: np.ndarray, panel: Panel) -> bool:
    if panel.ranges is None or panel.experts.words or len(panel.ranges) < len(profile):
        return False
    return bool(profile[quality.DRIFT] > max(_MOST_DRIFT, panel.ranges[quality.DRIFT, 1] + _DRIFT_MARGIN))


def _too_noisy(panel: Panel, measurement: Measurement) -> bool:
    if panel.conditions:
        return panel.conditions.chances(measurement.profile).get(Condition.TOO_NOISY, 0) > 0.5
    return measurement.snr < _LEAST_SNR
