"""Cut a line of text from the original image, which is sharper than the detector's, and read it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from notula.reader.geometry import Area
from notula.reader.recognise.normalise import UprightImage
from notula.reader.recognise.text.characters import FRAME, HEIGHT, Character, likeliest, load_recogniser
from notula.reader.recognise.text.lines import TextLine

_FINEST_SPACE = 14  # pixels; warping does not average, so a finer scan is first brought near this size
_BAND = 2.6  # a strip's height, in heights of its line
_WIDEST_GAP = 1.6  # likewise; wider blanks are cut down before reading, since time goes by width
_SQUEEZE = 0.9
_WIDEST_STRIP = 8000  # pixels; twice a line of small print across a large page
_PAPER_REACH = 31  # pixels along a strip, over which the paper's brightness is taken
_CLOSE_WORDS = 25  # by how much a blank is likelier in lyrics, whose words can stand closer than they do in prose
_FEWEST_TO_STRAIGHTEN, _FEWEST_TO_BEND = 4, 8  # patches in a line


class ReadText(NamedTuple):
    characters: Sequence[Character]

    @property
    def text(self) -> str:
        return " ".join("".join(character.text for character in self.characters).split())

    @property
    def probability(self) -> float:
        return float(np.mean([c.probability for c in self.characters if c.text != " "] or [0]))


class Strip(NamedTuple):
    ink: np.ndarray
    xs: np.ndarray  # where each of its columns lies on the page


class TextReader:
    def __init__(self, pixels: np.ndarray, image: UprightImage) -> None:
        self.image = image
        to_original = image.transform.matrix
        shrink = max(1, int(np.hypot(*to_original[0, :2]) / _FINEST_SPACE))
        self._pixels = cv2.resize(pixels, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        self._to_pixels = to_original / shrink
        self._known: dict[TextLine, ReadText] = {}

    def read(self, line: TextLine) -> ReadText:
        if line not in self._known:
            recogniser, strip = load_recogniser(), self.strip(line, HEIGHT, _BAND)
            chances = recogniser(strip.ink)
            if line.role == "lyric":
                chances[chances.argmax(1) == 0, recogniser.alphabet.index(" ")] *= _CLOSE_WORDS
            self._known[line] = ReadText(likeliest(chances, strip.xs[FRAME // 2 :: FRAME], recogniser.alphabet))
        return self._known[line]

    def strip(self, line: TextLine, height: int, band: float) -> Strip:
        """A line's ink, `height` pixels for `band` times its own height."""
        step = band * line.height / height
        xs = _columns(line, step / _SQUEEZE)
        ys = _path(line, xs) + (np.arange(height)[:, None] - height / 2) * step
        ink = self._ink_at(xs, ys)
        padding = 0, max(-len(xs) % FRAME, height - len(xs))  # to whole frames, and a square at least
        return Strip(np.pad(ink, ((0, 0), padding)), np.pad(xs, padding, "edge"))

    def ink_of(self, area: Area, pixels_a_space: int) -> np.ndarray:
        xs = area.left + np.arange(round(area.width * pixels_a_space)) / pixels_a_space
        ys = area.top + np.arange(round(area.height * pixels_a_space)) / pixels_a_space
        return self._ink_at(xs, ys[:, None])

    def _ink_at(self, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        map_x, map_y = ((a * xs + b * ys + c - 0.5).astype(np.float32) for a, b, c in self._to_pixels)
        grey = cv2.remap(self._pixels, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return _ink(255 - grey if self.image.inverted else grey)


def _columns(line: TextLine, step: float) -> np.ndarray:
    margin = _WIDEST_GAP / 2 * line.height
    xs = np.arange(line.left - margin, line.right + margin, step)
    near_text = np.any([(xs > patch.left - margin) & (xs < patch.right + margin) for patch in line.patches], axis=0)
    return np.asarray(xs[near_text][:_WIDEST_STRIP])


def _path(line: TextLine, xs: np.ndarray) -> np.ndarray:
    """The line's y at each of these places. It may bend in a photo, but not from word to word."""
    centres = [patch.centre for patch in line.patches]
    ys = np.array([patch.y for patch in line.patches])
    if len(ys) >= _FEWEST_TO_STRAIGHTEN:
        degree = 2 if len(ys) >= _FEWEST_TO_BEND else 1
        ys = np.polynomial.Polynomial.fit(centres, ys, degree)(np.array(centres))
    return np.asarray(np.interp(xs, centres, ys))


def _ink(grey: np.ndarray) -> np.ndarray:
    """From 0 for the paper to 1 for the letters."""
    brightest = cv2.dilate(grey.max(0, keepdims=True), np.ones((1, _PAPER_REACH)))
    paper = cv2.blur(brightest, (_PAPER_REACH, 1))
    ink = 1 - grey / np.maximum(paper, 1).astype(np.float32)
    black = max(float(np.percentile(ink, 98)), 0.1)
    return np.asarray(np.clip(ink / black, 0, 1))
