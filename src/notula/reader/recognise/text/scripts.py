"""Choose the script of a page's text. It is taken for Latin until reading it so has gone badly.

A page with little text may leave that open, or mislead. It is then read again, in the script of its document.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from notula.reader.recognise.text.characters import LATIN, OTHER_SCRIPTS, Script
from notula.reader.recognise.text.lines import TextLine
from notula.reader.recognise.text.reader import ReadText, TextReader

_WELL_READ = 0.93  # the mean probability of a line's letters
_SHORTEST_LINE = 5.0  # staff spaces of text; shorter ones are often scraps of music
_LEAST_BADLY_READ = 0.3  # the share of a page's text
_SAMPLE_LINES, _SAMPLE_WIDTH = 3, 22.0  # the width is in staff spaces
_FEWEST_LETTERS = 4
_LEAST_COVERAGE = 0.8
_LEAST_SURENESS = 0.5  # the share of the sample that another script must read surely
_SURE_LETTER = 0.9
_CLEARLY_BETTER = 0.1


def choose_script(reader: TextReader, usual: str = "") -> Script | None:
    """From the lines that this reader has recognised in Latin letters. Nothing if those read well.

    `usual` names the document's script, which is taken unless another is clearly better.
    """
    lines = {line: read for line, read in reader.recognised.items() if line.inked_width > _SHORTEST_LINE}
    bad = [line for line, read in lines.items() if _is_badly_read(line, read)]
    if sum(line.inked_width for line in bad) <= _LEAST_BADLY_READ * sum(line.inked_width for line in lines):
        return None
    sample = [_start_of(line) for line in sorted(bad, key=lambda line: -line.inked_width)[:_SAMPLE_LINES]]

    def sure_width(script: Script) -> float:
        """How much of the sample is read surely as letters of this script."""
        return sum(line.inked_width * _sureness(line, reader.recognise(line, script)) for line in sample)

    widths = {
        script: sure_width(script) / sum(line.inked_width for line in sample) for script in (LATIN, *OTHER_SCRIPTS)
    }
    best = max(OTHER_SCRIPTS, key=widths.__getitem__)
    for script in (script for script in OTHER_SCRIPTS if script.name == usual):
        if widths[script] + _CLEARLY_BETTER > max(widths.values()) and widths[script] > 0:
            return script
    return best if widths[best] > max(widths[LATIN] + _CLEARLY_BETTER, _LEAST_SURENESS) else LATIN


def usual_script(names: Iterable[str]) -> str:
    """Of a document whose pages chose these. Nothing, unless it is another than Latin."""
    counts = Counter(name for name in names if name and name != LATIN.name)
    return max(counts, key=counts.__getitem__, default="")


def _is_badly_read(line: TextLine, read: ReadText) -> bool:
    return read.probability < _WELL_READ or coverage(line, read) < _LEAST_COVERAGE


def coverage(line: TextLine, read: ReadText) -> float:
    """The share of a line's width in which something was read. A network is silent on letters that it lacks."""
    xs = [own.x for own in read.characters if own.text != " "]
    reach = read.script.letter_width * line.height
    widths = (
        min(patch.width, reach * sum(patch.left - 0.5 < x < patch.right + 0.5 for x in xs)) for patch in line.patches
    )
    return sum(widths) / line.inked_width


def _sureness(line: TextLine, read: ReadText) -> float:
    printed = [own for own in read.characters if own.text not in " -.,"]
    sure = sum(own.probability > _SURE_LETTER and read.script.count(own.text) for own in printed)
    return coverage(line, read) * sure / max(len(printed), _FEWEST_LETTERS)


def _start_of(line: TextLine) -> TextLine:
    patches, left = [], _SAMPLE_WIDTH
    for patch in line.patches:
        if left > 0:
            patches.append(replace(patch, right=min(patch.right, patch.left + max(left, _SHORTEST_LINE))))
            left -= patch.width
    return TextLine(patches)
