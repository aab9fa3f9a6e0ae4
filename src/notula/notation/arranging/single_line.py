"""Make a sound part of one line's notes. What joined them to notes that went to another line is undone."""

from collections import Counter
from fractions import Fraction

from notula.notation.arranging.staff import add_accidentals, beamed_groups, turn_stems
from notula.notation.building import bar_rest
from notula.notation.gaps import filled
from notula.notation.heads import Head
from notula.notation.marks import Fermata, SlurEnd
from notula.notation.music import Bar, Chord, Measure, Part


def finish_line(part: Part, bars: list[Bar]) -> None:
    for measure, bar in zip(part.measures, bars, strict=True):
        _layer(measure, bar.length)
        _mend_beams(measure)
        for chord in measure.chords:
            marks = (Fermata() if isinstance(mark, Fermata) else mark for mark in chord.marks)
            chord.marks = tuple(dict.fromkeys(marks))
    _mend_ties(part, bars)
    _mend_slurs(part)
    for measure, key in zip(part.measures, part.keys_in_force(), strict=True):
        add_accidentals(measure, key)
    turn_stems(part)


def _layer(measure: Measure, length: Fraction) -> None:
    """Notes that overlap, in a divisi, go into further voices. Where the first voice is silent it gets rests."""
    layers: list[list[Chord]] = [[]]
    for chord in measure.chords:
        layer = next((layer for layer in layers if _has_room(layer, chord)), None)
        if layer is None:
            layers.append(layer := [])
        layer.append(chord)
    for number, layer in enumerate(layers, 1):
        for chord in layer:
            chord.voice = number
            if len(layers) > 1 and chord.stem:
                chord.stem = "up" if number % 2 else "down"
    layers[0] = list(filled(layers[0], length)) if layers[0] else [bar_rest(0, length)]
    for chord in layers[0]:
        chord.hidden = False
    measure.chords = [chord for layer in layers for chord in layer]


def _has_room(layer: list[Chord], chord: Chord) -> bool:
    """A tuplet keeps its whole span to itself."""
    before = next((own for own in reversed(layer) if not own.grace), None)
    if before is None or chord.grace or (before.tuplet and before.tuplet == chord.tuplet):
        return before is None or before.end <= chord.onset
    return (before.tuplet or before).end <= (chord.tuplet.start if chord.tuplet else chord.onset)


def _mend_beams(measure: Measure) -> None:
    for group in beamed_groups(measure):
        opened: Counter[int] = Counter()
        sound = True
        for chord in group:
            for level, role in enumerate(chord.beams):
                sound &= role.endswith("hook") or opened[level] == (role != "begin")
                opened[level] += (role == "begin") - (role == "end")
        if not sound or any(opened.values()):
            for chord in group:
                chord.beams = ()


def _mend_ties(part: Part, bars: list[Bar]) -> None:
    open_ties: dict[tuple[int, Fraction], Head] = {}  # by MIDI key, and by when the note ends
    start = Fraction(0)
    for measure, bar in zip(part.measures, bars, strict=True):
        for chord in sorted(measure.chords, key=lambda chord: chord.onset):
            for head in chord.heads:
                if head.tie_stop:
                    head.tie_stop = open_ties.pop((head.pitch.midi, start + chord.onset), None) is not None
                if head.tie_start:
                    head.tie_start = open_ties.setdefault((head.pitch.midi, start + chord.end), head) is head
        start += bar.length
    for head in open_ties.values():
        head.tie_start = False


def _mend_slurs(part: Part) -> None:
    started: dict[int, Chord] = {}
    for measure in part.measures:
        for chord in sorted(measure.chords, key=lambda chord: chord.onset):
            ends, chord.slurs = chord.slurs, ()
            for end in ends:
                if end.side == "start":
                    started[end.number] = chord
                elif first := started.pop(end.number, None):
                    first.slurs += (SlurEnd("start", end.number),)
                    chord.slurs += (end,)
