"""A draft's score, worked out only as far as someone looks.

Clefs and keys are decoded afresh over the whole piece. The timing of each bar is remembered until the bar is
replaced, and notes are spelled for one system at a time. So the result is what a whole assembly would give.
"""

import gc
import time
from bisect import bisect_left
from dataclasses import replace
from weakref import WeakKeyDictionary

from notula.notation.graph import Graph
from notula.notation.music import Bar, EndingStop, Measure, Part
from notula.notation.score import Score
from notula.reader.assemble import Assembler
from notula.reader.metre import Memory
from notula.reader.pitch import TIE_OF_ALTERED
from notula.review.draft import Draft

_FREEZE_EVERY = 10  # pages


class Outline:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._memory: Memory = WeakKeyDictionary()
        self._made_from: tuple[int, int] | None = None
        self._frozen_pages = 0

    def _renew(self) -> None:
        if (state := (self.draft.history.revision, len(self.draft.places))) == self._made_from:
            return
        systems = self.draft.systems
        self.assembler = Assembler(systems, Graph(), self._memory)
        self._framing = self.assembler.frame()
        places = {seen: (s, b) for s, system in enumerate(systems) for b, seen in enumerate(system.bars)}
        self.places = [places[slot.seen] for slot in self.assembler.slots]  # each slot's system and bar
        self._made_from = state

    def advance(self, seconds: float) -> bool:
        """Time and judge more bars, for about this long. Returns whether all are done."""
        self._renew()
        deadline = time.monotonic() + seconds
        complete = all(time.monotonic() < deadline for _ in self._framing)
        if complete and len(self.draft.pages) >= self._frozen_pages + _FREEZE_EVERY:
            # A long score is a million objects, and each full garbage collection would stall a correction.
            # Thawing first lets go of the scores that have been closed since.
            self._frozen_pages = len(self.draft.pages)
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        return complete

    def bar(self, slot: int) -> Bar:
        return self.assembler.bars[self.assembler.starts[slot]]

    def slots(self, system: int) -> range:
        self._renew()
        return range(bisect_left(self.places, (system, 0)), bisect_left(self.places, (system + 1, 0)))

    def spell(self, system: int) -> tuple[list[Part], int]:
        """The parts from a line before this system to a bar after it, and the bar that they start at."""
        own, assembler = self.slots(system), self.assembler
        start, stop = self.slots(system - 1).start, min(own.stop + 1, len(self.places))
        while start and self._leans_back(start):
            start -= 1
        while len(assembler.timed) < stop:
            next(self._framing)
        assembler.graph.edges.clear()
        return assembler.fill(start, stop), assembler.starts[start]

    def _leans_back(self, slot: int) -> bool:
        """Whether a bar's notes depend on the bar before: through a repeat sign, or an accidental tied over."""
        seen, before = (self.assembler.slots[i].seen for i in (slot, slot - 1))
        tied = max((h.tie_in for e in seen.events for h in e.heads), default=-9.0)
        return bool(seen.repeated) or any(h.tie_out + tied > TIE_OF_ALTERED for e in before.events for h in e.heads)

    def excerpt(self, system: int, parts: list[Part], first: int) -> tuple[Score, int]:
        """The system on a page of its own, and that page's number. A bar on either side holds its ties and slurs."""
        own, starts = self.slots(system), self.assembler.starts
        start, stop = starts[max(own.start - 1, 0)], starts[min(own.stop + 1, len(self.places))]
        left, right = starts[own.start], starts[own.stop]
        bars = [
            replace(bar, opens="page" if i in (left, right) else None)
            for i, bar in enumerate(self.assembler.bars[start:stop], start)
        ]
        for bar in bars[: left - start] + bars[right - start :]:
            bar.ending_start, bar.ending_stop = (), None
        _close_endings(bars[left - start : right - start])
        present = sorted(set(self.assembler.timed[own.start].parts))
        shown = [replace(parts[p], name="", measures=parts[p].restated(start - first, stop - first)) for p in present]
        for chord in (chord for part in shown for measure in part.measures for chord in measure.chords):
            chord.tuplet = chord.tuplet and chord.tuplet._replace(
                marked=True
            )  # a guessed one must be seen, to be checked
        if stop == right:  # without a single break to keep to, Verovio would choose its own
            bars.append(
                replace(bars[-1], opens="page", rest_bars=0, ending_start=(), ending_stop=None, repeat_start=False)
            )
            for part in shown:
                part.measures.append(Measure())
        return Score("", shown, bars, Graph()), 1 + (start < left)


def _close_endings(bars: list[Bar]) -> None:
    """An ending that runs over the line's end must still start and stop within it."""
    number = None
    for bar in bars:
        number = bar.ending_start or number
        if bar.ending_stop:
            bars[0].ending_start = bars[0].ending_start if number else bar.ending_stop.passes
            number = None
    if number:
        bars[-1].ending_stop = EndingStop(number, hooked=False)
