"""What has been worked out about each bar, for whoever asks twice.

The review page keeps a cache, so that a correction costs the time of one bar. The workers on a long input fill one for
their own pages, so that little is left for the one core that joins them. A bar's record never changes, and an answer
is used only if the very same question comes up, so the score is the same with a cache as without.
"""

from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.music import Metre
from notula.reader.interpret.doubts import Verdict
from notula.reader.interpret.rhythm.bar import Rhythm
from notula.reader.record import SeenBar, SeenEvent


class Question(NamedTuple):
    length: tuple[int, int] | None  # as a ratio, which is quicker to look up than a Fraction
    amid_tuplets: bool
    may_be_short: bool
    bound: float
    grouping: tuple[int, ...]  # for each staff, the first staff of its part


class Answer(NamedTuple):
    rhythm: Rhythm
    bar_rests: list[SeenEvent]


@dataclass
class KnownOfBar:
    answers: dict[Question, Answer] = field(default_factory=dict)
    verdicts: dict[tuple[Rhythm, Metre, bool], Verdict] = field(default_factory=dict)


BarCache = MutableMapping[SeenBar, KnownOfBar]


def known_of(bar: SeenBar, cache: BarCache | None) -> KnownOfBar:
    if cache is None:
        return KnownOfBar()
    if bar not in cache:
        cache[bar] = KnownOfBar()
    return cache[bar]
