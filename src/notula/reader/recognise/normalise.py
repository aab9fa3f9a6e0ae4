"""Turn a page upright, bring its staves to the detector's size, and even out the light."""

from dataclasses import dataclass

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.geometry import Transform
from notula.reader.recognise.staff_estimate import StaffEstimate

_SLIGHT_TILT = np.radians(1.4)  # the detector copes with this much, and turning by less would only blur
_INKED = 0.2  # the darkness, after a blur, of what the image is cropped to
_MARGIN = 32  # pixels around that
_BLOCK = 16  # the detector wants sides that are multiples of this
_DARKEST_PAPER = 16  # grey level
_FAINTEST_INK = 0.1
_BLACK_PERCENTILE = 92  # of the inked pixels: the darkness of a notehead
_THUMBNAIL_SIDE = 260  # pixels
_THUMBNAIL_QUALITY = 60


@dataclass
class UprightImage:
    """A page as the detector sees it."""

    ink: np.ndarray  # 0 is paper, 1 is ink
    to_original: np.ndarray  # 2x3, from this image's pixels
    inverted: bool  # the original is white on black

    @property
    def transform(self) -> Transform:
        """From staff spaces."""
        return Transform(*(self.to_original * (SPACE, SPACE, 1)).ravel().tolist())

    def thumbnail(self) -> bytes:
        halved = self.ink[::2, ::2]
        zoom = min(1.0, _THUMBNAIL_SIDE / max(self.ink.shape) * 2)
        small = cv2.resize(halved, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        grey = (255 - 255 * small).astype(np.uint8)
        return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, _THUMBNAIL_QUALITY])[1].tobytes()

    def upside_down(self) -> "UprightImage":
        height, width = self.ink.shape
        half_turn = np.array([(-1, 0, width), (0, -1, height), (0, 0, 1)])
        return UprightImage(self.ink[::-1, ::-1].copy(), self.to_original @ half_turn, self.inverted)


def normalise(page: np.ndarray, staves: StaffEstimate) -> UprightImage:
    zoom = SPACE / staves.space
    original_size = np.array(page.shape[::-1])
    size = np.maximum(np.round(original_size * zoom).astype(int), 8)
    image = cv2.resize(page, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    ink = even_light(255 - image if staves.inverted else image)
    ink, forward = _turn_and_crop(ink, staves.angle)
    to_original = cv2.invertAffineTransform(forward) * (original_size / size)[:, None]
    return UprightImage(ink, to_original, staves.inverted)


def _turn_and_crop(ink: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The inked part of the image with its staves level, and the matrix that leads there."""
    right_angle = round(angle / (np.pi / 2)) * np.pi / 2
    tilted = abs(angle - right_angle) > _SLIGHT_TILT
    angle = angle if tilted else right_angle
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])

    left, top, width, height = cv2.boundingRect((cv2.blur(ink, (5, 5)) > _INKED).view(np.uint8))
    corners = np.array([(x, y) for x in (left, left + width) for y in (top, top + height)]) @ turn.T
    forward = np.column_stack([turn, np.round(_MARGIN - corners.min(0))])
    size = np.ceil((np.ptp(corners, axis=0) + 2 * _MARGIN) / _BLOCK).astype(int) * _BLOCK
    turned = cv2.warpAffine(ink, forward, size.tolist(), flags=cv2.INTER_CUBIC if tilted else cv2.INTER_NEAREST)
    return turned.clip(0, 1, out=turned), forward


def even_light(image: np.ndarray) -> np.ndarray:
    """Divide by the paper's brightness, then stretch so that noteheads are black."""
    ink = np.divide(image, _paper(image), dtype=np.float32)
    np.subtract(1, ink, out=ink)
    sample = ink[::3, ::3]
    white = max(0.0, float(np.median(sample)))
    inked = sample[sample > white + _FAINTEST_INK]
    black = float(np.percentile(inked, _BLACK_PERCENTILE)) if inked.size else 1.0
    ink -= white
    ink /= max(black - white, _FAINTEST_INK)
    return ink.clip(0, 1, out=ink)


def _paper(image: np.ndarray) -> np.ndarray:
    """The image without its ink: everything narrower than about four staff spaces is filled in."""
    small = cv2.resize(cv2.dilate(cv2.blur(image, (3, 3)), np.ones((3, 3))), None, fx=0.25, fy=0.25)
    filled = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11))), (5, 5))
    return cv2.resize(np.maximum(filled, _DARKEST_PAPER), image.shape[::-1])
