"""Corrections to which staves there are, and to which of them sound together as a system."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

from notula.corrections import actions
from notula.corrections.bars import join_bars, new_barline
from notula.corrections.edit import Edit, Focus
from notula.corrections.restaffing import gather, on_staves
from notula.errors import CorrectionError
from notula.reader.geometry import Area, Curve
from notula.reader.record import BarSettings, SeenBar, SeenStaff, SeenSystem

# In staff spaces.
_HALF_A_STAFF = 2.0
_USUAL_GAP = 11.0  # between the middles of two staves
_FARTHEST_UNREAD = 25.0  # from a staff to the one that was passed over beside it
_SAME_BARLINE = 3.0


def split_system(edit: Edit, change: actions.SplitSystem) -> Focus:
    place, count = edit.staff(change.staff), len(edit.system.staves)
    if place == 0:
        raise CorrectionError("that staff starts its system already")
    upper, lower = _part_of(edit, range(place)), _part_of(edit, range(place, count))
    lower = SeenSystem(edit.new_id(), lower.staves, [replace(bar, id=edit.new_id()) for bar in lower.bars], lower.slurs)
    return _put(edit, [upper, lower], focus=lower)


def delete_staff(edit: Edit, change: actions.DeleteStaff) -> Focus:
    gone = edit.staff(change.staff)
    if kept := [place for place in range(len(edit.system.staves)) if place != gone]:
        rest = _part_of(edit, kept)
        return _put(edit, [rest], focus=rest)
    if not (others := [system for system in edit.page.systems if system is not edit.system]):
        raise CorrectionError("that is the page's only staff; remove the page from the list of scores instead")
    return _put(edit, [], focus=others[max(0, edit.page.systems.index(edit.system) - 1)])


def _part_of(edit: Edit, kept: range | list[int]) -> SeenSystem:
    """The system with only these staves. A barline that only the others showed goes with those."""
    system, places = edit.system, {old: new for new, old in enumerate(kept)}
    staves = [replace(system.staves[old], track=None) for old in kept]
    staves[-1].braced = 0.0
    bars: list[SeenBar] = []
    runs_on = False
    for bar in system.bars:
        own = on_staves(bar, places, system.staves)
        own.area = _extent(staves, bar.left, bar.right)
        if runs_on:
            join_bars(bars[-1], own)
        else:
            bars.append(own)
        runs_on = bool(bar.barline and bar.barline.strokes and own.barline and not own.barline.strokes)
    slurs = [replace(slur, staff=places[slur.staff]) for slur in system.slurs if slur.staff in places]
    return replace(system, staves=staves, bars=bars, slurs=slurs, close_call=False)


def join_systems(edit: Edit, change: actions.JoinSystems) -> None:
    systems, upper = edit.page.systems, edit.system
    if upper is systems[-1]:
        raise CorrectionError("no line follows on this page")
    lower = systems.pop(systems.index(upper) + 1)
    places = {old: old + len(upper.staves) for old in range(len(lower.staves))}
    upper.staves = [replace(staff, track=None) for staff in (*upper.staves, *lower.staves)]
    upper.slurs = [*upper.slurs, *(replace(slur, staff=places[slur.staff]) for slur in lower.slurs)]
    upper.credits, upper.close_call = [*upper.credits, *lower.credits], False
    upper.bars = [replace(bar, area=_extent(upper.staves, bar.left, bar.right)) for bar in upper.bars]
    gather(upper.bars, [on_staves(bar, places, lower.staves) for bar in lower.bars], _lean(upper, lower))


def _lean(upper: SeenSystem, lower: SeenSystem) -> float:
    """How far the lower system must move to the right for its barlines to meet the upper one's."""
    offsets = [min((own.right - bar.right for own in upper.bars), key=abs) for bar in lower.bars]
    return median([offset for offset in offsets if abs(offset) < _SAME_BARLINE] or [0.0])


def add_staff(edit: Edit, change: actions.AddStaff) -> Focus:
    """It is empty, and lies where a staff was seen and passed over, or else in the middle of the gap."""
    system, beside = edit.system, edit.staff(change.staff)
    staff, place = _new_staff(edit, system.staves[beside], below=change.below), beside + change.below
    if change.bars is None:
        places = {old: old + (old >= place) for old in range(len(system.staves))}
        staves = [replace(own, track=None) for own in (*system.staves[:place], staff, *system.staves[place:])]
        bars = [on_staves(bar, places, system.staves) for bar in system.bars]
        for bar in bars:
            bar.area = _extent(staves, bar.left, bar.right)
        slurs = [replace(slur, staff=places[slur.staff]) for slur in system.slurs]
        wider = replace(system, staves=staves, bars=bars, slurs=slurs)
        return _put(edit, [wider], focus=wider)
    if 0 < place < len(system.staves):
        raise CorrectionError("a line of its own goes above a system's first staff or below its last")
    line = _new_line(edit, staff, change.bars)
    return _put(edit, [system, line] if change.below else [line, system], focus=line)


def _new_staff(edit: Edit, beside: SeenStaff, *, below: bool) -> SeenStaff:
    way, x = 1 if below else -1, beside.middle.xs[0]

    def distance(other: SeenStaff) -> float:
        return way * (other.middle.y_at(x) - beside.middle.y_at(x))

    staves = (staff for system in edit.page.systems for staff in system.staves)
    room = min((own for own in map(distance, staves) if own > 0), default=2 * _FARTHEST_UNREAD)
    unread = [own for own in edit.page.unread_staves if 0 < distance(own) < min(room, _FARTHEST_UNREAD)]
    found = min(unread, key=distance, default=None)
    edit.page.unread_staves = [own for own in edit.page.unread_staves if own is not found]
    drop = way * (distance(found) if found else room / 2 if room < 2 * _FARTHEST_UNREAD else _USUAL_GAP)
    middle = Curve(beside.middle.xs, tuple(y + drop for y in beside.middle.ys))
    return SeenStaff(edit.new_id(), "pitched", 5, beside.space, middle)


def _new_line(edit: Edit, staff: SeenStaff, count: int) -> SeenSystem:
    left, right = staff.middle.xs[0], staff.middle.xs[-1]
    bars = []
    for start, stop in pairwise(left + (right - left) * i / count for i in range(count + 1)):
        barline = new_barline(edit, "barline", [staff], stop)
        bars.append(
            SeenBar(edit.new_id(), _extent([staff], start, stop), barline, settings=BarSettings(corrected=True))
        )
    return SeenSystem(edit.new_id(), [staff], bars)


def _extent(staves: list[SeenStaff], left: float, right: float) -> Area:
    top = min(staves[0].y_of(2 * _HALF_A_STAFF, x) for x in (left, right))
    return Area(left, top, right, max(staves[-1].y_of(-2 * _HALF_A_STAFF, x) for x in (left, right)))


def _put(edit: Edit, systems: list[SeenSystem], *, focus: SeenSystem) -> Focus:
    """In the place of the system that is being edited."""
    place = edit.page.systems.index(edit.system)
    edit.page.systems[place : place + 1] = systems
    return Focus(edit.page.page.number, focus.bars[0].id)
