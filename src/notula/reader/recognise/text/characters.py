"""Turn a strip of pixels into characters, with PaddleOCR's recogniser or one of Tesseract's."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from notula.reader.recognise.networks import MODELS, open_session

_SIGNS = "\N{EN DASH}—‘’“”„«»♯♭♮°△Δ"  # noqa: RUF001
_LATIN_LETTERS = "A-Za-zªºÀ-ÖØ-öø-ſ"  # noqa: RUF001


class Character(NamedTuple):
    text: str
    x: float
    probability: float


class Network(NamedTuple):
    weights: Path
    height: int  # of a strip, in pixels
    band: float  # and in heights of its line
    frame: int  # pixels for each column of the output
    channels: int


class Script(NamedTuple):
    """Left to choose from all that it knows, a network sees Chinese in stems and slurs. So it is held to a script."""

    name: str
    network: Network
    letters: str  # as between the brackets of a regular expression
    borrowed: str = ""  # what else stands among them, besides figures and punctuation
    is_square: bool = False  # each character fills a square, and is a syllable

    @property
    def letter_width(self) -> float:
        """The most that a character takes, in heights of its line."""
        return 2.2 if self.is_square else 1.3

    def count(self, text: str) -> int:
        return len(re.findall(f"[{self.letters}]", text))


_PADDLE = Network(MODELS / "paddleocr" / "PP-OCRv6_rec_small.onnx", height=48, band=2.6, frame=8, channels=3)
_CYRILLIC = Network(MODELS / "tesseract" / "cyrillic.onnx", height=36, band=2.6, frame=3, channels=1)
_GREEK = Network(MODELS / "tesseract" / "greek.onnx", height=36, band=2.3, frame=3, channels=1)
_HANGUL = Network(MODELS / "tesseract" / "hangul.onnx", height=48, band=2.3, frame=3, channels=1)

LATIN = Script("Latin", _PADDLE, _LATIN_LETTERS)
GREEK = Script("Greek", _GREEK, "\u0386-\u03ce\u1f00-\u1ffc")
HAN = Script(
    "Chinese or Japanese", _PADDLE, "\u3005\u3041-\u30ff\u3400-\u9fff", "A-Za-z\u3001-\u301f\uff01-\uff1f", True
)
CYRILLIC = Script("Cyrillic", _CYRILLIC, "\u0400-\u04ff")
HANGUL = Script("Korean", _HANGUL, "\u1100-\u11ff\uac00-\ud7a3", is_square=True)
OTHER_SCRIPTS = (GREEK, HAN, CYRILLIC, HANGUL)


@cache
def _session(network: Network) -> Any:
    return open_session(network.weights, keep_memory=True)


@cache
def _labels(network: Network) -> list[str]:
    """Of the network's outputs. The first is for no character."""
    return ["", *_session(network).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def run(network: Network, strip: np.ndarray) -> np.ndarray:
    """For each frame of a strip of ink, the chance of each character that the network knows."""
    image = np.broadcast_to(1 - 2 * strip, (1, network.channels, *strip.shape)).astype(np.float32)
    return np.asarray(_session(network).run(None, {"x": image})[0][0])


@cache
def alphabet_of(script: Script) -> tuple[list[int], list[str]]:
    """Which of its network's outputs a script uses, and their characters."""
    used = re.compile(f"[ -@\\[-`{{-~{_SIGNS}{script.letters}{script.borrowed}]?")
    columns = [column for column, label in enumerate(_labels(script.network)) if used.fullmatch(label)]
    return columns, [_labels(script.network)[column] for column in columns]


def likeliest(chances: np.ndarray, xs: np.ndarray, alphabet: list[str]) -> list[Character]:
    """The likeliest character of each frame, with repeats and blanks left out."""
    best = chances.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    return [
        Character(alphabet[best[a]], float(xs[a:b].mean()), float(chances[a:b, best[a]].max()))
        for a, b in zip(starts, [*starts[1:], len(best)], strict=True)
        if alphabet[best[a]]
    ]


def composed(characters: list[Character]) -> list[Character]:
    """With each accent joined to its letter, and the parts of a Korean syllable to each other."""
    whole: list[Character] = []
    for own in characters:
        if whole and len(joined := unicodedata.normalize("NFC", whole[-1].text + own.text)) == 1:
            whole[-1] = Character(joined, (whole[-1].x + own.x) / 2, min(whole[-1].probability, own.probability))
        else:
            whole.append(own)
    return whole
