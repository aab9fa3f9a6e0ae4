"""Each bar's metre and rhythm, from the printed signatures and from what the bars add up to."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, zip_longest

from notula.notation.building import writable_length
from notula.notation.music import FREE, Metre
from notula.reader.interpret.bar_timer import BarTimer
from notula.reader.interpret.cache import BarCache
from notula.reader.interpret.metre_choice import ChosenMetre, choose_metre, is_unmetred
from notula.reader.interpret.timed import TimedBar
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.metres import METRE_RARITY, UNUSUAL

_STRAY_RUN = 4  # this many bars in a row of another length mean that a signature was missed
_ROOM_FOR_A_METRE = 4.0  # staff spaces before a bar's first note
_TUPLET_MEMORY = 2  # bars
_LIKELY_LENGTHS = {metre.length for metre, rarity in METRE_RARITY.items() if rarity <= UNUSUAL}
# Costs.
_EASY = 3.0  # a bar that costs no more than this is as it should be
_STRAINED = 4.0  # one that costs more may be of another length
_CLEARLY_BETTER = 3.0  # if it then costs this much less


def time_bars(bars: list[PrintedBar], parts: list[int], cache: BarCache | None = None) -> Iterator[TimedBar]:
    """Gives each bar as soon as it is settled, so that a caller who stops early pays for no more.

    `parts` gives each track's part.
    """
    timers = [BarTimer(bar, parts, _may_be_short(bars, i), cache) for i, bar in enumerate(bars)]
    signatures = [i for i, bar in enumerate(bars) if i == 0 or _may_change_metre(bar)]
    metre = None
    for start, stop in pairwise([*signatures, len(bars)]):
        while start < stop:
            corrected = bars[start].seen.settings.metre
            section = timers[start:stop]
            if not corrected and _is_a_whole_piece(bars, start, stop) and is_unmetred(section):
                yield from map(_time_freely, section)
                metre = None
                break
            metre, printed = ChosenMetre(corrected, corrected != metre) if corrected else choose_metre(section, metre)
            clear = printed and bars[start].metre_is_clear
            for timed in _until_the_metre_changes(section, metre, certain=bool(corrected), clear=clear):
                yield replace(timed, metre_printed=True) if printed else timed
                start, printed = start + 1, False


def _may_change_metre(bar: PrintedBar) -> bool:
    return bool(bar.metres or bar.seen.settings.metre) or bar.movement is not None


def _is_a_whole_piece(bars: list[PrintedBar], start: int, stop: int) -> bool:
    return all(index in (0, len(bars)) or bars[index].movement is not None for index in (start, stop))


def _time_freely(bar: BarTimer) -> TimedBar:
    """A bar of unmetred music is as long as its notes."""
    rhythm, rests = bar.read(None)
    bar.release()
    whole_notes = writable_length(rhythm.length or Fraction(4)) / 4
    unit = max(4, whole_notes.denominator)
    return TimedBar(
        bar.printed, Metre(int(whole_notes * unit), unit, FREE), False, rhythm, rests, True, False, bar.parts
    )


def _may_be_short(bars: list[PrintedBar], index: int) -> bool:
    """At either end of a section."""
    bar = bars[index]
    opens = index == 0 or bars[index - 1].seen.barline_style != "barline" or bar.repeat_start or bar.seen.ending
    closes = bar.seen.barline_style != "barline" or any(after.repeat_start for after in bars[index + 1 : index + 2])
    return bool(opens or closes)


def _until_the_metre_changes(bars: list[BarTimer], metre: Metre, *, certain: bool, clear: bool) -> Iterator[TimedBar]:
    """Stops before a run of bars that agree on another length. Those are held back until it is known if they do.

    After a clearly printed metre, such a run must start where a signature could stand unseen.
    """
    strays: list[TimedBar] = []
    stray_lengths = Counter[Fraction]()
    recent_tuplets = deque[bool](maxlen=_TUPLET_MEMORY)
    has_fitted = False
    for bar, after in zip_longest(bars, bars[1:]):
        timed = _time(bar, after, metre, amid_tuplets=any(recent_tuplets))
        recent_tuplets.append(timed.rhythm.has_tuplets)
        length = _own_length(bar, timed)
        bar.release()
        astray = not certain and length != metre.length and length in _LIKELY_LENGTHS
        if astray and has_fitted and (strays or not clear or _has_room_for_a_metre(bar.printed)):
            strays.append(timed)
            stray_lengths[length] += 1
            if stray_lengths[length] >= _STRAY_RUN:
                return
        else:
            yield from (*strays, timed)
            strays.clear()
            stray_lengths.clear()
            has_fitted = has_fitted or not astray
    yield from strays


def _has_room_for_a_metre(bar: PrintedBar) -> bool:
    seen = bar.seen
    first = min((event.x for event in seen.events if event.drop_cost > 0), default=seen.right)
    signs = (sign.area.right for sign in (*seen.clefs, *seen.key_signs) if sign.area.right < first)
    return bar.opens == "page" or first - max(signs, default=seen.left) > _ROOM_FOR_A_METRE


def _time(bar: BarTimer, after: BarTimer | None, metre: Metre, *, amid_tuplets: bool) -> TimedBar:
    rhythm, rests = bar.read(metre.length, amid_tuplets=amid_tuplets)
    divided = False
    may_be_one = after and (after.printed.opens or not _parted_by_a_person(bar.printed, after.printed))
    if rhythm.cost > _EASY and after and may_be_one and _are_halves_of_one(bar, after, metre.length):
        divided = not after.printed.opens and not (bar.may_be_short and after.may_be_short)
        bar.allow_short()
        after.allow_short()
        rhythm, rests = bar.read(metre.length, amid_tuplets=amid_tuplets)
    return TimedBar(bar.printed, metre, False, rhythm, rests, bar.may_be_short, amid_tuplets, bar.parts, divided)


def _parted_by_a_person(first: PrintedBar, second: PrintedBar) -> bool:
    """A barline that was added is certain, so the bars on both sides are whole ones."""
    strokes = first.seen.barline.strokes if first.seen.barline else ()
    return second.seen.settings.corrected and any(stroke.probability == 1 for stroke in strokes)


def _are_halves_of_one(first: BarTimer, second: BarTimer, length: Fraction) -> bool:
    """Hymnals break a bar where a line of the verse ends, and tune books where a strain does."""
    own = first.read(None, bound=_EASY).rhythm.length
    return 0 < own < length and own + second.read(None, bound=_EASY).rhythm.length == length


def _own_length(bar: BarTimer, timed: TimedBar) -> Fraction:
    """How long the bar would be with no metre to fit; nothing if it reads badly either way."""
    if timed.rhythm.cost <= _STRAINED:
        return timed.rhythm.length
    bound = min(timed.rhythm.cost - _CLEARLY_BETTER, _STRAINED)
    return bar.read(None, amid_tuplets=timed.amid_tuplets, bound=bound).rhythm.length
