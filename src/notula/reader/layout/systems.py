"""Gather a page's staves into systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from notula.notation.vocabulary import CLEFS
from notula.reader.geometry import Point
from notula.reader.layout.barlines import Barline, agreed_barlines, with_repeat_dots
from notula.reader.layout.margin import is_bracketed, line_between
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

_USUAL_LINES = 5
_ORGAN_STAVES = 3
_FAINTEST_BRACE = 0.1
_CLEF_REACH = 6.0  # from a staff's left end
_CLEF_HEIGHT = 3.0  # from the middle line
_BEFORE_THE_CLEF = 2.0  # from a clef's middle to the line that opens its system
_LIKELY_CLEF = 0.3

# Two staves are one system if the weights of what speaks for and against it add up to more than nothing.
# The chance that the detector gives to a joining line or brace has the weight 1.
_APART = -0.45  # with nothing to go by
_RULED, _UNRULED = 0.88, 0.6  # the share of a gap that a line covers, where the ink clearly has one and clearly none
_INKED_LINE, _BARE_PAPER = 0.3, -0.45
_BARLINE_ERROR = 0.4  # staff spaces
_BEYOND_DOUBT = 0.75  # the ink need not be looked at
# Many parts and lead sheets print a clef on their first line alone.
_NO_LOWER_CLEF, _NO_CLEFS = -0.5, -0.75
_IN_A_PART = -0.55  # more for two staves with no clefs, if every line of the page that has one stands alone
_ALIGNED = 0.9  # staff spaces
_ALIGNED_BY_CHANCE = 0.55  # a share of the barlines that says nothing either way
_MOST_TELLING_BARLINES = 4
_BARLINE_WEIGHT = 0.16
_UNSEEN_START_WEIGHT = 0.1  # they count for more where a staff's start cannot be seen
_OTHER_CLEFS = 0.25  # the lines of one part mostly open alike
_SAME_SYSTEMS = 0.3  # for each system of a page, if all have as many staves and the same unlike clefs
_CLOSE_CALL = 0.08


@dataclass(eq=False)
class System:
    staves: list[SystemStaff]
    barlines: list[Barline]
    braced: list[float]  # for each staff, the chance that a brace joins it to the next
    close_call: bool = False  # it is unsure which staves belong to it

    @cached_property
    def symbols(self) -> list[SystemSymbol]:
        """From left to right."""
        return sorted((symbol for staff in self.staves for symbol in staff.symbols), key=by_x)


class _Opening(NamedTuple):
    point: Point  # on the middle line, where a line would join the staff to others
    clef: str | None  # its sign

    @classmethod
    def of(cls, staff: Staff) -> "_Opening":
        """An edition may print the original clefs first, on scraps of staff that are joined to nothing."""
        likely = [s for s in staff.symbols if s.probability > _LIKELY_CLEF and abs(s.height) < _CLEF_HEIGHT]
        first_note = next((s.x for s in likely if s.kind == "head" and s.probability > 0.5), staff.right)
        clefs = [s for s in likely if s.kind in CLEFS and s.x < max(first_note, staff.left + _CLEF_REACH)]
        clef = max(clefs, key=lambda symbol: symbol.probability, default=None)
        x = clef.x - _BEFORE_THE_CLEF if clef and clef.x > staff.left + _CLEF_REACH else staff.left
        unmarked = None if staff.lines == _USUAL_LINES else "other"  # tablature and single lines need no clef
        return cls(Point(x, staff.middle(x)), CLEFS[clef.kind][0] if clef else unmarked)


def find_systems(staves: list[Staff], left_out: Sequence[Staff] = (), ink: np.ndarray | None = None) -> list[System]:
    """Staves that are left out still show which of their neighbours belong together. `ink` is the upright page."""
    columns = reading_order(staves)
    openings = {staff: _Opening.of(staff) for staff in staves}
    pairs = [pair for column in columns for pair in pairwise(column)]
    weights = {upper: _weigh_joining(upper, lower, openings, ink) for upper, lower in pairs}
    with_clefs = [weights[upper] for upper, lower in pairs if openings[lower].clef]
    if any(opening.clef for opening in openings.values()) and max(with_clefs, default=0) <= 0:
        for upper, lower in pairs:
            weights[upper] += _IN_A_PART * (not openings[upper].clef and not openings[lower].clef)

    systems = []
    for column in columns:
        gaps = [weights[staff] for staff in column[:-1]]
        for start, stop in pairwise(_best_division(gaps, [openings[staff].clef for staff in column])):
            if not (kept := [staff for staff in column[start:stop] if staff not in left_out]):
                continue
            system = system_of(kept, printed_shifts)
            for number, (upper, lower) in enumerate(pairwise(kept)):
                if ink is not None and system.braced[number] > _FAINTEST_BRACE:
                    system.braced[number] *= not is_bracketed(openings[upper].point, openings[lower].point, ink)
            if ink is not None and system.staves[0].tablature:
                system.barlines = [with_repeat_dots(line, system.staves[0], ink) for line in system.barlines]
            system.close_call = any(abs(weight) < _CLOSE_CALL for weight in gaps[start:stop])
            systems.append(system)
    return systems


def _best_division(weights: list[float], clefs: list[str | None]) -> list[int]:
    """The first staff of each system, and the number of staves. Where a page is regular, that mends a weak link."""
    count = len(clefs)

    def merit(starts: list[int]) -> float:
        systems = [clefs[start:stop] for start, stop in pairwise(starts)]
        regular = len(systems) > 1 and len(set(systems[0]) - {None}) > 1 and all(own == systems[0] for own in systems)
        cut = sum(weights[start - 1] for start in starts[1:-1])
        return _SAME_SYSTEMS * len(systems) * regular - cut

    one_by_one = [0, *(gap + 1 for gap, weight in enumerate(weights) if weight <= 0), count]
    even = (list(range(0, count + 1, size)) for size in range(2, count) if count % size == 0)
    return max([one_by_one, *even], key=merit)


def system_of(staves: list[Staff], shifts: Shifts) -> System:
    lined_up = line_up(staves, shifts)
    braced = [_braced(upper, lower) for upper, lower in pairwise(staves)]
    if len(staves) == _ORGAN_STAVES:
        manuals = _both_lead_down(*staves[:2])
        braced = [max(braced[0], manuals), braced[1] * (1 - manuals)]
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


def _both_lead_down(upper: Staff, lower: Staff) -> float:
    """Over an organ's pedals, the detector takes the foot of the brace for the top of a piano's."""
    top, foot = _start(upper), _start(lower)
    return top[0].chance("brace", "down") * foot[0].chance("brace", "down") if top and foot else 0.0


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


def _weigh_joining(upper: Staff, lower: Staff, openings: dict[Staff, _Opening], ink: np.ndarray | None) -> float:
    above, below = barlines_among(upper.symbols, upper), barlines_among(lower.symbols, lower)
    pairs = [(a, b) for a in above for b in below if abs(offset_between(a, b, upper)) < _ALIGNED]
    weight = _APART + drawn_together(upper, lower)

    # Every system ends at the margin, so only the inner barlines say anything.
    if (count := max(len(above), len(below)) - 1) > 0:
        aligned = len({a for a, b in pairs if a is not above[-1] and b is not below[-1]}) / count
        each = _BARLINE_WEIGHT + _UNSEEN_START_WEIGHT * sum(not _start(staff) for staff in (upper, lower))
        weight += (aligned - _ALIGNED_BY_CHANCE) * min(count, _MOST_TELLING_BARLINES) * each

    top, bottom = openings[upper], openings[lower]
    if bottom.clef is None:
        weight += _NO_LOWER_CLEF if top.clef else _NO_CLEFS
    elif top.clef not in (None, bottom.clef):
        weight += _OTHER_CLEFS
    if ink is not None and abs(weight) < _BEYOND_DOUBT:
        weight += _weigh_ink(top.point, bottom.point, pairs, ink)
    return weight


def _weigh_ink(above: Point, below: Point, barlines: list[tuple[StaffSymbol, StaffSymbol]], ink: np.ndarray) -> float:
    if (opening := line_between(above, below, ink)) is None:
        return 0.0
    through = (line_between(Point(a.x, a.y), Point(b.x, b.y), ink, _BARLINE_ERROR) or 0.0 for a, b in barlines)
    if opening > _RULED or any(line > _RULED for line in through):
        return _INKED_LINE
    return _BARE_PAPER * (opening < _UNRULED)
