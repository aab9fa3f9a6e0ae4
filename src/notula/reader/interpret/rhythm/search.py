"""The cheapest reading of one bar's rhythm.

Events are taken from left to right. Each either joins the latest column or starts where some voice ends, with one of
its likely values, perhaps opening a tuplet. The search is best-first, with a bounded number of states for each event,
so a clean bar takes one pass and no bar takes long.

Times are whole numbers of ticks here, and events are known by their places in the bar's list.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from notula.notation.music import Tuplet
from notula.reader.interpret.rhythm import costs
from notula.reader.interpret.rhythm.bar import BarContent, Demands, Placed, Rhythm
from notula.reader.interpret.rhythm.columns import HEAD_WIDTH, column_ranges, misaligned, silence_costs
from notula.reader.interpret.rhythm.states import NONE, UNMARKED_BIT, State, Step, TupletSpan, Voice, number_bit
from notula.reader.interpret.rhythm.tuplets import QUARTER, find_openings, whole_length
from notula.reader.interpret.rhythm.voice_choice import VoiceChoice
from notula.reader.record import SeenEvent

_GRID = 32  # plain times are whole 128ths, so a quarter note has this many
_WORK = 700  # states that a bar may take, shared among its events
_ROUGH_WORK = _WORK // 4  # without a length to fit, a rough answer serves
_NARROWEST, _WIDEST = 3, 40  # states for one event
_NEVER_DROPPED = 7.0  # a drop cost
_NEXT_COLUMN = 1.0  # staff spaces
_FARTHEST_BACKWARDS = 3.0


class Onset(NamedTuple):
    """A time worth trying for an event, with the cost of its place on the page."""

    time: int
    cost: float


class BarSearch:
    def __init__(self, bar: BarContent) -> None:
        self.bar, self.events, self.parts = bar, bar.events, bar.parts
        self.openings = find_openings(bar)
        # Twice as fine as needed, since the notes of a tremolo last half their value.
        self.quarter = 2 * _GRID * math.lcm(3, *(opening.actual for own in self.openings for opening in own))
        self.plain = self.quarter // _GRID  # a time that is not a multiple of this lies inside a tuplet
        self.lengths = [self._lengths(event) for event in bar.events]
        self.drop_costs = [event.drop_cost for event in bar.events]
        self.columns = column_ranges(bar.events, bar.beams)
        self.silences = silence_costs(bar.events)
        self.voices = VoiceChoice(bar)
        self.invites_tuplet = [
            any(opening.number is None and opening.cost < costs.LIKELY_TUPLET for opening in own)
            for own in self.openings
        ]
        self.numbers_due = self._numbers_due()
        self.tails = self._tails()

    def _lengths(self, event: SeenEvent) -> list[int]:
        share = 2 if event.tremolo == "between" else 1
        return [whole_length(value.name, value.dots) * self.quarter // QUARTER // share for value in event.values]

    def _numbers_due(self) -> list[list[tuple[int, float]]]:
        """For each event, the tuplet numbers that no later one can use: their bits, and the cost of leaving them."""
        due: list[list[tuple[int, float]]] = [[] for _ in self.events]
        for index, number in enumerate(self.bar.numbers):
            users = [i for i, own in enumerate(self.openings) if any(opening.number == index for opening in own)]
            if users and number.odds > 0:
                cost = min(costs.UNUSED_NUMBER + number.odds, costs.CLEAREST_UNUSED_NUMBER)
                due[users[-1]].append((number_bit(index), cost))
        return due

    def _tails(self) -> list[int]:
        """For each event, the time from it to the barline if its staff has no more gaps."""
        tails = [0] * len(self.events)
        for i in reversed(range(len(self.events))):
            event, tails[i] = self.events[i], self.lengths[i][0]
            for j in range(i + 1, len(self.events)):
                later = self.events[j]
                if later.staff == event.staff and later.x > event.x + _NEXT_COLUMN and self.drop_costs[j] > 0:
                    tails[i] += tails[j]
                    break
        return tails

    def solve(self, demands: Demands, bound: float = math.inf) -> Rhythm:
        """The reading is empty if none costs less than `bound`."""
        self.bar_end = int(demands.length * self.quarter) if demands.length else 0
        one_staff = len({event.staff for event in self.events}) == 1
        full_bar_short = costs.SHORT if one_staff else costs.SHORT_ON_SEVERAL_STAVES
        self.short_cost = costs.PICKUP if demands.may_be_short else full_bar_short
        # That a bar needs unmarked triplets shows only at its end, too late for a narrow search.
        # So one search shuns them, and an eager one pays their fee at the start and takes every likely one.
        fee = costs.FIRST_UNMARKED_AMID_TUPLETS if demands.amid_tuplets else costs.FIRST_UNMARKED
        manners = [demands.amid_tuplets, not demands.amid_tuplets] if any(self.invites_tuplet) else [False]
        best = Rhythm.empty(bound)
        for eager in manners:
            self.eager, self.first_unmarked = eager, costs.NEXT_UNMARKED if eager else fee
            best = self._search(fee if eager else 0.0, best.cost) or best
        return best

    def _search(self, fee: float, bound: float) -> Rhythm | None:
        total = len(self.events)
        width = max(_NARROWEST, min(_WIDEST, (_WORK if self.bar_end else _ROUGH_WORK) // total))
        order = count()
        # The least that a state will cost; how many events it has, negated so that the further comes first; a tie
        # breaker; the state; and, once that has been expanded, an onset at which its next event is yet to be placed.
        queue: list[tuple[float, int, int, State, Onset | None]] = [(fee, 0, 0, State(fee), None)]
        expanded: list[set[object]] = [set() for _ in range(total + 1)]
        at_time: Counter[tuple[int, int]] = Counter()
        while queue:
            least, depth, _, state, onset = heapq.heappop(queue)
            i = -depth
            if least >= bound:
                return None
            if i == total:
                return self._rhythm(state, least)
            if len(expanded[i + 1]) >= width:
                continue
            if onset:
                successors = self._placed(state, i, onset)
            else:
                # Variants of one timeline must not crowd out the others.
                crowded = len(expanded[i]) >= width or at_time[i, state.now] > width // 3
                if crowded or (outlook := state.outlook()) in expanded[i]:
                    continue
                at_time[i, state.now] += 1
                expanded[i].add(outlook)
                for own in self._priced_onsets(state, i):
                    if (cost := state.cost + own.cost) < bound:
                        heapq.heappush(queue, (max(least, cost), depth, next(order), state, own))
                successors = self._dropped(state, i)
            for new in successors:
                for bit, cost in self.numbers_due[i]:
                    if not new.paid & bit:
                        new.cost += cost
                if new.cost < bound:
                    owed = self.closing_cost(new) if i + 1 == total else self.stopping_cost(new.voices, new.now)
                    heapq.heappush(queue, (new.cost + owed, depth - 1, next(order), new, None))
        return None

    def stopping_cost(self, voices: tuple[Voice, ...], time: int) -> float:
        """What the voices that have stopped before this time will have to pay."""
        return self.voices.stopping_cost(voices, time)

    def closing_cost(self, state: State) -> float:
        end = max((voice.end for voice in state.voices), default=0)
        cost = costs.UNFINISHED_TUPLET * sum(voice.end < voice.tuplet.end for voice in state.voices if voice.tuplet)
        if end < self.bar_end:
            nearly_full = 4 * end > 3 * self.bar_end
            return cost + self.short_cost + costs.LONG_PICKUP * nearly_full + self.stopping_cost(state.voices, end)
        return cost + self.stopping_cost(state.voices, self.bar_end or end)

    def _priced_onsets(self, state: State, i: int) -> list[Onset]:
        if state.column == NONE:
            onsets = [Onset(0, 0.0)]
        else:
            after_all = max([0, *[voice.busy_until for voice in state.voices]])
            onsets = [*self.onsets(state, i), Onset(after_all, costs.LAST_RESORT)]
        if (doubt := -self.drop_costs[i]) > 0:  # it looks like a grace note, or like nothing
            return [Onset(time, cost + doubt) for time, cost in onsets]
        return onsets

    def onsets(self, state: State, i: int) -> Iterator[Onset]:
        """For any event but the first."""
        now, part = state.now, self.parts[self.events[i].staff]
        own, column = self.columns[i], self.columns[state.column]
        apart = self.events[i].x - self.events[state.column].x
        yield Onset(now, min(misaligned(apart), costs.SET_ASIDE * apart + misaligned(own.left - column.right)))

        crowded = costs.CROWDED * max(0.0, HEAD_WIDTH - (own.right - column.left)) + max(0.0, HEAD_WIDTH - apart)
        own_ends = {voice.end for voice in state.voices if self.parts[voice.staff] == part and voice.end != now}
        later_ends = sorted({voice.end for voice in state.voices if voice.end > now})
        for time in own_ends.union(later_ends[:1]):
            if time > now:
                yield Onset(time, crowded * costs.CROWDED_IN_A_TUPLET if (time - now) % self.plain else crowded)
            elif apart < _FARTHEST_BACKWARDS:
                by_time = costs.BACKWARDS_A_QUARTER * (now - time) / self.quarter
                yield Onset(time, costs.BACKWARDS + costs.BACKWARDS_A_SPACE * apart + by_time)
        if now and not any(self.parts[voice.staff] == part for voice in state.voices):
            yield Onset(0, costs.BACKWARDS + apart)  # older editions centre a long note in its bar
        if (fitting := self.after_a_silence(state, i)) and fitting not in later_ends:
            yield Onset(fitting, crowded + self.silences[i])

    def after_a_silence(self, state: State, i: int) -> int | None:
        """The onset from which the rest of the event's staff would just fill the bar, if that is still to come."""
        time = self.bar_end - self.tails[i]
        return time if time > state.now and not time % self.plain else None

    def _dropped(self, state: State, i: int) -> Iterator[State]:
        if self.drop_costs[i] < _NEVER_DROPPED:
            voices = tuple(replace(voice, awaits=NONE) if voice.awaits == i else voice for voice in state.voices)
            yield State(
                state.cost + max(self.drop_costs[i], 0), state.now, state.column, voices, state.paid, state.step
            )

    def _placed(self, state: State, i: int, onset: Onset) -> Iterator[State]:
        """The states that follow from putting the event at this time: one for each value and tuplet."""
        event, time = self.events[i], onset.time
        voice, joining = self.voices.choose(state.voices, i, time)
        cost = onset.cost + (state.cost + joining)
        others = [other for other in state.voices if other is not voice]
        awaits, stem = self.voices.beamed_to[i], event.stem
        if voice and not event.heads:  # a rest leaves its voice's beam and stem as they are
            awaits, stem = voice.awaits, voice.stem
        now, column = max(time, state.now), self._column_after(state, i, time)
        for tuplet, tuplet_cost, paid in self._tuplets(state, voice, i, time):
            if event.settings.tuplet not in (None, tuplet.actual if tuplet else 0):
                tuplet_cost += costs.DEFIANCE
            for value, length in zip(event.values, self.lengths[i], strict=True):
                if tuplet:
                    length = length * tuplet.normal // tuplet.actual
                    if time + length > tuplet.end or event.tremolo == "between":
                        continue
                elif length % self.plain:  # too short to be half of a tremolo
                    length *= 2
                end, total = time + length, cost + tuplet_cost + value.cost
                if self.bar_end and end > self.bar_end:
                    total += self._overrun_cost(voice, time)
                step = Step(state.step, i, time, length, value, tuplet, voice.last if voice else NONE)
                new = Voice(end, event.staff, stem, tuplet if tuplet and end < tuplet.end else None, awaits, i)
                yield State(total, now, column, (*others, new), paid, step)

    def _column_after(self, state: State, i: int, time: int) -> int:
        if state.column == NONE or time > state.now:
            return i
        set_aside = self.columns[state.column].left < self.columns[state.column].right
        return i if set_aside and time == state.now else state.column

    def _overrun_cost(self, voice: Voice | None, time: int) -> float:
        already_over = voice is not None and time >= self.bar_end and voice.end > self.bar_end
        return costs.FURTHER_OVERRUN if already_over else costs.OVERRUN

    def _tuplets(
        self, state: State, voice: Voice | None, i: int, time: int
    ) -> Iterator[tuple[TupletSpan | None, float, int]]:
        """The tuplets that an event at this time may lie in, or None, each with its cost and what is then paid for."""
        running = voice.tuplet if voice else None
        if running and time < running.end:
            if running.has_time(time, self.plain):
                yield running, 0.0, state.paid
            return
        broken = costs.UNFINISHED_TUPLET if running else 0.0
        if time % self.plain:
            for other in {own.tuplet for own in state.voices if own.tuplet}:
                free = not voice or voice.busy_until <= other.start
                if free and other.start < time < other.end and other.has_time(time, self.plain):
                    yield other._replace(number=NONE), broken + costs.JOINED_TUPLET, state.paid
            return

        yield None, broken + costs.LIKELY_TUPLET_SHUNNED * (self.eager and self.invites_tuplet[i]), state.paid
        for actual, normal, unit, opening_cost, number in self.openings[i]:
            length = unit * normal * self.quarter // QUARTER
            offbeat = costs.OFF_ITS_UNIT if time % (length // normal) else costs.OFF_ITS_LENGTH * bool(time % length)
            cost = broken + opening_cost + offbeat
            if number is None:
                cost += costs.NEXT_UNMARKED if state.paid else self.first_unmarked
                yield TupletSpan(time, time + length, actual, normal, NONE), cost, state.paid | UNMARKED_BIT
            elif not state.paid & number_bit(number):
                yield TupletSpan(time, time + length, actual, normal, number), cost, state.paid | number_bit(number)

    def _rhythm(self, state: State, cost: float) -> Rhythm:
        steps = list(state.steps())[::-1]
        end = max((step.tuplet.end if step.tuplet else step.onset + step.length for step in steps), default=0)
        return Rhythm(cost, Fraction(end, self.quarter), [self._in_quarters(step) for step in steps])

    def _in_quarters(self, step: Step) -> Placed:
        tuplet, number = None, None
        if span := step.tuplet:
            number = None if span.number == NONE else self.bar.numbers[span.number]
            start, end = Fraction(span.start, self.quarter), Fraction(span.end, self.quarter)
            tuplet = Tuplet(span.actual, span.normal, start, end, marked=number is not None)
        onset, duration = Fraction(step.onset, self.quarter), Fraction(step.length, self.quarter)
        follows = None if step.follows == NONE else self.events[step.follows]
        return Placed(self.events[step.event], onset, duration, step.value, tuplet, number, follows)
