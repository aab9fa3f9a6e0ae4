"""The shipped detector, on pages as people bring them."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from engraved import TUNE, from_symbols, kern, page, pitches, timed
from forms import forms
from PIL import Image

import notula
from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import right_bars
from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras.clutter import Clutter

EXAMPLES = Path(__file__).parents[2] / "examples"
FORMS = forms(space=14)


@pytest.fixture(scope="module")
def tune():
    return page(TUNE)


@pytest.fixture(scope="module")
def expected():
    return timed(from_symbols(TUNE))


def test_the_example_is_read_exactly():
    score = notula.read(EXAMPLES / "song.pdf")
    assert all(right_bars(read_musicxml(EXAMPLES / "truth/song.musicxml"), score))
    assert (score.title, score.composer) == ("Auld Lang Syne", "Traditional")
    assert [(part.name, part.staves) for part in score.parts] == [("Voice", 1), ("Piano", 2)]
    assert len(score.bars) == 17


@pytest.mark.parametrize("name", FORMS)
def test_each_form_of_a_page_reads_like_the_clean_one(name, tune, expected, tmp_path):
    found = timed(notula.read(FORMS[name](tune, tmp_path)))
    assert len(set(found) ^ set(expected)) <= 2


@pytest.mark.parametrize("turns", range(4))
def test_boxes_are_in_the_original_pixels(tune, turns):
    image = np.rot90(cv2.resize(tune, None, fx=1.7, fy=1.7), turns)
    score = notula.read(image)
    filled = [s for s in score.graph.symbols if s.kind == "head" and s.label in ("quarter", "eighth")]
    assert len(filled) > 30
    for left, top, right, bottom in (symbol.box for symbol in filled):
        assert 18 < right - left < 42
        assert image[top:bottom, left:right].mean() < 130


@pytest.mark.parametrize("convert", [lambda a: a / 255, lambda a: a > 160, lambda a: np.dstack([a] * 3)])
def test_arrays_of_any_usual_kind(tune, expected, convert):
    assert timed(notula.read(convert(tune))) == expected


def test_facing_pages_are_read_left_then_right(tune):
    right = page(TUNE.replace("4c\n4e", "4g\n4g", 1))
    right = cv2.resize(right, tune.shape[::-1])
    assert pitches(notula.read(np.hstack([tune, right]))) == pitches(notula.read([tune, right]))


def test_blank_pages_and_prose_are_passed_over(tune, expected, tmp_path):
    title = np.full_like(tune, 255)
    cv2.putText(title, "Collected Songs", (100, 150), cv2.FONT_HERSHEY_SIMPLEX, 3, 0, 5)
    first, *rest = (Image.fromarray(a) for a in (title, tune, np.full_like(tune, 255)))
    first.save(tmp_path / "book.tif", save_all=True, append_images=rest)
    score = notula.read(tmp_path / "book.tif")
    assert (score.skipped_pages, timed(score)) == ([1, 3], expected)
    assert {symbol.page for symbol in score.graph.symbols} == {2}


@pytest.mark.parametrize("kind", ["noise", "halftone", "stripes", "speck"])
def test_pictures_hold_no_music(kind):
    x, y = np.meshgrid(np.arange(1200), np.arange(1500))
    image = {
        "noise": np.random.default_rng(0).integers(0, 256, x.shape),
        "halftone": 255 * (np.sin(x * 0.9) * np.sin(y * 0.9) > np.sin(x / 200) * np.cos(y / 300)),
        "stripes": 255 * (y % 12 > 1),
        "speck": np.zeros((1, 1)),
    }[kind]
    with pytest.raises(notula.InputError, match="no music"):
        notula.read(image.astype(np.uint8))


def test_tablature_under_a_tune_is_read_and_loose_chord_diagrams_are_passed_over(expected):
    rng = np.random.default_rng(2)
    draft = engrave(TUNE, rng, font="Leipzig", spacingLinear=0.25)[0]
    clutter = Clutter(draft, rng)
    clutter.add_diagrams(clutter.add_tablature(max(mark.y for mark in draft.marks) + 7) + 5)
    score = notula.read(print_sheet(draft.finish(), rng))
    assert not score.tablature_pages
    assert set(expected) <= set(timed(score))
    on_strings = [head for measure in score.parts[0].measures[13:] for chord in measure.chords for head in chord.heads]
    assert len(on_strings) > 40
    assert {head.sound.kind for head in on_strings} == {"fret"}


def test_an_orchestral_page_keeps_every_staff():
    count = 14
    rows = ["**kern", "*clefG2", "*M2/4", "=1", "4c", "4e", "=2", "2g", "=3", "4a", "4f", "=="]
    music = kern(*(",".join([row] * count) for row in rows))
    score = notula.read(page(music, space=8))
    assert [" ".join(n.pitch for n in score.notes if n.part == i + 1) for i in range(count)] == [
        "C4 E4 G4 A4 F4"
    ] * count


@pytest.mark.parametrize("bar", ["4c;4d;4e", "4c;4d;4e;4f;4g"])
def test_a_misprinted_bar_is_flagged(bar):
    score = notula.read(page(kern(f"=1;2c;2e;=2;4g;4f;2e;=3;{bar};=4;2f;2d;=5;1c;==")))
    assert [bar.number for bar in score.doubtful_bars] == [3]


def test_a_page_too_large_for_one_pass_reads_the_same(tune, monkeypatch):
    monkeypatch.setattr("notula.reader.recognise.detector._MOST_PIXELS", 1)
    assert pitches(notula.read(np.vstack([tune] * 3))) == " ".join([pitches(notula.read(tune))] * 3)


def two_staves(lower, notes):
    """Four bars of 3/4, with a dotted half on the upper staff and these notes on the lower."""
    bar = f"""<measure><staff n="1"><layer><note pname="g" oct="4" dur="2" dots="1"/></layer></staff>
    <staff n="2"><layer>{notes}</layer></staff></measure>"""
    return f"""<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
    <scoreDef meter.count="3" meter.unit="4"><staffGrp><staffDef n="1" lines="5" clef.shape="G" clef.line="2"/>
    <staffDef n="2" {lower}/></staffGrp></scoreDef><section>{bar * 4}</section></score></mdiv></body></music></mei>"""


def test_a_small_staff_is_not_taken_for_grace_notes():
    notes = "".join(f'<note pname="{name}" oct="4" dur="4"/>' for name in "ega")
    score = notula.read(page(two_staves('lines="5" scale="72%" clef.shape="G" clef.line="2"', notes)))
    assert [(n.pitch, n.duration) for n in score.notes if n.part == 2] == [("E4", 1), ("G4", 1), ("A4", 1)] * 4


@pytest.mark.parametrize("lines", [1, 5])
def test_percussion_is_unpitched(lines):
    hits = f'<note loc="{lines - 1}" dur="4" stem.dir="up"/>' * 3
    drums = notula.read(page(two_staves(f'lines="{lines}" clef.shape="perc"', hits))).parts[1]
    assert (drums.lines, drums.program, drums.measures[0].key) == (lines, 0, 0)
    assert [head.unpitched for m in drums.measures for chord in m.chords for head in chord.heads] == [True] * 12


def test_blank_paper_between_lines_is_skipped_and_moves_nothing(tune):
    gap = np.full((700, tune.shape[1]), 255, np.uint8)
    near, far = notula.read(np.vstack([tune, tune])), notula.read(np.vstack([tune, gap, tune]))
    assert timed(far) == timed(near)
    drop = far.graph.symbols[far.notes[-1].symbol].box[1] - near.graph.symbols[near.notes[-1].symbol].box[1]
    assert drop == pytest.approx(len(gap), abs=3)
