"""Tablature, from true symbols."""

import io
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from engraved import from_symbols, kern, sheets
from lxml import etree
from musicxml_checks import uneven_bars

from notula.notation.arranging.transposing import for_instrument
from notula.notation.heads import Fret
from notula.notation.marks import Bend, Link
from notula.notation.target_instruments import find_instrument
from notula.reader.interpret.tablature import add_tablature
from notula.reader.layout.barlines import Barline, with_repeat_dots
from notula.reader.layout.tablature import _voices, fret_columns
from notula.reader.recognise.staff_symbols import find_staves
from notula.training.compare import as_xml
from notula.training.synthesis.genres import GENRES, make_page
from notula.training.truth import read_outputs, true_output


def generated(seed):
    return true_output(make_page(GENRES["tablature"], None, np.random.default_rng(seed)).finish())


def chords_of(score):
    return [chord for part in score.parts for measure in part.measures for chord in measure.chords]


def frets_in(score):
    """Under a staff, a note that is tied over gets a fret even if none is printed."""
    heads = (head for chord in chords_of(score) for head in chord.heads if not (chord.echo and head.tie_stop))
    return Counter((head.sound.string, head.sound.fret) for head in heads if isinstance(head.sound, Fret))


def printed_frets(output):
    frets = (symbol for symbol in output.symbols if symbol.kind == "fret")
    return Counter((own.best("string"), 0 if own.best("fret") == "x" else own.best("fret")) for own in frets)


@pytest.fixture(scope="module")
def pages():
    return [(output, read_outputs([output])) for output in map(generated, range(8))]


def test_tablature_alone_gives_every_string_and_fret_at_its_pitch(pages):
    alone = [(output, score) for output, score in pages if score.parts[0].staves == 1]
    assert alone
    for output, score in alone:
        (part,) = score.parts
        assert frets_in(score) == printed_frets(output)
        strings = part.tablature[0][::-1]
        heads = [head for chord in chords_of(score) for head in chord.heads]
        assert all(head.pitch.midi == strings[head.sound.string - 1].midi + head.sound.fret for head in heads)
        assert not score.tablature_pages


def test_tablature_under_a_staff_is_the_same_part_and_sounds_once(pages):
    under = [(output, score) for output, score in pages if score.parts[0].staves == 2]
    assert under
    for output, score in under:
        assert [list(part.tablature) for part in score.parts] == [[1]]
        assert frets_in(score) and not frets_in(score) - printed_frets(output)
        assert {note.staff for note in score.notes} == {1}


def test_another_instrument_gets_the_notes_once_and_no_tablature(pages):
    score = next(score for _, score in pages if score.parts[0].staves == 2)
    for_flute = for_instrument(score, find_instrument("flute"))
    assert (for_flute.parts[0].staves, for_flute.parts[0].tablature) == (1, {})
    assert len(as_xml(for_flute).xpath("//pitch")) == len(as_xml(score).xpath("//note[staff=1]/pitch"))


def test_its_musicxml_is_whole_and_has_the_techniques(pages):
    marks = Counter(type(mark) for _, score in pages for chord in chords_of(score) for mark in chord.marks)
    assert marks[Bend] and marks[Link]
    for _, score in pages:
        xml = as_xml(score)
        assert not uneven_bars(io.BytesIO(etree.tostring(xml)))
        assert xml.xpath("//clef[sign='TAB']") and xml.xpath("//staff-tuning")
        for name in ("hammer-on", "pull-off", "slide"):
            assert len(xml.xpath(f"//{name}[@type='start']")) == len(xml.xpath(f"//{name}[@type='stop']"))


def test_a_tuning_that_is_not_printed_is_told_by_the_notes_and_their_frets():
    part = from_symbols(kern("=1;4D;4A;4e;4a;=2;[2f#;2f#];==")).parts[0]
    heads = [head for measure in part.measures for chord in measure.chords for head in chord.heads]
    for head, fret in zip(heads, [Fret(6, 0), Fret(5, 0), Fret(4, 2), Fret(3, 2), Fret(4, 4)], strict=False):
        head.sound = fret
    add_tablature(part, strings=6)
    assert " ".join(map(str, part.tablature[1])) == "D3 A3 D4 G4 B4 E5"
    assert [chord.heads[0].sound for chord in part.measures[1].chords if chord.echo] == [Fret(4, 4)] * 2


@pytest.mark.parametrize(("name", "words"), [("chant", "square-note chant"), ("numbered", "numbered notation")])
def test_other_notations_are_named(name, words):
    output = true_output(sheets(kern("=1;1c;=2;1d;=3;1e;=4;1f;=5;1g;=="))[0])
    output.maps[name][-10:] = 5
    assert [warning.message for warning in read_outputs([output]).warnings] == [f"the {words} on page 1 is not read"]


def test_stems_on_both_sides_of_a_chord_make_two_voices():
    column = [SimpleNamespace(column=5.0, y=y) for y in (16.0, 11.5, 10.0)]  # from the lowest string
    stems = [SimpleNamespace(column=5.1, y=y, probability=0.9) for y in (6.0, 20.0)]
    voices = _voices(column, stems)
    assert [(voice.frets, voice.side) for voice in voices] == [(column[1:], "up"), (column[:1], "down")]
    assert [(voice.frets, voice.side) for voice in _voices(column, stems[1:])] == [(column, "down")]


@pytest.mark.parametrize(("rows", "kind"), [((85, 115), "repeat_end"), ((85,), "final_barline"), ((), "final_barline")])
def test_dots_between_the_strings_make_a_final_barline_a_repeat(rows, kind):
    ink = np.zeros((200, 200))
    ink[62:138, 147:154] = 1
    for row in rows:
        ink[row - 2 : row + 3, 138:143] = 1
    tablature = SimpleNamespace(lines=6, space=1.5, middle=lambda _: 10.0)
    assert with_repeat_dots(Barline(15, "final_barline", [SimpleNamespace(x=15)]), tablature, ink).kind == kind


def without_stems(music):
    """A staff's heads as frets of one string, spaced as they were engraved."""
    template = next(symbol for symbol in generated(0).symbols if symbol.kind == "fret")
    output = true_output(sheets(kern(music, opening="*clefG2"))[0])
    frets = [replace(template, x=own.x, y=own.y) for own in output.symbols if own.kind == "head"]
    barlines = [own for own in output.symbols if "barline" in own.kind]
    output.symbols = sorted(frets + barlines, key=lambda symbol: symbol.x)
    output.maps["tablature"], output.maps["staff"] = output.maps["staff"], output.maps["tablature"]
    return read_outputs([output])


@pytest.mark.parametrize("beats", [3, 4])
def test_evenly_spaced_frets_without_stems_are_equally_long_and_the_guess_is_warned_of(beats):
    score = without_stems(";".join(f"={bar};" + ";".join(["4b"] * beats) for bar in range(1, 5)) + ";=")
    assert [note.duration for note in score.notes] == [1] * 4 * beats
    assert any("guessed from the spacing" in warning.message for warning in score.warnings)


def test_one_short_line_of_chant_is_named():
    output = true_output(sheets(kern("=1;1c;=2;1d;=3;1e;=4;1f;=5;1g;=="))[0])
    output.maps["chant"][-5:, :70] = 5
    assert [warning.kind for warning in read_outputs([output]).warnings] == ["unread_music"]


def test_a_bar_number_over_the_top_string_is_no_fret():
    staff = next(staff for staff in find_staves(generated(0)).kept if staff.tablature)
    fret = next(symbol for symbol in staff.symbols if symbol.kind == "fret")
    assert fret_columns([fret], staff)
    assert not fret_columns([replace(fret, height=(staff.lines - 1) / 2 + 0.8)], staff)
