"""In a staff or two cut out of a page, leave out what shows of the neighbours."""

from dataclasses import replace

import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.recognise.normalise import UprightImage
from notula.reader.recognise.staff_symbols import Staff

# Lengths are in staff spaces.
_HIGHEST_CUTTING = 40  # no page is as small
_LEAST_STAFF_ROOM = 1.7  # from a staff's middle line to the edge; with less, the staff is cut through
_OUTSIDE = 2.8  # from the middle line: a head beyond this needs a ledger line
_SURE = 0.9
_LEAST_ROOM_IF_SURE, _LEAST_ROOM = 0.45, 2.0  # from a sign to the edge
_AT_THE_EDGE = ("time_digit", "fermata")  # a tight cut ends at a long rest's number or a fermata; no scrap is like them
_FIRST_LEDGER = 3  # spaces from the middle line
_LEDGER_REACH = 0.4  # to either side of a head's centre
_LEDGER_SLACK = 0.08  # for each space from the middle line, since ledger lines are often set wider than the staff's
_FAINTEST_LEDGER = 0.15  # darkness


def is_cutting(image: UprightImage, shape: tuple[int, ...]) -> bool:
    """`shape` is the original image's."""
    return min(shape) <= _HIGHEST_CUTTING * image.transform.pixels_a_space


def without_neighbours(staves: list[Staff], image: UprightImage, shape: tuple[int, ...]) -> list[Staff]:
    pixels_a_space = image.transform.pixels_a_space

    def room(x: float, y: float) -> float:
        """To the nearest edge of the image."""
        point = image.to_original @ (SPACE * x, SPACE * y, 1)
        return float(min(*point, *(shape[::-1] - point))) / pixels_a_space

    def is_own(symbol: StaffSymbol, staff: Staff) -> bool:
        if abs(symbol.height) < _OUTSIDE:
            return True
        if symbol.kind == "head":
            return _has_ledger_lines(symbol, staff, image.ink)
        if symbol.kind in _AT_THE_EDGE and symbol.probability > _SURE:
            return True
        # What the edge leaves of a beam or a head looks somewhat like a rest.
        least = _LEAST_ROOM_IF_SURE if symbol.probability > _SURE else _LEAST_ROOM
        return min(room(symbol.x, symbol.area.top), room(symbol.x, symbol.area.bottom)) > least

    whole = [staff for staff in staves if room(staff.xs.mean(), staff.ys.mean()) > _LEAST_STAFF_ROOM] or staves
    return [replace(staff, symbols=[symbol for symbol in staff.symbols if is_own(symbol, staff)]) for staff in whole]


def _has_ledger_lines(head: StaffSymbol, staff: Staff, ink: np.ndarray) -> bool:
    """A neighbour's note may have some too, but they do not lead to this staff."""
    left, right = (round(SPACE * (head.x + side * _LEDGER_REACH)) for side in (-1, 1))
    last_line = int(abs(head.height) + 0.25)
    for line in range(_FIRST_LEDGER, last_line + 1):
        y = SPACE * (staff.middle(head.x) - np.sign(head.height) * line * staff.space)
        slack = _LEDGER_SLACK * line * SPACE
        band = ink[max(round(y - slack), 0) : round(y + slack) + 1, max(left, 0) : right]
        if not band.size or band.max(0).min() < _FAINTEST_LEDGER:
            return False
    return True
