"""Cut a line of text from the original image, which is sharper than the detector's, and read it."""

import re
from collections.abc import Sequence
from copy import copy
from difflib import SequenceMatcher
from typing import NamedTuple

import cv2
import numpy as np

from notula.reader.geometry import Area
from notula.reader.recognise.files.document import UNKNOWN
from notula.reader.recognise.normalise import UprightImage
from notula.reader.recognise.text.characters import LATIN, Character, Script, alphabet_of, composed, likeliest, run
from notula.reader.recognise.text.lines import TextLine, TextPatch

_FINEST_SPACE = 14  # pixels; warping does not average, so a finer scan is first brought near this size
_WIDEST_GAP = 1.6  # in heights of the line; wider blanks are cut down before reading, since time goes by width
_SQUEEZE = 0.9
_WIDEST_STRIP = 8000  # pixels; twice a line of small print across a large page
_PAPER_REACH = 31  # pixels along a strip, over which the paper's brightness is taken
_INKED_SHARE = 0.02  # of a strip, at least
_CLOSE_WORDS = 25  # by how much a blank is likelier in lyrics, whose words can stand closer than they do in prose
_WHOLE_FRAMES = 8  # pixels; a strip's width is a multiple of this
_SAME_LETTER = 0.5  # in heights of the line, between a letter's place in a PDF and where it is recognised
_PLAINLY_LATIN = 0.08  # by how much surer a line must be in Latin letters, on a page in another script
_UNNAMED_ACCENT = 8  # by how much an accented letter is likelier, in a word with a letter that its PDF does not name
_STRAY_MARKS, _STRAY_IN_LYRICS = set(":.'`_|{}[]<>^~*/\\"), 0.03  # what hyphens and slurs are read as in other scripts
_BEFORE_THE_LINE = 0.1  # staff spaces
# The accents of older Greek, and Cyrillic letters that no Slavic language has. They are believed only if clear.
_RARE_LETTERS, _RARE = re.compile("[\u1f00-\u1fff\u0492-\u04ff]"), 0.05
_SURE_LINE = 0.97
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff][\u0590-\u06ff ]*(?<! )")
_FEWEST_TO_STRAIGHTEN, _FEWEST_TO_BEND = 4, 8  # patches in a line


def in_reading_order(text: str) -> str:
    """From the order on the page, which for Hebrew and Arabic is the reverse."""
    return _RIGHT_TO_LEFT.sub(lambda match: match[0][::-1], text)


class ReadText(NamedTuple):
    characters: Sequence[Character]
    script: Script = LATIN  # that it was recognised in

    @property
    def text(self) -> str:
        return in_reading_order(" ".join("".join(character.text for character in self.characters).split()))

    @property
    def probability(self) -> float:
        return float(np.mean([c.probability for c in self.characters if c.text != " "] or [0]))

    def nearest(self, x: float, height: float) -> Character | None:
        """The letter at this place in a line of this height."""
        near = (own for own in self.characters if own.text.isalpha() and abs(own.x - x) < _SAME_LETTER * height)
        return min(near, key=lambda own: abs(own.x - x), default=None)


class Strip(NamedTuple):
    ink: np.ndarray
    xs: np.ndarray  # where each of its columns lies on the page


class Frames(NamedTuple):
    """What a network makes of a strip."""

    chances: np.ndarray  # for each frame, of each character of the alphabet; the first is none
    xs: np.ndarray
    alphabet: list[str]


class TextReader:
    def __init__(self, pixels: np.ndarray, image: UprightImage) -> None:
        self.image = image
        to_original = image.transform.matrix
        shrink = max(1, int(np.hypot(*to_original[0, :2]) / _FINEST_SPACE))
        self._pixels = cv2.resize(pixels, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        self._to_pixels = to_original / shrink
        centre = np.array([*pixels.shape[::-1], 2]) / 2
        self.middle_of_the_paper = float(cv2.invertAffineTransform(to_original)[0] @ centre)  # its x
        self.script = LATIN
        self.recognised: dict[TextLine, ReadText] = {}  # all that has had to be read from pixels
        self._own_words: dict[TextPatch, list[Character]] = {}  # each with its unnamed letters filled in
        self._lines: dict[tuple[TextPatch, ...], TextLine] = {}  # so that like lines are recognised once

    def in_script(self, script: Script) -> "TextReader":
        other = copy(self)
        other.script, other.recognised = script, {}
        return other

    def read(self, line: TextLine) -> ReadText:
        """A PDF's own words are taken as they are, and the rest is recognised."""
        unknown = [patch for patch in line.patches if not patch.characters]
        if len(unknown) == len(line.patches):
            return self._in_the_pages_script(line)
        own = [patch for patch in line.patches if patch.characters]
        self._own_words |= {patch: self._filled_in(patch) for patch in own if patch not in self._own_words}
        words = [self._own_words[patch] for patch in own]
        words += [list(self._in_the_pages_script(TextLine([patch])).characters) for patch in unknown]
        characters: list[Character] = []
        for word in sorted(filter(None, words), key=lambda word: word[0].x):
            characters += [*word, Character(" ", word[-1].x, 1.0)]
        return ReadText(characters)

    def _in_the_pages_script(self, line: TextLine) -> ReadText:
        """Tempo words are in Latin letters in any country."""
        line = self._lines.setdefault(tuple(line.patches), line)
        if line not in self.recognised:
            read = self.recognise(line, self.script)
            if self.script != LATIN and read.probability < _SURE_LINE:
                latin = self.recognise(line, LATIN)
                as_many = LATIN.count(latin.text) >= self.script.count(read.text)
                read = latin if as_many and latin.probability > read.probability + _PLAINLY_LATIN else read
            self.recognised[line] = read
        return self.recognised[line]

    def _filled_in(self, word: TextPatch) -> list[Character]:
        """With the letters that its PDF does not name recognised, and such signs left out."""
        if UNKNOWN not in word.own_text or not LATIN.count(word.own_text):
            return [own for own in word.characters if own.text != UNKNOWN]
        chances, xs, alphabet = self.chances(TextLine([word]), LATIN)
        chances[:, [not letter.isascii() and letter.isalpha() for letter in alphabet]] *= _UNNAMED_ACCENT
        seen = [own for own in likeliest(chances, xs, alphabet) if own.text != " "]
        changes = SequenceMatcher(None, word.own_text, "".join(own.text for own in seen)).get_opcodes()
        characters: list[Character] = []
        for _, start, stop, seen_start, seen_stop in changes:
            letters = [own for own in seen[seen_start:seen_stop] if own.text.isalpha()]
            accented = ReadText([own for own in letters if not own.text.isascii()] or letters)
            for own in word.characters[start:stop]:
                if own.text != UNKNOWN:
                    characters.append(own)
                elif stop - start == 1 and accented.characters == letters:  # perhaps a ligature
                    characters += letters
                elif letter := accented.nearest(own.x, word.height):
                    characters.append(letter)
        return characters

    def recognise_word(self, word: TextPatch) -> ReadText:
        return self.recognise(TextLine([word]), LATIN)

    def recognise(self, line: TextLine, script: Script) -> ReadText:
        chances, xs, alphabet = self.chances(line, script)
        if line.role == "lyric" and script == LATIN:
            chances[chances.argmax(1) == 0, alphabet.index(" ")] *= _CLOSE_WORDS
        elif line.role == "lyric" or script.is_square:
            chances[:, [letter in _STRAY_MARKS for letter in alphabet]] *= _STRAY_IN_LYRICS
        if script != LATIN:
            chances[:, [bool(_RARE_LETTERS.match(letter)) for letter in alphabet]] *= _RARE
        characters = composed(likeliest(chances, xs, alphabet))
        if script != LATIN:  # Tesseract's networks may see something in the paper at either end
            characters = [own for own in characters if own.x > line.left - _BEFORE_THE_LINE and own.text not in "{|}"]
            characters = [own for own in characters if own.x < line.right or own.probability > _SURE_LINE]
        return ReadText(characters, script)

    def chances(self, line: TextLine, script: Script) -> Frames:
        network, (columns, alphabet) = script.network, alphabet_of(script)
        strip = self.strip(line, network.height, network.band)
        chances = run(network, strip.ink)[:, columns]
        return Frames(chances, strip.xs[network.frame // 2 :: network.frame][: len(chances)], alphabet)

    def strip(self, line: TextLine, height: int, band: float) -> Strip:
        """A line's ink, `height` pixels for `band` times its own height."""
        step = band * line.height / height
        xs = _columns(line, step / _SQUEEZE)
        ys = _path(line, xs) + (np.arange(height)[:, None] - height / 2) * step
        ink = self._ink_at(xs, ys)
        padding = 0, max(-len(xs) % _WHOLE_FRAMES, height - len(xs))  # to whole frames, and a square at least
        return Strip(np.pad(ink, ((0, 0), padding)), np.pad(xs, padding, "edge"))

    def ink_of(self, area: Area, pixels_a_space: int, inked: float = _INKED_SHARE) -> np.ndarray:
        xs = area.left + np.arange(round(area.width * pixels_a_space)) / pixels_a_space
        ys = area.top + np.arange(round(area.height * pixels_a_space)) / pixels_a_space
        return self._ink_at(xs, ys[:, None], inked)

    def _ink_at(self, xs: np.ndarray, ys: np.ndarray, inked: float = _INKED_SHARE) -> np.ndarray:
        map_x, map_y = ((a * xs + b * ys + c - 0.5).astype(np.float32) for a, b, c in self._to_pixels)
        grey = cv2.remap(self._pixels, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return _ink(255 - grey if self.image.inverted else grey, inked)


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


def _ink(grey: np.ndarray, inked: float) -> np.ndarray:
    """From 0 for the paper to 1 for the letters, which cover at least the share `inked`."""
    brightest = cv2.dilate(grey.max(0, keepdims=True), np.ones((1, _PAPER_REACH)))
    paper = cv2.blur(brightest, (_PAPER_REACH, 1))
    ink = 1 - grey / np.maximum(paper, 1).astype(np.float32)
    black = max(float(np.quantile(ink, 1 - inked)), 0.1)
    return np.asarray(np.clip(ink / black, 0, 1))
