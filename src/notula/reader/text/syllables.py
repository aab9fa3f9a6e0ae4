"""Share out a line of lyrics among the notes over it.

Tight engraving leaves hyphens out, so a word may have to be divided where nothing is printed.
"""

import itertools
import re
import unicodedata
from functools import cache
from typing import NamedTuple

from notula.reader.text.recognise import Character

_VOWELS = re.compile(r"(?:qu|\by)?(?:a[aeiuy]|e[aeiuy]|i[e]|o[aeiouy]|u[i]|[aeiouy])")
# Consonants that stay together at the start of a syllable.
_ONSET = re.compile(r"(schw?|ck|(?<=[lnr])s[pt]|[cpst]h|[bcfgp]l|[bcdfgpt]r|.)?$")
_SPLIT = 1.2  # against dividing a word with no hyphen
_UNSPLIT = 0.7  # against leaving two vowels on one note
_LOST = 6.0


class Word(NamedTuple):
    """What is printed between two blanks or hyphens."""

    characters: list[Character]
    hyphen: bool
    held: bool


class Slot(NamedTuple):
    x: float
    silence: float  # the cost of giving this note no syllable
    speech: float  # and of giving it one


class Sung(NamedTuple):
    note: int
    text: str
    hyphen: bool
    held: bool
    left: float
    right: float


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", letter)[0].lower()[0] for letter in text)


def has_vowel(text: str) -> bool:
    return bool(_VOWELS.search(_plain(text)))


def breaks(text: str) -> list[int]:
    """Where a word can be divided: before the consonant that leads into each vowel but the first."""
    plain = _plain(text)
    vowels = list(_VOWELS.finditer(plain))
    places = []
    for before, after in itertools.pairwise(vowels):
        onset = _ONSET.search(plain[before.end() : after.start()])
        places.append(after.start() - (len(onset[0]) if onset and not after[0].startswith("qu") else 0))
    return places


def share_out(words: list[Word], notes: list[Slot]) -> list[Sung]:
    pieces: list[tuple[Word, int, int]] = []
    for word in words:
        cuts = [0, *breaks("".join(c.text for c in word.characters)), len(word.characters)]
        pieces += [(word, a, b) for a, b in itertools.pairwise(cuts)]

    @cache
    def best(piece: int, note: int) -> tuple[float, tuple[Sung, ...]]:
        if piece == len(pieces):
            return sum(slot.silence for slot in notes[note:]), ()
        word, start, _ = pieces[piece]
        cost, rest = best(piece + 1, note)
        options = [(cost + _LOST, rest)]
        if note == len(notes):
            return options[0]
        slot, left = notes[note], word.characters[start].x
        if slot.x < left + 8:
            cost, rest = best(piece, note + 1)
            options.append((cost + slot.silence, rest))
        last = piece
        while last < len(pieces) and pieces[last][0] is word and abs(slot.x - left) < 8:
            stop = pieces[last][2]
            right = word.characters[stop - 1].x
            whole = stop == len(word.characters)
            # A syllable is centred under its note, or starts there if it is held.
            miss = min(abs((left + right) / 2 - slot.x), abs(left - slot.x) + 0.4)
            own = 0.5 * min(miss**2, 2 * miss) + slot.speech + _UNSPLIT * (last - piece) + _SPLIT * (not whole)
            text = "".join(c.text for c in word.characters[start:stop])
            cost, rest = best(last + 1, note + 1)
            options.append(
                (own + cost, (Sung(note, text, word.hyphen or not whole, whole and word.held, left, right), *rest))
            )
            last += 1
        return min(options, key=lambda option: option[0])

    for piece in reversed(range(0, len(pieces), 20)):  # fill the cache from the end, to keep the recursion shallow
        best(piece, 0)
    return list(best(0, 0)[1])
