"""The graph of a version 1 page, with its boxes brought into staff spaces."""

from collections import defaultdict
from collections.abc import Container
from typing import Any

from notula.notation.graph import Symbol
from notula.notation.vocabulary import ACCIDENTALS
from notula.reader.geometry import Area, Transform
from notula.reader.layout.ids import Identity
from notula.reader.record import Glyph, Id

_FARTHEST = 40.0  # staff spaces up or down; a symbol farther from its place than this is another system's
_ROUNDING = 0.5  # pixels by which a box is narrowed, so that rounding outwards gives the same box again


class OldSymbols:
    def __init__(self, graph: dict[str, Any], frame: list[float]) -> None:
        """In `frame`, a place in staff spaces is turned and scaled by a complex product, and then shifted."""
        cos, sin, x, y = frame
        if abs(cos) == abs(sin):
            raise ValueError("no page is so small, or so far from upright")
        self.transform = Transform(cos, -sin, x, sin, cos, y)
        self._turn, self._shift = complex(cos, sin), complex(x, y)
        self._symbols = [Symbol(*row) for row in graph["symbols"]]
        self._areas = [self.area(symbol.box) for symbol in self._symbols]
        self._untaken: dict[str, list[Id]] = defaultdict(list)
        of_notes = {target for _, target, relation in graph["edges"] if relation == "accidental"}
        for symbol in self._symbols:
            if symbol.kind in ACCIDENTALS and symbol.id not in of_notes:  # it was read as part of a key signature
                self._symbols[symbol.id] = symbol._replace(kind="key_natural")  # which one is told by its bar
            self._untaken[self._symbols[symbol.id].kind].append(symbol.id)
        self._targets: dict[tuple[Id, str], list[Id]] = defaultdict(list)
        self.span_starts: dict[Id, Id] = {}  # by the span's end
        for source, target, relation in graph["edges"]:
            self._targets[source, relation].append(target)
            if relation == "span":
                self.span_starts[target] = source
        self.next_id = len(self._symbols)

    def new_id(self) -> Id:
        self.next_id += 1
        return self.next_id - 1

    def area(self, box: Any) -> Area:
        left, top, right, bottom = box
        centre = (complex(left + right, top + bottom) / 2 - self._shift) / self._turn
        # On a tilted scan, a box is larger than what it holds.
        cos, sin = abs(self._turn.real), abs(self._turn.imag)
        wide, high = right - left - _ROUNDING, bottom - top - _ROUNDING
        width = max(0.0, (wide * cos - high * sin) / (cos**2 - sin**2))
        height = max(0.0, (high * cos - wide * sin) / (cos**2 - sin**2))
        x, y = centre.real, centre.imag
        return Area(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def identity(self, symbol: Id) -> Identity:
        return Identity(symbol, self._areas[symbol], self._symbols[symbol].probability)

    def glyph(self, symbol: Id) -> Glyph:
        return Glyph(*self.identity(symbol), self._symbols[symbol].kind, self._symbols[symbol].label)

    def linked(self, source: Id, relation: str) -> list[Id]:
        return list(dict.fromkeys(self._targets.get((source, relation), ())))

    def take_linked(self, source: Id, relation: str, kind: str, label: str | None = None) -> Identity:
        """One that an edge leads to, or else a new one at the source's place."""
        for symbol in self._targets.get((source, relation), ()):
            if self._symbols[symbol].kind == kind and label in (None, self._symbols[symbol].label):
                self._targets[source, relation].remove(symbol)
                return self.identity(symbol)
        return self.identity(source)._replace(id=self.new_id())

    def take_nearest(self, kinds: Container[str], x: float, y: float, label: str | None = None) -> Identity:
        """One that nothing has taken yet, or else a new one at this place."""
        fitting = [own for own in self._of_kinds(kinds) if label in (None, self._symbols[own].label)]
        nearest = min(fitting, key=lambda own: abs(complex(*self._areas[own].centre) - complex(x, y)), default=None)
        if nearest is None or abs(self._areas[nearest].centre.y - y) > _FARTHEST:
            return Identity(self.new_id(), Area.around(x, y), 1.0)
        return self.identity(self._take(nearest))

    def take_within(self, kinds: Container[str], area: Area) -> list[Id]:
        """From left to right."""
        centres = {own: self._areas[own].centre for own in self._of_kinds(kinds)}
        within = [own for own, (x, y) in centres.items() if area.left <= x <= area.right and area.top < y < area.bottom]
        return [self._take(own) for own in sorted(within, key=centres.__getitem__)]

    def _of_kinds(self, kinds: Container[str]) -> list[Id]:
        return [symbol for kind, symbols in self._untaken.items() if kind in kinds for symbol in symbols]

    def _take(self, symbol: Id) -> Id:
        self._untaken[self._symbols[symbol].kind].remove(symbol)
        return symbol
