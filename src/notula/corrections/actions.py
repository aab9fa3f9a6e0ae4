"""The corrections that a person can make, as they are sent and as they are saved."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from notula.notation.credits import Role
from notula.notation.heads import LETTERED
from notula.notation.marks import Mark
from notula.notation.values import WRITTEN_VALUES
from notula.notation.vocabulary import ACCIDENTALS, HEAD_SHAPES

if TYPE_CHECKING:
    ValueName = str
    AccidentalName = str
    ShapeName = str
else:
    ValueName = Literal[WRITTEN_VALUES]
    AccidentalName = Literal[tuple(ACCIDENTALS)]
    ShapeName = Literal[(*HEAD_SHAPES, LETTERED)]

Id = Annotated[int, Field(ge=0, description="An id in the page's record.")]
Ids = Annotated[list[Id], Field(min_length=1, max_length=200)]
Dots = Annotated[int, Field(ge=0, le=2)]
Step = Annotated[int, Field(ge=-22, le=22, description="Lines and spaces above the middle line.")]
_WRITABLE = r"^[^\x00-\x1f\x{fffe}\x{ffff}]*$"  # in XML
_WRITABLE_LINES = r"^[^\x00-\x09\x0b-\x1f\x{fffe}\x{ffff}]*$"
Text = Annotated[str, Field(max_length=200, pattern=_WRITABLE)]


class InBar(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    page: int = Field(ge=1, description="Counted through all the files.")
    bar: Id


class OnEvent(InBar):
    """An event is a chord or a rest."""

    event: Id
    head: Id | None = Field(None, description="Null for the lowest, or for a rest.")


class MovePitch(OnEvent):
    action: Literal["pitch"]
    steps: int = Field(ge=-14, le=14, description="Lines and spaces upwards.")


class SetAccidental(OnEvent):
    action: Literal["accidental"]
    accidental: AccidentalName | None


class SetValue(OnEvent):
    action: Literal["value"]
    value: ValueName
    dots: Dots = 0
    followers: list[Id] = Field([], max_length=200, description="The later events of its voice, which are to move.")
    keep_beam: bool = Field(False, description="A note that loses its beam gets it back once it is short again.")


class SetTie(OnEvent):
    action: Literal["tie"]
    tied: bool = Field(description="To the next note, if that has the same pitch.")


class SetGrace(OnEvent):
    """Also brings back a note or rest that was passed over."""

    action: Literal["grace"]
    grace: bool


class SetTuplet(OnEvent):
    action: Literal["tuplet"]
    events: Ids
    number: Literal[0, 2, 3, 4, 5, 6, 7, 9] = Field(description="0 makes them plain notes.")


class SetVoice(OnEvent):
    action: Literal["voice"]
    events: Ids
    voice: int = Field(ge=1, le=4)
    in_line: bool = Field(False, description="All that were put in this voice follow one another, wherever they stand.")


class SetBeam(OnEvent):
    action: Literal["beam"]
    to: Id | None = Field(description="The next note under its beam; null ends the beam here.")


class SetHead(OnEvent):
    action: Literal["head"]
    sound: Literal["pitched", "drum", "slash", "fret"]
    drum: int = Field(38, ge=27, le=87, description="Its key in General MIDI.")
    drum_name: Text = ""
    string: int = Field(1, ge=1, le=12, description="Of a fret; 1 is the highest.")
    fret: int = Field(0, ge=0, le=30)
    shape: ShapeName = "normal"
    ghost: bool = Field(False, description="It stands in brackets.")


class SetTremolo(OnEvent):
    action: Literal["tremolo"]
    strokes: int = Field(ge=0, le=4, description="0 removes it.")
    to: Id | None = Field(None, description="The next event, if the two alternate; null for strokes through one stem.")


class SetSyllable(OnEvent):
    action: Literal["syllable"]
    verse: int = Field(1, ge=1, le=20)
    text: str = Field(max_length=100, pattern=_WRITABLE, description="Empty removes it.")
    hyphen: bool = False
    held: bool | None = Field(None, description="Whether a line follows it; null leaves that as it is.")


class AddHead(OnEvent):
    action: Literal["add_head"]
    step: Step | None = Field(None, description="On the staff of `head`; null for a third above the chord's highest.")


class Delete(OnEvent):
    action: Literal["delete"]


class Add(InBar):
    action: Literal["add"]
    staff: Id
    x: float = Field(description="In staff spaces. Notes in one column sound together.")
    step: int | None = Field(ge=-22, le=22, description="Lines and spaces above the middle line; null for a rest.")
    value: ValueName
    dots: Dots = 0
    after: Id | None = Field(None, description="The event before it, whose beam it joins.")


class AddBarline(OnEvent):
    """After this event."""

    action: Literal["add_barline"]


class DeleteBarline(InBar):
    action: Literal["delete_barline"]


class SetBarline(InBar):
    action: Literal["barline"]
    style: Literal["barline", "double_barline", "final_barline", "repeat_end"]
    repeat_start: bool = False
    times: int | None = Field(None, ge=2, le=99, description="How often the passage is played; null leaves that.")


class SetClef(InBar):
    action: Literal["clef"]
    staff: Id
    before: Id | None = Field(None, description="An event; null for the start of the bar.")
    sign: Literal["G", "F", "C", "percussion"]
    line: int = Field(ge=1, le=5)
    octave: int = Field(0, ge=-2, le=2)


class SetKey(InBar):
    action: Literal["key"]
    fifths: int = Field(ge=-7, le=7)
    staves: Ids | None = Field(None, description="Null for all parts.")


class SetMetre(InBar):
    action: Literal["metre"]
    beats: int = Field(ge=1, le=32)
    unit: Literal[1, 2, 4, 8, 16, 32]
    symbol: Literal["common", "cut"] | None = None
    groups: list[Annotated[int, Field(ge=1)]] = Field([], max_length=8, description="Of an additive metre's beats.")


class Check(InBar):
    """The bar is right as it stands."""

    action: Literal["check"]


class SetEnding(InBar):
    action: Literal["ending"]
    passes: list[Annotated[int, Field(ge=1, le=9)]] = Field([], max_length=9, description="Of one that starts here.")
    under: bool = Field(False, description="An ending's bracket runs over the bar.")
    hook: bool = Field(False, description="The bracket turns down at its end.")


class SetLongRest(InBar):
    """It takes the place of the bar's notes."""

    action: Literal["long_rest"]
    bars: int = Field(ge=0, le=500, description="0 makes it a plain bar.")


class SetBarRepeat(InBar):
    """The sign that plays the bar before again. It takes the place of the staff's notes."""

    action: Literal["bar_repeat"]
    staff: Id
    repeats: bool


class SetMarks(OnEvent):
    action: Literal["marks"]
    marks: list[Mark] = Field(max_length=30, description="All that it is to have.")


class AddSign(InBar):
    """Jumps such as "D.S. al Coda" and "Fine" are words."""

    action: Literal["sign"]
    staff: Id
    x: float = Field(description="In staff spaces, as a note's column.")
    kind: Literal[
        "dynamic",
        "chord_symbol",
        "figures",
        "words",
        "rehearsal",
        "metronome",
        "segno",
        "coda",
        "pedal_down",
        "pedal_up",
    ]
    text: Text = Field("", description="Of the first five kinds. A chord may be followed by its grid: Am x02210.")
    above: bool | None = Field(None, description="Null for its usual side of the staff.")
    value: ValueName = Field("quarter", description="Of a metronome mark's beat.")
    dots: Dots = 0
    per_minute: int = Field(120, ge=10, le=500)


class AddSpan(InBar):
    """Between two events of the bar's system. One that runs into the next system is a half in each."""

    action: Literal["span"]
    kind: Literal["slur", "crescendo", "diminuendo", "8va", "8vb", "15ma", "15mb"]
    staff: Id
    first: Id | None = Field(None, description="Null if it comes from the system before.")
    last: Id | None = Field(None, description="Null if it goes on in the next.")


class DeleteSign(InBar):
    """A direction or a slur of the bar's system. Either end of a hairpin or an octave line takes the other with it."""

    action: Literal["delete_sign"]
    sign: Id


class SetHeading(InBar):
    """Over the bar's system. What is null stays as it is."""

    action: Literal["heading"]
    title: Text | None = None
    credits: dict[Role, Text] = Field(default={}, description="Each takes the place of the page's others in that role.")
    verses: list[Annotated[str, Field(max_length=4000, pattern=_WRITABLE_LINES)]] | None = Field(
        default=None, max_length=50, description="Those that are printed as text; they take the place of the page's."
    )
    starts_a_piece: bool | None = None


class Dismiss(InBar):
    """A warning is settled, and is no longer told. Any bar of the score may be named."""

    action: Literal["dismiss"]
    message: str = Field(min_length=1, max_length=4000, description="As it was told.")


class SetPart(InBar):
    """The part of this staff, all through the score."""

    action: Literal["part"]
    staff: Id
    name: Text
    instrument: Text = Field("", description="If the name does not say.")
    transposition: tuple[Annotated[int, Field(ge=-21, le=21)], Annotated[int, Field(ge=-36, le=36)]] | None = Field(
        None, description="Steps and semitones from the written to the sounding pitch; null for the instrument's."
    )


class SetStaff(InBar):
    """What is null stays as it is."""

    action: Literal["staff"]
    staff: Id
    track: int | None = Field(
        None, ge=0, le=999, description="Which of the score's staves it is in this system, from 0."
    )
    joined: bool | None = Field(None, description="Whether it and the score's next staff are one part, all through.")


class SplitSystem(InBar):
    """This staff does not sound with those above it: it starts a system of its own."""

    action: Literal["split_system"]
    staff: Id


class JoinSystems(InBar):
    """The page's next system sounds together with this bar's."""

    action: Literal["join_systems"]


class AddStaff(InBar):
    """An empty one beside this staff, for one that was missed."""

    action: Literal["add_staff"]
    staff: Id
    below: bool = True
    bars: int | None = Field(None, ge=1, le=40, description="Of a line of its own; null to join this system.")


class DeleteStaff(InBar):
    """From this system, with all that is on it."""

    action: Literal["delete_staff"]
    staff: Id


NoteCorrection = MovePitch | SetAccidental | SetValue | SetTie | SetGrace | SetTuplet | SetVoice | SetHead | SetTremolo
NoteCount = AddHead | Delete | Add
BarCorrection = (
    AddBarline | DeleteBarline | SetBarline | SetClef | SetKey | SetMetre | SetLongRest | SetBarRepeat | Check
)
Reshaping = SplitSystem | JoinSystems | AddStaff | DeleteStaff
# These leave a bar that was accepted as it is.
BesideTheNotes = (
    SetSyllable | SetBeam | SetMarks | AddSign | AddSpan | DeleteSign | SetEnding | SetHeading | SetPart | Dismiss
)
Correction = Annotated[
    NoteCorrection | NoteCount | BarCorrection | SetStaff | Reshaping | BesideTheNotes, Field(discriminator="action")
]
