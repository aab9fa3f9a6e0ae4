"""Hand out the ids of one page's record."""

from typing import NamedTuple

from notula.reader.geometry import Area
from notula.reader.recognise.detections import Detection
from notula.reader.record import Glyph, Id


class Identity(NamedTuple):
    """The fields that every printed thing in a record begins with."""

    id: Id
    area: Area
    probability: float


class Ids:
    def __init__(self, first: Id = 0) -> None:
        self.next = first
        self._known: dict[Detection, Id] = {}

    def new(self) -> Id:
        self.next += 1
        return self.next - 1

    def of(self, symbol: Detection) -> Id:
        """The same each time it is asked for."""
        if symbol not in self._known:
            self._known[symbol] = self.new()
        return self._known[symbol]

    def identify(self, symbol: Detection, kind: str | None = None) -> Identity:
        """`kind` is what the symbol was taken for, if not for its likeliest kind."""
        probability = symbol.probability * symbol.chance("kind", kind or symbol.kind)
        return Identity(self.of(symbol), symbol.area, min(1.0, probability))

    def glyph(self, symbol: Detection, kind: str | None = None) -> Glyph:
        label = str(symbol.best("digit")) if symbol.kind == "time_digit" else None
        return Glyph(*self.identify(symbol, kind), kind or symbol.kind, label)
