"""Pick out a page's chord symbols, and give each its staff."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from notula.notation.chord_spelling import NO_CHORD, Naming, namings_of
from notula.notation.signs import ChordSymbol, Words
from notula.reader.geometry import Area
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.chord_words import inked_words, own_words, parted
from notula.reader.layout.text.common import CLEAR_OF_THE_STAFF, LEGIBLE, Place, TextPage, symbols_within
from notula.reader.recognise.text.blots import holds
from notula.reader.recognise.text.chord_names import ChordName, read_chord_name, rough_names
from notula.reader.recognise.text.lines import TextLine, TextPatch
from notula.reader.record import SeenDirection

_FARTHEST = 16.0  # from the middle line; a grid may stand between
_FARTHEST_INK = 10.0  # likewise, for a word that the detector did not see
_ON_A_HEAD = 0.8  # up or down
_SAME_ROW, _SAME_BASELINE = 1.2, 0.4
_SAME_LINE = 0.75  # in heights of the text
_INTO_THE_NAME = 1.2  # from its left edge to the note under it
_RAISED_FIGURES = 1.5  # how far up and down a symbol's own letters reach
_OVER_ITS_GRID = 4.5

_UNSURE_ROLE = 0.3  # what a symbol counts for if the detector took it for other words
_LEAST_HINT = 0.55  # for a page to be searched for chord symbols; a clear one of two letters counts 1
_FEWEST_SYLLABLES, _WIDEST_SYLLABLE = 3, 7.0  # likewise, of do-re-mi; the width is in staff spaces
_LEAST_WEIGHT = 1.4  # and to have any
_CLEAR = 1.5  # the cost below which a lone letter is believed, if it is on a line with other symbols
_SURE_CELLS = 1.0  # of the detector's maps, for it to have seen a word
_SURE_HEAD = 0.8  # a letter's bowl passes for a less sure one
_MOSTLY = 0.8  # of a word's width
_SURE = 5.0  # the cost below which a reading needs no support from its neighbours
_LEAST_SHARE = 0.6  # of a row of lyrics, for it to be chord symbols after all
_LIKE_SIZE = 1.35  # one height over another
_LEAST_FOLLOWING = 0.25  # the share of a page's symbols that only do-re-mi explains, for it to be the naming


class _Found(NamedTuple):
    word: TextPatch
    name: ChordName


def find_chord_symbols(
    page: TextPage, patches: list[TextPatch], ids: Ids
) -> tuple[dict[LinkedSystem, Attachments], list[TextPatch]]:
    """Each system's chord symbols, and the patches that are left."""
    attachments = {system: Attachments() for system in page.systems}
    near = [patch for patch in patches if _may_be_one(page, patch)]
    found = list(_own_symbols(page, near))
    if _hint_at_symbols(page, [patch for patch in near if not patch.characters]):
        found += _inked_symbols(page, near)
    found = [own for own in found if not page.blots.is_framed(own.word.area) and not page.is_on_a_grid(own.word)]
    found = _in_one_naming(_without_rehearsal_letters(_in_rows_of_chords(found, near)))
    sure = [own for own in found if own.name.cost < _SURE]
    if sum(_weight(own.word, own.name.text) for own in sure) < _LEAST_WEIGHT:
        return attachments, patches

    above = _stand_above(page, [own.word for own in sure])
    size = median(own.word.height for own in sure)
    taken = []
    for word, name in found:
        place = page.staff_beside(word.centre, word.y, above=above) or page.nearest_staff(word.centre, word.y)
        is_telling = len(name.text) > 2 or Naming.DO_RE_MI in namings_of(name.text)
        like_the_rest = is_telling or 1 / _LIKE_SIZE < word.height / size < _LIKE_SIZE
        is_beside = (place.height(word) > 0) == above or len(name.text) > 1 or bool(word.characters)
        if is_beside and abs(place.height(word)) < _FARTHEST and (like_the_rest or _role(word) == "chord_name"):
            attachments[place.system] += _attach(page, place, word, name, ids)
            taken.append(word)
    for system, own in attachments.items():
        own.letters |= {s for s in system.symbols if any(holds(area, s.x, s.y) for area in page.around_grids)}
    others = (patch for patch in patches if not page.is_on_a_grid(patch))
    return attachments, [patch for patch in others if not any(_overlap(patch, word) for word in taken)]


def _role(word: TextPatch) -> str:
    return TextLine([word]).role


def _may_be_one(page: TextPage, word: TextPatch, farthest: float = _FARTHEST) -> bool:
    place = page.nearest_staff(word.centre, word.y)
    placed = CLEAR_OF_THE_STAFF < abs(place.height(word)) < farthest and _is_along(word, place)
    if not placed:
        return False
    events = () if word.characters else place.system.events_between(word.left, word.right)
    return not any(
        abs(member.y - word.y) < _ON_A_HEAD
        for own in events
        for member in own.stack.members
        if member.probability > _SURE_HEAD
    )


def _is_along(word: TextPatch, place: Place) -> bool:
    return place.line.left < word.right and word.left < place.line.right


def _own_symbols(page: TextPage, patches: list[TextPatch]) -> Iterator[_Found]:
    """Not the A of "A tempo"."""
    if not any(patch.characters for patch in patches):
        return
    for phrase in own_words(patches, page.blots.letters):
        found = [_Found(word, name) for word in phrase if (name := read_chord_name(word, page.reader))]
        if 2 * len(found) > sum(any(map(str.isalpha, word.own_text)) for word in phrase):
            yield from found


def _hint_at_symbols(page: TextPage, patches: list[TextPatch]) -> bool:
    """A quick look, since most pages have none and the full search is slow."""
    weight = 0.0
    for patch in patches:
        names = [text for text, _, _ in rough_names(patch, page.reader)] if _role(patch) != "lyric" else []
        weight += sum(_weight(patch, text) for text in names) if all(map(namings_of, names)) else 0
        if weight > _LEAST_HINT:
            return True
    # The quick network knows no do-re-mi. Short words over a system are read in any case.
    short = [patch for patch in patches if patch.width < _WIDEST_SYLLABLE and _is_over_a_system(page, patch)]
    texts = (page.reader.read(TextLine([patch])).text for patch in short if len(short) >= _FEWEST_SYLLABLES)
    return sum(Naming.DO_RE_MI in namings_of(text) for text in texts) >= _FEWEST_SYLLABLES


def _is_over_a_system(page: TextPage, patch: TextPatch) -> bool:
    place = page.nearest_staff(patch.centre, patch.y)
    return place.staff == 0 and place.height(patch) > 0


def _inked_symbols(page: TextPage, patches: list[TextPatch]) -> list[_Found]:
    """What looks like lyrics is passed over, unless it stands at the height of the symbols that are found."""
    own = [patch for patch in patches if patch.characters]
    detected = [patch for patch in patches if not patch.characters]
    lyrics = [patch for patch in detected if _role(patch) == "lyric" and _is_under_its_staff(page, patch)]
    inked = [
        word
        for word in inked_words(page.blots.letters, page.output)
        if _may_be_one(page, word, _FARTHEST if _is_detected(word) else _FARTHEST_INK)
        if sum(patch.width for patch in own if _overlap(word, patch)) < _MOSTLY * word.width
        if not page.is_on_a_grid(word)
    ]
    like_lyrics = [word for word in inked + detected if any(_overlap(word, patch) for patch in lyrics)]
    found = _read_all(page, [word for word in inked + detected if word not in like_lyrics])
    if heights := [_height(page, own.word) for own in found if _is_sure(own)]:
        usual = median(heights)
        found += _read_all(page, [word for word in like_lyrics if abs(_height(page, word) - usual) < _SAME_ROW])
    sure = [own for own in found if _is_sure(own)]
    found = [own for own in found if own in sure or _has_support(page, own, sure)]
    return [own for own in found if not _is_of_the_script(page, own)]


def _read_all(page: TextPage, words: list[TextPatch]) -> list[_Found]:
    """Words that are cut out by their ink come first. Where one fails, the detector's patch may do better."""
    found: list[_Found] = []
    for word in words:
        rivals = [other for other in found if _overlap(word, other.word)]
        is_a_part = any(word.width < _MOSTLY * other.word.width for other in rivals)
        is_more = all(other.word.width < _MOSTLY * word.width for other in rivals)
        if is_a_part or (not is_more and any(other.name.cost < _SURE for other in rivals)):
            continue
        read = [
            _Found(part, name) for part in parted(word, page.reader) if (name := read_chord_name(part, page.reader))
        ]
        to_beat = min((other.name.cost for other in rivals), default=math.inf)
        if read and read[0].name.cost < (max(to_beat, _SURE) if is_more else to_beat):
            found = [other for other in found if other not in rivals] + read
    return found


def _height(page: TextPage, word: TextPatch) -> float:
    """Over the staff that follows, or else under the last."""
    place = page.staff_beside(word.centre, word.y, above=True) or page.nearest_staff(word.centre, word.y)
    return place.height(word)


def _is_sure(found: _Found) -> bool:
    """Many a stroke passes for a single letter."""
    word, name = found
    return name.cost < _SURE and (_is_detected(word) if len(name.text) > 1 else _role(word) == "chord_name")


def _is_of_the_script(page: TextPage, found: _Found) -> bool:
    """Whether it is a Chinese, Japanese or Korean character that looks like an E or an F."""
    script = page.reader.script
    if not script.is_square or len(found.name.text) > 1:
        return False
    read = page.reader.recognise(TextLine([found.word]), script)
    return found.name.cost > _CLEAR or (
        script.count(read.text) > 0 and read.probability > LEGIBLE and _role(found.word) != "chord_name"
    )


def _is_detected(word: TextPatch) -> bool:
    return bool(word.weights.sum() > _SURE_CELLS)


def _is_under_its_staff(page: TextPage, patch: TextPatch) -> bool:
    return page.nearest_staff(patch.centre, patch.y).height(patch) < 0


def _has_support(page: TextPage, doubtful: _Found, sure: list[_Found]) -> bool:
    """Whether it stands as high over its staff as surer ones do."""
    word, name = doubtful
    if len(name.text) == 1 and name.cost > _SURE:
        return False
    if len(name.text) == 1 and _role(word) != "chord_name" and not (name.cost < _CLEAR and _is_detected(word)):
        return name.cost < _CLEAR and any(abs(own.word.y - word.y) < _SAME_BASELINE for own in sure)
    return any(abs(_height(page, own.word) - _height(page, word)) < _SAME_ROW for own in sure)


def _overlap(first: TextPatch, second: TextPatch) -> bool:
    if first.right < second.left or second.right < first.left:
        return False
    shared = min(first.right, second.right) - max(first.left, second.left)
    level = abs(first.y - second.y) < _SAME_LINE * max(first.height, second.height)
    return level and shared > min(first.width, second.width) / 2


def _in_rows_of_chords(found: list[_Found], patches: list[TextPatch]) -> list[_Found]:
    """Without the A, the Am and the la of a line of lyrics."""
    others = [patch for patch in patches if not any(_overlap(patch, own.word) for own in found)]
    sung = [patch for patch in others if _role(patch) == "lyric" and patch.own_text != "-"]

    def level(word: TextPatch, words: list[TextPatch]) -> int:
        return sum(abs(other.y - word.y) < word.height / 2 for other in words)

    def is_among_chords(word: TextPatch) -> bool:
        chords = level(word, [own.word for own in found])
        lyrics = level(word, sung)
        return chords > _LEAST_SHARE * (chords + lyrics) or (lyrics == 1 and _role(word) == "chord_name")

    return [own for own in found if is_among_chords(own.word)]


def _without_rehearsal_letters(found: list[_Found]) -> list[_Found]:
    """Those are single letters in rising order, and in a font or a size of their own."""
    styles = defaultdict(list)
    for own in sorted(found, key=lambda own: (round(own.word.y / _FARTHEST_INK), own.word.left)):
        styles[own.word.style].append(own)
    return [own for style in styles.values() if not _are_rising([own.name.text for own in style]) for own in style]


def _are_rising(texts: list[str]) -> bool:
    return all(len(text) == 1 for text in texts) and all(first < second for first, second in pairwise(texts))


def _in_one_naming(found: list[_Found]) -> list[_Found]:
    """A stray "la" is no chord among English names, and small letters are chords only among capitals."""
    namings = {own.name.text: namings_of(own.name.text) for own in found}
    do_re_mi = [own for own in found if namings[own.name.text] == [Naming.DO_RE_MI]]
    if len({own.name.text for own in do_re_mi}) > 1 and len(do_re_mi) > _LEAST_FOLLOWING * len(found):
        return [own for own in found if Naming.DO_RE_MI in namings[own.name.text] or own.name.text == NO_CHORD]
    found = [own for own in found if own not in do_re_mi]
    styles = {own.word.style for own in found if own.name.text[0].isupper()}
    return [own for own in found if own.word.style in styles and not _is_sung_a(own)]


def _is_sung_a(found: _Found) -> bool:
    return found.name.text.islower() and _role(found.word) == "lyric" and len(found.name.text) == 1


def _weight(word: TextPatch, text: str) -> float:
    by_role = 1 if _role(word) == "chord_name" else _UNSURE_ROLE
    return by_role * (1 if len(text) > 1 else 0.5)


def _stand_above(page: TextPage, words: list[TextPatch]) -> bool:
    """They keep to one side of their staves. Between two staves that is in doubt, but not at the page's ends."""
    over_the_first = sum(page.staff_beside(word.centre, word.y, above=False) is None for word in words)
    under_the_last = sum(page.staff_beside(word.centre, word.y, above=True) is None for word in words)
    return under_the_last <= over_the_first or sum(_is_under_its_staff(page, word) for word in words) < len(words) / 2


def _attach(page: TextPage, place: Place, word: TextPatch, name: ChordName, ids: Ids) -> Attachments:
    area = Area(word.left, word.y - word.height, word.right, word.y + word.height)
    has_a_grid = any(holds(grid, word.centre, word.y + _OVER_ITS_GRID) for grid in page.blots.grids)
    x = word.centre if has_a_grid else min(word.left + _INTO_THE_NAME, word.centre)
    sign = ChordSymbol.parse(name.text) or Words(NO_CHORD)
    rivals = name.readings[1:]
    direction = SeenDirection(
        ids.new(), area, name.probability, sign, place.staff, x, place.height(word) > 0, rivals=rivals
    )
    letters = symbols_within(place.system, word.left, word.right, word.y, _RAISED_FIGURES)
    return Attachments(directions=[direction], letters=letters)
