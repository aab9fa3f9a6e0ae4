"""Compare a reading with its truth bar by bar, for calibration and for the benchmarks."""

from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from fractions import Fraction
from io import BytesIO

from lxml import etree

from notula.notation.musicxml import write_musicxml
from notula.notation.score import Score

Element = etree._Element


def as_xml(score: Score) -> Element:
    buffer = BytesIO()
    write_musicxml(score, buffer)
    return etree.fromstring(buffer.getvalue())


def timed_elements(root: Element, tag: str) -> Iterator[tuple[int, Fraction, Element]]:
    """Each child of a measure with this tag, with its bar's index and its onset."""
    for part in root.iter("part"):
        divisions = 1
        for index, measure in enumerate(part.iter("measure")):
            now = onset = Fraction(0)
            for element in measure:
                divisions = int(element.findtext("divisions") or divisions)
                if element.find("chord") is None:
                    length = Fraction(element.findtext("duration", "0")) / divisions
                    onset, now = now, now + (-length if element.tag == "backup" else length)
                if element.tag == tag:
                    yield index, onset + Fraction(element.findtext("offset", "0")) / divisions, element


def bar_contents(root: Element) -> list[Hashable]:
    """For each bar, the printed notes and rests of all its staves: onset, pitch, value, dots and accidental."""
    bars: list[list[tuple[object, ...]]] = [[] for _ in root.findall("part[1]/measure")]
    for index, onset, note in timed_elements(root, "note"):
        if note.get("print-object") == "no" or index >= len(bars):
            continue
        pitch = note.findtext("pitch/step", "") + note.findtext("pitch/octave", "")
        value = "whole" if note.find("rest[@measure='yes']") is not None else note.findtext("type", "whole")
        if pitch or value != "whole":
            bars[index].append(
                (round(float(onset), 2), pitch, value, len(note.findall("dot")), note.findtext("accidental", ""))
            )
    return [tuple(sorted(set(bar))) for bar in bars]


def right_bars(truth: Element, score: Score) -> list[bool]:
    found = bar_contents(as_xml(score))
    right = [False] * len(found)
    for _, start, count in SequenceMatcher(None, bar_contents(truth), found, autojunk=False).get_matching_blocks():
        right[start : start + count] = [True] * count
    return right
