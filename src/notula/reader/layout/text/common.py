"""What the kinds of text have in common."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.recognise.text.blots import Blots, holds
from notula.reader.recognise.text.lines import TextLine, TextPatch
from notula.reader.recognise.text.reader import TextReader

LEGIBLE = 0.75  # the mean probability of the letters of a text that is worth keeping
CLEAR_OF_THE_STAFF = 2.3  # from the middle line

_NAME_ROOM = 20.0  # text this far to the left of a system may still be its own
_ABOVE_WEIGHT = 0.8  # words between two systems more often head the lower one
_AROUND_A_GRID = Area(-1.5, -1.2, 2.5, 1.8)  # where its crosses, fingers and fret number stand


class Place(NamedTuple):
    """A staff of the page."""

    system: LinkedSystem
    staff: int

    @property
    def line(self) -> StaffLine:
        return self.system.staves[self.staff]

    def height(self, patch: TextPatch) -> float:
        """Above the middle line."""
        return self.line.middle(patch.centre) - patch.y


@dataclass
class TextPage:
    """All that a page's text is read from."""

    systems: list[LinkedSystem]
    reader: TextReader
    output: DetectorOutput
    _measured: dict[tuple[float, float], list[tuple[float, bool, Place]]] = field(default_factory=dict)

    @cached_property
    def places(self) -> list[Place]:
        return [Place(system, staff) for system in self.systems for staff in range(len(system.staves))]

    @cached_property
    def blots(self) -> Blots:
        return Blots(self.reader.image.ink, self.output)

    @cached_property
    def around_grids(self) -> list[Area]:
        return [Area(*map(sum, zip(grid, _AROUND_A_GRID, strict=True))) for grid in self.blots.grids]

    def is_on_a_grid(self, patch: TextPatch) -> bool:
        return any(holds(area, patch.centre, patch.y) for area in self.blots.grids)

    def is_by_a_grid(self, patch: TextPatch) -> bool:
        return any(holds(area, patch.centre, patch.y) for area in self.around_grids)

    def nearest_staff(self, x: float, y: float) -> Place:
        return min(self._distances(x, y), key=lambda own: own[0])[2]

    def staff_beside(self, x: float, y: float, *, above: bool) -> Place | None:
        """The nearest that this point is above, or else below."""
        sided = (own for own in self._distances(x, y) if own[1] == above)
        return min(sided, key=lambda own: own[0], default=(0, above, None))[2]

    def _distances(self, x: float, y: float) -> list[tuple[float, bool, Place]]:
        """To each staff, with whether the point is above it."""
        if (x, y) in self._measured:
            return self._measured[x, y]
        found = self._measured[x, y] = []
        for place, (left, right) in zip(self.places, self._spans, strict=True):
            height = place.line.middle(x) - y
            found.append((abs(height) + max(left - x - _NAME_ROOM, x - right, 0), height > 0, place))
        return found

    @cached_property
    def _spans(self) -> list[tuple[float, float]]:
        return [(place.line.left, place.line.right) for place in self.places]


def identify_line(line: TextLine, probability: float, ids: Ids) -> Identity:
    return Identity(ids.new(), Area(line.left, line.y - line.height, line.right, line.y + line.height), probability)


def symbols_within(system: LinkedSystem, left: float, right: float, y: float, reach: float) -> set[SystemSymbol]:
    return {symbol for symbol in system.symbols if left < symbol.x < right and abs(symbol.y - y) < reach}


def by_nearest_system(systems: list[LinkedSystem], patches: list[TextPatch]) -> dict[LinkedSystem, list[TextPatch]]:
    nearest: dict[LinkedSystem, list[TextPatch]] = {system: [] for system in systems}
    for patch in patches:
        nearest[min(systems, key=lambda system: _distance(system, patch))].append(patch)
    return nearest


def _distance(system: LinkedSystem, patch: TextPatch) -> float:
    top, bottom = system.staves[0], system.staves[-1]
    aside = max(top.left - patch.right - _NAME_ROOM, patch.left - top.right, 0)
    above, below = top.middle(patch.left) - patch.y, patch.y - bottom.middle(patch.left)
    return aside + max(_ABOVE_WEIGHT * above, below, 0)
