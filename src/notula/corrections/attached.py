"""Corrections to what stands around the notes: marks, signs, words, and the slurs and lines that span notes."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from notula.corrections import actions
from notula.corrections.edit import Edit, find
from notula.errors import CorrectionError
from notula.notation import signs
from notula.notation.figures import parse_figures
from notula.notation.grids import Grid
from notula.notation.marks import Fingering
from notula.notation.vocabulary import DYNAMICS
from notula.reader.record import Id, SeenDirection, SeenEvent, SeenMark, SeenSlur, SeenSystem

_STEPS_AWAY = 9  # from the middle line to a new sign
_JUST = 0.1  # staff spaces; enough to come after a note
_MOST_FINGERS = 5
_OCTAVES = {"8va": 1, "8vb": -1, "15ma": 2, "15mb": -2}
_WORDLESS: dict[str, signs.Sign] = {
    "segno": signs.Segno(),
    "coda": signs.Coda(),
    "pedal_down": signs.Pedal(down=True),
    "pedal_up": signs.Pedal(down=False),
}
_HAIRPIN = (signs.HairpinStart, signs.HairpinStop)
_OCTAVE_LINE = (signs.OctaveLineStart, signs.OctaveLineStop)


class _Line(NamedTuple):
    """A hairpin or an octave line. It lacks an end that lies in another system."""

    start: SeenDirection | None
    stop: SeenDirection | None

    @property
    def left(self) -> float:
        return self.start.x if self.start else -math.inf

    @property
    def right(self) -> float:
        return self.stop.x if self.stop else math.inf


def marks(edit: Edit, change: actions.SetMarks) -> None:
    if any(isinstance(mark, Fingering) and not 0 <= mark.finger <= _MOST_FINGERS for mark in change.marks):
        raise CorrectionError(f"a finger is a number from 0 to {_MOST_FINGERS}")
    event = edit.event(change.event)
    printed = {own.mark: own for own in event.marks}
    event.marks = tuple(
        printed.get(mark) or SeenMark(*edit.new_symbol(event.staff, event.x, _STEPS_AWAY), mark)
        for mark in dict.fromkeys(change.marks)
    )


def add_sign(edit: Edit, change: actions.AddSign) -> None:
    if not edit.bar.left <= change.x <= edit.bar.right:
        raise CorrectionError("that place is outside the bar")
    sign, staff = _sign(change), edit.staff(change.staff)
    above = not isinstance(sign, signs.Dynamic | signs.Pedal | signs.Figures) if change.above is None else change.above
    edit.bar.directions = [*edit.bar.directions, _direction(edit, sign, staff, change.x, above=above)]


def _sign(change: actions.AddSign) -> signs.Sign:
    text = " ".join(change.text.split())
    if change.kind in _WORDLESS:
        return _WORDLESS[change.kind]
    if change.kind == "metronome":
        return signs.Metronome(change.value, change.dots, change.per_minute)
    if not text:
        raise CorrectionError("there is no text")
    if change.kind == "chord_symbol":
        return _chord_symbol(text)
    if change.kind == "figures":
        if not (figures := parse_figures(text)):
            raise CorrectionError(f"{text} are not figures such as 6 4, #6 or b")
        return signs.Figures(figures)
    if change.kind == "dynamic":
        if text.lower() not in DYNAMICS:
            raise CorrectionError(f"{text} is not a dynamic such as p, mf or sfz")
        return signs.Dynamic(text.lower())
    return signs.Rehearsal(text) if change.kind == "rehearsal" else signs.Words(text)


def _chord_symbol(text: str) -> signs.Sign:
    """As people type them, often with no capitals."""
    if re.fullmatch(r"n\.? ?c\.?", text, re.IGNORECASE):
        return signs.Words("N.C.")
    name, _, last_word = text.rpartition(" ")
    grid = Grid.parse(last_word) if name else None
    capitalised = re.sub(r"(^|/ ?)[a-g]", lambda match: match[0].upper(), name if grid else text)
    if symbol := signs.ChordSymbol.parse(capitalised) or signs.ChordSymbol.parse(_with_small_words(capitalised)):
        return replace(symbol, grid=grid)
    raise CorrectionError(f"{text} is not a chord symbol such as F#m7, Bb/D or Csus4")


def _with_small_words(symbol: str) -> str:
    return re.sub(r"(?i)maj|min|dim|aug|sus|add", lambda match: match[0].lower(), symbol)


def _direction(edit: Edit, sign: signs.Sign, staff: int, x: float, *, above: bool) -> SeenDirection:
    return SeenDirection(*edit.new_symbol(staff, x, _STEPS_AWAY if above else -_STEPS_AWAY), sign, staff, x, above)


def add_span(edit: Edit, change: actions.AddSpan) -> None:
    staff = edit.staff(change.staff)
    first = None if change.first is None else find(edit.system.events, change.first, "note on this line")
    last = None if change.last is None else find(edit.system.events, change.last, "note on this line")
    if first is None and last is None:
        raise CorrectionError("it needs a first or a last note")
    if first and last and (last.x < first.x or (first is last and change.kind == "slur")):
        raise CorrectionError("its last note must come after its first")
    if change.kind == "slur":
        _add_slur(edit, staff, first, last)
    elif change.kind in _OCTAVES:
        _add_octave_line(edit, staff, first, last, _OCTAVES[change.kind])
    else:
        start = signs.HairpinStart("crescendo" if change.kind == "crescendo" else "diminuendo")
        _add_line(edit, staff, (first, start), (last, signs.HairpinStop()), above=False)


def _add_slur(edit: Edit, staff: int, first: SeenEvent | None, last: SeenEvent | None) -> None:
    if any(event and not event.heads for event in (first, last)):
        raise CorrectionError("a slur cannot start or end on a rest")
    ends = first.id if first else None, last.id if last else None
    others = [slur for slur in edit.system.slurs if (slur.first, slur.last) != ends]
    edit.system.slurs = [*others, SeenSlur(edit.new_id(), staff, True, *ends)]


def _add_octave_line(edit: Edit, staff: int, first: SeenEvent | None, last: SeenEvent | None, octaves: int) -> None:
    """Each system has its own, from or to its outermost note."""
    notes = [event for event in edit.system.events if any(head.staff == staff for head in event.heads)]
    if not notes:
        raise CorrectionError("that staff has no notes on this line")
    first, last = first or notes[0], last or notes[-1]
    start, stop = signs.OctaveLineStart(octaves), signs.OctaveLineStop(octaves)
    _move_heads(edit, staff, _add_line(edit, staff, (first, start), (last, stop), above=octaves > 0), octaves)


_End = tuple[SeenEvent | None, signs.Sign]


def _add_line(edit: Edit, staff: int, start: _End, stop: _End, *, above: bool) -> _Line:
    """It takes the place of any of its kind that it overlaps."""
    (first, opening), (last, closing) = start, stop
    line = _Line(
        _direction(edit, opening, staff, first.x, above=above) if first else None,
        _direction(edit, closing, staff, last.x + _JUST, above=above) if last else None,
    )
    for other in _lines(edit.system, staff, opening):
        if other.left < line.right and line.left < other.right:
            _remove_line(edit, staff, other)
    if line.start and line.stop:
        line.stop.start = line.start.id
    for event, direction in ((first, line.start), (last, line.stop)):
        if event and direction:
            bar = edit.open(next(bar for bar in edit.system.bars if any(own.id == event.id for own in bar.events)))
            bar.directions = [*bar.directions, direction]
    return line


def _lines(system: SeenSystem, staff: int, like: signs.Sign) -> list[_Line]:
    """The staff's hairpins, or its octave lines."""
    kinds = _HAIRPIN if isinstance(like, _HAIRPIN) else _OCTAVE_LINE
    ends = [own for bar in system.bars for own in bar.directions if own.staff == staff and isinstance(own.sign, kinds)]
    lines: list[_Line] = []
    for end in sorted(ends, key=lambda own: own.x):
        unfinished = [line for line in lines if line.start and not line.stop and end.start in (None, line.start.id)]
        if end.closes and unfinished:
            lines[lines.index(unfinished[-1])] = _Line(unfinished[-1].start, end)
        else:
            lines.append(_Line(None, end) if end.closes else _Line(end, None))
    return lines


def _remove_line(edit: Edit, staff: int, line: _Line) -> None:
    ends = [end for end in line if end]
    for end in ends:
        _remove_direction(edit, end.id)
    if isinstance(ends[0].sign, _OCTAVE_LINE):
        _move_heads(edit, staff, line, 0)


def _remove_direction(edit: Edit, gone: Id) -> None:
    bar = edit.open(next(bar for bar in edit.system.bars if any(own.id == gone for own in bar.directions)))
    bar.directions = [own for own in bar.directions if own.id != gone]


def _move_heads(edit: Edit, staff: int, line: _Line, octaves: int) -> None:
    def is_under(event: SeenEvent) -> bool:
        return line.left - _JUST <= event.x <= line.right

    for bar in [bar for bar in edit.system.bars if any(map(is_under, bar.events))]:
        for event in filter(is_under, edit.open(bar).events):
            event.heads = tuple(replace(own, octaves=octaves) if own.staff == staff else own for own in event.heads)


def delete_sign(edit: Edit, change: actions.DeleteSign) -> None:
    if any(slur.id == change.sign for slur in edit.system.slurs):
        edit.system.slurs = [slur for slur in edit.system.slurs if slur.id != change.sign]
        return
    gone = find((own for bar in edit.system.bars for own in bar.directions), change.sign, "sign")
    if isinstance(gone.sign, _HAIRPIN + _OCTAVE_LINE):
        _remove_line(
            edit, gone.staff, next(line for line in _lines(edit.system, gone.staff, gone.sign) if gone in line)
        )
    else:
        _remove_direction(edit, gone.id)
