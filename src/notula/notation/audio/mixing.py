"""Play a performance into audio files, a block at a time, so that a long one takes no more memory than a short one."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np
import soundfile

from notula.errors import UsageError
from notula.notation.audio.sampler import RATE, note_wave
from notula.notation.instruments import DRUMS
from notula.notation.playing.clock import Clock
from notula.notation.playing.performance import Performance, Track

_BLOCK = 4 * RATE  # samples
_TAIL = 1.5  # seconds after the last bar, in which its notes die away
_MOST_HOURS = 12  # a WAV file holds 18
_PEAK = 0.8  # of full scale, for the loudest moment as it is estimated from the notes
_FORMATS = {".wav": ("WAV", "PCM_16"), ".mp3": ("MP3", "MPEG_LAYER_III")}
_MP3 = {"bitrate_mode": "CONSTANT", "compression_level": 0.75}  # 96 kbit/s; constant, so that players seek exactly


class Mix(NamedTuple):
    """One file to write."""

    file: IO[bytes]
    volumes: Sequence[float]  # for each track, where 1 is as written


class _Sound(NamedTuple):
    start: int  # in samples
    seconds: float
    program: int
    key: int
    amplitude: float


def write_audio(performance: Performance, mixes: list[Mix], suffix: str) -> None:
    """Each track is played once, however many mixes there are."""
    clock = Clock(performance)
    seconds = clock.seconds(performance.length) + _TAIL
    if seconds > 3600 * _MOST_HOURS:
        raise UsageError(f"the recording would last more than {_MOST_HOURS} hours; choose fewer pages")
    tracks = [list(_sounds(track, clock)) for track in performance.tracks]
    volumes = np.array([mix.volumes for mix in mixes], np.float32)
    volumes *= _PEAK / _loudest(tracks, volumes)[:, None]
    kind, subtype = _FORMATS[suffix]
    options = {"format": kind, "subtype": subtype} | (_MP3 if kind == "MP3" else {})
    with ExitStack() as stack:
        outputs = [stack.enter_context(soundfile.SoundFile(mix.file, "w", RATE, 1, **options)) for mix in mixes]
        for blocks in zip(*(_play(sounds, round(seconds * RATE)) for sounds in tracks), strict=True):
            mixed = np.tanh(np.einsum("mt,ts->ms", volumes, np.stack(blocks)))  # a peak is rounded, never cut off
            for output, block in zip(outputs, mixed, strict=True):
                output.write(block)


def _sounds(track: Track, clock: Clock) -> Iterator[_Sound]:
    for note in track.notes:
        start = clock.seconds(note.start)
        seconds = clock.seconds(track.released(note) - 1) - start
        amplitude = (note.velocity / 127) ** 2  # General MIDI's curve
        yield _Sound(round(start * RATE), seconds, DRUMS if note.drum else track.program, note.key, amplitude)


def _loudest(tracks: list[list[_Sound]], volumes: np.ndarray) -> np.ndarray:
    """For each mix, the greatest amplitude of notes that sound together, whose powers add up."""
    step = RATE // 10
    length = max((sound.start + round(sound.seconds * RATE) for own in tracks for sound in own), default=0) // step + 1
    power = np.zeros((len(tracks), length), np.float32)
    for row, sounds in zip(power, tracks, strict=True):
        for sound in sounds:
            row[sound.start // step : (sound.start + round(sound.seconds * RATE)) // step + 1] += sound.amplitude**2
    return np.sqrt(np.maximum((volumes**2 @ power).max(axis=1), 1e-4))


def _play(sounds: list[_Sound], length: int) -> Iterator[np.ndarray]:
    waiting = sounds[::-1]
    ringing: list[tuple[int, np.ndarray]] = []
    for left, right in pairwise([*range(0, length, _BLOCK), length]):
        block = np.zeros(right - left, np.float32)
        while waiting and waiting[-1].start < right:
            sound = waiting.pop()
            ringing.append((sound.start, sound.amplitude * note_wave(sound.program, sound.key, sound.seconds)))
        for start, wave in ringing:
            part = wave[max(left - start, 0) : right - start]
            offset = max(start - left, 0)
            block[offset : offset + len(part)] += part
        ringing = [(start, wave) for start, wave in ringing if start + len(wave) > right]
        yield block
