"""Read chord symbols with a small network of our own.

A recogniser taught on prose drops flats and takes raised figures for punctuation. This one also says
where one symbol ends and the next begins, and answers "?" to anything that is not a chord symbol.
"""

from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from notula.notation.harmony import parse_harmony
from notula.reader.recognise.networks import MODELS, open_session
from notula.reader.recognise.text.characters import likeliest
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import TextReader

WEIGHTS = MODELS / "chord_symbols.onnx"
ALPHABET = ["", *" ?ABCDEFG#b/+-^øoMmajindugst0123456789"]
HEIGHT = 40  # pixels
FRAME = 4  # pixels for each column of the network's output
BAND = 3.6  # the strip's height, in heights of a small letter
_HALF_A_LETTER = 0.6  # staff spaces


class ChordName(NamedTuple):
    text: str
    left: float
    right: float
    probability: float


@cache
def _session() -> Any:
    return open_session(WEIGHTS)


def read_chord_names(line: TextLine, reader: TextReader) -> list[ChordName]:
    """Nothing if most of the line is other words."""
    strip = reader.strip(line, HEIGHT, BAND)
    chances = _session().run(None, {"strip": strip.ink[None, None]})[0][0]
    characters = likeliest(chances, strip.xs[FRAME // 2 :: FRAME], ALPHABET)
    words = [list(word) for blank, word in groupby(characters, lambda character: character.text == " ") if not blank]
    names = []
    for word in words:
        text = "".join(character.text for character in word)
        if parse_harmony(text):
            probability = float(np.prod([character.probability for character in word]))
            names.append(ChordName(text, word[0].x - _HALF_A_LETTER, word[-1].x + _HALF_A_LETTER, probability))
    return names if 2 * len(names) > len(words) else []
