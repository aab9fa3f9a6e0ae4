"""One system of a reading as a score of its own, for engraving beside its scan."""

from dataclasses import replace
from typing import NamedTuple

from notula.corrections.preview import Passage, Preview
from notula.notation.graph import Graph
from notula.notation.music import Bar, EndingStop, Measure, Part
from notula.notation.score import Score


class Excerpt(NamedTuple):
    score: Score
    page: int  # that the system fills; a bar on the page before and on the page after holds its ties and slurs


def excerpt(preview: Preview, system: int, passage: Passage) -> Excerpt:
    own, starts = preview.bars_of(system), passage.starts
    left, right = starts[own.start], starts[own.stop]
    start, stop = starts.get(own.start - 1, left), starts.get(own.stop + 1, right)

    before, line, after = passage.bars[start:left], passage.bars[left:right], passage.bars[right:stop]
    present = sorted(set(preview.settled[own.start].timed.parts))
    parts = [_shown(passage.parts[number], start, stop) for number in present]
    if not after:  # without a single break to keep to, Verovio would choose its own
        after = [replace(line[-1], rest_bars=0, repeat_start=False)]
        for part in parts:
            part.measures.append(Measure())

    bars = [
        *(replace(bar, opens=None, ending_start=(), ending_stop=None) for bar in before),
        *_with_closed_endings(_on_a_page(line)),
        *(replace(bar, ending_start=(), ending_stop=None) for bar in _on_a_page(after)),
    ]
    return Excerpt(Score("", parts, bars, Graph()), 2 if before else 1)


def _shown(part: Part, start: int, stop: int) -> Part:
    measures = part.restated(start, stop)
    for chord in (chord for measure in measures for chord in measure.chords):
        if chord.tuplet:  # a guessed one must be seen, to be checked
            chord.tuplet = chord.tuplet._replace(marked=True)
    return replace(part, name="", measures=measures)


def _on_a_page(bars: list[Bar]) -> list[Bar]:
    return [replace(bar, opens=None if i else "page") for i, bar in enumerate(bars)]


def _with_closed_endings(bars: list[Bar]) -> list[Bar]:
    """An ending that runs over the line's end must still start and stop within it."""
    passes: tuple[int, ...] = ()
    for bar in bars:
        passes = bar.ending_start or passes
        if bar.ending_stop and not passes:
            bars[0].ending_start = bar.ending_stop.passes
        if bar.ending_stop:
            passes = ()
    if passes:
        bars[-1].ending_stop = EndingStop(passes, hooked=False)
    return bars
