"""A performance's ticks as seconds."""

from bisect import bisect_right
from itertools import pairwise

from notula.notation.playing.performance import Performance
from notula.notation.playing.ticks import QUARTER

_PAUSE = 2.0  # seconds between two pieces


class Clock:
    def __init__(self, performance: Performance) -> None:
        self._tempos, self._pauses = performance.tempos, performance.later_pieces
        self._ticks = [change.tick for change in self._tempos]
        self._seconds = [0.0]
        for change, following in pairwise(self._tempos):
            self._seconds.append(self._seconds[-1] + _length(following.tick - change.tick, change.tempo))

    def seconds(self, tick: int) -> float:
        latest = bisect_right(self._ticks, tick) - 1
        within = _length(tick - self._ticks[latest], self._tempos[latest].tempo)
        return self._seconds[latest] + within + _PAUSE * bisect_right(self._pauses, tick)

    def pace(self, tick: int) -> float:
        """The seconds that a tick takes there."""
        return _length(1, self._tempos[bisect_right(self._ticks, tick) - 1].tempo)


def _length(ticks: int, tempo: float) -> float:
    return 60 * ticks / (QUARTER * tempo)
