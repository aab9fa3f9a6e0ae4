"""Which voice an event goes on from, once the search has picked its time."""

from notula.reader.interpret.rhythm import costs
from notula.reader.interpret.rhythm.bar import BarContent
from notula.reader.interpret.rhythm.states import NONE, Voice
from notula.reader.record import SeenEvent

_SAME_COLUMN = 0.8
# These only rank the voices, and are not paid.
_TAKEN_UP = costs.LEAVE + 0.01  # taking up a voice again settles what it owed for stopping
_UNDER_ITS_BEAM = 0.6  # a rest under a beam is that voice's


class VoiceChoice:
    def __init__(self, bar: BarContent) -> None:
        self.events, self.parts = bar.events, bar.parts
        index = {event: i for i, event in enumerate(bar.events)}
        after, before = bar.beams.after, bar.beams.before
        self.beamed_to = [index.get(after[event], NONE) if event in after else NONE for event in bar.events]
        self._same_stem = [costs.SAME_STEM_UNDER_A_BEAM if event in before else costs.SAME_STEM for event in bar.events]
        self._holes = [costs.LONE_HOLE if bar.parts.count(part) == 1 else costs.HOLE for part in bar.parts]

    def stopping_cost(self, voices: tuple[Voice, ...], time: int) -> float:
        cost, stopped, sounding = 0.0, 0, 0  # the last two have a bit for each staff
        for voice in voices:
            if voice.end >= time:
                sounding |= 1 << voice.staff
            elif voice.awaits == NONE:
                stopped |= 1 << voice.staff
                cost += costs.LEAVE
        if silent := stopped & ~sounding:
            cost += sum([hole for staff, hole in enumerate(self._holes) if silent >> staff & 1])
        return cost

    def choose(self, voices: tuple[Voice, ...], i: int, time: int) -> tuple[Voice | None, float]:
        """The voice that the event most likely continues, or None for a new one, and the cost."""
        event = self.events[i]
        part = self.parts[event.staff]
        in_part, sounding_stems, on_staff = [], [], 0
        hole, unbeamed = self._holes[event.staff] if time else 0.0, 0.0
        for voice in voices:
            if voice.awaits == i:
                unbeamed = costs.BROKEN_BEAM
            if self.parts[voice.staff] == part:
                in_part.append(voice)
            if voice.staff == event.staff:
                on_staff += 1
                if voice.end >= time:
                    hole = 0.0
                if voice.end > time:
                    sounding_stems.append(self.events[voice.last].stem)

        chosen = None
        best_rank = price = (costs.ENTER + hole if time else 0) + costs.EXTRA_VOICE * len(sounding_stems) + unbeamed
        for voice in in_part:
            if voice.end > time:
                continue
            cost = 0.0 if voice.end == time else costs.LEAVE + costs.ENTER + hole
            if voice.awaits != i:
                cost = self._without_a_beam(cost, unbeamed, voice, event, shares_staff=on_staff > 1)
            elif cost and any(other.end == time for other in in_part):
                cost = costs.INTERLEAVED
            rank = cost
            if voice.awaits == NONE and voice.end < time:
                rank -= _TAKEN_UP
            elif voice.awaits != NONE and voice.end == time:
                rank -= _UNDER_ITS_BEAM
            if rank < best_rank:
                chosen, best_rank, price = voice, rank, cost
        return chosen, price + self._same_stem[i] if event.stem and event.stem in sounding_stems else price

    def _without_a_beam(
        self, cost: float, unbeamed: float, voice: Voice, event: SeenEvent, shares_staff: bool
    ) -> float:
        """Adds to `cost` what it takes to go on from a voice whose beam does not lead to the event."""
        cost += unbeamed + costs.CROSSING * (voice.staff != event.staff)
        if voice.awaits != NONE and (event.heads or self.events[voice.awaits].x < event.x + _SAME_COLUMN):
            cost += costs.BROKEN_BEAM
        if not shares_staff:
            return cost
        # Where a staff has several voices, each keeps its stem direction and its side of the staff.
        if voice.stem and event.stem:
            return cost + costs.TURNED_STEM * (voice.stem != event.stem)
        last = self.events[voice.last]
        return cost + min(costs.LONGEST_LEAP, costs.LEAP * abs(last.top + last.bottom - event.top - event.bottom) / 2)
