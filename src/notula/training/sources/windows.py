"""Training samples: a window of a sheet, drawn afresh and worn, with what the detector should answer."""

from collections.abc import Iterator

import numpy as np

from notula.notation.vocabulary import SPACE
from notula.training.sources.targets import targets
from notula.training.synthesis.drawing.degrade import degrade, texture
from notula.training.synthesis.drawing.draw import SUPERSAMPLE, View, draw
from notula.training.synthesis.drawing.manners import any_manner
from notula.training.synthesis.sheet import Sheet

CROP = 256  # pixels
_OFF_CENTRE = 8  # staff spaces, at most, between a window's middle and what it was chosen for

# The shares of windows that are chosen for something other than a symbol.
_ON_TEXT, _ON_A_LINE, _ON_NOTHING = 0.05, 0.045, 0.02
_LINES_WITHOUT_SYMBOLS = ("chant", "numbered", "pedal", "wavy", "octave")
_OTHER_SIZE = 0.08  # the share of windows with staves far larger or smaller than the page's usual ones

# A symbol is chosen with a weight of count ** -_RARITY, where the count is that of its rarest label.
_RARITY = 0.6
_RAREST = 1 / 3000  # a label with less than this share of the symbols gains little more
# Attributes with many labels, or whose rare labels are easy, would otherwise take most of the windows.
_DAMPED = {"step": 0.5, "dynamic": 0.5, "fret": 0.45, "string": 0.5, "lines": 0.5, "letter": 0.3, "passes": 0.6}

Sample = dict[str, np.ndarray]


class Sampler:
    """Draws windows around symbols, the rare ones more often than their share."""

    def __init__(self, sheets: list[Sheet]) -> None:
        self.sheets, self.vocabulary = sheets, sheets[0].vocabulary
        labels = np.concatenate([sheet.labels for sheet in sheets]) + 1
        weights = np.zeros(len(labels))
        for name, column in zip(self.vocabulary.attributes, labels.T, strict=True):
            counts = np.bincount(column)[column] + _RAREST * len(labels)
            weights = np.maximum(weights, counts**-_RARITY * _DAMPED.get(name, 1) * (column > 0))
        self.chances = np.cumsum(weights / weights.sum())
        self.starts = np.cumsum([0] + [len(sheet.points) for sheet in sheets])
        wanted = [self.vocabulary.maps.index(name) for name in _LINES_WITHOUT_SYMBOLS]
        self.lines = [
            (i, row) for i, sheet in enumerate(sheets) for row in sheet.traces[np.isin(sheet.traces[:, 4], wanted)]
        ]

    @property
    def counts(self) -> dict[str, int]:
        """For a model's recipe."""
        return {"sheets": len(self.sheets)}

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[Sample]:
        while True:
            samples = [self.sample(rng) for _ in range(size)]
            batch = {key: np.concatenate([sample[key] for sample in samples]) for key in samples[0]}
            batch["owner"] = np.repeat(np.arange(size), [len(sample["points"]) for sample in samples])
            yield batch

    def sample(self, rng: np.random.Generator) -> Sample:
        number, focus = self.focus(rng)
        focus = focus + rng.uniform(-_OFF_CENTRE, _OFF_CENTRE, 2)
        if blank := rng.random() < _ON_NOTHING:
            focus += 1e4  # far off the page
        matrix = self.distortion(rng)
        view = View(matrix, CROP / 2 - focus @ matrix, CROP, CROP)
        image = degrade(texture(CROP * SUPERSAMPLE, rng), rng) if blank else self.picture(number, view, rng)
        return {"image": image[None, None], **self.answers(number, view, rng)}

    def answers(self, number: int, view: View, rng: np.random.Generator) -> Sample:
        return targets(self.sheets[number], view, rng)

    def focus(self, rng: np.random.Generator) -> tuple[int, np.ndarray]:
        """The number of a sheet, and a place on it."""
        if self.lines and rng.random() < _ON_A_LINE:
            number, line = self.lines[rng.integers(len(self.lines))]
            return number, line[:2] + rng.random() * (line[2:4] - line[:2])
        symbol = min(int(np.searchsorted(self.chances, rng.random())), self.starts[-1] - 1)
        number = int(np.searchsorted(self.starts, symbol, "right")) - 1
        sheet = self.sheets[number]
        if len(sheet.text_boxes) and rng.random() < _ON_TEXT:
            left, base, width = sheet.text_boxes[rng.integers(len(sheet.text_boxes)), :3]
            return number, np.array([left + rng.random() * width, base])
        return number, sheet.points[symbol - self.starts[number]]

    def distortion(self, rng: np.random.Generator) -> np.ndarray:
        """From staff spaces to pixels."""
        space = SPACE * np.exp(rng.uniform(-0.4, 0.55) if rng.random() < _OTHER_SIZE else rng.normal(0.02, 0.08))
        turn = rng.normal(0, 0.05 if rng.random() < 0.2 else 0.008)
        shear = rng.normal(0, 0.04 if rng.random() < 0.2 else 0.008)
        return np.asarray(space * np.array([(rng.uniform(0.86, 1.1), turn), (shear - turn, 1)]))

    def picture(self, number: int, view: View, rng: np.random.Generator) -> np.ndarray:
        roles = self.sheets[number].text_boxes[:, 5]
        manner = any_manner(rng, with_chords=self.vocabulary.maps.index("chord_name") in roles)
        return degrade(draw(self.sheets[number], view, rng, rng.uniform(*manner.wear), manner), rng, manner.clean)
