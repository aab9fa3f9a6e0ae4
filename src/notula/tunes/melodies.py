"""The lines in which a tune may lie: each staff's top line, and each voice where it is not that."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from notula.tunes.notes import NoteRow

FEWEST_NOTES = 4  # of a phrase
_CONTEXT = 12  # notes that a voice shares with the top line, and that are kept on either side of those it does not
_SLACK = 1e-4  # quarter notes

Melody = list[NoteRow]


def melodies(notes: list[NoteRow]) -> Iterator[Melody]:
    """The top lines come first, from the first part's highest staff down."""
    staves: dict[tuple[int, int, int], list[NoteRow]] = defaultdict(list)
    voices: dict[tuple[int, int, int], list[NoteRow]] = defaultdict(list)
    for note in _with_ties_joined(notes):
        staves[note.place.part, note.staff, note.piece].append(note)
        voices[note.place.part, note.voice, note.piece].append(note)
    tops = [_top_line(staves[key]) for key in sorted(staves)]
    yield from (top for top in tops if len(top) >= FEWEST_NOTES)
    on_top = {(id(first), id(second)) for top in tops for first, second in pairwise(top)}
    for voice in voices.values():
        yield from _own_stretches(_highest_of_each_chord(voice), on_top)


def _with_ties_joined(notes: list[NoteRow]) -> list[NoteRow]:
    joined: list[NoteRow] = []
    held: dict[tuple[int, int], int] = {}  # by part and pitch, where the note is that a tie leads on from
    for note in sorted(notes, key=lambda note: note.onset):
        place = held.pop((note.place.part, note.midi), None)
        if place is not None and abs(joined[place].onset + joined[place].duration - note.onset) < _SLACK:
            joined[place] = joined[place]._replace(duration=joined[place].duration + note.duration)
        else:
            place = len(joined)
            joined.append(note)
        if note.tied:
            held[note.place.part, note.midi] = place
    return joined


def _highest_of_each_chord(notes: list[NoteRow]) -> Melody:
    return [max(chord, key=lambda note: note.midi) for _, chord in groupby(notes, lambda note: note.onset)]


def _top_line(notes: list[NoteRow]) -> Melody:
    """A note that starts under a held one is accompaniment."""
    line: Melody = []
    for note in _highest_of_each_chord(notes):
        if not line or note.midi >= line[-1].midi or note.onset > line[-1].onset + line[-1].duration - _SLACK:
            line.append(note)
    return line


def _own_stretches(voice: Melody, on_top: set[tuple[int, int]]) -> Iterator[Melody]:
    """`on_top` holds the steps from note to note that the top lines have."""
    if len(voice) < FEWEST_NOTES:
        return
    own_steps = [(id(first), id(second)) not in on_top for first, second in pairwise(voice)]
    kept = np.convolve(own_steps, np.ones(2 * _CONTEXT + 2))[_CONTEXT : _CONTEXT + len(voice)] > 0
    for start, stop in np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2):
        yield voice[start:stop]
