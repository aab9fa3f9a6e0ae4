"""Read chord symbols with a small network of our own.

A recogniser taught on prose drops flats and takes raised figures for punctuation. This one also says
where one symbol ends and the next begins, and answers "?" to anything that is not a chord symbol.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from notula.notation.harmony import parse_harmony
from notula.reader.detect import open_session
from notula.reader.text.lines import Line, TextReader
from notula.reader.text.recognise import likeliest

WEIGHTS = Path(__file__).parents[2] / "models" / "chord_symbols.onnx"
ALPHABET = ["", *" ?ABCDEFG#b/+-^øoMmajindugst0123456789"]
HEIGHT = 40
FRAME = 4
BAND = 3.6  # the strip's height, in heights of a small letter


class ChordName(NamedTuple):
    text: str
    left: float
    right: float
    probability: float


@cache
def _session() -> Any:
    return open_session(WEIGHTS)


def read_chord_names(line: Line, reader: TextReader) -> list[ChordName]:
    """Nothing if the line holds other words as well."""
    strip, xs = reader.strip(line, HEIGHT, BAND)
    chances = _session().run(None, {"strip": strip[None, None]})[0][0]
    characters = likeliest(chances, xs[FRAME // 2 :: FRAME], ALPHABET)
    cuts = [-1, *(i for i, character in enumerate(characters) if character.text == " "), len(characters)]
    names, junk = [], 0
    for run in filter(None, (characters[a + 1 : b] for a, b in pairwise(cuts))):
        text = "".join(character.text for character in run)
        if parse_harmony(text):
            names.append(ChordName(text, run[0].x - 0.6, run[-1].x + 0.6, float(np.prod([c.probability for c in run]))))
        else:
            junk += 1
    return names if len(names) > junk else []
