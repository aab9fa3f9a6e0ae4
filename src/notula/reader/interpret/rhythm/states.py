"""A half-finished reading of a bar, as the search holds it.

Times are in ticks, and events go by their index. A state is never changed once it is queued.
The classes are not frozen only because that makes them slow to build.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from notula.reader.record import Value

NONE = -1  # in place of an index
UNMARKED_BIT = 1


def number_bit(index: int) -> int:
    return 2 << index


class TupletSpan(NamedTuple):
    start: int
    end: int
    actual: int
    normal: int
    number: int  # an index into the bar's numbers

    def has_time(self, time: int, shortest: int) -> bool:
        """Whether a note of this tuplet can start then, if the shortest plain note lasts so long."""
        return (time - self.start) * self.actual % (self.normal * shortest) == 0


@dataclass(eq=False, slots=True)
class Voice:
    end: int
    staff: int
    stem: str | None
    tuplet: TupletSpan | None  # that it has yet to finish
    awaits: int  # the event that its open beam leads to
    last: int  # its latest event

    @property
    def busy_until(self) -> int:
        return max(self.end, self.tuplet.end) if self.tuplet else self.end


@dataclass(eq=False, slots=True)
class Step:
    """One event that was given a time."""

    before: "Step | None"
    event: int
    onset: int
    length: int
    value: Value
    tuplet: TupletSpan | None
    follows: int  # the event before it in its voice


@dataclass(eq=False, slots=True)
class State:
    cost: float
    now: int = 0  # the time of the latest column
    column: int = NONE  # the event that gives that column its place
    voices: tuple[Voice, ...] = ()
    paid: int = 0  # a bit for each tuplet number that is used, and one for the first unmarked tuplet
    step: Step | None = None

    def outlook(self) -> object:
        """Two states with the same outlook have much the same future, so only the cheaper is followed."""
        return self.now, self.paid, frozenset([(own.end, own.staff, own.stem, own.tuplet) for own in self.voices])

    def steps(self) -> Iterator[Step]:
        """The latest first."""
        step = self.step
        while step:
            yield step
            step = step.before
