"""The query language. NOT binds tightest, then AND, then OR; words side by side mean AND."""

import re
from typing import NamedTuple

from notula.errors import UsageError
from notula.words import fold, has_unspaced, is_word_character, split_unspaced, words_in

MAX_LENGTH = 4000
MAX_DEPTH = 32
MAX_TERMS = 200
MAX_EDITS = 2
MAX_GAP = 20  # letters that * stands for within unspaced text, where no word's end would stop it

_PIECE = re.compile(r'"[^"]*"?|[()]|[^\s()"]+')
_QUOTES = str.maketrans("“”„«»", '"""""')
_HEBREW_ABBREVIATION = re.compile('(?<=[\u0591-\u05ea])"(?=[\u05d0-\u05ea])')  # no quotation mark, but typed as one
_OPERATORS = {"AND", "OR", "NOT"}


class Term(NamedTuple):
    pattern: str  # folded, with * for any letters and ? for one
    edits: int = 0
    gap: int = 0  # in a phrase, how many words may stand before it


class Phrase(NamedTuple):
    terms: tuple[Term, ...]  # a single word is a phrase of one
    is_spelled_out: bool = False  # whether it is a word of an unspaced script, as a row of letters


class Operation(NamedTuple):
    operator: str
    operands: tuple["Phrase | Operation", ...]


Query = Phrase | Operation


def _bad(cause: str) -> UsageError:
    return UsageError(f"query: {cause}")


def parse(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise _bad(f"longer than {MAX_LENGTH} characters")
    parser = _Parser(_PIECE.findall(_HEBREW_ABBREVIATION.sub("\u05f4", text.translate(_QUOTES))))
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
        words = piece.strip('"').split()
        terms = [term for word in words for term in _terms(word)]
        if not terms:
            raise _bad(f"no letters or digits in {piece}; the operators are AND, OR and NOT")
        query: Query = Phrase(tuple(terms))
        if any(has_unspaced(term.pattern) for term in terms):
            # A transcript of an unspaced script is indexed letter by letter; a probabilistic index has longer entries.
            within = tuple(Term(f"*{term.pattern}*") if has_unspaced(term.pattern) else term for term in terms)
            terms = [letter for term in terms for letter in _spelled_out(term)]
            spelled = Phrase(tuple(terms), is_spelled_out=True)
            query = Operation("OR", (spelled, Phrase(within, is_spelled_out=True)))
        self._terms += len(terms)
        if self._terms > MAX_TERMS:
            raise _bad(f"more than {MAX_TERMS} words")
        return query


def _terms(text: str) -> list[Term]:
    """Punctuation divides a word of the query as it divides the words on a page."""
    word, tilde, distance = text.partition("~")
    if distance not in ("", *map(str, range(MAX_EDITS + 1))):
        raise _bad(f'in "{text}", the number of edits after ~ must be 0 to {MAX_EDITS}')
    if tilde and has_unspaced(word):
        raise _bad(f'in "{text}", ~ needs a script with spaces; write ? for a doubtful letter')
    if re.search(r"[*?]", folded := fold(word)):
        if tilde:
            raise _bad(f'"{text}" has both a wildcard and ~')
        pattern = "".join(c if c in "*?" or is_word_character(c) else " " for c in folded)
        return [Term(re.sub(r"\*+", "*", part)) for part in pattern.split()]
    return [Term(part, int(distance or 1) if tilde else 0) for part in words_in(word)]


def _spelled_out(term: Term) -> list[Term]:
    """A term for each letter of an unspaced script. There `?` stands for any such letter, and `*` for a gap."""
    if not has_unspaced(term.pattern):
        return [term]
    letters, gap = [], 0
    for piece in split_unspaced(term.pattern):
        for part in re.findall(r"[*?]|[^*?]+", piece):
            if part == "*":
                gap = MAX_GAP
            else:
                letters.append(Term("*" if part == "?" else part, gap=gap))
                gap = 0
    return letters
