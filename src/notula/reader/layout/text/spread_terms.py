"""A gradual change may be printed in syllables that are spread over its bars, as "cre - scen - do" is."""

import re
from dataclasses import replace

from notula.notation.signs import Words
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.record import SeenDirection

_SPREAD = ("crescendo", "decrescendo", "diminuendo", "ritardando", "rallentando", "accelerando", "stringendo")
_LAST_WORD = re.compile(r"(?P<before>.*?)(?P<word>[^\W\d_]+)")


def with_spread_terms_joined(found: dict[LinkedSystem, Attachments]) -> dict[LinkedSystem, Attachments]:
    """The whole term stands where its first syllable did."""
    joined: dict[int, SeenDirection | None] = {}  # by id, what takes the place of a direction
    latest: dict[int, SeenDirection] = {}  # the last words so far on each staff that were no later syllable
    for own in found.values():
        for direction in sorted(own.directions, key=lambda direction: direction.x):
            if not isinstance(direction.sign, Words):
                continue
            first = latest.get(direction.staff)
            if first and isinstance(first.sign, Words) and (text := _whole(first.sign.text, direction.sign.text)):
                joined |= {first.id: replace(first, sign=Words(text)), direction.id: None}
            else:
                latest[direction.staff] = direction
    return {
        system: replace(own, directions=[new for old in own.directions if (new := joined.get(old.id, old))])
        for system, own in found.items()
    }


def _whole(text: str, later: str) -> str:
    """The text with its last word completed, if the later one is more of the same term. Syllables may be lost."""
    if not (match := _LAST_WORD.fullmatch(text)):
        return ""
    word, syllable = match["word"].lower(), re.sub(r"\W", "", later.lower())
    for term in _SPREAD:
        if term.startswith(word) and syllable in term[len(word) :]:
            return match["before"] + match["word"] + term[len(word) :]
    return ""
