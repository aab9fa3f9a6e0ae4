"""Octave lines: from the 8 or 15, along the dashes, over the notes that they move."""

from collections.abc import Container

from notula.notation.signs import OctaveLineStart, OctaveLineStop
from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.detections import CELL, DetectorOutput
from notula.reader.record import Id

_OCTAVES = {"octave_8": 1, "octave_15": 2}
_FAINTEST_SIGN = 0.3
_ON_THE_LINE = -1.2  # logit
_LINE_LEVEL = 1.3  # from the sign, up or down
_LONGEST_DASH_GAP = 3.0
_SHORTEST_LINE = 0.7
_BEFORE_THE_SIGN, _PAST_THE_LINE = 0.8, 0.7  # where its first and last notes may stand
_UNDER_THE_NOTES = 2.0  # counts as this much farther, since lines over a staff are far commoner
_JUST_AFTER = 0.1


def find_octave_lines(system: LinkedSystem, output: DetectorOutput, ids: Ids) -> Attachments:
    found = Attachments()
    for sign in system.symbols_of(*_OCTAVES, least=_FAINTEST_SIGN):
        found += _octave_line(system, sign, _line_end(system, sign, output), found.octaves.keys(), ids)
    return found


def _line_end(system: LinkedSystem, sign: SystemSymbol, output: DetectorOutput) -> float:
    staff = system.staves[sign.staff]
    end = x = sign.area.right
    while x < min(end + _LONGEST_DASH_GAP, staff.right):
        y = sign.y + staff.middle(x) - staff.middle(sign.x)
        cells = output.window("octave", Area(x, y - _LINE_LEVEL, x, y + _LINE_LEVEL))
        if cells.size and cells.max() > _ON_THE_LINE:
            end = x
        x += CELL
    return end


def _octave_line(system: LinkedSystem, sign: SystemSymbol, end: float, moved: Container[Id], ids: Ids) -> Attachments:
    """`moved` are the heads that another line has taken."""
    under = system.events_between(sign.area.left - _BEFORE_THE_SIGN, end + _PAST_THE_LINE)
    notes = [own for own in under if own.event.heads]
    if end < sign.area.right + _SHORTEST_LINE or not notes:
        return Attachments()
    staff = min(notes, key=lambda own: own.distance_to(sign.y) + _UNDER_THE_NOTES * (own.y < sign.y)).event.staff
    heads = [(own.event, head) for own in notes for head in own.event.heads if head.staff == staff]
    heads = [(event, head) for event, head in heads if head.id not in moved]
    if not heads:
        return Attachments()
    side = Side(staff, above=sign.y < system.staves[staff].middle(sign.x))
    octaves = _OCTAVES[sign.kind] * (1 if side.above else -1)
    (first, _), (last, _) = heads[0], heads[-1]
    start = side.direction(ids.identify(sign), OctaveLineStart(octaves), first.x)
    hook = Identity(ids.new(), Area.around(end, sign.y), start.probability)
    stop = side.direction(hook, OctaveLineStop(octaves), last.x + _JUST_AFTER, start.id)
    return Attachments(directions=[start, stop], octaves={head.id: octaves for _, head in heads})
