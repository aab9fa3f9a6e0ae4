"""Follow a thin unbroken line in the ink. The detector's maps lose one that is short, or far from its staff."""

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.geometry import Area
from notula.reader.layout.staves import SystemStaff

# Lengths are in staff spaces.
_LEVEL = 1.3  # from the sign's middle, up or down
_FARTHEST_START = 3.0  # from the sign, whose box may leave out some of its letters
_SHORTEST = 2.5  # a ledger line is shorter
# So far above and below a lone thin line there is paper. In a beam or a staff there is ink.
_BESIDE, _NEXT_LINE = 0.45, 1.0
_MOST_INK_BESIDE = 0.4  # a share of its length
_INK = 0.25  # darkness


def ruled_line_end(staff: SystemStaff, sign: Area, ink: np.ndarray) -> float | None:
    """Where a line ends that starts just after the sign and runs along with the staff, if there is one."""
    xs = np.arange(sign.right, staff.right + 1, 1 / SPACE)
    if len(xs) < _SHORTEST * SPACE:
        return None
    dark = _strip(staff, xs, sign.centre.y - staff.middle(sign.centre.x), ink)
    near, far = round(_BESIDE * SPACE), round(_NEXT_LINE * SPACE)
    stops = []
    for row in range(far, len(dark) - far):
        around = dark[[row - far, row - near, row + near, row + far]]
        for start, stop in _runs(dark[row]):
            is_a_line = start < _FARTHEST_START * SPACE and stop - start > _SHORTEST * SPACE
            if is_a_line and around[:, start:stop].mean(1).max() < _MOST_INK_BESIDE:
                stops.append(stop)
    return float(xs[max(stops) - 1]) if stops else None


def _strip(staff: SystemStaff, xs: np.ndarray, height: float, ink: np.ndarray) -> np.ndarray:
    """True for ink, in a band that follows the staff. The ink is thickened, since a scanned line wavers."""
    reach = _LEVEL + _NEXT_LINE
    middles = np.array([staff.middle(x) for x in xs])
    rows = (middles + height + np.arange(-reach, reach, 1 / SPACE)[:, None]) * SPACE
    columns = np.broadcast_to(xs * SPACE, rows.shape)
    darkness = cv2.remap(ink, columns.astype(np.float32, order="C"), rows.astype(np.float32), cv2.INTER_LINEAR)
    return np.asarray(cv2.dilate(darkness, np.ones((3, 1))) > _INK)


def _runs(dark: np.ndarray) -> np.ndarray:
    """The start and stop of each stretch of ink."""
    return np.flatnonzero(np.diff(dark, prepend=False, append=False)).reshape(-1, 2)
