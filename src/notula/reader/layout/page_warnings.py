"""What a user must be told of a page: that it is passed over, has music that is not read, or is too small."""

from collections.abc import Iterator
from statistics import median

from notula.notation.graph import Page
from notula.notation.warning import ScoreWarning
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.penmanship import looks_handwritten
from notula.reader.layout.staves import SystemSymbol
from notula.reader.real_bars import is_blank
from notula.reader.recognise.other_notations import other_notations
from notula.reader.recognise.recogniser import Recognised
from notula.reader.record import PageRecord

_SMALLEST_SPACE = 5.5  # pixels; from about 6 on, print is read well
_SMALLEST_PAGE = 600  # pixels on its longer side; a page of music is then under 3 pixels a space
_SURE_HEAD = 0.8
_BEYOND_ANY_STAFF = 12.0  # staff spaces from the middle line; no ledger lines reach so far
_PAST_A_STAFFS_END = 3.0
_FEWEST_LOOSE_HEADS = 6  # fewer may be those of metronome marks


def warn_of_blank_page(page: Page) -> ScoreWarning:
    if max(page.width, page.height) >= _SMALLEST_PAGE:
        return ScoreWarning("skipped_page", f"no music was found on page {page.number}", page.number)
    message = f"page {page.number} has only {page.width} by {page.height} pixels, too small for a page of music"
    return ScoreWarning("small_print", message, page.number)


def warn_of_page(page: Recognised, systems: dict[LinkedSystem, Attachments], record: PageRecord) -> list[ScoreWarning]:
    number = page.page.number
    warnings = [ScoreWarning("unread_music", message, number) for message in _unread_music(page, systems, record)]
    space = page.transform.pixels_a_space * median([staff.space for staff in page.staves] or [1.0]) / page.enlargement
    if page.staves and space < _SMALLEST_SPACE:
        size = f"its staff lines are {space:.1f} pixels apart, and 6 are needed"
        message = f"the print on page {number} is too small to read well: {size}"
        warnings.append(ScoreWarning("small_print", message, number))
    if systems and not page.handwritten and page.ink is not None and looks_handwritten(page.staves, page.ink):
        message = f"page {number} looks handwritten; if it is, try --handwritten"
        warnings.append(ScoreWarning("handwriting", message, number))
    return warnings or ([] if systems else [warn_of_blank_page(page.page)])


def warn_of_text(page: Page, found: dict[LinkedSystem, Attachments]) -> list[ScoreWarning]:
    count = sum(len(own.unread_text) for own in found.values())
    lines = "a line of text" if count == 1 else f"{count} lines of text"
    message = f"{lines} on page {page.number} could not be read, and {'is' if count == 1 else 'are'} left out"
    return [ScoreWarning("unread_text", message, page.number)] if count else []


def _unread_music(page: Recognised, systems: dict[LinkedSystem, Attachments], record: PageRecord) -> Iterator[str]:
    where, unread = f"on page {page.page.number}", record.unread_staves
    if notations := other_notations(page.output):
        yield from (f"the {notation} {where} is not read" for notation in notations)
        if not systems:  # its lines may have been taken for staves or tablature
            return
    tablature = sum(staff.kind == "tablature" for staff in unread)
    if tablature:
        yield f"the tablature {where} is not read"
    if others := len(unread) - tablature:
        staves = "a staff" if others == 1 else f"{others} staves"
        yield f"{staves} {where} did not seem to be part of the piece, and {'is' if others == 1 else 'are'} left out"
    if not tablature and not others and _loose_heads(page, list(systems)) >= _FEWEST_LOOSE_HEADS:
        yield f"notes {where} are not read, since no staff was found for them"
    if frets := sum(found.unmatched_frets for found in systems.values()):
        yield f"{frets} of the frets {where} match no note on the staff above, and are left out"
    if blank := sum(map(is_blank, record.systems)):
        yield f"nothing was read between the barlines of {'a line' if blank == 1 else f'{blank} lines'} {where}"


def _loose_heads(page: Recognised, systems: list[LinkedSystem]) -> int:
    placed = {(symbol.x, symbol.y) for system in systems for symbol in system.symbols if _is_near(symbol, system)}
    heads = (symbol for symbol in page.output.symbols if symbol.kind == "head" and symbol.probability > _SURE_HEAD)
    return 0 if page.is_cutting else sum((head.x, head.y) not in placed for head in heads)


def _is_near(symbol: SystemSymbol, system: LinkedSystem) -> bool:
    staff = system.staves[symbol.staff]
    along = staff.left - _PAST_A_STAFFS_END < symbol.x < staff.right + _PAST_A_STAFFS_END
    return along and abs(symbol.height) < _BEYOND_ANY_STAFF
