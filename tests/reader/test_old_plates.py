"""What early engravers did otherwise, from true symbols that are moved as they would have them."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from engraved import PIANO, STYLE, from_symbols, kern, pitches, sheets, timed
from records import record_of

from notula.notation.signs import Figures
from notula.reader import pipeline
from notula.reader.layout.values import likely_values
from notula.training.synthesis.draft import around
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.truth import read_outputs, recognised, true_output


def test_staves_that_are_spaced_each_by_itself_keep_their_own_time():
    music = kern(PIANO, "*M3/4,*M3/4;=1,=1;4C,4c;4D,16dL;.,16e;.,16f;.,16gJ;4E,4a;=2,=2;2.C,2.c;==,==")
    page = record_of(music)
    bar = page.systems[0].bars[0]
    first, second, third = (event for event in bar.events if event.staff == 1)
    second.x, third.x = second.x + 3.5, third.x + 2
    first.x += 2
    bar.events.sort(key=lambda event: event.x)
    assert timed(pipeline.interpret([page])) == timed(from_symbols(music))


def test_a_beam_between_its_stems_is_one_beam():
    music = kern("=1;8c/L;8ccc\\;8c/;8ccc\\;8c/;8ccc\\J;=2;2.c;==", opening="*clefG2;*k[];*M3/4")
    output = true_output(sheets(music)[0])
    heads = [symbol for symbol in output.symbols if symbol.kind == "head"][:6]
    for head in heads[::2]:  # a thick beam, which each stem crosses
        head.places[head.legend.vectors["tip_up"]][1] -= 1.2
    # Each stem points most of the way to the next on its own side, as the detector's do.
    for head, target in zip(heads, heads[2:], strict=False):
        side = head.best("stems")
        x, y = target.place(f"tip_{side}")
        head.places[head.legend.vectors[f"next_{side}"]] = [x - 1.8, y]
    events = pipeline.lay_out(recognised(output)).systems[0].bars[0].events
    assert [event.beamed_to for event in events] == [*(event.id for event in events[1:]), None]


def test_two_flats_side_by_side_are_a_double_flat():
    output = true_output(sheets(kern("=1;2g;2b-;=2;1a;=="))[0])
    (flat,) = (symbol for symbol in output.symbols if symbol.kind == "flat")
    output.symbols.insert(output.symbols.index(flat), replace(flat, x=flat.x - 0.8))
    assert pitches(read_outputs([output])) == "G4 Bbb4 A4"


def test_the_dot_of_a_shared_head_may_be_the_melodys_alone():
    output = true_output(sheets(kern("=1;8.g/L;16a/J;4b;2cc;=="))[0])
    head = next(symbol for symbol in output.symbols if symbol.kind == "head")

    def cost_without_the_dot():
        return {value.dots: value.cost for value in likely_values(head, "up", 2.0)}.get(0, math.inf)

    assert cost_without_the_dot() > 2
    head.spread("stems")[:] = [label == "both" for label in head.legend.labels["stems"]]
    assert cost_without_the_dot() < 0.5


def sextuplets_shared_by_the_hands(kind):
    """Each is three notes for the left hand and three for the right, with one 6 between the staves."""
    figure = "24CL,8ryy;24E,.;24GJ,.;8ryy,24cL;.,24e;.,24gJ;"
    (draft,) = engrave(
        kern(PIANO, "*M2/4,*M2/4;*Xtuplet,*Xtuplet;=1,=1", 2 * figure, "=2,=2;2C,2c;==,=="),
        np.random.default_rng(1),
        **STYLE,
    )
    heads, (upper, lower) = sorted(draft.of_kind("head"), key=lambda head: head.x), draft.systems[0]
    for third, fourth in (heads[2:4], heads[8:10]):
        point = (third.x + fourth.x) / 2, (upper.bottom + lower.top) / 2 + 1
        draft.mark(kind, point, around(point, 0.9, 1.2), digit=6, size="normal")
    output = true_output(draft.finish())
    for digit in (symbol for symbol in output.symbols if symbol.kind == "figure_digit"):
        digit.chances[digit.legend.columns["kind", "tuplet_digit"]] = 0.2
    return read_outputs([output]).parts[0].measures[0]


@pytest.mark.parametrize("kind", ["tuplet_digit", "figure_digit"])
def test_a_sextuplet_may_pass_from_hand_to_hand_and_its_number_is_no_bass_figure(kind):
    measure = sextuplets_shared_by_the_hands(kind)
    notes = [chord for chord in measure.chords if chord.heads]
    assert sorted(chord.onset for chord in notes) == [Fraction(i, 6) for i in range(12)]
    assert kind == "figure_digit" or {chord.tuplet.actual for chord in notes} == {6}  # else triplets will do
    assert not any(isinstance(direction.sign, Figures) for direction in measure.directions)


def test_a_six_under_short_beams_is_no_bass_figure():
    figure = "24r;24GL;24EJ;24GL;24EJ;24r;"
    music = kern("*Xtuplet;=1", 2 * figure, "=2;2C;==", opening="*clefF4;*M2/4")
    (draft,) = engrave(music, np.random.default_rng(1), **STYLE)
    heads = sorted(draft.of_kind("head"), key=lambda head: head.x)
    for second, third in (heads[1:3], heads[5:7]):
        point = (second.x + third.x) / 2, draft.systems[0][0].bottom + 2.5
        draft.mark("figure_digit", point, around(point, 0.9, 1.2), digit=6, size="normal")
    measure = read_outputs([true_output(draft.finish())]).parts[0].measures[0]
    assert not any(isinstance(direction.sign, Figures) for direction in measure.directions)


def test_a_bar_that_a_worn_double_barline_divides_keeps_its_notes_and_is_flagged():
    jig = "8gL;8a;8bJ;4cc;8b"
    music = kern(f"=1;{jig};=2;{jig};=3;8aL;8g;8fJ;4g;=4;8cc;=5;{jig};=6;{jig};==", opening="*clefG2;*k[];*M6/8")
    score = from_symbols(music)
    assert [bar.length for bar in score.bars] == [3, 3, 2.5, 0.5, 3, 3]
    (flagged,) = score.doubtful_bars
    assert flagged.number == 3 and "double barline" in flagged.doubts[0]


def test_the_scrap_with_the_original_clef_is_passed_over_though_it_shows_the_first_note():
    music = kern("=1;1c;=2;*clefF4;*M3/4;2.C;=3;2.D;=4;2.E;==", opening="*clefC1;*M4/4")
    output = true_output(sheets(music)[0])
    start, barline, clef = (
        next(symbol for symbol in output.symbols if symbol.kind == kind)
        for kind in ("staff_start", "barline", "clef_f")
    )
    output.symbols.remove(barline)
    output.symbols.append(replace(start, x=clef.x - 2))
    output.symbols.sort(key=lambda symbol: symbol.x)
    assert pitches(read_outputs([output])) == "C3 D3 E3"
