"""Early engravers spaced each staff by itself, so notes that sound together need not stand in one column."""

import math
from functools import cached_property

from notula.reader.interpret.rhythm import costs
from notula.reader.interpret.rhythm.bar import BarContent, Demands, Rhythm
from notula.reader.interpret.rhythm.search import BarSearch
from notula.reader.record import EventSettings


class PrintedSearch:
    """Reads a bar by its columns, and where that goes badly, staff by staff as well."""

    def __init__(self, bar: BarContent) -> None:
        self.bar, self.by_columns = bar, BarSearch(bar)

    def solve(self, demands: Demands, bound: float = math.inf) -> Rhythm:
        """The reading is empty if none costs less than `bound`."""
        rhythm = self.by_columns.solve(demands, bound)
        if demands.length and rhythm.cost > costs.LOOSE_COLUMNS and len(self._by_staff) > 1:
            may_be_short = demands.may_be_short and rhythm.length < demands.length
            return self._loosely(demands._replace(may_be_short=may_be_short), rhythm.cost) or rhythm
        return rhythm

    @cached_property
    def _by_staff(self) -> list[BarSearch]:
        """There are none if a beam joins two staves."""
        events, after = self.bar.events, self.bar.beams.after
        staves = sorted({event.staff for event in events if event.drop_cost > 0})
        if len(staves) == 1 or any(after[event].staff != event.staff for event in events if event in after):
            return []
        return [BarSearch(self.bar._replace(events=[own for own in events if own.staff == staff])) for staff in staves]

    def _loosely(self, demands: Demands, bound: float) -> Rhythm | None:
        """Only if all staves are equally long, and fill the bar unless it may be short."""
        whole = Rhythm.empty(costs.LOOSE_COLUMNS)
        corrected = any(event.settings != EventSettings() for event in self.bar.events)
        most = costs.LOOSE_CORRECTED_STAFF if corrected else costs.LOOSE_STAFF
        for search in self._by_staff:
            own = search.solve(demands, min(bound - whole.cost, most))
            fits = own.length == demands.length or (demands.may_be_short and bool(own.placed))
            if not fits or whole.length not in (0, own.length):
                return None
            whole = Rhythm(whole.cost + own.cost, own.length, whole.placed + own.placed)
        whole.placed.sort(key=lambda placed: placed.event.x)
        return whole
