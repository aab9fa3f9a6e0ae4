"""What was seen on one page. It holds no pixels, and is the one thing that is stored, sent and corrected.

The score and the notation graph are both worked out from it. Where the print leaves doubt, the record keeps the rival
readings, each with a cost: its negative log odds against the likeliest.

Everything has an id that is unique on its page and never changes, whatever is added or deleted around it. Places are
in staff spaces on the upright page. An `x` is a column: it is corrected for tilt, so that what sounds together lines
up. A `staff` is a place in the system's list of staves.

A finished record is never changed. A correction makes a new one, which shares all that it leaves alone.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from notula.notation.chord_spelling import ChordReading
from notula.notation.credits import Role
from notula.notation.graph import Box, Page
from notula.notation.heads import PITCHED, Slash, Sound
from notula.notation.marks import Mark
from notula.notation.music import Clef, Metre
from notula.notation.signs import HairpinStop, OctaveLineStop, Pedal, Sign
from notula.notation.warning import ScoreWarning
from notula.reader.geometry import Area, Curve, Transform

Id = int
StaffKind = Literal["pitched", "percussion", "tablature"]
BarlineStyle = Literal["barline", "double_barline", "final_barline", "repeat_end", "no_barline"]  # the last: it goes on

CERTAIN = 9.0  # log odds; nothing is surer than this
EVERY_STAFF = -1
PLAIN_BARLINES = ("barline", "no_barline")  # these end no section


@dataclass(eq=False, slots=True)
class Seen:
    """Anything that is printed in one place."""

    id: Id
    area: Area
    probability: float


@dataclass(eq=False, slots=True)
class Glyph(Seen):
    """A symbol that is part of something larger, such as a note's dot or a time signature's digit."""

    kind: str  # of the vocabulary
    label: str | None = None


@dataclass(eq=False, slots=True)
class SeenText(Seen):
    text: str


@dataclass(eq=False, slots=True)
class SeenCredit(SeenText):
    role: Role


# Notes and rests


class Value(NamedTuple):
    """One reading of a written length."""

    name: str
    dots: int
    cost: float


class OtherPitch(NamedTuple):
    """A rival reading of a head."""

    steps: int  # upwards
    accidental: str | None
    chance: float


@dataclass(eq=False, slots=True)
class SeenHead(Seen):
    """A head with two stems is in two events, under one id."""

    staff: int
    step: int  # lines and spaces above the middle line
    shape: str = "normal"
    sound: Sound = PITCHED
    accidental: Glyph | None = None
    dots: tuple[Glyph, ...] = ()
    fret_number: Glyph | None = None  # in the tablature under its staff
    tie_out: float = 0.0  # the chance that a tie leaves it
    tie_in: float = 0.0
    risk: float = 0.0  # that its step or accidental is wrong
    octaves: int = 0  # by which an octave line moves it
    ghost: bool = False  # in brackets
    rivals: tuple[OtherPitch, ...] = ()  # the likeliest first


@dataclass(eq=False, slots=True)
class SeenRest(Seen):
    dots: tuple[Glyph, ...] = ()


@dataclass(eq=False, slots=True)
class SeenMark(Seen):
    mark: Mark


@dataclass(eq=False, slots=True)
class SeenSyllable(SeenText):
    verse: int  # from 1
    hyphen: bool = False  # its word goes on
    held: bool = False  # a line follows it
    above: bool = False  # its staff


@dataclass(frozen=True, slots=True)
class EventSettings:
    """What a person has laid down, and the rhythm search must keep to."""

    value: bool = False  # the event's one value is theirs
    voice: int | None = None  # on its staff, from 1
    tuplet: int | None = None  # its tuplet's number, or 0 for none
    follows: Id | None = None  # the event at whose end it starts
    left_beam: tuple[Id | None, Id | None] | None = None  # its neighbours there, while it is too long for a beam


@dataclass(eq=False, slots=True)
class SeenEvent:
    """A chord or a rest, whose time is not yet known. A lone note is a chord of one head."""

    id: Id
    staff: int
    x: float
    top: float  # with its stem
    bottom: float
    values: tuple[Value, ...]  # the likeliest first
    heads: tuple[SeenHead, ...] = ()  # from the lowest
    rest: SeenRest | None = None  # if it has no heads
    stem: str | None = None  # "up" or "down"
    presence: float = CERTAIN  # log odds that it is there at all
    smallness: float = -CERTAIN  # log odds that it is of grace size
    slashed: bool = False
    tremolo: int | Literal["between"] = 0  # strokes through its stem, or one end of a tremolo between two chords
    strokes: int = 2  # of a tremolo between two chords
    beamed_to: Id | None = None  # the next event under its beam
    marks: tuple[SeenMark, ...] = ()
    syllables: tuple[SeenSyllable, ...] = ()
    settings: EventSettings = EventSettings()

    @property
    def drop_cost(self) -> float:
        """What it costs to give the event no time: it is a grace note, or was never there."""
        return min(self.presence, -self.smallness)

    @property
    def is_slash(self) -> bool:
        """One for a beat. A slash with a stem has a value like any note."""
        return not self.stem and self.values[0].name != "whole" and any(head.sound == Slash() for head in self.heads)

    @property
    def symbol(self) -> SeenHead | SeenRest:
        """What stands for the event in the graph: the rest, or the head nearest the stem's tip."""
        return self.rest or self.heads[0 if self.stem == "down" else -1]


class Beams:
    """Which of these events follow one another under a beam."""

    def __init__(self, events: Iterable[SeenEvent]) -> None:
        by_id = {event.id: event for event in events}
        self.after = {event: by_id[event.beamed_to] for event in by_id.values() if event.beamed_to in by_id}
        self.before = {later: event for event, later in self.after.items()}


@dataclass(eq=False, slots=True)
class SeenTuplet(Seen):
    """A number that may mark a tuplet."""

    number: int
    x: float
    y: float
    odds: float  # log odds that it is a tuplet's rather than a fingering


@dataclass(eq=False, slots=True)
class SeenSlur:
    """It lacks its first or last event if it comes from another line or goes on in one."""

    id: Id
    staff: int
    over: bool  # the notes, not under them
    first: Id | None
    last: Id | None
    ends: tuple[Glyph, ...] = ()


@dataclass(eq=False, slots=True)
class SeenDirection(Seen):
    """A sign or words that hold from a place in the bar, whatever note is there."""

    sign: Sign
    staff: int
    x: float
    above: bool  # its staff
    start: Id | None = None  # if it ends a hairpin or an octave line, the direction that began it
    rivals: tuple[ChordReading, ...] = ()  # if it is a chord symbol, its other readings

    @property
    def closes(self) -> bool:
        """Whether it takes effect at the end of a note, not at the start."""
        return isinstance(self.sign, HairpinStop | OctaveLineStop) or self.sign == Pedal(down=False)


# Signatures and barlines


class ClefReading(NamedTuple):
    clef: Clef
    cost: float


@dataclass(eq=False, slots=True)
class SeenClef(Seen):
    staff: int
    x: float
    readings: tuple[ClefReading, ...]
    presence: float  # log odds

    @property
    def likeliest(self) -> Clef:
        return min(self.readings, key=lambda reading: reading.cost).clef


class KeySign(NamedTuple):
    """One sign of a key signature: its step, and the chance that it is of each kind."""

    step: int
    sharp: float
    flat: float
    natural: float


@dataclass(eq=False, slots=True)
class SeenKeySign(Seen):
    staff: int
    sign: KeySign


class MetreReading(NamedTuple):
    metre: Metre
    cost: float


@dataclass(eq=False, slots=True)
class SeenMetre:
    """A time signature, as all the system's staves show it together."""

    id: Id
    readings: tuple[MetreReading, ...]
    glyphs: tuple[Glyph, ...] = ()
    mixed: bool = False  # the staves clearly show different ones
    by_staff: dict[int, Metre] = field(default_factory=dict)  # then, what each of those shows


@dataclass(eq=False, slots=True)
class SeenBarline:
    id: Id
    style: BarlineStyle  # whether a repeat starts at it is said by the next bar
    strokes: tuple[Seen, ...] = ()  # on each staff


@dataclass(eq=False, slots=True)
class SeenLongRest:
    """A rest of several bars."""

    id: Id
    bars: int
    glyphs: tuple[Glyph, ...] = ()


@dataclass(eq=False, slots=True)
class SeenBarRepeat(Seen):
    """A sign that says to play an earlier bar again. One for several bars is in each of them, under one id."""

    staff: int
    bars: int = 1  # how far back that bar is


@dataclass(eq=False, slots=True)
class SeenEnding(Seen):
    """The start of a first or second ending."""

    number: int  # as the detector takes its first figure
    passes: tuple[int, ...] = ()  # as its label reads, if that is legible: (1, 2) for "1, 2."


@dataclass(eq=False, slots=True)
class ClefSetting(Seen):
    staff: int
    x: float
    clef: Clef
    replaces: Id | None = None  # a clef that was misread


@dataclass(frozen=True, slots=True)
class BarSettings:
    """What a person has laid down. Clefs, keys and metres are decided for the whole piece, and these overrule that."""

    clefs: tuple[ClefSetting, ...] = ()
    keys: dict[int, int] = field(default_factory=dict)  # sharps less flats, by staff or for EVERY_STAFF
    metre: Metre | None = None
    ending: tuple[int, ...] | None = None  # the passes of the one that starts here; empty for none
    corrected: bool = False  # something in the bar was changed
    checked: bool = False  # it was found right as it stands


@dataclass(frozen=True, slots=True)
class PartSetting:
    """What a person has said of a staff's part. It holds in every system."""

    name: str
    instrument: str  # empty if the name says it
    transposition: tuple[int, int] | None  # nothing if it is the instrument's usual one
    order: int  # of two settings for one part, the higher holds


class BraceSetting(NamedTuple):
    """Whether a staff and the next are one player's, as a person has said. It holds in every system."""

    joined: bool
    order: int  # as in a part's setting


# The page


@dataclass(eq=False)
class SeenBar:
    """The stretch of a system between two barlines. The first and last may hold only signatures, or nothing."""

    id: Id
    area: Area
    barline: SeenBarline | None = None  # on the right
    events: list[SeenEvent] = field(default_factory=list)  # from left to right
    tuplets: list[SeenTuplet] = field(default_factory=list)
    directions: list[SeenDirection] = field(default_factory=list)
    clefs: list[SeenClef] = field(default_factory=list)
    key_signs: list[SeenKeySign] = field(default_factory=list)
    metre: SeenMetre | None = None
    long_rest: SeenLongRest | None = None
    bar_repeats: list[SeenBarRepeat] = field(default_factory=list)
    repeat_start: bool = False
    ending: SeenEnding | None = None
    under_ending: bool = False  # an ending's bracket runs over it
    ending_hook: bool = False  # and turns down at its end
    repeat_times: int | None = None  # as in "3x", which stands over it
    stray: float = 0.0  # the weight of signs that were seen and fit nowhere
    settings: BarSettings = field(default_factory=BarSettings)

    @property
    def left(self) -> float:
        return self.area.left

    @property
    def right(self) -> float:
        return self.area.right

    @property
    def barline_style(self) -> BarlineStyle | None:
        return self.barline.style if self.barline else None

    @property
    def rest_bars(self) -> int:
        return self.long_rest.bars if self.long_rest else 0


@dataclass(eq=False)
class SeenStaff:
    id: Id
    kind: StaffKind
    lines: int
    space: float  # between its lines; a small staff has less than 1
    middle: Curve  # its middle line
    braced: float = 0.0  # the chance that a brace joins it to the next
    name: SeenText | None = None  # what stands before it
    tablature: "SeenStaff | None" = None  # under it, with the same music
    setting: PartSetting | None = None
    brace: BraceSetting | None = None
    track: int | None = None  # if a person has said which of the score's staves it is, from 0

    @property
    def strings(self) -> int:
        """Of its tablature, if it has or is one."""
        return self.tablature.lines if self.tablature else self.lines if self.kind == "tablature" else 0

    def y_of(self, step: float, x: float) -> float:
        return self.middle.y_at(x) - step * self.space / 2


@dataclass(eq=False)
class SeenSystem:
    id: Id
    staves: list[SeenStaff]
    bars: list[SeenBar]
    slurs: list[SeenSlur] = field(default_factory=list)
    indent: float = 0.0  # from the left edge of the page's other systems
    title: SeenText | None = None
    composer: SeenText | None = None
    credits: list[SeenCredit] = field(default_factory=list)  # over it, or under the page's last
    piece_number: SeenText | None = None  # that stands before it
    bar_number: int | None = None  # that is printed over its start
    close_call: bool = False  # it is unsure which staves belong to it
    starts_a_piece: bool | None = None  # if a person has said whether it does

    @property
    def events(self) -> Iterator[SeenEvent]:
        return (event for bar in self.bars for event in bar.events)


@dataclass(eq=False)
class PageRecord:
    page: Page
    transform: Transform = field(default_factory=Transform)  # to the pixels of the user's image
    systems: list[SeenSystem] = field(default_factory=list)
    unread_staves: list[SeenStaff] = field(default_factory=list)  # seen, and not part of any system
    handwritten: bool = False
    warnings: list[ScoreWarning] = field(default_factory=list)
    script: str = ""  # in which its text was recognised, unless it had none or read well as Latin
    dismissed: tuple[str, ...] = ()  # the messages of warnings, on any page, that a person has settled
    next_id: Id = 0  # for whatever is added

    def box(self, area: Area) -> Box:
        return self.transform.box(area, self.page.width, self.page.height)
