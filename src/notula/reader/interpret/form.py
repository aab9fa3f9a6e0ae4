"""The score's bars: their numbers and lengths, pickups, endings, and the rests of several bars written out."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from notula.notation.building import writable_length
from notula.notation.music import Bar, EndingStop
from notula.reader.interpret.cache import BarCache, known_of
from notula.reader.interpret.doubts import Verdict, judge
from notula.reader.interpret.timed import TimedBar
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import SeenBar


class SettledBar(NamedTuple):
    timed: TimedBar
    bars: list[Bar]  # one, unless it is a rest of several


def number_bars(
    printed: list[PrintedBar], timed_bars: Iterable[TimedBar], cache: BarCache | None = None
) -> Iterator[SettledBar]:
    previous: Bar | None = None
    open_ending: tuple[int, ...] = ()
    for index, timed in enumerate(timed_bars):
        bar = _bar(timed, previous, _verdict(timed, cache))
        bars = _written_out(bar)
        if open_ending := bar.ending_start or open_ending:
            after = printed[index + 1].seen if index + 1 < len(printed) else None
            bars[-1].ending_stop = _ending_stop(open_ending, timed.seen, after)
            open_ending = () if bars[-1].ending_stop else open_ending
        previous = bars[-1]
        yield SettledBar(timed, bars)


def _verdict(timed: TimedBar, cache: BarCache | None) -> Verdict:
    known, key = known_of(timed.seen, cache).verdicts, (timed.rhythm, timed.metre)
    if key not in known:
        known[key] = judge(timed)
    return known[key]


def _bar(timed: TimedBar, previous: Bar | None, verdict: Verdict) -> Bar:
    printed, seen, length = timed.printed, timed.seen, _length(timed)
    in_piece = previous if printed.movement is None else None
    completes_the_last = in_piece and not in_piece.pickup and in_piece.length + length == timed.metre.length
    pickup = length < timed.metre.length and bool(completes_the_last or not in_piece)
    return Bar(
        number=(in_piece.number if in_piece else 0) + (not pickup),
        page=printed.page.page.number,
        box=printed.page.box(seen.area),
        length=length,
        metre=timed.metre,
        metre_printed=timed.metre_printed,
        pickup=pickup,
        opens=printed.opens,
        movement=printed.movement,
        repeat_start=printed.repeat_start,
        barline=seen.barline_style or "barline",
        ending_start=_ending_start(seen, previous) if seen.settings.ending is None else seen.settings.ending,
        rest_bars=seen.rest_bars if seen.rest_bars > 1 and not timed.rhythm.placed else 0,
        probability=verdict.probability,
        measures=verdict.measures,
        doubts=verdict.doubts or _repeat_doubts(seen, length, in_piece),
    )


def _repeat_doubts(seen: SeenBar, length: Fraction, previous: Bar | None) -> list[str]:
    if seen.bar_repeats and not seen.settings.checked and (previous is None or previous.length != length):
        return ["its repeat sign has no whole bar before it to repeat"]
    return []


def _length(timed: TimedBar) -> Fraction:
    full = timed.metre.length
    if timed.rhythm.length in (0, full):
        return full
    length = writable_length(timed.rhythm.length)
    # If it may not be short, something was missed, and the next bar should still start on time.
    return length if timed.may_be_short else max(length, full)


def _ending_start(seen: SeenBar, previous: Bar | None) -> tuple[int, ...]:
    """Endings count upwards, which is surer than their small figures."""
    number = seen.ending.number if seen.ending else 0
    if (seen.ending or seen.under_ending) and previous and previous.ending_stop and previous.barline == "repeat_end":
        number = max(number, previous.ending_stop.passes[-1] + 1)
    return (number,) if number else ()


def _ending_stop(passes: tuple[int, ...], seen: SeenBar, after: SeenBar | None) -> EndingStop | None:
    """Nothing if the ending's bracket runs on."""
    hooked = seen.ending_hook or seen.barline_style in ("repeat_end", "final_barline")
    runs_on = after and after.under_ending and not after.ending and not hooked
    return None if runs_on else EndingStop(passes, hooked)


def _written_out(bar: Bar) -> list[Bar]:
    """The bar, and the others of the long rest that it starts. The last of them takes the barline."""
    bars = [bar, *(Bar(bar.number + n, bar.page, bar.box, bar.length, bar.metre) for n in range(1, bar.rest_bars))]
    closing, bar.barline = bar.barline, "barline"
    bars[-1].barline = closing
    return bars
