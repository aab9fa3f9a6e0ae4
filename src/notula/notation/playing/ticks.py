"""Playing counts time in whole ticks, as MIDI does."""

from fractions import Fraction
from itertools import accumulate

from notula.notation.music import Bar

QUARTER = 960  # ticks; whole for 128ths, triplets and quintuplets


def ticks(quarters: Fraction) -> int:
    return quarters.numerator * QUARTER // quarters.denominator


def bar_starts(bars: list[Bar]) -> list[int]:
    """Where each bar starts as the score is written, with no repeats, and where the last one ends."""
    return [0, *accumulate(ticks(bar.length) for bar in bars)]
