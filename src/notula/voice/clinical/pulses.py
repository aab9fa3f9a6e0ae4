"""The moments of the glottal pulses, found by matching each period's waveform with the next."""

import numpy as np
from numba import njit

from notula.voice.audio import RATE
from notula.voice.clinical.contour import Contour
from notula.voice.pitch import likeness, vertex
from notula.voice.voicing import runs

_NEAREST, _FARTHEST = 0.8, 1.25  # periods; where the next pulse is looked for
# The least correlation with the period before, and the least share of the recording's peak.
_WITHIN_VOICE = 0.3, 0.01
_JUST_OUTSIDE = 0.7, 0.0233


def find_pulses(samples: np.ndarray, contour: Contour) -> np.ndarray:
    """In each voiced stretch, from the strongest swing in its middle out to both ends."""
    found, peak, latest = [np.empty(0)], float(np.abs(samples).max()), -np.inf
    for start, stop in runs(contour.hertz > 0):
        times, hertz = contour.times[start:stop], contour.hertz[start:stop]
        ends = times[0] - contour.step / 2, times[-1] + contour.step / 2
        middle = sum(ends) / 2
        first = _strongest_swing(samples, middle, RATE / np.interp(middle, times, hertz))
        before = _follow(samples, times, hertz, first, ends[0], peak)[::-1]
        after = _follow(samples, times, hertz, first, ends[1], peak)
        pulses = np.concatenate([before, [first], after])
        # The stretch before may have reached over the gap, and its last pulse must not count twice.
        pulses = pulses[pulses > latest + _NEAREST * RATE / hertz[0]]
        found.append(pulses)
        latest = pulses.max(initial=latest)
    return np.concatenate(found)


def _strongest_swing(samples: np.ndarray, middle: float, period: float) -> float:
    start = max(int(middle - period / 2), 1)
    place = start + int(np.abs(samples[start : min(int(middle + period / 2) + 2, len(samples) - 1)]).argmax())
    return place + vertex(*(samples[place - 1 : place + 2] * np.sign(samples[place])))[0]


@njit(cache=True, nogil=True)
def _follow(
    samples: np.ndarray, times: np.ndarray, hertz: np.ndarray, pulse: float, end: float, peak: float
) -> np.ndarray:
    """The pulses from one up to `end`, which may lie before it or after."""
    direction = 1 if end > pulse else -1
    found = np.empty(int(abs(end - pulse) * hertz.max() / RATE / _NEAREST * 2) + 2)
    count, outside = 0, False
    while not outside and count < len(found):
        period = RATE / _pitch_at(pulse, times, hertz)
        pulse, correlation = _best_match(samples, pulse, period, direction)
        outside = (pulse - end) * direction > 0
        least_correlation, least_height = _JUST_OUTSIDE if outside else _WITHIN_VOICE
        if correlation > least_correlation:
            cycle = samples[max(int(pulse - period / 2), 0) : int(pulse + period / 2) + 1]
            if max(cycle.max(), -cycle.min()) > least_height * peak:
                found[count] = pulse
                count += 1
    return found[:count]


@njit(cache=True, nogil=True)
def _pitch_at(time: float, times: np.ndarray, hertz: np.ndarray) -> float:
    if time <= times[0] or time >= times[-1]:
        return hertz[0] if time <= times[0] else hertz[-1]
    place = (time - times[0]) / (times[1] - times[0])
    frame = min(int(place), len(times) - 2)
    return hertz[frame] + (place - frame) * (hertz[frame + 1] - hertz[frame])


@njit(cache=True, nogil=True)
def _best_match(samples: np.ndarray, pulse: float, period: float, direction: int) -> tuple[float, float]:
    """Where the waveform around a pulse comes again, and its correlation there, which is -1 if it does not."""
    start = round(pulse - period / 2)
    length = round(pulse + period / 2) - start + 1
    near, far = pulse + direction * _NEAREST * period, pulse + direction * _FARTHEST * period
    place, best, top = pulse + direction * period, -1.0, -1.0
    left = middle = 0.0
    for other in range(int(np.floor(min(near, far) - period / 2)), int(np.ceil(max(near, far) - period / 2)) + 1):
        skipped = max(0, -start, -other)  # at the ends of the recording, less than a period is compared
        compared = min(length, len(samples) - max(start, other)) - skipped
        right = likeness(samples, start + skipped, other + skipped, compared) if compared > 0 else 0.0
        if middle > best and left <= middle >= right and middle:
            offset, top = vertex(left, middle, right)
            place, best = pulse + other - 1 + offset - start, middle
        left, middle = middle, right
    return place, top
