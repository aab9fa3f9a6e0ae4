"""Music repeats itself, and so do misreadings. This finds the other places where a correction would apply."""

from collections.abc import Hashable, Iterable, Iterator

from notula.corrections import actions
from notula.corrections.actions import Correction
from notula.corrections.edit import find
from notula.reader.record import PageRecord, SeenBar, SeenEvent

_OF_ONE_NOTE = actions.MovePitch | actions.SetAccidental | actions.SetValue | actions.SetTie | actions.Delete
_OF_ITS_KIND = actions.SetGrace | actions.SetHead | actions.SetMarks | actions.AddHead
_FEWEST_EVENTS = 2  # a lone note or rest is no figure that could be known again


def recurrences(correction: Correction, before: PageRecord, pages: Iterable[PageRecord]) -> Iterator[Correction]:
    """The same, for each staff of a bar that is now read just as this one was `before`, and has not been accepted."""
    if not isinstance(correction, _OF_ONE_NOTE | _OF_ITS_KIND):
        return
    bar = find((bar for system in before.systems for bar in system.bars), correction.bar, "bar")
    event = find(bar.events, correction.event, "note or rest")
    model = _on_staff(bar, event.staff)
    if event not in model or len(model) < _FEWEST_EVENTS:
        return
    looks = list(map(_look, model))
    for page in pages:
        for other in (own for system in page.systems for own in system.bars if not own.settings.checked):
            for staff in sorted({own.staff for own in other.events}):
                events = _on_staff(other, staff)
                is_itself = (page.page.number, other.id, staff) == (correction.page, bar.id, event.staff)
                if not is_itself and len(events) == len(model) and all(map(_looks_like, events, looks)):
                    twins = dict(zip(model, events, strict=True))
                    yield correction.model_copy(
                        update=_renamed(correction, twins) | {"page": page.page.number, "bar": other.id}
                    )


def _on_staff(bar: SeenBar, staff: int) -> list[SeenEvent]:
    return [event for event in bar.events if event.staff == staff and event.presence > 0]


def _look(event: SeenEvent) -> Hashable:
    heads = tuple((head.step, head.accidental and head.accidental.kind, head.shape) for head in event.heads)
    return heads, event.values[0][:2], event.stem, event.smallness > 0, frozenset(own.mark for own in event.marks)


def _looks_like(event: SeenEvent, look: Hashable) -> bool:
    return _look(event) == look


def _renamed(correction: actions.OnEvent, twins: dict[SeenEvent, SeenEvent]) -> dict[str, object]:
    events = {own.id: twin.id for own, twin in twins.items()}
    heads = {a.id: b.id for own, twin in twins.items() for a, b in zip(own.heads, twin.heads, strict=True)}
    names: dict[str, object] = {"event": events[correction.event]}
    if correction.head is not None:
        names["head"] = heads.get(correction.head)
    if isinstance(correction, actions.SetValue):
        names["followers"] = [events[own] for own in correction.followers if own in events]
    return names
