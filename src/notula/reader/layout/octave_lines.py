"""Octave lines: from the 8 or 15, or from the line before, along the dashes, over the notes that they move."""

from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from notula.notation.signs import OctaveLineStart, OctaveLineStop
from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.ruled_line import ruled_line_end
from notula.reader.layout.staves import SystemStaff
from notula.reader.recognise.detections import CELL, DetectorOutput
from notula.reader.record import Id

_OCTAVES = {"octave_8": 1, "octave_15": 2}
_LINE_MAPS = ("octave", "ending")  # a solid line looks like an ending's, but for the sign before it
_FAINTEST_SIGN = 0.3
_FAINTEST_RULED_SIGN = 0.12  # if both the ink and the detector show a line after it
_ON_THE_LINE = -1.2  # logit
_LINE_LEVEL = 1.3  # from the sign, up or down
_LONGEST_DASH_GAP = 3.0
_SHORTEST_LINE = 0.7
_BEFORE_THE_SIGN, _PAST_THE_LINE = 0.8, 0.7  # where its first and last notes may stand
_UNDER_THE_NOTES = 2.0  # counts as this much farther, since lines over a staff are far commoner
_JUST_AFTER = 0.1

_AT_THE_MARGIN = 3.0  # a line that ends this near its staff's end may go on in the next system
_HEIGHTS = (2.5, 10.0)  # from the middle line, where such a line is looked for
_OPENING_STRETCH = 3.0  # on either side of the first note
_DASHED = 0.4  # the share of that stretch that must be inked
_AT_A_HOOK = 1.5


class _Line(NamedTuple):
    sign: Identity  # the 8 or 15, or the first dash
    octaves: int  # up or down, as its side says
    end: float


def find_octave_lines(
    system: LinkedSystem, output: DetectorOutput, ink: np.ndarray | None, running_on: dict[int, int] | None, ids: Ids
) -> Attachments:
    """`running_on` is that of the system before, or None at the top of a page, where it is not known."""
    lines = list(_signed_lines(system, output, ink, ids))
    found = Attachments()
    for line in (*lines, *_continued_lines(system, output, running_on, ids)):
        found += _over_its_notes(system, line, found.octaves.keys(), ids)
    return found


def _signed_lines(system: LinkedSystem, output: DetectorOutput, ink: np.ndarray | None, ids: Ids) -> Iterator[_Line]:
    """A chord name before a flat slur looks much like one, so the ink alone is trusted only after a sure sign."""
    sure, likely = system.symbols_of(*_OCTAVES), system.symbols_of(*_OCTAVES, least=_FAINTEST_SIGN)
    for sign in system.symbols_of(*_OCTAVES, least=_FAINTEST_RULED_SIGN):
        staff = system.staves[sign.staff]
        end = _line_end(staff, sign.area, output)
        ruled = None if ink is None else ruled_line_end(staff, sign.area, ink)
        if ruled and sign in sure:
            end = max(end, ruled)
        if sign in likely or (ruled and abs(ruled - end) < _AT_A_HOOK):
            yield _Line(ids.identify(sign), _OCTAVES[sign.kind], end)


def _line_end(staff: SystemStaff, sign: Area, output: DetectorOutput) -> float:
    end = x = sign.right
    height = sign.centre.y - staff.middle(sign.centre.x)
    while x < min(end + _LONGEST_DASH_GAP, staff.right):
        y = staff.middle(x) + height
        area = Area(x, y - _LINE_LEVEL, x, y + _LINE_LEVEL)
        if any(output.window(name, area).max(initial=-np.inf) > _ON_THE_LINE for name in _LINE_MAPS):
            end = x
        x += CELL
    return end


def _continued_lines(
    system: LinkedSystem, output: DetectorOutput, running_on: dict[int, int] | None, ids: Ids
) -> Iterator[_Line]:
    """Dashes that begin with a staff's first note, and no sign."""
    for number, staff in enumerate(system.staves):
        octaves = 1 if running_on is None else running_on.get(number)
        first = next((own for own in system.events if own.event.staff == number and own.event.heads), None)
        start = _first_dash(staff, first.x, output, above=octaves > 0) if first and octaves else None
        if start and octaves:
            end = _line_end(staff, start, output)
            hooks = (hook for hook in system.symbols_of("octave_end") if abs(hook.y - start.centre.y) < _LINE_LEVEL)
            if running_on is not None or any(abs(hook.x - end) < _AT_A_HOOK for hook in hooks):
                yield _Line(Identity(ids.new(), start, 1.0), abs(octaves), end)


def _first_dash(staff: SystemStaff, x: float, output: DetectorOutput, *, above: bool) -> Area | None:
    top, bottom = sorted(staff.middle(x) + height * (-1 if above else 1) for height in _HEIGHTS)
    inked = output.window("octave", Area(x - _OPENING_STRETCH, top, x + _OPENING_STRETCH, bottom)) > _ON_THE_LINE
    if not inked.size or inked.mean(1).max() < _DASHED:
        return None
    return Area.around(x, (max(0, int(top / CELL)) + int(np.argmax(inked.mean(1))) + 0.5) * CELL)


def _over_its_notes(system: LinkedSystem, line: _Line, moved: Container[Id], ids: Ids) -> Attachments:
    """`moved` are the heads that another line has taken."""
    area, (x, y) = line.sign.area, line.sign.area.centre
    under = system.events_between(area.left - _BEFORE_THE_SIGN, line.end + _PAST_THE_LINE)
    notes = [own for own in under if own.event.heads]
    if line.end < area.right + _SHORTEST_LINE or not notes:
        return Attachments()
    staff = min(notes, key=lambda own: own.distance_to(y) + _UNDER_THE_NOTES * (own.y < y)).event.staff
    heads = [(own.event, head) for own in notes for head in own.event.heads if head.staff == staff]
    heads = [(event, head) for event, head in heads if head.id not in moved]
    if not heads:
        return Attachments()
    side = Side(staff, above=y < system.staves[staff].middle(x))
    octaves = line.octaves * (1 if side.above else -1)
    (first, _), (last, _) = heads[0], heads[-1]
    start = side.direction(line.sign, OctaveLineStart(octaves), first.x)
    hook = Identity(ids.new(), Area.around(line.end, y), start.probability)
    stop = side.direction(hook, OctaveLineStop(octaves), last.x + _JUST_AFTER, start.id)
    found = Attachments(directions=[start, stop], octaves={head.id: octaves for _, head in heads})
    if line.end > system.staves[staff].right - _AT_THE_MARGIN:
        found.running_on[staff] = octaves
    return found
