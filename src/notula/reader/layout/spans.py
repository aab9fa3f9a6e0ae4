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
_IN_SIGHT = 8.0  # a start sees the end of a span shorter than this
_OVERSHOOT, _OVERSHOOT_SHARE = 4.0, 0.5  # and the true end lies no farther than this beyond its guess
_MOST_ENDS = 14  # tried for each start
# A pair's score is the share of its path that is inked, changed by these.
_POINTING_WEIGHT, _END_WEIGHT = 0.25, 0.25
_LEAST_SCORE = 0.72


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
    ink = output.widened("curve" if name == "curve" else "hairpin")
    scored = []
    for start in starts:
        farthest = _farthest_end(start)
        within_reach = (Span(start, end) for end in ends if start.x + _SHORTEST < end.x < farthest)
        for span in list(filter(is_possible, within_reach))[:_MOST_ENDS]:
            score = _inked_share(ink, span, curved=name == "curve") - _POINTING_WEIGHT * _pointing_error(span)
            score += _END_WEIGHT * (span.start.probability + span.end.probability)
            if score > _LEAST_SCORE:
                scored.append((score, span))

    spans: list[Span] = []
    used: set[SystemSymbol] = set()
    for _, span in sorted(scored, key=lambda option: -option[0]):
        if used.isdisjoint(span):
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
