"""A system of a real page, of which some bars are labelled, and the training windows that are cut from such."""

from dataclasses import dataclass

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE, STRIDE
from notula.training.sources.windows import Sample, Sampler
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import SUPERSAMPLE, View
from notula.training.synthesis.sheet import Sheet

_SCANNED_SHARE = 0.25  # of the windows. The engraved ones keep in mind all that the scans lack, and are never wrong
_UNWORN = 0.65  # the share of its windows that get no more wear than they have
_EASY = 0.02  # the weight of a symbol that all looks were sure of, against 1 for the hardest
_UNSURE_REACH = 1.0  # staff spaces


@dataclass(kw_only=True)
class ScannedSheet(Sheet):
    """It has no shapes to draw, only a picture."""

    picture: np.ndarray  # the bytes of a JPEG: ink is white, and a staff space is `SPACE` pixels
    corner: np.ndarray  # where its top left lies
    trusted: np.ndarray  # boxes, outside which nothing is asked
    unsure: np.ndarray  # points, around which nothing is asked either
    difficulty: np.ndarray  # of each symbol, from 0 to 1


class ScanSampler(Sampler):
    def __init__(self, scans: list[ScannedSheet], engraved: Sampler) -> None:
        super().__init__(list(scans))
        self.scans, self.engraved = scans, engraved
        # Here a rare label is often a wrong one, so the windows go to what the detector found hard instead.
        weights = np.concatenate([scan.difficulty for scan in scans]) + _EASY
        self.chances = np.cumsum(weights / weights.sum())

    @property
    def counts(self) -> dict[str, int]:
        return {**self.engraved.counts, "scanned_systems": len(self.scans)}

    def sample(self, rng: np.random.Generator) -> Sample:
        return super().sample(rng) if rng.random() < _SCANNED_SHARE else self.engraved.sample(rng)

    def picture(self, number: int, view: View, rng: np.random.Generator) -> np.ndarray:
        scan = self.scans[number]
        matrix = view.matrix * SUPERSAMPLE / SPACE
        shift = view(scan.corner) * SUPERSAMPLE + matrix.sum(0) / 2 - 0.5  # OpenCV counts from a pixel's centre
        ink = np.asarray(cv2.imdecode(scan.picture, cv2.IMREAD_GRAYSCALE))
        size = view.width * SUPERSAMPLE, view.height * SUPERSAMPLE
        drawn = cv2.warpAffine(ink, np.column_stack([matrix.T, shift]), size, flags=cv2.INTER_CUBIC)
        return degrade(drawn, rng, clean=_UNWORN)

    def answers(self, number: int, view: View, rng: np.random.Generator) -> Sample:
        answers, scan = super().answers(number, view, rng), self.scans[number]
        pixels = (np.mgrid[: view.width // STRIDE, : view.height // STRIDE].T + 0.5) * STRIDE
        places = ((pixels - view.offset) @ np.linalg.inv(view.matrix))[:, :, None]
        trusted = ((places > scan.trusted[:, :2]) & (places < scan.trusted[:, 2:])).all(-1).any(-1)
        unsure = (abs(places - scan.unsure[view.touches(scan.unsure)]) < _UNSURE_REACH).all(-1).any(-1)
        answers["maps"][:, :, ~trusted] = np.nan
        answers["heat"][(unsure | ~trusted) & (answers["heat"] < 1)] = np.nan
        return answers
