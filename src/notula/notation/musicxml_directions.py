"""MusicXML `<direction>`, `<harmony>` and `<figured-bass>` elements."""

from typing import assert_never

from notula.notation import signs
from notula.notation.chord_spelling import NO_CHORD
from notula.notation.grids import MUTED, Grid
from notula.notation.harmony import Harmony, Tone
from notula.notation.jumps import Jump, jumps_in
from notula.notation.music import Direction
from notula.notation.musicxml_notes import Element, add, xml_name

# The attributes of `<sound>`. A score's one segno and one coda are named after themselves.
_JUMP_SOUNDS = {
    Jump.DA_CAPO: ("dacapo", "yes"),
    Jump.DAL_SEGNO: ("dalsegno", "segno"),
    Jump.TO_CODA: ("tocoda", "coda"),
    Jump.FINE: ("fine", "yes"),
}
_HEADING_POINTS = 16


def add_direction(measure: Element, direction: Direction, offset: int) -> None:
    """`offset` is in divisions, from the place in the file to the direction's time."""
    if isinstance(direction.sign, signs.ChordSymbol):
        element = add(measure, "harmony")
        _add_harmony(element, direction.sign.harmony)
        if direction.sign.grid:
            _add_frame(element, direction.sign.grid)
    elif direction.sign == signs.Words(NO_CHORD):
        element = add(measure, "harmony")
        add(add(element, "root"), "root-step", "C", text="")  # MusicXML wants a root even here
        add(element, "kind", "none", text=NO_CHORD)
    else:
        element = add(measure, "direction", placement="above" if direction.above else "below")
        _add_sign(add(element, "direction-type"), direction.sign, direction.staff + 1)
    if offset:
        add(element, "offset", offset, sound="yes")
    add(element, "staff", direction.staff + 1)
    if sound := _sound(direction.sign):
        add(element, "sound", **sound)


def _add_sign(parent: Element, sign: signs.Sign, number: int) -> None:
    """`number` keeps apart the hairpins and octave lines of different staves."""
    match sign:
        case signs.Dynamic():
            add(add(parent, "dynamics"), sign.letters)
        case signs.HairpinStart():
            add(parent, "wedge", type=sign.change, number=number)
        case signs.HairpinStop():
            add(parent, "wedge", type="stop", number=number)
        case signs.OctaveLineStart():
            way = "down" if sign.octaves > 0 else "up"  # MusicXML tells which way the print was moved
            add(parent, "octave-shift", type=way, size=_line_size(sign.octaves), number=number)
        case signs.OctaveLineStop():
            add(parent, "octave-shift", type="stop", size=_line_size(sign.octaves), number=number)
        case signs.Pedal():
            add(parent, "pedal", type="start" if sign.down else "stop", line="no", sign="yes")
        case signs.Metronome():
            mark = add(parent, "metronome")
            add(mark, "beat-unit", sign.value)
            for _ in range(sign.dots):
                add(mark, "beat-unit-dot")
            add(mark, "per-minute", sign.per_minute)
        case signs.Words() | signs.Rehearsal():
            add(parent, sign.kind, sign.text)
        case signs.Segno() | signs.Coda():
            add(parent, sign.kind)
        case signs.ChordSymbol() | signs.Figures():
            raise ValueError("it has an element of its own")
        case _:
            assert_never(sign)


def _line_size(octaves: int) -> int:
    """The figure on an octave line: 8 or 15."""
    return 1 + 7 * abs(octaves)


def _sound(sign: signs.Sign) -> dict[str, str]:
    """What a sign tells a program that plays the file."""
    match sign:
        case signs.Metronome():
            return {"tempo": f"{float(sign.quarters_per_minute):g}"}
        case signs.Words():
            return dict(_JUMP_SOUNDS[jump] for jump in jumps_in(sign.text))
        case signs.Segno() | signs.Coda():
            return {sign.kind: sign.kind}
    return {}


def _add_harmony(element: Element, harmony: Harmony) -> None:
    _add_tone(element, "root", harmony.root)
    add(element, "kind", harmony.kind, text=harmony.text or None)
    if harmony.bass:
        _add_tone(element, "bass", harmony.bass)
    for degree in harmony.degrees:
        parent = add(element, "degree")
        add(parent, "degree-value", degree.number)
        add(parent, "degree-alter", degree.alter)
        add(parent, "degree-type", degree.action)


def _add_tone(harmony: Element, tag: str, tone: Tone) -> None:
    parent = add(harmony, tag)
    add(parent, f"{tag}-step", tone.letter)
    if tone.alter:
        add(parent, f"{tag}-alter", tone.alter)


def _add_frame(harmony: Element, grid: Grid) -> None:
    frame = add(harmony, "frame")
    add(frame, "frame-strings", len(grid.frets))
    add(frame, "frame-frets", grid.depth)
    if grid.first > 1:
        add(frame, "first-fret", grid.first)
    barred = [place for place, fret in enumerate(grid.frets) if grid.barre and fret == min(grid.stopped, default=0)]
    ends = {barred[0]: "start", barred[-1]: "stop"} if len(barred) > 1 else {}
    for place, fret in enumerate(grid.frets):
        if fret != MUTED:  # which MusicXML says by leaving the string out
            note = add(frame, "frame-note")
            add(note, "string", len(grid.frets) - place)
            add(note, "fret", fret)
            if place in ends:
                add(note, "barre", type=ends[place])


def add_heading(measure: Element, text: str) -> None:
    """MusicXML has no place for a title within a score, so it stands over its bar in large type."""
    direction = add(measure, "direction", placement="above")
    add(add(direction, "direction-type"), "words", text, font_weight="bold", font_size=_HEADING_POINTS)


def add_figures(measure: Element, columns: list[signs.Figures], duration: int) -> None:
    """Those of the note that is written next, which lasts this many divisions. Several share it evenly."""
    for column in columns:
        element = add(measure, "figured-bass")
        for figure in column.figures:
            parent = add(element, "figure")
            if figure.accidental:
                add(parent, "prefix", xml_name(figure.accidental))
            if figure.number:
                add(parent, "figure-number", figure.number)
            if figure.struck:
                add(parent, "suffix", "slash")
        if len(columns) > 1:
            add(element, "duration", max(1, duration // len(columns)))
