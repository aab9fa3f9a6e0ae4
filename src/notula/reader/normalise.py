"""Stage 2: turn a page upright, bring its staves to the detector's size, and even out the light."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE

_PROBES = 160  # lines of pixels searched for staves
_STRIP = 2.5  # an image this many times as wide as it is high holds a staff or two
_SMALLEST_SPACE = 4.0
_SMALLEST_LONE_SPACE = 3.2
_FEWEST_CROSSINGS = 8
_THUMBNAIL = 260
_MARGIN = 32
_BLOCK = 16  # the detector wants sides that are multiples of this
MOST_AREA = 400_000  # square staff spaces; an A4 page has about 25,000


@dataclass
class Staffing:
    """What a quick look says about a page's staves."""

    space: float  # in the original's pixels
    angle: float  # of the staff lines, in radians
    inverted: bool  # white on black
    crossings: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # points on middle lines: along, across


@dataclass
class Canvas:
    ink: np.ndarray  # 0 is paper, 1 is ink
    to_original: np.ndarray  # 2x3, from this image's pixels
    inverted: bool

    def thumbnail(self) -> bytes:
        zoom = min(1.0, _THUMBNAIL / max(self.ink.shape) * 2)
        small = cv2.resize(self.ink[::2, ::2], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".jpg", (255 - 255 * small).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()

    def turned(self) -> "Canvas":
        height, width = self.ink.shape
        half_turn = np.array([(-1, 0, width), (0, -1, height), (0, 0, 1)])
        return Canvas(self.ink[::-1, ::-1].copy(), self.to_original @ half_turn, self.inverted)


def find_staffing(page: np.ndarray, *, upright: bool = False) -> Staffing | None:
    """Look along a few columns and rows for five evenly spaced lines; if `upright`, only for level, dark ones."""
    best, found = 0.0, None
    for sideways, image in enumerate([page] if upright else [page, page.T]):
        columns, probes = _probes(image)
        smallest = _SMALLEST_LONE_SPACE if _is_strip(image) else _SMALLEST_SPACE
        contrast = probes - cv2.blur(probes, (max(21, max(page.shape) // 100) | 1, 1))
        threshold = max(2.0, 0.12 * float(np.percentile(abs(contrast[::4]), 98)))
        # In a small image the paper beside each line passes for a light line, so there the paper's shade decides.
        lone = _is_strip(page) or _is_strip(page.T)
        for inverted in [False] if upright else [bool(page.mean() > np.median(page))] if lone else [False, True]:
            probe, y, spaces = _crossings(contrast > threshold if inverted else contrast < -threshold, smallest)
            if len(spaces) < _FEWEST_CROSSINGS:
                continue
            usual = abs(np.log(spaces / _mode(spaces))) < 0.12
            points = np.column_stack([columns[probe[usual]], y[usual]])
            angle, votes = _slant(points[:, 0], points[:, 1], float(spaces[usual].mean()))
            if votes > best and usual.sum() >= _FEWEST_CROSSINGS:
                space = float(spaces[usual].mean() * np.cos(angle))
                best, found = votes, Staffing(space, np.pi / 2 - angle if sideways else angle, inverted, points)
    return found


def _is_strip(image: np.ndarray) -> bool:
    return image.shape[1] > _STRIP * image.shape[0]


def _probes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = image.shape[1]
    # Probes too close together would let five evenly spaced stems outvote a lone staff.
    columns = np.linspace(0, width - 1, min(_PROBES, width // 4 + 1)).astype(int)
    probes = image[:, columns].T
    if _is_strip(image):
        # A lone staff may have no clear column. Over a long stretch, notes drop out and faint lines add up.
        stretch, some = width // 12 | 1, columns[::2]
        for lines in cv2.dilate(image, np.ones((1, stretch), np.uint8)), cv2.blur(image, (stretch, 1)):
            own = lines[:, some].T.astype(np.float32)
            own = 255 - (own.max(1, keepdims=True) - own) * 255 / np.maximum(np.ptp(own, axis=1, keepdims=True), 32)
            columns, probes = np.r_[columns, some], np.r_[probes, own]
    return columns, np.ascontiguousarray(probes, np.float32)


def _crossings(dark: np.ndarray, smallest: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The probe, middle and spacing of each run of exactly five thin lines."""
    probes, edges = np.nonzero(np.diff(dark, axis=1, prepend=False, append=False))
    probes, centres, widths = probes[::2], (edges[::2] + edges[1::2]) / 2, edges[1::2] - edges[::2]
    if len(centres) < 7:
        return np.empty(0, int), np.empty(0), np.empty(0)
    gaps = np.lib.stride_tricks.sliding_window_view(np.diff(centres, prepend=-1e6, append=-1e6), 6)
    spaces = gaps[:, 1:5].mean(1)
    even = abs(gaps - spaces[:, None]) <= np.maximum(0.8, 0.12 * spaces[:, None])
    thin = np.lib.stride_tricks.sliding_window_view(widths, 5).mean(1) < 0.5 * spaces
    hits = np.flatnonzero(even[:, 1:5].all(1) & ~even[:, 0] & ~even[:, 5] & thin & (spaces >= smallest))
    return probes[hits], centres[hits + 2], spaces[hits]


def _mode(spaces: np.ndarray) -> float:
    logs = np.sort(np.log(spaces))
    neighbours = np.searchsorted(logs, logs + 0.06) - np.searchsorted(logs, logs - 0.06)
    return float(np.exp(logs[np.argmax(neighbours * np.exp(logs))]))


def _slant(x: np.ndarray, y: np.ndarray, space: float) -> tuple[float, float]:
    """The angle at which the crossings line up best, and how well they do."""
    angles = np.radians(np.arange(-20, 20.1, 0.25))
    rows = ((y - np.outer(np.tan(angles), x)) / space).astype(int)
    votes = np.array([(np.convolve(np.bincount(row - row.min()), [1, 1]) ** 2).sum() for row in rows])
    return float(angles[votes >= votes.max()].mean()), float(votes.max() - 2 * len(x))


def normalise(page: np.ndarray, staffing: Staffing) -> Canvas:
    zoom = SPACE / staffing.space
    size = np.maximum(np.round(np.array(page.shape[::-1]) * zoom).astype(int), 8)
    image = cv2.resize(page, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    ink = even_light(255 - image if staffing.inverted else image)

    # The detector copes with a slight tilt, and turning by a small angle would only blur.
    quarters = round(staffing.angle / (np.pi / 2)) * np.pi / 2
    angle = staffing.angle if abs(staffing.angle - quarters) > np.radians(1.4) else quarters
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    left, top, width, height = cv2.boundingRect((cv2.blur(ink, (5, 5)) > 0.2).astype(np.uint8))
    corners = np.array([(left + i * width, top + j * height) for i in (0, 1) for j in (0, 1)]) @ turn.T
    shift = np.round(_MARGIN - corners.min(0))
    shape = np.ceil((np.ptp(corners, axis=0) + 2 * _MARGIN) / _BLOCK).astype(int) * _BLOCK
    forward = np.column_stack([turn, shift])
    flags = cv2.INTER_NEAREST if angle == quarters else cv2.INTER_CUBIC
    ink = cv2.warpAffine(ink, forward, shape.tolist(), flags=flags).clip(0, 1)
    return Canvas(
        ink, cv2.invertAffineTransform(forward) * (np.array(page.shape[::-1]) / size)[:, None], staffing.inverted
    )


def even_light(image: np.ndarray) -> np.ndarray:
    """Divide by the paper's brightness, then stretch so that noteheads are black."""
    small = cv2.resize(cv2.dilate(cv2.blur(image, (3, 3)), np.ones((3, 3))), None, fx=0.25, fy=0.25)
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11))), (5, 5))
    paper = cv2.resize(np.maximum(paper, 16), image.shape[::-1])
    ink = 1 - np.divide(image, paper, dtype=np.float32)
    sample = ink[::3, ::3]
    floor = max(0.0, float(np.median(sample)))
    marked = sample[sample > floor + 0.1]
    black = float(np.percentile(marked, 92)) if marked.size else 1.0
    ink -= floor
    ink /= max(black - floor, 0.1)
    return ink.clip(0, 1, out=ink)
