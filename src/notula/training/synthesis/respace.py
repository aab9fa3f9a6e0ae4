"""Move a sheet's shapes as an engraver's hand would: ledger lines farther apart, dots and rests elsewhere."""

from copy import deepcopy

import numpy as np

from notula.training.synthesis.sheet import Sheet

_STRETCHED = 0.55  # the share of sheets
_FAR_DOTS = 0.2  # the share of sheets whose dots stand well away from their notes
_HALF_A_STAFF = 2.25  # staff spaces from its middle, within which nothing is stretched
_LOOSE_RESTS = 0.2  # the share of sheets
_DOT_REACH = 2.0  # a rest with a dot this near stays where it is
_SHORT_RESTS = ("E4E5", "E4E6", "E4E7", "E4E8")
_DOT, _BRACE = "E1E7", "E000"


def respace(sheet: Sheet, rng: np.random.Generator) -> Sheet:
    sheet = deepcopy(sheet, {id(sheet.vocabulary): sheet.vocabulary})  # which all sheets share
    if rng.random() < _STRETCHED and len(sheet.traces):
        _stretch_between_staves(sheet, 1 + rng.uniform(-0.06, 0.3) + rng.uniform(0, 0.12))
    shift = rng.uniform(-0.25, 0.1) + rng.uniform(0, 0.7) * (rng.random() < _FAR_DOTS), rng.uniform(-0.12, 0.12)
    sheet.glyphs[sheet.glyph_names == _DOT] += np.tile(shift, 3)
    sheet.points[sheet.of_kind("dot")] += shift
    if rng.random() < _LOOSE_RESTS:
        _move_rests(sheet, rng)
    return sheet


def _move_rests(sheet: Sheet, rng: np.random.Generator) -> None:
    """Old plates set a short rest at the height of the notes around it, and not in the middle of the staff."""
    step = list(sheet.vocabulary.attributes).index("step")
    dots = sheet.points[sheet.of_kind("dot")]
    for glyph in np.flatnonzero(np.isin(sheet.glyph_names, _SHORT_RESTS)):
        rest = int(abs(sheet.points - sheet.glyphs[glyph, 4:]).sum(1).argmin())
        if not (abs(dots - sheet.points[rest]) < _DOT_REACH).all(1).any():
            steps = int(rng.integers(-2, 4))
            sheet.glyphs[glyph, 1::2] -= steps / 2
            sheet.points[rest, 1] -= steps / 2
            sheet.labels[rest, step] = -1


def _stretch_between_staves(sheet: Sheet, factor: float) -> None:
    """Tablature and grids are drawn there too, and would come apart, so pages with either stay as they are."""
    if sheet.of_kind("fret", "grid").any():
        return
    _, middles, _, _, _, spaces = sheet.traces[sheet.traces[:, 4] == sheet.vocabulary.maps.index("staff")].T
    edges = np.sort(np.r_[-1e3, middles - _HALF_A_STAFF * spaces, middles + _HALF_A_STAFF * spaces, 1e4])
    lengths = np.diff(edges)  # of the gaps and the staves in turn
    lengths[::2] *= factor
    targets = np.r_[0, np.cumsum(lengths)]
    targets += edges[1] - targets[1]

    def moved(y: np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(y, edges, targets) - y, np.float32)

    # A glyph moves with its anchor and keeps its size, except for a brace. A beam moves with its outermost stroke.
    heights = sheet.glyphs[:, 1::2]
    heights += np.where((sheet.glyph_names == _BRACE)[:, None], moved(heights), moved(heights[:, 2:]))
    sheet.beams[:, [1, 3]] += moved(sheet.beams[:, [1, 3]] - sheet.beams[:, 5:])
    for ys in (sheet.strokes[:, 1:4:2], sheet.traces[:, 1:4:2], sheet.curves[:, 1:8:2], sheet.text_boxes[:, 1]):
        ys += moved(ys)
    reaching = [name not in ("top_left", "bottom_right") for name in sheet.vocabulary.vectors]
    own = sheet.points[:, 1:]
    sheet.vectors[:, reaching, 1] += moved(own + sheet.vectors[:, reaching, 1]) - moved(own)
    own += moved(own)
