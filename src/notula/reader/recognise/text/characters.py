"""Turn a strip of pixels into characters, with PaddleOCR's recogniser."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from notula.reader.recognise.networks import MODELS, open_session

HEIGHT = 48
FRAME = 8  # pixels for each column of the recogniser's output
_WEIGHTS = MODELS / "paddleocr" / "PP-OCRv6_rec_small.onnx"
_SIGNS = "\N{EN DASH}—‘’“”„«»♯♭♮°△Δ"  # noqa: RUF001


class Character(NamedTuple):
    text: str
    x: float
    probability: float


class Recogniser:
    def __init__(self) -> None:
        self.session = open_session(_WEIGHTS)
        known = ["", *self.session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        # Left to choose from 18,000 characters, it sees Chinese in stems and slurs.
        self.columns = [
            i
            for i, c in enumerate(known)
            if c in _SIGNS or (len(c) == 1 and c < "\u0180" and (c.isascii() or c.isalpha()))
        ]
        self.alphabet = [unicodedata.normalize("NFC", known[i]) for i in self.columns]

    def __call__(self, strip: np.ndarray) -> np.ndarray:
        """For each frame of a strip of ink, the chance of each character of `alphabet`; the first is none."""
        image = np.broadcast_to(1 - 2 * strip, (1, 3, *strip.shape)).astype(np.float32)
        return np.asarray(self.session.run(None, {"x": image})[0][0][:, self.columns])


def likeliest(chances: np.ndarray, xs: np.ndarray, alphabet: list[str]) -> list[Character]:
    """The likeliest character of each frame, with repeats and blanks left out."""
    best = chances.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    return [
        Character(alphabet[best[a]], float(xs[a:b].mean()), float(chances[a:b, best[a]].max()))
        for a, b in zip(starts, [*starts[1:], len(best)], strict=True)
        if best[a]
    ]


@cache
def load_recogniser() -> Recogniser:
    return Recogniser()
