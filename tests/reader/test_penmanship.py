"""Handwriting is told from print by the look of the ink alone."""

from dataclasses import replace

import cv2
import numpy as np
from engraved import TUNE, sheets

from notula.notation.vocabulary import SPACE
from notula.reader import pipeline
from notula.training.truth import recognised, true_output


def warnings_of(unsteadiness, handwritten=False):
    """For a page whose heads and stems are drawn afresh, each with an error of this size."""
    page, random = recognised(true_output(sheets(TUNE)[0])), np.random.default_rng(0)
    ink = np.zeros((page.page.height, page.page.width), np.uint8)
    for head in (symbol for staff in page.staves for symbol in staff.symbols if symbol.kind == "head"):
        head.probability = 0.98
        width, height, turn, lean, aside, up = unsteadiness * random.normal(size=6)
        x, y, way = round(head.x * SPACE), round(head.y * SPACE), 1 if head.best("stems") == "up" else -1
        axes = max(2, round(6 + 2 * width)), max(2, round(4 + 2 * height))
        cv2.ellipse(ink, (round(x + 2 * aside), round(y + 2 * up)), axes, 40 * turn - 20, 0, 360, 255, -1)
        cv2.line(ink, (x + 5 * way, y), (round(x + 5 * way + 4 * lean), y - 35 * way), 255, 1, cv2.LINE_AA)
    return pipeline.lay_out(replace(page, ink=ink.astype(np.float32) / 255, handwritten=handwritten)).warnings


def test_an_unsteady_pen_is_warned_of():
    (warning,) = warnings_of(1)
    assert (warning.kind, warning.page) == ("handwriting", 1)
    assert "--handwritten" in warning.message
    assert warnings_of(1, handwritten=True) == []


def test_even_heads_and_ruled_stems_are_print():
    assert warnings_of(0) == []
