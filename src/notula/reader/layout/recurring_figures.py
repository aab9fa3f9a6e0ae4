"""A figure that recurs in a system is read the same way each time: its notes lean to the values of their likes."""

from collections import defaultdict
from itertools import pairwise

from notula.reader.layout.values import lean_to_neighbours
from notula.reader.record import Beams, SeenEvent

_FEWEST_NOTES = 3
_MOST_LIKES = 4  # the nearest count
_SAME_SPACING = 0.08  # of a figure's width, for each note's place in it
_SAME_WIDTH = 0.8  # the narrower of two, as a share of the wider

Figure = list[SeenEvent]  # under one beam


def share_values(events: list[SeenEvent], beams: Beams) -> None:
    by_shape: dict[object, list[Figure]] = defaultdict(list)
    for first in (event for event in events if event in beams.after and event not in beams.before):
        figure = [first]
        while following := beams.after.get(figure[-1]):
            figure.append(following)
        if len(figure) >= _FEWEST_NOTES:
            by_shape[_shape(figure)].append(figure)
    seen = {event: event.values for event in events}
    for figures in by_shape.values():
        for figure in figures:
            likes = [other for other in figures if other is not figure and _are_spaced_alike(figure, other)]
            likes.sort(key=lambda other: abs(other[0].x - figure[0].x))
            for place, event in enumerate(figure):
                event.values = lean_to_neighbours(event.values, [seen[other[place]] for other in likes[:_MOST_LIKES]])


def _shape(figure: Figure) -> object:
    """Its staves, its stems, and where it rises and falls."""
    steps = [event.heads[-1].step for event in figure]
    contour = tuple((after > before) - (after < before) for before, after in pairwise(steps))
    return tuple((event.staff, event.stem, event.smallness > 0) for event in figure), contour


def _are_spaced_alike(first: Figure, second: Figure) -> bool:
    widths = [figure[-1].x - figure[0].x for figure in (first, second)]
    if min(widths) <= _SAME_WIDTH * max(widths):
        return False
    shares = (
        (a.x - first[0].x) / widths[0] - (b.x - second[0].x) / widths[1] for a, b in zip(first, second, strict=True)
    )
    return all(abs(share) < _SAME_SPACING for share in shares)
