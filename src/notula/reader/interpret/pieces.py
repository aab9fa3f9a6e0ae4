"""Where each piece or movement begins."""

import re
from typing import NamedTuple

from notula.notation.signs import Words
from notula.reader.real_bars import is_real
from notula.reader.record import PageRecord, SeenBar, SeenSystem

_INDENT = 3.0  # staff spaces
_A_SECTION = re.compile(r"(?i)\W*(refrain|refr\.|chorus|coro\b|ritornell|estribillo|kehrvers|verse|bridge|coda)")

# What speaks for a new piece. It takes _ENOUGH, which no one sign gives alone.
_AFTER = {"final_barline": 2, "repeat_end": 1, "double_barline": 1}
_METRE, _HEADING, _INDENTED = 3, 2, 1
_NO_CLEF = -1  # fake books change their metre after a heavy barline, on a line that has no clef
_ENOUGH = 5


class Piece(NamedTuple):
    heading: str  # its title or else its number; it may be empty
    systems: list[SeenSystem]


def divide_into_pieces(pages: list[PageRecord]) -> list[Piece]:
    pieces: list[Piece] = []
    for system in (system for page in pages for system in page.systems):
        if not pieces or _begins_a_piece(system, pieces[-1].systems[-1]):
            pieces.append(Piece(heading_of(system), []))
        pieces[-1].systems.append(system)
    return pieces


def heading_of(system: SeenSystem) -> str:
    heading = system.title or system.piece_number
    return heading.text if heading else ""


def _begins_a_piece(system: SeenSystem, before: SeenSystem) -> bool:
    if system.starts_a_piece is not None:
        return system.starts_a_piece
    closing, after_it = _last_bar(before)
    announced = any(bar.metre for bar in after_it)  # only music that goes on warns of its next metre
    if announced or _names_a_section(system):
        return False
    ending = _AFTER.get(closing.barline_style or "", 0)
    heading, indented = bool(heading_of(system)), system.indent > _INDENT
    if not ending and not (heading and indented):  # a running title stands over any page
        return False
    signs = _METRE * bool(system.bars[0].metre) + _NO_CLEF * _lacks_a_clef(system)
    return ending + signs + _HEADING * heading + _INDENTED * indented >= _ENOUGH


def _lacks_a_clef(system: SeenSystem) -> bool:
    return not system.bars[0].clefs and any(staff.kind == "pitched" for staff in system.staves)


def _last_bar(system: SeenSystem) -> tuple[SeenBar, list[SeenBar]]:
    """The last real one, and the stretches after it."""
    bars = system.bars
    last = next((i for i in reversed(range(len(bars))) if is_real(bars[i], last_in_system=bars[i] is bars[-1])), 0)
    return bars[last], bars[last + 1 :]


def _names_a_section(system: SeenSystem) -> bool:
    """Such as a refrain, which may have a final barline before it, an indent and a metre of its own."""
    if system.title:
        return bool(_A_SECTION.match(system.title.text)) and len(system.title.text.split()) == 1
    signs = (direction.sign for bar in system.bars[:2] for direction in bar.directions)
    return not system.piece_number and any(isinstance(sign, Words) and _A_SECTION.match(sign.text) for sign in signs)
