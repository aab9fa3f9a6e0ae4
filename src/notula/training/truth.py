"""What a perfect detector would find on a sheet: the way to test every later stage by itself."""

import numpy as np

from notula.notation.graph import Page
from notula.notation.score import Score
from notula.notation.vocabulary import ATTRIBUTES, MAPS, SPACE, STRIDE, VECTORS
from notula.reader.detect import Detection, Findings, Legend
from notula.reader.pipeline import assemble, join, see_findings
from notula.training.sources.windows import dense_maps
from notula.training.synthesis.drawing.draw import View
from notula.training.synthesis.sheet import Sheet

_LEGEND = Legend(ATTRIBUTES, VECTORS)


def true_findings(sheet: Sheet) -> Findings:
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
    return Findings(detections, dict(zip(MAPS, np.log((maps + 1e-3) / (1 + 1e-3 - maps)), strict=True)), sizes)


def read_findings(pages: list[Findings]) -> Score:
    sightings = [
        see_findings(findings, Page(i + 1, "sheet", i, *(STRIDE * side for side in findings.staff_size.shape[::-1])))
        for i, findings in enumerate(pages)
    ]
    return assemble(join(sightings))
