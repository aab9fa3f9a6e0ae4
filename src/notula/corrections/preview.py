"""A corrected reading's score, worked out only as far as someone looks.

Clefs and keys are decided afresh over the whole piece. The timing of each bar is remembered until the bar is
replaced, and notes are spelled for one system at a time. So the result is what the whole score would give.

Lining up a long score's staves takes too long for a correction to wait, and one note hardly ever changes it. So the
last lineup serves until the whole score is next gone through.
"""

import gc
import time
from bisect import bisect_left
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from notula.corrections.lineups import carried_over
from notula.corrections.reading import CorrectedReading
from notula.notation.graph import Graph
from notula.notation.music import Bar, Part
from notula.notation.score import Score
from notula.reader import pipeline
from notula.reader.interpret.cache import BarCache
from notula.reader.interpret.form import SettledBar
from notula.reader.interpret.frame import Frame
from notula.reader.interpret.measures import fill_parts
from notula.reader.interpret.pitch import TIE_OF_ALTERED
from notula.reader.interpret.score import make_score
from notula.reader.interpret.voices import Chords
from notula.reader.record import CERTAIN, PageRecord

_LONGEST_REPEAT = 4  # bars
_LONG = 400  # bars
_FREEZE_EVERY = 10  # pages


class BarPlace(NamedTuple):
    system: int  # counted through the score
    bar: int  # within its system


class Passage(NamedTuple):
    """Some bars with their notes. A head's `symbol` is its id on its page."""

    bars: list[Bar]
    parts: list[Part]
    chords: Chords
    starts: dict[int, int]  # for each printed bar and the one after the last, its place among `bars`


class Whole(NamedTuple):
    score: Score  # without its graph, and without the warnings of its frame
    places: list[BarPlace]  # for each of its bars
    revision: int


def _assemble(
    pages: list[PageRecord], frame: Frame, settled: list[SettledBar], places: list[BarPlace], name: str, revision: int
) -> Whole:
    filled = fill_parts(frame, settled, lambda page, symbol: symbol)
    score = make_score(pages, settled, filled, Graph(), [Path(name)], {}, frame_warnings=[])
    return Whole(score, [place for place, own in zip(places, settled, strict=True) for _ in own.bars], revision)


class Preview:
    def __init__(self, reading: CorrectedReading) -> None:
        self.reading = reading
        self._cache: BarCache = WeakKeyDictionary()
        self._made_from: tuple[int, int] | None = None
        self._frozen_pages = 0
        self._is_lined_up = True  # afresh, and not by carrying over the last lineup
        self.reframings = 0  # how often that has turned out otherwise, so that what was shown was out of date

    def _renew(self) -> None:
        if (state := (self.reading.history.revision, len(self.reading.pages))) == self._made_from:
            return
        is_long = self._made_from and len(self.frame.bars) > _LONG
        carried = carried_over(self.frame, list(self.reading.pages.values())) if is_long else None
        self._is_lined_up = not carried
        self._start(pipeline.decide_frame(list(self.reading.pages.values()), carried), state)

    def _line_up_afresh(self) -> None:
        if self._is_lined_up or not self._made_from:
            return
        exact, self._is_lined_up = pipeline.decide_frame(list(self.reading.pages.values())), True
        if (exact.lineup.tracks, exact.parts, exact.clefs) != (
            self.frame.lineup.tracks,
            self.frame.parts,
            self.frame.clefs,
        ):
            self.reframings += 1
        self._start(exact, self._made_from)

    def _start(self, frame: Frame, state: tuple[int, int]) -> None:
        self.frame = frame
        self.settled: list[SettledBar] = []
        self._settling = pipeline.settle_bars(self.frame, self._cache)
        systems = enumerate(system for _, system in self.reading.systems)
        places = {seen: BarPlace(number, i) for number, system in systems for i, seen in enumerate(system.bars)}
        self.places = [places[printed.seen] for printed in self.frame.bars]
        # It may be called once all bars are settled, and gives this state of the score whatever is corrected later.
        pages, name = list(self.reading.pages.values()), self.reading.name
        self.assemble = cache(partial(_assemble, pages, self.frame, self.settled, self.places, name, state[0]))
        self._made_from = state

    def advance(self, seconds: float) -> bool:
        """Settle more bars, for about this long. Returns whether all are done."""
        self._renew()
        self._line_up_afresh()
        deadline = time.monotonic() + seconds
        for bar in self._settling:
            self.settled.append(bar)
            if time.monotonic() >= deadline:
                return False
        if len(self.reading.pages) >= self._frozen_pages + _FREEZE_EVERY:
            # A long score is a million objects, and each full garbage collection would stall a correction.
            # Thawing first lets go of the scores that have been closed since.
            self._frozen_pages = len(self.reading.pages)
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        return True

    def bars_of(self, system: int) -> range:
        """Their places in the frame."""
        self._renew()
        return range(bisect_left(self.places, (system, 0)), bisect_left(self.places, (system + 1, 0)))

    def passage(self, system: int) -> Passage:
        """From a line before this system to a bar after it."""
        start, stop = self.bars_of(system - 1).start, min(self.bars_of(system).stop + 1, len(self.places))
        while start and self._leans_back(start):
            start -= 1
        while len(self.settled) < stop:
            self.settled.append(next(self._settling))
        filled = fill_parts(self.frame, self.settled[start:stop], lambda page, symbol: symbol, start)
        bars: list[Bar] = []
        starts = {start: 0}
        for index in range(start, stop):
            bars += self.settled[index].bars
            starts[index + 1] = len(bars)
        return Passage(bars, filled.parts, filled.chords, starts)

    def _leans_back(self, index: int) -> bool:
        """Whether a bar's notes depend on the bar before: through a repeat sign, or an accidental tied over."""
        if index == len(self.frame.bars):
            return False
        seen, before = self.frame.bars[index].seen, self.frame.bars[index - 1].seen
        tie_in = max((head.tie_in for event in seen.events for head in event.heads), default=-CERTAIN)
        tied = any(head.tie_out + tie_in > TIE_OF_ALTERED for event in before.events for head in event.heads)
        later = enumerate(self.frame.bars[index : index + _LONGEST_REPEAT])
        return tied or any(sign.bars > distance for distance, bar in later for sign in bar.seen.bar_repeats)
