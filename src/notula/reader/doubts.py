"""Why a bar should be checked by a person."""

from fractions import Fraction

from notula.reader.metre import Timed
from notula.reader.records import SeenBar

_CLOSE_CALL = 1.0  # log odds below which the detector could not really tell


def doubts(seen: SeenBar, timed: Timed, length: Fraction) -> list[str]:
    placed, reasons = timed.reading.placed, []
    if length > timed.metre.length:
        reasons.append("longer than its metre")
    elif length < timed.metre.length and not timed.may_be_short:
        reasons.append("shorter than its metre")
    elif _has_hole(timed, length):
        reasons.append("a staff does not fill the bar")
    if not placed and not timed.bar_rests and not seen.rest_bars and not seen.repeated:
        reasons.append("nothing was read in it")
    kept = {p.event for p in placed}.union(timed.bar_rests)
    if any(p.value.cost > 0 for p in placed) or any(
        e.smallness < 0 < e.presence and e not in kept for e in seen.events
    ):
        reasons.append("a note or rest was changed to make it add up")
    elif any(p.event.presence < _CLOSE_CALL for p in placed):
        reasons.append("a note or rest is unclear")
    return reasons


def _has_hole(timed: Timed, length: Fraction) -> bool:
    """Whether some staff falls silent. A voice that crosses to another staff still counts for both."""
    placed = sorted(timed.reading.placed, key=lambda p: p.onset)
    resting = {rest.staff for rest in timed.bar_rests}
    crossed = {frozenset((p.event.staff, p.follows.staff)) for p in placed if p.follows and p.event.beamed_from}
    for staff in {p.event.staff for p in placed} - resting:
        reach = Fraction(0)
        for p in placed:
            if p.onset <= reach and (p.event.staff == staff or frozenset((p.event.staff, staff)) in crossed):
                reach = max(reach, p.onset + p.duration)
        if reach < length:
            return True
    return False
