"""The score's bars: their numbers and lengths, pickups, endings, and the rests of several bars written out."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from notula.notation.building import writable_length
from notula.notation.graph import Box
from notula.notation.music import Bar, EndingStop
from notula.reader.geometry import Area
from notula.reader.interpret.cache import BarCache, known_of
from notula.reader.interpret.doubts import Verdict, judge
from notula.reader.interpret.endings import find_endings, repeat_counts
from notula.reader.interpret.timed import TimedBar
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import SeenBar

_TOP_LINE = 4  # steps above the middle one


class SettledBar(NamedTuple):
    timed: TimedBar
    bars: list[Bar]  # one, unless it is a rest of several


def number_bars(
    printed: list[PrintedBar], timed_bars: Iterable[TimedBar], cache: BarCache | None = None
) -> Iterator[SettledBar]:
    previous: Bar | None = None
    endings, counts = find_endings(printed), repeat_counts(printed)
    starts = {ending.bars.start: ending.passes for ending in endings}
    stops = {ending.bars[-1]: EndingStop(ending.passes, ending.hooked) for ending in endings}
    for index, timed in enumerate(timed_bars):
        bars = _written_out(_bar(timed, previous, _verdict(timed, cache)))
        bars[0].ending_start = starts.get(index, ())
        bars[-1].ending_stop, bars[-1].repeat_times = stops.get(index), counts.get(index)
        previous = bars[-1]
        yield SettledBar(timed, bars)


def _verdict(timed: TimedBar, cache: BarCache | None) -> Verdict:
    known, key = known_of(timed.seen, cache).verdicts, (timed.rhythm, timed.metre, timed.divided)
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
        rest_bars=seen.rest_bars if seen.rest_bars > 1 and not timed.rhythm.placed else 0,
        probability=verdict.probability,
        measures=verdict.measures,
        doubtful_staves=verdict.staves,
        doubtful_boxes=tuple(_box_of_staff(printed, staff - 1) for staff in verdict.staves),
        doubts=verdict.doubts or _repeat_doubts(seen, length, in_piece),
    )


def _box_of_staff(bar: PrintedBar, place: int) -> Box:
    staff, (left, _, right, _) = bar.system.staves[place], bar.seen.area
    ys = [staff.y_of(step, x) for step in (_TOP_LINE, -_TOP_LINE) for x in (left, right)]
    return bar.page.box(Area(left, min(ys), right, max(ys)))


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


def _written_out(bar: Bar) -> list[Bar]:
    """The bar, and the others of the long rest that it starts. The last of them takes the barline."""
    bars = [bar, *(Bar(bar.number + n, bar.page, bar.box, bar.length, bar.metre) for n in range(1, bar.rest_bars))]
    closing, bar.barline = bar.barline, "barline"
    bars[-1].barline = closing
    return bars
