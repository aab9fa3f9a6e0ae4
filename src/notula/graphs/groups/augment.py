"""Changes to a group's image that leave its graph as it is. None needs to know where a node lies."""

import cv2
import numpy as np
from PIL import Image

from notula.graphs.groups.design import Augmentation
from notula.graphs.groups.extract import SURROUND, NoteGroup
from notula.graphs.groups.ink import resized

_FINER = 2  # the warp works at this many times the network's resolution, so that thin lines survive it


def augmented(
    group: NoteGroup, shape: tuple[int, int], kind: Augmentation, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """An image from 0 to 1, and the signs by which it mirrors x and y."""
    if kind == "none":
        return resized(group.image, *shape) / np.float32(255), np.ones(2, int)
    image = _turned(group.image, shape, rng) if kind == "paper" else _rewritten(group, shape, rng)
    signs = rng.choice([1, -1], 2, p=(0.5, 0.5) if kind == "paper" else (0.65, 0.35))
    return image[:: signs[1], :: signs[0]], signs


def _turned(ink: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Padding, and a turn of up to 45 degrees."""
    padded = Image.fromarray(np.pad(ink, rng.integers(0, len(ink) // 8 + 1, (2, 2))))
    turned = padded.rotate(rng.triangular(-45, 0, 45), Image.Resampling.BILINEAR, expand=True)
    return resized(np.asarray(turned), *shape) / np.float32(255)


def _rewritten(group: NoteGroup, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """The group as from another pen and hand, on other staff lines, cut out less tightly and scanned worse."""
    height = len(group.image)
    loose = height * (0.2 if rng.random() < 0.15 else 0.05)
    top, bottom, left, right = (SURROUND - rng.uniform(-1, loose, 4).astype(int).clip(max=SURROUND)).tolist()
    window = np.s_[top : len(group.around) - bottom, left : group.around.shape[1] - right]
    own_lines = rng.random() < 0.4
    ink = (group.around if own_lines else group.unlined)[window]
    if (pen := rng.random()) < 0.25:
        ink = cv2.dilate(ink, np.ones(rng.integers(1, 4, 2), np.uint8))
    elif pen < 0.5:
        ink = cv2.erode(ink, np.ones(rng.integers(1, 3 if own_lines else 4, 2), np.uint8))
    size = _FINER * shape[0], _FINER * shape[1]
    ink = cv2.remap(ink, _warp(ink.shape, size, rng), None, cv2.INTER_LINEAR)
    if not own_lines and rng.random() < 0.75:
        _rule(ink, rng.uniform(24, 34) * size[0] / height, rng)
    image = resized(ink, *shape) / np.float32(255)
    if rng.random() < 0.25:
        image = cv2.GaussianBlur(image, (3, 3), rng.uniform(0.4, 0.8)) ** rng.uniform(0.7, 1.3)
        image += rng.uniform(0, 0.08) * rng.standard_normal(shape, np.float32)
    return image.clip(0, 1)


def _warp(source: tuple[int, ...], size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Where each pixel comes from: uneven spacing, slant, slope and a wobble, with nothing cut off."""
    rows, columns = 5, 3 + size[1] // 32
    spacing = [np.append(0, np.exp(rng.normal(0, 0.2, n - 1)).cumsum()) for n in (columns, rows)]
    x, y = np.meshgrid(*(steps / steps[-1] for steps in spacing))
    x[:, 1:-1] += rng.normal(0, 0.06 / columns, (rows, columns - 2))
    y[1:-1] += rng.normal(0, 0.015, (rows - 2, columns))
    slant, slope = rng.normal(0, (0.1 * min(source[0] / source[1], 2), 0.08)) * (rng.random(2) < 0.6)
    x, y = (
        x * (1 + abs(slant)) + slant * y - max(slant, 0),
        y * (1 + abs(slope)) + slope * x - max(slope, 0),
    )
    grid = np.dstack([x * (source[1] - 1), y * (source[0] - 1)]).astype(np.float32)
    # Resizing holds the outer half cells still, so they are made and then cut away.
    dy, dx = size[0] // (2 * rows - 2), size[1] // (2 * columns - 2)
    return cv2.resize(grid, (size[1] + 2 * dx, size[0] + 2 * dy))[dy:-dy, dx:-dx]


def _rule(ink: np.ndarray, space: float, rng: np.random.Generator) -> None:
    """Draw a staff at any height."""
    first, rise = rng.uniform(-3 * space, len(ink) - space), rng.normal(0, 2)
    thickness, shade = 1 + (rng.random() < space / 40), int(rng.uniform(130, 255))
    lines = np.zeros_like(ink)
    for y in first + space * np.arange(5):
        cv2.line(lines, (0, round(y)), (ink.shape[1], round(y + rise)), shade, int(thickness))
    np.maximum(ink, lines, out=ink)
