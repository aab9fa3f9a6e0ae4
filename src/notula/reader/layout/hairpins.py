"""Hairpins, and the accents that look like them."""

from typing import Literal

from notula.notation.marks import Articulation
from notula.notation.signs import HairpinStart, HairpinStop
from notula.reader.geometry import Area
from notula.reader.layout.chords import LinkedEvent
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.spans import Span, find_spans
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.record import SeenMark

_CHANGES: tuple[Literal["crescendo", "diminuendo"], ...] = ("crescendo", "diminuendo")
_MOST_RISE, _STEEPEST = 1.0, 0.25  # a hairpin may rise by the first, and by the second for each space of its length
_HALF_A_HEAD = 0.5  # a hairpin starts at its note's left edge

_LONGEST_ACCENT = 2.9  # older plates draw accents this wide
_ACCENT_REACH = (1.0, 5.0)  # to its note: to the left, and up or down
_ACCENT_LEAD = 0.6  # from its start to its note's centre


def find_hairpins(system: LinkedSystem, output: DetectorOutput, ids: Ids) -> Attachments:
    found = Attachments()
    for change in _CHANGES:
        for span in find_spans(system, output, change, _is_possible):
            start, end = span
            if change == "crescendo" or span.length >= _LONGEST_ACCENT:
                side = system.side_of(start.x, (start.y + end.y) / 2)
                opening = side.direction(ids.identify(start), HairpinStart(change), start.column + _HALF_A_HEAD)
                found.directions += [opening, side.direction(ids.identify(end), HairpinStop(), end.column, opening.id)]
            elif host := _accented_note(system, span):
                area = Area.enclosing([start.area, end.area])
                found.marks.append((host.event, SeenMark(ids.new(), area, start.probability, Articulation("accent"))))
    return found


def _is_possible(span: Span) -> bool:
    return span.rise < _MOST_RISE + _STEEPEST * span.length


def _accented_note(system: LinkedSystem, span: Span) -> LinkedEvent | None:
    start, (left, upright) = span.start, _ACCENT_REACH
    near = system.events_between(start.x - left, span.end.x)
    notes = [own for own in near if own.event.heads and own.distance_to(start.y) < upright]
    return min(notes, key=lambda own: own.distance_to(start.y) + abs(own.x - start.x - _ACCENT_LEAD), default=None)
