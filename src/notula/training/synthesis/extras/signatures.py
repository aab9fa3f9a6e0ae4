"""Change what opens a staff: octave clefs, range marks, and lines that do not repeat their clef and key."""

from notula.notation.vocabulary import CLEFS, KEY_SIGNS, TIME_SIGNS, LabelledSymbol
from notula.training.synthesis.draft import EngravedStaff, SheetDraft, around, box_of
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.sheet import LineKind, Point, TextStyle

_CLEF_GLYPHS = {"G": "E050", "F": "E062", "C": "E05C"}
_NUMBERS = {("8", 1): 14, ("8", -1): 3, ("15", 1): 0.7, ("15", -1): 0.7}  # the number, and below (1) or above
_NUMBERED = {"G": 1.0, "F": 0.6, "C": 0.3}  # how often each clef has one, relative to the treble clef
_BASS_RECORDERS = 0.35  # the share of numbered F clefs that are theirs, with an 8 above
# For each clef, where its number stands below and above it, as a share of the clef's width.
_NUMBER_PLACES = {"G": (0.48, 0.66), "F": (0.3, 0.4), "C": (0.45, 0.45)}
_RANGE_MARK_WIDTH = 2.6  # staff spaces


def number_clefs(page: PageEditor, share: float) -> None:
    """Put a number on this share of the plain clefs, and set that of each octave clef afresh, in a text font."""
    face, height = (
        page.pick((TextStyle.ITALIC, TextStyle.BOLD, TextStyle.ROMAN, TextStyle.SANS)),
        page.between(0.8, 1.35),
    )
    gap = page.pick((-0.08, 0.0, 0.1, page.between(0, 0.6)))
    for clef in page.draft.of_kind(*CLEFS):
        sign, octave = CLEFS[str(clef.labels["kind"])]
        if octave:
            _strip_number(page.draft, clef, sign, octave)
            _add_number(page, clef, ("8", -octave), face, height, gap)
        elif sign in _NUMBERED and page.chance(share * _NUMBERED[sign]):
            number = ("8", -1) if sign == "F" and page.chance(_BASS_RECORDERS) else page.weighted(_NUMBERS)
            _add_number(page, clef, number, face, height, gap)


def _strip_number(draft: SheetDraft, clef: LabelledSymbol, sign: str, octave: int) -> None:
    draft.erase_glyph(clef)
    left, top, right, bottom = box_of(clef)
    number = (bottom - top) * (0.11 if sign == "G" else 0.2)
    box = left, top + number * (octave > 0), right, bottom - number * (octave < 0)
    draft.glyph(_CLEF_GLYPHS[sign], box, (clef.x, clef.y))
    clef.places |= {"top_left": box[:2], "bottom_right": box[2:]}


def _add_number(
    page: PageEditor, clef: LabelledSymbol, number: tuple[str, int], face: TextStyle, height: float, gap: float
) -> None:
    (digits, side), (left, top, right, bottom) = number, box_of(clef)
    sign = CLEFS[str(clef.labels["kind"])][0]
    x = left + (right - left) * (_NUMBER_PLACES[sign][side < 0] + page.between(-0.08, 0.08))
    y = (bottom if side > 0 else top) + side * (gap + height / 2)
    page.draft.mark(f"clef_{digits}", (x, y), page.spell(digits, (x, y), height, face))
    kinds = {meaning: kind for kind, meaning in CLEFS.items()}
    clef.labels["kind"] = kinds.get((sign, -side if digits == "8" else 0), kinds[sign, 0])


def _opening(draft: SheetDraft, staff: EngravedStaff, kinds: tuple[str, ...]) -> list[LabelledSymbol]:
    """The signs of these kinds with which a staff begins."""
    near = [m for m in draft.marks if staff.top - 1.6 < m.y < staff.bottom + 1.6 and "step" in m.labels]
    signs = []
    for mark in sorted(near, key=lambda mark: mark.x):
        if mark.labels["kind"] not in kinds:
            break
        signs.append(mark)
    return signs


def _move_margin(draft: SheetDraft, system: list[EngravedStaff], edge: float, distance: float) -> None:
    """Move to the right all of a system that lies left of `edge`. Staff lines stretch or shrink."""
    top, bottom = system[0].top - 4, system[-1].bottom + 3

    def moved(point: Point) -> Point:
        return (point[0] + distance, point[1]) if point[0] < edge and top < point[1] < bottom else point

    for rows in (draft.strokes, draft.traces):
        rows[:] = [(*moved((row[0], row[1])), *moved((row[2], row[3])), *row[4:]) for row in rows]
    draft.texts[:] = [(words, (*moved((row[0], row[1])), *row[2:])) for words, row in draft.texts]
    for i, (name, box, anchor) in enumerate(draft.glyphs):
        if moved(anchor) != anchor:
            draft.glyphs[i] = name, (box[0] + distance, box[1], box[2] + distance, box[3]), moved(anchor)
    for mark in draft.marks:
        if moved((mark.x, mark.y))[0] != mark.x:
            mark.x += distance
            mark.places = {name: (x + distance, y) for name, (x, y) in mark.places.items()}
    for staff in system:
        staff.left += distance


def clef_once(page: PageEditor) -> None:
    """Fake books and band parts print the clef and key on the first line only."""
    draft, opening_line = page.draft, page.chance(0.5)
    for staff, *others in draft.systems[1:]:
        if others or staff.tablature or not (signs := _opening(draft, staff, (*CLEFS, *KEY_SIGNS))):
            continue
        for sign in signs:
            draft.erase_glyph(sign)
            draft.marks.remove(sign)
        _move_margin(draft, [staff], staff.left + 0.1, box_of(signs[-1])[2] - staff.left - page.between(0, 0.8))
        if opening_line and staff.lines > 1:
            doubled = page.chance(0.2)  # where a section begins
            for x in (staff.left, staff.left + page.between(0.35, 0.7))[: 1 + doubled]:
                draft.stroke((x, staff.top), (x, staff.bottom), 0.15, LineKind.BAR)


def directs(page: PageEditor) -> None:
    """Old staves run on past their last barline, and a wavy mark there shows the next line's first pitch."""
    draft, overhang, marked = page.draft, page.between(1.5, 3.0), page.chance(0.7)
    for staff in page.staves:
        end = staff.right + overhang
        for line in range(staff.lines):
            y = staff.top + line * staff.space
            draft.stroke((staff.right, y), (end, y), 0.1, LineKind.STAFF)
        draft.trace("staff", (staff.right, staff.middle), (end, staff.middle), staff.space)
        if marked:
            x, y = staff.right + page.between(0.4, 0.8), staff.y_of(page.count(-5, 6))
            draft.waves((x, y), (x + 1.3, y), page.between(0.3, 0.45))
            draft.stroke((x + 1.1, y + 0.2), (x + 1.9, y - page.between(0.6, 1.6)), 0.1)


def range_marks(page: PageEditor) -> None:
    """A voice's lowest and highest note, before the clef or after the signature. Real pages have them once."""
    draft, first = page.draft, page.chance(0.65)
    name, size = page.pick(("E0A4", "E0A4", "E0A4", "E0A3", "E0D9")), page.pick((1.0, page.between(0.55, 0.9)))
    joined = page.chance(0.7)
    for system in page.some(draft.systems, 0.7):
        signs = [sign for staff in system for sign in _opening(draft, staff, (*CLEFS, *KEY_SIGNS, *TIME_SIGNS))]
        edge = system[0].left + 0.1 if first or not signs else max(box_of(sign)[2] for sign in signs) + 0.1
        _move_margin(draft, system, edge, -_RANGE_MARK_WIDTH)
        for staff in (staff for staff in system if staff.lines == 5 and not staff.tablature):
            x, low = edge - 0.4 * _RANGE_MARK_WIDTH, page.count(-9, -1)
            high = low + page.count(5, 12)
            for step in (low, high):
                _range_head(draft, staff, x, step, name, size)
            if joined:
                draft.stroke((x, staff.y_of(low + 1.5)), (x, staff.y_of(high - 1.5)), page.between(0.1, 0.2))


def _range_head(draft: SheetDraft, staff: EngravedStaff, x: float, step: int, name: str, size: float) -> None:
    draft.sign(name, around((x, staff.y_of(step)), 1.25 * size, 1.05 * size), "range_head", step=step)
    for ledger in range(6, abs(step) + 1, 2):
        y = staff.y_of(ledger if step > 0 else -ledger)
        draft.stroke((x - size, y), (x + size, y), 0.14, LineKind.LEDGER)
