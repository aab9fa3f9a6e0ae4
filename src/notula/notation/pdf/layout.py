"""A piece as the MEI from which it is printed. This mends what Verovio would lose or spoil from MusicXML alone."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from lxml import etree

from notula.notation.mei import to_mei
from notula.notation.music import Bar, Direction, Part
from notula.notation.musicxml_header import printable
from notula.notation.score_data import ScoreData
from notula.notation.signs import ChordSymbol

_MEI = "{http://www.music-encoding.org/ns/mei}"
_NUDGE = Fraction(1, 2)  # quarter notes
_ROOT_AND_BASS = re.compile(r"^\W*[A-G][#b♯♭]?|/ ?[A-G][#b♯♭]?\W*$")
_TITLE_LETTERS = 45  # more than these do not fit across a page in the largest size


def printable_mei(piece: ScoreData) -> str:
    shown = _shown_bars(piece)
    bars = [_as_one_bar(piece.bars[span.start], piece.bars[span[-1]]) for span in shown]
    parts = [_printed_part(part, shown) for part in piece.parts]
    mei = to_mei(replace(piece, parts=parts, bars=bars, credits=[]))  # or Verovio would add a heading of its own
    for measure, span in zip(mei.iter(f"{_MEI}measure"), shown, strict=True):
        if len(span) > 1:
            _rest_for(measure, len(span))
    _add_heading(next(mei.iter(f"{_MEI}scoreDef")), piece)
    return etree.tostring(mei, encoding="unicode")


def _shown_bars(piece: ScoreData) -> list[range]:
    """Each multi-bar rest is one printed bar. Left to Verovio, it would lose its tempo mark or rehearsal letter."""
    spans, start = [], 0
    while start < len(piece.bars):
        span = range(start, min(start + max(piece.bars[start].rest_bars, 1), len(piece.bars)))
        if any(chord.heads for part in piece.parts for index in span[1:] for chord in part.measures[index].chords):
            span = span[:1]
        spans.append(span)
        start = span.stop
    return spans


def _as_one_bar(first: Bar, last: Bar) -> Bar:
    return replace(first, barline=last.barline, ending_stop=last.ending_stop or first.ending_stop, rest_bars=0)


def _rest_for(measure: etree._Element, bars: int) -> None:
    for staff in measure.iterfind(f"{_MEI}staff"):
        if (layer := staff.find(f"{_MEI}layer")) is not None and staff.find(f".//{_MEI}note") is None:
            etree.strip_elements(staff, *(_MEI + tag for tag in ("mRest", "rest", "mSpace", "space")))
            layer.insert(0, etree.Element(f"{_MEI}multiRest", num=str(bars)))


def _add_heading(definition: etree._Element, piece: ScoreData) -> None:
    """The titles and the composer on the first page, and the page's number on the others."""

    def line(parent: etree._Element, text: str, **style: str) -> etree._Element:
        element = etree.SubElement(parent, f"{_MEI}rend", style)
        element.text = printable(text)
        return element

    first, later = etree.Element(f"{_MEI}pgHead", func="first"), etree.Element(f"{_MEI}pgHead", func="all")
    size = min(160, round(160 * _TITLE_LETTERS / max(len(piece.title), 1)))
    line(first, piece.title or " ", halign="center", valign="top", fontsize=f"{size}%")
    for subtitle in [credit.text for credit in piece.credits if credit.role == "subtitle"][:1]:
        line(first, subtitle, halign="center", valign="middle")
    line(first, piece.composer or " ", halign="right", valign="bottom")
    number = etree.SubElement(line(later, "", halign="center", valign="top"), f"{_MEI}num", label="page")
    number.text = "#"
    definition[:0] = first, later


def _printed_part(part: Part, shown: list[range]) -> Part:
    measures = [part.measures[span.start] for span in shown]
    return replace(part, measures=[replace(own, directions=_printed(own.directions)) for own in measures])


def _printed(directions: Iterable[Direction]) -> list[Direction]:
    """Chord symbols of one time are set side by side, where Verovio would print them over one another."""
    result, taken = [], set()
    for direction in directions:
        if isinstance(direction.sign, ChordSymbol):
            onset = direction.onset
            while (direction.staff, onset) in taken:
                onset += _NUDGE
            taken.add((direction.staff, onset))
            direction = direction._replace(onset=onset, sign=_as_printed(direction.sign))
        result.append(direction)
    return result


def _as_printed(symbol: ChordSymbol) -> ChordSymbol:
    """From its degrees, Verovio would write G7sus4 as G7(no3)(add4)."""
    suffix = re.sub("^o(?!mit)", "°", _ROOT_AND_BASS.sub("", symbol.text).replace("^", "Δ"))
    return replace(symbol, harmony=symbol.harmony._replace(text=suffix, degrees=()))
