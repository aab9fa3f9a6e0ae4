"""Move a sheet's shapes as an engraver's hand would: ledger lines farther apart, dots nearer or farther."""

from copy import deepcopy

import numpy as np

from notula.notation.vocabulary import KINDS, VECTORS
from notula.training.synthesis.sheet import Sheet


def respace(sheet: Sheet, rng: np.random.Generator) -> Sheet:
    sheet = deepcopy(sheet)
    if rng.random() < 0.55 and len(sheet.traces):
        _stretch_between_staves(sheet, 1 + rng.uniform(-0.06, 0.3) + rng.uniform(0, 0.12))
    shift = rng.uniform(-0.25, 0.1) + rng.uniform(0, 0.7) * (rng.random() < 0.2), rng.uniform(-0.12, 0.12)
    sheet.glyphs[sheet.glyph_names == "E1E7"] += np.tile(shift, 3)
    sheet.points[sheet.labels[:, 0] == KINDS.index("dot")] += shift
    return sheet


def _stretch_between_staves(sheet: Sheet, factor: float) -> None:
    staves = sheet.traces[sheet.traces[:, 4] == 0]
    edges = np.sort(np.r_[-1e3, staves[:, 1] - 2.25 * staves[:, 5], staves[:, 1] + 2.25 * staves[:, 5], 1e4])
    lengths = np.diff(edges)
    lengths[::2] *= factor
    targets = np.r_[0, np.cumsum(lengths)]
    targets += edges[1] - targets[1]

    def moved(y: np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(y, edges, targets) - y, np.float32)

    braces = sheet.glyph_names == "E000"
    heights = sheet.glyphs[:, 1::2]
    heights += np.where(braces[:, None], moved(heights), moved(heights[:, 2:]))
    sheet.beams[:, [1, 3]] += moved(sheet.beams[:, [1, 3]] - sheet.beams[:, 5:])
    for ys in (sheet.strokes[:, 1:4:2], sheet.traces[:, 1:4:2], sheet.curves[:, 1:8:2], sheet.text_boxes[:, 1]):
        ys += moved(ys)
    own, reaching = sheet.points[:, 1:], sheet.vectors[:, VECTORS.index("tip_up") :, 1]
    reaching += moved(own + reaching) - moved(own)
    own += moved(own)
