"""The reader's records as JSON values, led by their type annotations.

A record is an object, so a field with a default can be added without breaking saved readings.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from notula.reader.records import SeenBar, SeenHead

_BEAM_ENDS = ("beamed_to", "beamed_from")  # these point at one another, so a bar lists its beams instead
_UNSAVED = (*_BEAM_ENDS, "memory", "mung")  # a sighting under review has neither of the last two

Decoder = Callable[[Any], Any]


def encode(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return [[encode(key), encode(item)] for key, item in value.items()]
    if not is_dataclass(value):
        return [encode(item) for item in value] if isinstance(value, list | tuple | set) else value.item()
    record = {f.name: encode(getattr(value, f.name)) for f in fields(value) if f.name not in _UNSAVED}
    if isinstance(value, SeenBar):
        places = {event: i for i, event in enumerate(value.events)}
        record["beams"] = [[i, places[event.beamed_to]] for event, i in places.items() if event.beamed_to]
    return record


@cache
def decoder(kind: Any) -> Decoder:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        options = [option for option in arguments if option is not NoneType]
        inner = decoder(options[0]) if len(options) == 1 else lambda value: value
        return lambda value: None if value is None else inner(value)
    if origin is Literal:
        return lambda value: value
    if origin is dict:
        key, item = map(decoder, arguments)
        return lambda pairs: {key(a): item(b) for a, b in pairs}
    if origin is tuple and ... not in arguments:
        return _row(tuple, arguments)
    if origin:
        item = decoder(arguments[0])
        return lambda values: origin(map(item, values))
    if isinstance(kind, type) and is_dataclass(kind):
        return _record(kind)
    if issubclass(kind, tuple):
        return _row(lambda values: kind(*values), tuple(get_type_hints(kind).values()))
    return kind


def _row(make: Decoder, kinds: tuple[Any, ...]) -> Decoder:
    items = [decoder(kind) for kind in kinds]
    return lambda values: make([item(value) for item, value in zip(items, values, strict=False)])


def _record(kind: type) -> Decoder:
    items = {name: decoder(hint) for name, hint in get_type_hints(kind).items() if name not in _UNSAVED}

    def decode(record: dict[str, Any]) -> Any:
        made = kind(**{name: item(record[name]) for name, item in items.items() if name in record})
        if isinstance(made, SeenBar):
            _relink(made, record["beams"])
        return made

    return decode


def _relink(bar: SeenBar, beams: list[list[int]]) -> None:
    for first, second in beams:
        bar.events[first].beamed_to, bar.events[second].beamed_from = bar.events[second], bar.events[first]
    heads: dict[int, SeenHead] = {}  # a head with two stems is one head
    for event in bar.events:
        event.heads = tuple(heads.setdefault(head.symbol, head) for head in event.heads)
