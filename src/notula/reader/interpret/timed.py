"""A bar whose metre and rhythm are settled."""

from dataclasses import dataclass

from notula.notation.music import Metre
from notula.reader.interpret.rhythm.bar import Rhythm
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import SeenBar, SeenEvent


@dataclass
class TimedBar:
    printed: PrintedBar
    metre: Metre
    metre_printed: bool
    rhythm: Rhythm
    bar_rests: list[SeenEvent]  # that fill it whatever its length
    may_be_short: bool
    amid_tuplets: bool  # the bars just before it have some
    parts: list[int]  # of each staff
    divided: bool = False  # a plain barline, within a line, parts it from the rest of its time

    @property
    def seen(self) -> SeenBar:
        return self.printed.seen

    @property
    def timed_events(self) -> set[SeenEvent]:
        return {placed.event for placed in self.rhythm.placed}.union(self.bar_rests)
