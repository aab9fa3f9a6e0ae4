"""Whether a page looks handwritten. A punch or a font makes every head alike and rules every stem; a pen does not."""

from statistics import fmean

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.recognise.staff_symbols import Staff

_FEWEST_NOTES, _MOST_NOTES = 8, 80
_LIKELY_HEAD = 0.5
_PLAINLY_PRINTED = 0.997  # the detector of print is as sure as this of heads on the most worn plate
_UNLIKE_HEADS, _WOBBLING_STEMS = 0.045, 0.0265  # just above what worn plates and photos of print show together

# Lengths are in staff spaces.
_ALONG_THE_STEM = np.linspace(0.7, 2.7, 12)  # from the head
_ACROSS_THE_STEM = np.arange(-1.2, 1.25, 1 / SPACE)
_LEANS = np.linspace(-0.3, 0.3, 31)  # sideways, for each space along the stem
_SHARPNESS = 8  # a power, so that the stem counts for more than a beam or a neighbour
_AROUND_THE_HEAD = np.arange(-0.9, 0.95, 1 / SPACE)


def looks_handwritten(staves: list[Staff], ink: np.ndarray) -> bool:
    """Wear makes printed heads unlike, and a bent page tilts stems, so it takes both."""
    heads = [symbol for staff in staves for symbol in staff.symbols if _is_a_plain_note(symbol)][:_MOST_NOTES]
    if len(heads) < _FEWEST_NOTES or fmean(head.probability for head in heads) > _PLAINLY_PRINTED:
        return False
    return _unlikeness(heads, ink) > _UNLIKE_HEADS and _wobble(heads, ink) > _WOBBLING_STEMS


def _unlikeness(heads: list[StaffSymbol], ink: np.ndarray) -> float:
    """How much a head usually differs from the one most like it, from 0 to 1."""
    shapes = np.array([_shape(head, ink) for head in heads])
    likeness = shapes @ shapes.T - np.eye(len(heads))
    return float(np.median(1 - likeness.max(1)))


def _wobble(heads: list[StaffSymbol], ink: np.ndarray) -> float:
    """How much the lean changes from one stem to the next. The largest changes come from stems that were missed."""
    changes = np.sort(abs(np.diff([_lean(head, ink) for head in heads])))
    return float(changes[: len(heads) * 2 // 3].mean())


def _is_a_plain_note(symbol: StaffSymbol) -> bool:
    return symbol.kind == "head" and symbol.probability > _LIKELY_HEAD and symbol.best("stems") in ("up", "down")


def _sample(ink: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    columns, rows = (np.ascontiguousarray(own * SPACE - 0.5, np.float32) for own in np.broadcast_arrays(xs, ys))
    return np.asarray(cv2.remap(ink, columns, rows, cv2.INTER_LINEAR))


def _lean(head: StaffSymbol, ink: np.ndarray) -> float:
    """The one at which the ink beside a head lines up best."""
    along = _ALONG_THE_STEM * (-1 if head.best("stems") == "up" else 1)
    xs = head.x + np.outer(_LEANS, along - along.mean()).reshape(-1, 1) + _ACROSS_THE_STEM
    strips = _sample(ink, xs, head.y + np.tile(along, len(_LEANS))[:, None]).reshape(len(_LEANS), len(along), -1)
    return float(_LEANS[(strips.mean(1) ** _SHARPNESS).sum(1).argmax()])


def _shape(head: StaffSymbol, ink: np.ndarray) -> np.ndarray:
    """Its pixels, as a vector of length 1."""
    patch = _sample(ink, head.x + _AROUND_THE_HEAD, head.y + _AROUND_THE_HEAD[3:-3, None]).ravel()
    patch = patch - patch.mean()
    return np.asarray(patch / (np.linalg.norm(patch) + 1e-6))
