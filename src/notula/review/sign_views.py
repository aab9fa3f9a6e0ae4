"""A bar's slurs and directions, as the page lists them."""

from pydantic import BaseModel, Field

from notula.notation import signs
from notula.reader.record import Id, SeenBar, SeenSystem

_OCTAVE_LINES = {1: "8va", -1: "8vb", 2: "15ma", -2: "15mb"}


class SignView(BaseModel):
    id: Id = Field(description="For `delete_sign`.")
    kind: str
    text: str = Field(description="What it says, or else what it is called.")
    staff: int
    column: float
    above: bool = True
    event_id: Id | None = Field(default=None, description="Of a slur's end.")
    metronome: tuple[str, int, int] | None = Field(
        default=None, description="Its beat's value and dots, and its number."
    )


def view_signs(system: SeenSystem, bar: SeenBar) -> list[SignView]:
    views = []
    for own in bar.directions:
        view = SignView(id=own.id, kind=own.sign.kind, text=_text(own.sign), staff=own.staff, column=own.x)
        view.above = own.above
        if isinstance(own.sign, signs.Metronome):
            view.metronome = own.sign.value, own.sign.dots, own.sign.per_minute
        views.append(view)
    events = {event.id: event for event in bar.events}
    for slur in system.slurs:
        for end, text in ((slur.first, "slur"), (slur.last, "end of slur")):
            if end is not None and (event := events.get(end)):
                views.append(
                    SignView(id=slur.id, kind="slur", text=text, staff=event.staff, column=event.x, event_id=end)
                )
    return sorted(views, key=lambda view: view.column)


def _text(sign: signs.Sign) -> str:
    match sign:
        case signs.ChordSymbol(_, text, grid) if grid:
            return f"{text} {grid}"
        case signs.Figures():
            return sign.text
        case signs.Dynamic(text) | signs.Words(text) | signs.Rehearsal(text) | signs.ChordSymbol(_, text):
            return text
        case signs.HairpinStart(change):
            return change
        case signs.HairpinStop():
            return "end of hairpin"
        case signs.OctaveLineStart(octaves):
            return _OCTAVE_LINES.get(octaves, "octave line")
        case signs.OctaveLineStop():
            return "end of octave line"
        case signs.Pedal(down):
            return "pedal down" if down else "pedal up"
        case signs.Metronome(value, dots, per_minute):
            return f"{'dotted ' * dots}{value} = {per_minute}"
    return sign.kind
