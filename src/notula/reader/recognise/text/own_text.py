"""A PDF's own words as patches of text, in place of those that the detector found there.

A font may say one letter and draw another. So a few of each font's words are recognised too, and what disagrees with
them is left to recognition.
"""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher

from notula.reader.geometry import Area
from notula.reader.recognise.detections import DetectorOutput
from notula.reader.recognise.files.document import UNKNOWN
from notula.reader.recognise.text.characters import Character
from notula.reader.recognise.text.lines import TextPatch, role_weights
from notula.reader.recognise.text.pdf_words import Word
from notula.reader.recognise.text.reader import TextReader

_BAND_HEIGHT, _BAND_RISE = 0.58, 0.29  # in ems: a patch's height, and its middle above the baseline
_SAMPLE_WORDS, _SAMPLE_LETTERS = 3, 3  # a font is tried on so many words, or fewer once so many letters agree
_BEST_SAMPLE = 4  # letters; a longer word takes longer, and tells no more
_BEST_SETTING = 6  # letters of the word in which an accented one is checked
_LEAST_AGREEMENT = 0.5  # the share of a sample's letters that must be recognised as the font says
_MOST_UNKNOWN = 0.5  # the share of a font's characters
_SURE_LETTER = 0.7
_LAST_SINGLE_BYTE = "\xff"  # a wrong encoding gives letters up to this one; no other script comes about by mistake
_MOST_COVERED = 0.35  # of a detected patch's width by own words, for it to be other text
_SAME_LINE = 1.0  # in heights of an own word


def with_own_words(
    detected: list[TextPatch], words: list[Word], output: DetectorOutput, reader: TextReader
) -> list[TextPatch]:
    """From left to right."""
    fonts = defaultdict(list)
    for word in words:
        fonts[word[0].font].append(_patch(word, output))
    own = [patch for patches in fonts.values() for patch in _trusted(patches, reader)]
    others = [patch for patch in detected if _covered(patch, own) < _MOST_COVERED * patch.width]
    return sorted(own + others, key=lambda patch: patch.left)


def _patch(word: Word, output: DetectorOutput) -> TextPatch:
    first, ink = word[0], Area.enclosing(own.ink for own in word)
    y, height = first.origin.y - _BAND_RISE * first.size, _BAND_HEIGHT * first.size
    weights = role_weights(output, Area(ink.left, y - height / 2, ink.right, y + height / 2))
    characters = tuple(Character(letter, own.ink.centre.x, 1.0) for own in word for letter in _letters(own.text))
    return TextPatch(ink.left, ink.right, y, height, weights, characters, first.font)


def _letters(character: str) -> str:
    """Those of a ligature, or the usual form of a character that fonts for Chinese also list as a radical."""
    other_form = any(word in unicodedata.name(character, "") for word in ("LIGATURE", "RADICAL", "CJK COMPATIBILITY"))
    return unicodedata.normalize("NFKC", character) if other_form else character


def _covered(patch: TextPatch, own: list[TextPatch]) -> float:
    level = (word for word in own if abs(word.y - patch.y) < _SAME_LINE * word.height)
    return sum(max(0, min(word.right, patch.right) - max(word.left, patch.left)) for word in level)


def _trusted(patches: list[TextPatch], reader: TextReader) -> list[TextPatch]:
    """The words of one font, or none if it is garbled."""
    text = "".join(patch.own_text for patch in patches)
    if text.count(UNKNOWN) > _MOST_UNKNOWN * len(text) or not _agrees(patches, reader):
        return []
    accented = {letter for letter in text if letter.isalpha() and not letter.isascii() and letter <= _LAST_SINGLE_BYTE}
    false = {letter for letter in accented if _is_another_letter(letter, patches, reader)}
    return [_without(false, patch) if false.intersection(patch.own_text) else patch for patch in patches]


def _agrees(patches: list[TextPatch], reader: TextReader) -> bool:
    words = {patch.own_text: patch for patch in patches if any(map(str.isalpha, patch.own_text))}
    single_bytes = [text for text in words if max(filter(str.isalpha, text)) <= _LAST_SINGLE_BYTE]
    if 2 * len(single_bytes) <= len(words):
        return True
    same = total = 0
    for text in sorted(single_bytes, key=lambda text: abs(len(_plain(text)) - _BEST_SAMPLE))[:_SAMPLE_WORDS]:
        said, seen = _plain(text), _plain(reader.recognise_word(words[text]).text)
        same += sum(block.size for block in SequenceMatcher(None, said, seen).get_matching_blocks())
        total += max(len(said), len(seen))
        if same == total >= _SAMPLE_LETTERS:
            break
    return same >= _LEAST_AGREEMENT * total


def _is_another_letter(letter: str, patches: list[TextPatch], reader: TextReader) -> bool:
    """Whether the font draws, say, an š where it says ö. A missed accent proves nothing, nor does a B for an ß."""
    words = (patch for patch in patches if letter in patch.own_text)
    word = min(words, key=lambda patch: abs(len(patch.characters) - _BEST_SETTING))
    seen = reader.recognise_word(word).nearest(word.characters[word.own_text.index(letter)].x, word.height)
    if seen is None or seen.probability < _SURE_LETTER:
        return False
    return _plain(seen.text) != _plain(letter) and (_plain(letter).isascii() or not seen.text.isascii())


def _without(letters: set[str], patch: TextPatch) -> TextPatch:
    characters = tuple(own._replace(text=UNKNOWN) if own.text in letters else own for own in patch.characters)
    return replace(patch, characters=characters)


def _plain(text: str) -> str:
    """Its letters, small and without accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", text.lower())))
