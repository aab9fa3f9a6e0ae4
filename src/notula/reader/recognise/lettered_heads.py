"""A filled head with a white letter in it looks open to the detector. The ink around the letter tells which it is."""

from dataclasses import replace

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.recognise.detections import Detection

_LETTERS = "ABCDEFGH"
_LIKELY_LETTER, _POSSIBLE_LETTER = 0.5, 0.15
_FEWEST_LETTERED = 4
_FILLED = 0.53  # the mean ink on the ring; filled heads have about 0.75, and open ones 0.33
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_RING = np.array([0.37 * np.cos(_ANGLES), 0.33 * np.sin(_ANGLES)])  # between the letter and the rim, in staff spaces


def letter_chance(head: Detection) -> float:
    return head.chance("letter", *_LETTERS)


def with_filling_measured(symbols: list[Detection], ink: np.ndarray) -> list[Detection]:
    chances = {symbol: letter_chance(symbol) for symbol in symbols if symbol.kind == "head"}
    if sum(chance > _LIKELY_LETTER for chance in chances.values()) < _FEWEST_LETTERED:
        return symbols
    return [_measured(own, ink) if chances.get(own, 0) > _POSSIBLE_LETTER else own for own in symbols]


def _measured(head: Detection, ink: np.ndarray) -> Detection:
    xs, ys = ((_RING + np.array([[head.x], [head.y]])) * SPACE - 0.5).astype(np.float32)
    is_filled = cv2.remap(ink, xs[None], ys[None], cv2.INTER_LINEAR).mean() > _FILLED
    right, wrong = ("quarter", "half") if is_filled else ("half", "quarter")
    chances, columns = head.chances.copy(), head.legend.columns
    for attribute in ("value_up", "value_down"):
        chances[columns[attribute, right]] += chances[columns[attribute, wrong]]
        chances[columns[attribute, wrong]] = 0
    return replace(head, chances=chances)
