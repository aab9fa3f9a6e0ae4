"""Find lines of text on the detector's maps, and cut them from the original image for reading."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.detect import CELL, Findings
from notula.reader.normalise import Canvas
from notula.reader.text.recognise import FRAME, HEIGHT, Character, likeliest, load_recogniser

ROLES = ("lyric", "words", "chord_name")
_WIDEST_GAP = 1.6  # wider blanks are cut down before reading, since time goes by width
_CLOSE_WORDS = 25
_SQUEEZE = 0.9
_BAND = 2.6
_WIDEST_STRIP = 8000  # pixels; twice a line of small print across a large page


@dataclass(eq=False)
class Blob:
    """A word or a few, by the band from the baseline to a little over the small letters."""

    left: float
    right: float
    y: float
    height: float
    weights: np.ndarray  # how much of it is each of ROLES

    @property
    def role(self) -> str:
        return ROLES[int(self.weights.argmax())]


@dataclass
class Line:
    blobs: list[Blob]
    characters: list[Character] = field(default_factory=list)

    @property
    def left(self) -> float:
        return self.blobs[0].left

    @property
    def right(self) -> float:
        return self.blobs[-1].right

    @cached_property
    def y(self) -> float:
        return float(np.median([blob.y for blob in self.blobs]))

    @cached_property
    def height(self) -> float:
        return float(np.average([b.height for b in self.blobs], weights=[b.right - b.left for b in self.blobs]))

    @property
    def role(self) -> str:
        return ROLES[int(np.sum([blob.weights for blob in self.blobs], axis=0).argmax())]

    @property
    def text(self) -> str:
        return " ".join("".join(character.text for character in self.characters).split())

    @property
    def probability(self) -> float:
        return float(np.mean([c.probability for c in self.characters if c.text != " "] or [0]))


def find_blobs(findings: Findings) -> list[Blob]:
    maps = np.array([findings.maps[role] for role in ROLES])
    chances = 1 / (1 + np.exp(-maps.clip(-20, 20)))
    # A soft sum, since the detector may be sure of text and unsure of its role.
    text = np.sqrt((chances**2).sum(0))
    # Verses can be set so close that only a shallow dip lies between them.
    lyric = maps[0]
    above, below = (cv2.dilate(lyric, np.ones((4, 1)), anchor=(0, row)) for row in (3, 0))
    text[(lyric < np.minimum(above, below) - 0.35) & (np.minimum(above, below) > 0)] = 0
    count, labels, boxes, centres = cv2.connectedComponentsWithStats((text > 0.42).astype(np.uint8), connectivity=4)
    blobs = []
    for label in range(1, count):
        left, top, width, height, area = boxes[label]
        window = np.s_[top : top + height, left : left + width]
        own = labels[window] == label
        if area >= 4 and text[window][own].max() > 0.55:
            weights = (chances[(slice(None), *window)][:, own] ** 2).sum(1)
            thickness = max(0.9, (np.percentile(own.sum(0), 70) - 1) * CELL)
            blobs.append(Blob(left * CELL, (left + width) * CELL, (centres[label, 1] + 0.5) * CELL, thickness, weights))
    return sorted(blobs, key=lambda blob: blob.left)


def gather(blobs: list[Blob], gap: float) -> list[Line]:
    """Join blobs, given from left to right, that follow one another within this many of their heights."""
    rows: list[list[Blob]] = []
    for blob in blobs:
        near = [row for row in rows if -1 < blob.left - row[-1].right < gap * max(blob.height, row[-1].height)]
        row = min(near, key=lambda row: abs(row[-1].y - blob.y), default=None)
        if row and abs(row[-1].y - blob.y) < 0.7 * max(blob.height, row[-1].height):
            row.append(blob)
        else:
            rows.append([blob])
    return [Line(row) for row in rows]


class TextReader:
    def __init__(self, pixels: np.ndarray, canvas: Canvas) -> None:
        self.canvas, self.matrix = canvas, canvas.to_original * (SPACE, SPACE, 1)
        # Warping does not average, so a fine scan is first brought near the recogniser's size.
        shrink = max(1, int(np.hypot(*self.matrix[0, :2]) / 14))
        self.pixels = cv2.resize(pixels, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        self.matrix /= shrink

    def read(self, line: Line) -> Line:
        if not line.characters:
            recogniser, (strip, xs) = load_recogniser(), self.strip(line, HEIGHT, _BAND)
            chances = recogniser(strip)
            if line.role == "lyric":  # words under notes can stand closer than they ever do in prose
                chances[chances.argmax(1) == 0, recogniser.alphabet.index(" ")] *= _CLOSE_WORDS
            line.characters = likeliest(chances, xs[FRAME // 2 :: FRAME], recogniser.alphabet)
        return line

    def strip(self, line: Line, height: int, band: float) -> tuple[np.ndarray, np.ndarray]:
        """A line's ink, `height` pixels for `band` times its own height, and the x of each column."""
        step = band * line.height / height
        margin = _WIDEST_GAP / 2 * line.height
        xs = np.arange(line.left - margin, line.right + margin, step / _SQUEEZE)
        xs = xs[np.any([(xs > blob.left - margin) & (xs < blob.right + margin) for blob in line.blobs], axis=0)]
        xs = xs[:_WIDEST_STRIP]
        middles = [(blob.left + blob.right) / 2 for blob in line.blobs]
        ys = np.array([blob.y for blob in line.blobs])
        if len(ys) > 3:  # a line may bend in a photo, but not from word to word
            ys = np.polynomial.Polynomial.fit(middles, ys, 1 + (len(ys) > 7))(np.array(middles))
        grid_y = np.interp(xs, middles, ys) + (np.arange(height)[:, None] - height / 2) * step
        map_x, map_y = ((a * xs + b * grid_y + c - 0.5).astype(np.float32) for a, b, c in self.matrix)
        grey = cv2.remap(self.pixels, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        grey = 255 - grey if self.canvas.inverted else grey
        paper = cv2.blur(cv2.dilate(grey.max(0, keepdims=True), np.ones((1, 31))), (31, 1))
        ink = 1 - grey / np.maximum(paper, 1).astype(np.float32)
        ink = np.clip(ink / max(float(np.percentile(ink, 98)), 0.1), 0, 1)
        padding = 0, max(-len(xs) % FRAME, height - len(xs))
        return np.pad(ink, ((0, 0), padding)), np.pad(xs, padding, "edge")

    def has_upright(self, x: float, y: float, height: float) -> bool:
        """Whether a stroke as tall as a small letter stands here, and is not the end of a stem."""
        left, right, above, top, bottom = (
            max(0, round(v * SPACE)) for v in (x - 0.8, x + 0.8, y - 1.5 * height, y - 0.35 * height, y + 0.35 * height)
        )
        ink = self.canvas.ink[above:bottom, left:right] > 0.3
        return bool(ink.size and (ink[top - above :].all(0) & ~ink.all(0)).any())

    def dashes(self, left: float, right: float, y: float, height: float) -> list[float]:
        """The lengths of the level strokes in a blank between two words."""
        a, b, c, d = (max(0, round(v * SPACE)) for v in (left, right, y - 0.45 * height, y + 0.95 * height))
        window = (self.canvas.ink[c:d, a:b] > 0.25).astype(np.uint8)
        if not window.size:
            return []
        boxes = cv2.connectedComponentsWithStats(window)[2][1:]
        level = (boxes[:, 3] <= 4 + 0.04 * boxes[:, 2]) & (boxes[:, 2] >= np.maximum(4, 1.5 * boxes[:, 3]))
        return list(boxes[level, 2] / SPACE)
