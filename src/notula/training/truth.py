"""What a perfect detector would find on a sheet: the way to test every later stage by itself."""

import numpy as np

from notula.notation.graph import Page
from notula.notation.score import Score
from notula.notation.vocabulary import ATTRIBUTES, MAPS, SPACE, STRIDE, VECTORS
from notula.reader import pipeline
from notula.reader.geometry import Transform
from notula.reader.recognise.detections import Detection, DetectorOutput, Legend
from notula.reader.recognise.recogniser import Recognised
from notula.reader.recognise.staff_symbols import find_staves
from notula.training.sources.targets import dense_maps
from notula.training.synthesis.drawing.draw import View
from notula.training.synthesis.sheet import Sheet

_LEGEND = Legend(ATTRIBUTES, VECTORS)


def true_output(sheet: Sheet) -> DetectorOutput:
    view = View.whole(sheet, SPACE)
    chances = np.hstack(
        [
            np.where(column[:, None] < 0, 1 / len(labels), column[:, None] == np.arange(len(labels)))
            for column, labels in zip(sheet.labels.T, ATTRIBUTES.values(), strict=True)
        ]
    )
    points = view(sheet.points) / SPACE
    places = points[:, None] + np.nan_to_num(sheet.vectors)
    detections = [
        Detection(
            str(ATTRIBUTES["kind"][sheet.labels[i, 0]]),
            points.item(i, 0),
            points.item(i, 1),
            1.0,
            chances[i],
            places[i].tolist(),
            _LEGEND,
        )
        for i in np.argsort(points[:, 0])
    ]
    maps, sizes = dense_maps(sheet, view)
    return DetectorOutput(detections, dict(zip(MAPS, np.log((maps + 1e-3) / (1 + 1e-3 - maps)), strict=True)), sizes)


def recognised(output: DetectorOutput, number: int = 1) -> Recognised:
    """As the page of this number in a file."""
    height, width = (STRIDE * side for side in output.staff_size.shape)
    page = Page(number, "sheet", number - 1, width, height)
    return Recognised(page, Transform(xx=SPACE, yy=SPACE), output, *find_staves(output))


def read_outputs(pages: list[DetectorOutput]) -> Score:
    return pipeline.interpret([pipeline.lay_out(recognised(output, n)) for n, output in enumerate(pages, 1)])
