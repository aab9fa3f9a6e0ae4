"""Give a part's dynamics, hairpins, pedalling and octave lines their times, and pair up its slurs."""

from fractions import Fraction

from notula.notation.music import Chord, Direction, Measure
from notula.reader.records import SeenSign
from notula.reader.voices import Sounded

_SPANS = ("wedge", "octave-shift")
_MOST_SLURS = 16  # MusicXML's limit on slurs open at once


class Directions:
    """Follows one part from bar to bar, so that whatever starts also stops."""

    def __init__(self) -> None:
        self.slurs: dict[int, tuple[Chord, int]] = {}
        self.spans: dict[str, tuple[Measure, Direction]] = {}

    def add(
        self, measure: Measure, chords: Sounded, signs: list[SeenSign], staves: dict[int, int], length: Fraction
    ) -> None:
        for event, chord in chords.items():
            for end, key in sorted(event.slurs, reverse=True):
                self._slur(chord, end, key)
        timed = [(event, chord) for event, chord in chords.items() if not chord.grace and chord.value]
        for sign in sorted(signs):
            closing = sign.label.startswith("stop") and sign.kind in _SPANS
            places = [
                (abs(e.x - sign.x) + 1.5 * (e.staff != sign.staff), c) for e, c in timed if not closing or e.x < sign.x
            ]
            chord = min(places, key=lambda place: place[0])[1] if places else None
            onset = (
                (chord.end if closing else chord.onset) if chord else Fraction(0) if timed or not closing else length
            )
            self._place(measure, Direction(onset, staves[sign.staff], sign.kind, sign.label, sign.above), closing)

    def _place(self, measure: Measure, direction: Direction, closing: bool) -> None:
        if direction.kind in _SPANS:
            opened = self.spans.pop(direction.kind, None)
            if not closing:
                self._drop(opened)
                self.spans[direction.kind] = measure, direction
            elif not opened or (opened[0] is measure and opened[1].onset >= direction.onset):
                self._drop(opened)
                return
            else:
                direction = direction._replace(staff=opened[1].staff)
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
                start.slurs += (("start", number),)
                chord.slurs = (("stop", number), *chord.slurs)

    def finish(self) -> None:
        for opened in self.spans.values():
            self._drop(opened)
