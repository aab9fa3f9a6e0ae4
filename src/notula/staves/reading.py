"""Transcribe a lone staff with the page reader."""

from collections.abc import Container, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from notula.errors import InputError
from notula.notation.graph import Box, Page
from notula.notation.marks import Fermata
from notula.notation.music import Bar, Chord, Measure
from notula.notation.score import Score
from notula.reader import pipeline
from notula.reader.geometry import Transform
from notula.reader.recognise.recogniser import recognise_print
from notula.reader.recognise.staff_symbols import Staff
from notula.reader.record import SeenBar
from notula.staves.symbols import (
    BARLINE,
    LENGTH_OF_VALUE,
    Line,
    LineSymbol,
    TimedSymbol,
    clef_symbol,
    columns,
    key_symbol,
    metre_symbol,
    sign_at,
)

_MOST_STAVES = 3  # the staff, and the edges of its neighbours
_BEAMS = {"begin": "Right", "continue": "Both", "end": "Left"}


def read_staff(pixels: np.ndarray, name: str = "array") -> Line:
    """The symbols of the staff in the middle of an image of grey pixels."""
    page = Page(1, name, 0, *pixels.shape[::-1])
    found = recognise_print(pixels, page)
    if found is None or not found.staves:
        raise InputError(name, "no staff found")
    if len(found.staves) > _MOST_STAVES:
        raise InputError(name, f"this has {len(found.staves)} staves; read whole pages with notula read")
    staff = min(found.staves, key=lambda staff: abs(_pixel_row(staff, found.transform) - page.height / 2))
    record = pipeline.lay_out(replace(found, staves=[staff], text=None))
    if not record.systems:
        raise InputError(name, "no music on this staff")
    bars = record.systems[0].bars
    numbered = {record.box(bar.area) for bar in bars if bar.rest_bars == 1}
    return line_of(pipeline.interpret([record]), closed=_is_closed(bars), numbered_rests=numbered)


def _pixel_row(staff: Staff, transform: Transform) -> float:
    return float(transform.matrix[1] @ (staff.xs.mean(), staff.ys.mean(), 1))


def _is_closed(bars: list[SeenBar]) -> bool:
    return not any(event.drop_cost > 0 for event in bars[-1].events) and not bars[-1].rest_bars


def line_of(score: Score, *, closed: bool = True, numbered_rests: Container[Box] = ()) -> Line:
    """A score of one staff. Unless it is `closed`, it ends without a barline.

    `numbered_rests` are the boxes of bars that show a multi-bar rest of one bar, which a score takes for any rest.
    """
    line: Line = []
    resting = 0
    for bar, measure in zip(score.bars, score.parts[0].measures, strict=True):
        if bar.box in numbered_rests and not any(chord.heads for chord in measure.chords):
            bar = replace(bar, rest_bars=1)
        if not resting:
            line += [*columns(_entries(bar, measure)), [BARLINE]]
        resting = max(resting, bar.rest_bars, 1) - 1
    return line if closed else line[:-1]


def _entries(bar: Bar, measure: Measure) -> Iterator[TimedSymbol]:
    start = Fraction(0)
    yield from (sign_at(c.onset, clef_symbol(c.clef)) for c in measure.clefs if c.clef.sign != "percussion")
    if measure.key is not None:
        yield sign_at(start, key_symbol(measure.key))
    if bar.metre_printed:
        yield sign_at(start, metre_symbol(bar.metre))
    if bar.rest_bars:
        yield TimedSymbol(start, 0, LineSymbol("multirest", str(bar.rest_bars)))
        return
    leads: dict[tuple[int, Fraction], int] = {}
    for chord in reversed(measure.chords):
        place = chord.voice, chord.onset
        leads[place] = leads.get(place, 0) - chord.grace
        yield from (TimedSymbol(chord.onset, leads[place] * chord.grace, symbol) for symbol in _symbols(chord, bar))


def _symbols(chord: Chord, bar: Bar) -> Iterator[LineSymbol]:
    length = LENGTH_OF_VALUE[chord.value or ("breve" if bar.metre.length >= 8 else "whole")]
    rest = LineSymbol("rest", length, chord.dots, fermata=any(isinstance(mark, Fermata) for mark in chord.marks))
    if not chord.heads and chord.symbol is not None:
        yield rest
    ends = {slur.side for slur in chord.slurs}
    for head in chord.heads:
        yield rest._replace(
            kind="gracenote" if chord.grace else "note",
            pitch=head.pitch,
            tied=head.tie_start,
            accidental=head.pitch.alter if head.accidental else None,
            beam=_BEAMS.get(chord.beams[0], "") if chord.beams else "",
            curve_starts=head.tie_start or "start" in ends,
            curve_ends=head.tie_stop or "stop" in ends,
        )
