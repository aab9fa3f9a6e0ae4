"""A system whose notes and bars are known, for the stages that attach things to them."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.heads import Fret
from notula.notation.signs import Sign
from notula.reader.geometry import Area
from notula.reader.layout.chords import Chords, LinkedEvent
from notula.reader.layout.ids import Identity
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.systems import System
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.record import (
    Glyph,
    Id,
    SeenBar,
    SeenCredit,
    SeenDirection,
    SeenEvent,
    SeenMark,
    SeenSlur,
    SeenSyllable,
    SeenText,
)

# A sign between two staves belongs to the upper one if it lies within this share of the gap.
USUAL_SHARE = 0.62
_SHARE_WITHIN_A_PART = 0.8


class Side(NamedTuple):
    """Which staff a sign belongs to, and on which side of it the sign stands."""

    staff: int
    above: bool

    def direction(self, identity: Identity, sign: Sign, x: float, start: Id | None = None) -> SeenDirection:
        return SeenDirection(*identity, sign, self.staff, x, self.above, start)


class LinkedSystem:
    def __init__(self, system: System, chords: Chords, bars: list[SeenBar]) -> None:
        self.staves, self.braced, self.symbols, self.bars = system.staves, system.braced, system.symbols, bars
        self.events = sorted((own for own in chords.events if own.event.presence > 0), key=lambda own: own.x)
        self.close_call = system.close_call
        self.left = min(staff.left for staff in system.staves)
        self._xs = [own.x for own in self.events]

    def symbols_of(self, *kinds: str, least: float = 0.5) -> list[SystemSymbol]:
        return [s for s in self.symbols if s.kind in kinds and s.probability * s.chance("kind", s.kind) > least]

    def events_between(self, left: float, right: float) -> list[LinkedEvent]:
        return self.events[bisect_left(self._xs, left) : bisect_left(self._xs, right)]

    def side_of(self, x: float, y: float, upper_share: float = USUAL_SHARE) -> Side:
        middles = [staff.middle(x) for staff in self.staves]
        lower = bisect_left(middles, y)
        if lower == 0:
            return Side(0, above=True)
        upper = lower - 1
        if lower == len(middles):
            return Side(upper, above=False)
        if upper_share > 0.5 and self.braced[upper] > 0.5:
            upper_share = _SHARE_WITHIN_A_PART
        share = (y - middles[upper]) / (middles[lower] - middles[upper])
        return Side(upper, above=False) if share < upper_share else Side(lower, above=True)


@dataclass
class Attachments:
    """What one stage found for one system. Those of several stages are added up."""

    marks: list[tuple[SeenEvent, SeenMark]] = field(default_factory=list)
    syllables: list[tuple[SeenEvent, SeenSyllable]] = field(default_factory=list)
    directions: list[SeenDirection] = field(default_factory=list)
    slurs: list[SeenSlur] = field(default_factory=list)
    tie_out: dict[Id, float] = field(default_factory=dict)  # for heads at a tie's end, in place of their own chance
    tie_in: dict[Id, float] = field(default_factory=dict)
    octaves: dict[Id, int] = field(default_factory=dict)  # for heads under an octave line
    running_on: dict[int, int] = field(default_factory=dict)  # by staff, the octaves of a line that meets the margin
    tablature: dict[int, StaffLine] = field(default_factory=dict)  # under each staff
    frets: dict[Id, tuple[Fret, Glyph]] = field(default_factory=dict)  # that it gives to the heads
    unmatched_frets: int = 0
    names: dict[int, SeenText] = field(default_factory=dict)  # by staff
    title: SeenText | None = None
    composer: SeenText | None = None
    credits: list[SeenCredit] = field(default_factory=list)
    unread_text: list[Area] = field(default_factory=list)
    piece_number: SeenText | None = None
    bar_number: int | None = None
    ending_passes: dict[Id, tuple[int, ...]] = field(default_factory=dict)  # by bar
    repeat_times: dict[Id, int] = field(default_factory=dict)
    letters: set[SystemSymbol] = field(default_factory=set)  # symbols that turned out to be part of some text

    def __add__(self, other: "Attachments") -> "Attachments":
        return Attachments(
            marks=self.marks + other.marks,
            syllables=self.syllables + other.syllables,
            directions=self.directions + other.directions,
            slurs=self.slurs + other.slurs,
            tie_out=self.tie_out | other.tie_out,
            tie_in=self.tie_in | other.tie_in,
            octaves=self.octaves | other.octaves,
            running_on=self.running_on | other.running_on,
            tablature=self.tablature | other.tablature,
            frets=self.frets | other.frets,
            unmatched_frets=self.unmatched_frets + other.unmatched_frets,
            names=self.names | other.names,
            title=self.title or other.title,
            composer=self.composer or other.composer,
            credits=self.credits + other.credits,
            unread_text=self.unread_text + other.unread_text,
            piece_number=self.piece_number or other.piece_number,
            bar_number=self.bar_number or other.bar_number,
            ending_passes=self.ending_passes | other.ending_passes,
            repeat_times=self.repeat_times | other.repeat_times,
            letters=self.letters | other.letters,
        )
