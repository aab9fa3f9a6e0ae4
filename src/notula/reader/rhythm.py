"""Stage 6a: the cheapest reading of one bar's rhythm.

Events are taken from left to right. Each either joins the latest column or starts where some voice
ends, with one of its likely values, perhaps opening a tuplet. Costs are roughly negative log odds.
The search is best-first, with a bounded number of states for each event, so a clean bar takes one
pass and no bar takes long.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from notula.notation.music import Tuplet, written_length
from notula.reader.columns import column_spans, gap_costs, misaligned
from notula.reader.records import Event, TupletMark, Value
from notula.reader.tuplets import openings

ENTER = 1.3  # a voice begins after the bar does
LEAVE = 1.2  # or stops before its end
HOLE = 1.5  # one staff of a keyboard part falls silent without a rest
LONE_HOLE = 3.0  # the only staff of a part does
EXTRA_VOICE = 0.5
SAME_STEM = 2.0  # two voices on a staff sound at once with their stems the same way
CROSSING = 1.2  # a voice changes staff without a beam
INTERLEAVED = 0.6  # a beam waits while another voice plays, as when two hands or strings alternate
BROKEN_BEAM = 5.0
BACKWARDS = 5.0  # a note stands to the right of one that sounds later
FIRST_UNMARKED = 3.0  # the first tuplet without a number; a passage of them pays only once
OVERRUN = 5.0
SHORT = 6.0
LAST_RESORT = 10.0

_GRID = 32  # ticks in a quarter note, before tuplets
_WORK = 700  # states that a bar may take, shared among its events

Window = tuple[int, int, int, int, int]  # start, end, actual, normal, mark (or -1)


class _Voice(NamedTuple):
    end: int
    staff: int
    stem: str | None
    window: Window | None
    awaits: int  # the event that its open beam leads to, or -1
    last: int


class _Step(NamedTuple):
    before: "_Step | None"
    event: int
    onset: int
    length: int
    value: Value
    window: Window | None
    follows: int


class _State(NamedTuple):
    cost: float
    now: int
    anchor: int  # the event that gives the latest column its place
    voices: tuple[_Voice, ...]
    used: int  # a bit for each tuplet mark, after one that says an unmarked tuplet was paid for
    step: _Step | None


class Placed(NamedTuple):
    event: Event
    onset: Fraction
    duration: Fraction
    value: Value
    tuplet: Tuplet | None
    mark: TupletMark | None
    follows: Event | None


@dataclass
class Reading:
    cost: float
    length: Fraction
    placed: list[Placed]


class BarSearch:
    def __init__(self, events: list[Event], marks: list[TupletMark], parts: list[int]) -> None:
        """`parts` gives each staff's part."""
        self.events, self.marks, self.parts = events, marks, parts
        self.index = {event: i for i, event in enumerate(events)}
        found = openings(events, marks)
        self.ticks = 2 * _GRID * math.lcm(3, *(o.actual for own in found for o in own))
        self.plain = self.ticks // _GRID  # a time that is not a multiple of this lies inside a tuplet
        self.openings = [[(o, int(o.unit * o.normal * self.ticks)) for o in own] for own in found]
        self.lengths = [
            [int(written_length(v.name, v.dots) * self.ticks) // (1 + (e.tremolo == "between")) for v in e.values]
            for e in events
        ]
        self.holes = [LONE_HOLE if parts.count(part) == 1 else HOLE for part in parts]
        self.spans = column_spans(events)
        self.gaps = gap_costs(events)
        self.inviting = [any(o.mark is None and o.cost < 0.5 for o in own) for own in found]
        self.due: list[list[tuple[int, float]]] = [[] for _ in events]
        for m, mark in enumerate(marks):
            starts = [i for i, own in enumerate(found) if any(o.mark == m for o in own)]
            if starts and mark.odds > 0:
                self.due[starts[-1]].append((2 << m, min(1.5 + mark.odds, 6.0)))
        self.tails = self._tails()

    def _tails(self) -> list[int]:
        """For each event, the time from it to the barline if its staff has no more gaps."""
        tails = [0] * len(self.events)
        for i, event in reversed(list(enumerate(self.events))):
            later = (
                j
                for j, e in enumerate(self.events[i:], i)
                if e.staff == event.staff and e.x > event.x + 1 and e.drop_cost > 0
            )
            tails[i] = self.lengths[i][0] + next((tails[j] for j in later), 0)
        return tails

    def solve(
        self, metre: Fraction | None, *, may_be_short: bool, amid_tuplets: bool, bound: float = math.inf
    ) -> Reading:
        """Without a metre, the bar is as long as its voices agree. Past `bound` the search gives up."""
        self.limit = int(metre * self.ticks) if metre else 0
        self.short = 1.5 if may_be_short else SHORT if len({e.staff for e in self.events}) == 1 else SHORT - 1
        # That a bar needs unmarked triplets shows only at its end, too late for a narrow search.
        # So one search shuns them, and another takes every likely one.
        fee = FIRST_UNMARKED / (3 if amid_tuplets else 1)
        best = Reading(bound, Fraction(0), [])
        for eager in ((True, False) if amid_tuplets else (False, True)) if any(self.inviting) else (False,):
            self.eager, self.unmarked = eager, 0.2 if eager else fee
            found = self._search(fee if eager else 0.0, best.cost)
            best = found or best
        return best

    def _search(self, fee: float, bound: float) -> Reading | None:
        total = len(self.events)
        width = max(3, min(40, _WORK // total // (1 if self.limit else 4)))  # without a metre, a rough answer serves
        order = count()
        # An entry with a time is a state whose next event is yet to be placed there.
        queue: list[tuple[float, int, int, _State, tuple[int, float] | None]] = [
            (fee, 0, 0, _State(fee, 0, -1, (), 0, None), None)
        ]
        seen: list[set[object]] = [set() for _ in range(total + 1)]
        at_time: Counter[tuple[int, int]] = Counter()
        while queue:
            cost, depth, _, state, trial = heapq.heappop(queue)
            i = -depth
            if cost >= bound:
                return None
            if i == total:
                return self._reading(state, cost)
            if len(seen[i + 1]) >= width:
                continue
            if trial:
                successors = self._place(state, i, *trial)
            else:
                key = state.now, state.used, frozenset([voice[:4] for voice in state.voices])
                # Variants of one timeline must not crowd out the others.
                if len(seen[i]) >= width or key in seen[i] or at_time[i, state.now] > width // 3:
                    continue
                at_time[i, state.now] += 1
                seen[i].add(key)
                surcharge = max(-self.events[i].drop_cost, 0)
                for time, price in self._times(state, i):
                    least = max(cost, state.cost + price + surcharge)
                    heapq.heappush(queue, (least, depth, next(order), state, (time, price + surcharge)))
                successors = self._dropped(state, i)
            for new in successors:
                for bit, penalty in self.due[i]:
                    if not new.used & bit:
                        new = new._replace(cost=new.cost + penalty)
                owed = self._closing(new) if i + 1 == total else self._silences(new.voices, new.now)
                heapq.heappush(queue, (new.cost + owed, depth - 1, next(order), new, None))
        return None

    def _silences(self, voices: tuple[_Voice, ...], time: int) -> float:
        """What the voices that have stopped before this time will have to pay."""
        stopped = [voice.staff for voice in voices if voice.end < time and voice.awaits < 0]
        if not stopped:
            return 0.0
        silent = set(stopped) - {voice.staff for voice in voices if voice.end >= time}
        return LEAVE * len(stopped) + sum(self.holes[staff] for staff in silent)

    def _closing(self, state: _State) -> float:
        end = max((voice.end for voice in state.voices), default=0)
        unfinished = sum(3.0 for voice in state.voices if voice.window and voice.end < voice.window[1])
        if end < self.limit:
            # A pickup is rarely nearly the whole bar.
            return unfinished + self.short + 2 * (4 * end > 3 * self.limit) + self._silences(state.voices, end)
        return unfinished + self._silences(state.voices, self.limit or end)

    def _times(self, state: _State, i: int) -> Iterator[tuple[int, float]]:
        """Onsets worth trying for an event, each with the cost of its place on the page."""
        now, event = state.now, self.events[i]
        if state.anchor < 0:
            yield 0, 0.0
            return
        anchor = self.events[state.anchor]
        apart = event.x - anchor.x
        slack = self.spans[i][0] - self.spans[state.anchor][1]
        yield now, min(misaligned(apart), 0.3 * apart + misaligned(slack))
        crowded = 5 * max(0.0, 1.2 - (self.spans[i][1] - self.spans[state.anchor][0])) + max(0.0, 1.2 - apart)
        part = self.parts[event.staff]
        ends = {voice.end for voice in state.voices if self.parts[voice.staff] == part and voice.end != now}
        later = sorted({voice.end for voice in state.voices if voice.end > now})
        for time in ends.union(later[:1]):
            if time > now:
                yield time, crowded * (0.4 if (time - now) % self.plain else 1)
            elif apart < 3:
                yield time, BACKWARDS + 3 * apart + 4 * (now - time) / self.ticks
        if now and not any(self.parts[voice.staff] == part for voice in state.voices):
            yield 0, BACKWARDS + apart  # older editions centre a long note in its bar
        fitted = self.limit - self.tails[i]
        if fitted > now and fitted not in later and not fitted % self.plain:
            yield fitted, crowded + self.gaps[i]
        # There is always room after everything else.
        yield max((max(v.end, v.window[1]) if v.window else v.end for v in state.voices), default=0), LAST_RESORT

    def _dropped(self, state: _State, i: int) -> Iterator[_State]:
        if (cost := self.events[i].drop_cost) < 7:
            voices = tuple(v._replace(awaits=-1) if v.awaits == i else v for v in state.voices)
            yield state._replace(cost=state.cost + max(cost, 0), voices=voices)

    def _voice_for(self, voices: tuple[_Voice, ...], i: int, time: int) -> tuple[_Voice | None, float]:
        """The voice that an event at this time most likely continues, or None for a new one, and the cost."""
        event = self.events[i]
        staff, part = event.staff, self.parts[event.staff]
        own = [voice for voice in voices if voice.staff == staff]
        hole = self.holes[staff] if time and all(voice.end < time for voice in own) else 0.0
        sounding = [self.events[voice.last].stem for voice in own if voice.end > time]
        clash = SAME_STEM / (4 if event.beamed_from else 1) if event.stem and event.stem in sounding else 0.0
        beamed = any(voice.awaits == i for voice in voices)
        best: _Voice | None = None
        least = price = (ENTER + hole if time else 0) + EXTRA_VOICE * len(sounding) + BROKEN_BEAM * beamed
        for voice in voices:
            if voice.end > time or self.parts[voice.staff] != part:
                continue
            cost = 0.0 if voice.end == time else LEAVE + ENTER + hole
            if voice.awaits == i and cost and any(v.end == time and self.parts[v.staff] == part for v in voices):
                cost = INTERLEAVED
            elif voice.awaits != i:
                cost += BROKEN_BEAM * beamed + CROSSING * (voice.staff != staff)
                if voice.awaits >= 0 and (event.heads or self.events[voice.awaits].x < event.x + 0.8):
                    cost += BROKEN_BEAM
                if len(own) > 1:
                    cost += self._turn(voice, event)
            # Taking up a voice again settles what it owed for stopping.
            rank = cost - (LEAVE + 0.01) * (voice.end < time and voice.awaits < 0)
            rank -= 0.6 * (voice.awaits >= 0 and voice.end == time)  # a rest under a beam is that voice's
            if rank < least:
                best, least, price = voice, rank, cost
        return best, price + clash

    def _turn(self, voice: _Voice, event: Event) -> float:
        """Where a staff has several voices, each keeps its stem direction and its side of the staff."""
        if voice.stem and event.stem:
            return 0.6 * (voice.stem != event.stem)
        last = self.events[voice.last]
        return min(0.55, 0.06 * abs(last.top + last.bottom - event.top - event.bottom) / 2)

    def _place(self, state: _State, i: int, time: int, cost: float) -> Iterator[_State]:
        event = self.events[i]
        voice, joining = self._voice_for(state.voices, i, time)
        cost += state.cost + joining
        others = tuple(other for other in state.voices if other is not voice)
        awaits = self.index.get(event.beamed_to, -1) if event.beamed_to else -1
        if voice and not event.heads:
            awaits = voice.awaits
        stem = event.stem or (voice.stem if voice and not event.heads else None)
        loose = state.anchor >= 0 and self.spans[state.anchor][0] < self.spans[state.anchor][1]
        anchor = i if time > state.now or state.anchor < 0 or (loose and time == state.now) else state.anchor
        for window, extra, used in self._windows(state, voice, i, time):
            for value, length in zip(event.values, self.lengths[i], strict=True):
                if window:
                    length = length * window[3] // window[2]
                    if time + length > window[1] or event.tremolo == "between":
                        continue
                elif length % self.plain:
                    length *= 2
                total = cost + extra + value.cost
                if self.limit and time + length > self.limit:
                    total += OVERRUN if time < self.limit or voice is None or voice.end <= self.limit else 2.5
                step = _Step(state.step, i, time, length, value, window, voice.last if voice else -1)
                still_open = window if window and time + length < window[1] else None
                new = _Voice(time + length, event.staff, stem, still_open, awaits, i)
                yield _State(total, max(time, state.now), anchor, (*others, new), used, step)

    def _windows(
        self, state: _State, voice: _Voice | None, i: int, time: int
    ) -> Iterator[tuple[Window | None, float, int]]:
        """The tuplets that an event at this time may lie in (None for none), with costs and marks used."""
        if voice and voice.window and time < voice.window[1]:
            if self._on_grid(voice.window, time):
                yield voice.window, 0.0, state.used
            return
        broken = 3.0 if voice and voice.window else 0.0
        if time % self.plain:
            # A voice may join in the middle of another's tuplet.
            for start, end, actual, normal, _ in {v.window for v in state.voices if v.window}:
                window = start, end, actual, normal, -1
                free = not voice or max(voice.end, voice.window[1] if voice.window else 0) <= start
                if free and start < time < end and self._on_grid(window, time):
                    yield window, broken + 1.0, state.used
            return
        yield None, broken + 0.8 * (self.eager and self.inviting[i]), state.used
        for opening, span in self.openings[i]:
            cost = broken + opening.cost + (2.0 if time % (span // opening.normal) else 0.7 if time % span else 0)
            if opening.mark is None:
                window = time, time + span, opening.actual, opening.normal, -1
                yield window, cost + (0.2 if state.used else self.unmarked), state.used | 1
            elif not state.used & (bit := 2 << opening.mark):
                yield (time, time + span, opening.actual, opening.normal, opening.mark), cost, state.used | bit

    def _on_grid(self, window: Window, time: int) -> bool:
        return (time - window[0]) * window[2] % (window[3] * self.plain) == 0

    def _reading(self, state: _State, cost: float) -> Reading:
        placed, step, end = [], state.step, 0
        while step:
            tuplet, mark = None, None
            if step.window:
                start, stop, actual, normal, marked = step.window
                mark = self.marks[marked] if marked >= 0 else None
                tuplet = Tuplet(actual, normal, Fraction(start, self.ticks), Fraction(stop, self.ticks), bool(mark))
            end = max(end, step.window[1] if step.window else step.onset + step.length)
            times = Fraction(step.onset, self.ticks), Fraction(step.length, self.ticks)
            follows = self.events[step.follows] if step.follows >= 0 else None
            placed.append(Placed(self.events[step.event], *times, step.value, tuplet, mark, follows))
            step = step.before
        return Reading(cost, Fraction(end, self.ticks), placed[::-1])
