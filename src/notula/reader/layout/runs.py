"""Picking symbols from a list that is in order from left to right."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TypeVar

from notula.reader.recognise.detections import Detection

AnySymbol = TypeVar("AnySymbol", bound=Detection)

by_x = attrgetter("x")


def between(symbols: Sequence[AnySymbol], left: float, right: float) -> Sequence[AnySymbol]:
    return symbols[bisect_left(symbols, left, key=by_x) : bisect_right(symbols, right, key=by_x)]


def runs(symbols: Sequence[AnySymbol], gap: float, place: Callable[[AnySymbol], float] = by_x) -> list[list[AnySymbol]]:
    """The symbols, divided wherever there is a gap as wide as this."""
    found: list[list[AnySymbol]] = []
    for symbol in symbols:
        if found and place(symbol) - place(found[-1][-1]) < gap:
            found[-1].append(symbol)
        else:
            found.append([symbol])
    return found
