"""Put slurs on chords, and join the halves of those that run over a line's end."""

from collections import defaultdict
from typing import NamedTuple

from notula.notation.marks import SlurEnd
from notula.notation.music import Chord
from notula.reader.interpret.voices import Chords
from notula.reader.record import Id, SeenSlur, SeenSystem

_MOST_SLURS = 16  # MusicXML's limit on slurs open at once
_NUMBERS_FOR_A_VOICE = 3


class _End(NamedTuple):
    stops: bool
    key: int  # shared by both ends of a slur


class _Open(NamedTuple):
    start: Chord
    number: int


SlurEnds = dict[Id, list[_End]]


def slur_ends(system: SeenSystem) -> SlurEnds:
    """By event, with the stops before the starts."""
    ends: SlurEnds = defaultdict(list)
    for slur in system.slurs:
        for event, stops in ((slur.first, False), (slur.last, True)):
            if event is not None:
                ends[event].append(_End(stops, _key(slur)))
    return {event: sorted(own, reverse=True) for event, own in ends.items()}


def _key(slur: SeenSlur) -> int:
    """A whole slur's id. Halves are matched by their staff and arch, under a negative number."""
    if slur.first is not None and slur.last is not None:
        return slur.id
    return -1 - 2 * slur.staff - slur.over


class Slurs:
    """Follows one part from bar to bar. A slur is written only once it has stopped."""

    def __init__(self) -> None:
        self._open: dict[int, _Open] = {}
        self._from_the_last_line: set[Chord] = set()

    def new_system(self) -> None:
        """A slur left open goes on in the next line or not at all."""
        self._open = {key: slur for key, slur in self._open.items() if slur.start not in self._from_the_last_line}
        self._from_the_last_line = {slur.start for slur in self._open.values()}

    def add(self, chords: Chords, ends: SlurEnds) -> None:
        slurred = [(event, chord) for event, chord in chords.items() if event.id in ends]
        notes = {(c.voice, c.onset) for c in chords.values() if c.heads and not c.grace} if slurred else set()
        for event, chord in slurred:
            # A slur on a rest, or on a grace note that leads to no note, can crash MuseScore.
            if (chord.voice, chord.onset) in notes:
                for end in ends[event.id]:
                    (self._stop if end.stops else self._start)(chord, end.key)

    def _start(self, chord: Chord, key: int) -> None:
        if len(self._open) == _MOST_SLURS:  # the oldest never ended
            del self._open[next(iter(self._open))]
        free = set(range(1, _MOST_SLURS + 1)) - {slur.number for slur in self._open.values()}
        self._open[key] = _Open(chord, min(free))

    def _stop(self, chord: Chord, key: int) -> None:
        slur = self._open.pop(key, None)
        if slur and slur.start is not chord:
            # Voices are written one after another, so slurs of different voices must not share a number.
            number = (slur.number + _NUMBERS_FOR_A_VOICE * (slur.start.voice - 1) - 1) % _MOST_SLURS + 1
            slur.start.slurs += (SlurEnd("start", number),)
            chord.slurs = (SlurEnd("stop", number), *chord.slurs)
