"""Corrections that count their way to a note. Version 1 stored them so, and programs may still send them so."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from notula.corrections.actions import Correction
from notula.errors import CorrectionError
from notula.reader.record import PageRecord, SeenSystem

Item = TypeVar("Item")

_CORRECTION: TypeAdapter[Correction] = TypeAdapter(Correction)


class CorrectionByPlace(BaseModel):
    """Any correction, with `system` for `page`, and with places counted from 0 for all its ids.

    Systems count through the score, bars and staves in their system, events in their bar, and heads from the lowest.
    """

    model_config = ConfigDict(extra="allow")
    system: int
    bar: int
    action: str


def with_ids(correction: CorrectionByPlace, systems: list[tuple[PageRecord, SeenSystem]]) -> Correction:
    """The same correction, given the score's systems as they are just before it."""
    fields = correction.model_dump()
    page, system = _at(systems, fields.pop("system"), "system")
    bar = _at(system.bars, correction.bar, "bar")
    if "event" in fields and "head" in fields:
        heads = _at(bar.events, fields["event"], "note or rest").heads
        fields["head"] = _at(heads, fields["head"], "notehead").id if heads else None
    counted = dict.fromkeys(("event", "events", "after", "before", "to", "followers"), ("note or rest", bar.events))
    counted |= dict.fromkeys(("staff", "staves"), ("staff", system.staves))  # type: ignore[arg-type]
    for name, (noun, items) in counted.items():
        if isinstance(places := fields.get(name), list):
            fields[name] = [_at(items, place, noun).id for place in places]
        elif places is not None:
            fields[name] = _at(items, places, noun).id
    try:
        return _CORRECTION.validate_python(fields | {"page": page.page.number, "bar": bar.id})
    except ValidationError as error:
        first = error.errors()[0]
        raise CorrectionError(f"{'.'.join(map(str, first['loc']))[:100] or 'action'}: {first['msg'][:200]}") from None


def _at(items: Sequence[Item], place: Any, noun: str) -> Item:
    if not isinstance(place, int) or not 0 <= place < len(items):
        raise CorrectionError(f"there is no {noun} {ascii(place)[:20]}")
    return items[place]
