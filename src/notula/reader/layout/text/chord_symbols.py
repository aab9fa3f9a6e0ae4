"""Pick out a page's chord symbols, and give each its staff."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median

from notula.notation.chord_spelling import NO_CHORD, Naming, namings_of
from notula.notation.signs import ChordSymbol, Words
from notula.reader.geometry import Area
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.chord_search import (
    FARTHEST,
    FARTHEST_INK,
    SURE,
    FoundChord,
    is_under_its_staff,
    may_be_one,
    overlap,
    role_of,
    search,
    weight_of,
)
from notula.reader.layout.text.common import Place, TextPage, symbols_within
from notula.reader.recognise.grids import read_grid
from notula.reader.recognise.text.blots import holds
from notula.reader.recognise.text.chord_names import ChordName
from notula.reader.recognise.text.lines import TextPatch
from notula.reader.record import SeenDirection

_INTO_THE_NAME = 1.2  # from its left edge to the note under it
_RAISED_FIGURES = 1.5  # how far up and down a symbol's own letters reach
_OVER_ITS_GRID = 2.0  # more than its height, to its middle
_UNDER_THE_STAFF = 9.0  # at most, from the middle line to a grid's middle

_LEAST_WEIGHT = 1.4  # for a page to have chord symbols at all; a clear one of two letters counts 1
_LEAST_SHARE = 0.6  # of a row of lyrics, for it to be chord symbols after all
_FEWEST_IN_A_ROW = 4
_SURE_HAMMER_ON = 0.8
_LIKE_SIZE = 1.35  # one height over another
_LEAST_FOLLOWING = 0.25  # the share of a page's symbols that only do-re-mi explains, for it to be the naming


def find_chord_symbols(
    page: TextPage, patches: list[TextPatch], ids: Ids
) -> tuple[dict[LinkedSystem, Attachments], list[TextPatch]]:
    """Each system's chord symbols, and the patches that are left."""
    attachments = {system: Attachments() for system in page.systems}
    near = [patch for patch in patches if may_be_one(page, patch)]
    found = search(page, near)
    found = [own for own in found if not page.blots.is_framed(own.word.area)]
    found = [own for own in found if len(own.name.text) > 2 or not page.is_on_a_grid(own.word)]  # it may touch its grid
    found = _without_hammer_ons(page, found)
    found = _in_one_naming(_without_rehearsal_letters(_in_rows_of_chords(found, near)))
    sure = [own for own in found if own.name.cost < SURE]
    if sum(weight_of(own.word, own.name.text) for own in sure) < _LEAST_WEIGHT:
        return attachments, patches

    words = [own.word for own in sure]
    above, on_both_sides = _stand_above(page, words), min(_at_the_ends(page, words)) >= _FEWEST_IN_A_ROW
    size = median(word.height for word in words)
    taken = []
    for word, name in found:
        nearest = page.nearest_staff(word.centre, word.y)
        place = nearest if on_both_sides else page.staff_beside(word.centre, word.y, above=above) or nearest
        is_telling = len(name.text) > 2 or Naming.DO_RE_MI in namings_of(name.text)
        like_the_rest = is_telling or 1 / _LIKE_SIZE < word.height / size < _LIKE_SIZE
        is_beside = on_both_sides or (place.height(word) > 0) == above or len(name.text) > 1 or bool(word.characters)
        if is_beside and abs(place.height(word)) < FARTHEST and (like_the_rest or role_of(word) == "chord_name"):
            attachments[place.system] += _attach(page, place, word, name, _grid_of(word, page, place, words), ids)
            taken.append(word)
    for system, own in attachments.items():
        own.letters |= {s for s in system.symbols if any(holds(area, s.x, s.y) for area in page.around_grids)}
    others = (patch for patch in patches if not page.is_by_a_grid(patch))
    return attachments, [patch for patch in others if not any(overlap(patch, word) for word in taken)]


def _without_hammer_ons(page: TextPage, found: list[FoundChord]) -> list[FoundChord]:
    """Their H is no German chord. It stands over the notes too, where the detector does not know it."""
    if not any(own.kind == "hammer_on" and own.probability > _SURE_HAMMER_ON for own in page.output.symbols):
        return found
    return [own for own in found if own.name.text.upper() != "H"]


def _in_rows_of_chords(found: list[FoundChord], patches: list[TextPatch]) -> list[FoundChord]:
    """Without the A, the Am and the la of a line of lyrics."""
    found = sorted(found, key=lambda own: own.word.y)
    words = [own.word for own in found]
    sung = sorted(
        (
            patch
            for patch in patches
            if role_of(patch) == "lyric" and patch.own_text != "-"
            if not any(overlap(patch, word) for word in _level_with(patch, words, patch.height))
        ),
        key=lambda patch: patch.y,
    )

    def is_among_chords(word: TextPatch) -> bool:
        chords = len(_level_with(word, words, word.height / 2))
        lyrics = len(_level_with(word, sung, word.height / 2))
        return chords > _LEAST_SHARE * (chords + lyrics) or (lyrics == 1 and role_of(word) == "chord_name")

    return [own for own in found if is_among_chords(own.word)]


def _level_with(word: TextPatch, others: list[TextPatch], reach: float) -> list[TextPatch]:
    """`others` are given from the top."""
    start, stop = (bisect_left(others, y, key=lambda other: other.y) for y in (word.y - reach, word.y + reach))
    return others[start:stop]


def _without_rehearsal_letters(found: list[FoundChord]) -> list[FoundChord]:
    """Those are single letters in rising order, and in a font or a size of their own."""
    styles = defaultdict(list)
    for own in sorted(found, key=lambda own: (round(own.word.y / FARTHEST_INK), own.word.left)):
        styles[own.word.style].append(own)
    return [own for style in styles.values() if not _are_rising([own.name.text for own in style]) for own in style]


def _are_rising(texts: list[str]) -> bool:
    return all(len(text) == 1 for text in texts) and all(first < second for first, second in pairwise(texts))


def _in_one_naming(found: list[FoundChord]) -> list[FoundChord]:
    """A stray "la" is no chord among English names, and small letters are chords only among capitals."""
    namings = {own.name.text: namings_of(own.name.text) for own in found}
    do_re_mi = [own for own in found if namings[own.name.text] == [Naming.DO_RE_MI]]
    if len({own.name.text for own in do_re_mi}) > 1 and len(do_re_mi) > _LEAST_FOLLOWING * len(found):
        return [own for own in found if Naming.DO_RE_MI in namings[own.name.text] or own.name.text == NO_CHORD]
    found = [own for own in found if own not in do_re_mi]
    styles = {own.word.style for own in found if own.name.text[0].isupper()}
    return [own for own in found if own.word.style in styles and not _is_sung_a(own)]


def _is_sung_a(found: FoundChord) -> bool:
    return found.name.text.islower() and role_of(found.word) == "lyric" and len(found.name.text) == 1


def _at_the_ends(page: TextPage, words: list[TextPatch]) -> tuple[int, int]:
    """How many stand over the page's first staff, and how many under its last."""
    over_the_first = sum(page.staff_beside(word.centre, word.y, above=False) is None for word in words)
    under_the_last = sum(page.staff_beside(word.centre, word.y, above=True) is None for word in words)
    return over_the_first, under_the_last


def _stand_above(page: TextPage, words: list[TextPatch]) -> bool:
    """They mostly keep to one side of their staves. Between two staves that is in doubt, but not at the page's ends."""
    over_the_first, under_the_last = _at_the_ends(page, words)
    return under_the_last <= over_the_first or sum(is_under_its_staff(page, word) for word in words) < len(words) / 2


def _is_over(word: TextPatch, grid: Area) -> bool:
    return (
        word.left < grid.right and grid.left < word.right and 0 < grid.centre.y - word.y < grid.height + _OVER_ITS_GRID
    )


def _grid_of(word: TextPatch, page: TextPage, place: Place, names: list[TextPatch]) -> Area | None:
    """Mostly right under it. Where there is tablature, the staff may come between them."""
    in_its_column = [grid for grid in page.blots.grids if word.left < grid.right and grid.left < word.right]
    under_the_staff = [
        grid
        for grid in in_its_column
        if 0 < grid.centre.y - place.line.middle(grid.left) < _UNDER_THE_STAFF
        if not any(_is_over(name, grid) for name in names)
    ]
    return next(iter([grid for grid in in_its_column if _is_over(word, grid)] or under_the_staff), None)


def _attach(page: TextPage, place: Place, word: TextPatch, name: ChordName, grid: Area | None, ids: Ids) -> Attachments:
    area = Area(word.left, word.y - word.height, word.right, word.y + word.height)
    x = word.centre if grid else min(word.left + _INTO_THE_NAME, word.centre)
    symbol = ChordSymbol.parse(name.text)
    sign = replace(symbol, grid=read_grid(grid, page.reader) if grid else None) if symbol else Words(NO_CHORD)
    rivals = name.readings[1:]
    direction = SeenDirection(
        ids.new(), area, name.probability, sign, place.staff, x, place.height(word) > 0, rivals=rivals
    )
    letters = symbols_within(place.system, word.left, word.right, word.y, _RAISED_FIGURES)
    return Attachments(directions=[direction], letters=letters)
