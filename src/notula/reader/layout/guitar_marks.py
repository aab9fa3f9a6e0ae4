"""Hammer-ons, pull-offs, taps and bends, and the slides and glissandi of any instrument."""

from collections.abc import Sequence

from notula.notation.marks import Bend, Link, Mark, Technique
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.record import SeenEvent, SeenMark

_SEMITONES = {"1/4": 0.5, "1/2": 1.0, "1": 2.0, "1 1/2": 3.0, "2": 4.0}  # by the tones that are printed
_REACH = 2.5  # from a sign, or the end of a line, to its note
_LONGEST_LEGATO = 12.0

Places = dict[SeenEvent, float]  # one staff's notes, from left to right


def find_guitar_marks(symbols: Sequence[StaffSymbol], places: Places, ids: Ids) -> Attachments:
    found = Attachments()
    for symbol in (symbol for symbol in symbols if symbol.probability > 0.5):
        found.marks += [(event, SeenMark(*ids.identify(symbol), mark)) for event, mark in _marks(symbol, places)]
    return found


def _marks(symbol: StaffSymbol, places: Places) -> list[tuple[SeenEvent, Mark]]:
    if symbol.kind == "tap" and (event := _nearest(symbol.x, places)):
        return [(event, Technique("tap"))]
    if symbol.kind == "bend" and (event := _nearest(symbol.place("other_end").x, places)):
        return [(event, Bend(_SEMITONES.get(symbol.best("bend"), _SEMITONES["1"])))]
    if symbol.kind not in ("hammer_on", "pull_off", "glissando_start"):
        return []
    sliding = symbol.kind == "glissando_start"
    left, right = (symbol.x, symbol.place("other_end").x) if sliding else (symbol.x, symbol.x)
    first = max((event for event, x in places.items() if x < left), key=places.__getitem__, default=None)
    last = min((event for event, x in places.items() if x > right), key=places.__getitem__, default=None)
    if not first or not last:
        return []
    if sliding and (left - places[first] > _REACH or places[last] - right > _REACH):
        return []  # into or out of one note, which MusicXML has no line for
    if not sliding and places[last] - places[first] > _LONGEST_LEGATO:
        return []
    name = "slide" if sliding else "hammer_on" if symbol.kind == "hammer_on" else "pull_off"
    return [(first, Link(name, "start")), (last, Link(name, "stop"))]  # type: ignore[arg-type]


def _nearest(x: float, places: Places) -> SeenEvent | None:
    event = min(places, key=lambda event: abs(places[event] - x), default=None)
    return event if event and abs(places[event] - x) < _REACH else None
