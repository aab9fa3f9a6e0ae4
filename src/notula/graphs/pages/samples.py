"""Training windows cut from handwritten pages, with the hand's slant, width and pen varied."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from notula.errors import InputError
from notula.graphs.corpus import page_ink
from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.labels import label_page
from notula.graphs.pages.vocabulary import HANDWRITTEN
from notula.notation.mung import read_mung
from notula.notation.vocabulary import SPACE
from notula.training.sources.windows import Sample, Sampler
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import SUPERSAMPLE, View

_PRINTED_SHARE = 0.22
# The shares of windows with a broader pen, a finer one, faint staff lines and heavy ones.
_BROADER, _FINER, _FAINT_RULING, _HEAVY_RULING = 0.3, 0.3, 0.2, 0.45
_WRITING, _RULING = 1, 2  # bits of a stored pixel
_PENS = [cv2.getStructuringElement(cv2.MORPH_ELLIPSE, size) for size in ((2, 2), (3, 3), (1, 3), (3, 1), (1, 5))]


class HandSampler(Sampler):
    def __init__(self, pages: Sequence[Path], printed: Sampler | None = None) -> None:
        """Some windows of `printed` keep in mind what the handwritten pages lack, such as broad beams.

        Its sheets must be in the vocabulary of handwriting.
        """
        self.printed = printed
        sheets, self.layers, self.spaces = [], [], []
        for page in pages:
            scene = MungGeometry(read_mung(page).nodes)
            if not (lines := scene.of_kind(["staffLine"])) or not scene.staves:
                raise InputError(page, "it has no staff and staffLine nodes, from which pitches are learnt")
            layers = page_ink(page, scene.nodes) & _RULING
            writing = page_ink(page, [node for node in scene.nodes if node not in lines], 0) & _WRITING
            layers[: len(writing), : writing.shape[1]] ^= writing * (_WRITING | _RULING)
            sheets.append(label_page(scene).finish(HANDWRITTEN))
            self.layers.append(layers)
            self.spaces.append(scene.space)
        super().__init__(sheets)

    def sample(self, rng: np.random.Generator) -> Sample:
        if self.printed and rng.random() < _PRINTED_SHARE:
            return self.printed.sample(rng)
        return super().sample(rng)

    def distortion(self, rng: np.random.Generator) -> np.ndarray:
        turn = rng.normal(0, 0.04 if rng.random() < 0.15 else 0.006)
        shape = [(np.exp(rng.uniform(-0.35, 0.3)), turn), (rng.normal(0, 0.11) - turn, 1)]
        return np.asarray(SPACE * np.exp(rng.normal(0, 0.06)) * np.array(shape))

    def picture(self, number: int, view: View, rng: np.random.Generator) -> np.ndarray:
        matrix = view.matrix * SUPERSAMPLE / self.spaces[number]
        shift = view.offset * SUPERSAMPLE + matrix.sum(0) / 2 - 0.5  # OpenCV counts from a pixel's centre
        size = view.width * SUPERSAMPLE, view.height * SUPERSAMPLE
        layers = cv2.warpAffine(self.layers[number], np.column_stack([matrix.T, shift]), size, flags=cv2.INTER_NEAREST)
        writing = (layers == _WRITING).view(np.uint8) * 255
        ruling = (layers == _RULING).view(np.uint8) * int(
            rng.integers(110, 255) if rng.random() < _FAINT_RULING else 255
        )
        if (chance := rng.random()) < _BROADER:
            writing = cv2.dilate(writing, _PENS[rng.integers(len(_PENS))])
        elif chance < _BROADER + _FINER:  # a finer nib, which still leaves the thinnest strokes
            writing = cv2.addWeighted(cv2.erode(writing, _PENS[rng.integers(4)]), 0.8, writing, 0.2, 0)
        if rng.random() < _HEAVY_RULING:
            ruling = cv2.dilate(ruling, np.ones((int(rng.integers(2, 4)), 3), np.uint8))
        return degrade(np.maximum(writing, ruling), rng, clean=0.5)
