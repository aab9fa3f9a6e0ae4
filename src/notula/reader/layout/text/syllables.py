"""Share out a line of lyrics among the notes over it.

Tight engraving leaves hyphens out, so a word may have to be divided where nothing is printed.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from notula.reader.recognise.text.characters import Character

_VOWELS = re.compile(r"(?:qu|\by)?(?:a[aeiuy]|e[aeiuy]|i[e]|o[aeiouy]|u[i]|[aeiouy])")
# Consonants that stay together at the start of a syllable.
_ONSET = re.compile(r"(schw?|ck|(?<=[lnr])s[pt]|[cpst]h|[bcfgp]l|[bcdfgpt]r|.)?$")

_SPLIT = 1.2  # the cost of dividing a word with no hyphen
_UNSPLIT = 0.7  # of leaving two vowels on one note
_LOST = 6.0  # of giving a syllable no note
_FARTHEST_NOTE = 8.0
_LEFT_ALIGNED = 0.4  # a syllable is centred under its note; one that starts there counts as this far off
_RECURSION_STEP = 20


class Word(NamedTuple):
    """What is printed between two blanks or hyphens."""

    characters: list[Character]
    hyphen: bool
    held: bool


class SingableNote(NamedTuple):
    x: float
    silence: float  # the cost of giving it no syllable
    speech: float  # and of giving it one


class Sung(NamedTuple):
    note: int
    text: str
    hyphen: bool
    held: bool
    left: float
    right: float


class _Piece(NamedTuple):
    """The letters of a word around one vowel."""

    word: Word
    start: int
    stop: int


class _Sharing(NamedTuple):
    cost: float
    syllables: tuple[Sung, ...]


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", letter)[0].lower()[0] for letter in text)


def has_vowel(text: str) -> bool:
    return bool(_VOWELS.search(_plain(text)))


def breaks(text: str) -> list[int]:
    """Where a word can be divided: before the consonant that leads into each vowel but the first."""
    plain = _plain(text)
    places = []
    for before, after in pairwise(_VOWELS.finditer(plain)):
        onset = _ONSET.search(plain[before.end() : after.start()])
        consonants = len(onset[0]) if onset and not after[0].startswith("qu") else 0
        places.append(after.start() - consonants)
    return places


def share_out(words: list[Word], notes: list[SingableNote]) -> list[Sung]:
    pieces = [piece for word in words for piece in _pieces(word)]

    @cache
    def best(piece: int, note: int) -> _Sharing:
        """For the pieces and notes from these on."""
        if piece == len(pieces):
            return _Sharing(sum(own.silence for own in notes[note:]), ())
        return min(options(piece, note), key=lambda option: option.cost)

    def options(piece: int, note: int) -> Iterator[_Sharing]:
        cost, rest = best(piece + 1, note)
        yield _Sharing(cost + _LOST, rest)
        if note == len(notes):
            return
        word, start, _ = pieces[piece]
        ahead = notes[note].x - word.characters[start].x
        if ahead < _FARTHEST_NOTE:
            cost, rest = best(piece, note + 1)
            yield _Sharing(cost + notes[note].silence, rest)
        last = piece
        while last < len(pieces) and pieces[last].word is word and abs(ahead) < _FARTHEST_NOTE:
            own_cost, sung = _sing(_Piece(word, start, pieces[last].stop), last - piece, note, notes[note])
            cost, rest = best(last + 1, note + 1)
            yield _Sharing(own_cost + cost, (sung, *rest))
            last += 1

    for piece in reversed(range(0, len(pieces), _RECURSION_STEP)):  # from the end, to keep the recursion shallow
        best(piece, 0)
    return list(best(0, 0).syllables)


def _pieces(word: Word) -> list[_Piece]:
    cuts = [0, *breaks("".join(character.text for character in word.characters)), len(word.characters)]
    return [_Piece(word, start, stop) for start, stop in pairwise(cuts)]


def _sing(piece: _Piece, extra_vowels: int, number: int, note: SingableNote) -> tuple[float, Sung]:
    word, characters = piece.word, piece.word.characters[piece.start : piece.stop]
    left, right = word.characters[piece.start].x, word.characters[piece.stop - 1].x
    ends_the_word = piece.stop == len(word.characters)
    miss = min(abs((left + right) / 2 - note.x), abs(left - note.x) + _LEFT_ALIGNED)
    cost = min(miss**2 / 2, miss) + note.speech + _UNSPLIT * extra_vowels + _SPLIT * (not ends_the_word)
    text = "".join(character.text for character in characters)
    return cost, Sung(number, text, word.hyphen or not ends_the_word, ends_the_word and word.held, left, right)
