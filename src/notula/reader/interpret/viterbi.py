"""The cheapest run of states, for what seldom changes and is read again and again, as clefs and keys are."""

from collections.abc import Sequence

import numpy as np


def cheapest_path(costs: Sequence[np.ndarray], changes: Sequence[float]) -> list[int]:
    """`costs[i]` holds each state's cost at step i, and any change of state just before that costs `changes[i]`."""
    totals = [costs[0]]
    for cost, change in zip(costs[1:], changes[1:], strict=True):
        totals.append(cost + np.minimum(totals[-1], totals[-1].min() + change))

    state = int(totals[-1].argmin())
    path = [state]
    for step in range(len(costs) - 1, 0, -1):
        before = totals[step - 1]
        if before[state] > before.min() + changes[step]:
            state = int(before.argmin())
        path.append(state)
    return path[::-1]
