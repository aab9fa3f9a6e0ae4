"""Chord grids, figured bass, longas, and signatures that differ between staves."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from editing import musicxml
from engraved import PIANO, STYLE, from_symbols, kern
from lettered import SPACE, Lettered
from lxml import etree
from musicxml_checks import musescore_errors, schema_errors

import notula
from notula.notation.grids import Grid
from notula.notation.signs import Figures
from notula.training.synthesis.draft import around
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.truth import read_outputs, true_output

CHORDS = {"C": "x32010", "G7": "320001", "F": "133211", "Cm": "x-x-10-12-13-11", "Am": "x02210"}
GAP = 18  # pixels between two strings
BASS = kern("=1;2C;2D;=2;2E-;2G;==", opening="*clefF4;*k[];*M4/4")


def with_grids(pixels, places, bottom):
    for middle, typed in zip(places, CHORDS.values(), strict=False):
        grid, left, top = Grid.parse(typed), round(middle - 2.5 * GAP), bottom - 4 * 22
        for line in range(6):
            cv2.line(pixels, (left + GAP * line, top), (left + GAP * line, bottom), 0, 1)
            cv2.line(pixels, (left, top + 22 * min(line, 4)), (left + 5 * GAP, top + 22 * min(line, 4)), 0, 1)
        for string, fret in enumerate(grid.frets):
            x = left + GAP * string
            if fret > 0:
                cv2.circle(pixels, (x, top + 11 + 22 * (fret - grid.first)), 7, 0, -1)
            elif fret == 0:
                cv2.circle(pixels, (x, top - 13), 6, 0, 1)
            else:
                cv2.drawMarker(pixels, (x, top - 13), 0, cv2.MARKER_TILTED_CROSS, 11, 2)
    return pixels


@pytest.fixture(scope="module")
def fingered():
    page = Lettered(kern("=1;1g;=2;1b;=3;1a;=4;1g;=5;1a;=="))
    page.along(10.2, list(CHORDS)).at(page.notes[3] + 4.6 * GAP, 7.5, "10fr", 1.4)
    return notula.read(with_grids(page.picture(), page.notes, round(page.middle - 4 * SPACE)))


def figured(*columns, as_fingers="", music=BASS):
    (draft,) = engrave(music, np.random.default_rng(1), **STYLE)
    for head, column in zip(draft.of_kind("head"), columns, strict=True):
        for row, figure in enumerate(column.split()):
            for place, sign in enumerate(figure):
                point = head.x + 0.8 * place, draft.systems[0][0].bottom + 2 + 1.4 * row
                labels = {"digit": int(sign), "size": "normal"} if sign.isdigit() else {"accidental": "natural"}
                kind = "fingering" if sign in as_fingers else f"figure_{next(iter(labels))}"
                draft.mark(kind, point, around(point, 0.8, 1.1), **labels)
    return read_outputs([true_output(draft.finish())])


def signs(score):
    return [direction.sign for measure in score.parts[0].measures for direction in measure.directions]


def test_each_chord_gets_its_grid(fingered):
    assert {sign.text: str(sign.grid) for sign in signs(fingered)} == CHORDS


def test_a_grid_moves_with_the_key_or_goes_with_a_warning(fingered):
    moved = fingered.arranged(transpose="M2")
    assert [sign.grid and str(sign.grid) for sign in signs(moved)] == [None, None, "355433", "x-x-12-14-15-13", None]
    assert [warning.kind for warning in moved.warnings] == ["arranging"]


def test_figures_go_to_their_bass_notes_and_are_transposed():
    score = figured("6", "7 n", "6 4", "n6")
    assert [sign.text for sign in signs(score)] == ["6", "7 n", "6 4", "n6"]
    assert [sign.text for sign in signs(score.arranged(transpose="M2"))] == ["6", "7 n", "6 4", "#6"]
    written = etree.fromstring(musicxml(score))
    assert written.xpath("//figured-bass/following-sibling::*[1]/pitch/step/text()") == ["C", "D", "E", "G"]


def test_among_figures_what_looks_like_a_fingering_is_one_too():
    score = figured("6", "4", "6 5", "3", as_fingers="345")
    assert [sign.text for sign in signs(score)] == ["6", "4", "6 5", "3"]
    assert not any(chord.marks for measure in score.parts[0].measures for chord in measure.chords)


def test_two_stray_sevens_on_a_long_page_are_no_figures():
    music = kern(*(f"={bar};1C" for bar in range(1, 49)), "==", opening="*clefF4;*M4/4")
    assert not signs(figured("7", "7", *[""] * 46, music=music))
    assert len(signs(figured("7", "7", "6", "6", *[""] * 44, music=music))) == 4


def test_digits_that_could_all_be_fingers_are_no_figures():
    assert not any(isinstance(sign, Figures) for sign in signs(figured("5", "3", "4 2", "1")))


def test_a_breve_with_a_stem_is_a_longa():
    (draft,) = engrave(kern("=1;0g;0a;=2;0g;==", opening="*clefG2;*k[];*M4/1"), np.random.default_rng(1), **STYLE)
    last = draft.of_kind("head")[-1]
    last.labels |= {"stems": "up"}
    last.places["tip_up"] = last.x + 0.8, last.y - 3
    assert [note.duration for note in read_outputs([true_output(draft.finish())]).notes] == [8, 8, 16]


def test_a_longa_whose_stem_is_missed_is_found_by_its_bar():
    music = kern("=1;0g;0a;=2;0g;=3;0a;0b;=4;0g;0g;==", opening="*clefG2;*k[];*M4/1")
    (draft,) = engrave(music, np.random.default_rng(1), **STYLE)
    score = read_outputs([true_output(draft.finish())])
    assert [note.duration for note in score.notes] == [8, 8, 16, 8, 8, 8, 8]
    assert [bar.number for bar in score.doubtful_bars] == [score.bars[1].number]


def additive():
    (draft,) = engrave(kern("=1;4.g;4a;=2;4.b;4g;==", opening="*clefG2;*k[];*M5/8"), np.random.default_rng(1), **STYLE)
    upper = min(draft.of_kind("time_digit"), key=lambda digit: digit.y)
    upper.labels["digit"] = 3
    draft.marks.append(replace(upper, x=upper.x + 1.0, labels={"kind": "time_plus", "step": 2}))
    draft.marks.append(replace(upper, x=upper.x + 2.0, labels=upper.labels | {"digit": 2}))
    return read_outputs([true_output(draft.finish())])


def test_an_additive_metre_is_written_as_printed():
    assert additive().bars[0].metre == (5, 8, "3+2") and b"<beats>3+2</beats>" in musicxml(additive())


TWO_KEYS = kern(PIANO.replace("*k[],*k[]", "*k[b-e-],*k[f#]") + "*M4/4,*M4/4;2BB-,2f#;2E-,2b;=,=;1C,1e;==,==")
TWO_METRES = kern("**kern,**kern;*clefF4,*clefG2;*M3/4,*M6/8;4C,4.c;4D,.;.,4.d;4E,.;=,=;2.C,2.e;==,==")


def test_the_staves_of_one_part_keep_their_own_keys():
    score = from_symbols(TWO_KEYS)
    assert etree.fromstring(musicxml(score)).xpath("//key[@number]/fifths/text()") == ["1", "-2"]
    assert etree.fromstring(musicxml(score.arranged(transpose="M2"))).xpath("//fifths/text()") == ["3", "0"]


def test_staves_keep_their_own_metres_where_the_bars_are_equally_long():
    score = from_symbols(TWO_METRES)
    assert etree.fromstring(musicxml(score)).xpath("//beats/text()") == ["6", "3"] and not score.warnings


@pytest.fixture(scope="module")
def files(fingered, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rare")
    scores = fingered, figured("6", "7 n", "6 4", "n6"), additive(), from_symbols(TWO_KEYS), from_symbols(TWO_METRES)
    for number, score in enumerate(scores):
        for suffix in ("musicxml", "mid", "mei", "pdf"):
            score.write(folder / f"{number}.{suffix}")
    return sorted(folder.glob("*.musicxml"))


def test_all_these_keep_to_the_schema(files, shared):
    assert schema_errors(files, shared) == {}


def test_all_these_open_in_musescore(files):
    assert musescore_errors(files) == {}


def test_a_grid_may_stand_under_the_staff_that_its_name_is_over():
    page = Lettered(kern("=1;1g;=2;1b;=3;1a;=="))
    page.along(4.5, list(CHORDS)[:3])
    score = notula.read(with_grids(page.picture(), page.notes, round(page.middle + 9 * SPACE)))
    assert {sign.text: str(sign.grid) for sign in signs(score)} == dict(list(CHORDS.items())[:3])
