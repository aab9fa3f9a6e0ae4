"""First and second endings, and repeat counts.

Boxed letters and bar numbers look like an ending's corner, and its own figure is often missed. So endings are looked
for only where they can be: up to a repeat sign, and straight after it.
"""

from itertools import pairwise, zip_longest
from typing import NamedTuple

from notula.notation.jumps import Jump, jumps_in
from notula.notation.signs import Segno, Words
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.record import SeenBar

_LONGEST = 24  # bars under one bracket


class Ending(NamedTuple):
    bars: range  # among the printed bars
    passes: tuple[int, ...]
    hooked: bool  # its bracket turns down at the end


def find_endings(printed: list[PrintedBar]) -> list[Ending]:
    seen = [bar.seen for bar in printed]
    endings: list[Ending] = []
    if printed and not printed[0].metres and _is_plain(seen[0]):  # the pages begin among the endings
        endings += _labelled(seen, _chain(seen, _bracket_from(seen, 0)), first=_number(seen[0]))
    free = endings[-1].bars.stop if endings else 0  # the first bar that an ending could start in
    for index, bar in enumerate(printed):
        if bar.repeat_start or bar.movement is not None or index == 0:
            free = max(free, index + 1)
        if index >= free and bar.seen.barline_style == "repeat_end":
            if (start := _start_of_first(seen, range(free, index + 1))) is not None:
                endings += _labelled(seen, _chain(seen, range(start, index + 1)), first=1)
            free = max(index + 2, endings[-1].bars.stop if endings else 0)
    return _with_settings(endings + _cut_off(seen, free), seen)


def _with_settings(found: list[Ending], seen: list[SeenBar]) -> list[Ending]:
    """An ending that a person has set needs no repeat sign."""
    settings = {index: bar.settings.ending for index, bar in enumerate(seen) if bar.settings.ending is not None}
    if not settings:
        return found
    spans = {ending.bars.start: ending.bars for ending in found}
    passes = {ending.bars.start: ending.passes for ending in found} | settings
    starts = sorted(start for start, own in passes.items() if own)
    endings = []
    for start, following in pairwise([*starts, len(seen)]):
        stop = min(following, (spans.get(start) or _bracket_from(seen, start)).stop)
        endings.append(Ending(range(start, stop), passes[start], _is_hooked(seen[stop - 1])))
    return endings


def stray_endings(printed: list[PrintedBar]) -> list[PrintedBar]:
    """The bars where an ending plainly starts, though no repeat sign goes with it."""
    taken = {index for ending in find_endings(printed) for index in ending.bars}
    seen = [bar.seen for bar in printed]
    corners = (index for index, bar in enumerate(seen) if index not in taken and _is_plain(bar))
    return [printed[index] for index in corners if _label(seen[index]) or _is_a_whole_bracket(seen, index)]


def lone_second_endings(printed: list[PrintedBar]) -> list[PrintedBar]:
    """The bars whose corner and figure follow a repeat sign, though nothing shows where the first ending starts."""
    taken = {index for ending in find_endings(printed) for index in ending.bars}
    after_a_repeat = (i for i in range(1, len(printed)) if printed[i - 1].seen.barline_style == "repeat_end")
    return [printed[i] for i in after_a_repeat if i not in taken and _label(printed[i].seen)[:1] == (2,)]


def _is_a_whole_bracket(seen: list[SeenBar], start: int) -> bool:
    """Over several bars and down to its hook, as no box around a letter is."""
    bars = _bracket_from(seen, start)
    return len(bars) > 1 and seen[bars[-1]].ending_hook


def jumps_to_nowhere(printed: list[PrintedBar]) -> list[PrintedBar]:
    """The bars with a D.S., if no segno was found in their piece up to there."""
    jumps, has_segno = [], False
    for bar in printed:
        signs = [direction.sign for direction in bar.seen.directions]
        has_segno = (has_segno and bar.movement is None) or any(isinstance(sign, Segno) for sign in signs)
        if not has_segno and any(isinstance(sign, Words) and Jump.DAL_SEGNO in jumps_in(sign.text) for sign in signs):
            jumps.append(bar)
    return jumps


def unclosed_repeats(printed: list[PrintedBar]) -> list[PrintedBar]:
    """The bars where a repeat starts, if another starts or the piece ends before any sign leads back."""
    unclosed, opened = [], None
    for bar, after in zip_longest(printed, printed[1:]):
        opened = bar if bar.repeat_start else opened
        ends = (
            (after.repeat_start or after.movement is not None) if after else bar.seen.barline_style == "final_barline"
        )
        if bar.seen.barline_style == "repeat_end":
            opened = None
        elif opened and ends:
            unclosed.append(opened)
            opened = None
    return unclosed


def repeat_counts(printed: list[PrintedBar]) -> dict[int, int]:
    """By the bar that ends the passage. The count may stand over its first."""
    counts, times = {}, None
    for index, bar in enumerate(printed):
        times = bar.repeat_times or (None if bar.repeat_start else times)
        if bar.seen.barline_style == "repeat_end":
            if times:
                counts[index] = times
            times = None
    return counts


def _is_plain(bar: SeenBar) -> bool:
    """Both an ending's corner and its bracket were seen."""
    return bool(bar.ending and bar.under_ending)


def _is_marked(seen: list[SeenBar], index: int) -> bool:
    return index < len(seen) and bool(seen[index].ending or seen[index].under_ending)


def _label(bar: SeenBar) -> tuple[int, ...]:
    return bar.ending.passes if bar.ending else ()


def _number(bar: SeenBar) -> int:
    return (_label(bar) or (bar.ending.number,))[0] if bar.ending else 1


def _start_of_first(seen: list[SeenBar], passage: range) -> int | None:
    """Where the ending starts that leads to the repeat sign at the end of these bars."""
    last = passage[-1]
    followed = _is_marked(seen, last + 1)
    start = last
    while not seen[start].ending and seen[start].under_ending and start - 1 in passage and _is_marked(seen, start - 1):
        start -= 1
    if _is_plain(seen[start]):
        return start
    # The bracket may be lost for a stretch, as at a line's start.
    corner = next((index for index in reversed(passage[-_LONGEST:]) if _is_plain(seen[index])), None)
    if corner is not None and (followed or seen[last].under_ending):
        return corner
    # Or it is lost altogether, and the figures alone tell.
    figure = next((index for index in reversed(passage[-_LONGEST:]) if _label(seen[index])), None)
    if figure is not None and followed and _label(seen[last + 1])[:1] == (max(_label(seen[figure])) + 1,):
        return figure
    if (_is_marked(seen, start) and followed) or _label(seen[last]):
        return start
    second = last + 1 < len(seen) and _is_plain(seen[last + 1]) and _number(seen[last + 1]) == 2
    return start if second or (seen[last].under_ending and seen[last].ending_hook) else None


def _bracket_from(seen: list[SeenBar], start: int) -> range:
    stop = start + 1
    while stop < len(seen) and seen[stop].under_ending and not seen[stop].ending and not _is_hooked(seen[stop - 1]):
        stop += 1
    return range(start, stop)


def _is_hooked(bar: SeenBar) -> bool:
    return bar.ending_hook or bar.barline_style in ("repeat_end", "final_barline")


def _chain(seen: list[SeenBar], first: range) -> list[range]:
    """An ending, and those that follow it."""
    chain = [first]
    while seen[chain[-1][-1]].barline_style == "repeat_end" and _is_marked(seen, chain[-1].stop):
        chain.append(_bracket_from(seen, chain[-1].stop))
    return chain


def _labelled(seen: list[SeenBar], chain: list[range], first: int) -> list[Ending]:
    """Their printed passes, if those name each pass once. Otherwise they count upwards."""
    labels = [_label(seen[bars.start]) for bars in chain]
    if len(labels) > 1 and not labels[0] and labels[1]:
        labels[0] = tuple(range(first, labels[1][0]))
    for before, place in pairwise(range(len(labels))):
        labels[place] = labels[place] or (max(labels[before], default=0) + 1,)
    named = sorted(number for label in labels for number in label)
    if not all(labels) or named != list(range(first, first + len(named))):
        labels = [(number,) for number in range(first, first + len(chain))]
    return [Ending(bars, label, _is_hooked(seen[bars[-1]])) for bars, label in zip(chain, labels, strict=True)]


def _cut_off(seen: list[SeenBar], free: int) -> list[Ending]:
    """A first ending whose bracket runs on past the last page."""
    start = next((index for index in reversed(range(free, len(seen))) if seen[index].ending), None)
    if start is None or not _is_plain(seen[start]) or _is_hooked(seen[-1]):
        return []
    bars = _bracket_from(seen, start)
    return _labelled(seen, [bars], first=1) if bars.stop == len(seen) else []
