"""Slashes without stems. Each stands for a beat, or after notes for those notes again."""

from notula.notation.heads import Slash
from notula.reader.layout.ids import Ids
from notula.reader.layout.staves import SystemSymbol
from notula.reader.record import SeenEvent, SeenHead, Value

_ON_THE_STAFF = 1.5  # from the middle line
_SAME_SLASH = 1.5  # a thick stroke may be found twice
_SHORTEST_FIGURE = 2  # notes. After so many, the sign for a whole bar repeats only them, as in older prints
_A_BEAT = (Value("quarter", 0, 0.0),)  # the bar's metre may make it another
_WHATEVER_FITS = (*_A_BEAT, Value("half", 0, 0.0), Value("quarter", 1, 0.0), Value("eighth", 0, 0.0))


def slash_events(symbols: list[SystemSymbol], events: list[SeenEvent], ids: Ids) -> list[SeenEvent]:
    """From one bar's symbols and its other events."""
    slashes: list[SeenEvent] = []
    for symbol in symbols:
        if (
            symbol.kind not in ("beat_repeat", "bar_repeat")
            or symbol.probability <= 0.5
            or abs(symbol.height) >= _ON_THE_STAFF
        ):
            continue
        on_staff = [event for event in (*events, *slashes) if event.staff == symbol.staff and event.drop_cost > 0]
        notes_before = sum(bool(own.heads) and not own.is_slash and own.x < symbol.column for own in on_staff)
        if symbol.kind == "bar_repeat" and notes_before < _SHORTEST_FIGURE:
            continue
        if all(abs(event.x - symbol.column) > _SAME_SLASH for event in on_staff):
            head = SeenHead(*ids.identify(symbol), symbol.staff, step=0, shape="slash", sound=Slash())
            values = _WHATEVER_FITS if notes_before else _A_BEAT
            slashes.append(SeenEvent(ids.new(), symbol.staff, symbol.column, symbol.y, symbol.y, values, (head,)))
    return slashes
