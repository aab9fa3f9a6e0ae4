"""The rhythm of a handwritten bar. A hand keeps no columns, so each staff is read alone and its voices may drift."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from notula.reader.interpret.rhythm import costs
from notula.reader.interpret.rhythm.bar import BarContent, Demands, Rhythm, vertical_gap
from notula.reader.interpret.rhythm.columns import HEAD_WIDTH
from notula.reader.interpret.rhythm.search import BarSearch, Onset
from notula.reader.interpret.rhythm.states import NONE, State, Step, Voice
from notula.reader.record import SeenEvent, SeenTuplet

_RECENT_EVENTS = 8  # against which an onset is weighed
_SAME_COLUMN = 0.8
# Costs.
_LAGGING = 0.25  # a voice is behind; it has not stopped, since its next note may just stand farther right
_DRIFT = 0.3  # for each staff space between notes that sound together
_AHEAD = 0.6  # for each quarter note by which another voice is written ahead
_CROWDED = 2.5  # for each space that a later note lacks to stand clear
_ONE_VOICE_AT_ONCE = 2.0  # notes of one height and stem sound together
_SILENCE = 2.0  # more than in print, since a hand leaves no room for one


class _StaffSearch(BarSearch):
    def stopping_cost(self, voices: tuple[Voice, ...], time: int) -> float:
        return _LAGGING * sum(voice.end < time and voice.awaits == NONE for voice in voices)

    def closing_cost(self, state: State) -> float:
        end = max((voice.end for voice in state.voices), default=0)
        return super().closing_cost(state) + super().stopping_cost(state.voices, min(end, self.bar_end or end))

    def onsets(self, state: State, i: int) -> Iterator[Onset]:
        recent = list(islice(state.steps(), _RECENT_EVENTS))
        times = {0, state.now, *(voice.end for voice in state.voices)}
        for time in times:
            yield Onset(time, max([0.0, *(self._order_cost(step, self.events[i], time) for step in recent)]))
        if (later := self.after_a_silence(state, i)) and later not in times:
            yield Onset(later, self.silences[i] + _SILENCE)

    def _order_cost(self, earlier: Step, event: SeenEvent, time: int) -> float:
        """Of the event's having this time, given one that stands to its left."""
        other = self.events[earlier.event]
        apart = event.x - other.x
        if time > earlier.onset:
            return 0.0 if self.bar.beams.after.get(other) is event else _CROWDED * max(0.0, HEAD_WIDTH - apart)
        one_voice = vertical_gap(event, other) < 0 and event.stem == other.stem and apart > _SAME_COLUMN
        return _DRIFT * apart + _AHEAD * (earlier.onset - time) / self.quarter + _ONE_VOICE_AT_ONCE * one_voice


class HandwrittenSearch:
    def __init__(self, bar: BarContent) -> None:
        def nearest_staff(number: SeenTuplet) -> int:
            def distance(event: SeenEvent) -> float:
                return abs(event.x - number.x) + max(event.top - number.y, number.y - event.bottom, 0)

            return min(bar.events, key=distance).staff

        apart = list(range(len(bar.parts)))  # each staff as a part of its own
        self._searches = []
        for staff in sorted({event.staff for event in bar.events}):
            events = [event for event in bar.events if event.staff == staff]
            numbers = [number for number in bar.numbers if nearest_staff(number) == staff]
            self._searches.append(_StaffSearch(BarContent(events, bar.beams, numbers, apart)))

    def solve(self, demands: Demands, bound: float = math.inf) -> Rhythm:
        staves = self._each(demands)
        best = _together(staves)
        lengths = Counter(rhythm.length for rhythm in staves if rhythm.length)
        if len(lengths) > 1 and (usual := lengths.most_common(1)[0][0]) != demands.length:
            # The staves must agree on a length: that of most of them, or the metre's.
            exactly = demands._replace(may_be_short=False)
            best = _together(self._each(exactly._replace(length=usual)))
            if demands.length:
                best.cost += costs.PICKUP if demands.may_be_short else costs.SHORT_ON_SEVERAL_STAVES
                best = min(best, _together(self._each(exactly)), key=lambda rhythm: rhythm.cost)
        return best if best.cost < bound else Rhythm.empty(bound)

    def _each(self, demands: Demands) -> list[Rhythm]:
        return [search.solve(demands) for search in self._searches]


def _together(staves: list[Rhythm]) -> Rhythm:
    placed = sorted((own for rhythm in staves for own in rhythm.placed), key=lambda own: own.event.x)
    cost = sum(rhythm.cost for rhythm in staves) / math.sqrt(len(staves))  # their errors are not independent
    return Rhythm(cost, max(rhythm.length for rhythm in staves), placed)
