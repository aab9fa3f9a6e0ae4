"""Give a part's dynamics, hairpins, pedalling and octave lines their times, and pair up its slurs."""

from fractions import Fraction

import numpy as np

from notula.notation import signs
from notula.notation.marks import SlurEnd
from notula.notation.music import Chord, Direction, Lyric, Measure
from notula.reader.records import SeenBar, SeenSign, Syllable
from notula.reader.voices import Sounded

_SPANS = ("wedge", "octave-shift")
_OFF_THE_NOTES = 2.5
_MOST_SLURS = 16  # MusicXML's limit on slurs open at once


class Directions:
    """Follows one part from bar to bar, so that whatever starts also stops."""

    def __init__(self) -> None:
        self.slurs: dict[int, tuple[Chord, int]] = {}
        self.unfinished: set[int] = set()  # verses in the middle of a word
        self.stale: set[Chord] = set()
        self.spans: dict[tuple[str, int], tuple[Measure, Direction]] = {}

    def add(self, measure: Measure, chords: Sounded, bar: SeenBar, staves: dict[int, int], length: Fraction) -> None:
        mains = {(chord.voice, chord.onset) for chord in chords.values() if chord.heads and not chord.grace}
        for event, chord in chords.items():
            # A slur on a rest, or on a grace note that leads to no note, can crash MuseScore.
            for end, key in sorted(event.slurs, reverse=True) if (chord.voice, chord.onset) in mains else ():
                self._slur(chord, end, key)
            chord.lyrics = tuple(map(self._lyric, event.syllables))
        timed = [(event, chord) for event, chord in chords.items() if not chord.grace and chord.value]
        for sign in sorted(sign for sign in bar.signs if sign.staff in staves):
            closing = sign.label.startswith("stop") and sign.kind in (*_SPANS, "pedal")
            reach = sign.x + (1.0 if sign.kind == "pedal" else 0)
            places = [
                (abs(e.x - sign.x) + 1.5 * (e.staff != sign.staff), c) for e, c in timed if not closing or e.x < reach
            ]
            near = min(places, key=lambda place: place[0])[1] if places else None
            onset = (near.end if closing else near.onset) if near else Fraction(0) if timed or not closing else length
            if sign.kind == "harmony" and (not near or min(place[0] for place in places) > _OFF_THE_NOTES):
                onset = _beat_at(
                    sign.x, [(e.x, c.onset) for e, c in timed] or [(bar.left + 2, Fraction(0))], bar.right, length
                )
            if typed := typed_sign(sign):
                self._place(measure, Direction(onset, staves[sign.staff], typed, sign.above), sign.kind, closing)

    def new_system(self) -> None:
        """A slur left open goes on in the next line or not at all."""
        self.slurs = {key: slur for key, slur in self.slurs.items() if slur[0] not in self.stale}
        self.stale = {chord for chord, _ in self.slurs.values()}

    def _lyric(self, syllable: Syllable) -> Lyric:
        within = syllable.verse in self.unfinished
        (self.unfinished.add if syllable.hyphen else self.unfinished.discard)(syllable.verse)
        syllabic = ("single", "begin", "end", "middle")[syllable.hyphen + 2 * within]
        return Lyric(syllable.verse, syllable.text, syllabic, syllable.held)

    def _place(self, measure: Measure, direction: Direction, kind: str, closing: bool) -> None:
        if kind in _SPANS:
            opened = self.spans.pop((kind, direction.staff), None)
            if not closing:
                self._drop(opened)
                self.spans[kind, direction.staff] = measure, direction
            elif not opened or (opened[0] is measure and opened[1].onset >= direction.onset):
                self._drop(opened)
                return
        measure.directions.append(direction)

    def _drop(self, opened: tuple[Measure, Direction] | None) -> None:
        if opened:
            opened[0].directions.remove(opened[1])

    def _slur(self, chord: Chord, end: str, key: int) -> None:
        if end == "start":
            if len(self.slurs) == _MOST_SLURS:  # the oldest never ended
                del self.slurs[next(iter(self.slurs))]
            self.slurs[key] = chord, min(set(range(1, _MOST_SLURS + 1)) - {n for _, n in self.slurs.values()})
        elif key in self.slurs:
            start, number = self.slurs.pop(key)
            # Voices are written one after another, so slurs of different voices must not share a number.
            number = (number + 3 * (start.voice - 1) - 1) % _MOST_SLURS + 1
            if start is not chord:
                start.slurs += (SlurEnd("start", number),)
                chord.slurs = (SlurEnd("stop", number), *chord.slurs)

    def finish(self) -> None:
        for opened in self.spans.values():
            self._drop(opened)


def typed_sign(sign: SeenSign) -> signs.Sign | None:
    match sign.kind, sign.label.split():
        case "dynamics", _:
            return signs.Dynamic(sign.label)
        case "wedge", ["stop"]:
            return signs.HairpinStop()
        case "wedge", _:
            return signs.HairpinStart("crescendo" if sign.label == "crescendo" else "diminuendo")
        case "octave-shift", [way, size]:
            octaves = int(size) // 7 * (1 if sign.above else -1)
            return signs.OctaveLineStop(octaves) if way == "stop" else signs.OctaveLineStart(octaves)
        case "pedal", _:
            return signs.Pedal(down=sign.label == "start")
        case "metronome", [value, dots, rate]:
            return signs.Metronome(value, int(dots), int(rate))
        case "words", _:
            return signs.Words(sign.label)
        case "rehearsal", _:
            return signs.Rehearsal(sign.label)
        case "segno", _:
            return signs.Segno()
        case "coda", _:
            return signs.Coda()
        case "harmony", _:
            return signs.ChordSymbol.parse(sign.label)
    raise ValueError(f"unknown sign: {sign.kind} {sign.label}")


def _beat_at(x: float, notes: list[tuple[float, Fraction]], right: float, length: Fraction) -> Fraction:
    """The beat at a place with no note, where a chord changes under a long one."""
    xs, onsets = zip(*sorted(notes), (right, length), strict=True)
    return Fraction(min(round(float(np.interp(x, xs, np.array(onsets, float)))), max(0, int(length) - 1)))
