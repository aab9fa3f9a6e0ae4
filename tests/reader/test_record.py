"""The page's record, and the stages on either side of it."""

import pickle
from collections import Counter
from dataclasses import asdict, fields, is_dataclass

import numpy as np
import pytest
from engraved import PIANO, kern, page, sheets

import notula
from notula.notation.graph import Page
from notula.reader import pipeline
from notula.reader.recognise.recogniser import recognise_print
from notula.training.truth import recognised, true_output

BARS = "4C,(8ccL;.,8dd'J);4E 4G,[4ee-;2D,4ee-];.,4r;=,=;2.F,12aL;.,12g;.,12fJ;.,4f#^;.,2c 2e;4GG,.;=,=;"
TWO_HANDS = kern(PIANO + "*M4/4,*M4/4;" + BARS * 3)


@pytest.fixture(scope="module")
def seen():
    return recognised(true_output(sheets(TWO_HANDS)[0]))


def everything_in(value):
    if is_dataclass(value):
        yield value
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, list | tuple):
        for item in value:
            yield from everything_in(item)


def test_everything_has_an_id_of_its_own(seen):
    record = pipeline.lay_out(seen)
    things = {id(thing): thing for thing in everything_in(record) if hasattr(thing, "id")}.values()
    kinds = {type(thing).__name__ for thing in things}
    assert kinds >= {"SeenSystem", "SeenStaff", "SeenBar", "SeenEvent", "SeenHead", "SeenMark", "SeenSlur", "Glyph"}
    assert max(Counter(thing.id for thing in things).values()) == 1
    assert max(thing.id for thing in things) < record.next_id


def test_the_layout_leaves_the_symbols_as_they_were(seen):
    before = pickle.dumps((seen.output.symbols, seen.staves))
    first = asdict(pipeline.lay_out(seen))
    assert pickle.dumps((seen.output.symbols, seen.staves)) == before
    assert asdict(pipeline.lay_out(seen)) == first


def test_interpreting_leaves_the_record_as_it_was(seen):
    record = pipeline.lay_out(seen)
    before = asdict(record)
    assert pipeline.interpret([record]).notes
    assert asdict(record) == before


def test_the_graph_has_each_symbol_once_and_leads_from_the_notes_to_their_heads(seen):
    score = pipeline.interpret([pipeline.lay_out(seen)])
    symbols, printed = score.graph.symbols, Counter(symbol.kind for symbol in seen.output.symbols)
    assert [symbol.id for symbol in symbols] == list(range(len(symbols)))
    for kind in ("head", "rest", "dot", "flat", "sharp", "staccato", "accent", "tuplet_digit", "clef_g", "barline"):
        assert sum(symbol.kind == kind for symbol in symbols) == printed[kind] > 0, kind
    assert {symbols[note.symbol].kind for note in score.notes} == {"head"}
    relations = {"chord", "beam", "accidental", "dot", "tie", "slur", "span", "tuplet", "mark"}
    assert {edge.relation for edge in score.graph.edges} == relations


def test_a_staffs_curve_and_the_transform_lead_to_the_heads_of_a_tilted_page():
    from PIL import Image

    pixels = np.asarray(Image.fromarray(page(TWO_HANDS, space=16.0)).rotate(4, Image.BICUBIC, True, fillcolor=255))
    record = pipeline.lay_out(recognise_print(pixels, Page(1, "tilted", 0, *pixels.shape[::-1])))
    heads = [(system, head) for system in record.systems for event in system.events for head in event.heads]
    darkness = []
    for system, head in heads:
        x = head.area.centre.x
        assert abs(system.staves[head.staff].y_of(head.step, x) - head.area.centre.y) < 0.25
        column, row = record.transform.matrix @ (x, head.area.centre.y, 1)
        darkness.append(pixels[round(row), round(column)] < 128)
    assert len(heads) == len(notula.read(pixels).notes) and np.mean(darkness) > 0.6  # the others are hollow


def test_bars_timed_page_by_page_give_the_same_score():
    music = [kern("12c L;12d;12e J;4f;2g;=;1a;="), kern("4c;12d L;12e;12f J;2g;=;2a;2b;=", opening="*clefG2")]
    pages = [pipeline.lay_out(recognised(true_output(sheets(own)[0]), n)) for n, own in enumerate(music, 1)]
    sent = [pickle.loads(pickle.dumps((own, pipeline.time_in_advance([own])))) for own in pages]
    cache = {bar: known for _, own in sent for bar, known in own.items()}
    known_bars = len(cache)
    plain, hastened = pipeline.interpret(pages), pipeline.interpret([own for own, _ in sent], cache=cache)
    assert known_bars == len(cache) == len(plain.bars)
    assert sum(edge.relation == "tuplet" for edge in plain.graph.edges) == 6
    assert (hastened.notes, hastened.graph.edges) == (plain.notes, plain.graph.edges)
