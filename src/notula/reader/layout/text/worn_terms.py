"""Worn italics are easily misread, so an unclear word is weighed against the terms that music uses."""

import re
import unicodedata
from difflib import get_close_matches

import numpy as np

from notula.reader.layout.text.terms import TERMS
from notula.reader.recognise.text.characters import Character
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import Frames, ReadText, TextReader
from notula.reader.recognise.text.spellings import costs_of, folded

_WORD = re.compile(r"[^\W\d_]{4,}")
_CLEAR = 0.95  # a word none of whose letters is less likely is taken as it is
_ALIKE = 0.55  # the least share of letters that it must have in common with a term
_MOST_RIVALS = 5
_TERM_BONUS = 7.0  # log odds by which a term is likelier than other letters, before either is looked at
_AROUND = 0.35  # of the line's height, from a word's outer letters to its ends


def with_terms_mended(read: ReadText, line: TextLine, reader: TextReader) -> ReadText:
    characters, frames = list(read.characters), None
    for match in reversed(list(_WORD.finditer("".join(own.text for own in characters)))):
        word, letters = _plain(match[0]), characters[match.start() : match.end()]
        if match[0].lower() in TERMS or not word.isascii() or min(own.probability for own in letters) > _CLEAR:
            continue
        if rivals := get_close_matches(word, TERMS, _MOST_RIVALS, _ALIKE):
            frames = frames or _plain_frames(reader.chances(line, read.script))
            margin = _AROUND * line.height
            inside = (frames.xs > letters[0].x - margin) & (frames.xs < letters[-1].x + margin)
            own_cost, *costs = costs_of([word, *rivals], frames._replace(chances=frames.chances[inside]))
            if min(costs) < own_cost + _TERM_BONUS:
                characters[match.start() : match.end()] = _spelt(rivals[int(np.argmin(costs))], letters)
    return read._replace(characters=characters)


def _plain(text: str) -> str:
    """In small letters, without accents."""
    return "".join(own for own in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(own))


def _plain_frames(frames: Frames) -> Frames:
    """Whatever is no letter counts as nothing."""
    return folded(frames, {own: _plain(own) if own.isalpha() else "" for own in frames.alphabet}, {})


def _spelt(term: str, letters: list[Character]) -> list[Character]:
    """In the place and the case of these letters."""
    capitals = sum(own.text.isupper() for own in letters)
    text = term.upper() if 2 * capitals > len(letters) else term.capitalize() if letters[0].text.isupper() else term
    xs = np.linspace(letters[0].x, letters[-1].x, len(text)).tolist()
    return [Character(letter, x, ReadText(letters).probability) for letter, x in zip(text, xs, strict=True)]
