"""A copy of a page with one bar open for change. The original stays as it is, for undoing."""

from collections.abc import Container, Sequence
from copy import deepcopy
from dataclasses import replace
from statistics import median
from typing import TypeVar

from notula.notation.graph import Edge, Graph, Symbol
from notula.reader.metre import with_cue_notes
from notula.reader.records import Event, SeenHead, SeenSystem
from notula.review.limits import Refusal
from notula.review.scan import Frame, ReadPage, centre

SURE = 9.0  # log odds

Item = TypeVar("Item")


def pick(items: Sequence[Item], index: int, noun: str) -> Item:
    if not 0 <= index < len(items):
        raise Refusal(422, f"there is no {noun} {index}")
    return items[index]


def staff_middle(system: SeenSystem, frame: Frame, staff: int, x: float) -> float:
    """The height of a staff's middle line, from the notes nearest to `x`."""
    notes = [e for bar in system.bars for e in bar.events if e.heads and all(h.staff == staff for h in e.heads)]
    half = system.sizes[staff] / 2
    heights = [
        e.bottom + half * e.heads[0].step if e.stem == "up" else e.top + half * e.heads[-1].step
        for e in sorted(notes, key=lambda e: abs(e.x - x))[:7]
    ]
    if heights:
        return median(heights)
    _, top, _, bottom = frame.bar_area(min(system.bars, key=lambda bar: abs(bar.left - x)))
    return top + 2 + (bottom - top - 4) * staff / max(1, len(system.sizes) - 1)


class Edit:
    def __init__(self, page: ReadPage, system: int, bar: int) -> None:
        seen, systems = page.sighting.graph, list(page.sighting.systems)
        self.graph = Graph(seen.pages, list(seen.symbols), list(seen.edges))
        self.system = systems[system] = replace(systems[system], bars=list(systems[system].bars))
        self.page = replace(page, sighting=replace(page.sighting, graph=self.graph, systems=systems))
        self.index = bar
        self.bar = self.system.bars[bar] = deepcopy(pick(self.system.bars, bar, "bar"))
        with_cue_notes(self.bar.events)  # as timing the bar does, so that it is no matter whether it was timed
        self.bar.corrected, self.bar.checked = True, False

    def event(self, index: int) -> Event:
        return pick(self.bar.events, index, "note or rest")

    def confirm(self, index: int) -> Event:
        """An event that a person corrects is surely there."""
        event = self.event(index)
        event.presence = SURE
        if event.smallness < 0:
            event.smallness = -SURE
        return event

    def head(self, event: int, index: int) -> SeenHead:
        if not (heads := self.confirm(event).heads):
            raise Refusal(422, "that is a rest, not a note")
        return pick(heads, index, "notehead")

    def staff(self, index: int) -> int:
        return pick(range(len(self.system.sizes)), index, "staff")

    def height(self, staff: int, x: float, step: float) -> float:
        return staff_middle(self.system, self.page.frame, staff, x) - step * self.system.sizes[staff] / 2

    def symbol_height(self, symbol: int) -> float:
        return self.page.frame.point(centre(self.graph.symbols[symbol].box)).imag

    def add_symbol(self, kind: str, x: float, y: float, label: str | None = None) -> int:
        number = len(self.graph.symbols)
        self.graph.symbols.append(Symbol(number, kind, self.bar.page, self.page.frame.box_at(x, y), 1.0, label))
        return number

    def relabel(self, symbol: int, **changes: str | None) -> None:
        self.graph.symbols[symbol] = self.graph.symbols[symbol]._replace(probability=1.0, **changes)  # type: ignore[arg-type]

    def symbols_in(self, kinds: Container[str], left: float, right: float, staff: int | None = None) -> list[int]:
        """The symbols of these kinds that stand on the system, or on one of its staves, between two places."""
        _, top, _, bottom = self.page.frame.bar_area(self.bar)
        if staff is not None:
            top, bottom = self.height(staff, left, 4), self.height(staff, left, -4)
        points = {s.id: self.page.frame.point(centre(s.box)) for s in self.graph.symbols if s.kind in kinds}
        return [s for s, p in points.items() if left <= p.real <= right and top - 1.5 < p.imag < bottom + 1.5]

    def link(self, source: int, target: int, relation: str) -> None:
        self.graph.edges.append(Edge(source, target, relation))

    def linked(self, source: int, relation: str) -> list[int]:
        return [edge.target for edge in self.graph.edges if edge.source == source and edge.relation == relation]

    def erase(self, *symbols: int) -> None:
        """A symbol's id is its place in the graph, so an erased one stays as a symbol of the kind "nothing"."""
        for symbol in symbols:
            self.relabel(symbol, kind="nothing", label=None)
        self.graph.edges = [e for e in self.graph.edges if e.source not in symbols and e.target not in symbols]

    def beam(self, first: Event, second: Event | None) -> None:
        """Lead the beam from `first` on to another event, or to none."""
        if first.beamed_to:
            old = Edge(first.symbol, first.beamed_to.symbol, "beam")
            self.graph.edges = [edge for edge in self.graph.edges if edge != old]
            first.beamed_to.beamed_from = None
        first.beamed_to = second
        if second:
            second.beamed_from = first
            self.link(first.symbol, second.symbol, "beam")
