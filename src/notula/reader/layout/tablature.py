"""Tablature. Alone, its frets are the notes. Under a staff, they say where that staff's notes are played."""

import math
from itertools import pairwise
from typing import NamedTuple

from notula.notation.heads import Fret
from notula.notation.music import written_length
from notula.notation.tunings import usual_tuning
from notula.reader.layout.ids import Ids
from notula.reader.layout.runs import runs
from notula.reader.layout.staves import AnySymbol, SystemStaff, SystemSymbol, barlines_among
from notula.reader.layout.stems import Stack
from notula.reader.layout.values import SURE_BRACKETS, likely_values
from notula.reader.recognise.detections import StaffSymbol, log_odds
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.record import SeenEvent, SeenHead, Value

_FAINTEST_FRET, _FAINTEST_STEM = 0.3, 0.3
_SAME_COLUMN = 0.7
_STEM_REACH = 1.0  # from its frets, sideways
_SURE_CLEF, _LATEST_CLEF = 0.8, 14.0  # its probability, and how far it may be from its staff's start
_BEYOND_THE_STRINGS = 0.65  # of the gap between two; a bar's number stands farther out
_STRING_ERROR = 0.25  # of the gap between two strings

# With no stems, a note's room says its length: twice as long takes about one and a half times the room.
_SPACED_VALUES = (("whole", 0), ("half", 1), ("half", 0), ("quarter", 1), ("quarter", 0), ("eighth", 0), ("16th", 0))
_ROOM_POWER = 1.6
_HALF_A_FRET = 0.5  # room is measured to the next fret's middle, and a barline stands where its edge would
# In quarter notes. The metre is not known yet, and the rhythm search will choose among the values.
_USUAL_BAR, _TRIPLE_BAR = 4, 3
_CLEARLY_TRIPLE = 0.7  # the most that a line's misfit to that may be, as a share of its misfit to the usual bar
_TWICE_OR_HALF = 1.2  # the cost of a value that is twice or half what its room says
_MOST_VALUES = 4


class FretChord(NamedTuple):
    stack: Stack
    event: SeenEvent


class _Voice(NamedTuple):
    frets: list[SystemSymbol]
    side: str | None  # of its stem
    stem: SystemSymbol | None


def start_of_frets(symbols: list[AnySymbol], staff: StaffLine) -> float:
    """What stands before the clef are the strings' names, even if the staff was taken to begin with them."""
    clefs = (own.x for own in symbols if own.kind == "clef_tab" and own.probability > _SURE_CLEF)
    return max((x for x in clefs if x < staff.left + _LATEST_CLEF), default=staff.left)


def fret_columns(symbols: list[AnySymbol], staff: StaffLine) -> list[list[AnySymbol]]:
    """The frets that sound together, each list from the lowest sound, with one fret to a string."""
    start, reach = start_of_frets(symbols, staff), (staff.lines - 1) / 2 + _BEYOND_THE_STRINGS
    frets = [symbol for symbol in symbols if symbol.kind == "fret" and symbol.probability > _FAINTEST_FRET]
    frets = [fret for fret in frets if fret.x > start and abs(fret.height) < reach]
    tuning, columns = usual_tuning(staff.lines)[::-1], []
    for run in runs(frets, _SAME_COLUMN):
        by_string = {fret_of(own, staff).string: own for own in sorted(run, key=lambda own: own.probability)}
        pitches = {own: tuning[string - 1].midi + fret_of(own, staff).fret for string, own in by_string.items()}
        columns.append(sorted(pitches, key=pitches.__getitem__))
    return columns


def fret_of(symbol: StaffSymbol, staff: StaffLine) -> Fret:
    """The string goes by the symbol's place, and by the lines that the detector saw around it. A cross is fret 0."""

    def cost(string: int) -> float:
        height = (staff.lines + 1) / 2 - string
        return ((symbol.height - height) / _STRING_ERROR) ** 2 / 2 - math.log(symbol.chance("string", string) + 1e-3)

    number = symbol.best("fret")
    return Fret(min(range(1, staff.lines + 1), key=cost), 0 if number == "x" else number)


def fret_chords(staff: SystemStaff, ids: Ids) -> list[FretChord]:
    """For tablature that stands alone."""
    columns = fret_columns(staff.symbols, staff)
    stems = [symbol for symbol in staff.symbols if symbol.kind == "tab_stem" and symbol.probability > _FAINTEST_STEM]
    spaced = _values_by_room([column[0].column for column in columns], staff)
    chords = []
    open_beams: dict[str, SeenEvent] = {}  # by the direction of their stems
    for column, by_room in zip(columns, spaced, strict=True):
        for frets, side, stem in _voices(column, stems):
            heads, ys = tuple(_head(fret, staff, ids) for fret in frets), [fret.y for fret in frets]
            values = likely_values(stem, None, dot_odds=0.0) if stem else by_room
            event = SeenEvent(ids.new(), frets[0].staff, column[0].column, min(ys), max(ys), values, heads, stem=side)
            event.presence = log_odds(max(fret.probability for fret in frets))
            chords.append(FretChord(Stack(frets, None), event))
            if side and (before := open_beams.pop(side, None)):
                before.beamed_to = event.id
            if side and stem and stem.chance("beam_up", "begin", "continue") > 0.5:
                open_beams[side] = event
    return chords


def _voices(column: list[SystemSymbol], stems: list[SystemSymbol]) -> list[_Voice]:
    """With a stem on either side, a chord is two voices. They part where most strings lie between the frets."""
    near = sorted(
        (own for own in stems if abs(own.column - column[0].column) < _STEM_REACH), key=lambda own: own.probability
    )
    by_side = {"up" if stem.y < column[0].y else "down": stem for stem in near}
    if len(by_side) < 2 or len(column) < 2:
        side = max(by_side, key=lambda side: by_side[side].probability, default=None)
        return [_Voice(column, side, by_side[side] if side else None)]
    ys = sorted((fret.y for fret in column), reverse=True)
    lower, upper = max(pairwise(ys), key=lambda pair: round(pair[0] - pair[1]))
    return [
        _Voice([fret for fret in column if fret.y <= upper], "up", by_side["up"]),
        _Voice([fret for fret in column if fret.y >= lower], "down", by_side["down"]),
    ]


def _head(symbol: SystemSymbol, staff: SystemStaff, ids: Ids) -> SeenHead:
    fret = fret_of(symbol, staff)
    return SeenHead(
        *ids.identify(symbol),
        staff=symbol.staff,
        step=staff.lines + 1 - 2 * fret.string,
        shape="x" if symbol.best("fret") == "x" else "normal",
        sound=fret,
        ghost=symbol.chance("bracketed", "round") > SURE_BRACKETS,
        risk=1 - symbol.chance("fret", symbol.best("fret")),
    )


def _values_by_room(xs: list[float], staff: SystemStaff) -> list[tuple[Value, ...]]:
    barlines = [-math.inf, *(line.column for line in barlines_among(staff.symbols, staff)), math.inf]
    shares: list[float] = []  # of its bar, for each note
    for left, right in pairwise(barlines):
        own = [x for x in xs if left <= x < right]
        ends = [*own[1:], min(right, staff.right) + _HALF_A_FRET]
        rooms = [max(end - x, _SAME_COLUMN) ** _ROOM_POWER for x, end in zip(own, ends, strict=False)]
        shares += [room / sum(rooms) for room in rooms]
    is_triple = _misfit(shares, _TRIPLE_BAR) < _CLEARLY_TRIPLE * _misfit(shares, _USUAL_BAR)
    return [_values_near(share * (_TRIPLE_BAR if is_triple else _USUAL_BAR)) for share in shares]


def _misfit(shares: list[float], bar: int) -> float:
    """How far the notes would be from undotted values, in bars of this length."""
    doublings = (math.log2(share * bar) for share in shares if share < 1)
    return sum(abs(own - round(own)) for own in doublings)


def _values_near(length: float) -> tuple[Value, ...]:
    costs = {value: _TWICE_OR_HALF * abs(math.log2(written_length(*value) / length)) for value in _SPACED_VALUES}
    best = sorted(costs, key=costs.__getitem__)[:_MOST_VALUES]
    return tuple(Value(*value, costs[value] - costs[best[0]]) for value in best)
