"""Find the rows of text under or over a staff that may be lyrics."""

from statistics import median

import numpy as np

from notula.reader.geometry import Area
from notula.reader.layout.text.common import CLEAR_OF_THE_STAFF, Place, TextPage
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.recognise.text.blots import side_by_side
from notula.reader.recognise.text.lines import ROLES, TextLine, TextPatch

# A drop is a distance from the staff's middle line.
_FARTHEST_TEXT = 30.0
_CLOSEST_VERSES = 1.4
_SAME_LEVEL = 0.4
_SAME_BASELINE = 0.3  # for a PDF's own words
_SOMEWHAT_LYRIC, _MOSTLY_LYRIC = 0.25, 0.5  # shares of a patch's weight
_ROW_REACH_OF_LYRICS, _ROW_REACH = 1.1, 0.6  # how far a patch may stand from its row
_SHORTEST_VERSE = 3.0
_SHORTEST_OWN_VERSE = 0.5
# In heights of the row.
_LETTER_HEIGHTS = (0.55, 1.75)
_LETTER_REACH = 0.45  # from the row's middle to a letter's
_LETTER_GAP = 0.3
_SQUARE_REACH = 0.85  # from the row's middle to that of any stroke of a Chinese, Japanese or Korean character
_SQUARE_BAND = 0.64  # a row's height, as a share of such a character's


def find_rows(page: TextPage, place: Place, patches: list[TextPatch], *, above: bool) -> list[TextLine]:
    """Between this staff and the next on that side, the nearest first."""
    staff = place.line
    beside = [patch for patch in patches if staff.left < patch.right and patch.left < staff.right]
    between = [
        patch
        for patch in beside
        if CLEAR_OF_THE_STAFF < (1 if above else -1) * place.height(patch) < _FARTHEST_TEXT
        if page.staff_beside(patch.centre, patch.y, above=above) == place
        if abs(page.nearest_staff(patch.centre, patch.y).height(patch)) > CLEAR_OF_THE_STAFF
    ]
    own = _own_rows([patch for patch in between if patch.characters])
    detected = _rows(staff, [patch for patch in between if not patch.characters], square=page.reader.script.is_square)
    own_levels = [row.y for row in own]
    rows = own + [row for row in detected if all(abs(row.y - y) > _CLOSEST_VERSES for y in own_levels)]
    return sorted(rows, key=lambda row: abs(place.height(row.patches[0])))


def _own_rows(patches: list[TextPatch]) -> list[TextLine]:
    rows: list[list[TextPatch]] = []
    for patch in sorted(patches, key=lambda patch: patch.y):
        if not rows or patch.y - rows[-1][0].y > _SAME_BASELINE:
            rows.append([])
        rows[-1].append(patch)
    lines = [TextLine(sorted(row, key=lambda patch: patch.left)) for row in rows]
    return [line for line in lines if line.inked_width > _SHORTEST_OWN_VERSE]


def _rows(staff: StaffLine, patches: list[TextPatch], *, square: bool) -> list[TextLine]:
    """The detector does not know square characters well enough to say whether they are lyrics."""
    drops = {patch: patch.y - staff.middle(patch.centre) for patch in patches}
    levels = _levels({patch: drops[patch] for patch in patches if square or patch.is_lyric(_SOMEWHAT_LYRIC)})
    if not levels:
        return []
    rows: dict[float, list[TextPatch]] = {level: [] for level in levels}
    for patch, drop in drops.items():
        level = min(levels, key=lambda level: abs(drop - level))
        if abs(drop - level) < (_ROW_REACH_OF_LYRICS if patch.is_lyric(_MOSTLY_LYRIC) else _ROW_REACH):
            rows[level].append(patch)
    lines = [TextLine(row) for row in rows.values() if row]
    return [line for line in lines if line.inked_width > (_SHORTEST_OWN_VERSE if square else _SHORTEST_VERSE)]


def _levels(drops: dict[TextPatch, float]) -> list[float]:
    """The drops at which lyrics gather, the fullest first."""
    left = list(drops)

    def company(patch: TextPatch) -> float:
        return sum(other.lyric_weight for other in left if abs(drops[patch] - drops[other]) < _SAME_LEVEL)

    levels = []
    while left:
        levels.append(drops[max(left, key=company)])
        left = [patch for patch in left if abs(drops[patch] - levels[-1]) > _CLOSEST_VERSES]
    return levels


def completed(row: TextLine, page: TextPage, staff: StaffLine) -> TextLine:
    """With the letters on its line that the detector missed, such as the word "I"."""
    if row.is_own_text:
        return row
    blots = [blot for blot in page.blots.letters if staff.left < blot.centre.x < staff.right + row.height]
    if page.reader.script.is_square:
        return _of_squares(row, blots, staff)
    shortest, tallest = _LETTER_HEIGHTS
    letters = [
        blot
        for blot in blots
        if shortest < blot.height / row.height < tallest
        if abs(blot.centre.y - row.y_at(blot.left)) < _LETTER_REACH * row.height
        if not any(patch.left < blot.centre.x < patch.right for patch in row.patches)
    ]
    words = side_by_side(letters, _LETTER_GAP * row.height)
    added = [TextPatch(word.left, word.right, row.y_at(word.left), row.height, np.zeros(len(ROLES))) for word in words]
    return TextLine(sorted(row.patches + added, key=lambda patch: patch.left))


def _of_squares(row: TextLine, blots: list[Area], staff: StaffLine) -> TextLine:
    """The row is measured afresh from its ink, twice, since the detector sees only parts of such characters."""
    drop, height = median(patch.y - staff.middle(patch.centre) for patch in row.patches), row.height
    squares: list[Area] = []
    for _ in range(2):
        level = (blot for blot in blots if abs(blot.centre.y - staff.middle(blot.left) - drop) < _SQUARE_REACH * height)
        squares = side_by_side(level, _LETTER_GAP * height)
        whole = [square for square in squares if square.height > height]
        if not whole:
            return row
        drop = median(square.centre.y - staff.middle(square.left) for square in whole)
        height = _SQUARE_BAND * median(square.height for square in whole)
    weights = np.sum([patch.weights for patch in row.patches], axis=0) / len(squares)
    return TextLine([TextPatch(own.left, own.right, staff.middle(own.left) + drop, height, weights) for own in squares])
