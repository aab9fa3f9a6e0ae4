"""The metre that best explains a section's opening bars, whether it is printed or not."""

import heapq
from collections import Counter
from fractions import Fraction
from math import inf
from typing import NamedTuple

from notula.notation.music import Metre
from notula.reader.interpret.bar_timer import BarTimer
from notula.reader.metres import METRE_RARITY
from notula.reader.record import Beams

_SAMPLE, _SAMPLE_FROM = 10, 30  # bars with notes on which rival metres are tried, from so many
_QUICK_SAMPLE = 4  # if most of these fit the printed metre, no rival is tried
_RIVAL_LENGTHS = 3
_FEWEST_PHRASES = 3
_BY_CHANCE = 0.4  # the share of an unmetred piece's bars that may be of one length
_USUAL_LENGTHS = (3, 4)  # quarter notes
_MOSTLY = 0.75

# Costs.
_PLAIN_PHRASE = 1.5
_FITS = 5.0  # a bar that costs less than this fits
_WORST_BAR = 12.0  # one bad bar must not decide the metre
_AGAINST_THE_PRINT = 14.0
_UNPRINTED_CHANGE = 3.0
_SIGNATURE_IGNORED = 6.0  # the metre stays as it was, though a signature was seen


class ChosenMetre(NamedTuple):
    metre: Metre
    printed: bool


def choose_metre(bars: list[BarTimer], previous: Metre | None) -> ChosenMetre:
    sample, printed = _sample(bars), bars[0].printed.metres
    if printed:
        clearest = min(printed, key=printed.__getitem__)
        if bars[0].printed.metre_is_clear:
            return ChosenMetre(clearest, printed=True)
        fits = [bar.read(clearest.length, bound=_FITS).rhythm.cost < _FITS for bar in sample[:_QUICK_SAMPLE]]
        is_whole = not previous or printed[clearest] < _SIGNATURE_IGNORED
        if is_whole and (2 * sum(fits) > len(fits) or not fits):
            return ChosenMetre(clearest, printed=True)

    best = _cheapest(_candidates(sample, printed, previous), sample)
    return ChosenMetre(best, best in printed and (best != previous or printed[best] < _SIGNATURE_IGNORED))


def _cheapest(priors: dict[Metre, float], sample: list[BarTimer]) -> Metre:
    """A race: whichever metre has cost least so far reads its next bar. Wrong ones soon fall behind, unread."""
    runners = [(prior, order, 0, False, metre) for order, (metre, prior) in enumerate(priors.items())]
    heapq.heapify(runners)
    while runners:
        cost, order, done, amid_tuplets, metre = heapq.heappop(runners)
        if done == len(sample) or not runners:
            return metre
        rhythm = sample[done].read(metre.length, amid_tuplets=amid_tuplets, bound=_WORST_BAR).rhythm
        heapq.heappush(runners, (cost + min(rhythm.cost, _WORST_BAR), order, done + 1, rhythm.has_tuplets, metre))
    return Metre(4, 4)


def is_unmetred(bars: list[BarTimer]) -> bool:
    """Whether no metre is printed, and the bars read well but agree on no length, as the phrases of a chant do."""
    first = bars[0].printed
    if first.metres or first.page.handwritten or len(sample := _sample(bars)) < _FEWEST_PHRASES:
        return False
    rhythms = [bar.read(None, bound=_WORST_BAR).rhythm for bar in sample]
    lengths = Counter(rhythm.length for rhythm in rhythms)
    if any(all(length % usual == 0 for length in lengths) for usual in _USUAL_LENGTHS):  # barlines were missed
        return False
    plain = sum(rhythm.cost < _PLAIN_PHRASE and bool(rhythm.placed) for rhythm in rhythms)
    return max(lengths.values()) <= _BY_CHANCE * len(sample) and plain >= _MOSTLY * len(sample)


def _sample(bars: list[BarTimer]) -> list[BarTimer]:
    return [bar for bar in bars[:_SAMPLE_FROM] if any(event.heads for event in bar.printed.seen.events)][:_SAMPLE]


def _candidates(sample: list[BarTimer], printed: dict[Metre, float], previous: Metre | None) -> dict[Metre, float]:
    """With their costs before any bar is tried."""
    lengths, group_starts = Counter[Fraction](), []
    for bar in sample:
        if (rhythm := bar.read(None, bound=_WORST_BAR).rhythm).placed:
            lengths[rhythm.length] += 1
            beamed = Beams(bar.printed.seen.events).before
            group_starts += [placed.onset for placed in rhythm.placed if placed.event not in beamed]

    unprinted = _AGAINST_THE_PRINT if printed else _UNPRINTED_CHANGE if previous else 0.0
    candidates: dict[Metre, float] = {}
    for length, _ in lengths.most_common(_RIVAL_LENGTHS):
        as_triplets = length * 2 / 3  # a bar of unmarked triplets looks half as long again
        for metre in filter(None, (_usual_metre(length, group_starts), _usual_metre(as_triplets, []))):
            candidates[metre] = METRE_RARITY[metre] + unprinted
    if previous:
        candidates = {metre: cost for metre, cost in candidates.items() if metre.length != previous.length}
        return candidates | printed | {previous: min(printed.get(previous, inf), _SIGNATURE_IGNORED * bool(printed))}
    return candidates | printed


def _usual_metre(length: Fraction, group_starts: list[Fraction]) -> Metre | None:
    """For bars of this length: compound if the beams and the long notes start on its beats."""
    fitting = (metre for metre in METRE_RARITY if metre.length == length)
    options = sorted(fitting, key=lambda metre: (METRE_RARITY[metre], metre.unit != 4, metre.unit))
    if not options:
        return None

    def on_the_beat(beats: int) -> int:
        return sum(onset % (length / beats) == 0 for onset in group_starts)

    compound = next((metre for metre in options if metre.beats in (6, 9, 12)), None)
    if compound and not METRE_RARITY[compound] and on_the_beat(compound.beats // 3) > on_the_beat(options[0].beats):
        return compound
    return options[0]
