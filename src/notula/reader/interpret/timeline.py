"""Lay the systems' bars end to end, and pass on what stands outside any real bar."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.music import Metre
from notula.reader.interpret.parts import Lineup
from notula.reader.real_bars import is_real
from notula.reader.record import KeySign, PageRecord, SeenBar, SeenClef, SeenSystem

_INDENT = 3.0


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
    clefs: dict[int, list[ClefPlace]] = field(default_factory=dict)
    keys: dict[int, list[tuple[KeySign, ...]]] = field(default_factory=dict)
    metres: dict[Metre, float] = field(default_factory=dict)  # with their costs


def list_bars(pages: list[PageRecord], lineup: Lineup) -> list[PrintedBar]:
    bars: list[PrintedBar] = []
    pending = None  # holds what stood outside any real bar
    for page in pages:
        for system in page.systems:
            for seen in system.bars:
                bar = pending or PrintedBar(page, system, seen, [])
                bar.page, bar.system, bar.seen, bar.tracks = page, system, seen, lineup.tracks[system]
                if seen is system.bars[0]:
                    bar.opens = "page" if system is page.systems[0] else "system"
                    if bars and _begins_a_piece(system, bars[-1].seen):
                        bar.movement = system.title.text if system.title else ""
                real = is_real(seen, last_in_system=seen is system.bars[-1])
                _gather_signatures(bar, real=real)
                if real:
                    bars.append(bar)
                pending = None if real else bar
    return bars


def _gather_signatures(bar: PrintedBar, *, real: bool) -> None:
    seen = bar.seen
    bar.repeat_start |= seen.repeat_start
    for clef in seen.clefs:
        bar.clefs.setdefault(bar.tracks[clef.staff], []).append(ClefPlace(clef.x if real else -math.inf, clef))
    for staff in {sign.staff for sign in seen.key_signs}:
        signature = tuple(own.sign for own in seen.key_signs if own.staff == staff)
        bar.keys.setdefault(bar.tracks[staff], []).append(signature)
    if seen.metre:
        bar.metres = dict(seen.metre.readings)


def _begins_a_piece(system: SeenSystem, before: SeenBar) -> bool:
    """A time signature after a final barline, or after any other strong one if there is an indent or a title."""
    if not system.bars[0].metre or before.barline_style in (None, "barline"):
        return False
    return before.barline_style == "final_barline" or system.indent > _INDENT or bool(system.title)
