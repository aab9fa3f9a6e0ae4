"""What a staff says, whatever the encoding: columns of symbols, from left to right."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from notula.notation.music import Clef, Metre, Pitch
from notula.notation.spelling import BarSpelling
from notula.notation.vocabulary import VALUES

# From the longest to the shortest, each half of the one before.
LENGTHS = (
    *("quadruple_whole", "double_whole", "whole", "half", "quarter", "eighth"),
    *("sixteenth", "thirty_second", "sixty_fourth", "hundred_twenty_eighth"),
)
OTHER_NAMES = {"long": "quadruple_whole", "breve": "double_whole"}  # the paper's data has both
LENGTH_OF_VALUE = dict(zip(VALUES, LENGTHS[1:], strict=True))
KEYS = tuple(f"{tonic}M" for tonic in "Cb Gb Db Ab Eb Bb F C G D A E B F# C#".split())  # noqa: SIM905
HARD = 40  # symbols a bar


class LineSymbol(NamedTuple):
    kind: str  # note, gracenote, rest, multirest, clef, keySignature, timeSignature or barline
    name: str = ""  # a length, a number of bars, or a sign such as G2, EbM and 3/4
    dots: int = 0
    pitch: Pitch | None = None
    fermata: bool = False
    tied: bool = False  # to the next note
    # Only the agnostic encoding says these.
    accidental: int | None = None
    beam: str = ""  # on the Left, the Right or Both sides
    curve_ends: bool = False
    curve_starts: bool = False

    @property
    def halvings(self) -> int:
        """Its place in LENGTHS."""
        return LENGTHS.index(OTHER_NAMES.get(self.name, self.name))

    @property
    def length(self) -> Fraction:
        """In quarter notes, as written."""
        return Fraction(16, 2**self.halvings) * (2 - Fraction(1, 2**self.dots))


Line = list[list[LineSymbol]]
BARLINE = LineSymbol("barline")


def clef_symbol(clef: Clef) -> LineSymbol:
    return LineSymbol("clef", f"{clef.sign}{clef.line}")


def key_symbol(fifths: int) -> LineSymbol:
    return LineSymbol("keySignature", KEYS[fifths + 7])


def metre_symbol(metre: Metre) -> LineSymbol:
    return LineSymbol(
        "timeSignature", {"common": "C", "cut": "C/"}.get(metre.symbol or "", f"{metre.beats}/{metre.unit}")
    )


def metre_of(symbol: LineSymbol) -> Metre:
    if symbol.name.startswith("C"):
        return Metre(4, 4, "common") if symbol.name == "C" else Metre(2, 2, "cut")
    beats, unit = symbol.name.split("/")
    return Metre(int(beats), int(unit))


class Context:
    """What a player keeps in mind along a staff: the clef, the key and the bar's accidentals."""

    def __init__(self) -> None:
        self.clef, self.spelling = Clef("G", 2), BarSpelling(key=0)

    @property
    def key(self) -> int:
        return self.spelling.key

    def meet(self, symbol: LineSymbol) -> None:
        if symbol.kind == "clef":
            self.clef = Clef(symbol.name[0], int(symbol.name[1]))
        elif symbol.kind == "keySignature":
            self.spelling = BarSpelling(KEYS.index(symbol.name) - 7)
        elif symbol.kind == "barline":
            self.spelling = BarSpelling(self.key)

    def pitch(self, step: int, accidental: int | None) -> Pitch:
        """The pitch of a note this many half spaces above the middle line."""
        return self.spelling.read(self.clef.middle + step, accidental)

    def place(self, pitch: Pitch) -> tuple[int, int | None]:
        """The opposite: a note's step, and the accidental that it cannot do without."""
        return pitch.degree - self.clef.middle, self.spelling.write(pitch)


class TimedSymbol(NamedTuple):
    """A symbol at its time in a bar."""

    onset: Fraction
    lead: int  # 0 on the beat; grace notes count back from it
    symbol: LineSymbol


_SIGNS = ("timeSignature", "keySignature", "clef")


def sign_at(onset: Fraction, symbol: LineSymbol) -> TimedSymbol:
    return TimedSymbol(onset, -1000 - _SIGNS.index(symbol.kind), symbol)


def columns(entries: Iterable[TimedSymbol]) -> Line:
    """What sounds together makes a column."""
    ordered = sorted(entries, key=lambda entry: entry[:2])
    return [in_order(entry.symbol for entry in own) for _, own in groupby(ordered, lambda entry: entry[:2])]


def in_order(column: Iterable[LineSymbol]) -> list[LineSymbol]:
    """Rests, then notes from the lowest up; of two alike, the shorter first."""
    return sorted(column, key=lambda s: (s.pitch or (-1, 0), s.length if s.kind in ("note", "rest") else 0))


def without_repeated_signs(line: Line) -> Line:
    """Leave out a clef or a key that is already in force."""
    kept: Line = []
    standing: dict[str, LineSymbol] = {}
    for column in line:
        sign = column[-1]
        if sign.kind not in ("clef", "keySignature"):
            kept.append(column)
        elif standing.get(sign.kind) != sign:
            kept.append([sign])
            standing[sign.kind] = sign
    return kept


class LineStatistics(NamedTuple):
    """The quantities of the paper's table 5.1, for one staff."""

    symbols: int
    bars: int
    density: float  # symbols a bar
    voices: int  # the most symbols in a column

    @property
    def polyphonic(self) -> bool:
        return self.voices > 1

    @property
    def hard(self) -> bool:
        return self.density >= HARD


def measure(line: Line) -> LineStatistics:
    symbols = sum(map(len, line))
    bars = line.count([BARLINE]) + (line[-1:] != [[BARLINE]])
    return LineStatistics(symbols, bars, symbols / bars, max(map(len, line), default=0))
