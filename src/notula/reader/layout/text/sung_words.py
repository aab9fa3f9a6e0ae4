"""Divide a line of lyrics at its blanks and hyphens, and see which pieces go on and which are held."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from notula.reader.layout.text.syllables import Word, has_vowel, is_square
from notula.reader.recognise.text.characters import Character
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import ReadText
from notula.reader.recognise.text.strokes import level_strokes

_DASHES = "-_\N{EN DASH}—~="
_PUNCTUATION = ",;:.!?"
_CLOSING_MARKS = re.compile(r"[,;:!?»”\u3001\u3002\uff0c\uff01\uff1f]+|\.")
_VERSE_NUMBER = re.compile(r"\d+[.,)]?")
_MISREAD_VERSE_NUMBER = re.compile(r"(?i)[b-df-hj-np-tv-xz]\.")  # or the "v." before one

# Between the centres of two letters, in heights of the line.
_WIDEST_IN_A_WORD = 1.9
_AFTER_A_WIDE_CAPITAL = 1.4
_WIDEST_BLANK, _AFTER_A_LONE_CONSONANT = 1.8, 3.0
# In staff spaces.
_FARTHEST_PUNCTUATION = 2.5
_HALF_A_LETTER = 0.45
_LONGEST_HYPHEN = 1.5  # a longer stroke holds its syllable


@dataclass
class _Run:
    """Characters that follow one another without a blank or a dash."""

    characters: list[Character] = field(default_factory=list)
    dashed: bool = False  # a dash follows

    @property
    def text(self) -> str:
        return "".join(character.text for character in self.characters)

    @property
    def starts_small(self) -> bool:
        return self.text[:1].islower()


def divide_into_words(text: ReadText, line: TextLine, ink: np.ndarray, margin: float) -> list[Word]:
    """`margin` is where the staff ends, and a last melisma line with it."""
    runs = _runs(text.characters, line)
    if not line.is_own_text:
        runs = [run for run in runs if not _MISREAD_VERSE_NUMBER.fullmatch(run.text)]
    words: list[Word] = []
    for run, after in zip_longest(runs, runs[1:], fillvalue=_Run()):
        if run.text == "." and words and after.starts_small:  # older hyphens sit on the baseline
            words[-1] = words[-1]._replace(hyphen=not words[-1].held)
        elif not line.is_own_text and _is_a_wide_capital(run, after, line.height):
            after.characters[:0] = run.characters
        elif any(map(str.isalpha, run.text)):
            words.append(_word(run, after, line, ink, margin))
        elif words and _punctuates(run, words[-1]):
            words[-1].characters.extend(run.characters)
    return words


def _runs(characters: Sequence[Character], line: TextLine) -> list[_Run]:
    runs = [_Run()]
    for character in characters:
        is_dash, is_blank = character.text in _DASHES, character.text == " "
        if runs[-1].characters and (is_dash or is_blank or _are_apart(runs[-1].characters[-1], character, line)):
            runs.append(_Run())
        if is_dash:
            runs[max(0, len(runs) - 2)].dashed = True
        elif not is_blank:
            runs[-1].characters.append(character)
    return runs


def _are_apart(first: Character, second: Character, line: TextLine) -> bool:
    """Whether the recogniser missed a blank between them."""
    return not line.is_own_text and (
        second.x - first.x > _WIDEST_IN_A_WORD * line.height
        or (first.text.islower() and second.text.isupper())
        or (first.text in _PUNCTUATION and second.text.isalpha())
    )


def _is_a_wide_capital(run: _Run, after: _Run, height: float) -> bool:
    """Letters without a vowel are no word, but the start of the next."""
    if not after.characters or run.dashed or not run.text.isalpha() or not run.text.isascii() or has_vowel(run.text):
        return False
    return after.characters[0].x - run.characters[-1].x < _AFTER_A_WIDE_CAPITAL * height


def _punctuates(run: _Run, word: Word) -> bool:
    if not _CLOSING_MARKS.fullmatch(run.text):
        return False
    return run.characters[0].x - word.characters[-1].x < _FARTHEST_PUNCTUATION


def _word(run: _Run, after: _Run, line: TextLine, ink: np.ndarray, margin: float) -> Word:
    characters, text, dashed = run.characters, run.text, run.dashed
    if number := _VERSE_NUMBER.match(text):
        characters = characters[number.end() :]
    if not line.is_own_text and text.endswith(".") and after.starts_small:  # a hyphen on the baseline again
        characters, text, dashed = characters[:-1], text[:-1], True
    end = characters[-1].x
    next_start = after.characters[0].x - _HALF_A_LETTER if after.characters else margin
    strokes = level_strokes(ink, end + _HALF_A_LETTER, next_start, line.y_at(end), line.height)
    held = max(strokes, default=0) > _LONGEST_HYPHEN
    ended = text[-1] in _PUNCTUATION or (after.text[:1].isupper() and not text.isupper())
    hyphen = (dashed or (bool(strokes) and not is_square(text[-1]))) and not held and not ended
    widest = _WIDEST_BLANK if has_vowel(text) else _AFTER_A_LONE_CONSONANT
    close = bool(after.characters) and after.characters[0].x - end < widest * line.height
    return Word(characters, hyphen, held, close=close and not hyphen and not held)
