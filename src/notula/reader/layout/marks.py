"""Give articulations and their like to notes, and dynamics and their like to places in a bar."""

import math
from typing import NamedTuple

from notula.notation import signs
from notula.notation.marks import Fermata, Fingering, Mark, mark_named
from notula.notation.vocabulary import ARTICULATIONS, ORNAMENTS, TECHNIQUES
from notula.reader.layout.chords import LinkedEvent
from notula.reader.layout.guitar_marks import find_guitar_marks
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import USUAL_SHARE, Attachments, LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.record import SeenMark


class _Reach(NamedTuple):
    """How far from a mark its note may stand."""

    left: float
    right: float
    upright: float


_REACH = {
    **dict.fromkeys(ARTICULATIONS, _Reach(1.2, 1.2, 4.5)),
    **dict.fromkeys(TECHNIQUES, _Reach(1.6, 1.6, 6.0)),
    **dict.fromkeys(ORNAMENTS, _Reach(2.6, 2.6, 7.0)),
    "turn": _Reach(4.6, 2.6, 7.0),  # it may stand between two notes
    "fermata": _Reach(2.0, 2.0, 7.0),
    "arpeggio": _Reach(0.0, 5.0, 1.0),
    "stopped": _Reach(1.6, 1.6, 6.0),
    **dict.fromkeys(("breath", "caesura"), _Reach(6.0, 0.0, 6.0)),
}
_UPRIGHT_WEIGHT = 0.5  # a mark stands right over its note, but at any height
_ON_A_GRACE_NOTE = 1.5  # counts as this much farther

_PLAIN_SIGNS: dict[str, signs.Sign] = {
    "segno": signs.Segno(),
    "coda": signs.Coda(),
    "pedal_down": signs.Pedal(down=True),
    "pedal_up": signs.Pedal(down=False),
}
_SAME_DYNAMIC = 1.5  # staff spaces between the middles of two that overlap
_PEDAL_SHARE = 0.9  # a pedal mark nearly always stands under its staff


def find_marks(system: LinkedSystem, letters: set[SystemSymbol], ids: Ids) -> Attachments:
    """Letters look like fingerings and dynamics, so nothing that is among them counts."""
    found = Attachments()
    for symbol in system.symbols_of(*_REACH):
        if symbol not in letters and (host := _host(system, symbol)):
            found.marks.append((host.event, SeenMark(*ids.identify(symbol), _mark(symbol, host))))
    dynamics = _dynamics(system)
    for symbol in system.symbols_of("dynamic", *_PLAIN_SIGNS):
        if symbol not in letters and (sign := _PLAIN_SIGNS.get(symbol.kind) or dynamics.get(symbol)):
            side = system.side_of(symbol.x, symbol.y, _PEDAL_SHARE if isinstance(sign, signs.Pedal) else USUAL_SHARE)
            found.directions.append(side.direction(ids.identify(symbol), sign, symbol.column))
    for number, staff in enumerate(system.staves):
        notes = {own.event: own.x for own in system.events if own.event.staff == number and own.event.heads}
        found += find_guitar_marks(staff.symbols, notes, ids)
    return found


def _dynamics(system: LinkedSystem) -> dict[SystemSymbol, signs.Dynamic]:
    """Each once. A row of like letters may be found at two places, which means that it has three."""
    found: dict[SystemSymbol, signs.Dynamic] = {}
    for symbol in sorted(system.symbols_of("dynamic"), key=lambda symbol: -symbol.probability):
        name = symbol.best("dynamic")
        same = next((own for own in found if math.dist((own.x, own.y), (symbol.x, symbol.y)) < _SAME_DYNAMIC), None)
        if same is None:
            found[symbol] = signs.Dynamic(name)
        elif all(other.startswith(2 * name[0]) for other in (name, same.best("dynamic"))):
            found[same] = signs.Dynamic(3 * name[0])
    return found


def _mark(symbol: SystemSymbol, host: LinkedEvent) -> Mark:
    if symbol.kind == "fingering":
        return Fingering(symbol.best("digit"))
    if symbol.kind == "fermata":
        return Fermata(inverted=symbol.y >= host.y)
    return mark_named(symbol.kind)


def _host(system: LinkedSystem, mark: SystemSymbol) -> LinkedEvent | None:
    reach = _REACH[mark.kind]

    def distance(own: LinkedEvent) -> float:
        upright = _UPRIGHT_WEIGHT * own.distance_to(mark.y)
        return abs(own.x - mark.x) + upright + _ON_A_GRACE_NOTE * (own.event.smallness > 0)

    near = system.events_between(mark.x - reach.left, mark.x + reach.right)
    fitting = [own for own in near if own.event.heads or mark.kind == "fermata"]
    return min((own for own in fitting if own.distance_to(mark.y) < reach.upright), key=distance, default=None)
