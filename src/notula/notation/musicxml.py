"""The MusicXML 4.0 writer. It streams bar by bar, so a long score takes no more memory than a short one."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import IO

from lxml import etree

from notula import __version__
from notula.notation.gaps import filled
from notula.notation.music import Bar, Chord, ClefChange, Direction, Measure, Part
from notula.notation.musicxml_notes import Element, add, add_chord
from notula.notation.score import Score

_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)
_BAR_STYLES = {"double_barline": "light-light", "final_barline": "light-heavy", "repeat_end": "light-heavy"}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_musicxml(score: Score, file: IO[bytes]) -> None:
    with etree.xmlfile(file, encoding="UTF-8") as xml:
        xml.write_declaration()
        xml.write_doctype(_DOCTYPE)
        with xml.element("score-partwise", version="4.0"):
            xml.write("\n", *_header(score), pretty_print=True)
            for number, part in enumerate(score.parts, 1):
                with xml.element("part", id=f"P{number}"):
                    xml.write("\n")
                    for measure in _measures(part, score.bars):
                        xml.write(measure, pretty_print=True)
                xml.write("\n")


def _header(score: Score) -> Element:
    header = etree.Element("header")
    if score.title:
        add(add(header, "work"), "work-title", _NOT_XML.sub(" ", score.title))
    encoding = add(add(header, "identification"), "encoding")
    add(encoding, "software", f"Notula {__version__}")
    for element in ("accidental", "beam", "stem"):
        add(encoding, "supports", element=element, type="yes")
    listing = add(header, "part-list")
    for number, part in enumerate(score.parts, 1):
        add(add(listing, "score-part", id=f"P{number}"), "part-name", _NOT_XML.sub(" ", part.name))
    return header


def _measures(part: Part, bars: list[Bar]) -> Iterator[Element]:
    divisions, metre = 0, None
    for index, (bar, measure) in enumerate(zip(bars, part.measures, strict=False)):
        element = etree.Element("measure", number=str(bar.number))
        if bar.pickup:
            element.set("implicit", "yes")
        if bar.opens and index:
            add(element, "print").set(f"new-{bar.opens}", "yes")
        _left_barline(element, bar)
        voices = _voices(measure, part.staves, bar.length)

        attributes = etree.Element("attributes")
        # 48 serves nearly every bar. One number for all odd tuplets of a score could overflow a reader's integers.
        needed = math.lcm(48, *(chord.duration.denominator for voice in voices for chord in voice))
        if needed != divisions:
            add(attributes, "divisions", divisions := needed)
        if measure.key is not None:
            add(add(attributes, "key"), "fifths", measure.key)
        if bar.metre != metre or bar.metre_printed:
            _time(attributes, bar)
            metre = bar.metre
        if index == 0 and part.staves > 1:
            add(attributes, "staves", part.staves)
        for change in measure.clefs:
            if not change.onset:
                _clef(attributes, change)
        if bar.rest_bars:
            add(add(attributes, "measure-style"), "multiple-rest", bar.rest_bars)
        if len(attributes):
            element.append(attributes)

        _Timeline(element, measure, divisions).write(voices)
        _right_barline(element, bar)
        yield element


def _voices(measure: Measure, staves: int, length: Fraction) -> list[list[Chord]]:
    voices = {v: list(own) for v, own in groupby(sorted(measure.chords, key=lambda c: c.voice), lambda c: c.voice)}
    for staff in range(staves):
        first = 4 * staff + 1
        voices.setdefault(first, [Chord(Fraction(0), length, None, staff=staff, voice=first, hidden=True)])
    return [list(filled(chords, length)) for _, chords in sorted(voices.items())]


class _Timeline:
    """Writes a measure's voices one after the other, with clefs and directions at their times."""

    def __init__(self, element: Element, measure: Measure, divisions: int) -> None:
        self.element, self.divisions = element, divisions
        self.waiting: list[ClefChange | Direction] = [*(c for c in measure.clefs if c.onset), *measure.directions]

    def write(self, voices: list[list[Chord]]) -> None:
        for voice in voices:
            for chord in voice:
                self._signs(chord.onset, chord.staff)
                add_chord(self.element, chord, self.divisions)
            end = max(chord.end for chord in voice)
            self._signs(end, (voice[0].voice - 1) // 4)
            if voice is not voices[-1]:
                self._move("backup", end)
        for sign in list(self.waiting):  # at times when no note of their staff begins
            if sign in self.waiting:
                self._move("backup", end - sign.onset)
                self._signs(sign.onset, sign.staff)
                self._move("forward", end - sign.onset)

    def _move(self, tag: str, time: Fraction) -> None:
        if time > 0:
            add(add(self.element, tag), "duration", int(time * self.divisions))

    def _signs(self, onset: Fraction, staff: int) -> None:
        for sign in [sign for sign in self.waiting if sign.staff == staff and sign.onset == onset]:
            self.waiting.remove(sign)
            if isinstance(sign, ClefChange):
                _clef(add(self.element, "attributes"), sign)
            else:
                _direction(self.element, sign)


def _time(attributes: Element, bar: Bar) -> None:
    time = add(attributes, "time", symbol=bar.metre.symbol)
    add(time, "beats", bar.metre.beats)
    add(time, "beat-type", bar.metre.unit)


def _clef(attributes: Element, change: ClefChange) -> None:
    clef = add(attributes, "clef", number=change.staff + 1)
    add(clef, "sign", change.clef.sign)
    if change.clef.sign != "percussion":
        add(clef, "line", change.clef.line)
    if change.clef.octave:
        add(clef, "clef-octave-change", change.clef.octave)


def _direction(measure: Element, direction: Direction) -> None:
    element = add(measure, "direction", placement="above" if direction.above else "below")
    content = add(element, "direction-type")
    if direction.kind == "dynamics":
        add(add(content, "dynamics"), direction.label)
    elif direction.kind == "octave-shift":
        way, size = direction.label.split()
        add(content, direction.kind, type=way, size=size)
    else:
        add(content, direction.kind, type=direction.label or None)
    add(element, "staff", direction.staff + 1)


def _left_barline(measure: Element, bar: Bar) -> None:
    if bar.repeat_start or bar.ending_start:
        barline = add(measure, "barline", location="left")
        if bar.repeat_start:
            add(barline, "bar-style", "heavy-light")
        if bar.ending_start:
            add(barline, "ending", f"{bar.ending_start}.", number=bar.ending_start, type="start")
        if bar.repeat_start:
            add(barline, "repeat", direction="forward")


def _right_barline(measure: Element, bar: Bar) -> None:
    if bar.barline in _BAR_STYLES or bar.ending_stop:
        barline = add(measure, "barline", location="right")
        if bar.barline in _BAR_STYLES:
            add(barline, "bar-style", _BAR_STYLES[bar.barline])
        if bar.ending_stop:
            number, hooked = bar.ending_stop
            add(barline, "ending", number=number, type="stop" if hooked else "discontinue")
        if bar.barline == "repeat_end":
            add(barline, "repeat", direction="backward")
