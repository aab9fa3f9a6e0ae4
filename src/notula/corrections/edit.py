"""A copy of a page's record with some bars open for change. The original stays as it is, for undoing."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, TypeVar

from notula.errors import CorrectionError
from notula.reader.geometry import Area
from notula.reader.layout.cue_notes import with_cue_notes
from notula.reader.layout.ids import Identity
from notula.reader.record import CERTAIN, Id, PageRecord, SeenBar, SeenEvent, SeenHead


class _HasId(Protocol):
    id: Id


Item = TypeVar("Item", bound=_HasId)


class Focus(NamedTuple):
    """What a correction concerned, and so where to go on from."""

    page: int
    bar: Id
    event: Id | None = None
    head: Id | None = None


def find(items: Iterable[Item], wanted: Id, noun: str) -> Item:
    for item in items:
        if item.id == wanted:
            return item
    raise CorrectionError(f"there is no {noun} {wanted}")


def opened(bar: SeenBar, *, keeps_check: bool = False) -> SeenBar:
    """A copy whose events may be changed. Everything else in it is replaced rather than changed."""
    settings = replace(bar.settings, corrected=True, checked=keeps_check and bar.settings.checked)
    return replace(bar, events=[replace(event) for event in bar.events], settings=settings)


class Edit:
    def __init__(self, page: PageRecord, bar_id: Id, order: int, *, keeps_check: bool) -> None:
        self.order, self._keeps_check = order, keeps_check
        bar = find((bar for system in page.systems for bar in system.bars), bar_id, "bar")
        system = next(system for system in page.systems if bar in system.bars)
        self.system = replace(system, bars=list(system.bars))
        self.page = replace(page, systems=[self.system if own is system else own for own in page.systems])
        self._opened: dict[Id, SeenBar] = {}
        self.before, self.bar = bar, self.open(bar)

    def open(self, bar: SeenBar) -> SeenBar:
        """The copy of one of the system's bars that may be changed."""
        if bar.id not in self._opened:
            self._opened[bar.id] = opened(bar, keeps_check=self._keeps_check)
            self.system.bars[self.system.bars.index(bar)] = self._opened[bar.id]
        return self._opened[bar.id]

    def finish(self) -> PageRecord:
        self.bar.events = with_cue_notes(self.bar.events)
        return self.page

    def focus(self, event: SeenEvent, head: SeenHead | None) -> Focus:
        return Focus(self.page.page.number, self.bar.id, event.id, head.id if head else None)

    def new_id(self) -> Id:
        self.page.next_id += 1
        return self.page.next_id - 1

    def new_symbol(self, staff: int, x: float, step: float) -> Identity:
        """For something that a person adds, as large as a notehead."""
        return Identity(self.new_id(), Area.around(x, self.system.staves[staff].y_of(step, x)), 1.0)

    def staff(self, staff_id: Id) -> int:
        return self.system.staves.index(find(self.system.staves, staff_id, "staff"))

    def event(self, event_id: Id) -> SeenEvent:
        return find(self.bar.events, event_id, "note or rest")

    def confirm(self, event_id: Id) -> SeenEvent:
        """An event that a person corrects is surely there."""
        event = self.event(event_id)
        event.presence = CERTAIN
        if event.smallness < 0:
            event.smallness = -CERTAIN
        return event

    def head(self, event_id: Id, head_id: Id | None) -> SeenHead:
        if not (heads := self.confirm(event_id).heads):
            raise CorrectionError("that is a rest, not a note")
        return heads[0] if head_id is None else find(heads, head_id, "notehead")

    def change_head(self, head: SeenHead, **changes: Any) -> None:
        """On both its stems, if it has two."""
        changed = replace(head, **changes)
        for event in self.bar.events:
            event.heads = tuple(changed if own.id == head.id else own for own in event.heads)

    def change_settings(self, **changes: Any) -> None:
        self.bar.settings = replace(self.bar.settings, **changes)
