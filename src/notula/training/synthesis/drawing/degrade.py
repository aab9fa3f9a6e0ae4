"""What printing, age, scanners and cameras do to a page, as it looks once the light is evened out."""

from functools import cache

import cv2
import numpy as np

from notula.training.synthesis.drawing.draw import SUPERSAMPLE

# The share of worn pictures that each thing happens to.
_BILEVEL = 0.62 / 0.92  # scanned in black and white; the others are grey
_BLEMISHED, _SWOLLEN, _UNEVENLY_INKED, _FLECKED = 0.3, 0.1, 0.3, 0.12
_PENCILLED, _DARK_EDGED = 0.3, 0.1  # of the blemished ones
_SHOWING_THROUGH, _OUT_OF_FOCUS, _SHARPENED, _COMPRESSED = 0.3, 0.5, 0.3, 0.6  # of the grey ones
_COLOURED = 0.2  # of the clean ones


@cache
def _noise_bank() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((1536, 1536), dtype=np.float32)


def _noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> np.ndarray:
    """Noise with blobs about `grain` pixels wide. Drawing fresh numbers would cost more than all the rest."""
    height, width = (int(side / grain) + 2 for side in shape)
    bank = _noise_bank()
    if max(height, width) >= len(bank):
        bank = np.tile(bank, (height // len(bank) + 1, width // len(bank) + 1))
    top, left = rng.integers(bank.shape[0] - height), rng.integers(bank.shape[1] - width)
    return cv2.resize(bank[top : top + height, left : left + width], shape[::-1], interpolation=cv2.INTER_LINEAR)


def _blur(image: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma * rng.uniform(0.8, 1.25), sigmaY=sigma * rng.uniform(0.8, 1.25))


def _resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_CUBIC)


def degrade(drawn: np.ndarray, rng: np.random.Generator, clean: float = 0.08) -> np.ndarray:
    """From the drawn ink to an image at the view's size, 0 for paper and 1 for ink. `clean` is the share spared."""
    size = drawn.shape[1] // SUPERSAMPLE, drawn.shape[0] // SUPERSAMPLE
    kind = rng.choice(["clean", "bilevel", "grey"], p=[clean, (1 - clean) * _BILEVEL, (1 - clean) * (1 - _BILEVEL)])
    if kind == "clean":
        ink = _resize(drawn, size).astype(np.float32) / 255
        return _partly_pale(ink, rng) if rng.random() < _COLOURED else ink
    if rng.random() < _BLEMISHED:
        _blemish(drawn, rng)
    if rng.random() < _SWOLLEN:  # a reprint of a reprint, with every stroke swollen
        drawn = cv2.dilate(drawn, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, int(rng.choice([3, 3, 5])))))
    # The scanner's own resolution decides how ragged the edges are.
    zoom = rng.choice([1.0, 1.2, 1.5, 2.0, 2.0]) if kind == "bilevel" else 1.5
    ink = _resize(drawn, (int(size[0] * zoom), int(size[1] * zoom))).astype(np.float32) / 255
    ink = _print(ink, zoom, 12.0 if kind == "bilevel" else rng.uniform(1.5, 4), rng)
    ink = _resize(ink, size)
    return _photograph(ink, rng) if kind == "grey" else ink


def _partly_pale(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Programs print a second voice in grey, and beginners' books each note in its colour."""
    pale = _noise(ink.shape, rng.uniform(15, 50), rng) > rng.uniform(0, 0.6)
    return np.where(pale, ink * np.float32(rng.uniform(0.3, 0.7)), ink)


def _print(ink: np.ndarray, zoom: float, hardness: float, rng: np.random.Generator) -> np.ndarray:
    """Spread or starve the ink: blur it, roughen it and cut it at a level that drifts over the page."""
    spread = rng.uniform(0.25, 0.75)
    ink = _blur(ink, spread * zoom, rng)
    ink *= 1 + rng.uniform(0, 0.16) * _noise(ink.shape, rng.uniform(1, 3) * zoom, rng)
    if rng.random() < _UNEVENLY_INKED:
        ink *= 1 + rng.uniform(0, 0.15) * _noise(ink.shape, rng.uniform(6, 50) * zoom, rng)
    ink += rng.uniform(0, 0.05) * _noise(ink.shape, rng.uniform(1, 1.5), rng)
    level = rng.uniform(0.2, 0.72 - 0.4 * spread)
    ink = np.clip((ink - level) * max(hardness, 0.5 / level) + 0.5, 0, 1)
    if rng.random() < _FLECKED:  # a worn plate leaves white flecks in the black
        ink[_noise(ink.shape, rng.uniform(1, 2.2) * zoom, rng) > rng.uniform(1.0, 1.9)] = 0
    return ink


def _photograph(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    size = ink.shape[::-1]
    if rng.random() < _SHOWING_THROUGH:  # the other side of the leaf shows through
        ink = np.maximum(ink, rng.uniform(0.05, 0.25) * _blur(ink[::-1, ::-1].copy(), 1.2, rng))
    if rng.random() < _OUT_OF_FOCUS:
        ink = _blur(ink, rng.uniform(0.4, 0.95), rng)
    if rng.random() < _SHARPENED:
        ink = ink + rng.uniform(0.3, 1.2) * (ink - _blur(ink, 1.5, rng))
    ink = ink * rng.uniform(0.6, 1.1) + rng.uniform(0, 0.08)
    ink += rng.uniform(0, 0.04) * _noise(ink.shape, rng.uniform(20, 80), rng)
    ink += rng.uniform(0, 0.05) * _noise(ink.shape, rng.uniform(1, 2), rng)
    if rng.random() < _COMPRESSED:
        zoom = rng.uniform(0.6, 1)
        small = (_resize(ink, (int(size[0] * zoom), int(size[1] * zoom))).clip(0, 1) * 255).astype(np.uint8)
        packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
        ink = _resize(np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.float32) / 255, size)
    return ink.clip(0, 1)


def _blemish(drawn: np.ndarray, rng: np.random.Generator) -> None:
    """Specks, pencil strokes and the dark edge of a scan."""
    height, width = drawn.shape
    for _ in range(int(rng.exponential(25) * drawn.size / 768**2)):
        radius = int(min(rng.exponential(1.4), 4)) + 1
        cv2.circle(drawn, (int(rng.integers(width)), int(rng.integers(height))), radius, 255, -1)
    if rng.random() < _PENCILLED:
        pencil = np.zeros_like(drawn)
        turns = np.cumsum(np.cumsum(rng.normal(0, 0.12, 30))) + rng.uniform(0, 6.3)
        path = np.cumsum(np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(4, 14), 0)
        path += rng.uniform(0, 1, 2) * (width, height)
        cv2.polylines(pencil, [path.astype(np.int32)], False, int(rng.integers(90, 255)), int(rng.integers(2, 6)))
        np.maximum(drawn, pencil, out=drawn)
    if rng.random() < _DARK_EDGED:
        edge = int(rng.integers(5, 40))
        np.rot90(drawn, int(rng.integers(4)))[:edge] = 255


def texture(side: int, rng: np.random.Generator) -> np.ndarray:
    """Something that is not music: a picture, wood grain, a halftone, or the edges of a book's leaves."""
    field = _noise((side, side), float(np.exp(rng.uniform(1, 4.5))), rng)
    if rng.random() < 0.5:
        field = cv2.resize(field[: int(side / rng.uniform(2, 30))], (side, side))
        field = np.ascontiguousarray(field.T) if rng.random() < 0.5 else field
    field = field + rng.uniform(0, 2) * _noise((side, side), rng.uniform(100, 400), rng)
    return ((field - rng.uniform(0, 1.5)) * rng.uniform(60, 600)).clip(0, 255).astype(np.uint8)
