"""Read chord symbols with a small network of our own.

A recogniser taught on prose drops flats and takes raised figures for punctuation. This one also says
where one symbol ends and the next begins, and answers "?" to anything that is not a chord symbol.
"""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from notula.notation.harmony import parse_harmony
from notula.reader.detect import open_session
from notula.reader.marks import Scene
from notula.reader.text.lines import Blob, Line, TextReader, gather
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


class _Found(NamedTuple):
    scene: Scene
    owner: tuple[int, bool]
    height: float  # above the staff's middle
    line: Line
    name: ChordName


def _find(blobs: dict[Scene, list[Blob]], reader: TextReader, wanted: Callable[[Line, float], bool]) -> list[_Found]:
    found = []
    for scene, own in blobs.items():
        for line in gather(own, 0.45):
            owner = scene.owner(line.left, line.y, lean=0.35)
            staff = scene.system.staves[owner[0]]
            height = staff.middle(line.left) - line.y
            on_a_note = any(abs(h.y - line.y) < 0.8 for g in scene.between(line.left, line.right) for h in g.members)
            if 2.3 < abs(height) < 14 and line.right > staff.left and not on_a_note and wanted(line, height):
                found += [_Found(scene, owner, height, line, name) for name in read_chord_names(line, reader)]
    return found


def place_chord_names(blobs: dict[Scene, list[Blob]], reader: TextReader) -> set[Blob]:
    """Add a page's chord symbols to its bars. Returns the blobs that they were."""
    found = _find(blobs, reader, lambda line, _: line.role != "lyric")
    sure = [own for own in found if own.name.probability > 0.5]
    weight = sum((1 if own.line.role == "chord_name" else 0.3) * min(len(own.name.text) / 2, 1) for own in sure)
    # A few capitals in order are rehearsal letters.
    if weight < 1.4 or all(
        len(a.name.text + b.name.text) == 2 and a.name.text < b.name.text for a, b in pairwise(sure)
    ):
        return set()
    # They keep to one side of the staff, where even what looks like a lyric may be one.
    usual = float(np.median([own.height for own in sure]))
    found = [own for own in found if own.height * usual > 0 or own.line.role == "chord_name"]
    found += _find(blobs, reader, lambda line, height: line.role == "lyric" and abs(height - usual) < 1.2)
    for scene, owner, _, line, name in found:
        scene.place(min(name.left + 1.2, (name.left + name.right) / 2), owner, "harmony", name.text)
        scene.ledger.text("chord_name", name.text, name.probability, name.left, name.right, line.y, line.height)
        scene.claim(name.left, name.right, line.y, 1.5)
    return {blob for own in found for blob in own.line.blobs}
