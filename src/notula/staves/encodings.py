"""A line of symbols as tokens, and back. The agnostic encodings have modules of their own."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

from notula.errors import NotulaError
from notula.notation.music import LETTERS, Pitch
from notula.staves import agnostic, short_agnostic
from notula.staves.symbols import BARLINE, KEYS, LENGTHS, OTHER_NAMES, Line, LineSymbol, key_symbol

Encoding = Literal["advance", "short", "semantic", "short-semantic", "agnostic", "short-agnostic"]
MONOPHONIC = ("semantic", "short-semantic", "agnostic", "short-agnostic")  # these cannot say that notes sound together
ADVANCE = "+"
_FULL_FORMS: dict[Encoding, Encoding] = {"short": "advance", "short-semantic": "semantic", "short-agnostic": "agnostic"}
_SHORT_BARLINE = "|"  # in all three short forms

_LETTER_OF_LENGTH = dict(zip((*LENGTHS, *OTHER_NAMES), "QwWHqzSTshLY", strict=True))
_LENGTH_OF_LETTER = {letter: name for name, letter in _LETTER_OF_LENGTH.items()}
_SIGNS = {
    "clef": "[CFG][1-5]",
    "keySignature": "|".join(KEYS),
    "timeSignature": "C/?|[1-9][0-9]?/[1-9][0-9]?",
    "multirest": "[1-9][0-9]{0,3}",
}
_SIGN = re.compile("|".join(f"{kind}-(?:{names})" for kind, names in _SIGNS.items()) + "|barline|tie")
_PITCH = "([A-G])(#{0,2}|b{0,2})([0-9])"
_NOTE = re.compile(rf"(?:(note|gracenote)-{_PITCH}_|rest-)({'|'.join(_LETTER_OF_LENGTH)})(\.{{0,3}})(_fermata)?")
_SHORT_NOTE = re.compile(rf"(r|[A-Ga-g](?:#{{0,2}}|b{{0,2}})[0-9])([{''.join(_LENGTH_OF_LETTER)}])(\.{{0,3}})(\^?)")
# How the other tokens begin, in full and for short.
_BEGINNINGS = {
    **{"barline": "|", "tie": "t", "clef-C": "<", "clef-F": "=", "clef-G": ">"},
    **{"keySignature-": "k", "multirest-": "-", "timeSignature-C": "[", "timeSignature-": "s"},
}
_IN_FULL = {short: full for full, short in _BEGINNINGS.items()}
_TIE = LineSymbol("tie")


class TokenError(NotulaError):
    """A label is not in its encoding."""


def token_of(symbol: LineSymbol) -> str:
    head = symbol.kind + "-" * bool(symbol.name) + (f"{symbol.pitch}_" if symbol.pitch else "")
    return head + symbol.name + "." * symbol.dots + "_fermata" * symbol.fermata


@lru_cache(1 << 14)
def symbol_of(token: str) -> LineSymbol | None:
    if _SIGN.fullmatch(token):
        kind, _, name = token.partition("-")
        return LineSymbol(kind, name)
    if match := _NOTE.fullmatch(token):
        kind, letter, signs, octave, name, dots, fermata = match.groups()
        pitch = Pitch(7 * int(octave) + LETTERS.index(letter), signs.count("#") - signs.count("b")) if kind else None
        return LineSymbol(kind or "rest", name, len(dots), pitch, bool(fermata))
    return None


def shortened(token: str) -> str:
    symbol = symbol_of(token)
    if symbol and symbol.name in _LETTER_OF_LENGTH:
        head = str(symbol.pitch or "r")
        head = head.lower() if symbol.kind == "gracenote" else head
        return head + _LETTER_OF_LENGTH[symbol.name] + "." * symbol.dots + "^" * symbol.fermata
    return next((short + token[len(full) :] for full, short in _BEGINNINGS.items() if token.startswith(full)), token)


@lru_cache(1 << 14)
def lengthened(token: str) -> str:
    """The full token, or nothing if this is not a short one."""
    if match := _SHORT_NOTE.fullmatch(token):
        head, letter, dots, fermata = match.groups()
        head = "rest-" if head == "r" else f"{'grace' * head[0].islower()}note-{head.capitalize()}_"
        return head + _LENGTH_OF_LETTER[letter] + dots + "_fermata" * len(fermata)
    full = _IN_FULL.get(token[0], "?") + token[1:]
    return full if symbol_of(full) else ""


def full_form(encoding: Encoding) -> Encoding:
    return _FULL_FORMS.get(encoding, encoding)


def is_agnostic(encoding: Encoding) -> bool:
    return full_form(encoding) == "agnostic"


def in_full(label: str, encoding: Encoding) -> str:
    """A label of a short encoding, token for token in the full one. Unknown tokens stay as they are."""
    if encoding not in _FULL_FORMS:
        return label
    return " ".join(_lengthener(encoding)(token) or token for token in label.replace(ADVANCE, " + ").split())


def in_short(label: str, encoding: Encoding) -> str:
    """The opposite of `in_full`."""
    if encoding not in _FULL_FORMS:
        return label
    shorten = short_agnostic.shortened if is_agnostic(encoding) else shortened
    return " ".join(map(shorten, label.replace(ADVANCE, " + ").split()))


def _lengthener(encoding: Encoding) -> Callable[[str], str]:
    return short_agnostic.lengthened if is_agnostic(encoding) else lengthened


def recognise(labels: Iterable[str]) -> Encoding:
    """The encoding that these labels are in. The first token that belongs to just one of them decides."""
    labels = list(labels)
    columned = any(ADVANCE in label for label in labels)
    for token in (token for label in labels for token in label.split()):
        if agnostic.TOKEN.fullmatch(token):
            return "agnostic"
        if symbol_of(token):
            return "advance" if columned else "semantic"
        if lengthened(token) and token != _SHORT_BARLINE:
            return "short" if columned else "short-semantic"
        if short_agnostic.lengthened(token) and token != _SHORT_BARLINE:
            return "short-agnostic"
    return "advance"


def parse(label: str, encoding: Encoding) -> Line:
    if is_agnostic(encoding):
        return agnostic.parse([_full_token(token, encoding) for token in label.split()])
    line: Line = []
    for tokens in label.split() if encoding in MONOPHONIC else label.split(ADVANCE):
        column: list[LineSymbol] = []
        for token in tokens.split():
            symbol = symbol_of(_full_token(token, encoding))
            if symbol and symbol != _TIE:
                column.append(symbol)
            elif (before := column or (line[-1] if line else [])) and before[-1].pitch:
                before[-1] = before[-1]._replace(tied=True)
        if BARLINE in column and len(column) > 1:
            raise TokenError(f"a barline shares its column; is a {ADVANCE} missing, or are the encodings mixed?")
        line += [column] * bool(column)
    return line


def _full_token(token: str, encoding: Encoding) -> str:
    full = _lengthener(encoding)(token) if encoding in _FULL_FORMS else token
    known = agnostic.TOKEN.fullmatch(full) if is_agnostic(encoding) else symbol_of(full)
    if not known:
        raise TokenError(f'unknown token "{token[:60]}" for the {encoding} encoding')
    return full


def spell(line: Line, encoding: Encoding) -> str:
    """The opposite of `parse`."""
    if is_agnostic(encoding):
        return in_short(agnostic.write(line), encoding)
    columns = (" ".join(token_of(symbol) + " tie" * symbol.tied for symbol in column) for column in line)
    separator = " " if encoding in MONOPHONIC else f" {ADVANCE} "
    return in_short(separator.join(columns), encoding)


def write(line: Line, encoding: Encoding) -> str:
    """The label of a staff: as much of it as the encoding usually says."""
    if encoding in MONOPHONIC:
        return spell([column for i, column in enumerate(line) if i != 1 or column != [key_symbol(0)]], encoding)
    plain = [[symbol._replace(fermata=False, tied=False) for symbol in column] for column in line]
    return spell(with_opening_key(plain), encoding)


def with_opening_key(line: Line) -> Line:
    """With a key after the first clef, even if that key has no signs."""
    if len(line) > 1 and line[0][0].kind == "clef" and line[1][0].kind != "keySignature":
        return [line[0], [key_symbol(0)], *line[1:]]
    return line


def translate(label: str, source: Encoding, target: Encoding) -> str:
    """Between an encoding and its short form, nothing is lost or added."""
    line = parse(label, source)
    if source == target:
        return label
    if full_form(source) == full_form(target):
        return in_short(in_full(label, source), target)
    return write(line, target)
