"""Scores for tests, written in a few letters instead of being read from a page."""

import re
from fractions import Fraction

from notula.notation.graph import Graph
from notula.notation.heads import LETTERS, Head, Pitch
from notula.notation.music import Bar, Chord, Clef, ClefChange, Direction, Measure, Metre, Part
from notula.notation.score import Score
from notula.notation.values import written_length

TREBLE, BASS = Clef("G", 2), Clef("F", 4)
_VALUES = {"1": "whole", "2": "half", "4": "quarter", "8": "eighth", "16": "16th"}


def pitch(name):
    letter, signs, octave = re.fullmatch(r"([A-G])([#b]*)(\d)", name).groups()
    return Pitch(LETTERS.index(letter) + 7 * int(octave), signs.count("#") - signs.count("b"))


def voice(text, number=1, staff=0):
    """Chords such as `C4`, `C4+E4/2.`, `r/8` or `G4~`, which is tied. A quarter note needs no value."""
    chords, now = [], Fraction(0)
    for token in text.split():
        names, _, value = token.partition("/")
        written, dots = _VALUES[value.rstrip(".") or "4"], value.count(".")
        heads = tuple(
            Head(0, staff, pitch(name.rstrip("~")), tie_start="~" in name) for name in names.split("+") if name != "r"
        )
        chords.append(Chord(now, written_length(written, dots), written, dots, staff, number, heads))
        now = chords[-1].end
    return chords


def part(*staves, name="", clefs=(TREBLE, BASS), key=0, **details):
    """Each staff has `|` between its bars, and `&` between the voices of a bar."""
    measures = []
    for texts in zip(*(staff.split("|") for staff in staves), strict=True):
        measures.append(Measure())
        for staff, text in enumerate(texts):
            for number, line in enumerate(text.split("&"), 4 * staff + 1):
                measures[-1].chords += voice(line, number, staff)
    measures[0].key = key
    measures[0].clefs = [ClefChange(Fraction(0), staff, clefs[staff]) for staff in range(len(staves))]
    tied = set()
    for chord in (chord for measure in measures for chord in measure.chords):
        for head in chord.heads:
            head.tie_stop = (chord.voice, head.pitch) in tied
            (tied.add if head.tie_start else tied.discard)((chord.voice, head.pitch))
    return Part(name, len(staves), measures, **details)


def score(*parts, title=""):
    """In four-four. A part may be given as the text of its one staff."""
    parts = [part(item) if isinstance(item, str) else item for item in parts]
    count = len(parts[0].measures)
    bars = [Bar(number, 1, (0, 0, 0, 0), Fraction(4), Metre(4, 4), number == 1) for number in range(1, count + 1)]
    return Score(title, parts, bars, Graph())


def direct(music, bar, sign, onset=0, part=0):
    """Put a sign into a bar, counted from 1."""
    music.parts[part].measures[bar - 1].directions.append(Direction(Fraction(onset), 0, sign, True))


def chords_of(part):
    return [chord for measure in part.measures for chord in measure.chords]
