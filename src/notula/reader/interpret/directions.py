"""Give a part's dynamics, words, chord symbols, hairpins, pedalling and octave lines their times."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from notula.notation.music import Chord, Direction, Measure
from notula.notation.signs import (
    ChordSymbol,
    Figures,
    HairpinStart,
    HairpinStop,
    OctaveLineStart,
    OctaveLineStop,
    Pedal,
)
from notula.reader.interpret.chord_symbols import PrintedChord, settle_chord_symbols
from notula.reader.interpret.voices import Chords
from notula.reader.record import SeenBar, SeenDirection, SeenEvent

_SPANS: dict[type, str] = {
    HairpinStart: "hairpin",
    HairpinStop: "hairpin",
    OctaveLineStart: "octave line",
    OctaveLineStop: "octave line",
}
_ON_ANOTHER_STAFF = 1.5  # a note there counts as this much farther from a sign
_EARLY_RELEASE = 1.0  # a pedal's release may stand this far before the note that it ends with
_OFF_THE_NOTES = 2.5  # a chord symbol this far from any note changes the chord under a long one
_BEFORE_ITS_BASS = 1.0
_FIRST_BEAT = 2.0  # from the barline


class _Opened(NamedTuple):
    measure: Measure
    direction: Direction

    def withdraw(self) -> None:
        self.measure.directions.remove(self.direction)


class Directions:
    """Follows one part from bar to bar, so that whatever starts also stops."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, int], _Opened] = {}  # by kind and staff
        self._chord_symbols: list[PrintedChord] = []  # of the piece so far

    def add(
        self, measure: Measure, chords: Chords, bar: SeenBar, staves: dict[int, int], length: Fraction, key: int
    ) -> None:
        own = [seen for seen in bar.directions if seen.staff in staves]
        notes = {event: chord for event, chord in chords.items() if not chord.grace and chord.value} if own else {}
        for seen in sorted(own, key=_order):
            direction = Direction(_onset(seen, notes, bar, length), staves[seen.staff], seen.sign, seen.above)
            if self._keeps(direction, measure, closes=seen.closes):
                measure.directions.append(direction)
            if isinstance(seen.sign, ChordSymbol) and seen.probability < 1:  # one that was typed means what it says
                self._chord_symbols.append(PrintedChord(measure, direction, seen.rivals, key))

    def end_piece(self) -> None:
        settle_chord_symbols(self._chord_symbols)
        self._chord_symbols = []

    def finish(self) -> None:
        self.end_piece()
        for opened in self._open.values():
            opened.withdraw()

    def _keeps(self, direction: Direction, measure: Measure, *, closes: bool) -> bool:
        """A start that gets no stop is withdrawn, and a stop without a start before it is not kept."""
        span = _SPANS.get(type(direction.sign))
        if span is None:
            return True
        opened = self._open.pop((span, direction.staff), None)
        if closes and opened and (opened.measure is not measure or opened.direction.onset < direction.onset):
            return True
        if opened:
            opened.withdraw()
        if not closes:
            self._open[span, direction.staff] = _Opened(measure, direction)
        return not closes


def _order(seen: SeenDirection) -> tuple[float, int, str, str, bool]:
    """From left to right, and always the same for those that stand in one column."""
    return seen.x, seen.staff, seen.sign.kind, getattr(seen.sign, "text", ""), seen.above


def _onset(seen: SeenDirection, notes: dict[SeenEvent, Chord], bar: SeenBar, length: Fraction) -> Fraction:
    def distance(event: SeenEvent) -> float:
        return abs(event.x - seen.x) + _ON_ANOTHER_STAFF * (event.staff != seen.staff)

    if seen.closes:
        reach = seen.x + (_EARLY_RELEASE if isinstance(seen.sign, Pedal) else 0)
        last = min((event for event in notes if event.x < reach), key=distance, default=None)
        return notes[last].end if last else Fraction(0) if notes else length
    if isinstance(seen.sign, Figures):  # they go with the bass note that sounds, however long it is held
        begun = [event for event in notes if event.staff == seen.staff and event.x < seen.x + _BEFORE_ITS_BASS]
        return max((notes[event].onset for event in begun), default=Fraction(0))
    nearest = min(notes, key=distance, default=None)
    if isinstance(seen.sign, ChordSymbol) and (distance(nearest) if nearest else math.inf) > _OFF_THE_NOTES:
        return _beat_at(seen.x, notes, bar, length)
    return notes[nearest].onset if nearest else Fraction(0)


def _beat_at(x: float, notes: dict[SeenEvent, Chord], bar: SeenBar, length: Fraction) -> Fraction:
    """The whole quarter at a place with no note."""
    known = sorted((event.x, chord.onset) for event, chord in notes.items()) or [(bar.left + _FIRST_BEAT, Fraction(0))]
    xs, onsets = zip(*known, (bar.right, length), strict=True)
    beat = round(float(np.interp(x, xs, np.array(onsets, float))))
    return Fraction(min(beat, max(0, int(length) - 1)))
