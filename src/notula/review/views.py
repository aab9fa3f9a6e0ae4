"""What the page is told about one system. Places are in staff spaces, and times in quarter notes."""

import hashlib
from io import BytesIO
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from notula.corrections.notes import TIED
from notula.corrections.preview import Passage, Preview
from notula.corrections.suggestions import Suggestion, suggest
from notula.notation.building import VOICES_ON_A_STAFF
from notula.notation.credits import Role
from notula.notation.heads import Fret, Sound
from notula.notation.marks import Mark, Tremolo
from notula.notation.music import Chord, Clef, Metre
from notula.notation.musicxml import write_musicxml
from notula.reader.geometry import Area
from notula.reader.interpret.pieces import heading_of
from notula.reader.interpret.settings import part_settings
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import Id, PageRecord, Seen, SeenEvent, SeenSystem
from notula.review.excerpt import excerpt
from notula.review.sign_views import SignView, view_signs

_POINTS = 4  # on a staff's middle line, in each bar


class NoteView(BaseModel):
    """A notehead or a rest."""

    id: str = Field(description="Its id in the SVG.")
    event_id: Id
    head_id: Id | None
    event: int = Field(description="Its place among the bar's events, from the left.")
    head: int = Field(description="Its place in its chord, from the lowest.")
    staff: int
    column: float
    x: float
    y: float
    onset: float
    duration: float
    value: str
    dots: int
    voice: int
    grace: bool
    tuplet: tuple[int, float] | None = Field(description="Its number and its onset.")
    clef: Clef
    syllables: list[tuple[int, str, bool, bool]] = Field(description="Verse, text, hyphen, and whether it is held.")
    marks: list[Mark]
    beamed: bool = Field(description="To the next note.")
    step: int | None = None
    pitch: str | None = None
    accidental: str | None = None
    tied: bool = False
    tie_waits: bool = Field(default=False, description="A tie was asked for, and the next note has another pitch.")
    sound: Sound | None = None
    shape: str = "normal"
    ghost: bool = False
    tremolo: Tremolo | None = None


class StaffView(BaseModel):
    id: Id
    part: int
    track: int = Field(description="Which of the score's staves it is.")
    y: float
    middle: list[tuple[float, float]] = Field(description="Points on its middle line, which may be bent or tilted.")
    space: float = Field(description="Between its lines.")
    clef: Clef
    key: int
    repeats_bar: bool
    strings: int = Field(description="Of its tablature; 0 without one.")


class PartView(BaseModel):
    name: str
    staves: int
    set_instrument: str = ""
    set_transposition: tuple[int, int] | None = None


class BarView(BaseModel):
    id: Id
    bar: int = Field(description="Its place in the system.")
    number: int
    stamp: str = Field(default="", description="It changes with the bar's music, and not with its place.")
    area: Area
    length: float
    metre: Metre
    barline: str
    repeat_start: bool
    repeat_times: int | None
    ending: tuple[int, ...] = Field(description="The passes of the ending that starts here.")
    under_ending: bool
    ending_hook: bool
    rest_bars: int
    checked: bool
    doubts: list[str]
    doubtful_staves: list[int] = Field(description="Places in `staves`, if only these need checking.")
    suggestions: list[Suggestion]
    staves: list[StaffView]
    notes: list[NoteView]
    signs: list[SignView]
    unused_heads: list[tuple[float, float, int, int]] = Field(
        description="Those that were seen, and then passed over or deleted: x, y, staff and step."
    )


class SystemView(BaseModel):
    system: int
    page: int
    revision: int
    bars: list[BarView]
    title: str = ""
    credits: dict[Role, str] = Field(default={}, description="Of its page.")
    starts_a_piece: bool = False
    parts: list[PartView] = []
    svg: str = ""


class Engraving(NamedTuple):
    """What a system's SVG is made from."""

    musicxml: str = ""
    page: int = 0
    width: float = 0.0


def view_system(preview: Preview, system: int) -> tuple[SystemView, Engraving]:
    """The view still lacks its SVG."""
    reading = preview.reading
    page, seen = reading.systems[system]
    view = SystemView(system=system, page=page.page.number, revision=reading.history.revision, bars=[])
    if not preview.bars_of(system):
        return view, Engraving()
    passage = preview.passage(system)
    view.bars = [_bar(preview, passage, index) for index in preview.bars_of(system)]
    view.title, view.credits = heading_of(seen), _credits(page, seen)
    view.starts_a_piece = preview.frame.bars[preview.bars_of(system).start].movement is not None
    view.parts = [PartView(name=part.name, staves=part.staves) for part in preview.frame.parts]
    for part, setting in part_settings(preview.frame.lineup).items():
        view.parts[part].set_instrument, view.parts[part].set_transposition = setting.instrument, setting.transposition
    score, own_page = excerpt(preview, system, passage)
    write_musicxml(score, buffer := BytesIO())
    crop = reading.stored[page.page.number].crop_of(seen)
    return view, Engraving(buffer.getvalue().decode(), own_page, crop.width)


def _credits(page: PageRecord, system: SeenSystem) -> dict[Role, str]:
    texts: dict[Role, list[str]] = {}
    for credit in (credit for own in page.systems for credit in own.credits):
        texts.setdefault(credit.role, []).append(credit.text)
    if system.composer:
        texts["composer"] = [system.composer.text]
    return {role: ("\n\n" if role == "verses" else " ").join(own) for role, own in texts.items()}


def _bar(preview: Preview, passage: Passage, index: int) -> BarView:
    printed, bar = preview.frame.bars[index], preview.settled[index].bars[0]
    seen, (system, place) = printed.seen, preview.places[index]
    notes = []
    for number, event in enumerate(seen.events):
        if chord := passage.chords.get(event):
            chord.name = f"n{system}-{place}-{number}"
            notes += _notes(event, chord, number, preview.frame.clef_at(index, event.staff, event.x))
    view = BarView(
        id=seen.id,
        bar=place,
        number=bar.number,
        area=seen.area,
        length=float(bar.length) * max(1, bar.rest_bars),
        metre=bar.metre,
        barline=seen.barline_style or "barline",
        repeat_start=seen.repeat_start,
        repeat_times=preview.settled[index].bars[-1].repeat_times,
        ending=bar.ending_start,
        under_ending=seen.under_ending,
        ending_hook=seen.ending_hook,
        rest_bars=bar.rest_bars,
        checked=seen.settings.checked,
        doubts=bar.doubts,
        doubtful_staves=[staff - 1 for staff in bar.doubtful_staves],
        suggestions=suggest(printed, bar, passage.chords),
        staves=[_staff(preview, index, staff, notes) for staff in range(len(printed.tracks))],
        notes=notes,
        unused_heads=_unused_heads(preview, printed, notes),
        signs=view_signs(printed.system, seen),
    )
    view.stamp = _stamp(view, [event.id for event in seen.events])
    return view


def _unused_heads(preview: Preview, printed: PrintedBar, notes: list[NoteView]) -> list[tuple[float, float, int, int]]:
    stored = preview.reading.stored[printed.page.page.number]
    if (place := stored.place_of(printed.system)) is None:
        return []
    as_read = stored.record.systems[place]
    used, bar = {note.head_id for note in notes}, printed.seen
    heads = (head for event in as_read.events if bar.left <= event.x <= bar.right for head in event.heads)
    return [(*head.area.centre, head.staff, head.step) for head in heads if head.id not in used]


def _staff(preview: Preview, index: int, number: int, notes: list[NoteView]) -> StaffView:
    frame, printed = preview.frame, preview.frame.bars[index]
    staff, track = printed.system.staves[number], printed.tracks[number]
    first_note = min((note.column for note in notes if note.staff == number), default=printed.seen.right)
    return StaffView(
        id=staff.id,
        part=frame.lineup.parts[track],
        track=track,
        y=staff.middle.y_at(printed.seen.area.centre.x),
        middle=[(x, staff.middle.y_at(x)) for x in np.linspace(printed.seen.left, printed.seen.right, _POINTS)],
        space=staff.space,
        strings=staff.strings,
        repeats_bar=any(sign.staff == number for sign in printed.seen.bar_repeats),
        clef=frame.clef_at(index, number, first_note),
        key=frame.keys[track][index],
    )


def _stamp(bar: BarView, events: list[Id]) -> str:
    """`events` include those that were passed over, which a suggestion can bring back."""
    notes = [note.model_dump(exclude={"id"}) for note in bar.notes]
    signatures = [(staff.clef, staff.key) for staff in bar.staves]
    music = bar.area, bar.metre, bar.barline, bar.repeat_start, signatures, notes, events
    return hashlib.sha256(repr(music).encode()).hexdigest()[:16]


def _notes(event: SeenEvent, chord: Chord, number: int, clef: Clef) -> list[NoteView]:
    def note(order: int, seen: Seen) -> NoteView:
        return NoteView(
            id=f"{chord.name}-{order}",
            event_id=event.id,
            head_id=None,
            event=number,
            head=0,
            staff=event.staff,
            column=event.x,
            x=seen.area.centre.x,
            y=seen.area.centre.y,
            onset=float(chord.onset),
            duration=float(chord.duration),
            value=chord.value or event.values[0].name,
            dots=chord.dots,
            voice=(chord.voice - 1) % VOICES_ON_A_STAFF + 1,
            grace=chord.grace,
            tuplet=(chord.tuplet.actual, float(chord.tuplet.start)) if chord.tuplet else None,
            clef=clef,
            syllables=[(own.verse, own.text, own.hyphen, own.held) for own in event.syllables],
            marks=[own.mark for own in event.marks],
            tremolo=chord.tremolo,
            beamed=chord.beams[:1] in (("begin",), ("continue",)),
        )

    notes, places = [], {seen.id: i for i, seen in enumerate(event.heads)}
    for order, head in enumerate(chord.heads):
        seen = event.heads[places[head.symbol]]
        own = note(order, seen)
        own.head_id, own.head, own.staff = seen.id, places[seen.id], seen.staff
        own.step, own.pitch, own.accidental, own.tied = seen.step, str(head.pitch), head.accidental, head.tie_start
        own.tie_waits, own.sound, own.shape = seen.tie_out >= TIED and not own.tied, head.sound, head.shape
        own.ghost = seen.ghost
        if isinstance(seen.sound, Fret):  # the score has it on the staff of tablature
            own.sound = seen.sound
        notes.append(own)
    return notes or [note(0, event.symbol)]
