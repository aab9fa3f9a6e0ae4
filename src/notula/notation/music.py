"""The parts of a score. Times are exact fractions of a quarter note, counted from the bar's start."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from notula.notation.graph import Box
from notula.notation.vocabulary import VALUES

LETTERS = "CDEFGAB"
_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
_fraction = cache(Fraction)


@cache
def written_length(value: str, dots: int = 0) -> Fraction:
    return Fraction(8, 2 ** VALUES.index(value)) * (2 - Fraction(1, 2**dots))


class Pitch(NamedTuple):
    degree: int  # white keys above C0
    alter: int = 0

    @property
    def letter(self) -> str:
        return LETTERS[self.degree % 7]

    @property
    def octave(self) -> int:
        return self.degree // 7

    @property
    def midi(self) -> int:
        return 12 * (self.octave + 1) + _SEMITONES[self.degree % 7] + self.alter

    def __str__(self) -> str:
        return f"{self.letter}{'#' * self.alter}{'b' * -self.alter}{self.octave}"


class Clef(NamedTuple):
    sign: str
    line: int  # counted from the bottom
    octave: int = 0

    @property
    def middle(self) -> int:
        """The degree on the staff's middle line."""
        if self.sign == "percussion":
            return 34
        return {"G": 32, "F": 24, "C": 28}[self.sign] + 2 * (3 - self.line) + 7 * self.octave


class Metre(NamedTuple):
    beats: int
    unit: int
    symbol: str | None = None  # "common" or "cut"

    @property
    def length(self) -> Fraction:
        return _fraction(4 * self.beats, self.unit)


class Tuplet(NamedTuple):
    actual: int
    normal: int
    start: Fraction
    end: Fraction
    marked: bool


@dataclass(eq=False, slots=True)
class Head:
    symbol: int
    staff: int  # within the part, from 0
    pitch: Pitch
    accidental: str | None = None  # as printed
    shape: str = "normal"
    unpitched: bool = False  # its pitch only says where it stands on the staff
    tie_start: bool = False
    tie_stop: bool = False


class Lyric(NamedTuple):
    verse: int
    text: str
    syllabic: str  # "single", "begin", "middle" or "end"
    extended: bool


@dataclass(eq=False, slots=True)
class Chord:
    """Heads on one stem, or a rest if there are none."""

    onset: Fraction
    duration: Fraction
    value: str | None  # None for a rest that fills the bar
    dots: int = 0
    staff: int = 0
    voice: int = 1
    heads: tuple[Head, ...] = ()
    symbol: int | None = None  # of a rest
    stem: str | None = None
    beams: tuple[str, ...] = ()
    tuplet: Tuplet | None = None
    grace: bool = False
    slashed: bool = False
    small: bool = False
    hidden: bool = False
    tremolo: tuple[str, int] | None = None  # "single", "start" or "stop", and the strokes
    marks: tuple[tuple[str, str], ...] = ()  # a symbol kind and its label
    lyrics: tuple[Lyric, ...] = ()
    slurs: tuple[tuple[str, int], ...] = ()  # "start" or "stop", and the slur's number
    name: str | None = None  # if given, its notes have the ids "name-0", "name-1" and so on

    @property
    def end(self) -> Fraction:
        return self.onset + self.duration


class Direction(NamedTuple):
    onset: Fraction
    staff: int
    kind: str
    label: str
    above: bool


class ClefChange(NamedTuple):
    onset: Fraction
    staff: int
    clef: Clef


@dataclass(slots=True)
class Measure:
    """One part's share of a bar."""

    chords: list[Chord] = field(default_factory=list)  # each voice's in order
    clefs: list[ClefChange] = field(default_factory=list)
    key: int | None = None  # sharps less flats, where it changes
    directions: list[Direction] = field(default_factory=list)


@dataclass
class Part:
    name: str
    staves: int
    measures: list[Measure] = field(default_factory=list)
    lines: int = 5
    program: int = 1  # General MIDI, from 1; 0 for drums
    transposition: tuple[int, int] = (0, 0)  # from written to sounding pitch: degrees, semitones

    @property
    def sung(self) -> bool:
        return any(chord.lyrics for measure in self.measures for chord in measure.chords)

    def restated(self, start: int, stop: int) -> list[Measure]:
        """These measures, opening with the clefs and key in force there."""
        first, earlier = self.measures[start], self.measures[:start]
        clefs = {c.staff: c._replace(onset=Fraction(0)) for measure in earlier for c in measure.clefs}
        clefs |= {c.staff: c for c in first.clefs if not c.onset}
        key = next(measure.key for measure in reversed([*earlier, first]) if measure.key is not None)
        opening = replace(first, key=key, clefs=[*clefs.values(), *(c for c in first.clefs if c.onset)])
        return [opening, *self.measures[start + 1 : stop]]


@dataclass(slots=True)
class Bar:
    """What all parts share in one bar."""

    number: int
    page: int
    box: Box
    length: Fraction
    metre: Metre
    metre_printed: bool = False
    pickup: bool = False  # short on purpose, and not counted
    opens: str | None = None  # "system" or "page"
    movement: str | None = None  # the heading, possibly empty, where a new piece begins
    repeat_start: bool = False
    barline: str = "barline"  # on the right
    ending_start: int | None = None
    ending_stop: tuple[int, bool] | None = None  # its number, and whether it ends in a hook
    rest_bars: int = 0  # the length of a multi-bar rest that starts here
    probability: float = 1.0  # that every note in it is right
    measures: dict[str, float] = field(default_factory=dict, repr=False)  # what that probability comes from
    doubts: list[str] = field(default_factory=list)
