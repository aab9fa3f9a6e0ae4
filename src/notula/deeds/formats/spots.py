"""The table that every format is read into, and the lines that a transcript is read into first."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from notula.errors import InputError

Box = tuple[int, int, int, int]  # left, top, right, bottom

NOWHERE = -1
PLACE = ("position", "left", "top", "right", "bottom")
WORD_STEP = 2  # from one position to the next; the odd ones are for the second part of a word that may be broken

# A line's confidence is the chance that all of it is right, which says little against any one of its words.
LINE_FLOOR = 0.2
WORD_FLOOR = 0.01  # recognisers round down to 0, yet the word is still their best guess
SAME_LINE = 0.5  # of a word's usual height: how far apart the middles of two words on one line may lie


class Reading(NamedTuple):
    """A file's spots in page order: `word`, `probability`, `page` and, if the format has any of them, all of PLACE.

    A transcript also has `written`, whose cells make up its running text.
    """

    spots: pl.DataFrame
    pages: list[str]  # their names; one empty name if the file does not tell of pages
    lines: list[list[str]] | None = None  # by page, where `top` numbers a line and `left` and `right` are frames
    ends_broken: bool = False  # whether the last word may go on in the next file


class Token(NamedTuple):
    """A word or a whole line of a transcript."""

    text: str
    probability: float = 1.0
    box: Box | None = None
    rivals: tuple[tuple[str, float], ...] = ()  # other readings of a word, with their probabilities


Line = list[Token]
Page = list[Line]


def token(text: str, confidence: float | None, box: Box | None, *, of_line: bool = False) -> Token:
    floor = LINE_FLOOR if of_line or len(text.split()) > 1 else WORD_FLOOR
    return Token(text.strip(), 1.0 if confidence is None else max(confidence, floor), box)


def confidence_of(path: Path, line: object, text: str | None, scale: int = 1) -> float | None:
    if text is None or not text.strip():
        return None
    try:
        if 0 <= (value := float(text.replace(",", "."))) <= scale:
            return value / scale
    except ValueError:
        pass
    raise InputError(path, f'line {line}: the confidence "{text[:20]}" is not a number from 0 to {scale}')


def box_of(path: Path, line: object, numbers: list[str], *, sized: bool = False) -> Box | None:
    """The box around points given as x, y, x, y and so on, or as a corner and a size."""
    if not numbers:
        return None
    try:
        values = [round(float(number)) for number in numbers]
        xs, ys = values[::2], values[1::2]
        if sized:
            xs[1], ys[1] = xs[0] + xs[1], ys[0] + ys[1]
        if max(xs + ys) < 2**30:
            return max(min(xs), 0), max(min(ys), 0), max(*xs, 0), max(*ys, 0)
    except (ValueError, OverflowError):
        pass
    raise InputError(path, f'line {line}: "{" ".join(numbers)[:40]}" are not coordinates')


def line_numbers(page: np.ndarray, top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """For each box, a number that is the same along a line and grows down the page."""
    middle = (top + bottom) / 2
    order = np.lexsort((middle, page))
    numbers = np.zeros(len(page), np.int32)
    for rows in np.split(order, np.flatnonzero(np.diff(page[order])) + 1) if len(page) else ():
        middles, reach = middle[rows], SAME_LINE * np.median(np.abs(bottom[rows] - top[rows]))
        start = 0
        while start < len(rows):
            stop = int(np.searchsorted(middles, middles[start] + reach, "right"))
            numbers[rows[start:stop]] = start
            start = stop
    return numbers
