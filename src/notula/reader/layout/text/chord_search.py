"""Search a page for words that read as chord symbols."""

import math
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from notula.notation.chord_spelling import Naming, namings_of
from notula.reader.layout.text.chord_words import inked_words, own_words, parted
from notula.reader.layout.text.common import CLEAR_OF_THE_STAFF, LEGIBLE, TextPage
from notula.reader.recognise.text.chord_names import ChordName, read_chord_name, rough_names
from notula.reader.recognise.text.lines import TextLine, TextPatch

FARTHEST = 16.0  # from the middle line; a grid may stand between
FARTHEST_INK = 10.0  # likewise, for a word that the detector did not see
_ON_A_HEAD = 0.8  # up or down
_SAME_ROW, _SAME_BASELINE = 1.2, 0.4
_SAME_LINE = 0.75  # in heights of the text

_UNSURE_ROLE = 0.3  # what a symbol counts for if the detector took it for other words
_LEAST_HINT = 0.85  # for a page to be searched for chord symbols; a clear one of two letters counts 1
_FEWEST_SYLLABLES, _WIDEST_SYLLABLE = 3, 7.0  # likewise, of do-re-mi; the width is in staff spaces
_LYRICS_TRIED, _FEWEST_AMONG_LYRICS, _WIDEST_SYMBOL = 6, 2, 12.0
_MOST_STAVES = 5  # of a system, for words that the detector takes for no chord symbols to be tried
_CLEAR = 1.5  # the cost below which a lone letter is believed, if it is on a line with other symbols
_SURE_CELLS = 1.0  # of the detector's maps, for it to have seen a word
_SURE_HEAD = 0.8  # a letter's bowl passes for a less sure one
_MOSTLY = 0.8  # of a word's width
SURE = 5.0  # the cost below which a reading needs no support from its neighbours


class FoundChord(NamedTuple):
    word: TextPatch
    name: ChordName


def role_of(word: TextPatch) -> str:
    return TextLine([word]).role


def search(page: TextPage, patches: list[TextPatch]) -> list[FoundChord]:
    """Among a PDF's own words, and in the ink. A symbol that is found in both is taken where it is more complete."""
    own = list(_own_symbols(page, patches))
    detected = [patch for patch in patches if not patch.characters]
    like_lyrics = _stand_like_lyrics(page, detected)
    if not like_lyrics and not _hint_at_symbols(page, detected):
        return own

    def is_whole(found: FoundChord, others: list[FoundChord], share: float) -> bool:
        return all(found.word.width > share * other.word.width for other in others if overlap(found.word, other.word))

    inked = [
        found for found in _inked_symbols(page, patches, like_lyrics=like_lyrics) if is_whole(found, own, 1 / _MOSTLY)
    ]
    return [found for found in own if is_whole(found, inked, 1)] + inked


def may_be_one(page: TextPage, word: TextPatch, farthest: float = FARTHEST) -> bool:
    place = page.nearest_staff(word.centre, word.y)
    placed = CLEAR_OF_THE_STAFF < abs(place.height(word)) < farthest and _is_along(page, word)
    if not placed:
        return False
    events = () if word.characters else place.system.events_between(word.left, word.right)
    return not any(
        abs(member.y - word.y) < _ON_A_HEAD
        for own in events
        for member in own.stack.members
        if member.probability > _SURE_HEAD
    )


def _is_along(page: TextPage, word: TextPatch) -> bool:
    places = (page.staff_beside(word.centre, word.y, above=above) for above in (True, False))
    return any(place and place.line.left < word.right and word.left < place.line.right for place in places)


def _own_symbols(page: TextPage, patches: list[TextPatch]) -> Iterator[FoundChord]:
    """Not the A of "A tempo"."""
    if not any(patch.characters for patch in patches):
        return
    for phrase in own_words(patches, page.blots.letters):
        found = [FoundChord(word, name) for word in phrase if (name := read_chord_name(word, page.reader))]
        if 2 * len(found) > sum(any(map(str.isalpha, word.own_text)) for word in phrase):
            yield from found


def _stand_like_lyrics(page: TextPage, patches: list[TextPatch]) -> bool:
    """Under their staff, the detector takes chord symbols for lyrics. A few of those are enough to tell."""
    sung = [patch for patch in patches if role_of(patch) == "lyric"]
    sample = [patch for patch in sung if patch.width < _WIDEST_SYMBOL][:_LYRICS_TRIED]
    names = (text for patch in sample for text, _, _ in rough_names(patch, page.reader))
    return sum(_is_no_word(text) and bool(namings_of(text)) for text in names) >= _FEWEST_AMONG_LYRICS


def _is_no_word(text: str) -> bool:
    return len(text) > 2 and not text.isalpha()


def _hint_at_symbols(page: TextPage, patches: list[TextPatch]) -> bool:
    """A quick look, since most pages have none and the full search is slow."""
    if max(len(system.staves) for system in page.systems) > _MOST_STAVES:  # where names and marks pass for chords
        patches = [patch for patch in patches if role_of(patch) == "chord_name"]
    weight = 0.0
    for patch in patches:
        names = [text for text, _, _ in rough_names(patch, page.reader)] if role_of(patch) != "lyric" else []
        weight += sum(_weight_by_role(patch, text) for text in names) if all(map(namings_of, names)) else 0
        if weight > _LEAST_HINT:
            return True
    # The quick network knows no do-re-mi. Short words over a system are read in any case.
    short = [patch for patch in patches if patch.width < _WIDEST_SYLLABLE and _is_over_a_system(page, patch)]
    texts = (page.reader.read(TextLine([patch])).text for patch in short if len(short) >= _FEWEST_SYLLABLES)
    return sum(Naming.DO_RE_MI in namings_of(text) for text in texts) >= _FEWEST_SYLLABLES


def _is_over_a_system(page: TextPage, patch: TextPatch) -> bool:
    place = page.nearest_staff(patch.centre, patch.y)
    return place.staff == 0 and place.height(patch) > 0


def _inked_symbols(page: TextPage, patches: list[TextPatch], *, like_lyrics: bool) -> list[FoundChord]:
    """What looks like lyrics is passed over, unless it stands at the height of the symbols that are found."""
    own = [patch for patch in patches if patch.characters]
    detected = [patch for patch in patches if not patch.characters]
    lyrics = [patch for patch in detected if role_of(patch) == "lyric" and not _is_over_a_system(page, patch)]
    lyrics = [] if like_lyrics else lyrics
    inked = [
        word
        for word in inked_words(page.blots.letters, page.output)
        if may_be_one(page, word, FARTHEST if _is_detected(word) else FARTHEST_INK)
        if sum(patch.width for patch in own if overlap(word, patch)) < _MOSTLY * word.width
        if not page.is_on_a_grid(word)
    ]
    passed_over = [word for word in inked + detected if any(overlap(word, patch) for patch in lyrics)]
    found = _read_all(page, [word for word in inked + detected if word not in passed_over])
    if heights := [_height(page, own.word) for own in found if _is_sure(own)]:
        usual = median(heights)
        found += _read_all(page, [word for word in passed_over if abs(_height(page, word) - usual) < _SAME_ROW])
    sure = [own for own in found if _is_sure(own)]
    found = [own for own in found if own in sure or _has_support(page, own, sure)]
    return [own for own in found if not _is_of_the_script(page, own)]


def _read_all(page: TextPage, words: list[TextPatch]) -> list[FoundChord]:
    """Words that are cut out by their ink come first. Where one fails, the detector's patch may do better."""
    found: list[FoundChord] = []
    for word in words:
        rivals = [other for other in found if overlap(word, other.word)]
        is_a_part = any(word.width < _MOSTLY * other.word.width for other in rivals)
        is_more = all(other.word.width < _MOSTLY * word.width for other in rivals)
        if is_a_part or (not is_more and any(other.name.cost < SURE for other in rivals)):
            continue
        read = [
            FoundChord(part, name) for part in parted(word, page.reader) if (name := read_chord_name(part, page.reader))
        ]
        to_beat = min((other.name.cost for other in rivals), default=math.inf)
        if read and read[0].name.cost < (max(to_beat, SURE) if is_more else to_beat):
            found = [other for other in found if other not in rivals] + read
    return found


def _height(page: TextPage, word: TextPatch) -> float:
    """Over the staff that follows, or else under the last."""
    place = page.staff_beside(word.centre, word.y, above=True) or page.nearest_staff(word.centre, word.y)
    return place.height(word)


def _is_sure(found: FoundChord) -> bool:
    """Many a stroke passes for a single letter."""
    word, name = found
    return name.cost < SURE and (_is_detected(word) if len(name.text) > 1 else role_of(word) == "chord_name")


def _is_of_the_script(page: TextPage, found: FoundChord) -> bool:
    """Whether it is a Chinese, Japanese or Korean character that looks like an E or an F."""
    script = page.reader.script
    if not script.is_square or len(found.name.text) > 1:
        return False
    read = page.reader.recognise(TextLine([found.word]), script)
    return found.name.cost > _CLEAR or (
        script.count(read.text) > 0 and read.probability > LEGIBLE and role_of(found.word) != "chord_name"
    )


def _is_detected(word: TextPatch) -> bool:
    return bool(word.weights.sum() > _SURE_CELLS)


def is_under_its_staff(page: TextPage, patch: TextPatch) -> bool:
    return page.nearest_staff(patch.centre, patch.y).height(patch) < 0


def _has_support(page: TextPage, doubtful: FoundChord, sure: list[FoundChord]) -> bool:
    """Whether it stands as high over its staff as surer ones do."""
    word, name = doubtful
    if len(name.text) == 1 and name.cost > SURE:
        return False
    if len(name.text) == 1 and role_of(word) != "chord_name" and not (name.cost < _CLEAR and _is_detected(word)):
        return name.cost < _CLEAR and any(abs(own.word.y - word.y) < _SAME_BASELINE for own in sure)
    return any(abs(_height(page, own.word) - _height(page, word)) < _SAME_ROW for own in sure)


def overlap(first: TextPatch, second: TextPatch) -> bool:
    if first.right < second.left or second.right < first.left:
        return False
    shared = min(first.right, second.right) - max(first.left, second.left)
    level = abs(first.y - second.y) < _SAME_LINE * max(first.height, second.height)
    return level and shared > min(first.width, second.width) / 2


def weight_of(word: TextPatch, text: str) -> float:
    """Of a symbol that has been read well."""
    return 1.0 if _is_no_word(text) else _weight_by_role(word, text)


def _weight_by_role(word: TextPatch, text: str) -> float:
    by_role = 1 if role_of(word) == "chord_name" else _UNSURE_ROLE
    return by_role * (1 if len(text) > 1 else 0.5)
