"""The likely written values of a chord or rest: its heads' own opinions, the dots beside it, and its neighbours."""

from typing import NamedTuple

import numpy as np

from notula.notation.vocabulary import VALUES
from notula.reader.layout.runs import between
from notula.reader.layout.staves import SystemSymbol
from notula.reader.layout.stems import Stack
from notula.reader.recognise.detections import Detection
from notula.reader.record import CERTAIN, Value

SURE_BRACKETS = 0.7  # around a head or a fret
_MOST_VALUES = 4
_COSTLIEST_VALUE = 7.0
_DOT_COUNTS = 3  # none, one or two
# The cost of taking a breve for a longa, whose short stem is easily missed. It is high enough to flag the bar.
_UNSEEN_LONGA = 2.8
_TEMPER = 0.8  # the detector is surer than it should be of pages unlike its training

_NEAREST_DOT, _FARTHEST_DOT = 0.6, 3.2  # from a chord's rightmost head
_DOT_LEVEL = 1.1  # up or down
_DOT_WEIGHT = 2.0  # log odds for a dot that is surely there, or against one of which nothing is seen
_CLEAR_DOT = 0.8  # one as likely as this counts twice
_OTHER_VOICES_DOT = 0.3  # the cost of taking a dot for that of the melody which shares the head

_NEIGHBOUR_WEIGHT, _MOST_FROM_A_NEIGHBOUR = 0.5, 0.7


class Dots(NamedTuple):
    odds: float  # a second opinion on whether the chord is dotted, as log odds
    owned: list[tuple[SystemSymbol, SystemSymbol]]  # each clear dot, after the head or rest that it belongs to


def find_dots(stack: Stack, dots: list[SystemSymbol]) -> Dots:
    right = max(member.x for member in stack.members)
    best, owned = 0.0, []
    for dot in between(dots, right + _NEAREST_DOT, right + _FARTHEST_DOT):
        owner = min(stack.members, key=lambda member: abs(member.y - dot.y))
        if abs(owner.y - dot.y) < _DOT_LEVEL:
            best = max(best, dot.probability * dot.chance("kind", "dot"))
            if dot.probability > 0.5 and owner.chance("dots_up", 0) * owner.chance("dots_down", 0) < 0.5:
                owned.append((owner, dot))
    return Dots(2 * _DOT_WEIGHT * best - _DOT_WEIGHT + _DOT_WEIGHT * (best > _CLEAR_DOT), owned)


def likely_values(opinion: Detection, stem: str | None, dot_odds: float) -> tuple[Value, ...]:
    side = stem or "up"
    name_costs = -np.log(opinion.chances_of(f"value_{side}", VALUES) + 1e-5)
    dot_costs = -np.log(opinion.spread(f"dots_{side}")[:_DOT_COUNTS] + 1e-5)
    dot_costs[0] += dot_odds
    if stem and opinion.chance("stems", "both") > 0.5 and opinion.chance(f"beam_{stem}", "none") < 0.5:
        dot_costs[0] = min(dot_costs[0], dot_costs.min() + _OTHER_VOICES_DOT)
    costs = _TEMPER * (name_costs[:, None] + dot_costs).ravel()
    costs -= costs.min()
    values = []
    for index in np.argsort(costs)[:_MOST_VALUES].tolist():
        if (cost := costs.item(index)) < _COSTLIEST_VALUE:
            name, dots = divmod(index, _DOT_COUNTS)
            most_dots = len(VALUES) - 1 - name  # nothing is finer than a 128th, so that rests can fill every gap
            values.append(
                Value("long" if stem and VALUES[name] == "breve" else VALUES[name], min(dots, most_dots), cost)
            )
    if opinion.kind == "head" and values[0].name == "breve":
        values.append(Value("long", values[0].dots, _UNSEEN_LONGA))
    return tuple(sorted(values, key=lambda value: value.cost))


def lean_to_neighbours(values: tuple[Value, ...], neighbours: list[tuple[Value, ...]]) -> tuple[Value, ...]:
    """Where beams have run together, a note more likely has as many as its neighbours under them."""

    def pull(value: Value, theirs: tuple[Value, ...]) -> float:
        cost = next((other.cost for other in theirs if other.name == value.name), CERTAIN)
        return min(_NEIGHBOUR_WEIGHT * cost, _MOST_FROM_A_NEIGHBOUR)

    if not neighbours or len(values) == 1:
        return values
    costs = [value.cost + sum(pull(value, theirs) for theirs in neighbours) for value in values]
    least = min(costs)
    return tuple(value._replace(cost=cost - least) for cost, value in sorted(zip(costs, values, strict=True)))
