"""The beams and two-note tremolos of one voice."""

from itertools import pairwise

from notula.notation.marks import Tremolo
from notula.notation.music import Chord, written_length
from notula.notation.values import WRITTEN_VALUES
from notula.reader.record import SeenEvent

_ROLES = {(False, True): "begin", (True, True): "continue", (True, False): "end"}  # by a beam to the left and right


def pair_tremolos(voice: dict[SeenEvent, Chord]) -> None:
    """The notes of such a tremolo last half their value. One that finds no partner becomes a plain note."""
    halved = {
        chord: event.strokes
        for event, chord in voice.items()
        if chord.value and not chord.tuplet and 2 * chord.duration == written_length(chord.value, chord.dots)
    }
    for first, second in pairwise(halved):
        alike = (first.value, first.dots, first.staff) == (second.value, second.dots, second.staff)
        if alike and not first.tremolo and first.end == second.onset:
            first.tremolo, second.tremolo = Tremolo("start", halved[first]), Tremolo("stop", halved[first])
    for chord in halved:
        if chord.value and not chord.tremolo:
            chord.value = WRITTEN_VALUES[WRITTEN_VALUES.index(chord.value) + 1]


def add_beams(voice: dict[SeenEvent, Chord]) -> None:
    """As the events were linked. Two neighbours share as many beams as the longer of them has."""
    shared = [
        min(_flags(voice[first]), _flags(voice[second])) if first.beamed_to == second.id else 0
        for first, second in pairwise(voice)
    ]
    for chord, left, right in zip(voice.values(), [0, *shared], [*shared, 0], strict=True):
        if left or right:
            roles = [_ROLES.get((level < left, level < right)) for level in range(_flags(chord))]
            chord.beams = tuple(role or _hook(chord, left, right) for role in roles)


def _flags(chord: Chord) -> int:
    return max(0, WRITTEN_VALUES.index(chord.value or "whole") - WRITTEN_VALUES.index("quarter"))


def _hook(chord: Chord, left: int, right: int) -> str:
    """It points at the note with which this one makes up a longer value."""
    off_the_beat = chord.onset % (2 * chord.duration or 1)
    return "backward hook" if left and (not right or off_the_beat) else "forward hook"
