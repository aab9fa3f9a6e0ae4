"""Figured bass: the digits and accidentals that stand in a column make the figures of one bass note."""

from notula.notation.figures import Figure
from notula.notation.signs import Figures
from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.runs import by_x, runs
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.text.blots import holds

_DIGITS, _ACCIDENTAL = ("figure_digit", "fingering"), "figure_accidental"
_SAME_COLUMN, _SAME_ROW, _NEXT_ROW = 1.2, 0.6, 2.5  # staff spaces
_CLEAR_OF_THE_STAFF = 2.3  # from the middle line
_FAINTEST, _LIKELY = 0.25, 0.5
# Fingerings look the same. A bass is figured only if the page shows what no finger could mean, and then those on
# that side of it are figures too.
_FEWEST_TELLING, _TELLING_SHARE = 2, 0.2
_TELLING_PER_BAR = 0.05  # fewer are strays, such as the sevens of chord symbols
_FINGERS = 5
_FARTHEST_TELLING = 7.0  # from the middle line; a plate number stands lower
_TUPLET_SPACING, _BESIDE_THE_RUN = 2.5, 6.0  # at most: from note to note, and from the notes to their number


def find_figures(systems: list[LinkedSystem], ids: Ids) -> dict[LinkedSystem, Attachments]:
    fewest = max(_FEWEST_TELLING, _TELLING_PER_BAR * sum(len(system.bars) for system in systems))
    for above in (False, True):
        candidates = {system: _candidates(system, above=above) for system in systems}
        symbols = [(system, own) for system, row in candidates.items() for own in row if own.probability > _LIKELY]
        telling = [own for system, own in symbols if _is_telling(own) and not _may_count_a_tuplet(own, system)]
        if len(telling) >= max(fewest, _TELLING_SHARE * len(symbols)):
            return {system: _attach(system, own, ids) for system, own in candidates.items()}
    return {}


def _is_telling(symbol: SystemSymbol) -> bool:
    return symbol.kind == "figure_digit" and symbol.best("digit") > _FINGERS and abs(symbol.height) < _FARTHEST_TELLING


def _may_count_a_tuplet(digit: SystemSymbol, system: LinkedSystem) -> bool:
    """It stands alone, amid about as many notes of a run as it counts."""
    others = (own for own in system.symbols_of(*_DIGITS, _ACCIDENTAL) if own is not digit)
    if any(abs(own.x - digit.x) < _SAME_COLUMN and abs(own.y - digit.y) < _NEXT_ROW for own in others):
        return False
    reach = _TUPLET_SPACING * digit.best("digit") / 2
    near = system.events_between(digit.x - reach, digit.x + reach)
    joined = {own.event.beamed_to for own in near}  # so that the last note under a beam counts too
    beamed = [own for own in near if own.event.beamed_to is not None or own.event.id in joined]
    run = [own for own in beamed if own.distance_to(digit.y) < _BESIDE_THE_RUN]
    return bool(2 * len(run) > digit.best("digit"))


def _candidates(system: LinkedSystem, *, above: bool) -> list[SystemSymbol]:
    """On one side of a system's lowest staff. They may stand so high over it that the staff before took them."""
    *others, bass = system.staves
    symbols = [s for s in system.symbols if s.kind in (*_DIGITS, _ACCIDENTAL) and s.probability > _FAINTEST]
    if not above:
        return sorted((s for s in symbols if s.y > bass.middle(s.x) + _CLEAR_OF_THE_STAFF), key=by_x)
    symbols = [s for s in symbols if not others or s.y > others[-1].middle(s.x) + _CLEAR_OF_THE_STAFF]
    return sorted((s for s in symbols if s.y < bass.middle(s.x) - _CLEAR_OF_THE_STAFF), key=by_x)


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
    digit = max((s for s in row if s.kind in _DIGITS), key=lambda s: s.probability, default=None)
    sign = max((s for s in row if s.kind == _ACCIDENTAL), key=lambda s: s.probability, default=None)
    accidental = max(("sharp", "flat", "natural"), key=lambda name: sign.chance("accidental", name)) if sign else None
    if digit is None:
        return Figure(None, accidental)
    return Figure(
        max(range(1, 10), key=lambda n: digit.chance("digit", n)), accidental, digit.best("size") == "slashed"
    )
