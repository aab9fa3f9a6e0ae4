"""Put together all that was found on a page, as its record."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from notula.notation.marks import Fingering
from notula.reader.geometry import Curve
from notula.reader.layout.cue_notes import with_cue_notes
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.page_warnings import warn_of_page, warn_of_text
from notula.reader.real_bars import is_real
from notula.reader.recognise.recogniser import Recognised
from notula.reader.recognise.staff_lines import StaffLine, trace_tablature
from notula.reader.recognise.staff_symbols import Staff
from notula.reader.record import (
    PageRecord,
    SeenBar,
    SeenDirection,
    SeenEvent,
    SeenHead,
    SeenMark,
    SeenStaff,
    SeenSyllable,
    SeenSystem,
    StaffKind,
)

_CURVE_STEP = 4.0  # between the points that are kept of a staff's curve
# A sign this far past a barline still belongs to the bar before: one that ends something, and any other.
_CLOSING_SLACK, _OPENING_SLACK = 1.0, -0.3


def record_page(page: Recognised, found: dict[LinkedSystem, Attachments], ids: Ids) -> PageRecord:
    systems = [_record_system(system, own, page.staves, ids) for system, own in found.items()]
    tablature = (line for line in trace_tablature(page.output) if not _is_among(line, page.staves))
    unread = [_record_staff(line, "tablature", ids) for line in tablature]
    unread += [_record_staff(staff, "pitched", ids) for staff in page.passed_over]
    record = PageRecord(page.page, page.transform, systems, unread, page.handwritten, next_id=ids.next)
    return replace(record, warnings=warn_of_page(page, found, record) + warn_of_text(page.page, found))


def _is_among(line: StaffLine, staves: list[Staff]) -> bool:
    """A scrap that lies on tablature that is read counts as read."""
    x = (line.left + line.right) / 2
    near = (staff for staff in staves if staff.tablature and staff.left <= x <= staff.right)
    return any(abs(staff.middle(x) - line.middle(x)) < staff.reach for staff in near)


def _record_system(system: LinkedSystem, found: Attachments, neighbours: list[Staff], ids: Ids) -> SeenSystem:
    """`neighbours` are all the staves of the page."""
    staves = [
        replace(_record_staff(staff, _kind(system, number), ids), braced=braced, name=found.names.get(number))
        for number, (staff, braced) in enumerate(zip(system.staves, system.braced, strict=True))
    ]
    for number, line in found.tablature.items():
        staves[number].tablature = _record_staff(line, "tablature", ids)
    events, directions = _finished_events(system, found), _directions_by_bar(system, found)
    bars = [
        replace(bar, events=with_cue_notes([events[event] for event in bar.events]), directions=directions[bar])
        for bar in system.bars
    ]
    bars = [_with_figures(bar, found) for bar in bars]
    left = system.staves[0].left
    indent = left - min(staff.left for staff in neighbours if staff.right > left)
    headings = found.title, found.composer, found.credits, found.piece_number
    return SeenSystem(ids.new(), staves, bars, found.slurs, indent, *headings, found.bar_number, system.close_call)


def _with_figures(bar: SeenBar, found: Attachments) -> SeenBar:
    ending = replace(bar.ending, passes=found.ending_passes.get(bar.id, ())) if bar.ending else None
    return replace(bar, ending=ending, repeat_times=found.repeat_times.get(bar.id))


def _record_staff(staff: StaffLine, kind: StaffKind, ids: Ids) -> SeenStaff:
    xs = np.linspace(staff.left, staff.right, 2 + int(staff.width / _CURVE_STEP))
    middle = Curve(tuple(xs.round(2).tolist()), tuple(np.interp(xs, staff.xs, staff.ys).round(2).tolist()))
    return SeenStaff(ids.new(), kind, staff.lines, staff.space, middle)


def _kind(system: LinkedSystem, staff: int) -> StaffKind:
    if system.staves[staff].tablature:
        return "tablature"
    clefs = [clef.likeliest.sign for clef in system.bars[0].clefs if clef.staff == staff]
    return "percussion" if system.staves[staff].lines == 1 or clefs[:1] == ["percussion"] else "pitched"


def _finished_events(system: LinkedSystem, found: Attachments) -> dict[SeenEvent, SeenEvent]:
    """For each event, the same with all that is attached to it."""
    marks: dict[SeenEvent, list[SeenMark]] = defaultdict(list)
    for event, mark in found.marks:
        # A chord may have two like fingerings. Any other mark that comes twice was found twice.
        if isinstance(mark.mark, Fingering) or all(own.mark != mark.mark for own in marks[event]):
            marks[event].append(mark)
    syllables: dict[SeenEvent, list[SeenSyllable]] = defaultdict(list)
    for event, syllable in found.syllables:
        syllables[event].append(syllable)
    changed_heads = {*found.tie_out, *found.tie_in, *found.octaves, *found.frets}

    def finished(event: SeenEvent) -> SeenEvent:
        if event not in marks and event not in syllables and changed_heads.isdisjoint(h.id for h in event.heads):
            return event
        heads = tuple(_finished_head(head, found) for head in event.heads)
        return replace(event, heads=heads, marks=tuple(marks[event]), syllables=tuple(syllables[event]))

    return {event: finished(event) for bar in system.bars for event in bar.events}


def _finished_head(head: SeenHead, found: Attachments) -> SeenHead:
    tie_out, tie_in = found.tie_out.get(head.id, head.tie_out), found.tie_in.get(head.id, head.tie_in)
    sound, number = found.frets.get(head.id, (head.sound, None))
    octaves = found.octaves.get(head.id, 0)
    return replace(head, tie_out=tie_out, tie_in=tie_in, octaves=octaves, sound=sound, fret_number=number)


def _directions_by_bar(system: LinkedSystem, found: Attachments) -> dict[SeenBar, list[SeenDirection]]:
    """Each goes to the real bar that it stands by."""
    filled = [bar for bar in system.bars if is_real(bar, last_in_system=bar is system.bars[-1])]
    by_bar: dict[SeenBar, list[SeenDirection]] = {bar: [] for bar in system.bars}
    for direction in found.directions:
        slack = _CLOSING_SLACK if direction.closes else _OPENING_SLACK
        by_bar[next((bar for bar in filled if direction.x < bar.right + slack), filled[-1])].append(direction)
    return by_bar
