"""The words of a page that may be chord symbols, each cut out whole."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from notula.notation.chord_spelling import namings_of
from notula.reader.geometry import Area
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.files.document import UNKNOWN
from notula.reader.recognise.text.blots import holds
from notula.reader.recognise.text.characters import Character
from notula.reader.recognise.text.chord_names import may_be_a_name, rough_names
from notula.reader.recognise.text.lines import TextPatch, join_patches, role_weights
from notula.reader.recognise.text.reader import TextReader

_BLANK = 0.75  # the widest one inside a symbol such as "la m", in heights of the text
_SMALLEST_SIGN, _TALLEST_DRAWN_SIGN = 0.4, 2.4  # likewise
_SMALLEST_CAPITAL, _TALLEST_CAPITAL = 0.9, 3.6  # staff spaces
_USUAL_CAPITAL = 1.5  # likewise; a word that begins lower may begin with a small letter
_TOUCHING = 0.2  # likewise
# In heights of a symbol's first letter.
_WIDEST_GAP = 0.5
_HIGHEST, _LOWEST = 1.6, -0.3  # from its baseline up to the middle of what follows
_TALLEST_SIGN = 1.9
_WIDEST_CAPITAL = 3.0  # with the letters that touch it
_BAND_HEIGHT, _BAND_RISE = 0.8, 0.42


def own_words(patches: list[TextPatch], blots: list[Area]) -> list[list[TextPatch]]:
    """The phrases of a PDF's own text, in which a chord symbol with blanks or drawn signs in it is one word."""
    own = [patch for patch in patches if patch.characters]
    phrases = []
    for line in join_patches([_with_drawn_signs(patch, own, blots) for patch in own], _BLANK):
        words = line.patches[:1]
        for patch in line.patches[1:]:
            if may_be_a_name(words[-1].own_text + patch.own_text) and not namings_of(patch.own_text):
                words[-1] = replace(words[-1], right=patch.right, characters=words[-1].characters + patch.characters)
            else:
                words.append(patch)
        phrases.append([part for word in words for part in _halves(word)])
    return phrases


def _halves(word: TextPatch) -> list[TextPatch]:
    """The two chord symbols that touch in it, if it is such. Two bare letters are likelier an abbreviation."""
    text, characters = word.own_text, word.characters
    for cut in range(1, len(text)) if not text.isalpha() and text[0].isupper() and not namings_of(text) else ():
        if text[cut].isupper() and "." not in text and namings_of(text[:cut]) and namings_of(text[cut:]):
            x = (characters[cut - 1].x + characters[cut].x) / 2
            return [
                replace(word, right=x, characters=characters[:cut]),
                replace(word, left=x, characters=characters[cut:]),
            ]
    return [word]


def _with_drawn_signs(word: TextPatch, words: list[TextPatch], blots: list[Area]) -> TextPatch:
    """A flat or a triangle may be a drawing, and no character."""
    if word.own_text[0].islower() or not may_be_a_name(word.own_text.lstrip("/")):
        return word
    for blot in blots[bisect_left(blots, word.right - _TOUCHING, key=lambda blot: blot.left) :]:
        if blot.left > word.right + _WIDEST_GAP * word.height:
            break
        if _is_a_sign(blot, word) and not any(_is_of(blot, other) for other in words):
            word = replace(word, right=blot.right, characters=(*word.characters, Character(UNKNOWN, blot.centre.x, 1)))
    return word


def _is_a_sign(blot: Area, word: TextPatch) -> bool:
    beside = _LOWEST < (word.y - blot.centre.y) / word.height < _HIGHEST
    narrow = blot.width < _TALLEST_SIGN * word.height
    return beside and narrow and _SMALLEST_SIGN < blot.height / word.height < _TALLEST_DRAWN_SIGN


def _is_of(blot: Area, word: TextPatch) -> bool:
    return word.left < blot.centre.x < word.right and abs(word.y - blot.centre.y) < word.height


def inked_words(blots: list[Area], output: DetectorOutput) -> list[TextPatch]:
    """Each begins with what may be a capital, which gives its size and its baseline."""
    words: list[tuple[Area, Area]] = []  # the first letter, and the whole
    for blot in blots:
        place = next((place for place, word in enumerate(words) if _goes_on(*word, blot)), None)
        if place is not None:
            words[place] = words[place][0], Area.enclosing([words[place][1], blot])
        elif _SMALLEST_CAPITAL < blot.height < _TALLEST_CAPITAL and blot.width < _WIDEST_CAPITAL * blot.height:
            words.append((blot, blot))
    patches = []
    for first, whole in words:
        y, height = first.bottom - _BAND_RISE * first.height, _BAND_HEIGHT * first.height
        patches.append(TextPatch(whole.left, whole.right, y, height, role_weights(output, whole)))
    return patches


def _goes_on(first: Area, whole: Area, blot: Area) -> bool:
    near = (
        blot.left - whole.right < _WIDEST_GAP * max(first.height, _USUAL_CAPITAL)
        and blot.height < _TALLEST_SIGN * first.height
    )
    over_or_under = blot.centre.x < first.right and not holds(first, *blot.centre)
    return near and not over_or_under and _LOWEST < (first.bottom - blot.centre.y) / first.height < _HIGHEST


def parted(word: TextPatch, reader: TextReader) -> list[TextPatch]:
    """The chord symbols that stand close together in it, if it is several."""
    names = rough_names(word, reader)
    if len(names) < 2 or not all(namings_of(text) for text, _, _ in names):
        return [word]
    cuts = [(before[2] + after[1]) / 2 for before, after in pairwise(names)]
    sides = zip([word.left, *cuts], [*cuts, word.right], strict=True)
    return [replace(word, left=left, right=right, weights=word.weights / len(names)) for left, right in sides]
