"""The rhythm of a handwritten bar. A hand keeps no columns, so each staff is read alone and its voices may drift."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from notula.reader.records import Event, TupletMark
from notula.reader.rhythm import LAST_RESORT, BarSearch, Reading

_DRIFT = 0.3  # the cost of a staff space between notes that sound together
_CHORD = 1.2  # a note that is no farther than this from the last one probably sounds with it
_AHEAD = 0.6  # the cost of a quarter note by which another voice is written ahead


class _LooseSearch(BarSearch):
    def _silences(self, voices: Any, time: int) -> float:
        """A voice that lags has not stopped: its next note may just stand farther right."""
        return 0.25 * sum(voice.end < time and voice.awaits < 0 for voice in voices)

    def _closing(self, state: Any) -> float:
        end = max((voice.end for voice in state.voices), default=0)
        return super()._closing(state) + super()._silences(state.voices, min(end, self.limit or end))

    def _times(self, state: Any, i: int) -> Iterator[tuple[int, float]]:
        if state.anchor < 0:
            yield 0, 0.0
            return
        event, earlier, step = self.events[i], list[tuple[int, Event]](), state.step
        while step and len(earlier) < 8:
            earlier.append((step.onset, self.events[step.event]))
            step = step.before
        times = {0, state.now, *(voice.end for voice in state.voices)}
        for time in times:
            costs = [0.0]
            for onset, other in earlier:
                apart = event.x - other.x
                if time > onset:
                    costs.append(0.0 if other.beamed_to is event else 2.5 * max(0.0, _CHORD - apart))
                else:
                    # Notes of one height and stem are one voice, however close they stand.
                    level = max(event.top - other.bottom, other.top - event.bottom) < 0 and event.stem == other.stem
                    costs.append(_DRIFT * apart + _AHEAD * (onset - time) / self.ticks + 2.0 * level * (apart > 0.8))
            yield time, max(costs)
        fitted = self.limit - self.tails[i]
        if fitted > state.now and fitted not in times and not fitted % self.plain:
            yield fitted, self.gaps[i] + 2.0
        yield max((max(v.end, v.window[1]) if v.window else v.end for v in state.voices), default=0), LAST_RESORT


class StaffSearches(BarSearch):
    def __init__(self, events: list[Event], marks: list[TupletMark], parts: list[int]) -> None:
        def nearest(mark: TupletMark) -> int:
            return min(events, key=lambda e: abs(e.x - mark.x) + max(e.top - mark.y, mark.y - e.bottom, 0)).staff

        owners = [nearest(mark) for mark in marks]
        self.searches = []
        for staff in sorted({event.staff for event in events}):
            own = [mark for mark, owner in zip(marks, owners, strict=True) if owner == staff]
            self.searches.append(_LooseSearch([e for e in events if e.staff == staff], own, list(range(len(parts)))))

    def solve(
        self, metre: Fraction | None, *, may_be_short: bool, amid_tuplets: bool, bound: float = math.inf
    ) -> Reading:
        def read(length: Fraction | None, short: bool = False) -> list[Reading]:
            return [search.solve(length, may_be_short=short, amid_tuplets=amid_tuplets) for search in self.searches]

        def together(readings: list[Reading], extra: float = 0.0) -> Reading:
            placed = sorted((p for reading in readings for p in reading.placed), key=lambda p: p.event.x)
            cost = sum(reading.cost for reading in readings) / math.sqrt(len(readings)) + extra
            return Reading(cost, max(reading.length for reading in readings), placed)

        readings = read(metre, may_be_short)
        best = together(readings)
        lengths = Counter(reading.length for reading in readings if reading.length)
        if len(lengths) > 1 and (usual := lengths.most_common(1)[0][0]) != metre:
            # The staves must agree on a length: that of most of them, or the metre's.
            options = [together(read(usual), 0.0 if metre is None else 1.5 if may_be_short else 5.0)]
            best = min([*options, together(read(metre))] if metre else options, key=lambda reading: reading.cost)
        return best if best.cost < bound else Reading(bound, Fraction(0), [])
