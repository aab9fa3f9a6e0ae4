"""The events, slurs and directions of a version 1 page."""

from typing import Any

from notula.corrections.version1.symbols import OldSymbols
from notula.notation import signs
from notula.notation.marks import mark_named
from notula.reader.record import (
    Glyph,
    Id,
    SeenDirection,
    SeenEvent,
    SeenHead,
    SeenMark,
    SeenRest,
    SeenSlur,
    SeenStaff,
    SeenSyllable,
    Value,
)

_STEPS_TO_A_SIGN = 8  # from the middle line to where a direction is looked for
_PLAIN_FIELDS = ("staff", "x", "top", "bottom", "stem", "presence", "smallness", "slashed", "tremolo")


def migrate_events(bar: dict[str, Any], symbols: OldSymbols) -> list[SeenEvent]:
    heads = {own["symbol"]: own for event in bar["events"] for own in event["heads"]}  # one may have two stems
    made = {symbol: _head(own, symbols) for symbol, own in heads.items()}
    events = [_event(old, made, symbols) for old in bar["events"]]
    for first, second in bar["beams"]:
        events[first].beamed_to = events[second].id
    return events


def _dots(note: Id, symbols: OldSymbols) -> tuple[Glyph, ...]:
    return tuple(map(symbols.glyph, symbols.linked(note, "dot")))


def _head(old: dict[str, Any], symbols: OldSymbols) -> SeenHead:
    symbol, kind = old["symbol"], old["accidental"]
    return SeenHead(
        *symbols.identity(symbol),
        **{name: old[name] for name in ("staff", "step", "shape", "tie_out", "tie_in", "risk", "octaves")},
        accidental=Glyph(*symbols.take_linked(symbol, "accidental", kind), kind) if kind else None,
        dots=_dots(symbol, symbols),
    )


def _event(old: dict[str, Any], heads: dict[Id, SeenHead], symbols: OldSymbols) -> SeenEvent:
    symbol = old["symbol"]
    return SeenEvent(
        id=symbols.new_id(),
        **{name: old[name] for name in _PLAIN_FIELDS},
        values=tuple(Value(*value) for value in old["values"]),
        heads=tuple(heads[head["symbol"]] for head in old["heads"]),
        rest=None if old["heads"] else SeenRest(*symbols.identity(symbol), _dots(symbol, symbols)),
        marks=tuple(
            SeenMark(*symbols.take_linked(symbol, "mark", kind), mark_named(kind, label))
            for kind, label in old["marks"]
        ),
        syllables=tuple(
            SeenSyllable(*symbols.take_linked(symbol, "syllable", "syllable", text), text, verse, hyphen, held)
            for verse, text, hyphen, held in old["syllables"]
        ),
    )


def migrate_slurs(events: list[tuple[dict[str, Any], SeenEvent]], symbols: OldSymbols) -> list[SeenSlur]:
    """Each event listed its slurs' ends by key: a whole slur's first symbol, or a negative code for a half."""
    halves: list[SeenSlur] = []
    ends: dict[int, dict[str, SeenEvent]] = {}
    for old, event in events:
        for side, key in old["slurs"]:
            if key >= 0:
                ends.setdefault(key, {})[side] = event
            else:
                staff, over = divmod(-1 - key, 2)
                first, last = (event.id, None) if side == "start" else (None, event.id)
                halves.append(SeenSlur(symbols.new_id(), staff, bool(over), first, last))
    return halves + [_whole_slur(key, ends[key], symbols) for key in sorted(ends)]


def _whole_slur(key: Id, events: dict[str, SeenEvent], symbols: OldSymbols) -> SeenSlur:
    # An end whose event is in no bar names nothing.
    first, last = (events[side].id if side in events else symbols.new_id() for side in ("start", "stop"))
    ends = tuple(map(symbols.glyph, [key, *symbols.linked(key, "span")]))
    staff = next(iter(events.values())).staff
    over = ends[0].area.centre.y < min(event.symbol.area.centre.y for event in events.values())
    return SeenSlur(symbols.new_id(), staff, over, first, last, ends)


def migrate_direction(old: list[Any], staves: list[SeenStaff], symbols: OldSymbols) -> SeenDirection:
    x, staff, kind, label, above = old
    sign, kinds = _sign(kind, label, above)
    y = staves[staff].y_of(_STEPS_TO_A_SIGN if above else -_STEPS_TO_A_SIGN, x)
    labelled = kind in ("dynamics", "metronome", "words", "rehearsal", "harmony")
    identity = symbols.take_nearest(kinds, x, y, label if labelled else None)
    return SeenDirection(*identity, sign, staff, x, above, symbols.span_starts.get(identity.id))


def _sign(kind: str, label: str, above: bool) -> tuple[signs.Sign, tuple[str, ...]]:
    """With the kinds of symbol that may stand for it."""
    match kind, label.split():
        case "dynamics", _:
            return signs.Dynamic(label), ("dynamic",)
        case "wedge", ["stop"]:
            return signs.HairpinStop(), ("crescendo_end", "diminuendo_end")
        case "wedge", ["crescendo" | "diminuendo" as change]:
            return signs.HairpinStart(change), (f"{change}_start",)
        case "octave-shift", [way, size]:
            octaves = int(size) // 7 * (1 if above else -1)
            if way == "stop":
                return signs.OctaveLineStop(octaves), ()
            return signs.OctaveLineStart(octaves), (f"octave_{size}",)
        case "pedal", [end]:
            return signs.Pedal(down=end == "start"), ("pedal_down" if end == "start" else "pedal_up",)
        case "metronome", [value, dots, rate]:
            return signs.Metronome(value, int(dots), int(rate)), (kind,)
        case "words" | "rehearsal", _:
            return (signs.Words if kind == "words" else signs.Rehearsal)(label), (kind,)
        case "segno" | "coda", _:
            return signs.Segno() if kind == "segno" else signs.Coda(), (kind,)
        case "harmony", _ if chord := signs.ChordSymbol.parse(label):
            return chord, ("chord_name",)
    raise ValueError(f"not a sign of version 1: {kind}")
