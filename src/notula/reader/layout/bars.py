"""Divide a system's events and signs among its bars."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from notula.notation.vocabulary import ACCIDENTALS, CLEFS
from notula.reader.geometry import Area
from notula.reader.layout.barlines import Barline
from notula.reader.layout.chords import Chords
from notula.reader.layout.ids import Ids
from notula.reader.layout.numbers import is_fingered, read_long_rest, read_tuplets, rest_counts
from notula.reader.layout.signatures import key_candidates, read_clefs, read_key_signs, read_metre
from notula.reader.layout.slashes import slash_events
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.systems import System
from notula.reader.layout.tablature import start_of_frets
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.record import BarlineStyle, Seen, SeenBar, SeenBarline, SeenBarRepeat, SeenEnding, SeenEvent

Item = TypeVar("Item")

_STYLES: dict[str, BarlineStyle] = {
    "barline": "barline",
    "double_barline": "double_barline",
    "final_barline": "final_barline",
    "repeat_start": "barline",
    "repeat_end": "repeat_end",
    "repeat_both": "repeat_end",
}
_LONG_REPEATS = {"two_bar_repeat": 2, "four_bar_repeat": 4}
_OPENS_A_REPEAT = ("repeat_start", "repeat_both")
_AFTER_THE_START, _PAST_THE_END = 1.0, 1.5  # where on a system the first and last events may stand

_TELLING = {"head", "dot", "barline", *ACCIDENTALS, *CLEFS}  # doubt about one of these is doubt about its bar
_LEAST_DOUBT = 0.03
_NEAR_THE_STAFF = 6.0

_ENDING_HEIGHT = (2.0, 11.0)  # above the middle line
_INTO_THE_BAR = 2.0  # from a bracket's end, which stands over a barline
_ON_THE_BRACKET = -0.7  # logit
_BRACKETED = 0.4  # of a bar's width


class _Divider:
    """Sorts things into the stretches between a system's barlines."""

    def __init__(self, system: System) -> None:
        self.columns = [line.column for line in system.barlines]

    def __call__(self, items: Iterable[Item], column: Callable[[Item], float]) -> list[list[Item]]:
        bars: list[list[Item]] = [[] for _ in range(len(self.columns) + 1)]
        for item in items:
            bars[bisect_right(self.columns, column(item))].append(item)
        return bars


def divide_into_bars(system: System, chords: Chords, output: DetectorOutput, ids: Ids) -> list[SeenBar]:
    divide, staves = _Divider(system), system.staves
    symbols = divide((symbol for staff in staves for symbol in staff.symbols), attrgetter("column"))
    events = divide(_events_on(system, chords), attrgetter("x"))
    fingered = is_fingered(output.symbols)
    numbers = (own for staff in staves for own in read_tuplets(staff.symbols, ids, fingered=fingered))
    tuplets = divide(numbers, attrgetter("x"))
    keys = divide((run for staff in staves for run in key_candidates(staff.symbols, chords.accidentals)), _start)
    counts = divide((run for staff in staves for run in rest_counts(staff.symbols)), _start)
    ending_starts = divide(_ending_signs(system, "ending_start"), lambda sign: sign.column + _INTO_THE_BAR)
    ending_hooks = divide(_ending_signs(system, "ending_end"), lambda sign: sign.column - _INTO_THE_BAR)

    bars = _empty_bars(system, ids)
    for i, bar in enumerate(bars):
        bar.events = sorted(events[i] + slash_events(symbols[i], events[i], ids), key=attrgetter("x"))
        bar.tuplets = tuplets[i]
        uncounted = [symbol for symbol in symbols[i] if not any(symbol in count for count in counts[i])]
        _add_signatures(bar, uncounted, keys[i], len(staves), ids)
        bar.long_rest = read_long_rest(counts[i], symbols[i], bar.events, ids)
        slashed = {event.staff for event in bar.events if event.is_slash and event.drop_cost > 0}
        signs = (sign for sign in _likely(symbols[i], "bar_repeat") if sign.staff not in slashed)
        bar.bar_repeats = [SeenBarRepeat(*ids.identify(sign), sign.staff) for sign in signs]
        for sign in ending_starts[i][-1:]:
            bar.ending = SeenEnding(*ids.identify(sign), max(1, sign.best("digit")))
        bar.ending_hook = bool(ending_hooks[i])
        bar.under_ending = _is_under_an_ending(bar, system, output)
        bar.stray = _stray_weight(bar, symbols[i], chords.accidentals)
    for kind, count in _LONG_REPEATS.items():
        for sign in _likely(system.symbols, kind):
            _add_long_repeat(bars, SeenBarRepeat(*ids.identify(sign), sign.staff, count), sign.column)
    for bar in bars:
        if bar.bar_repeats:  # a number over such a sign counts the repeats
            bar.long_rest = None
    return bars


def _add_long_repeat(bars: list[SeenBar], sign: SeenBarRepeat, column: float) -> None:
    """It lies on the barline in the middle of its bars."""
    middle = min(range(len(bars)), key=lambda i: abs(bars[i].left - column))
    for bar in bars[max(0, middle - sign.bars // 2) : middle + sign.bars // 2]:
        bar.bar_repeats = [*(own for own in bar.bar_repeats if own.staff != sign.staff), sign]


def _start(run: list[SystemSymbol]) -> float:
    return run[0].column


def _likely(symbols: list[SystemSymbol], kind: str) -> list[SystemSymbol]:
    return [symbol for symbol in symbols if symbol.kind == kind and symbol.probability > 0.5]


def _events_on(system: System, chords: Chords) -> list[SeenEvent]:
    top = system.staves[0]
    return [own.event for own in chords.events if top.left + _AFTER_THE_START < own.event.x < top.right + _PAST_THE_END]


def _empty_bars(system: System, ids: Ids) -> list[SeenBar]:
    top, bottom = system.staves[0], system.staves[-1]
    columns = [line.column for line in system.barlines]
    edges = [min([top.left, *columns]), *columns, max([top.right, *columns])]
    if top.tablature:  # its clef is not among a bar's signatures, so its room would pass for an empty bar
        edges[0] = min(max(edges[0], start_of_frets(top.symbols, top)), edges[1])
    barlines = [None, *system.barlines, None]
    bars = []
    for (left, right), (opening, closing) in zip(pairwise(edges), pairwise(barlines), strict=True):
        highest = min(top.middle(left), top.middle(right)) - top.reach
        lowest = max(bottom.middle(left), bottom.middle(right)) + bottom.reach
        bar = SeenBar(ids.new(), Area(left, highest, right, lowest), _barline(closing, ids) if closing else None)
        bar.repeat_start = opening is not None and opening.kind in _OPENS_A_REPEAT
        bars.append(bar)
    return bars


def _barline(line: Barline, ids: Ids) -> SeenBarline:
    return SeenBarline(ids.new(), _STYLES[line.kind], tuple(Seen(*ids.identify(own)) for own in line.strokes))


def _add_signatures(
    bar: SeenBar, symbols: list[SystemSymbol], key_runs: list[list[SystemSymbol]], staves: int, ids: Ids
) -> None:
    bar.clefs = read_clefs(symbols, ids)
    for run in key_runs:
        staff = run[0].staff
        first_note = next((event.x for event in bar.events if event.staff == staff and event.presence > 0), bar.right)
        bar.key_signs += read_key_signs(run, [clef for clef in bar.clefs if clef.staff == staff], first_note, ids)
    by_staff: list[list[SystemSymbol]] = [[] for _ in range(staves)]
    for symbol in symbols:
        by_staff[symbol.staff].append(symbol)
    bar.metre = read_metre(by_staff, bar.events, ids)


def _ending_signs(system: System, kind: str) -> list[SystemSymbol]:
    return [sign for sign in _likely(system.staves[0].symbols, kind) if sign.height > _ENDING_HEIGHT[0]]


def _is_under_an_ending(bar: SeenBar, system: System, output: DetectorOutput) -> bool:
    y = system.staves[0].middle(bar.area.centre.x)
    lowest, highest = _ENDING_HEIGHT
    strip = output.window("ending", Area(bar.left, y - highest, bar.right, y - lowest))
    return bool(strip.size and (strip.max(0) > _ON_THE_BRACKET).mean() > _BRACKETED)


def _stray_weight(bar: SeenBar, symbols: list[SystemSymbol], accidentals: set[SystemSymbol]) -> float:
    """The sum of the doubts about symbols that may or may not be there, and about accidentals without a note."""
    weight = float(sum(1 / (1 + math.exp(abs(tuplet.odds))) for tuplet in bar.tuplets))
    for symbol in symbols:
        if symbol.kind in _TELLING or symbol in accidentals:
            unused = symbol.kind in ACCIDENTALS and symbol not in accidentals and abs(symbol.height) < _NEAR_THE_STAFF
            doubt = symbol.probability if unused else min(symbol.probability, 1 - symbol.probability)
            weight += doubt if doubt > _LEAST_DOUBT else 0.0
    return weight
