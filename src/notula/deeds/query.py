"""The query language. NOT binds tightest, then AND, then OR; words side by side mean AND."""

import re
import unicodedata
from typing import NamedTuple

from notula.deeds.words import words_in
from notula.errors import UsageError

MAX_LENGTH = 4000
MAX_DEPTH = 32
MAX_TERMS = 200
MAX_EDITS = 2

_PIECE = re.compile(r'"[^"]*"?|[()]|[^\s()"]+')
_QUOTES = str.maketrans("“”„«»", '"""""')
_OPERATORS = {"AND", "OR", "NOT"}


class Term(NamedTuple):
    pattern: str  # folded, with * for any letters and ? for one
    edits: int = 0


class Phrase(NamedTuple):
    terms: tuple[Term, ...]  # a single word is a phrase of one


class Operation(NamedTuple):
    operator: str
    operands: tuple["Phrase | Operation", ...]


Query = Phrase | Operation


def _bad(cause: str) -> UsageError:
    return UsageError(f"query: {cause}")


def parse(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise _bad(f"longer than {MAX_LENGTH} characters")
    parser = _Parser(_PIECE.findall(text.translate(_QUOTES)))
    query = parser.either(0)
    if parser.pieces:
        raise _bad('")" closes nothing')
    return query


class _Parser:
    def __init__(self, pieces: list[str]) -> None:
        self.pieces = pieces[::-1]
        self._terms = 0

    def _take(self, piece: str) -> bool:
        return self.pieces[-1:] == [piece] and bool(self.pieces.pop())

    def either(self, depth: int) -> Query:
        operands = [self._both(depth)]
        while self._take("OR"):
            operands.append(self._both(depth))
        return Operation("OR", tuple(operands)) if operands[1:] else operands[0]

    def _both(self, depth: int) -> Query:
        operands = [self._single(depth)]
        while self._take("AND") or (self.pieces and self.pieces[-1] not in ("OR", ")")):
            operands.append(self._single(depth))
        return Operation("AND", tuple(operands)) if operands[1:] else operands[0]

    def _single(self, depth: int) -> Query:
        if depth > MAX_DEPTH:
            raise _bad(f"nested more than {MAX_DEPTH} deep")
        if self._take("NOT"):
            return Operation("NOT", (self._single(depth + 1),))
        if self._take("("):
            inner = self.either(depth + 1)
            if not self._take(")"):
                raise _bad('"(" is not closed')
            return inner
        if not self.pieces:
            raise _bad("a word is missing at the end")
        piece = self.pieces.pop()
        if piece in _OPERATORS or piece == ")":
            raise _bad(f'a word is missing before "{piece}"')
        if piece.count('"') == 1:
            raise _bad("a quotation mark is not closed")
        if piece[0] in "-!":  # elsewhere these exclude a word, and dropping them would find the opposite
            raise _bad(f'to exclude a word, write NOT in place of "{piece[0]}"')
        terms = tuple(term for word in piece.strip('"').split() for term in _terms(word))
        if not terms:
            raise _bad(f"no letters or digits in {piece}; the operators are AND, OR and NOT")
        self._terms += len(terms)
        if self._terms > MAX_TERMS:
            raise _bad(f"more than {MAX_TERMS} words")
        return Phrase(terms)


def _terms(text: str) -> list[Term]:
    """Punctuation divides a word of the query as it divides the words on a page."""
    word, tilde, distance = text.partition("~")
    if distance not in ("", *map(str, range(MAX_EDITS + 1))):
        raise _bad(f'in "{text}", the number of edits after ~ must be 0 to {MAX_EDITS}')
    if re.search(r"[*?]", word):
        if tilde:
            raise _bad(f'"{text}" has both a wildcard and ~')
        pattern = "".join(c if c in "*?" else "".join(words_in(c)) or " " for c in unicodedata.normalize("NFC", word))
        return [Term(re.sub(r"\*+", "*", part)) for part in pattern.split()]
    return [Term(part, int(distance or 1) if tilde else 0) for part in words_in(word)]
