"""Lay the systems' bars end to end, and pass on what stands outside any real bar."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.music import Metre
from notula.reader.interpret.parts import Lineup
from notula.reader.interpret.pieces import Piece
from notula.reader.real_bars import is_real
from notula.reader.record import KeySign, PageRecord, SeenBar, SeenClef, SeenMetre, SeenSystem

_CLEAR_LEAD = 4.5  # of a time signature's likeliest reading over the next
_SURE_SIGN = 0.9


class ClefPlace(NamedTuple):
    x: float  # minus infinity if the clef stands before the bar
    seen: SeenClef


@dataclass(eq=False)
class PrintedBar:
    """A bar of the piece as it is printed, so a rest of many bars is one.

    Signatures at a line's end, or before an opening repeat sign, belong to the bar after them. They are gathered here
    by track, where the record has them by staff.
    """

    page: PageRecord
    system: SeenSystem
    seen: SeenBar
    tracks: list[int]  # of the system's staves
    opens: str | None = None  # "system" or "page"
    movement: str | None = None  # the heading, possibly empty, where a new piece begins
    repeat_start: bool = False
    repeat_times: int | None = None
    clefs: dict[int, list[ClefPlace]] = field(default_factory=dict)
    keys: dict[int, list[tuple[KeySign, ...]]] = field(default_factory=dict)
    metres: dict[Metre, float] = field(default_factory=dict)  # with their costs
    metre_is_clear: bool = False  # so plainly printed that the bars may not overrule it
    own_metres: dict[int, Metre] = field(default_factory=dict)  # by track, if its staves show different ones
    mixed_metres: bool = False  # and those are not all of one length


def list_bars(pages: list[PageRecord], pieces: list[Piece], lineup: Lineup) -> list[PrintedBar]:
    headings = {piece.systems[0]: piece.heading for piece in pieces}
    bars: list[PrintedBar] = []
    pending = None  # holds what stood outside any real bar
    for page in pages:
        for system in page.systems:
            for seen in system.bars:
                bar = pending or PrintedBar(page, system, seen, [])
                bar.page, bar.system, bar.seen, bar.tracks = page, system, seen, lineup.tracks[system]
                if seen is system.bars[0]:
                    bar.opens = "page" if system is page.systems[0] else "system"
                    if bars and system in headings:
                        bar.movement = headings[system]
                real = is_real(seen, last_in_system=seen is system.bars[-1])
                _gather_signatures(bar, real=real)
                if real:
                    bars.append(bar)
                pending = None if real else bar
    return bars


def _gather_signatures(bar: PrintedBar, *, real: bool) -> None:
    seen = bar.seen
    bar.repeat_start |= seen.repeat_start
    bar.repeat_times = seen.repeat_times or bar.repeat_times
    for clef in seen.clefs:
        bar.clefs.setdefault(bar.tracks[clef.staff], []).append(ClefPlace(clef.x if real else -math.inf, clef))
    for staff in {sign.staff for sign in seen.key_signs}:
        signature = tuple(own.sign for own in seen.key_signs if own.staff == staff)
        bar.keys.setdefault(bar.tracks[staff], []).append(signature)
    if seen.metre:
        bar.metres = dict(seen.metre.readings)
        bar.own_metres = {bar.tracks[staff]: metre for staff, metre in seen.metre.by_staff.items()}
        bar.mixed_metres = seen.metre.mixed and len({metre.length for metre in bar.own_metres.values()}) != 1
        bar.metre_is_clear = _is_clear(seen.metre)


def _is_clear(metre: SeenMetre) -> bool:
    if metre.mixed or metre.readings[0].cost:  # even the likeliest has a cost if half of it was seen
        return False
    rivals = (reading.cost for reading in metre.readings[1:])
    sure = sum(glyph.probability > _SURE_SIGN for glyph in metre.glyphs)
    return min(rivals, default=math.inf) > _CLEAR_LEAD and 2 * sure > len(metre.glyphs)
