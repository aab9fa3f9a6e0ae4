"""No line of music vanishes, and what cannot be read is named."""

import json
import zipfile
from dataclasses import replace
from fractions import Fraction

import cv2
import numpy as np
import pytest
from engraved import TUNE, from_symbols, kern, page, pitches, sheets
from mei import LINES, NOTES, REPEAT, SLASH, mei
from PIL import Image
from records import record_of, with_system

import notula
from notula.notation.heads import Slash
from notula.notation.vocabulary import CLEFS
from notula.reader import pipeline
from notula.reader.recognise.detections import CELL
from notula.training.truth import read_outputs, true_output


def without(music, unwanted, **options):
    output = true_output(sheets(music, **LINES | options)[0])
    top = min(symbol.y for symbol in output.symbols if symbol.kind in CLEFS)
    output.symbols = [symbol for symbol in output.symbols if not unwanted(symbol, symbol.y > top + 6)]
    return read_outputs([output])


def test_a_line_of_bar_repeats_is_played():
    score = notula.read(page(mei([NOTES, REPEAT], [REPEAT] * 4, [REPEAT, NOTES]), **LINES))
    assert pitches(score) == " ".join(["C5 D5 E5 F5"] * 8)
    assert not score.warnings


@pytest.mark.parametrize(("metre", "count", "length"), [((4, 4), 4, 1), ((6, 8), 2, Fraction(3, 2)), ((2, 2), 2, 2)])
def test_a_chart_of_slashes_has_a_slash_on_each_beat(metre, count, length):
    score = from_symbols(mei([SLASH * count] * 4, [SLASH * count] * 4, metre=metre), **LINES)
    assert (len(score.bars), score.doubtful_bars, score.warnings) == (8, [], [])
    for measure in score.parts[0].measures:
        assert [(chord.duration, chord.heads[0].sound) for chord in measure.chords] == [(length, Slash())] * count


@pytest.mark.parametrize("second", [[REPEAT] * 2, [SLASH * 4] * 2, [NOTES] * 2])
def test_a_short_last_line_without_a_clef_is_kept(second):
    music = mei([NOTES] * 5, second)
    score = without(music, lambda symbol, below: below and symbol.kind in CLEFS, minLastJustification=1)
    assert (len(score.bars), score.warnings) == (7, [])


def test_a_line_in_which_nothing_is_read_keeps_its_bars_and_they_are_flagged():
    score = without(mei([NOTES] * 3, [NOTES] * 3), lambda symbol, below: below and symbol.kind == "head")
    assert [bar.doubts for bar in score.bars[3:]] == [["nothing was read in it"]] * 3
    assert [warning.kind for warning in score.warnings] == ["unread_music"]


def test_barlines_alone_are_no_score():
    with pytest.raises(notula.InputError, match="no music found: nothing was read between the barlines of 2 lines"):
        without(mei([NOTES] * 3, [NOTES] * 3), lambda symbol, _: symbol.kind == "head")


def test_a_bar_repeat_with_nothing_before_it_is_flagged():
    assert [bar.number for bar in from_symbols(mei([REPEAT, NOTES])).doubtful_bars] == [1]


def test_notes_whose_staff_is_not_found_are_named():
    output = true_output(sheets(mei([NOTES] * 3, [NOTES] * 3), **LINES, spacingSystem=30)[0])
    rows = np.flatnonzero((output.maps["staff"] > 0).any(1))
    output.maps["staff"][round(rows.mean()) :] = -9
    assert [warning.kind for warning in read_outputs([output]).warnings] == ["unread_music"]


def test_a_scrap_of_staff_that_is_left_out_is_named():
    pixels = page(mei([NOTES] * 5), **LINES)
    scrap = pixels[:, pixels.shape[1] // 2 :][:, :420]
    sheet = np.full((3 * len(pixels) + 600, pixels.shape[1]), 255, np.uint8)
    sheet[: len(pixels)], sheet[-len(pixels) :, 500:920] = pixels, scrap
    score = notula.read(sheet)
    assert len(score.bars) == 5
    assert ["left out" in warning.message for warning in score.warnings] == [True]


@pytest.mark.parametrize("space", [3.5, 4.5])
def test_small_print_is_read_as_far_as_it_can_be_and_named(space, tmp_path):
    pixels = np.pad(page(TUNE), ((0, 1400), (0, 0)), constant_values=255)
    score = notula.read(cv2.resize(pixels, None, fx=space / 14, fy=space / 14, interpolation=cv2.INTER_AREA))
    assert [(warning.kind, warning.page) for warning in score.warnings] == [("small_print", 1)]
    score.write(tmp_path / "score.json")
    assert json.loads((tmp_path / "score.json").read_bytes())["warnings"] == [score.warnings[0]._asdict()]


def test_a_coarse_scan_is_named_though_its_pdf_is_drawn_large(tmp_path):
    pixels = np.pad(page(TUNE), ((0, 1400), (0, 0)), constant_values=255)
    for space, kinds in ((4.5, ["small_print"]), (8, [])):
        small = cv2.resize(pixels, None, fx=space / 14, fy=space / 14, interpolation=cv2.INTER_AREA)
        Image.fromarray(small).save(tmp_path / "scan.pdf", quality=95)
        assert [warning.kind for warning in notula.read(tmp_path / "scan.pdf").warnings] == kinds


def test_what_a_zip_holds_besides_pages_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "pages.zip", "w") as archive:
        archive.writestr("1.png", cv2.imencode(".png", page(TUNE))[1].tobytes())
        archive.writestr("2.docx", "not a page")
    (warning,) = notula.read(tmp_path / "pages.zip").warnings
    assert "2.docx" in warning.message


def test_a_thumbnail_is_refused_for_its_size():
    pixels = np.pad(page(TUNE), ((0, 1400), (0, 0)), constant_values=255)
    with pytest.raises(notula.InputError, match="too small"):
        notula.read(cv2.resize(pixels, None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA))


def test_a_page_without_music_is_named_and_a_clean_page_is_not():
    score = notula.read([page(TUNE), np.full((2000, 1400), 255, np.uint8)])
    assert [(warning.kind, warning.page) for warning in score.warnings] == [("skipped_page", 2)]


@pytest.mark.parametrize(("name", "notation"), [("chant", "square-note chant"), ("numbered", "numbered notation")])
def test_a_page_of_another_notation_is_named_and_gives_no_score(name, notation):
    output = true_output(sheets(kern("1c;=="))[0])
    output.maps = {own: np.pad(values, ((0, 200), (0, 200)), constant_values=-9) for own, values in output.maps.items()}
    output.staff_size = np.pad(output.staff_size, ((0, 200), (0, 200)))
    output.maps[name][100:200:2, :200] = 3
    with pytest.raises(notula.InputError, match=f"the {notation} on page 1 is not read"):
        read_outputs([output])


def test_a_narrow_bar_in_which_nothing_was_read_keeps_its_place_and_is_flagged():
    record = record_of(mei([NOTES] * 3))
    first, middle, last = record.systems[0].bars[:3]
    empty = replace(middle, events=[], area=middle.area._replace(right=middle.left + 5))
    score = pipeline.interpret([with_system(record, 0, bars=[first, empty, last])])
    assert [bool(bar.doubts) for bar in score.bars] == [False, True, False]


def test_a_scrap_of_staff_with_a_clef_and_one_note_is_no_line_of_the_piece():
    output = true_output(sheets(mei([NOTES] * 4, [NOTES] * 4), **LINES)[0])
    clef = min((symbol for symbol in output.symbols if symbol.kind in CLEFS), key=lambda symbol: symbol.y)
    first, second = [symbol for symbol in output.symbols if symbol.kind == "head" and symbol.y < clef.y + 6][:2]
    output.symbols = [symbol for symbol in output.symbols if symbol.y > clef.y + 6 or symbol in (clef, first)]
    output.maps["staff"][: int((clef.y + 6) / CELL), int((second.x + 6) / CELL) :] = -30
    assert pitches(read_outputs([output])) == " ".join(["C5 D5 E5 F5"] * 4)
