"""The notes that one measure sounds: graces, tremolos, arpeggios and articulations are played out here."""

from collections.abc import Iterator
from typing import NamedTuple

from notula.notation.heads import Drum, Head, Slash
from notula.notation.marks import Arpeggio, Articulation
from notula.notation.music import Chord, Measure
from notula.notation.playing.loudness import Loudness
from notula.notation.playing.ticks import QUARTER, ticks
from notula.notation.values import written_length

_GRACE = QUARTER // 8  # ticks for each grace note
_ARPEGGIO_STEP = QUARTER // 16  # ticks from one note of a spread chord to the next
_HELD_SHARE = {"staccato": 0.5, "staccatissimo": 0.3}
_EMPHASIS = {"accent": 16, "marcato": 22}  # added to the velocity
_HIGHEST_KEY = _LOUDEST = 127  # in MIDI


class PlayedNote(NamedTuple):
    start: int  # in ticks
    stop: int
    key: int  # as it sounds; for a drum, its key in General MIDI
    velocity: int
    staff: int = 0  # within the part, from 0
    voice: int = 1
    drum: bool = False
    tie_start: bool = False
    tie_stop: bool = False


def measure_notes(measure: Measure, semitones: int, loudness: Loudness, bar_start: int) -> list[PlayedNote]:
    """Timed from the start of the bar, before which its first grace notes lie. `semitones` transposes them."""
    notes = []
    for chord, start, stop in _strokes(measure.chords):
        velocity, step = loudness.at(bar_start + ticks(chord.onset)), 0
        for mark in chord.marks:
            if isinstance(mark, Arpeggio):
                step = min(_ARPEGGIO_STEP, (stop - start) // (2 * len(chord.heads)))
            elif isinstance(mark, Articulation):
                velocity = min(velocity + _EMPHASIS.get(mark.name, 0), _LOUDEST)
                if not any(head.tie_start for head in chord.heads):
                    stop = start + round((stop - start) * _HELD_SHARE.get(mark.name, 1))
        heads = sorted(chord.heads, key=lambda head: head.pitch) if step else chord.heads
        tieable = not chord.tremolo
        for rank, head in enumerate(heads):
            if not isinstance(head.sound, Slash):
                ties = head.tie_start and tieable, head.tie_stop and tieable
                place = head.staff, chord.voice, isinstance(head.sound, Drum)
                notes.append(PlayedNote(start + rank * step, stop, _key(head, semitones), velocity, *place, *ties))
    return notes


def _key(head: Head, semitones: int) -> int:
    key = head.sound.key if isinstance(head.sound, Drum) else head.pitch.midi + semitones
    while not 0 <= key <= _HIGHEST_KEY:
        key += 12 if key < 0 else -12
    return key


def _strokes(chords: list[Chord]) -> Iterator[tuple[Chord, int, int]]:
    """Each time that a chord is struck, with its start and stop."""
    graces: dict[tuple[int, int], list[Chord]] = {}
    for chord in chords:
        if not chord.heads or chord.cue or chord.echo:
            continue
        start = ticks(chord.onset)
        if chord.grace:
            graces.setdefault((chord.voice, start), []).append(chord)
        elif chord.tremolo:
            yield from _tremolo(chord, chord.tremolo.role, chord.tremolo.strokes)
        else:
            yield chord, start, start + ticks(chord.duration)
    for (_, beat), run in graces.items():
        for rank, chord in enumerate(run, -len(run)):  # before the beat, so that the main notes stay on theirs
            yield chord, beat + rank * _GRACE, beat + (rank + 1) * _GRACE


def _tremolo(chord: Chord, role: str, strokes: int) -> Iterator[tuple[Chord, int, int]]:
    """Each stroke halves the notes once more than the chord's own flags do."""
    start, length = ticks(chord.onset), ticks(chord.duration)
    written = written_length(chord.value or "whole", chord.dots)
    shortest = min(written_length(chord.value or "whole"), written_length("quarter")) / 2**strokes
    count = max(2, int(written / shortest))
    turns = range(count)
    if role != "single":  # the two chords take turns through the time of both
        second = role == "stop"
        start, length, turns = start - length * second, 2 * length, range(second, count, 2)
    for turn in turns:
        yield chord, start + length * turn // count, start + length * (turn + 1) // count
