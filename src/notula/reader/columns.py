"""What an event's place across the bar says about its time."""

import itertools
from statistics import median

from notula.reader.records import Event


def misaligned(distance: float) -> float:
    """The cost of two events this far apart sounding together."""
    return max(0.0, min(4 * (distance - 0.4), 2.0 + 1.5 * distance))


def column_spans(events: list[Event]) -> list[tuple[float, float]]:
    """The range of columns that each event may belong to: voices that would collide are set side by side."""
    spans = [(event.x, event.x) for event in events]
    for i, a in enumerate(events):
        for j in range(i + 1, len(events)):
            b = events[j]
            if b.x - a.x > 2.2 + 0.9 * a.values[0].dots + 1.2 * any(head.accidental for head in b.heads):
                break
            if a.staff == b.staff and a.beamed_to is not b and min(a.drop_cost, b.drop_cost) > 0 and _collide(a, b):
                spans[i], spans[j] = (spans[i][0], b.x), (min(spans[j][0], a.x), spans[j][1])
    return spans


def _collide(a: Event, b: Event) -> bool:
    if not (a.heads and b.heads) and b.x - a.x > 1.3:
        return False
    if a.stem and a.stem == b.stem and b.x - a.x > 1.6:
        return False
    return max(a.top - b.bottom, b.top - a.bottom) < 1.1


def gap_costs(events: list[Event]) -> list[float]:
    """The cost of an unwritten silence before each event: less where the engraver left room for one."""
    steps = [b.x - a.x for a, b in itertools.pairwise(events)]
    usual = median([step for step in steps if step > 1] or [3])
    return [3.0 - 2.0 * min(max(step / usual - 1, 0), 1.5) for step in (0, *steps)]
