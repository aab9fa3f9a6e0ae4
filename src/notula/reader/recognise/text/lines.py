"""Find patches of text on the detector's maps, and join them into lines. Lengths are in staff spaces."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

import cv2
import numpy as np

from notula.reader.geometry import Area
from notula.reader.recognise.detections import CELL, DetectorOutput
from notula.reader.recognise.text.characters import Character

ROLES = ("lyric", "words", "chord_name")
AS_WORDS = np.array([role == "words" for role in ROLES], float)  # the weights of a patch that was not detected

Style = tuple[int, float] | None  # a font and a size, which only a PDF tells

_TEXT = 0.42  # the chance above which a cell is text
_SURE_TEXT = 0.55  # a patch needs one cell as likely as this
_FEWEST_CELLS = 4
_FAINTEST_ROLE = 0.3  # in sure cells; with less, the detector has no opinion
_DIP = 0.35  # in logits; so shallow a dip between two rows of lyrics still divides them
_THINNEST = 0.9
_MOST_OVERLAP = 1.0  # of two patches in one line
_SAME_LINE = 0.7  # of their height, up or down


@dataclass(eq=False)
class TextPatch:
    """A word or a few, by the band from the baseline to a little over the small letters."""

    left: float
    right: float
    y: float
    height: float
    weights: np.ndarray  # how much of it is each of ROLES
    characters: tuple[Character, ...] = ()  # if it is a word of a PDF's own text
    font: int | None = None  # likewise

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def lyric_weight(self) -> float:
        return self.weights[ROLES.index("lyric")]

    @property
    def area(self) -> Area:
        return Area(self.left, self.y - self.height / 2, self.right, self.y + self.height / 2)

    @property
    def style(self) -> Style:
        return None if self.font is None else (self.font, round(self.height, 1))

    @property
    def own_text(self) -> str:
        return "".join(character.text for character in self.characters)

    def is_lyric(self, least_share: float) -> bool:
        return bool(self.lyric_weight > least_share * self.weights.sum())


@dataclass(eq=False)
class TextLine:
    patches: list[TextPatch]  # from left to right

    @property
    def left(self) -> float:
        return self.patches[0].left

    @property
    def right(self) -> float:
        return self.patches[-1].right

    @property
    def width(self) -> float:
        return self.right - self.left

    @cached_property
    def y(self) -> float:
        return float(median([patch.y for patch in self.patches]))

    def y_at(self, x: float) -> float:
        return float(np.interp(x, [patch.left for patch in self.patches], [patch.y for patch in self.patches]))

    @cached_property
    def height(self) -> float:
        heights, widths = [patch.height for patch in self.patches], [patch.width for patch in self.patches]
        return float(np.dot(heights, widths) / sum(widths))

    @property
    def area(self) -> Area:
        return Area.enclosing(patch.area for patch in self.patches)

    @property
    def inked_width(self) -> float:
        return sum(patch.width for patch in self.patches)

    @property
    def weights(self) -> np.ndarray:
        return np.asarray(np.sum([patch.weights for patch in self.patches], axis=0))

    @property
    def is_own_text(self) -> bool:
        return all(patch.characters for patch in self.patches)

    @property
    def role(self) -> str:
        return ROLES[int(self.weights.argmax())] if self.weights.sum() > _FAINTEST_ROLE else "words"


def find_patches(output: DetectorOutput) -> list[TextPatch]:
    """From left to right."""
    logits = np.array([output.maps[role] for role in ROLES])
    chances = _chances(logits)
    text = np.sqrt((chances**2).sum(0))  # a soft sum, since the detector may be sure of text and unsure of its role
    text[_between_verses(output.maps["lyric"])] = 0
    count, labels, boxes, centres = cv2.connectedComponentsWithStats((text > _TEXT).astype(np.uint8), connectivity=4)
    patches = []
    for label in range(1, count):
        left, top, width, height, cells = boxes[label]
        rows, columns = slice(top, top + height), slice(left, left + width)
        own = labels[rows, columns] == label
        if cells >= _FEWEST_CELLS and text[rows, columns][own].max() > _SURE_TEXT:
            weights = (chances[:, rows, columns][:, own] ** 2).sum(1)
            thickness = max(_THINNEST, (np.percentile(own.sum(0), 70) - 1) * CELL)
            y = (centres[label, 1] + 0.5) * CELL
            patches.append(TextPatch(float(left * CELL), float((left + width) * CELL), float(y), thickness, weights))
    return sorted(patches, key=lambda patch: patch.left)


def role_weights(output: DetectorOutput, area: Area) -> np.ndarray:
    """How much of this area the detector takes for each of ROLES."""
    logits = np.array([output.window(role, area) for role in ROLES])
    return np.asarray((_chances(logits) ** 2).sum((1, 2)))


def _chances(logits: np.ndarray) -> np.ndarray:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-20, 20))))


def _between_verses(lyric: np.ndarray) -> np.ndarray:
    above, below = (cv2.dilate(lyric, np.ones((4, 1)), anchor=(0, row)) for row in (3, 0))
    ridges = np.minimum(above, below)
    return np.asarray((lyric < ridges - _DIP) & (ridges > 0))


def join_patches(patches: list[TextPatch], widest_gap: float) -> list[TextLine]:
    """Join patches, given from left to right, that follow one another within this many of their heights."""
    rows: list[list[TextPatch]] = []
    for patch in patches:
        near = [row for row in rows if _follows(row[-1], patch, widest_gap)]
        row = min(near, key=lambda row: abs(row[-1].y - patch.y), default=None)
        if row and abs(row[-1].y - patch.y) < _SAME_LINE * max(patch.height, row[-1].height):
            row.append(patch)
        else:
            rows.append([patch])
    return [TextLine(row) for row in rows]


def _follows(first: TextPatch, second: TextPatch, widest_gap: float) -> bool:
    return -_MOST_OVERLAP < second.left - first.right < widest_gap * max(first.height, second.height)
