"""The MusicXML 4.0 writer. It streams bar by bar, so a long score takes no more memory than a short one."""

import math
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from itertools import groupby
from typing import IO

from lxml import etree

from notula.notation.building import first_voice, home_staff
from notula.notation.gaps import filled
from notula.notation.heads import Drum
from notula.notation.music import FREE, Bar, Chord, ClefChange, Measure, Metre, Part
from notula.notation.musicxml_directions import add_direction, add_figures, add_heading
from notula.notation.musicxml_form import with_plain_jump, with_repeat_starts
from notula.notation.musicxml_header import drum_ids, header_of, printable
from notula.notation.musicxml_notes import Element, Setting, add, add_chord
from notula.notation.score_data import ScoreData
from notula.notation.signs import Figures

_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)
_BAR_STYLES = {
    **{"double_barline": "light-light", "final_barline": "light-heavy", "repeat_end": "light-heavy"},
    "no_barline": "none",
}
_METRE_SIGNS = ("common", "cut")


def write_musicxml(score: ScoreData, file: IO[bytes]) -> None:
    parts, bars = with_plain_jump(score), with_repeat_starts(score.bars)
    with etree.xmlfile(file, encoding="UTF-8") as xml:
        xml.write_declaration()
        xml.write_doctype(_DOCTYPE)
        with xml.element("score-partwise", version="4.0"):
            xml.write("\n", *header_of(score), pretty_print=True)
            for number, part in enumerate(parts, 1):
                with xml.element("part", id=f"P{number}"):
                    xml.write("\n")
                    for measure in _measures(part, bars, drum_ids(part, number), headed=number == 1):
                        xml.write(measure, pretty_print=True)
                xml.write("\n")


def musicxml_text(score: ScoreData) -> str:
    buffer = BytesIO()
    write_musicxml(score, buffer)
    return buffer.getvalue().decode()


def _measures(part: Part, bars: list[Bar], drums: dict[Drum, str], *, headed: bool) -> Iterator[Element]:
    """A `headed` part carries the titles of the pieces that follow the first."""
    kit = drums if len(drums) > 1 else {}
    divisions, shown = 0, list[Metre]()
    for index, (bar, measure, fifths) in enumerate(zip(bars, part.measures, part.keys_in_force(), strict=False)):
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
            for staff in range(part.staves if measure.other_keys else 1):
                key = add(attributes, "key", number=staff + 1 if measure.other_keys else None)
                add(key, "fifths", measure.other_keys.get(staff, measure.key))
        metres = [measure.metres.get(staff, bar.metre) for staff in range(part.staves)]
        still_free = bool(shown) and shown[0].symbol == bar.metre.symbol == FREE
        if (metres != shown and not still_free) or bar.metre_printed:
            _times(attributes, shown := metres)
        if index == 0 and part.staves > 1:
            add(attributes, "staves", part.staves)
        for change in measure.clefs:
            if not change.onset:
                _clef(attributes, change)
        if index == 0:
            _staff_details(attributes, part)
        if index == 0 and any(part.transposition):
            _transpose(attributes, *part.transposition)
        if bar.rest_bars:
            add(add(attributes, "measure-style"), "multiple-rest", bar.rest_bars)
        if len(attributes):
            element.append(attributes)

        if headed and index and bar.movement:
            add_heading(element, printable(bar.movement))
        _Timeline(element, measure, Setting(divisions, kit, fifths)).write(voices)
        _right_barline(element, bar)
        yield element


def _voices(measure: Measure, staves: int, length: Fraction) -> list[list[Chord]]:
    voices = {v: list(own) for v, own in groupby(sorted(measure.chords, key=lambda c: c.voice), lambda c: c.voice)}
    for staff in range(staves):
        first = first_voice(staff)
        voices.setdefault(first, [Chord(Fraction(0), length, None, staff=staff, voice=first, hidden=True)])
    return [list(filled(chords, length)) for _, chords in sorted(voices.items())]


class _Timeline:
    """Writes a measure's voices one after the other, with clefs and directions at their times."""

    def __init__(self, element: Element, measure: Measure, setting: Setting) -> None:
        self.element, self.setting, self.divisions = element, setting, setting.divisions
        self.clefs = [change for change in measure.clefs if change.onset]
        in_order = sorted(measure.directions, key=lambda direction: direction.onset)
        self.directions = [own for own in in_order if not isinstance(own.sign, Figures)]
        self.figures = [own for own in in_order if isinstance(own.sign, Figures)]

    def write(self, voices: list[list[Chord]]) -> None:
        end = Fraction(0)
        for voice in voices:
            self._move("backup", end)
            # A staff's directions all go into its first voice, so that a start comes before its stop.
            staff = home_staff(voice[0].voice)
            for chord in voice:
                if self.clefs:
                    self._clefs(chord.onset, chord.staff)
                if self.directions and not chord.grace:
                    self._directions(staff, chord.onset, chord.end)
                if self.figures and not chord.grace:
                    self._figures(staff, chord)
                add_chord(self.element, chord, self.setting)
            end = voice[-1].end
            self._directions(staff, end, end + 1)
        while self.clefs:  # at a time when only another staff's voice has a note here
            onset, staff, _ = self.clefs[0]
            self._move("backup", end - onset)
            self._clefs(onset, staff)
            self._move("forward", end - onset)

    def _move(self, tag: str, time: Fraction) -> None:
        if time > 0:
            add(add(self.element, tag), "duration", int(time * self.divisions))

    def _clefs(self, onset: Fraction, staff: int) -> None:
        for change in [change for change in self.clefs if change[:2] == (onset, staff)]:
            self.clefs.remove(change)
            _clef(add(self.element, "attributes"), change)

    def _directions(self, staff: int, now: Fraction, before: Fraction) -> None:
        for direction in [d for d in self.directions if d.staff == staff and d.onset < before]:
            self.directions.remove(direction)
            add_direction(self.element, direction, int((direction.onset - now) * self.divisions))

    def _figures(self, staff: int, chord: Chord) -> None:
        due = [own for own in self.figures if own.staff == staff and own.onset < chord.end]
        self.figures = [own for own in self.figures if own.staff != staff or own.onset >= chord.end]
        columns = [own.sign for own in due if isinstance(own.sign, Figures)]
        add_figures(self.element, columns, int(chord.duration * self.divisions))


def _times(attributes: Element, metres: list[Metre]) -> None:
    """For each staff, or one for them all."""
    for number, metre in enumerate(metres, 1) if len(set(metres)) > 1 else [(None, metres[0])]:
        time = add(attributes, "time", number=number, symbol=metre.symbol if metre.symbol in _METRE_SIGNS else None)
        if metre.symbol == FREE:
            add(time, "senza-misura")
        else:
            add(time, "beats", metre.numerator)
            add(time, "beat-type", metre.unit)


def _staff_details(attributes: Element, part: Part) -> None:
    if part.lines != 5 and not part.tablature:
        add(add(attributes, "staff-details"), "staff-lines", part.lines)
    for staff, strings in sorted(part.tablature.items()):
        details = add(attributes, "staff-details", number=staff + 1)
        add(details, "staff-lines", len(strings))
        for line, pitch in enumerate(strings, 1):
            tuning = add(details, "staff-tuning", line=line)
            add(tuning, "tuning-step", pitch.letter)
            if pitch.alter:
                add(tuning, "tuning-alter", pitch.alter)
            add(tuning, "tuning-octave", pitch.octave)


def _transpose(attributes: Element, degrees: int, semitones: int) -> None:
    transpose, octaves = add(attributes, "transpose"), int(degrees / 7)
    add(transpose, "diatonic", degrees - 7 * octaves)
    add(transpose, "chromatic", semitones - 12 * octaves)
    if octaves:
        add(transpose, "octave-change", octaves)


def _clef(attributes: Element, change: ClefChange) -> None:
    clef = add(attributes, "clef", number=change.staff + 1)
    add(clef, "sign", change.clef.sign)
    if change.clef.sign != "percussion":
        add(clef, "line", change.clef.line)
    if change.clef.octave:
        add(clef, "clef-octave-change", change.clef.octave)


def _left_barline(measure: Element, bar: Bar) -> None:
    if bar.repeat_start or bar.ending_start:
        barline = add(measure, "barline", location="left")
        if bar.repeat_start:
            add(barline, "bar-style", "heavy-light")
        if bar.ending_start:
            passes = _listed(bar.ending_start)
            add(barline, "ending", f"{passes}.", number=passes, type="start")
        if bar.repeat_start:
            add(barline, "repeat", direction="forward")


def _right_barline(measure: Element, bar: Bar) -> None:
    if bar.barline in _BAR_STYLES or bar.ending_stop:
        barline = add(measure, "barline", location="right")
        if bar.barline in _BAR_STYLES:
            add(barline, "bar-style", _BAR_STYLES[bar.barline])
        if ending := bar.ending_stop:
            add(barline, "ending", number=_listed(ending.passes), type="stop" if ending.hooked else "discontinue")
        if bar.barline == "repeat_end":
            # An ending for two passes sends the player back twice.
            passes = len(ending.passes) if ending else 1
            add(barline, "repeat", direction="backward", times=passes + 1 if passes > 1 else bar.repeat_times)


def _listed(passes: tuple[int, ...]) -> str:
    return ", ".join(map(str, passes))
