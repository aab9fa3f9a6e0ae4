"""From a staff's symbols to a score, which the MusicXML writer takes.

Tokens say nothing of voices. A column starts when the first note that is still sounding ends.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from notula.notation.building import VOICES_ON_A_STAFF, bar_rest, writable_length
from notula.notation.graph import Graph
from notula.notation.marks import Fermata
from notula.notation.music import Bar, Chord, ClefChange, Head, Measure, Metre, Part, Pitch, written_length
from notula.notation.score import Score
from notula.notation.vocabulary import ACCIDENTALS, VALUES
from notula.staves.symbols import Context, Line, LineSymbol, metre_of
from notula.staves.triplets import fit_tuplets

_ACCIDENTAL_NAMES = {alter: name for name, alter in ACCIDENTALS.items()}
_UNITS = (1, 2, 4, 8, 16, 32, 64)


def score_of(line: Line, title: str = "") -> Score:
    builder = _Builder()
    for column in line:
        for sign in (symbol for symbol in column if symbol.kind not in ("note", "gracenote", "rest")):
            builder.sign(sign)
        builder.graces([symbol for symbol in column if symbol.kind == "gracenote"])
        builder.column([symbol for symbol in column if symbol.kind in ("note", "rest")])
    if builder.measure.chords or not builder.bars:
        builder.close()
    return Score(title, [Part("", 1, builder.measures)], builder.timed_bars(), Graph())


class _Builder:
    def __init__(self) -> None:
        self.context = Context()
        self.bars: list[tuple[Metre | None, bool, int]] = []  # the metre, whether it is printed, and bars of rest
        self.measures: list[Measure] = []
        self.metre: Metre | None = None
        self.tied: dict[Pitch, Head] = {}
        self._open()
        self.measure.key = 0

    def _open(self) -> None:
        self.measure, self.now, self.printed, self.resting = Measure(), Fraction(0), False, 0
        self.ends: list[Fraction] = []  # of each voice

    def close(self) -> None:
        chords = self.measure.chords
        if len(chords) == 1 and not chords[0].heads and (chords[0].value, chords[0].dots) == ("whole", 0):
            chords.clear()
        waiting = [
            change for change in self.measure.clefs if change.onset and change.onset == self.now == max(self.ends)
        ]
        self.measure.clefs = [change for change in self.measure.clefs if change not in waiting]
        self.bars.append((self.metre, self.printed, 0 if chords else self.resting))
        self.measures.append(self.measure)
        for _ in range(0 if chords else self.resting - 1):
            self.bars.append((self.metre, False, 0))
            self.measures.append(Measure())
        self._open()
        self.measure.clefs += [change._replace(onset=Fraction(0)) for change in waiting]

    def sign(self, symbol: LineSymbol) -> None:
        begun = self.measure.chords or self.resting
        if begun and symbol.kind != "clef":
            self.close()
        self.context.meet(symbol)
        if symbol.kind == "clef":
            self.measure.clefs = [change for change in self.measure.clefs if change.onset != self.now]
            self.measure.clefs.append(ClefChange(self.now, 0, self.context.clef))
        elif symbol.kind == "keySignature":
            self.measure.key = self.context.key
        elif symbol.kind == "timeSignature":
            self.metre, self.printed = metre_of(symbol), True
        elif symbol.kind == "multirest":
            self.resting = int(symbol.name)

    def graces(self, symbols: list[LineSymbol]) -> None:
        if symbols:
            voice = self._voice()
            chord = replace(self._chord(symbols), duration=Fraction(0), dots=0, grace=True, voice=voice + 1)
            self.measure.chords.append(chord)

    def column(self, symbols: list[LineSymbol]) -> None:
        for own in _chords(symbols):
            voice = self._voice()
            chord = replace(self._chord(own), voice=voice + 1)
            self.measure.chords.append(chord)
            if not own[0].halvings:  # the writer has no long, so it is two tied breves
                heads = tuple(replace(head, accidental=None, tie_stop=True) for head in chord.heads)
                self.measure.chords.append(replace(chord, onset=chord.end, heads=heads))
                for head, later in zip(chord.heads, heads, strict=True):
                    head.tie_start = True
                    self.tied |= {head.pitch: later} if head.pitch in self.tied else {}
            self.ends[voice] = self.measure.chords[-1].end
        self.now = min((end for end in self.ends if end > self.now), default=self.now)

    def _voice(self) -> int:
        """A free one. If all that a staff may have are sounding, time moves on."""
        if len(self.ends) == VOICES_ON_A_STAFF:
            self.now = max(self.now, min(self.ends))
        if all(end > self.now for end in self.ends):
            self.ends.append(self.now)
        return next(i for i, end in enumerate(self.ends) if end <= self.now)

    def _chord(self, symbols: list[LineSymbol]) -> Chord:
        value = VALUES[max(symbols[0].halvings - 1, 0)]
        dots = min(symbols[0].dots, len(VALUES) - 1 - VALUES.index(value))  # nothing is finer than a 128th
        marks = (Fermata(),) * any(symbol.fermata for symbol in symbols)
        return Chord(self.now, written_length(value, dots), value, dots, heads=tuple(self._heads(symbols)), marks=marks)

    def _heads(self, symbols: list[LineSymbol]) -> Iterator[Head]:
        earlier, self.tied = self.tied, {}
        for symbol in symbols:
            if pitch := symbol.pitch:
                head = Head(0, 0, pitch)
                if pitch in earlier:
                    earlier[pitch].tie_start = head.tie_stop = True
                elif (alter := self.context.place(pitch)[1]) is not None:
                    head.accidental = _ACCIDENTAL_NAMES[alter]
                self.tied |= {pitch: head} if symbol.tied and symbol.kind == "note" else {}
                yield head

    def timed_bars(self) -> list[Bar]:
        """Before any time signature, the commonest length of a bar stands for one."""
        ends = [max((chord.end for chord in measure.chords), default=Fraction(0)) for measure in self.measures]
        lengths = [writable_length(end) for end in ends]
        unsigned = [length for length, (metre, *_) in zip(lengths, self.bars, strict=True) if length and not metre]
        usual = max(unsigned, key=lambda length: (unsigned.count(length), -length), default=Fraction(4))
        unit = max(4, 4 * usual.denominator)
        bars: list[Bar] = []
        for measure, length, (metre, printed, resting) in zip(self.measures, lengths, self.bars, strict=True):
            if metre is None or metre.unit not in _UNITS:
                metre, printed = Metre(int(usual * unit / 4), unit), False
            if length > metre.length and fit_tuplets(measure, metre.length):
                length = metre.length
            bars.append(Bar(len(bars) + 1, 1, (0, 0, 0, 0), length or metre.length, metre, printed, rest_bars=resting))
            if not measure.chords:
                measure.chords.append(bar_rest(0, bars[-1].length))
        return bars


def _chords(column: list[LineSymbol]) -> Iterator[list[LineSymbol]]:
    """Notes of one length share a stem, unless they are in unison. The highest come first, for the first voice."""
    stems: list[list[LineSymbol]] = []
    for _, alike in groupby(sorted(column, key=lambda symbol: symbol.length), lambda symbol: symbol.length):
        own: list[list[LineSymbol]] = []
        for symbol in alike:
            stem = next((s for s in own if symbol.pitch and all(o.pitch not in (None, symbol.pitch) for o in s)), None)
            if stem:
                stem.append(symbol)
            else:
                own.append([symbol])
        stems += own
    return iter(sorted(stems, key=lambda stem: stem[-1].pitch or (-1, 0), reverse=True))
