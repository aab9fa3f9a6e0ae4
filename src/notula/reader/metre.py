"""Stage 6c: each bar's metre, from the printed signatures and from what the bars add up to."""

import math
from collections import Counter
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from notula.notation.music import Metre, written_length
from notula.reader.records import Event, SeenBar
from notula.reader.rhythm import BarSearch, Reading, Window
from notula.reader.rhythm_by_staff import StaffSearches
from notula.reader.signatures import METRES
from notula.reader.timeline import Slot

_SAMPLE = 10  # bars on which rival metres are tried
_UNPRINTED = 14.0  # against a metre that contradicts the printed one
_WORST_BAR = 12.0  # one bad bar must not decide the metre
_MOST_EVENTS = 1000  # in one bar; more is noise
_STRAY_RUN = 4  # this many bars in a row of another length mean a signature was missed
_DEFIANCE = 40.0  # against a reading that ignores a correction

# What has been worked out about each bar. Whoever keeps this replaces a bar rather than changing it.
Memory = MutableMapping[SeenBar, dict[Any, Any]]


@dataclass
class Timed:
    metre: Metre
    printed: bool
    reading: Reading
    bar_rests: list[Event]
    may_be_short: bool
    parts: list[int]  # of each staff
    amid_tuplets: bool  # the bars just before it have some


class _Search(BarSearch):
    """Keeps to the tuplets that a person has set."""

    def _windows(self, state: Any, voice: Any, i: int, time: int) -> Iterator[tuple[Window | None, float, int]]:
        wanted = self.events[i].set_tuplet
        for window, cost, used in super()._windows(state, voice, i, time):
            yield window, cost + _DEFIANCE * (wanted not in (None, window[2] if window else 0)), used


class _Bar:
    def __init__(self, slots: list[Slot], index: int, parts: list[int], memory: Memory | None) -> None:
        self.slot = slot = slots[index]
        self.parts = [parts[track] for track in slot.tracks]
        before = slots[index - 1].seen.barline if index else None
        after = slots[index + 1] if index + 1 < len(slots) else None
        self.may_be_short = (
            before != "barline"
            or slot.seen.barline != "barline"
            or bool(slot.repeat_start or slot.seen.ending_start or (after and after.repeat_start))
        )
        self._searches: dict[tuple[Event, ...], BarSearch] = {}
        self._readings: dict[object, tuple[Reading, list[Event]]] = {}
        self._lasting = memory is not None
        self._known = {} if memory is None else memory.setdefault(slot.seen, {})

    def read(
        self, length: Fraction | None, *, amid_tuplets: bool = False, bound: float = math.inf
    ) -> tuple[Reading, list[Event]]:
        """The bar's reading, which is empty if it would cost more than `bound`, and its whole-bar rests."""
        question = length and length.as_integer_ratio(), amid_tuplets
        if known := self._readings.get(question):
            return known
        key = *question, bound, self.may_be_short, *map(self.parts.index, self.parts)  # only which staves share a part
        if not (answer := self._known.get(key)):
            answer = self._known[key] = self._solve(length, amid_tuplets, bound)
        if answer[0].cost < bound:
            self._readings[question] = answer
        return answer

    def _solve(self, length: Fraction | None, amid_tuplets: bool, bound: float) -> tuple[Reading, list[Event]]:
        events = with_cue_notes(self.slot.seen.events)
        if self.slot.seen.rest_bars and not any(event.heads and event.presence > 0 for event in events):
            events = []  # the older multi-bar rest is drawn with ordinary rests
        rests = _bar_rests(events, length)
        timed = [event for event in events if event not in rests and event.drop_cost > -5][:_MOST_EVENTS]
        if not timed:
            return Reading(0.0, Fraction(0), []), rests
        if (key := tuple(rests)) not in self._searches:
            search = _Search if self.slot.seen.corrected else StaffSearches if self.slot.seen.handwritten else BarSearch
            self._searches[key] = search(timed, self.slot.seen.tuplet_marks, self.parts)
        reading = self._searches[key].solve(
            length, may_be_short=self.may_be_short, amid_tuplets=amid_tuplets, bound=bound
        )
        return reading, rests

    def allow_short(self) -> None:
        self.may_be_short = True
        self._readings.clear()

    def forget(self) -> None:
        self._searches.clear()
        self._readings.clear()
        self._known = self._known if self._lasting else {}


def with_cue_notes(events: list[Event]) -> list[Event]:
    """Small notes with no full-size note to lean on are not grace notes."""
    leaning = {e.staff for e in events if e.heads and e.smallness < 0 < e.presence}
    for staff in {e.staff for e in events if e.smallness > 0} - leaning:
        own = [event for event in events if event.staff == staff and event.heads]
        if len(own) > 1 or not any(e.staff == staff and not e.heads for e in events):
            for event in own:
                event.smallness = event.smallness if event.slashed else min(event.smallness, 0.2)
    return events


def _bar_rests(events: list[Event], length: Fraction | None) -> list[Event]:
    """Rests that fill the bar whatever its length, and so stand in its middle."""
    sure = [event for event in events if event.drop_cost > 0]
    company = Counter(event.staff for event in sure)
    rests = []
    for rest in (event for event in sure if not event.heads):
        names = {value.name for value in rest.values if not value.dots}
        alone = company[rest.staff] == 1
        if alone and length and written_length(*rest.values[0][:2]) < length:
            fills = bool(names & {"whole", "breve"})
        else:
            fills = rest.values[0][:2] in (("whole", 0), ("breve", 0)) and (alone or not length or length <= 4)
        if fills:
            rests.append(rest)
    return rests


def time_bars(slots: list[Slot], parts: list[int], memory: Memory | None = None) -> Iterator[Timed]:
    """Gives each bar as soon as it is settled, so that a caller who stops early pays for no more."""
    bars = [_Bar(slots, i, parts, memory) for i in range(len(slots))]
    starts = [i for i, slot in enumerate(slots) if i == 0 or slot.metres or slot.seen.set_metre]
    metre = None
    for start, stop in zip(starts, [*starts[1:], len(slots)], strict=True):
        while start < stop:
            section = bars[start:stop]
            if given := slots[start].seen.set_metre:
                metre, printed = given, given != metre
            else:
                metre, printed = _choose(section, metre)
            for timed in _read_until_astray(section, metre, certain=bool(given)):
                timed.printed, printed = printed, False
                start += 1
                yield timed


def _read_until_astray(bars: list[_Bar], metre: Metre, *, certain: bool) -> Iterator[Timed]:
    strays: list[tuple[Timed, Fraction]] = []
    tuplets, fitted = [False, False], False
    for bar, after in zip_longest(bars, bars[1:]):
        amid = any(tuplets)
        reading, rests = bar.read(metre.length, amid_tuplets=amid)
        if reading.cost > 3 and after and after.slot.opens and _halves_of_one(bar, after, metre.length):
            bar.allow_short()
            after.allow_short()
            reading, rests = bar.read(metre.length, amid_tuplets=amid)
        tuplets = [tuplets[1], any(placed.tuplet for placed in reading.placed)]
        timed = Timed(metre, False, reading, rests, bar.may_be_short, bar.parts, amid)
        free = bar.read(None, amid_tuplets=amid, bound=min(reading.cost - 3, 4))[0] if reading.cost > 4 else reading
        bar.forget()
        astray = not certain and free.length != metre.length and free.length in _LENGTHS
        if astray and fitted:
            strays.append((timed, free.length))
            if Counter(length for _, length in strays).most_common(1)[0][1] >= _STRAY_RUN:
                return
        else:
            yield from (*(stray for stray, _ in strays), timed)
            strays, fitted = [], fitted or not astray
    yield from (stray for stray, _ in strays)


def _halves_of_one(first: _Bar, second: _Bar, length: Fraction) -> bool:
    """Hymnals break a bar over two lines, so that each line holds a line of the verse."""
    own = first.read(None, bound=3)[0].length
    return 0 < own < length and own + second.read(None, bound=3)[0].length == length


_LENGTHS = {metre.length for metre, rarity in METRES.items() if rarity <= 2}


def _choose(bars: list[_Bar], previous: Metre | None) -> tuple[Metre, bool]:
    """The metre that best explains the opening bars, and whether it is the printed one."""
    sample = [bar for bar in bars[: 3 * _SAMPLE] if any(event.heads for event in bar.slot.seen.events)][:_SAMPLE]
    printed = bars[0].slot.metres
    if printed:
        best = min(printed, key=printed.__getitem__)
        fits = [bar.read(best.length, bound=5)[0].cost < 5 for bar in sample[:4]]
        if 2 * sum(fits) > len(fits) or not fits:
            return best, True
    free = [reading for bar in sample if (reading := bar.read(None, bound=_WORST_BAR)[0]).placed]
    candidates: dict[Metre, float] = {}
    for length, _ in Counter(reading.length for reading in free).most_common(3):
        for own in (length, length * 2 / 3):  # a bar of unmarked triplets looks half as long again
            if metre := _name(own, free if own == length else []):
                candidates[metre] = METRES[metre] + (_UNPRINTED if printed else 3 * bool(previous))
    if previous:
        candidates = {m: cost for m, cost in candidates.items() if m.length != previous.length}
        candidates[previous] = 6.0 * bool(printed)
    candidates |= printed
    best, least = Metre(4, 4), math.inf
    for metre, prior in sorted(candidates.items(), key=lambda item: item[1]):
        if (cost := prior + _sample_cost(sample, metre.length, least - prior)) < least:
            best, least = metre, cost
    return best, best in printed


def _sample_cost(sample: list[_Bar], length: Fraction, bound: float) -> float:
    total, amid = 0.0, False
    for bar in sample:
        if total >= bound:
            break
        reading = bar.read(length, amid_tuplets=amid, bound=_WORST_BAR)[0]
        amid = any(placed.tuplet for placed in reading.placed)
        total += min(reading.cost, _WORST_BAR)
    return total


def _name(length: Fraction, readings: list[Reading]) -> Metre | None:
    """The usual signature for bars of this length: compound if the beams and long notes fall that way."""
    options = sorted((m for m in METRES if m.length == length), key=lambda m: (METRES[m], m.unit != 4, m.unit))
    if not options:
        return None
    compound = next((m for m in options if m.beats in (6, 9, 12)), None)
    if compound and not METRES[compound]:
        beat, half = length / compound.beats * 3, length / options[0].beats
        starts = [p.onset for r in readings for p in r.placed if not p.event.beamed_from]
        if sum(t % beat == 0 for t in starts) > sum(t % half == 0 for t in starts):
            return compound
    return options[0]
