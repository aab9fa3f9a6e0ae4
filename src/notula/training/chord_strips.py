"""Strips of chord symbols, and of things that are not, as the page reader cuts them out."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from notula.notation.harmony import SPELLINGS
from notula.reader.layout.text.terms import TERMS
from notula.reader.recognise.text.chord_names import ALPHABET, BAND, HEIGHT
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import SUPERSAMPLE
from notula.training.synthesis.drawing.outlines import Font, Outline, installed
from notula.training.synthesis.drawing.typefaces import text_fonts, variants
from notula.training.synthesis.sheet import TextStyle

_WIDTH = 160
_HANDS = ("ComicNeue-*", "Humor-Sans", "Rufscript*", "TomsonTalks", "Breip", "dkg*", "BecauseWe*")
_COMMON = (
    *[""] * 4,
    *["7"] * 3,
    "m",
    "m",
    "m7",
    "m7",
    "maj7",
    "Maj7",
    "6",
    "dim",
    "9",
    "m7b5",
    "sus4",
    "+",
    "dim7",
    "m6",
)
_KINDS = [kind for kind in SPELLINGS if set(kind) <= set(ALPHABET)]  # capitals, as in MIN7, are read as small letters
_EXTRAS = (
    *("b5", "#5", "b9", "b9", "#9", "#11", "b13", "sus", "sus4"),
    *("add9", "add2", "add4", "/9", "-5", "+5", "-9", "no3"),
)
# What else stands where chord symbols do.
_SIGNS = ("E047", "E048", "E4C0", "E566", "E520", "E522", "E52D", "E567", "E650", "E4A0", "E511", "E0A4", "E240")
_WORDS = (
    *(*TERMS, "D.C.", "D.S.", "al", "Chorus", "Verse", "Bridge", "Intro"),
    *("Solo", "Bass", "End", "Fast", "Gently", "N.C."),
)
_CHORDS = 0.83  # their share of all that is set
_CAPITALS = 0.68  # their height, in ems


@cache
def _fonts() -> list[Font]:
    hands = [font for pattern in _HANDS for font in installed(pattern)[:4]]
    return [*text_fonts(TextStyle.ROMAN), *text_fonts(TextStyle.BOLD), *text_fonts(TextStyle.ITALIC)[::4], *hands]


class _Setter:
    """Sets symbols in one style, in ems."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.font = rng, _fonts()[rng.integers(len(_fonts()))]
        self.raised, self.small_caps, self.signs = rng.random(3) < (0.5, 0.12, 0.85)
        if self._height("m") > 0.88 * self._height("M"):  # a face with capitals only
            self.small_caps = self.signs = True
        # The size of small letters, and the size and height of raised figures.
        self.minor = min(1, rng.uniform(0.65, 1.4))
        self.figure, self.rise = rng.uniform(0.58, 0.9), rng.uniform(0.2, 0.45)
        self.tracking = rng.uniform(-0.03, 0.06)
        self.shapes: list[Outline] = []
        self.x = 0.0

    def _height(self, letter: str) -> float:
        return float(np.ptp(np.concatenate(self.font.letter(letter)[0])[:, 1]))

    def _pick(self, options: Sequence[str]) -> str:
        return options[int(self.rng.integers(len(options)))]

    def _pitch(self) -> str:
        return self._pick(list("ABCDEFG")) + self._pick(["", "", "", "b", "b", "#"])

    def symbol(self) -> str:
        root, kind = self._pitch(), self._pick(_COMMON if self.rng.random() < 0.6 else _KINDS)
        extras = "".join(self._pick(_EXTRAS) for _ in range(self.rng.choice([0, 0, 0, 0, 1, 1, 2]))) if kind else ""
        bass = "/" + self._pitch() if self.rng.random() < 0.15 else ""
        self._letter(root[0], 1, 0)
        size, rise = (self.rng.uniform(0.7, 1), self.rng.uniform(0, 0.4)) if self.rng.random() < 0.6 else (1, 0)
        self._letters(root[1:], size, rise)
        for letter in kind + (f"({extras})" if extras and self.rng.random() < 0.35 else extras):
            self._suffix(letter, o_is_a_sign="no" not in extras)
        self._letters(bass, self.rng.uniform(0.8, 1.05), -self.rng.choice([0, 0, 0.15, 0.3]))
        return root + kind + extras + bass

    def _suffix(self, letter: str, o_is_a_sign: bool) -> None:
        if letter == "o" and o_is_a_sign and self.rng.random() < 0.85:
            self._letter("o", 0.7, 0.38)
        elif self.raised and (not letter.isalpha() or letter in "bø"):
            self._letter(letter, self.figure, self.rise)
        elif self.small_caps and letter.islower() and letter not in "bø":
            self._letter(letter.upper(), 0.68, 0)
        else:
            self._letter(letter, self.minor, 0)

    def other(self) -> str:
        """A sign, a word or a number, none of which is to be read."""
        chance = self.rng.random()
        if chance < 0.2:
            self._shape(self._variant(self._pick(_SIGNS)), self.rng.uniform(0.5, 1.2), self.rng.uniform(0.5, 1.2), 0)
        else:
            word = (
                self._pick(_WORDS)
                if chance < 0.7
                else str(self.rng.integers(10 ** self.rng.integers(1, 4))) + self._pick(["", "."])
            )
            self.signs = False
            self._letters(word.capitalize() if self.rng.random() < 0.5 and word.islower() else word, 1, 0)
        return "?"

    def _variant(self, code: str) -> Outline:
        return variants(code)[self.rng.integers(len(variants(code)))]

    def _letters(self, text: str, size: float, rise: float) -> None:
        for letter in text:
            self._letter(letter, size, rise)

    def _letter(self, letter: str, size: float, rise: float) -> None:
        u = self.rng.uniform
        outline, advance = self.font.letter(letter)
        if letter in "#b" and self.signs:
            self._shape(
                self._variant("E262" if letter == "#" else "E260"),
                size * u(0.25, 0.5),
                size * u(0.55, 0.95),
                rise - u(0, 0.1),
            )
        elif letter == "^":
            triangle = np.array([(0, 1), (0.5, 0), (1, 1)])
            self._shape([triangle, (triangle - (0.5, 0.66)) * u(0.5, 0.75) + (0.5, 0.66)], 0.6 * size, 0.6 * size, rise)
        else:
            if not outline:
                outline, advance = text_fonts(TextStyle.ROMAN)[0].letter(letter)
            size *= _CAPITALS / self._height("E")
            self.shapes.append([contour * size + (self.x, -rise) for contour in outline])
            self.x += advance * size + self.tracking

    def _shape(self, unit: Outline, width: float, height: float, rise: float) -> None:
        self.shapes.append([contour * (width, height) + (self.x + 0.04, -height - rise) for contour in unit])
        self.x += width + 0.08 + self.tracking


def _strip(rng: np.random.Generator) -> tuple[np.ndarray, str]:
    em = HEIGHT / BAND / 0.55 * np.exp(rng.normal(0.08, 0.14))  # pixels
    stretch, margin, setter, words = rng.uniform(0.72, 1.12), rng.uniform(3, 14), _Setter(rng), []
    for _ in range(rng.choice([1, 1, 2, 3])):
        count = len(setter.shapes)
        word = setter.symbol() if rng.random() < _CHORDS else setter.other()
        if setter.x * em * stretch + margin > _WIDTH:
            del setter.shapes[count:]
            break
        words.append(word)
        setter.x += rng.uniform(0.12, 0.9)
    matrix = em * np.array([(stretch, rng.normal(0, 0.012)), (rng.normal(0, 0.07), 1)])
    canvas = _ink(setter.shapes, matrix, (margin, HEIGHT / 2 + 0.3 * em + rng.normal(0, 2.0)), rng)
    for _ in range(rng.choice([0, 0, 1, 2])):
        _intrude(canvas, rng)
    return canvas, " ".join(words)


def _ink(
    shapes: list[Outline], matrix: np.ndarray, origin: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    canvas = np.zeros((HEIGHT * SUPERSAMPLE, _WIDTH * SUPERSAMPLE), np.uint8)
    waves, sway, bolder = rng.normal(0, 6, (2, 2)), rng.uniform(0, 0.035), rng.choice([0, 0, 0, 2, 3, 4])
    for shape in filter(None, shapes):
        swayed = [contour + sway * np.sin(contour @ waves) for contour in shape]
        contours = [((contour @ matrix + origin) * SUPERSAMPLE).astype(np.int32) for contour in swayed]
        cv2.fillPoly(canvas, contours, 255)
        if bolder:
            cv2.polylines(canvas, contours, True, 255, int(bolder))
    return canvas


def _intrude(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """A stem, beam or bracket reaches into the strip."""
    height, width = canvas.shape
    x, y = int(rng.integers(width)), int(height * rng.choice([rng.uniform(0.75, 1), rng.uniform(0, 0.1)]))
    if rng.random() < 0.5:
        end = x, height * (y > height / 2)
    else:
        end = x + int(rng.integers(-300, 300)), y + int(rng.integers(-9, 9))
    cv2.line(canvas, (x, y), end, 255, int(rng.integers(2, 8)))


def random_strips(count: int, rng: np.random.Generator) -> tuple[np.ndarray, list[str]]:
    canvases, texts = zip(*(_strip(rng) for _ in range(count)), strict=True)
    worn = [degrade(np.vstack(canvases[i : i + 4]), rng) for i in range(0, count, 4)]
    strips = np.concatenate(worn).reshape(count, HEIGHT, _WIDTH)
    return (strips / strips.max((1, 2), keepdims=True).clip(0.3)).astype(np.float32), list(texts)
