"""Draw a window of a sheet, with every shape and weight chosen at random."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

from notula.training.synthesis.drawing.manners import COMPACT, PLAIN, Manner
from notula.training.synthesis.drawing.outlines import Outline
from notula.training.synthesis.drawing.typefaces import BLANK, line_of_text, own_variants, variants
from notula.training.synthesis.sheet import LineKind, Sheet, TextStyle
from notula.training.synthesis.smufl import HEADS

SUPERSAMPLE = 3
_SHIFT = 4  # fractional bits in OpenCV's coordinates
# The share of pages on which a pen's lines are faint. They break up later, when the ink is thresholded.
_FAINT_SHARES = {LineKind.STAFF: 0.3, LineKind.STEM: 0.12, LineKind.BAR: 0.08, LineKind.THIN: 0.15}
_WHOLE_HEAD, _HALF_HEAD = "E0A2", "E0A3"
_T = np.linspace(0, 1, 25)[:, None]
_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


@dataclass
class View:
    """Maps staff spaces on a sheet to pixels in an image."""

    matrix: np.ndarray
    offset: np.ndarray
    width: int
    height: int

    @classmethod
    def whole(cls, sheet: Sheet, space: float, margin: float = 8.0) -> "View":
        corners = np.concatenate([sheet.glyphs[:, :4], sheet.strokes[:, :4], text_extents(sheet)]).reshape(-1, 2)
        corners = corners if len(corners) else sheet.points  # a handwritten page has labels, and no shapes
        width, height = (np.ptp(corners, axis=0) + 2 * margin) * space
        return cls(np.eye(2) * space, (margin - corners.min(0)) * space, int(width), int(height))

    @property
    def space(self) -> float:
        return float(np.hypot(*self.matrix[1]))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix + self.offset

    def touches(self, shapes: np.ndarray, margin: float = 1.5) -> np.ndarray:
        """Which rows of points (x, y, x, y, ...) come near the image."""
        frame = np.array([(0, 0), (self.width, 0), (0, self.height), (self.width, self.height)])
        corners = (frame - self.offset) @ np.linalg.inv(self.matrix)
        points = shapes.reshape(len(shapes), shapes.shape[1] // 2, 2)
        return ((points.max(1) > corners.min(0) - margin) & (points.min(1) < corners.max(0) + margin)).all(1)


def text_extents(sheet: Sheet) -> np.ndarray:
    left, base, width, size = sheet.text_boxes[:, :4].T
    return np.column_stack([left, base - size, left + width, base])


def curve_points(curves: np.ndarray) -> np.ndarray:
    return _BEZIER @ curves[:, :8].reshape(-1, 4, 2)


def draw(sheet: Sheet, view: View, rng: np.random.Generator, wear: float = 1.0, manner: Manner = PLAIN) -> np.ndarray:
    """Ink from 0 to 255, at `SUPERSAMPLE` times the view's size. `wear` scales all irregularity."""
    painter = _Painter(view, rng, wear, manner)
    near = view.touches(sheet.glyphs[:, :4])
    painter.strokes(sheet.strokes[view.touches(sheet.strokes[:, :4])])
    painter.blanks(sheet.glyphs[near & (sheet.glyph_names == BLANK)])
    painter.curves(sheet.curves[view.touches(sheet.curves[:, :8])])
    painter.beams(sheet.beams[view.touches(sheet.beams[:, :4])])
    painter.glyphs(sheet.glyph_names[near], sheet.glyphs[near])
    near = view.touches(text_extents(sheet))
    painter.texts(sheet.texts[near], sheet.text_boxes[near])
    return painter.ink


def _narrowed(glyphs: np.ndarray, factor: float) -> np.ndarray:
    narrow, middles = glyphs.copy(), glyphs[..., [4]]
    narrow[..., [0, 2]] = middles + factor * (glyphs[..., [0, 2]] - middles)
    return narrow


class _Painter:
    """Each method takes rows of the sheet's table of the same name."""

    def __init__(self, view: View, rng: np.random.Generator, wear: float, manner: Manner) -> None:
        self.view, self.rng, self.wear, self.manner = view, rng, wear, manner
        self.ink = np.zeros((view.height * SUPERSAMPLE, view.width * SUPERSAMPLE), np.uint8)
        self.unsteadiness = rng.uniform(0.01, 0.12)  # of the hand that set each punch
        # OpenCV fills the pixels on a polygon's edge too, so every shape comes out this much wider.
        self.fringe = 1 / (view.space * SUPERSAMPLE)

    def _vary(self, low: float, high: float) -> float:
        """A factor in this range, or nearer to 1 with less wear."""
        return float(np.exp(self.wear * self.rng.uniform(np.log(low), np.log(high))))

    def _strayed(self, points: np.ndarray, scale: np.ndarray | float = 1.0) -> np.ndarray:
        if not self.manner.wobble:
            return points
        return np.asarray(points + scale * self.rng.normal(0, self.manner.wobble, points.shape))

    def _fixed(self, points: np.ndarray) -> np.ndarray:
        """From staff spaces to OpenCV's coordinates."""
        return ((self.view(points) * SUPERSAMPLE - 0.5) * (1 << _SHIFT)).round().astype(np.int32)

    def _fill(self, contours: list[np.ndarray], level: int = 255) -> None:
        cv2.fillPoly(self.ink, contours, level, cv2.LINE_8, _SHIFT)

    def _quads(self, a: np.ndarray, b: np.ndarray, across: np.ndarray, levels: np.ndarray) -> None:
        quads = self._fixed(np.stack([a - across, b - across, b + across, a + across], 1))
        for i in np.argsort(levels):
            cv2.fillConvexPoly(self.ink, quads[i], int(levels[i]), cv2.LINE_8, _SHIFT)

    def strokes(self, rows: np.ndarray) -> None:
        weights = np.array([self._vary(self.manner.thinnest_lines, 1.8) for _ in LineKind])
        weights[LineKind.LEDGER] = self._vary(0.9, 2.0)
        weights[LineKind.BAR] = self._vary(self.manner.thinnest_lines, self.manner.heaviest_barlines)
        weights[LineKind.THICK] = self._vary(0.75, 1.4)
        if self.manner.lettered:
            weights[[LineKind.STEM, LineKind.BAR, LineKind.LEDGER]] *= self.rng.uniform(1, 1.5, 3)
            weights[LineKind.THIN] *= self.rng.uniform(1, 2.2)  # brackets and boxes are made with the same pen
        levels = np.full(len(LineKind), 255.0)
        for pen, share in _FAINT_SHARES.items():
            if self.rng.random() < share * self.wear:
                levels[pen] = self.rng.uniform(130, 230)
        if self.manner.broken:
            rows = self._broken(rows)
        pens = rows[:, 5].astype(int)
        by_hand = np.isin(pens, (LineKind.STEM, LineKind.BAR, LineKind.LEDGER))[:, None]
        a, b = self._strayed(rows[:, :2], by_hand), self._strayed(rows[:, 2:4], by_hand)
        widths = rows[:, 4] * weights[pens] * np.exp(self.rng.normal(0, 0.1 * self.wear, len(rows)))
        along = (b - a) / np.maximum(np.hypot(*(b - a).T), 1e-6)[:, None]
        across = along[:, ::-1] * (1, -1) * np.maximum(widths - self.fringe, 0)[:, None] / 2
        self._quads(a, b, across, levels[pens])

    def _broken(self, rows: np.ndarray) -> np.ndarray:
        """Staff lines, stems and barlines as short pieces that neither quite meet nor quite line up."""
        gap, stagger = self.rng.uniform(0.05, 0.3), self.rng.uniform(0.005, 0.035)
        whole = ~np.isin(rows[:, 5], (LineKind.STAFF, LineKind.STEM, LineKind.BAR))
        pieces = [rows[whole]]
        for row in rows[~whole]:
            a, b = row[:2], row[2:4]
            length = max(float(np.hypot(*(b - a))), 0.1)
            joints = np.cumsum(self.rng.uniform(0.8, 3.5, int(length) + 1))
            joints = joints[joints < length - 0.3]
            starts, stops = np.r_[0, joints + gap * self.rng.random(len(joints))], np.r_[joints, length]
            aside = self.rng.normal(0, stagger, (len(starts), 2))
            ends = [a + aside + np.outer(distances / length, b - a) for distances in (starts, stops)]
            pieces.append(np.column_stack([*ends, np.tile(row[4:], (len(starts), 1))]))
        rows = np.concatenate(pieces)
        return np.asarray(rows[self.view.touches(rows[:, :4])])

    def blanks(self, rows: np.ndarray) -> None:
        for corners in self._fixed(rows[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)):
            self._fill([corners], 0)

    def beams(self, rows: np.ndarray) -> None:
        # Heavy beams run together, so that only their whole thickness tells how many there are.
        heavy = self.rng.random() < self.manner.heavy_beams * self.wear
        pitch = self._vary(1.0, 1.25) if heavy else self._vary(0.85, 1.2)
        thickness = pitch * self.rng.uniform(1.2, 1.5) if heavy else min(self._vary(0.72, 1.3), 1.22 * pitch)
        moved = np.outer(rows[:, 5] * (pitch - 1), (0, 1))
        across = np.outer(rows[:, 4] * thickness - self.fringe, (0, 0.5))
        a, b = (self._strayed(ends + moved, 0.7) for ends in (rows[:, :2], rows[:, 2:4]))
        self._quads(a, b, across, np.full(len(rows), 255))

    def curves(self, rows: np.ndarray) -> None:
        weight, ends = self._vary(0.5, 1.4), self.rng.uniform(0.2, 0.5)
        for points, thickness in zip(curve_points(rows), rows[:, 8], strict=True):
            widths = thickness * weight * (ends + (1 - ends) * np.sin(np.pi * _T)) - self.fringe
            across = np.maximum(widths, 0) * (0, 0.5)
            self._fill([self._fixed(np.concatenate([points - across, (points + across)[::-1]]))])

    def glyphs(self, names: np.ndarray, rows: np.ndarray) -> None:
        for own in np.unique(names):
            name, places = str(own), rows[names == own][:, None]
            if name == _WHOLE_HEAD and self.rng.random() < self.manner.narrow_whole_notes:
                name, places = _HALF_HEAD, _narrowed(places, self.rng.uniform(0.74, 0.92))
            if shapes := self._shapes(name):
                self._stamp(name, shapes[self.rng.integers(len(shapes))], places)

    def _shapes(self, name: str) -> list[Outline]:
        own = own_variants(name, self.manner.name)
        return own if own and self.rng.random() < self.manner.own_shapes else variants(name)

    def _stamp(self, name: str, shape: Outline, rows: np.ndarray) -> None:
        """Print one punch at all its places."""
        corner, size, anchor = rows[..., :2], rows[..., 2:4] - rows[..., :2], rows[..., 4:]
        placed = (corner + self._warp(shape) * size - anchor) @ self._distortion(name)
        if self.manner.lettered and name != "E000":  # a hand makes no two alike, and nor do the fonts that mimic one
            placed = placed @ (np.eye(2) + self.rng.normal(0, 0.8 * self.manner.wobble, (len(rows), 2, 2)))
        placed += anchor + self.rng.normal(0, self.wear * np.array([0.03, self.unsteadiness]), (len(rows), 1, 2))
        cuts = np.cumsum([0] + [len(contour) for contour in shape]).tolist()
        for points in self._fixed(placed):
            self._fill([points[a:b] for a, b in itertools.pairwise(cuts)])

    def _warp(self, shape: Outline) -> np.ndarray:
        points = np.concatenate(shape)
        waves = np.sin(points @ self.rng.normal(0, 4, (2, 3)) + self.rng.uniform(0, 6.3, 3))
        return points + waves @ self.rng.normal(0, 0.016 * self.wear, (3, 2))

    def _distortion(self, name: str) -> np.ndarray:
        if name == _WHOLE_HEAD:  # a whole note has no stem that it must meet
            width, height, slant = self._vary(0.82, 1.25), self._vary(0.86, 1.2), self.rng.normal(0, 0.1)
        elif name in HEADS or name.startswith(("head:", "lettered:")):
            width, height, slant = self._vary(0.88, 1.13), self._vary(0.8, 1.15), 0.0
            if self.manner.head_size != PLAIN.head_size:
                size = self.rng.uniform(*self.manner.head_size)
                width, height = width * size**0.5, height * size
        elif name in ("E1E7", "disc", "ring"):
            width = height = self._vary(0.75, 1.4) if name == "E1E7" else self._vary(0.88, 1.12)
            slant = 0.0
        elif name in COMPACT and self.manner.compact and self.rng.random() < self.manner.compact:
            width, height, slant = *(self.rng.uniform(*limits) for limits in COMPACT[name]), self.rng.normal(0, 0.08)
        elif name in ("E000", "thin ring"):  # they must fit around other things
            width, height, slant = 1.0, 1.0, 0.0
        else:
            width, height, slant = self._vary(0.8, 1.2), self._vary(0.85, 1.13), self.rng.normal(0, 0.04)
        return np.array([(width, 0), (slant * self.wear, height)])

    def texts(self, texts: np.ndarray, rows: np.ndarray) -> None:
        choice = self.rng.random()
        by_hand = self.manner.lettered and self.rng.random() < self.manner.own_shapes
        for words, (left, base, width, size, face, _) in zip(texts, rows, strict=True):
            outline, advance = line_of_text(str(words), TextStyle.HAND if by_hand else TextStyle(int(face)), choice)
            if outline:
                points = self._fixed(np.concatenate(outline) * (width / advance, size) + (left, base))
                self._fill(np.split(points, np.cumsum([len(contour) for contour in outline[:-1]])))
