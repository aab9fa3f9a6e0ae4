"""Compare a reading with its truth bar by bar, for calibration and for the benchmarks."""

from collections.abc import Hashable
from difflib import SequenceMatcher
from io import BytesIO

from lxml import etree

from notula.notation.musicxml import write_musicxml
from notula.notation.musicxml_input import timed_elements
from notula.notation.score import Score

Element = etree._Element


def as_xml(score: Score) -> Element:
    buffer = BytesIO()
    write_musicxml(score, buffer)
    return etree.fromstring(buffer.getvalue())


def bar_contents(root: Element) -> list[Hashable]:
    """For each bar, what a player would do: the onset, pitch and duration of the printed notes and rests.

    Editions and encoders differ in cautionary accidentals, grace notes' values, whole-bar rests and which
    staff holds a note, so none of these counts.
    """
    bars: list[set[tuple[object, ...]]] = [set() for _ in root.findall("part[1]/measure")]
    for index, onset, length, note in timed_elements(root, "note"):
        pitch = note.findtext("pitch/step", "") + note.findtext("pitch/octave", "")
        whole_bar = not pitch and (
            note.find("rest[@measure='yes']") is not None or note.findtext("type", "whole") == "whole"
        )
        if note.get("print-object") != "no" and index < len(bars) and not whole_bar:
            alter = float(note.findtext("pitch/alter", "0"))
            sound = ("slash", 0.0) if note.findtext("notehead") == "slash" else (pitch, alter)
            bars[index].add((round(float(onset), 2), *sound, round(float(length), 2)))
    return [frozenset(bar) for bar in bars]


def right_bars(truth: Element, score: Score) -> list[bool]:
    found = bar_contents(as_xml(score))
    right = [False] * len(found)
    for _, start, count in SequenceMatcher(None, bar_contents(truth), found, autojunk=False).get_matching_blocks():
        right[start : start + count] = [True] * count
    return right
