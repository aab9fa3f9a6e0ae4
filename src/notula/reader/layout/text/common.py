"""What the kinds of text have in common."""

from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.text.lines import TextLine, TextPatch

LEGIBLE = 0.75  # the mean probability of the letters of a text that is worth keeping
CLEAR_OF_THE_STAFF = 2.3  # from the middle line

_NAME_ROOM = 20.0  # text this far to the left of a system may still be its own
_ABOVE_WEIGHT = 0.8  # words between two systems more often head the lower one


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
