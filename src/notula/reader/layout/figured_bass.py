"""Figured bass: the digits and accidentals that stand in a column make the figures of one bass note."""

from notula.notation.figures import Figure
from notula.notation.signs import Figures
from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.runs import by_x, runs
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.text.blots import holds

_KINDS = ("figure_digit", "figure_accidental")
_SAME_COLUMN, _SAME_ROW = 1.2, 0.6  # staff spaces
_CLEAR_OF_THE_STAFF = 2.3  # from the middle line
# Fingerings look the same. A bass is figured only if the page shows what no finger could mean.
_FEWEST_TELLING, _TELLING_SHARE = 3, 0.3
_FINGERS = 5


def find_figures(systems: list[LinkedSystem], ids: Ids) -> dict[LinkedSystem, Attachments]:
    candidates = {system: _candidates(system) for system in systems}
    symbols = [symbol for own in candidates.values() for symbol in own]
    telling = sum(symbol.kind == "figure_digit" and symbol.best("digit") > _FINGERS for symbol in symbols)
    if telling < max(_FEWEST_TELLING, _TELLING_SHARE * len(symbols)):
        return {}
    return {system: _attach(system, own, ids) for system, own in candidates.items()}


def _candidates(system: LinkedSystem) -> list[SystemSymbol]:
    """By a system's lowest staff. They may stand so high over it that the staff above took them."""
    above = system.staves[-2] if len(system.staves) > 1 else None
    symbols = [s for s in system.symbols if s.kind in _KINDS and s.probability > 0.5]
    symbols = [s for s in symbols if not above or s.y > above.middle(s.x) + _CLEAR_OF_THE_STAFF]
    return sorted((s for s in symbols if abs(s.y - system.staves[-1].middle(s.x)) > _CLEAR_OF_THE_STAFF), key=by_x)


def _attach(system: LinkedSystem, symbols: list[SystemSymbol], ids: Ids) -> Attachments:
    found, staff = Attachments(), len(system.staves) - 1
    for column in runs(symbols, _SAME_COLUMN):
        rows = runs(sorted(column, key=lambda symbol: symbol.y), _SAME_ROW, lambda symbol: symbol.y)
        area = Area.enclosing(symbol.area for symbol in column)
        identity = Identity(ids.new(), area, min(symbol.probability for symbol in column))
        side = Side(staff, above=area.top < system.staves[-1].middle(area.left))
        x = sum(symbol.column for symbol in column) / len(column)
        found.directions.append(side.direction(identity, Figures(tuple(map(_figure, rows))), x))
    found.letters |= {s for s in system.symbols if any(holds(own.area, s.x, s.y) for own in found.directions)}
    return found


def _figure(row: list[SystemSymbol]) -> Figure:
    digit, sign = (
        max((s for s in row if s.kind == kind), key=lambda s: s.probability, default=None) for kind in _KINDS
    )
    accidental = max(("sharp", "flat", "natural"), key=lambda name: sign.chance("accidental", name)) if sign else None
    if digit is None:
        return Figure(None, accidental)
    return Figure(
        max(range(1, 10), key=lambda n: digit.chance("digit", n)), accidental, digit.best("size") == "slashed"
    )
