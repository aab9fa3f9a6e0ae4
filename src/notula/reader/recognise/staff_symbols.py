"""Put each symbol on a staff, and keep the staves that hold music."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from notula.notation.vocabulary import ACCIDENTALS, BARLINES, CLEFS, KEY_SIGNS, MAX_STEP, TIME_SIGNS
from notula.reader.recognise.detections import CELL, Detection, DetectorOutput, StaffSymbol
from notula.reader.recognise.other_notations import other_notations
from notula.reader.recognise.staff_lines import (
    SHORTEST_STAFF,
    StaffLine,
    frets_on,
    is_tablature,
    trace_staves,
    trace_tablature,
)

_STEPPED = {"head", "rest", *ACCIDENTALS, *KEY_SIGNS, *CLEFS, *TIME_SIGNS}  # kinds that stand on a line or in a space
_TIMED = {"head", "rest", "longa_rest", "multi_rest", "beat_repeat", "bar_repeat", "two_bar_repeat", "four_bar_repeat"}
_PEDALS = ("pedal_down", "pedal_up")
# These may stand nearer to the staff above than to their own. The way up to a staff counts so many times more.
_OVER_THEIR_STAFF = {"ending_start": 4, "ending_end": 4, "metronome_note": 2, "rehearsal_mark": 2, "bar_number": 1}
_OVER_THEIR_STAFF |= {"segno": 1, "coda": 1}  # which some editions print under it
_STEPS = np.arange(-MAX_STEP, MAX_STEP + 1)
_OUTER_LINE = 4  # steps from the middle line

# Lengths are in staff spaces.
_FARTHEST_SYMBOL = 14.0
_OVERHANG = 3.0  # a symbol may stand this far beyond a staff's end
_BEYOND_THE_END = 3  # and each further space counts this many times
_RIVAL_STAVES = 3
_DISTANCE_COST = 0.5  # a space

# In steps. Ledger lines are spaced less evenly than staff lines, and often wider.
_STEP_ERROR, _LEDGER_ERROR, _LEDGER_WIDENING = 0.28, 0.2, 0.1
# A symbol's place and the detector's word on its step are not independent, so their sum is divided by this.
_OVERCONFIDENCE = 1.7

_SURE = 0.7
_ON_THE_STAFF, _NEAR_THE_STAFF = 2.5, 5.0
_FULL_WIDTH = 0.6  # of the page's widest staff
_MOSTLY_OTHER = 5.0  # with so many times as much of another notation, what looks like a staff is part of that
_FEWEST_FRETS = 2
_SAME_MARGIN, _SAME_SIZE = 2.0, 0.1
_OCTAVE_SIGN_REACH = (-2.0, 12.0)  # from the sign to the notes under it, along the staff


@dataclass(eq=False)
class Staff(StaffLine):
    symbols: list[StaffSymbol]  # from left to right


class FoundStaves(NamedTuple):
    kept: list[Staff]  # from the top of the page
    passed_over: list[Staff]  # they hold something, but seem to be no part of the piece


def find_staves(output: DetectorOutput) -> FoundStaves:
    tablature = [line for line in trace_tablature(output) if len(frets_on(line, output)) >= _FEWEST_FRETS]
    traced = trace_staves(output) + tablature
    if sum(other_notations(output).values()) > _MOSTLY_OTHER * sum(staff.width for staff in traced):
        return FoundStaves([], [])
    widest = max((staff.width for staff in traced), default=0)
    staves = place_symbols([staff for staff in traced if len(staff.xs) * CELL >= SHORTEST_STAFF], output.symbols)
    full_lines = [staff for staff in staves if staff.width > _FULL_WIDTH * widest]
    kept, passed_over = [], []
    for staff in staves:
        content = _content(staff)
        # A name that is written on a scrap of staff can pass for a clef and a note.
        is_a_scrap = staff not in full_lines and content.notes == 1 and not content.barlines
        if staff.tablature or (content.has_clef and content.notes and not is_a_scrap):
            kept.append(staff)
        elif is_tablature(staff, output):
            continue  # which is told of as such
        elif _is_a_line_of_the_piece(staff, content, full_lines):
            kept.append(staff)
        elif content.notes > 1 or (content.notes and content.barlines):
            passed_over.append(staff)
    if len(kept) < len(staves):
        kept = place_symbols(kept, _not_on([staff for staff in staves if staff not in kept], output.symbols))
    _move_octave_signs(kept)
    _move_pedal_marks(kept)
    return FoundStaves(sorted(kept, key=lambda staff: float(staff.ys.mean())), passed_over)


def _not_on(left_out: list[Staff], symbols: list[Detection]) -> list[Detection]:
    """What stands on a staff with a clef goes with it. Without a clef, it may be the ledger lines of another."""
    staves = [staff for staff in left_out if _content(staff).has_clef]
    gone = {(own.x, own.y) for staff in staves for own in staff.symbols if abs(own.height) < _ON_THE_STAFF}
    return [symbol for symbol in symbols if (symbol.x, symbol.y) not in gone]


def place_symbols(lines: Sequence[StaffLine], detections: list[Detection]) -> list[Staff]:
    """The staves with their symbols. Staff and step go by a symbol's place, and by the lines that the detector saw."""
    staves = [Staff(line.xs, line.ys, line.space, line.lines, [], tablature=line.tablature) for line in lines]
    if not staves or not detections:
        return staves
    x, y = np.array([(detection.x, detection.y) for detection in detections]).T
    heights = np.array([(np.interp(x, staff.xs, staff.ys) - y) / staff.space for staff in staves])
    outside = np.array([np.maximum(np.maximum(staff.left - x, x - staff.right), 0) for staff in staves])
    distances = abs(heights) + _BEYOND_THE_END * np.maximum(outside - _OVERHANG, 0)
    heads = np.array([detection.kind == "head" for detection in detections])
    distances += _FARTHEST_SYMBOL * np.outer([staff.tablature for staff in staves], heads)

    overhead = np.array([_OVER_THEIR_STAFF.get(detection.kind, 0) for detection in detections])
    rivals, each = np.argsort(distances + np.maximum(-heights, 0) * overhead, 0)[:_RIVAL_STAVES], np.arange(len(x))
    costs = _step_costs(detections, heights[rivals, each], distances[rivals, each])
    stepped = np.array([detection.kind in _STEPPED for detection in detections])
    choices = np.where(stepped, costs.min(2).argmin(0), 0)
    steps = _STEPS[costs[choices, each].argmin(1)].tolist()
    odds = np.exp((costs.min((0, 2), keepdims=True) - costs) / _OVERCONFIDENCE)
    risks = (1 - 1 / odds.sum((0, 2))).tolist()

    for i, staff in enumerate(rivals[choices, each].tolist()):
        if distances[staff, i] < _FARTHEST_SYMBOL:
            staves[staff].symbols.append(
                StaffSymbol(*detections[i].detected, steps[i], risks[i], heights.item(staff, i))
            )
    return staves


def _step_costs(detections: list[Detection], heights: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """By rival staff, symbol and step."""
    by_look = -np.log(np.array([detection.spread("step") for detection in detections]) + 1e-4)
    measured = 2 * heights[..., None]
    tolerance = _STEP_ERROR + _LEDGER_ERROR * np.maximum(abs(measured) - _OUTER_LINE, 0)
    expected = _STEPS + _LEDGER_WIDENING * np.sign(_STEPS) * np.maximum(abs(_STEPS) - _OUTER_LINE, 0)
    by_place = ((measured - expected) / tolerance) ** 2 / 2
    return np.asarray(by_look + by_place + _DISTANCE_COST * distances[..., None])


class _Content(NamedTuple):
    has_clef: bool
    notes: int  # and whatever else takes time
    barlines: int


def _content(staff: Staff) -> _Content:
    kinds = [s.kind for s in staff.symbols if s.probability > _SURE and abs(s.height) < _NEAR_THE_STAFF]
    notes, barlines = sum(kind in _TIMED for kind in kinds), sum(kind in BARLINES for kind in kinds)
    return _Content(any(kind in CLEFS for kind in kinds), notes, barlines)


def _is_a_line_of_the_piece(staff: Staff, content: _Content, full_lines: list[Staff]) -> bool:
    """Not a ruled line, an unused staff, or a scrap in a footnote. Many a part prints its clef only once."""
    if staff in full_lines and (content.notes > 2 or (content.has_clef and content.barlines)):
        return True
    like_the_others = staff in full_lines or any(
        abs(staff.left - other.left) < _SAME_MARGIN and abs(staff.space - other.space) < _SAME_SIZE
        for other in full_lines
    )
    return like_the_others and content.barlines > (0 if content.notes else 1)


def _move_octave_signs(staves: list[Staff]) -> None:
    """An octave sign is for far-out notes, so it may stand nearer to another staff than to its own."""
    before, after = _OCTAVE_SIGN_REACH
    placed = [(staff, symbol) for staff in staves for symbol in staff.symbols]
    for staff, sign in placed:
        if sign.kind not in ("octave_8", "octave_15"):
            continue
        heads = [(own, head) for own, head in placed if head.kind == "head" and before < head.x - sign.x < after]
        owner, _ = min(heads, key=lambda pair: abs(pair[1].y - sign.y), default=(staff, sign))
        staff.symbols.remove(sign)
        insort(owner.symbols, sign, key=lambda symbol: symbol.x)


def _move_pedal_marks(staves: list[Staff]) -> None:
    """They stand under their staff, however near the next system comes."""
    for staff, mark in [(own, s) for own in staves for s in own.symbols if s.kind in _PEDALS and s.height > 0]:
        higher = [own for own in staves if own.left < mark.x < own.right and own.middle(mark.x) < mark.y]
        owner = max(higher, key=lambda own: own.middle(mark.x), default=None)
        if owner and (drop := mark.y - owner.middle(mark.x)) < _FARTHEST_SYMBOL:
            staff.symbols.remove(mark)
            insort(owner.symbols, replace(mark, height=-drop / owner.space), key=lambda symbol: symbol.x)
