"""One row of measures for a recording, taken from its voiced part."""

from collections.abc import Callable

import numpy as np

from notula.voice import pitch
from notula.voice.audio import FRAME, HOP, RATE, Sound
from notula.voice.clinical import cepstrum, perturbation
from notula.voice.clinical.contour import PitchRange, pitch_contour
from notula.voice.clinical.harmonicity import harmonicity
from notula.voice.clinical.pulses import find_pulses
from notula.voice.features import STATIC, Frames, analyse
from notula.voice.refusals import MOST_CLIPPED, clipping, is_mains_hum
from notula.voice.voicing import runs, widened

USUAL_RANGE = PitchRange(75, 600)  # Praat's
WIDE_RANGE = PitchRange(pitch.LOWEST, pitch.HIGHEST)
_CLEARLY_PERIODIC = 0.85  # the correlation between one period and the next
_MOSTLY_VOICED = 0.8  # of the frames
_MARGIN = 1.05  # a voice wanders, so one this near a limit crosses it
_RELIABLE_SNR = 25  # dB; a healthy voice's own noise lies about this far down

_ZERO_WITHOUT_VOICE = ("f0_hz", "f0_sd_semitones", "jitter", "shimmer")
_STATISTICS = tuple(f"{name}_{statistic}" for statistic in ("mean", "sd") for name in STATIC)
COLUMNS = (
    *("seconds", "voiced_fraction", *_ZERO_WITHOUT_VOICE, "cpp", *_STATISTICS),
    *("cpps_db", "hnr_cc_db", "jitter_rap", "jitter_ppq5"),
    *("shimmer_db", "shimmer_apq3", "shimmer_apq5", "shimmer_apq11", "voice_breaks", "voice_break_fraction"),
    *("voice_seconds", "pitch_floor_hz", "pitch_ceiling_hz", "snr_db", "clipped_fraction"),
)


def summarise(sound: Sound, pitch_range: tuple[float, float] | None = None) -> dict[str, float]:
    """The values of COLUMNS, which docs/voice.md describes. One that cannot be measured is NaN.

    `pitch_range` is in hertz. By default it is 75 to 600, or 50 to 800 for a voice that clearly lies outside that.
    """
    frames = analyse(sound)
    voice = frames.voicing.voice
    measured = _measured_frames(frames)
    voiced_part = _voiced_part(sound, frames)
    limits = PitchRange(*pitch_range) if pitch_range else USUAL_RANGE
    clinical = _clinical(sound, *voiced_part, limits)
    if not pitch_range and _needs_wide_range(frames, measured, clinical.get("voiced_fraction", 0)):
        limits = WIDE_RANGE
        clinical = _clinical(sound, *voiced_part, limits)
    static = frames.static[measured]
    stretches = [_in_samples(first, stop, sound) for first, stop in runs(voice)]
    values = {
        "seconds": len(sound.samples) / RATE,
        "voice_seconds": sum(stop - start for start, stop in stretches) / RATE,
        "cpp": frames.cpp[measured].mean(),
        **dict(zip(_STATISTICS, np.hstack([static.mean(0), static.std(0)]), strict=True)),
        "pitch_floor_hz": limits.floor,
        "pitch_ceiling_hz": limits.ceiling,
        "snr_db": frames.voicing.snr,
        "clipped_fraction": sound.clipped,
        **clinical,
    }
    values |= {name: np.nan_to_num(values.get(name, 0)) for name in ("voiced_fraction", *_ZERO_WITHOUT_VOICE)}
    return {name: float(values.get(name, np.nan)) for name in COLUMNS}


def cautions(summary: dict[str, float]) -> list[str]:
    """Why these measures may say more about the recording than about the voice."""
    found = []
    if not summary["voiced_fraction"]:
        found.append(f"no pitch was found between {summary['pitch_floor_hz']:g} and {summary['pitch_ceiling_hz']:g} Hz")
    elif is_mains_hum(summary["f0_hz"], summary["f0_sd_semitones"] / 2):
        found.append("this is mains hum, not a voice")
    if summary["clipped_fraction"] > MOST_CLIPPED:
        found.append(f"{clipping(summary['clipped_fraction'])}, which distorts the measures")
    if summary["snr_db"] < _RELIABLE_SNR:
        found.append(f"the pauses are only {summary['snr_db']:.0f} dB under the voice, which makes it seem rougher")
    return found


def _measured_frames(frames: Frames) -> np.ndarray:
    """The frames that lie wholly in the voice; failing that, any with sound."""
    voice = frames.voicing.voice
    inner = ~widened(~voice, FRAME // HOP)
    return np.flatnonzero(inner if inner.any() else voice) if voice.any() else frames.sounding


def _in_samples(first: int, stop: int, sound: Sound) -> tuple[int, int]:
    """Where a run of frames starts and stops. A frame turns loud as soon as its far half holds sound."""
    return (first + 1) * HOP if first else 0, stop * HOP if stop < sound.frame_count else len(sound.samples)


def _needs_wide_range(frames: Frames, measured: np.ndarray, voiced_fraction: float) -> bool:
    """A voice above the usual range is found an octave too low there, and one below it is not found at all.

    A rough voice whose every second pulse differs also repeats below the range. It is found, and is measured so.
    """
    if np.median(frames.periodicity[measured]) < _CLEARLY_PERIODIC:
        return False
    hertz = RATE / np.median(frames.periods[measured])
    too_low = hertz < USUAL_RANGE.floor * _MARGIN and voiced_fraction < _MOSTLY_VOICED
    return bool(too_low or hertz > USUAL_RANGE.ceiling / _MARGIN)


def _voiced_part(sound: Sound, frames: Frames) -> tuple[slice, Callable[[np.ndarray], np.ndarray]]:
    """The samples from the first voice to the last, and a test of which times in them lie outside the pauses."""
    kept = ~frames.voicing.pauses
    # Where a pause is too short to be called one, it is still no part of the voice.
    first, last = np.flatnonzero(frames.voicing.voice if frames.voicing.voice.any() else kept)[[0, -1]]
    start, stop = _in_samples(first, last + 1, sound)

    def in_voice(times: np.ndarray) -> np.ndarray:
        return kept[np.rint((start + times - FRAME / 2) / HOP).astype(int).clip(0, len(kept) - 1)]

    return slice(start, stop), in_voice


def _clinical(
    sound: Sound, part: slice, in_voice: Callable[[np.ndarray], np.ndarray], limits: PitchRange
) -> dict[str, float]:
    values: dict[str, float] = {}
    samples = sound.samples[part] - sound.samples[part].mean()
    if not samples.any():
        return values
    # A high voice has a cepstral peak at twice its period too, but a very low one has none in the usual range.
    peak_range = min(cepstrum.PEAK_RANGE[0], limits.floor), cepstrum.PEAK_RANGE[1]
    courses = {
        "cpps_db": cepstrum.prominences(sound, part, peak_range),
        "hnr_cc_db": harmonicity(samples, limits.floor),
    }
    for name, (times, levels) in courses.items():
        if (inside := in_voice(times)).any():
            values[name] = levels[inside].mean()

    contour = pitch_contour(samples, limits)
    inside = in_voice(contour.times)
    contour.hertz[~inside] = 0
    hertz = contour.hertz[contour.hertz > 0]
    if not len(hertz):
        return values
    pulses = find_pulses(samples, contour)
    return {
        **values,
        "voiced_fraction": len(hertz) / inside.sum(),
        "f0_hz": float(np.median(hertz)),
        "f0_sd_semitones": 12 * np.log2(hertz).std(ddof=len(hertz) > 1),
        **perturbation.jitter(pulses, limits),
        **perturbation.shimmer(samples, pulses, limits),
        **perturbation.voice_breaks(pulses, limits, len(samples)),
    }
