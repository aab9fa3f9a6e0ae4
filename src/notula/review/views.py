"""What the page is told about one system. Places are in staff spaces, and times in quarter notes."""

import hashlib
from io import BytesIO

from pydantic import BaseModel, Field

from notula.notation.music import Chord, Clef, Metre, Part
from notula.notation.musicxml import write_musicxml
from notula.reader.records import Event, Syllable
from notula.reader.voices import VOICES_ON_A_STAFF
from notula.review.edit import staff_middle
from notula.review.outline import Outline
from notula.review.scan import Area, ReadPage, centre
from notula.review.suggestions import Suggestion, suggest


class NoteView(BaseModel):
    """A notehead or a rest."""

    id: str = Field(description="Its id in the SVG.")
    event: int
    head: int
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
    syllables: tuple[Syllable, ...]
    step: int | None = None
    pitch: str | None = None
    accidental: str | None = None
    tied: bool = False


class Sound(BaseModel):
    part: int
    midi: int
    onset: float
    duration: float
    tied: bool
    held: bool = Field(description="It goes on from a tied note.")


class StaffView(BaseModel):
    part: int
    y: float
    clef: Clef
    key: int


class BarView(BaseModel):
    bar: int = Field(description="Its place in the system, as corrections name it.")
    number: int
    stamp: str = Field(default="", description="It changes with the bar's music, and not with its place.")
    area: Area
    length: float
    metre: Metre
    barline: str
    repeat_start: bool
    checked: bool
    doubts: list[str]
    suggestions: list[Suggestion]
    staves: list[StaffView]
    notes: list[NoteView]
    sounds: list[Sound]


class SystemView(BaseModel):
    system: int
    revision: int
    bars: list[BarView]
    svg: str = ""


def view_system(outline: Outline, system: int) -> tuple[SystemView, tuple[str, int, float]]:
    """The view without its SVG, and the MusicXML, page and width to engrave that from."""
    number, place = outline.draft.places[system]
    page = outline.draft.pages[number]
    parts, first = outline.spell(system)
    bars = [_bar(outline, page, slot, parts, first) for slot in outline.slots(system)]
    left, _, right, _ = page.crops[place]
    view = SystemView(system=system, revision=outline.draft.history.revision, bars=bars)
    if not bars:
        return view, ("", 0, 0.0)
    score, own = outline.excerpt(system, parts, first)
    write_musicxml(score, buffer := BytesIO())
    return view, (buffer.getvalue().decode(), own, right - left)


def _bar(outline: Outline, page: ReadPage, index: int, parts: list[Part], first: int) -> BarView:
    assembler, bar = outline.assembler, outline.bar(index)
    slot, (system, place) = assembler.slots[index], outline.places[index]
    seen, lines = slot.seen, page.sighting.systems[outline.draft.places[system][1]]

    def clef_at(staff: int, x: float) -> Clef:
        return [clef for start, clef in assembler.clefs[slot.tracks[staff]][index] if start < x][-1]

    notes = []
    for number, event in enumerate(seen.events):
        if chord := assembler.sounded.get(event):
            chord.name = f"n{system}-{place}-{number}"
            notes += _notes(page, event, chord, number, clef_at(event.staff, event.x))
    staves = [
        StaffView(
            part=assembler.lineup.parts[track],
            y=staff_middle(lines, page.frame, staff, (seen.left + seen.right) / 2),
            clef=clef_at(staff, min((n.column for n in notes if n.staff == staff), default=seen.right)),
            key=assembler.keys[track][index],
        )
        for staff, track in enumerate(slot.tracks)
    ]
    sounds = [
        Sound(
            part=number,
            midi=head.pitch.midi + part.transposition[1],
            onset=float(chord.onset),
            duration=float(chord.duration),
            tied=head.tie_start,
            held=head.tie_stop,
        )
        for number, part in enumerate(parts)
        for chord in part.measures[assembler.starts[index] - first].chords
        for head in chord.heads
    ]
    view = BarView(
        bar=place,
        number=bar.number,
        area=page.frame.bar_area(seen),
        length=float(bar.length) * max(1, bar.rest_bars),
        metre=bar.metre,
        barline=seen.barline or "barline",
        repeat_start=seen.repeat_start,
        checked=seen.checked,
        doubts=bar.doubts,
        suggestions=suggest(seen, assembler.sounded, bar, system, place) if bar.doubts else [],
        staves=staves,
        notes=notes,
        sounds=sounds,
    )
    view.stamp = _stamp(view, [event.symbol for event in seen.events])
    return view


def _stamp(bar: BarView, symbols: list[int]) -> str:
    """`symbols` stand for the notes that were passed over, which a suggestion can bring back."""
    notes = [note.model_dump(exclude={"id"}) for note in bar.notes]
    signatures = [(staff.clef, staff.key) for staff in bar.staves]
    music = bar.area, bar.metre, bar.barline, bar.repeat_start, signatures, notes, symbols
    return hashlib.sha256(repr(music).encode()).hexdigest()[:16]


def _notes(page: ReadPage, event: Event, chord: Chord, number: int, clef: Clef) -> list[NoteView]:
    def note(order: int, head: int, symbol: int, staff: int) -> NoteView:
        point = page.frame.point(centre(page.sighting.graph.symbols[symbol].box))
        return NoteView(
            id=f"{chord.name}-{order}",
            event=number,
            head=head,
            staff=staff,
            column=event.x,
            x=point.real,
            y=point.imag,
            onset=float(chord.onset),
            duration=float(chord.duration),
            value=chord.value or event.values[0].name,
            dots=chord.dots,
            voice=(chord.voice - 1) % VOICES_ON_A_STAFF + 1,
            grace=chord.grace,
            tuplet=(chord.tuplet.actual, float(chord.tuplet.start)) if chord.tuplet else None,
            clef=clef,
            syllables=event.syllables,
        )

    notes, places = [], {seen.symbol: i for i, seen in enumerate(event.heads)}
    for order, head in enumerate(chord.heads):
        seen = event.heads[places[head.symbol]]
        own = note(order, places[head.symbol], head.symbol, seen.staff)
        own.step, own.pitch, own.accidental, own.tied = seen.step, str(head.pitch), head.accidental, head.tie_start
        notes.append(own)
    return notes or [note(0, 0, event.symbol, event.staff)]
