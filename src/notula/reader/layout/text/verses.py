"""Find the rows of lyrics under a staff."""

from notula.reader.layout.linked import LinkedSystem
from notula.reader.layout.text.common import CLEAR_OF_THE_STAFF
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.recognise.text.lines import TextLine, TextPatch

# A drop is a distance down from the staff's middle line.
_FARTHEST_TEXT = 24.0
_FARTHEST_FIRST_VERSE = 9.0
_FARTHEST_NEXT_VERSE = 4.5
_CLOSEST_VERSES = 1.4
_SAME_LEVEL = 0.4
_SOMEWHAT_LYRIC, _MOSTLY_LYRIC = 0.25, 0.5  # shares of a patch's weight
_ROW_REACH_OF_LYRICS, _ROW_REACH = 1.1, 0.6  # how far a patch may stand from its row
_SHORTEST_VERSE = 3.0
_NEARER_THE_NEXT = 0.75  # a row this much nearer to the next system is a heading of that one


def find_verses(
    system: LinkedSystem, number: int, next_system: LinkedSystem | None, patches: list[TextPatch]
) -> list[TextLine]:
    """Under the staff of this number, from the top."""
    staff, is_last = system.staves[number], number == len(system.staves) - 1
    next_top = next_system.staves[0] if next_system else None
    lower = next_top if is_last else system.staves[number + 1]
    verses: list[TextLine] = []
    farthest = _FARTHEST_FIRST_VERSE
    for row in _rows(staff, _under(staff, lower, patches)):
        y = row.patches[0].y
        drop = y - staff.middle(row.left)
        heads_the_next = is_last and lower and 0 < lower.middle(row.left) - y < _NEARER_THE_NEXT * drop
        if drop < farthest and (verses or not heads_the_next):
            verses.append(row)
            farthest = drop + _FARTHEST_NEXT_VERSE
    return verses


def _under(staff: StaffLine, lower: StaffLine | None, patches: list[TextPatch]) -> list[TextPatch]:
    beside = (patch for patch in patches if staff.left < patch.right and patch.left < staff.right)
    under = [patch for patch in beside if CLEAR_OF_THE_STAFF < patch.y - staff.middle(patch.left) < _FARTHEST_TEXT]
    if lower and lower.middle(staff.left) > staff.middle(staff.left):  # not the top of a facing page
        return [patch for patch in under if patch.y < lower.middle(patch.left) - CLEAR_OF_THE_STAFF]
    return under


def _rows(staff: StaffLine, patches: list[TextPatch]) -> list[TextLine]:
    """The rows that are mostly lyrics, from the top."""
    drops = {patch: patch.y - staff.middle(patch.centre) for patch in patches}
    levels = _levels(drops)
    if not levels:
        return []
    rows: dict[float, list[TextPatch]] = {level: [] for level in sorted(levels)}
    for patch, drop in drops.items():
        level = min(levels, key=lambda level: abs(drop - level))
        if abs(drop - level) < (_ROW_REACH_OF_LYRICS if patch.is_lyric(_MOSTLY_LYRIC) else _ROW_REACH):
            rows[level].append(patch)
    lines = [TextLine(row) for row in rows.values() if sum(patch.width for patch in row) > _SHORTEST_VERSE]
    return [line for line in lines if line.role == "lyric"]


def _levels(drops: dict[TextPatch, float]) -> list[float]:
    """The drops at which lyrics gather, the fullest first."""
    left = [patch for patch in drops if patch.is_lyric(_SOMEWHAT_LYRIC)]

    def company(patch: TextPatch) -> float:
        return sum(other.lyric_weight for other in left if abs(drops[patch] - drops[other]) < _SAME_LEVEL)

    levels = []
    while left:
        levels.append(drops[max(left, key=company)])
        left = [patch for patch in left if abs(drops[patch] - levels[-1]) > _CLOSEST_VERSES]
    return levels
