"""In a staff or two cut out of a page, leave out what shows of the neighbours."""

import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.detect import Detection
from notula.reader.normalise import Canvas
from notula.reader.staves import Staff

_HIGHEST_CUTTING = 40  # staff spaces; no page is as small
_OUTSIDE = 2.8  # from the middle line: a head beyond this needs a ledger line
_FAINTEST_LEDGER = 0.15


def without_neighbours(staves: list[Staff], canvas: Canvas, shape: tuple[int, ...]) -> list[Staff]:
    """`shape` is the original image's."""
    space = SPACE * float(np.hypot(*canvas.to_original[0, :2]))
    if min(shape) > _HIGHEST_CUTTING * space:
        return staves

    def room(x: float, y: float) -> float:
        """To the nearest edge of the image."""
        point = canvas.to_original @ (SPACE * x, SPACE * y, 1)
        return float(min(*point, *(shape[::-1] - point))) / space

    def is_own(symbol: Detection, staff: Staff) -> bool:
        if abs(symbol.height) < _OUTSIDE:
            return True
        if symbol.kind == "head":
            return _has_ledger_lines(symbol, staff, canvas.ink)
        # What the edge leaves of a beam or a head looks somewhat like a rest.
        return min(room(symbol.x, y) for y in symbol.box[1::2]) > (0.45 if symbol.probability > 0.9 else 2)

    whole = [staff for staff in staves if room(staff.xs.mean(), staff.ys.mean()) > 1.7] or staves
    for staff in whole:
        staff.symbols = [symbol for symbol in staff.symbols if is_own(symbol, staff)]
    return whole


def _has_ledger_lines(head: Detection, staff: Staff, ink: np.ndarray) -> bool:
    """A neighbour's note may have some too, but they do not lead to this staff."""
    left, right = (round(SPACE * (head.x + side * 0.4)) for side in (-1, 1))
    for line in range(3, int(abs(head.height) + 0.25) + 1):
        y = SPACE * (staff.middle(head.x) - np.sign(head.height) * line * staff.space)
        slack = 0.08 * line * SPACE  # ledger lines are often set wider than the staff's
        band = ink[max(round(y - slack), 0) : round(y + slack) + 1, max(left, 0) : right]
        if not band.size or band.max(0).min() < _FAINTEST_LEDGER:
            return False
    return True
