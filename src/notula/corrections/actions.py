"""The corrections that a person can make, as they are sent and as they are saved."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from notula.notation.vocabulary import ACCIDENTALS, VALUES

if TYPE_CHECKING:
    ValueName = str
    AccidentalName = str
else:
    ValueName = Literal[VALUES]
    AccidentalName = Literal[tuple(ACCIDENTALS)]

Id = Annotated[int, Field(ge=0, description="An id in the page's record.")]
Ids = Annotated[list[Id], Field(min_length=1, max_length=200)]
Dots = Annotated[int, Field(ge=0, le=2)]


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


class SetSyllable(OnEvent):
    action: Literal["syllable"]
    verse: int = Field(1, ge=1, le=20)
    text: str = Field(max_length=100, pattern=r"^[^\x00-\x1f\x{fffe}\x{ffff}]*$", description="Empty removes it.")
    hyphen: bool = False


class AddHead(OnEvent):
    """A third above the chord's highest."""

    action: Literal["add_head"]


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


class SetClef(InBar):
    action: Literal["clef"]
    staff: Id
    before: Id | None = Field(None, description="An event; null for the start of the bar.")
    sign: Literal["G", "F", "C", "percussion"]
    line: int = Field(ge=1, le=5)
    octave: int = Field(0, ge=-1, le=1)


class SetKey(InBar):
    action: Literal["key"]
    fifths: int = Field(ge=-7, le=7)
    staves: Ids | None = Field(None, description="Null for all parts.")


class SetMetre(InBar):
    action: Literal["metre"]
    beats: int = Field(ge=1, le=32)
    unit: Literal[1, 2, 4, 8, 16, 32]
    symbol: Literal["common", "cut"] | None = None


class Check(InBar):
    """The bar is right as it stands."""

    action: Literal["check"]


NoteCorrection = MovePitch | SetAccidental | SetValue | SetTie | SetGrace | SetTuplet | SetVoice | SetSyllable
BarCorrection = AddBarline | DeleteBarline | SetBarline | SetClef | SetKey | SetMetre | Check
Correction = Annotated[NoteCorrection | AddHead | Delete | Add | BarCorrection, Field(discriminator="action")]
