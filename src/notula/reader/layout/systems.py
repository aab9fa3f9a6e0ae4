"""Gather a page's staves into systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from notula.reader.layout.barlines import Barline, agreed_barlines
from notula.reader.layout.runs import by_x
from notula.reader.layout.staves import (
    Shifts,
    SystemStaff,
    SystemSymbol,
    barlines_among,
    line_up,
    offset_between,
    printed_shifts,
)
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.recognise.staff_symbols import Staff

_START_REACH = 4.0  # from a staff's left end to the symbol that opens it
_SIDE_BY_SIDE = 1.0  # staves that overlap by less than this stand beside one another
_BRACE_BOOST = 0.7  # a power below 1, which makes up for taking the less sure of a brace's two ends

# Barlines that line up speak for one system, and those that do not speak against it.
_ALIGNED = 0.9  # staff spaces
_ALIGNED_BY_CHANCE = 0.55  # a share of the barlines that says nothing either way
_MOST_TELLING_BARLINES = 4
_BARLINE_WEIGHT = 0.16
_UNSEEN_START_WEIGHT = 0.1  # they count for more where a staff's start cannot be seen
_JOINED, _JOINED_WITHOUT_BARLINES = 0.45, 0.5


@dataclass(eq=False)
class System:
    staves: list[SystemStaff]
    barlines: list[Barline]
    braced: list[float]  # for each staff, the chance that a brace joins it to the next

    @cached_property
    def symbols(self) -> list[SystemSymbol]:
        """From left to right."""
        return sorted((symbol for staff in self.staves for symbol in staff.symbols), key=by_x)


def find_systems(staves: list[Staff], left_out: Sequence[Staff] = ()) -> list[System]:
    """Staves that are left out still show which of their neighbours belong together."""
    systems: list[System] = []
    for column in reading_order(staves):
        groups = [[column[0]]]
        for upper, lower in pairwise(column):
            if _are_joined(upper, lower):
                groups[-1].append(lower)
            else:
                groups.append([lower])
        kept = ([staff for staff in group if staff not in left_out] for group in groups)
        systems += [system_of(group, printed_shifts) for group in kept if group]
    return systems


def system_of(staves: list[Staff], shifts: Shifts) -> System:
    lined_up = line_up(staves, shifts)
    braced = [_braced(upper, lower) for upper, lower in pairwise(staves)]
    return System(lined_up, agreed_barlines(lined_up), [*braced, 0.0])


def reading_order(staves: list[Staff]) -> list[list[Staff]]:
    """Columns of staves, each from the top: facing pages one after the other, and a line broken by a gap in two."""
    by_left = sorted(staves, key=lambda staff: staff.left)
    for i in range(1, len(staves)):
        if max(staff.right for staff in by_left[:i]) < by_left[i].left + _SIDE_BY_SIDE:
            left_page = [staff for staff in staves if staff in by_left[:i]]
            right_page = [staff for staff in staves if staff in by_left[i:]]
            return [left_page, *reading_order(right_page)]
    for start, (a, b) in enumerate(pairwise(staves)):
        if a.right < b.left + _SIDE_BY_SIDE or b.right < a.left + _SIDE_BY_SIDE:
            gap = (min(a.right, b.right) + max(a.left, b.left)) / 2
            unbroken = (i for i in range(start, len(staves)) if staves[i].left < gap < staves[i].right)
            stop = next(unbroken, len(staves))
            return [*reading_order(staves[:start]), *reading_order(staves[start:stop]), *reading_order(staves[stop:])]
    return [staves] if staves else []


def drawn_together(upper: Staff, lower: Staff) -> float:
    """The chance that an opening line, a brace or the barlines run from one staff to the other."""
    starts = _start(upper), _start(lower)
    barlines = barlines_among(upper.symbols, upper), barlines_among(lower.symbols, lower)
    chances = _reaching("joined", *starts), _reaching("brace", *starts), _reaching("joined", *barlines)
    return max(float(np.mean(own or [0])) for own in chances)


def _braced(upper: Staff, lower: Staff) -> float:
    """A bracket's hook can pass for one end of a brace, but hardly for both."""
    return float(min(_reaching("brace", _start(upper), _start(lower)), default=0.0) ** _BRACE_BOOST)


def _start(staff: Staff) -> list[StaffSymbol]:
    """The symbol that opens a staff, if one was seen."""
    near = (s for s in staff.symbols if abs(s.height) < 1 and s.x < staff.left + _START_REACH)
    return sorted((s for s in near if s.kind == "staff_start"), key=lambda s: -s.probability)[:1]


def _reaching(attribute: str, above: Sequence[StaffSymbol], below: Sequence[StaffSymbol]) -> list[float]:
    """For each of these symbols, the chance that it reaches towards the other staff."""
    return [
        *(symbol.chance(attribute, "down", "both") for symbol in above),
        *(symbol.chance(attribute, "up", "both") for symbol in below),
    ]


def _are_joined(upper: Staff, lower: Staff) -> bool:
    drawn = drawn_together(upper, lower)
    # Every system ends at the margin, so only the inner barlines say anything.
    above, below = barlines_among(upper.symbols, upper)[:-1], barlines_among(lower.symbols, lower)[:-1]
    count = max(len(above), len(below))
    if not count:
        return drawn > _JOINED_WITHOUT_BARLINES
    aligned = sum(any(abs(offset_between(a, b, upper)) < _ALIGNED for b in below) for a in above) / count
    weight = _BARLINE_WEIGHT + _UNSEEN_START_WEIGHT * sum(not _start(staff) for staff in (upper, lower))
    return drawn + (aligned - _ALIGNED_BY_CHANCE) * min(count, _MOST_TELLING_BARLINES) * weight > _JOINED
