"""Write out the signs that say to play a beat or some bars again."""

from copy import deepcopy
from fractions import Fraction
from itertools import groupby

from notula.notation.building import home_staff
from notula.notation.heads import Slash
from notula.notation.music import Chord, Measure


def repeated_bar(measure: Measure, staff: int) -> list[Chord]:
    return [_copy(chord, Fraction(0)) for chord in measure.chords if home_staff(chord.voice) == staff]


def with_beats_repeated(chords: list[Chord]) -> list[Chord]:
    """One bar's chords, in order of time. Slashes that follow notes in their voice become those notes again."""
    for voice in {chord.voice for chord in chords if _is_slash(chord)}:
        for are_slashes, run in groupby([chord for chord in chords if chord.voice == voice], _is_slash):
            slashes = list(run)
            if are_slashes and (copies := _copies_for(slashes, chords)):
                place = chords.index(slashes[0])
                chords = [*chords[:place], *copies, *(chord for chord in chords[place:] if chord not in slashes)]
    return chords


def _is_slash(chord: Chord) -> bool:
    return not chord.stem and any(isinstance(head.sound, Slash) for head in chord.heads)


def _copies_for(slashes: list[Chord], chords: list[Chord]) -> list[Chord]:
    """Nothing, unless whole notes of the voice take just as long before the first slash as each slash does."""
    start, voice = slashes[0].onset, slashes[0].voice
    length = (slashes[-1].end - start) / len(slashes)
    pattern = [chord for chord in chords if chord.voice == voice and start - length <= chord.onset < start]
    whole = sum(chord.duration for chord in pattern) == length
    cuts_a_tuplet = any(chord.tuplet and chord.tuplet.start < start - length for chord in pattern)
    if not whole or cuts_a_tuplet or not any(chord.heads for chord in pattern):
        return []
    return [_copy(chord, times * length) for times in range(1, len(slashes) + 1) for chord in pattern]


def _copy(original: Chord, delay: Fraction) -> Chord:
    """Without what leads to other notes or is said only once."""
    chord = deepcopy(original)
    chord.onset, chord.slurs, chord.lyrics, chord.name = chord.onset + delay, (), (), None
    if chord.tuplet:
        chord.tuplet = chord.tuplet._replace(start=chord.tuplet.start + delay, end=chord.tuplet.end + delay)
    for head in chord.heads:
        head.tie_start = head.tie_stop = False
    return chord
