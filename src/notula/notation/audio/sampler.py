"""One note as a waveform, from the recorded notes in `sounds/`.

Each file there holds one instrument's notes end to end, and `index.json` says which they are.
"""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from notula.notation.instruments import DRUMS, PIANO, VOICE

RATE = 32_000  # samples a second
FOLDER = Path(__file__).with_name("sounds")
_RELEASE = 0.12  # seconds in which a note that is let go dies away
_LONGEST = 60.0  # seconds; a longer note is let go then, which bounds the memory
_LOOP_START = 0.4  # the share of a held sound's recording that is its attack, and is not repeated
_CROSSFADE = 0.2  # seconds in which the end of a loop blends into its start
_FADE = np.linspace(1, 0, round(_RELEASE * RATE), dtype=np.float32) ** 2


class _Instrument(NamedTuple):
    sustains: bool  # like a bowed or blown note; a struck or plucked one dies away
    notes: dict[int, np.ndarray]  # by MIDI key


def note_wave(program: int, key: int, seconds: float) -> np.ndarray:
    """At full velocity. A drum rings out, however short its note."""
    recording, loop = _tuned(_nearest_program(program), key)
    if program == DRUMS:
        return recording
    length = round(min(seconds, _LONGEST) * RATE) + len(_FADE)
    if length > len(recording) and len(loop):
        recording = np.concatenate([recording, *[loop] * -(-(length - len(recording)) // len(loop))])
    wave = recording[:length].copy()
    wave[-len(_FADE) :] *= _FADE
    return wave


@cache
def _index() -> dict[int, dict]:
    return {int(program): entry for program, entry in json.loads((FOLDER / "index.json").read_bytes()).items()}


@cache
def _nearest_program(program: int) -> int:
    """General MIDI has families of eight. Voices are played on the piano, whose pitch and onsets are clearest."""
    if program in _index():
        return program
    family = [other for other in _index() if other != DRUMS and (other - 1) // 8 == (program - 1) // 8]
    return min(family, key=lambda other: abs(other - program)) if family and program != VOICE else PIANO


@cache
def _instrument(program: int) -> _Instrument:
    entry = _index()[program]
    samples, _ = soundfile.read(FOLDER / f"{program}.ogg", dtype="float32")
    pieces = np.split(samples * np.float32(entry["gain"]), np.cumsum(entry["lengths"]))
    return _Instrument(entry["sustains"], dict(zip(entry["keys"], pieces, strict=False)))


@lru_cache(maxsize=256)
def _tuned(program: int, key: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest recording at this key's pitch, and the loop that goes on from its end, if it sustains."""
    instrument = _instrument(program)
    nearest = min(instrument.notes, key=lambda other: abs(other - key))
    recording = instrument.notes[nearest]
    if nearest != key and program != DRUMS:
        places = np.arange(0, len(recording) - 1, 2 ** ((key - nearest) / 12))[: round(_LONGEST * RATE)]
        recording = np.interp(places, np.arange(len(recording)), recording).astype(np.float32)
    recording = np.pad(recording, (0, max(0, 4 * len(_FADE) - len(recording))))
    return _looped(recording, key) if instrument.sustains else (recording, recording[:0])


def _looped(recording: np.ndarray, key: int) -> tuple[np.ndarray, np.ndarray]:
    """The loop starts where the wave is most like that at the end, so that the two do not cancel as they blend."""
    blend = min(round(_CROSSFADE * RATE), len(recording) // 4)
    ending, earliest = recording[-blend:], round(_LOOP_START * len(recording))
    period = min(round(RATE / (440 * 2 ** ((key - 69) / 12))) + 1, blend)
    start = earliest + int(np.correlate(recording[earliest - blend : earliest + period], ending).argmax())
    ramp = np.linspace(0, 1, blend, dtype=np.float32)
    blended = np.concatenate([recording[:-blend], ending * (1 - ramp) + recording[start - blend : start] * ramp])
    return blended, blended[start:]
