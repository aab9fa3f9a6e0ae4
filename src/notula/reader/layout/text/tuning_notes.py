"""What the opening of tablature says of its strings: words, a list such as "6 = D", or a letter before each line.

All become words over the first bar, from which `notation.tunings` works out the pitches. Lengths are in staff spaces.
"""

import re
from collections.abc import Iterator
from itertools import combinations

from notula.notation.signs import Words
from notula.notation.tunings import UNREAD, tells_of_tuning, usual_tuning
from notula.reader.geometry import Area
from notula.reader.layout.ids import Identity, Ids
from notula.reader.layout.linked import Attachments, LinkedSystem, Side
from notula.reader.layout.staves import SystemStaff
from notula.reader.layout.tablature import start_of_frets
from notula.reader.layout.text.common import LEGIBLE, TextPage, by_nearest_system, identify_line
from notula.reader.recognise.text.blots import holds
from notula.reader.recognise.text.lines import TextPatch, join_patches
from notula.reader.recognise.text.loose_letters import LooseInk, Piece
from notula.reader.recognise.text.reader import TextReader

_WORD_GAP = 1.4  # in heights of the text
_MOST_LINES = 12  # that are read, from the nearest to the staff
_LIST_PLACE = Area(-14.0, -22.0, 36.0, -0.5)  # from the start of the top line
_NAMES_BEFORE, _CLEAR_OF_THE_START = 10.0, 0.3  # the farthest and the nearest, from its clef or else its start
_AT_THE_EDGE = 0.1
_OFF_ITS_LINE = 0.45  # of the gap between two strings
_SMALLEST_LETTER = 0.55
_SMALL_LETTER = 0.8  # of a capital's height
_FLAT_STROKE = 2.5  # times as wide as high, for the two of an equals sign
# In widths of that sign.
_ALIGNED = 1.25  # both its strokes together are narrower
_GAP_IN_A_WORD, _GAP_TO_THE_SIGN = 0.5, 1.5
_NOTE = re.compile(r"(?i)([a-h]|re|mi|sol|la|si|do|fa) ?([#b♯♭]?)")
_SYLLABLES = {"do": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B", "h": "B"}
_INTO_THE_BAR = 0.5


def read_tuning(
    page: TextPage, system: LinkedSystem, patches: list[TextPatch], ids: Ids
) -> tuple[Attachments, list[TextPatch]]:
    """For a system that may open a piece. Returns too the patches that are left."""
    staff, reader = system.staves[0], page.reader
    if not staff.tablature:
        return Attachments(), patches
    notes = [*_listed_strings(staff, reader, ids), *_named_strings(staff, reader, ids)]
    patches = [patch for patch in patches if not any(holds(own.area, patch.centre, patch.y) for own, _ in notes)]
    near = by_nearest_system(page.systems, patches)[system]
    above = [patch for patch in near if patch.y < staff.middle(patch.left) - staff.reach - _SMALLEST_LETTER]
    for line in sorted(join_patches(above, _WORD_GAP), key=lambda line: -line.y)[:_MOST_LINES]:
        read = reader.read(line)
        if read.probability > LEGIBLE and tells_of_tuning(read.text):
            notes.append((identify_line(line, read.probability, ids), read.text))
            patches = [patch for patch in patches if patch not in line.patches]
    x = system.bars[0].left + _INTO_THE_BAR
    return Attachments(directions=[Side(0, above=True).direction(own, Words(text), x) for own, text in notes]), patches


def _note(ink: LooseInk, pieces: list[Piece]) -> str | None:
    """In English."""
    read = ink.read(pieces) if pieces else None
    if not read or read.probability < LEGIBLE or not (match := _NOTE.fullmatch(read.text.rstrip(",.;)"))):
        return None
    return _SYLLABLES.get(match[1].lower(), match[1].upper()) + match[2].lower()


def _named_strings(staff: SystemStaff, reader: TextReader, ids: Ids) -> Iterator[tuple[Identity, str]]:
    """The usual tuning goes without saying."""
    start = start_of_frets(staff.symbols, staff)
    middle, reach = staff.middle(start), staff.reach + staff.space
    lines = [middle + staff.reach - string * staff.space for string in range(staff.lines)]  # from the lowest
    between = [y - staff.space / 2 for y in lines[:-1]]
    right = start - _CLEAR_OF_THE_START
    ink = LooseInk(reader, Area(start - _NAMES_BEFORE, middle - reach, right, middle + reach), between)
    # What is cut off at the right is the staff itself.
    letters = [
        own for own in ink.pieces if own.area.height > _SMALLEST_LETTER and own.area.right < right - _AT_THE_EDGE
    ]
    rows = [[own for own in letters if abs(own.area.centre.y - y) < _OFF_ITS_LINE * staff.space] for y in lines]
    if not all(rows):
        return
    names = [_note(ink, row) or UNREAD for row in rows]
    if names[-1] == UNREAD and rows[-1][0].area.height < _SMALL_LETTER * rows[0][0].area.height:
        names[-1] = "E"  # the highest is often told from the lowest by a small e, which is hard to read alone
    if 2 * names.count(UNREAD) < len(names) and names != [str(pitch)[:-1] for pitch in usual_tuning(staff.lines)]:
        area = Area.enclosing(piece.area for row in rows for piece in row)
        yield Identity(ids.new(), area, 1.0), f"Tuning: {' '.join(names)}"


def _listed_strings(staff: SystemStaff, reader: TextReader, ids: Ids) -> Iterator[tuple[Identity, str]]:
    """Each has a string's number, mostly in a ring, an equals sign and a note."""
    x, y = staff.left, staff.middle(staff.left) - staff.reach
    ink = LooseInk(reader, Area(*map(sum, zip((x, y, x, y), _LIST_PLACE, strict=True))))
    entries, areas = [], []
    for sign in _equals_signs(ink.pieces):
        before, after = _word_beside(sign, ink.pieces, -1), _word_beside(sign, ink.pieces, 1)
        if before and (note := _note(ink, after)):
            figure = ink.read(_without_ring(before)).text
            entries.append(f"{figure if re.fullmatch('[1-7]', figure) else UNREAD} = {note}")
            areas += [piece.area for piece in (*before, *after)]
    if entries:
        yield Identity(ids.new(), Area.enclosing(areas), 1.0), ", ".join(sorted(entries))


def _equals_signs(pieces: list[Piece]) -> Iterator[Area]:
    strokes = [piece.area for piece in pieces if piece.area.width > _FLAT_STROKE * piece.area.height]
    for first, second in combinations(strokes, 2):
        whole = Area.enclosing([first, second])
        if whole.width < _ALIGNED * min(first.width, second.width) and whole.height < whole.width:
            yield whole


def _word_beside(sign: Area, pieces: list[Piece], side: int) -> list[Piece]:
    """To its left (-1) or right (1)."""
    level = [own for own in pieces if own.area.top < sign.centre.y < own.area.bottom and own.area.height > sign.height]
    word: list[Piece] = []
    reached = sign
    for piece in sorted(level, key=lambda own: side * own.area.centre.x):
        gap = piece.area.left - reached.right if side > 0 else reached.left - piece.area.right
        if (
            side * (piece.area.centre.x - sign.centre.x) > 0
            and gap < (_GAP_IN_A_WORD if word else _GAP_TO_THE_SIGN) * sign.width
        ):
            word.append(piece)
            reached = Area.enclosing([reached, piece.area])
    return word


def _without_ring(pieces: list[Piece]) -> list[Piece]:
    largest = max(pieces, key=lambda piece: piece.area.height)
    inside = [own for own in pieces if own is not largest and holds(largest.area, *own.area.centre)]
    return inside or pieces
