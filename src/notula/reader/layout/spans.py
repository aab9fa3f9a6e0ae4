"""Pair up the two ends of curves and hairpins, by where each end points and by the ink between them."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from notula.reader.layout.linked import LinkedSystem
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.detections import CELL, DetectorOutput

_ALONG = np.linspace(0.06, 0.94, 20)  # where between its ends a span's ink is looked for
# Arcs from round to flat-topped and from one skew to the other, each 1 high; then each at ten heights.
_SHAPES = np.array(
    [(4 * _ALONG**skew * (1 - _ALONG**skew)) ** flat for skew, flat in product((0.65, 1, 1.5), (1, 0.6))]
)
_ARCS = (np.linspace(0.05, 1, 10)[:, None, None] * _SHAPES).reshape(-1, len(_ALONG))
_HIGHEST_ARC = 0.9  # times one more than the root of its length

_FAINTEST_END = 0.15
_SHORTEST = 0.7
_IN_SIGHT = 8.0  # a start mostly sees the end of a span shorter than this
_OVERSHOOT, _OVERSHOOT_SHARE = 4.0, 0.5  # and the true end lies no farther than this beyond its guess
_MOST_ENDS = 14  # tried for each start
# A pair's score is the share of its path that is inked, changed by these.
_POINTING_WEIGHT, _END_WEIGHT = 0.25, 0.25
_LEAST_SCORE = 0.72
_SURE_END, _INKED_THROUGHOUT = 0.4, 0.7  # for a span that is longer than its start took it to be


class Span(NamedTuple):
    start: SystemSymbol
    end: SystemSymbol

    @property
    def length(self) -> float:
        return self.end.x - self.start.x

    @property
    def rise(self) -> float:
        """Up or down."""
        return abs(self.start.y - self.end.y)


def find_spans(
    system: LinkedSystem, output: DetectorOutput, name: str, is_possible: Callable[[Span], bool]
) -> list[Span]:
    """The surest first. `name` is "curve", "crescendo" or "diminuendo"."""
    starts = system.symbols_of(f"{name}_start", least=_FAINTEST_END)
    ends = system.symbols_of(f"{name}_end", least=_FAINTEST_END)
    if not starts or not ends:
        return []
    ink, curved = output.widened("curve" if name == "curve" else "hairpin"), name == "curve"

    def options(start: SystemSymbol, ends: list[SystemSymbol], farthest: float) -> list[Span]:
        within_reach = (Span(start, end) for end in ends if start.x + _SHORTEST < end.x < farthest)
        return list(filter(is_possible, within_reach))[:_MOST_ENDS]

    pointed_at = (span for start in starts for span in options(start, ends, _farthest_end(start)))
    spans = _best_pairs({span: _inked_share(ink, span, curved=curved) for span in pointed_at})

    # A start may misjudge a long span for a short one. Then the ink alone must lead to its end.
    used = {symbol for span in spans for symbol in span}
    starts, ends = ([own for own in row if own not in used and own.probability > _SURE_END] for row in (starts, ends))
    shares = {span: _inked_share(ink, span, curved=curved) for own in starts for span in options(own, ends, np.inf)}
    return spans + _best_pairs({span: share for span, share in shares.items() if share > _INKED_THROUGHOUT})


def _best_pairs(inked_shares: dict[Span, float]) -> list[Span]:
    """The best first, and each end in at most one."""
    scores = {
        span: share - _POINTING_WEIGHT * _pointing_error(span) + _END_WEIGHT * sum(end.probability for end in span)
        for span, share in inked_shares.items()
    }
    spans: list[Span] = []
    used: set[SystemSymbol] = set()
    for span in sorted(scores, key=lambda span: -scores[span]):
        if scores[span] > _LEAST_SCORE and used.isdisjoint(span):
            used.update(span)
            spans.append(span)
    return spans


def _farthest_end(start: SystemSymbol) -> float:
    guess = start.place("other_end").x
    length = guess - start.x
    return guess + _OVERSHOOT + _OVERSHOOT_SHARE * length if length < _IN_SIGHT else np.inf


def _pointing_error(span: Span) -> float:
    """From 0 if each end points at the other, to 1."""
    miss = 0.0
    for end, other in (span, span[::-1]):
        guess = end.place("other_end")
        miss += float(np.hypot(guess.x - other.x, guess.y - other.y))
    return min(1.0, miss / (2 + span.length))


def _inked_share(ink: np.ndarray, span: Span, *, curved: bool) -> float:
    """How much of the best-fitting path between the ends lies on the map."""
    start, end = span
    ys = start.y + (end.y - start.y) * _ALONG[None]
    if curved:
        over = start.chance("arch", "over") + end.chance("arch", "over") > 1
        ys = ys + (_HIGHEST_ARC + _HIGHEST_ARC * np.sqrt(span.length)) * (-1 if over else 1) * _ARCS
    rows = (ys / CELL).astype(int).clip(0, len(ink) - 1)
    columns = ((start.x + span.length * _ALONG) / CELL).astype(int).clip(0, ink.shape[1] - 1)
    return float(ink[rows, columns].mean(1).max())
