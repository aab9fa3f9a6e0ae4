"""Slashes without stems, each of which stands for a beat."""

from notula.notation.heads import Slash
from notula.reader.layout.ids import Ids
from notula.reader.layout.staves import SystemSymbol
from notula.reader.record import SeenEvent, SeenHead, Value

_ON_THE_STAFF = 1.5  # from the middle line
SAME_SLASH = 1.5  # a thick stroke may be found twice
_A_BEAT = (Value("quarter", 0, 0.0),)  # the bar's metre may make it another


def likely_slashes(symbols: list[SystemSymbol]) -> list[SystemSymbol]:
    slashes = (symbol for symbol in symbols if symbol.kind == "beat_repeat" and symbol.probability > 0.5)
    return [slash for slash in slashes if abs(slash.height) < _ON_THE_STAFF]


def slash_events(symbols: list[SystemSymbol], events: list[SeenEvent], ids: Ids) -> list[SeenEvent]:
    """From one bar's symbols. After a note on its staff, such a stroke may repeat that note, and is left out."""
    slashes: list[SeenEvent] = []
    for symbol in likely_slashes(symbols):
        on_staff = [event for event in (*events, *slashes) if event.staff == symbol.staff and event.drop_cost > 0]
        after_a_note = any(event.heads and not event.is_slash and event.x < symbol.column for event in on_staff)
        if not after_a_note and all(abs(event.x - symbol.column) > SAME_SLASH for event in on_staff):
            head = SeenHead(*ids.identify(symbol), symbol.staff, step=0, shape="slash", sound=Slash())
            slashes.append(SeenEvent(ids.new(), symbol.staff, symbol.column, symbol.y, symbol.y, _A_BEAT, (head,)))
    return slashes
