"""Check the count of bars against the numbers that are printed at the starts of lines."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from notula.reader.interpret.form import SettledBar

_LIKELY_SLIP = 3  # bars; a last number that is further out is more likely misread itself
_MOST_SLIP = 60


class Miscount(NamedTuple):
    start: SettledBar  # the last that has the right number
    printed: int  # bars from there to the next number
    counted: int


class _Numbered(NamedTuple):
    place: int  # among the piece's bars
    printed: int
    offset: int  # from the count


def miscounts(settled: list[SettledBar]) -> Iterator[Miscount]:
    starts = [i for i, own in enumerate(settled) if i == 0 or own.timed.printed.movement is not None]
    for start, stop in pairwise([*starts, len(settled)]):
        yield from _miscounts(settled[start:stop])


def _miscounts(piece: list[SettledBar]) -> Iterator[Miscount]:
    runs = [list(run) for _, run in groupby(_numbers(piece), lambda number: number.offset)]
    # One number by itself may be misread, or be a fingering. Two that agree with each other are believed.
    trusted = [run for run in runs if len(run) > 1]
    if not trusted:
        return
    if runs[-1] is not trusted[-1] and abs(runs[-1][0].offset - trusted[-1][0].offset) <= _LIKELY_SLIP:
        trusted.append(runs[-1])
    if piece[0].timed.printed.metres:  # so the piece starts here, and not on an earlier page
        trusted.insert(0, [_Numbered(0, piece[0].bars[0].number, 0)])
    for before, after in pairwise(trusted):
        first, last = before[-1], after[0]
        slip, printed = last.offset - first.offset, last.printed - first.printed
        if printed > 0 and _open_to_choice(piece[first.place : last.place + 1]) < abs(slip) <= _MOST_SLIP:
            yield Miscount(piece[first.place], printed, printed - slip)


def _numbers(piece: list[SettledBar]) -> Iterator[_Numbered]:
    for index, own in enumerate(piece):
        if own.timed.printed.opens and (number := own.timed.printed.system.bar_number):
            yield _Numbered(index, number, number - own.bars[0].number)


def _open_to_choice(bars: list[SettledBar]) -> int:
    """How many of these bars some editors count and others do not: the short ones, and those in endings."""
    count, in_an_ending = 0, False
    for bar in (own.bars[0] for own in bars):
        in_an_ending = in_an_ending or bool(bar.ending_start)
        count += in_an_ending or bar.length < bar.metre.length
        in_an_ending = in_an_ending and not bar.ending_stop
    return count
