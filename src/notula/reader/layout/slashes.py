"""Slashes without stems. Each stands for a beat, or after notes for those notes again."""

from notula.notation.heads import Slash
from notula.reader.layout.ids import Ids
from notula.reader.layout.staves import SystemSymbol
from notula.reader.record import SeenEvent, SeenHead, Value

_ON_THE_STAFF = 1.5  # from the middle line
_SAME_SLASH = 1.5  # a thick stroke may be found twice
_A_BEAT = (Value("quarter", 0, 0.0),)  # the bar's metre may make it another
_WHATEVER_FITS = (*_A_BEAT, Value("half", 0, 0.0), Value("quarter", 1, 0.0), Value("eighth", 0, 0.0))


def slash_events(symbols: list[SystemSymbol], events: list[SeenEvent], ids: Ids) -> list[SeenEvent]:
    """From one bar's symbols and its other events."""
    slashes: list[SeenEvent] = []
    for symbol in symbols:
        if symbol.kind != "beat_repeat" or symbol.probability <= 0.5 or abs(symbol.height) >= _ON_THE_STAFF:
            continue
        on_staff = [event for event in (*events, *slashes) if event.staff == symbol.staff and event.drop_cost > 0]
        if all(abs(event.x - symbol.column) > _SAME_SLASH for event in on_staff):
            after_a_note = any(event.heads and not event.is_slash and event.x < symbol.column for event in on_staff)
            head = SeenHead(*ids.identify(symbol), symbol.staff, step=0, shape="slash", sound=Slash())
            values = _WHATEVER_FITS if after_a_note else _A_BEAT
            slashes.append(SeenEvent(ids.new(), symbol.staff, symbol.column, symbol.y, symbol.y, values, (head,)))
    return slashes
