"""The words around a hit."""

import numpy as np
import polars as pl

from notula.deeds.formats.spots import line_numbers
from notula.deeds.store import PAGE_BREAK, Segment, Spots
from notula.words import set_in_line, start_of

SIDE_LETTERS = 50  # shown before a hit, and after it
SIDE_WORDS = 8  # the same, where only words are known
_MOST_BYTES = 4  # of a letter in UTF-8


def around(segment: Segment, offset: int, length: int) -> str:
    """The running text on both sides of a match, which starts at this byte and has so many letters."""
    before = segment.text[max(offset - _MOST_BYTES * (SIDE_LETTERS + 1), 0) : offset].tobytes()
    after = segment.text[offset : offset + _MOST_BYTES * (length + SIDE_LETTERS + 1)].tobytes()
    left = before.rpartition(PAGE_BREAK)[2].decode(errors="ignore")
    right = after.partition(PAGE_BREAK)[0].decode(errors="ignore")
    return (start_of(left[::-1], SIDE_LETTERS)[::-1] + start_of(right, length + SIDE_LETTERS)).strip()


def around_place(page: Spots, place: list[int], words: pl.Series) -> str:
    """The same from a page's spots alone, for pages of the index's first version, which kept no text."""
    places = page.all_places()
    is_hit = (places == place).all(axis=1)
    rows = np.flatnonzero(is_hit | (page.probability > page.probability.max() / 2))
    position, left, top, _, bottom = places[rows].T
    rows = rows[np.lexsort((left, line_numbers(page.page[rows], top, bottom), position))]
    hit = int(is_hit[rows].argmax())
    return set_in_line(words.gather(page.word[rows[max(hit - SIDE_WORDS, 0) : hit + SIDE_WORDS + 1]]).to_list())
