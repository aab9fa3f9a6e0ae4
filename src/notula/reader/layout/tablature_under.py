"""Tablature under a staff is the same music again. Its frets go to that staff's heads, so that it is timed once."""

from itertools import pairwise
from typing import NamedTuple

from notula.reader.layout.guitar_marks import find_guitar_marks
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.staves import barlines_among, offset_between
from notula.reader.layout.tablature import fret_columns, fret_of
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.recognise.staff_symbols import Staff
from notula.reader.record import Glyph, SeenEvent, SeenHead

_FARTHEST_BELOW = 26.0  # between their middle lines
_SAME_START = 7.0  # the traced start of tablature is rough
_SAME_BARLINE = 1.0
_FARTHEST_NOTE = 1.7  # from its fret, sideways; voices that would collide are set side by side


class Paired(NamedTuple):
    staff: Staff
    tablature: Staff


def pair_tablature(staves: list[Staff]) -> list[Paired]:
    return [Paired(upper, lower) for upper, lower in pairwise(staves) if _goes_with(upper, lower)]


def _goes_with(upper: Staff, lower: Staff) -> bool:
    if upper.tablature or not lower.tablature or abs(upper.left - lower.left) > _SAME_START:
        return False
    above, below = barlines_among(upper.symbols, upper), barlines_among(lower.symbols, lower)
    aligned = sum(any(abs(offset_between(a, b, upper)) < _SAME_BARLINE for b in below) for a in above)
    return lower.middle(lower.left) - upper.middle(lower.left) < _FARTHEST_BELOW and 2 * aligned >= len(above)


def find_frets(system: LinkedSystem, pairs: list[Paired], ids: Ids) -> Attachments:
    found = Attachments()
    for number, staff in enumerate(system.staves):
        for _, tablature in (pair for pair in pairs if pair.staff.ys is staff.ys):
            # Where each event would stand on the tablature, which on a tilted page is not right under it.
            drop = tablature.middle(staff.left) - staff.middle(staff.left)
            events = (own for own in system.events if own.event.staff == number and own.event.heads)
            places = {own.event: own.x - staff.slope(own.x) * drop for own in events}
            found += _match(places, tablature, ids) + find_guitar_marks(tablature.symbols, places, ids)
            found.tablature[number] = tablature
    return found


def _match(places: dict[SeenEvent, float], tablature: Staff, ids: Ids) -> Attachments:
    found, columns = Attachments(), fret_columns(tablature.symbols, tablature)
    heads: list[dict[int, SeenHead]] = [{} for _ in columns]
    for event, x in places.items() if columns else ():
        nearest = min(range(len(columns)), key=lambda i: abs(columns[i][0].x - x))
        if abs(columns[nearest][0].x - x) < _FARTHEST_NOTE:
            heads[nearest] |= {head.id: head for head in event.heads}
    for frets, own in zip(columns, heads, strict=True):
        pairs = _in_order_of_pitch(list(own.values()), frets)
        found.unmatched_frets += len(frets) - len(pairs)
        for head, fret in pairs:
            number = Glyph(*ids.identify(fret), "fret", str(fret.best("fret")))
            found.frets[head.id] = fret_of(fret, tablature), number
    return found


def _in_order_of_pitch(heads: list[SeenHead], frets: list[StaffSymbol]) -> list[tuple[SeenHead, StaffSymbol]]:
    """From the top. A note that is tied over often has no fret of its own."""
    struck = sorted(heads, key=lambda head: head.tie_in)[: len(frets)]
    return list(zip(sorted(struck, key=lambda head: -head.step), frets[::-1], strict=False))
