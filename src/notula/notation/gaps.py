"""Fill the holes in a voice with hidden rests.

Notation programs call a file corrupt when a voice breaks off inside a tuplet, and some draw their own
rests into a hole. So every voice is written out whole.
"""

from collections.abc import Iterator
from fractions import Fraction

from notula.notation.music import Chord, Tuplet, written_length
from notula.notation.vocabulary import VALUES


def filled(chords: list[Chord], until: Fraction) -> Iterator[Chord]:
    """One voice's chords, with rests from the bar's start to `until` and to the end of every tuplet."""
    now, tuplet, like = Fraction(0), None, chords[0]
    graces: list[Chord] = []
    for chord in chords:
        if chord.grace:
            graces.append(chord)
            continue
        if chord.tuplet != tuplet:
            if tuplet:
                yield from _rests(now, tuplet.end, tuplet, like)
                now = tuplet.end
            if tuplet := chord.tuplet:
                yield from _rests(now, tuplet.start, None, chord)
                now = tuplet.start
        if now != chord.onset:
            yield from _rests(now, chord.onset, tuplet, chord)
        yield from (*graces, chord)
        now, like, graces = chord.end, chord, []
    yield from graces
    if tuplet:
        yield from _rests(now, tuplet.end, tuplet, like)
        now = tuplet.end
    yield from _rests(now, until, None, like)


def _rests(start: Fraction, end: Fraction, tuplet: Tuplet | None, like: Chord) -> Iterator[Chord]:
    scale = Fraction(tuplet.normal, tuplet.actual) if tuplet else 1
    for value in VALUES[1:]:
        while start < end and start + (duration := written_length(value) * scale) <= end:
            yield Chord(start, duration, value, staff=like.staff, voice=like.voice, tuplet=tuplet, hidden=True)
            start += duration
