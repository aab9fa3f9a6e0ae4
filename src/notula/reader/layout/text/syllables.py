"""Share out a line of lyrics among the notes over it.

Tight engraving leaves hyphens out, so a word may have to be divided where nothing is printed. And two words may be
sung on one note.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from notula.reader.recognise.text.characters import Character

_LATIN_VOWELS = r"(?:qu|\by)?(?:a[aeiuy]|e[aeiuy]|i[e]|o[aeiouy]|u[i]|[aeiouyæøœı])"  # noqa: RUF001
_OTHER_VOWELS = "[аеёиоуыэюяіїє]|[αεο][ιυ]|[αεηιουω]"  # noqa: RUF001
# Each is a syllable, but for the small kana, which colour the one before.
_SQUARE = "(?![ぁぃぅぇぉゃゅょゎァィゥェォャュョヮ・])[\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_VOWELS = re.compile(f"{_LATIN_VOWELS}|{_OTHER_VOWELS}|{_SQUARE}")
# Consonants that stay together at the start of a syllable.
_ONSET = re.compile(r"(schw?|ck|(?<=[lnr])s[pt]|[cpst]h|[bcfgp]l|[bcdfgpt]r|[бвгдкпт][лр]|ст|[^\W\u3041-\u30ff])?$")

_SPLIT = 1.2  # the cost of dividing a word with no hyphen
_ODD_SPLIT = 0.5  # and more, for each consonant that goes to the other side than usual
_UNSPLIT = 0.7  # of leaving two vowels on one note
_ELISION, _TWO_WORDS = 0.8, 2.5  # of singing two words on one note: if they run into each other, and if not
_LOST = 6.0  # of giving a syllable no note
_FARTHEST_NOTE = 8.0
_LEFT_ALIGNED = 0.4  # a syllable is centred under its note; one that starts there counts as this far off
_SHARPER = 2.0  # by how much a miss counts more, where the letters' places are exact
_RECURSION_STEP = 20


class Word(NamedTuple):
    """What is printed between two blanks or hyphens."""

    characters: list[Character]
    hyphen: bool
    held: bool
    close: bool = False  # no more than a blank parts it from the next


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
    probability: float  # of its least sure letter
    miss: float  # how far it stands from its note
    divided: bool  # from the next, though nothing is printed between them
    silent_before: int = 0  # notes that would be expected to have a syllable


class _Cut(NamedTuple):
    """A place before a character, where a syllable may start."""

    word: int
    letter: int
    cost: float


@dataclass(slots=True)
class _Placed:
    """A syllable on a note, and through it all that follow."""

    sung: Sung
    note: int
    miss: float
    next: "_Placed | None"


def _plain(text: str) -> str:
    """Letter for letter, small and without accents."""
    bare = (letter if letter in "йЙ" or is_square(letter) else unicodedata.normalize("NFD", letter) for letter in text)
    return "".join(letter[0].lower()[0] for letter in bare)


def is_square(text: str) -> bool:
    """Whether it begins with a character of Chinese, Japanese or Korean."""
    return bool(re.match(_SQUARE, text))


@lru_cache(maxsize=4096)
def has_vowel(text: str) -> bool:
    return bool(_VOWELS.search(_plain(text)))


@lru_cache(maxsize=4096)
def _gaps(text: str) -> list[tuple[int, range]]:
    """Between each two vowels: where a word is usually divided, and where it can be."""
    plain, gaps = _plain(text), []
    for before, after in pairwise(_VOWELS.finditer(plain)):
        onset = _ONSET.search(plain[before.end() : after.start()])
        consonants = len(onset[0]) if onset and not after[0].startswith("qu") else 0
        usual = after.start() - consonants
        gaps.append((usual, range(usual if is_square(after[0]) else before.end(), after.start() + 1)))
    return gaps


def breaks(text: str) -> list[int]:
    """Where a word is usually divided: before the consonant that leads into each vowel but the first."""
    return [usual for usual, _ in _gaps(text)]


def share_out(words: list[Word], notes: list[SingableNote], *, exact: bool = False) -> list[Sung]:
    """`exact` says that the letters' places are a PDF's own."""
    cuts = [*(cut for number, word in enumerate(words) for cut in _cuts(number, word, exact)), _Cut(len(words), 0, 0)]

    @cache
    def best(cut: int, note: int) -> tuple[float, _Placed | None]:
        """For the text and the notes from these on: the cost, and the first syllable."""
        if cut == len(cuts) - 1:
            return sum(own.silence for own in notes[note:]), None
        least, first = best(cut + 1, note)
        least += _LOST
        if note == len(notes):
            return least, first
        x, silence, speech = notes[note]
        ahead = x - words[cuts[cut].word].characters[cuts[cut].letter].x
        if ahead < _FARTHEST_NOTE:
            cost, rest = best(cut, note + 1)
            if cost + silence < least:
                least, first = cost + silence, rest
        for end, own_cost, sung in syllables_from(cut) if abs(ahead) < _FARTHEST_NOTE else ():
            miss = min(abs((sung.left + sung.right) / 2 - x), abs(sung.left - x) + _LEFT_ALIGNED)
            counted = miss * (_SHARPER if exact else 1)
            cost, rest = best(end, note + 1)
            cost += own_cost + min(counted**2 / 2, counted) + speech
            if cost < least:
                least, first = cost, _Placed(sung, note, miss, rest)
        return least, first

    @cache
    def syllables_from(cut: int) -> list[tuple[int, float, Sung]]:
        """Each with the cut at which it ends, and its cost."""
        found = []
        for end in range(cut + 1, len(cuts)):
            spanned = words[cuts[cut].word : cuts[end].word + bool(cuts[end].letter)]
            if len(spanned) > 2 or (len(spanned) == 2 and not spanned[0].close):
                break
            if syllable := _syllable(spanned, cuts[cut], cuts[end]):
                found.append((end, *syllable))
        return found

    for cut in reversed(range(0, len(cuts), _RECURSION_STEP)):  # from the end, to keep the recursion shallow
        best(cut, 0)
    syllables, placed = [], best(0, 0)[1]
    while placed:
        syllables.append(placed.sung._replace(note=placed.note, miss=placed.miss))
        placed = placed.next
    return _with_silences(syllables, notes)


def _cuts(number: int, word: Word, exact: bool) -> Iterator[_Cut]:
    yield _Cut(number, 0, 0.0)
    text = "".join(character.text for character in word.characters)
    for usual, possible in _gaps(text):
        cost = 0 if is_square(text[usual]) else _SPLIT
        places = possible if exact else [usual]
        yield from (
            _Cut(number, at, cost + _ODD_SPLIT * abs(at - usual)) for at in places if "‿" not in text[at - 1 : at + 1]
        )


def _syllable(words: list[Word], start: _Cut, end: _Cut) -> tuple[float, Sung] | None:
    """From within the first of one or two words to within the last, as yet on no note."""
    parts = [list(word.characters) for word in words]
    parts[-1] = parts[-1][: end.letter or None]
    parts[0] = parts[0][start.letter :]
    texts = ["".join(character.text for character in part) for part in parts]
    if (start.letter and not has_vowel(texts[0])) or (end.letter and not has_vowel(texts[-1])):
        return None
    cost = end.cost + _UNSPLIT * sum(len(breaks(text)) for text in texts)
    if len(texts) == 2:
        cost += _joining_cost(*texts)
    characters, goes_on = [character for part in parts for character in part], bool(end.letter)
    divided = goes_on and not is_square(words[-1].characters[end.letter].text)
    hyphen, held = divided or (words[-1].hyphen and not goes_on), words[-1].held and not goes_on
    probability = min(character.probability for character in characters)
    return cost, Sung(0, " ".join(texts), hyphen, held, characters[0].x, characters[-1].x, probability, 0.0, divided)


def _joining_cost(first: str, second: str) -> float:
    if not has_vowel(first) or not has_vowel(second):  # such as the Russian word for "in"
        return 0.0
    runs_on = has_vowel(first.rstrip(",;:.!?")[-1:]) and has_vowel(second.lstrip("hH")[:1])
    return _ELISION if runs_on else _TWO_WORDS


def _with_silences(syllables: list[Sung], notes: list[SingableNote]) -> list[Sung]:
    counted = list(syllables[:1])
    for before, sung in pairwise(syllables):
        is_melisma = before.hyphen or before.held
        silent = sum(note.silence > 1 for note in notes[before.note + 1 : sung.note])
        counted.append(sung._replace(silent_before=0 if is_melisma else silent))
    return counted
