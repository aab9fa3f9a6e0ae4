"""Follow the beams. Each stem says where the next one under its beam ends, and the best matches are taken first."""

import math
from bisect import bisect_right

from notula.reader.geometry import Point
from notula.reader.layout.stems import Stack
from notula.reader.record import SeenEvent

_FAINTEST_BEAM = 0.05
_NEAREST, _FARTHEST = 0.5, 25.0  # from one stem to the next
# How far a stem's guess usually misses the next tip, and how much more for each space between them.
_ERROR_ALONG, _GROWTH_ALONG = 0.6, 0.2
_ERROR_ACROSS, _GROWTH_ACROSS = 0.8, 0.1
_OTHER_SIZE = 2.5  # the cost of a beam from a grace note to a full one
_OTHER_SIDE = 0.7  # and from a stem up to a stem down
_COSTLIEST = 4.0
# A beam with stems on both sides is easily taken for two, each of which skips the other's stems.
_SKIPPING = 3.0
_UNDER_A_BEAM = 0.5  # a chance
_KNEE, _ON_THE_BEAM = 1.0, 2.0  # up or down, usually and at most: such stems end at opposite edges of their beams


def follow_beams(events: dict[Stack, SeenEvent]) -> dict[SeenEvent, SeenEvent]:
    """For each beamed event but the last, the next."""
    stacks = sorted((stack for stack in events if stack.stem), key=lambda stack: stack.tip.x)
    tips = [stack.tip for stack in stacks]
    xs = [tip.x for tip in tips]
    entering = [stack.chance(f"beam_{stack.stem}", "continue", "end") for stack in stacks]
    options = []
    for i, stack in enumerate(stacks):
        leaving = stack.chance(f"beam_{stack.stem}", "begin", "continue")
        if leaving < _FAINTEST_BEAM:
            continue
        first, guess = events[stack], stack.last.place(f"next_{stack.stem}")
        for j in range(i + 1, bisect_right(xs, xs[i] + _FARTHEST)):
            second = events[stacks[j]]
            if entering[j] < _FAINTEST_BEAM or second.x < first.x + _NEAREST:
                continue
            knee = _KNEE * (first.stem != second.stem)
            cost = _miss(guess, tips[j], xs[j] - xs[i], knee) - math.log(leaving * entering[j])
            cost += _OTHER_SIZE * ((first.smallness > 0) != (second.smallness > 0))
            cost += _OTHER_SIDE * (first.stem != second.stem)
            if cost < _COSTLIEST:
                opposite = (k for k in range(i + 1, j) if stacks[k].stem != stack.stem and entering[k] > _UNDER_A_BEAM)
                skips = any(_lies_on(tips[k], tips[i], tips[j]) for k in opposite)
                options.append((cost + _SKIPPING * skips, first, second))

    after: dict[SeenEvent, SeenEvent] = {}
    reached = set()
    for _, first, second in sorted(options, key=lambda option: option[0]):
        if first not in after and second not in reached:
            after[first] = second
            reached.add(second)
    return after


def _miss(guess: Point, tip: Point, gap: float, slack: float) -> float:
    along = abs(tip.x - guess.x) / (_ERROR_ALONG + _GROWTH_ALONG * gap)
    across = max(0, abs(tip.y - guess.y) - slack) / (_ERROR_ACROSS + _GROWTH_ACROSS * gap)
    return along + across


def _lies_on(tip: Point, start: Point, end: Point) -> bool:
    if not start.x + _NEAREST < tip.x < end.x - _NEAREST:
        return False
    return abs(start.y + (end.y - start.y) * (tip.x - start.x) / (end.x - start.x) - tip.y) < _ON_THE_BEAM
