"""What the rhythm search is given, and what it gives back."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from notula.notation.music import Tuplet
from notula.reader.record import Beams, SeenEvent, SeenTuplet, Value


class BarContent(NamedTuple):
    events: list[SeenEvent]  # from left to right
    beams: Beams
    numbers: list[SeenTuplet]
    parts: list[int]  # of each staff


class Demands(NamedTuple):
    length: Fraction | None  # without one, the bar is as long as its voices agree
    may_be_short: bool = False  # as a pickup may
    amid_tuplets: bool = False  # the bars just before it have some


class Placed(NamedTuple):
    """An event with its time."""

    event: SeenEvent
    onset: Fraction
    duration: Fraction
    value: Value
    tuplet: Tuplet | None
    number: SeenTuplet | None  # that marks its tuplet
    follows: SeenEvent | None  # in its voice


@dataclass(eq=False)
class Rhythm:
    """One reading of a bar. Events that it leaves out are grace notes, or were never there."""

    cost: float
    length: Fraction
    placed: list[Placed]

    @classmethod
    def empty(cls, cost: float) -> "Rhythm":
        return cls(cost, Fraction(0), [])

    @property
    def has_tuplets(self) -> bool:
        return any(placed.tuplet for placed in self.placed)


def vertical_gap(a: SeenEvent, b: SeenEvent) -> float:
    """Negative if they overlap."""
    return max(a.top - b.bottom, b.top - a.bottom)
