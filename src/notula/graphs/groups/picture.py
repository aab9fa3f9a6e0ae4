"""Draw a note group with its graph beside it."""

from collections.abc import Mapping

import cv2
import numpy as np

from notula.graphs.groups.graph import GroupGraph
from notula.graphs.groups.ink import resized

_HEIGHT, _PITCH, _RADIUS, _RIM = 260, 64, 23, 20
# Each class's label, row and colour (blue, green, red).
_LOOKS = {
    "stem": ("stem", 0, (250, 220, 180)),
    "noteheadFull": ("full", 1, (190, 230, 190)),
    "noteheadEmpty": ("empty", 1, (235, 250, 235)),
    "beam": ("beam", 2, (170, 215, 250)),
    "flag8th": ("8th", 2, (225, 200, 240)),
    "flag16th": ("16th", 2, (225, 200, 240)),
}
_INK = (60, 60, 60)


def draw(ink: np.ndarray, graphs: Mapping[str, GroupGraph]) -> bytes:
    """A PNG of the ink and of each graph under its title."""
    height = _HEIGHT - 2 * _RIM
    image = np.pad(resized(ink, height, max(1, height * ink.shape[1] // len(ink))), _RIM)
    panels = [cv2.cvtColor(255 - image, cv2.COLOR_GRAY2BGR), *(_panel(*item) for item in graphs.items())]
    return cv2.imencode(".png", np.hstack(panels))[1].tobytes()


def _panel(title: str, graph: GroupGraph) -> np.ndarray:
    """Nodes have no positions, so they stand in rows: stems, heads, and beams with flags."""
    rows = [_LOOKS[name][1] for name in graph.nodes]
    width = _PITCH * max(2, *map(rows.count, range(3))) + 2 * _RIM
    panel = np.full((_HEIGHT, width, 3), 255, np.uint8)
    spots = [
        (round(_RIM + (width - 2 * _RIM) * (rows[:i].count(row) + 0.5) / rows.count(row)), 55 + 85 * row)
        for i, row in enumerate(rows)
    ]
    for source, target in sorted(graph.edges):
        (x, y), (to_x, to_y) = spots[source], spots[target]
        if y == to_y:  # an arc, to pass the nodes between
            cv2.ellipse(
                panel, ((x + to_x) // 2, y), (abs(x - to_x) // 2, 2 * _RADIUS), 0, 180, 360, _INK, 1, cv2.LINE_AA
            )
        else:
            cv2.line(panel, (x, y), (to_x, to_y), _INK, 1, cv2.LINE_AA)
    for name, spot in zip(graph.nodes, spots, strict=True):
        label, _, colour = _LOOKS[name]
        cv2.circle(panel, spot, _RADIUS, colour, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(panel, spot, _RADIUS, _INK, 1, cv2.LINE_AA)
        _write(panel, label, spot)
    _write(panel, title, (width // 2, 14))
    return panel


def _write(panel: np.ndarray, text: str, middle: tuple[int, int]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.4, 1)
    corner = middle[0] - width // 2, middle[1] + height // 2
    cv2.putText(panel, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.4, _INK, 1, cv2.LINE_AA)
