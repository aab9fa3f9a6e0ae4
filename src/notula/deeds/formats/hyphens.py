"""Telling whether a word is broken at the end of a line.

Scribes and transcribers mark a break with many signs, at the end of the line, at the start of the next, or at both.
Most of these signs are punctuation too, so a break is often only possible.
"""

import re
from enum import Enum, auto

from notula.words import has_unspaced, is_word_character

# Hyphen-minus, not sign, soft hyphen, hyphen, non-breaking hyphen, the double hyphens, and the Armenian hyphen.
_HYPHENS = "-\u00ac\u00ad\u2010\u2011\u2e17\u2e40\u2e1a\u058a"
# Equals signs, low quotation marks, dashes, the minus, tildes, angle brackets, and the Hebrew and Mongolian hyphens.
_LOOK_ALIKES = "=\u2550\uff1d\u201e\u201a\u2012\u2013\u2014\u2212~\u02dc_<>\u05be\u1806"
_PUNCTUATION = ':"'  # Dutch and German hands break words with these, and with two commas
_INVISIBLE = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2069 "
_LAST_LETTERS = 8  # enough of a line to hold a letter, a space and the signs

_SIGNS = re.escape(_HYPHENS + _LOOK_ALIKES)
_END = re.compile(f"(?P<letter>[^\\s\\d])(?P<space> ?)(?P<signs>[{_SIGNS}]{{1,3}}|,,|[{_PUNCTUATION}])$")
_START = re.compile(f"(?P<signs>[{_SIGNS}]{{1,3}}|,,|:)? ?(?P<letter>[^\\W\\d_])")


class Break(Enum):
    NONE = auto()
    POSSIBLE = auto()
    CERTAIN = auto()


def _ending(line: str) -> re.Match[str] | None:
    end = _END.search(line.rstrip(_INVISIBLE)[-_LAST_LETTERS:])
    return end if end and _can_be_broken(end["letter"]) else None


def _can_be_broken(letter: str) -> bool:
    return is_word_character(letter) and not letter.isdigit() and not has_unspaced(letter)


def ends_broken(line: str) -> bool:
    return _ending(line) is not None


def break_between(line: str, next_line: str) -> Break:
    start = _START.match(next_line.lstrip(_INVISIBLE))
    if not start or not _can_be_broken(start["letter"]):
        return Break.NONE
    end = _ending(line)
    if not end:
        return Break.POSSIBLE if start["signs"] and line and _can_be_broken(line[-1]) else Break.NONE
    is_hyphen = end["signs"][0] in _HYPHENS and not end["space"]
    # Before a capital, a hyphen may belong to a name such as Puerto-Real.
    return Break.CERTAIN if is_hyphen and start["letter"].islower() else Break.POSSIBLE
