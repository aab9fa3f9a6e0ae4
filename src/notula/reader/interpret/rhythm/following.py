"""Move the events that a person has said are to follow others.

The search goes by columns, so it would hide a changed value behind a gap or a second voice. This comes after it, and
so leaves the other hand and the other parts where they are printed.
"""

from fractions import Fraction

from notula.reader.interpret.rhythm.bar import Placed, Rhythm
from notula.reader.record import SeenEvent

_SAME_COLUMN = 0.8  # staff spaces


def with_followers_moved(rhythm: Rhythm) -> Rhythm:
    if all(own.event.settings.follows is None for own in rhythm.placed):
        return rhythm
    found = {own.event.id: own for own in rhythm.placed}
    moved: dict[int, Placed] = {}
    for own in rhythm.placed:
        leader = None if own.event.settings.follows is None else moved.get(own.event.settings.follows)
        before = found.get(own.follows.id) if own.follows else None
        if before and before.event.id not in moved:
            before = None
        if before and own.tuplet and before.tuplet == own.tuplet:  # a tuplet moves as a whole
            moved[own.event.id] = _shifted(own, moved[before.event.id].onset - before.onset)
        elif leader:
            leader = moved[_last_in_line(leader.event, own, found).id]
            shift = _end(leader) - (own.tuplet.start if own.tuplet else own.onset)
            waits = shift < 0 and own.event.settings.voice and _anything_between(leader.event, own.event, rhythm)
            moved[own.event.id] = own if waits else _shifted(own, shift)._replace(follows=leader.event)
        else:
            moved[own.event.id] = own
    placed = list(moved.values())
    return Rhythm(rhythm.cost, max(map(_end, placed)), placed)


def _end(own: Placed) -> Fraction:
    return own.tuplet.end if own.tuplet else own.onset + own.duration


def _shifted(own: Placed, by: Fraction) -> Placed:
    tuplet = own.tuplet._replace(start=own.tuplet.start + by, end=own.tuplet.end + by) if own.tuplet else None
    return own._replace(onset=own.onset + by, tuplet=tuplet)


def _last_in_line(leader: SeenEvent, own: Placed, found: dict[int, Placed]) -> SeenEvent:
    """The leader, or the last of the events with which the search has filled the time between the two."""
    step = own
    while step.follows and (before := found.get(step.follows.id)) and before.onset + before.duration == step.onset:
        if before.event is leader:
            return own.follows or leader
        step = before
    return leader


def _anything_between(first: SeenEvent, second: SeenEvent, rhythm: Rhythm) -> bool:
    """A voice may then be silent while another on its staff goes on."""
    others = (own.event for own in rhythm.placed if own.event.staff == second.staff)
    return any(first.x + _SAME_COLUMN < other.x < second.x - _SAME_COLUMN for other in others)
