"""Which staves sound together, and which are one player's."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from engraved import PIANO, kern, sheets

from notula.notation.vocabulary import CLEFS, SPACE
from notula.reader import pipeline
from notula.reader.geometry import Point
from notula.reader.layout.margin import is_bracketed, line_between
from notula.reader.layout.systems import find_systems
from notula.training.truth import recognised, true_output

TOP, BOTTOM = Point(8.0, 5.0), Point(8.0, 15.0)
DUET = kern(PIANO, "*M4/4,*M4/4", *["=,=;2C,2c;2D,2d"] * 4, "==,==")


def drawn(*strokes):
    """Each stroke is its thickness in pixels and its points."""
    ink = np.zeros((200, 200), np.float32)
    for thickness, *points in strokes:
        cv2.polylines(ink, [(np.array(points) * SPACE).astype(np.int32)], False, 1.0, thickness)
    return ink


LINE, BRACKET = (1, (8, 3), (8, 17)), (4, (7.2, 2.5), (7.2, 17.5))
BRACE = (3, (7.6, 3), (6.6, 5), (7.2, 8.5), (6.2, 10), (7.2, 11.5), (6.6, 15), (7.6, 17))


@pytest.mark.parametrize(
    ("strokes", "bracket"),
    [
        ([LINE, BRACKET], True),
        ([LINE, BRACE], False),
        ([LINE, BRACKET, (3, *((x - 1.2, y) for x, y in BRACE[1:]))], False),
        ([LINE, BRACE, (4, (4.3, 0), (4.3, 20))], False),  # the page's edge
    ],
)
def test_a_bracket_is_no_brace(strokes, bracket):
    assert is_bracketed(TOP, BOTTOM, drawn(*strokes)) == bracket


def test_a_line_must_run_through_the_gap():
    assert line_between(TOP, BOTTOM, drawn((1, (8.3, 3), (7.8, 17)))) == 1
    assert line_between(TOP, BOTTOM, drawn((1, (8, 3), (8, 7)), (1, (8, 13), (8, 17)))) < 0.2


def test_a_bracket_in_the_ink_overrules_the_detectors_brace():
    page = recognised(true_output(sheets(DUET)[0]))
    upper, lower = page.staves
    ink = np.zeros((page.page.height, page.page.width), np.float32)
    x = round(upper.left * SPACE)
    ink[round((upper.ys[0] - 2.5) * SPACE) : round((lower.ys[0] + 2.5) * SPACE), x - 10 : x - 5] = 1
    assert [system.braced for system in find_systems(page.staves, ink=ink)] == [[0, 0]]
    assert find_systems(page.staves)[0].braced[0] > 0.9


def test_lines_without_clefs_follow_one_another_though_they_seem_joined():
    lone = recognised(true_output(sheets(kern("=1;2c;2d;=2;1c;=="))[0])).staves[0]
    pair = recognised(true_output(sheets(DUET)[0])).staves
    bare = [replace(staff, symbols=[s for s in staff.symbols if s.kind not in CLEFS]) for staff in pair]
    assert [len(system.staves) for system in find_systems([replace(lone, ys=lone.ys - 12), *bare])] == [1, 1, 1]


def test_a_range_before_the_metre_is_no_chord():
    page = recognised(true_output(sheets(kern("=1;4e 4ee;4f;2g;=2;1a;==", opening="*clefG2;*k[f#];*M4/4"))[0]))
    (staff,) = page.staves
    clef = next(symbol for symbol in staff.symbols if symbol.kind in CLEFS)
    heads = [symbol for symbol in staff.symbols if symbol.kind == "head"][:2]
    marked = replace(staff, symbols=[*(replace(head, x=clef.x - 0.5) for head in heads), *staff.symbols])
    score = pipeline.interpret([pipeline.lay_out(replace(page, staves=[marked]))])
    assert (len(score.notes), score.parts[0].measures[0].key, score.bars[0].metre_printed) == (5, 1, True)


def test_a_range_whose_heads_are_seen_differently_leaves_the_key_alone():
    page = recognised(true_output(sheets(kern("=1;4d# 4cc;4f#;2g;=2;1a;==", opening="*clefG2;*k[f#];*M4/4"))[0]))
    (staff,) = page.staves
    clef = next(symbol for symbol in staff.symbols if symbol.kind in CLEFS)
    sharp, one, other = [symbol for symbol in staff.symbols if symbol.kind in ("sharp", "head")][:3]
    marks = [replace(sharp, x=clef.x - 2), replace(one, x=clef.x - 1), replace(other, x=clef.x - 1, kind="range_head")]
    score = pipeline.interpret(
        [pipeline.lay_out(replace(page, staves=[replace(staff, symbols=marks + staff.symbols)]))]
    )
    assert (len(score.notes), score.parts[0].measures[0].key, score.bars[0].metre_printed) == (5, 1, True)


def with_digits(music, keep):
    """Read a line of which only these digits of its time signatures are seen."""
    page = recognised(true_output(sheets(kern(music), pageWidth=2400)[0]))
    (staff,) = page.staves
    lost = [symbol for symbol in staff.symbols if symbol.kind == "time_digit"][keep:]
    staff = replace(staff, symbols=[symbol for symbol in staff.symbols if symbol not in lost])
    return pipeline.interpret([pipeline.lay_out(replace(page, staves=[staff]))])


def test_a_lone_digit_changes_no_metre_that_the_bars_keep():
    score = with_digits("=1;2c;2e;=2;*M2/2;2d;2f;=3;1e;=4;1c;==", keep=3)
    assert [(bar.metre.beats, bar.metre_printed) for bar in score.bars] == [(4, True), *[(4, False)] * 3]


def test_a_change_of_metre_whose_signature_is_not_seen_is_warned_of():
    score = with_digits("=1;2c;2e;=2;*M3/4" + ";4d;4e;4f;=" * 5 + "=", keep=2)
    assert [bar.metre.beats for bar in score.bars] == [4, 3, 3, 3, 3, 3]
    assert ["the metre changes, though" in warning.message for warning in score.warnings] == [True]


def test_a_brace_over_an_organs_manuals_leaves_out_its_pedals():
    rows = ["**kern,**kern,**kern", "*clefF4,*clefF4,*clefG2", "*M4/4,*M4/4,*M4/4", "1C,1E,1c", "==,==,=="]
    page = recognised(true_output(sheets(kern(*rows))[0]))
    for staff, seen in zip(page.staves, ("down", "down", "up"), strict=True):
        (start,) = (symbol for symbol in staff.symbols if symbol.kind == "staff_start")
        start.spread("brace")[:] = [label == seen for label in start.legend.labels["brace"]]
    record = pipeline.lay_out(page)
    assert [staff.braced for staff in record.systems[0].staves] == [1, 0, 0]
    assert [(part.sound, part.staves) for part in pipeline.interpret([record]).parts] == [("keyboard.organ", 3)]
