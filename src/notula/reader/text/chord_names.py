"""Read a chord symbol as the likeliest string that is one.

The recogniser was taught on prose: it takes a flat for b or 6, a sharp for # or H, and small raised
figures for punctuation. Decoding against the grammar of chord symbols mends most of that.
"""

import re
from functools import cache

import numpy as np

from notula.notation.harmony import SPELLINGS, parse_harmony
from notula.reader.text.recognise import load_recogniser

_LOOKALIKES = {
    "b": "b♭þ",
    "#": "#♯‡",
    "o": "o°0O",
    "ø": "øØ",
    "^": "^△Δ",
    "C": "Cc",
    "G": "Gg",
    "/": "/",
    "1": "1lI",
    "s": "sS",
    "u": "uU",
    "7": "7?",
}
_ALPHABET = "ABCDEFG#b/+-^øoMmajindugst0123456789"
_IGNORED = " (),.'\""
_PREFIX = re.compile(r"[A-G][#b]?(.*?)(/([A-G][#b]?)?)?")
_WIDTH = 8


@cache
def _pooling() -> np.ndarray:
    """From the recogniser's characters to a blank and those of chord symbols."""
    known = load_recogniser().alphabet
    rows = [[c in _IGNORED for c in known]]
    rows += [[bool(c) and c in _LOOKALIKES.get(letter, letter) for c in known] for letter in _ALPHABET]
    return np.array(rows, np.float32).T


@cache
def _could_go_on(text: str) -> bool:
    endings = ("", "5", "9", "1", "C", "d9", "dd9", "s", "us", "o3")
    match = _PREFIX.fullmatch(text)
    if match and not match[2] and any(spelling.startswith(match[1]) for spelling in SPELLINGS):
        return True
    return any(parse_harmony(text + ending) for ending in endings)


def decode(chances: np.ndarray) -> tuple[str, float]:
    """A prefix beam search. Gives the symbol, or an empty one, and its probability."""
    beams = {"": (1.0, 0.0)}  # text -> the chance of it ending in a blank, and in its last letter
    for blank, *letters in (chances @ _pooling()).tolist():
        grown: dict[str, list[float]] = {}
        for text, (rested, running) in beams.items():
            grown.setdefault(text, [0, 0])[0] += (rested + running) * (blank + 1e-4)
            for letter, chance in zip(_ALPHABET, letters, strict=True):
                if chance > 1e-4:
                    again = text.endswith(letter)
                    grown[text][1] += running * chance * again
                    if _could_go_on(text + letter):
                        grown.setdefault(text + letter, [0, 0])[1] += (rested + running * (not again)) * chance
        beams = {text: (a, b) for text, (a, b) in sorted(grown.items(), key=lambda item: -sum(item[1]))[:_WIDTH]}
    whole = {text: min(1.0, sum(ends)) for text, ends in beams.items() if parse_harmony(text)}
    return max(whole.items(), key=lambda item: item[1], default=("", 0.0))
