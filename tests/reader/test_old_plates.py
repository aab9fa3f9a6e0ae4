"""What early engravers did otherwise, from true symbols that are moved as they would have them."""

import math
from dataclasses import replace

from engraved import PIANO, from_symbols, kern, pitches, sheets, timed
from records import record_of

from notula.reader import pipeline
from notula.reader.layout.values import likely_values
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
