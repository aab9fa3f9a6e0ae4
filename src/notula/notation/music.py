"""The parts of a score. Times are exact fractions of a quarter note, counted from the bar's start."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from notula.notation.graph import Box
from notula.notation.heads import LETTERS, Head, Pitch
from notula.notation.marks import Mark, SlurEnd, Tremolo
from notula.notation.signs import Sign
from notula.notation.values import written_length

__all__ = [
    "FREE",
    "LETTERS",
    "Bar",
    "Chord",
    "Clef",
    "ClefChange",
    "Direction",
    "EndingStop",
    "Head",
    "Lyric",
    "Measure",
    "Metre",
    "Part",
    "Pitch",
    "Tuplet",
    "written_length",
]

_fraction = cache(Fraction)
FREE = "free"  # marks a metre that only gives the length of one bar of unmetred music


class Clef(NamedTuple):
    sign: str  # "G", "F", "C", "percussion" or "TAB"
    line: int  # counted from the bottom
    octave: int = 0

    @property
    def middle(self) -> int:
        """The degree on the staff's middle line."""
        if self.sign in ("percussion", "TAB"):
            return 34
        return {"G": 32, "F": 24, "C": 28}[self.sign] + 2 * (3 - self.line) + 7 * self.octave


class Metre(NamedTuple):
    beats: int
    unit: int
    symbol: str | None = None  # "common", "cut", FREE, or the beats of an additive metre, such as "3+2"

    @property
    def is_additive(self) -> bool:
        return "+" in (self.symbol or "")

    @property
    def numerator(self) -> str:
        return str(self.symbol if self.is_additive else self.beats)

    @property
    def length(self) -> Fraction:
        return _fraction(4 * self.beats, self.unit)


class Tuplet(NamedTuple):
    actual: int
    normal: int
    start: Fraction
    end: Fraction
    marked: bool


class Lyric(NamedTuple):
    verse: int
    text: str
    syllabic: str  # "single", "begin", "middle" or "end"
    extended: bool
    above: bool = False  # the staff, for its upper voice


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
    cue: bool = False  # another player's, so it is shown and not played
    echo: bool = False  # it shows another staff's chord again, as tablature, and does not sound
    hidden: bool = False
    tremolo: Tremolo | None = None
    marks: tuple[Mark, ...] = ()
    lyrics: tuple[Lyric, ...] = ()
    slurs: tuple[SlurEnd, ...] = ()
    name: str | None = None  # if given, its notes have the ids "name-0", "name-1" and so on

    @property
    def end(self) -> Fraction:
        return self.onset + self.duration


class Direction(NamedTuple):
    onset: Fraction
    staff: int
    sign: Sign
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
    other_keys: dict[int, int] = field(default_factory=dict)  # where `key` is given: of the staves that have another
    metres: dict[int, Metre] = field(default_factory=dict)  # of the staves that show another than the bar's, as long


@dataclass
class Part:
    name: str
    staves: int
    measures: list[Measure] = field(default_factory=list)
    lines: int = 5
    program: int = 1  # General MIDI, from 1; 0 for drums
    transposition: tuple[int, int] = (0, 0)  # from written to sounding pitch: degrees, semitones
    tablature: dict[int, tuple[Pitch, ...]] = field(default_factory=dict)  # open strings from the lowest, by staff
    sound: str = ""  # from MusicXML's list of standard sounds, if the instrument is known

    @property
    def sung(self) -> bool:
        return any(chord.lyrics for measure in self.measures for chord in measure.chords)

    def keys_in_force(self) -> list[int]:
        """For each measure."""
        keys, key = [], 0
        for measure in self.measures:
            keys.append(key := key if measure.key is None else measure.key)
        return keys

    def restated(self, start: int, stop: int) -> list[Measure]:
        """These measures, opening with the clefs and key in force there."""
        first, earlier = self.measures[start], self.measures[:start]
        clefs = {c.staff: c._replace(onset=Fraction(0)) for measure in earlier for c in measure.clefs}
        clefs |= {c.staff: c for c in first.clefs if not c.onset}
        keyed = next((measure for measure in reversed([*earlier, first]) if measure.key is not None), Measure(key=0))
        opening = replace(first, key=keyed.key, other_keys=keyed.other_keys)
        opening.clefs = [*clefs.values(), *(c for c in first.clefs if c.onset)]
        return [opening, *self.measures[start + 1 : stop]]


@dataclass(frozen=True, slots=True)
class EndingStop:
    passes: tuple[int, ...]  # as at the ending's start
    hooked: bool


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
    repeat_times: int | None = None  # how often the passage that ends here is played, if the print says so
    ending_start: tuple[int, ...] = ()  # the passes that take the ending that starts here: (1, 2) for "1, 2."
    ending_stop: EndingStop | None = None
    rest_bars: int = 0  # the length of a multi-bar rest that starts here
    probability: float = 1.0  # that every note in it is right
    measures: dict[str, float] = field(default_factory=dict, repr=False)  # what that probability comes from
    doubts: list[str] = field(default_factory=list)
    doubtful_staves: tuple[int, ...] = ()  # of its system, from 1, if only these need checking
    doubtful_boxes: tuple[Box, ...] = ()  # of those staves
