"""The table that every format is read into, and how the lines of a transcript fill it."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from notula.deeds.words import words_in
from notula.errors import InputError

Box = tuple[int, int, int, int]  # left, top, right, bottom

NOWHERE = -1
PLACE = ("position", "left", "top", "right", "bottom")

# A line's confidence is the chance that all of it is right, which says little against any one of its words.
LINE_FLOOR = 0.2
WORD_FLOOR = 0.01  # recognisers round down to 0, yet the word is still their best guess

_HYPHENS = "-\u00ac\u00ad\u2010\u2e17"


class Reading(NamedTuple):
    """A file's spots in page order: `word`, `probability`, `page` and, if the format has any of them, all of PLACE."""

    spots: pl.DataFrame
    pages: list[str]  # their names; one empty name if the file does not tell of pages
    lines: list[list[str]] | None = None  # by page, where `top` numbers a line and `left` and `right` are frames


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


def transcribe(pages: list[Page]) -> Reading:
    rows = []
    for number, page in enumerate(pages):
        position = 0
        for item in _mended(page):
            box = item.box or (NOWHERE,) * 4
            for text, probability in item.rivals:
                rows += [(word, probability, number, position, *box) for word in words_in(text)]
            for piece in item.text.split():
                for word in words_in(piece):
                    rows.append((word, item.probability, number, position, *box))
                    position += 1
    schema = pl.Schema({"word": pl.String, "probability": pl.Float32, **dict.fromkeys(("page", *PLACE), pl.Int32)})
    spots = pl.DataFrame(list(zip(*rows, strict=True)), schema, orient="col") if rows else pl.DataFrame(schema=schema)
    return Reading(spots, [str(number + 1) for number in range(len(pages))] or [""])


def _mended(page: Page) -> list[Token]:
    """The page's tokens, with words that are broken across lines made whole."""
    tokens: list[Token] = []
    for line in page:
        line = [item for item in line if item.text]
        if tokens and line and line[0].text[0].islower():
            before = tokens[-1].text
            if before[-1] in _HYPHENS and before[-2:-1].isalpha():
                *start, broken = before.rsplit(maxsplit=1)
                end, *rest = line[0].text.split(maxsplit=1)
                tokens[-1:] = [tokens[-1]._replace(text=text) for text in (*start, broken[-200:-1] + end)]
                line[:1] = [line[0]._replace(text=text) for text in rest]
        tokens += line
    return tokens
