"""How notes stand on their staff, which must be worked out again once they have been moved: stems and accidentals.

These functions change the part that they are given, so give them a copy.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from notula.notation.heads import Head, Pitched
from notula.notation.music import Chord, Clef, Measure, Part
from notula.notation.signs import OctaveLineStart, OctaveLineStop
from notula.notation.spelling import BarSpelling
from notula.notation.vocabulary import ACCIDENTALS

TREBLE, BASS, TENOR_VOICE = Clef("G", 2), Clef("F", 4), Clef("G", 2, -1)
ACCIDENTAL_OF = {alter: name for name, alter in ACCIDENTALS.items()}


def copy_chord(chord: Chord) -> Chord:
    return replace(chord, heads=tuple(replace(head) for head in chord.heads))


def copy_part(part: Part) -> Part:
    measures = [
        replace(own, chords=list(map(copy_chord, own.chords)), clefs=list(own.clefs), directions=list(own.directions))
        for own in part.measures
    ]
    return replace(part, measures=measures, tablature=dict(part.tablature))


def in_time_order(measure: Measure) -> list[Chord]:
    return sorted(measure.chords, key=lambda chord: (chord.onset, not chord.grace))


def printed_heads(part: Part) -> Iterator[tuple[Head, int, Clef]]:
    """Each ordinary head with the white key at which it is printed, which an octave line moves, and its clef."""
    clefs: dict[int, Clef] = {}
    octaves: dict[int, int] = {}
    for measure in part.measures:
        # At one time an octave line stops, then one starts, then the notes come.
        events: list[tuple[Fraction, int, int, Clef | int | Chord]] = [
            (c.onset, 0, c.staff, c.clef) for c in measure.clefs
        ]
        for direction in measure.directions:
            if isinstance(direction.sign, OctaveLineStop):
                events.append((direction.onset, 0, direction.staff, 0))
            elif isinstance(direction.sign, OctaveLineStart):
                events.append((direction.onset, 1, direction.staff, direction.sign.octaves))
        events += [(chord.onset, 2, chord.staff, chord) for chord in measure.chords]
        for _, _, staff, event in sorted(events, key=lambda event: event[:2]):
            if isinstance(event, Clef):
                clefs[staff] = event
            elif isinstance(event, int):
                octaves[staff] = event
            else:
                for head in (head for head in event.heads if isinstance(head.sound, Pitched)):
                    yield head, head.pitch.degree - 7 * octaves.get(head.staff, 0), clefs.get(head.staff, TREBLE)


def turn_stems(part: Part) -> None:
    """Where a voice has its staff to itself, stems point away from the note that is farthest from the middle line."""
    steps = {head: degree - clef.middle for head, degree, clef in printed_heads(part)}
    for measure in part.measures:
        voices: dict[int, set[int]] = {}
        for chord in measure.chords:
            voices.setdefault(chord.staff, set()).add(chord.voice)
        for group in beamed_groups(measure):
            heads = [head for chord in group for head in chord.heads]
            staves = {head.staff for head in heads}
            if len(staves) == 1 and len(voices[group[0].staff]) == 1 and all(head in steps for head in heads):
                reach = max(steps[head] for head in heads) + min(steps[head] for head in heads)
                for chord in (chord for chord in group if chord.stem in ("up", "down")):
                    chord.stem = "up" if reach < 0 or chord.grace else "down"


def beamed_groups(measure: Measure) -> list[list[Chord]]:
    """The chords under each beam, and each other chord alone. Rests are left out."""
    groups: list[list[Chord]] = []
    latest: dict[tuple[int, bool], list[Chord]] = {}
    for chord in (chord for chord in measure.chords if chord.heads):
        if chord.beams[:1] in (("continue",), ("end",)) and (chord.voice, chord.grace) in latest:
            latest[chord.voice, chord.grace].append(chord)
        else:
            groups.append([chord])
            latest[chord.voice, chord.grace] = groups[-1]
    return groups


def add_accidentals(measure: Measure, key: int) -> None:
    """Print those that a player needs. Ones that were printed as a reminder stay."""
    staves: dict[int, BarSpelling] = defaultdict(lambda: BarSpelling(key))
    for chord in in_time_order(measure):
        for head in (head for head in chord.heads if isinstance(head.sound, Pitched)):
            # A tie carries its accidental over a barline for that note alone.
            if (head.accidental or not head.tie_stop) and staves[head.staff].write(head.pitch) is not None:
                head.accidental = ACCIDENTAL_OF[head.pitch.alter]
