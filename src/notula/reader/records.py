"""What is kept of a page once its pixels are gone: the input to the stages that see the whole piece."""

from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.graph import Box
from notula.notation.music import Clef, Metre

EVERY_STAFF = -1


class Value(NamedTuple):
    """One reading of a chord's written length. Costs are negative log odds against the likeliest."""

    name: str
    dots: int
    cost: float


class Syllable(NamedTuple):
    verse: int
    text: str
    hyphen: bool  # its word goes on
    held: bool  # a line follows it


@dataclass(eq=False, slots=True)
class SeenHead:
    symbol: int
    staff: int
    step: int
    shape: str
    tie_out: float
    tie_in: float
    risk: float  # that its step or accidental is wrong
    accidental: str | None = None
    octaves: int = 0  # under an octave line


@dataclass(eq=False, slots=True)
class Event:
    """A chord or a rest whose time is not yet known."""

    x: float
    top: float
    bottom: float
    staff: int
    symbol: int  # the rest, or the head nearest the stem's tip
    heads: tuple[SeenHead, ...]
    values: tuple[Value, ...]
    stem: str | None
    presence: float  # log odds that it is there at all
    smallness: float  # log odds that it is of grace size
    slashed: bool = False
    tremolo: int | str = 0
    beamed_to: "Event | None" = None
    beamed_from: "Event | None" = None
    marks: tuple[tuple[str, str], ...] = ()
    syllables: tuple[Syllable, ...] = ()
    slurs: tuple[tuple[str, int], ...] = ()  # "start" or "stop", and a key shared by both ends
    # Set by a person's corrections.
    set_value: bool = False
    set_voice: int | None = None  # on its staff, from 1
    set_tuplet: int | None = None  # its tuplet's number, or 0 for none

    @property
    def drop_cost(self) -> float:
        """What it costs to give the event no time: it is a grace note, or was never there."""
        return min(self.presence, -self.smallness)


class TupletMark(NamedTuple):
    symbol: int
    number: int
    x: float
    y: float
    odds: float  # that it is a tuplet's number rather than a fingering


class SeenClef(NamedTuple):
    x: float
    costs: dict[Clef, float]
    presence: float


class KeySign(NamedTuple):
    step: int
    chances: dict[int, float]  # by alteration


class SeenSign(NamedTuple):
    """Something that holds from a place in the bar, whatever note is there."""

    x: float
    staff: int
    kind: str
    label: str
    above: bool


@dataclass(eq=False)
class SeenBar:
    """One bar of one system."""

    page: int
    box: Box
    left: float
    right: float
    barline: str | None  # on the right
    events: list[Event] = field(default_factory=list)  # from left to right
    tuplet_marks: list[TupletMark] = field(default_factory=list)
    clefs: dict[int, list[SeenClef]] = field(default_factory=dict)
    keys: dict[int, list[KeySign]] = field(default_factory=dict)
    metres: dict[Metre, float] = field(default_factory=dict)  # readings of a time signature, with costs
    signs: list[SeenSign] = field(default_factory=list)
    repeat_start: bool = False
    ending_start: int | None = None
    ending_line: bool = False
    ending_hook: bool = False
    rest_bars: int = 0
    stray: float = 0.0  # the weight of signs that were seen and fit nowhere
    repeated: set[int] = field(default_factory=set)  # staves with a bar-repeat sign
    handwritten: bool = False
    # Set by a person's corrections.
    set_clefs: dict[int, dict[float, Clef]] = field(default_factory=dict)  # by staff and x
    set_keys: dict[int, int] = field(default_factory=dict)  # by staff, or for EVERY_STAFF
    set_metre: Metre | None = None
    corrected: bool = False
    checked: bool = False  # found right as it stands

    def renumber(self, offset: int) -> None:
        for event in self.events:
            event.symbol += offset
        for head in {head for event in self.events for head in event.heads}:
            head.symbol += offset
        self.tuplet_marks = [mark._replace(symbol=mark.symbol + offset) for mark in self.tuplet_marks]


@dataclass(eq=False)
class SeenSystem:
    bars: list[SeenBar]
    braced: list[float]
    sizes: list[float]
    lines: list[int]
    opens: str  # "system" or "page"
    indent: float = 0.0  # from the left edge of the page's other systems
    names: dict[int, str] = field(default_factory=dict)  # what stands before each staff
    title: str = ""
    composer: str = ""
