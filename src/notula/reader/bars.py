"""Stage 5b: divide a system's symbols among its bars."""

import itertools
import math
from bisect import bisect_right
from collections.abc import Callable

from notula.notation.vocabulary import ACCIDENTALS, CLEFS, KEY_SIGNS, TIME_SIGNS
from notula.reader.chords import Group
from notula.reader.detect import Detection, Findings, log_odds
from notula.reader.ledger import Ledger
from notula.reader.records import SeenBar, TupletMark
from notula.reader.signatures import clusters, read_clef, read_key_sign, read_metres, read_number
from notula.reader.systems import System

_OPENS_REPEAT = ("repeat_start", "repeat_both")
_TELLING = {"head", "dot", "barline", *ACCIDENTALS, *CLEFS}
_CLOSINGS = {"repeat_start": "barline", "repeat_both": "repeat_end"}

BarAt = Callable[[float], SeenBar]


def divide(system: System, groups: list[Group], findings: Findings, ledger: Ledger) -> list[SeenBar]:
    """The stretches between barlines. Those before the first note or after the last may hold only signatures."""
    top, bottom = system.staves[0], system.staves[-1]
    lines = [line.column for line in system.barlines]
    edges = [min([top.left, *lines]), *lines, max([top.right, *lines])]
    kinds = [None, *(line.kind for line in system.barlines), None]
    bars = []
    for i, (left, right) in enumerate(itertools.pairwise(edges)):
        ys = [
            staff.middle(x) + side * 2 * staff.space for staff, side in ((top, -1), (bottom, 1)) for x in (left, right)
        ]
        closing = _CLOSINGS.get(kinds[i + 1] or "", kinds[i + 1])
        bars.append(SeenBar(ledger.page.number, ledger.box(left, min(ys), right, max(ys)), left, right, closing))
        bars[-1].repeat_start = kinds[i] in _OPENS_REPEAT

    def bar_at(column: float) -> SeenBar:
        return bars[bisect_right(lines, column)]

    for symbol in (symbol for line in system.barlines for symbol in line.symbols):
        ledger.id(symbol)
    for group in groups:
        if top.left + 1 < group.event.x < top.right + 1.5:
            bar_at(group.event.x).events.append(group.event)
    for bar in bars:
        for event in bar.events:
            if event.beamed_to and event.beamed_to not in bar.events:
                event.beamed_to.beamed_from = None
                event.beamed_to = None
    for number, staff in enumerate(system.staves):
        _signatures(number, staff.symbols, bar_at, ledger)
        _counts(number, staff.symbols, bar_at, ledger)
    for bar in bars:
        times = [
            [d for d in staff.symbols if d.kind in TIME_SIGNS and abs(d.height) < 2 and bar_at(d.column) is bar]
            for staff in system.staves
        ]
        notes = sorted(event.x for event in bar.events if event.heads and event.presence > 2)
        if notes:  # a time signature opens its bar
            times = [[d for d in own if d.column < notes[0]] for own in times]
        bar.metres = read_metres(times, ledger)
    for bar in bars:
        bar.stray += sum(1 / (1 + math.exp(abs(mark.odds))) for mark in bar.tuplet_marks)
    for symbol in (symbol for staff in system.staves for symbol in staff.symbols if symbol.kind in _TELLING):
        unused = symbol.kind in ACCIDENTALS and not symbol.claimed and abs(symbol.height) < 6
        doubt = symbol.probability if unused else min(symbol.probability, 1 - symbol.probability)
        bar_at(symbol.column).stray += doubt * (doubt > 0.03)
    _endings(system, bars, bar_at, findings, ledger)
    return bars


def _signatures(staff: int, symbols: list[Detection], bar_at: BarAt, ledger: Ledger) -> None:
    for clef in (d for d in symbols if d.kind in CLEFS and d.probability > 0.3 and abs(d.height) < 3):
        ledger.id(clef)
        bar_at(clef.column).clefs.setdefault(staff, []).append(read_clef(clef))
    signs = [
        d for d in symbols if (d.kind in KEY_SIGNS or d.kind in ACCIDENTALS) and not d.claimed and abs(d.height) < 4
    ]
    for cluster in clusters(signs, 3.2):
        bar = bar_at(cluster[0].column)
        first = next((e.x for e in bar.events if e.staff == staff and e.presence > 0), bar.right)
        cluster = [sign for sign in cluster if sign.column < first]
        after_clef = any(0 < cluster[0].column - clef.x < 5 for clef in bar.clefs.get(staff, ())) if cluster else False
        if after_clef or sum(sign.probability * sign.chance("kind", *KEY_SIGNS) for sign in cluster) > 0.5:
            bar.keys.setdefault(staff, []).extend(read_key_sign(sign, ledger) for sign in cluster)


def _counts(staff: int, symbols: list[Detection], bar_at: BarAt, ledger: Ledger) -> None:
    """Tuplet numbers, the numbers over multi-bar rests, and bar repeats."""
    digits = [
        d
        for d in symbols
        if d.kind in ("tuplet_digit", "fingering")
        and d.chance("kind", "tuplet_digit") > (0.03 if d.best("digit") < 5 else 0)
    ]
    while digits:
        first = digits.pop(0)
        cluster = [first]
        if first.best("digit") in (1, 2) and first.kind == "tuplet_digit":
            cluster += [d for d in digits[:3] if 0.4 < d.x - first.x < 1.4 and abs(d.y - first.y) < 0.4][:1]
            digits = [d for d in digits if d not in cluster]
        if (number := read_number(cluster)) > 1:
            x = (first.column + cluster[-1].column) / 2
            odds = log_odds(first.probability * first.chance("kind", "tuplet_digit"))
            bar_at(x).tuplet_marks.append(TupletMark(ledger.id(first), number, x, first.y, odds))
    above = [d for d in symbols if d.kind == "time_digit" and 2 < d.height < 6 and d.probability > 0.4]
    for cluster in clusters(above, 2.4):
        bar = bar_at(cluster[0].column)
        if not any(event.heads and event.presence > 0 for event in bar.events):
            bar.rest_bars = min(read_number(cluster[:3]), 199)
            for digit in cluster:
                ledger.id(digit)
    for sign in (d for d in symbols if d.kind in ("multi_rest", "bar_repeat") and d.probability > 0.5):
        ledger.id(sign)
        if sign.kind == "multi_rest":
            bar_at(sign.column).rest_bars = bar_at(sign.column).rest_bars or 1
        else:
            bar_at(sign.column).repeated.add(staff)


def _endings(system: System, bars: list[SeenBar], bar_at: BarAt, findings: Findings, ledger: Ledger) -> None:
    top = system.staves[0]
    for sign in (d for d in top.symbols if d.probability > 0.5 and d.height > 2):
        if sign.kind == "ending_start":
            bar_at(sign.column + 2).ending_start = max(1, sign.best("digit"))
            ledger.id(sign)
        elif sign.kind == "ending_end":
            bar_at(sign.column - 2).ending_hook = True
    for bar in bars:
        y = top.middle((bar.left + bar.right) / 2)
        strip = findings.window("ending", bar.left, y - 11, bar.right, y - 2)
        bar.ending_line = bool(strip.size and (strip.max(0) > -0.7).mean() > 0.4)
