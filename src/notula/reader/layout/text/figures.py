"""The figures that tell of the form: bar numbers, the labels of endings, and how often a passage is repeated."""

import re

from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.recognise.text.lines import AS_WORDS, TextLine, TextPatch, join_patches
from notula.reader.recognise.text.reader import TextReader
from notula.reader.record import SeenBar, SeenEnding

# Lengths are in staff spaces.
_NUMBER_PLACE = (-4.5, 2.6)  # of a bar number's left edge, from its staff's
_NUMBER_HEIGHT = (2.6, 6.5)  # above the middle line
_WIDEST_NUMBER = 4.5
_LABEL = (1.3, 6.5)  # from the left edge of an ending's sign
_LABEL_DROP, _LABEL_HEIGHT = 1.5, 1.1
_COUNT_HEIGHT = (2.3, 9.0)
_COUNT_REACH = 12.0  # from a repeat sign
_WIDEST_COUNT = 16.0
_WORD_GAP = 1.4  # in heights of the text

_CLEAR = 0.9  # the mean probability of the figures
_PASSES = re.compile(r"[1-9](?:[., ]*[-\u2013,.+&/] ?[1-9](?!\d))*(?!\d)")
_TIMES = re.compile(
    r"(?i)\W*(?:play |repeat )?(?:([2-9]) ?(?:[x\u00d7]s?|times|mal|fois|volte|veces)|[x\u00d7] ?([2-9]))\W*"
)


def read_figures(system: LinkedSystem, patches: list[TextPatch], reader: TextReader) -> Attachments:
    found = Attachments(bar_number=_bar_number(system, patches, reader))
    for bar in system.bars:
        if bar.ending:
            found.ending_passes[bar.id] = parse_passes(_label(bar.ending, reader))
        if times := _repeat_times(system, bar, patches, reader):
            found.repeat_times[bar.id] = times
    return found


def parse_passes(label: str) -> tuple[int, ...]:
    """Such as "1, 2." or "1.-3.". Nothing if the label names no passes."""
    if not (match := _PASSES.match(label)):
        return ()
    passes = [int(label[0])]
    for between, figure in re.findall(r"(\D+)(\d)", match[0]):
        if int(figure) <= passes[-1]:
            break
        is_range = "-" in between or "\u2013" in between
        passes += range(passes[-1] + 1 if is_range else int(figure), int(figure) + 1)
    return tuple(passes)


def _label(ending: SeenEnding, reader: TextReader) -> str:
    """The detector does not take it for text, so the place under the bracket's corner is read as it is."""
    left, right = (ending.area.left + offset for offset in _LABEL)
    read = reader.read(TextLine([TextPatch(left, right, ending.area.top + _LABEL_DROP, _LABEL_HEIGHT, AS_WORDS)]))
    return read.text if read.probability > _CLEAR else ""


def _above(system: LinkedSystem, patches: list[TextPatch], heights: tuple[float, float]) -> list[TextPatch]:
    lowest, highest = heights
    return [patch for patch in patches if lowest < system.staves[0].middle(patch.left) - patch.y < highest]


def _bar_number(system: LinkedSystem, patches: list[TextPatch], reader: TextReader) -> int | None:
    before, after = _NUMBER_PLACE
    near = [patch for patch in patches if before < patch.left - system.left < after and patch.width < _WIDEST_NUMBER]
    for patch in _above(system, near, _NUMBER_HEIGHT):
        read = reader.read(TextLine([patch]))
        if read.probability > _CLEAR and re.fullmatch("[1-9][0-9]{0,3}", read.text):
            return int(read.text)
    return None


def _repeat_times(system: LinkedSystem, bar: SeenBar, patches: list[TextPatch], reader: TextReader) -> int | None:
    """It stands over the sign that ends the passage, or over the one that starts it."""
    if bar.barline_style == "repeat_end":
        left, right = max(bar.left, bar.right - _COUNT_REACH), bar.right + 1
    elif bar.repeat_start:
        left, right = bar.left, min(bar.right - 1, bar.left + _COUNT_REACH)
    else:
        return None
    near = [patch for patch in patches if patch.right > left and patch.left < right]
    for line in join_patches(_above(system, near, _COUNT_HEIGHT), _WORD_GAP):
        if line.width < _WIDEST_COUNT and (match := _TIMES.fullmatch(reader.read(line).text)):
            return int(match[1] or match[2])
    return None
