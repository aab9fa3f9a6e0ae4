"""Endings and repeat counts."""

from dataclasses import replace

import pytest
from engraved import kern
from records import record_of, with_system

from notula.notation.formats import musicxml_text
from notula.notation.playing.order import playing_order
from notula.notation.signs import Segno, Words
from notula.reader import pipeline
from notula.reader.interpret.endings import jumps_to_nowhere
from notula.reader.layout.text.figures import parse_passes
from notula.reader.record import SeenDirection, SeenEnding


def read(barlines, **marks):
    """Five bars. Each mark gives the indices of the bars that have it, or a value for each of them."""
    page = record_of(kern(*(f"={line};2c;2e" for line in ("", *barlines)), "=="))
    bars = list(page.systems[0].bars)
    for name, values in marks.items():
        for i, value in (values if isinstance(values, dict) else dict.fromkeys(values, True)).items():
            own = SeenEnding(page.next_id + i, bars[i].area, 1.0, 1, value) if name == "ending" else value
            bars[i] = replace(bars[i], **{name: own})
    return pipeline.interpret([with_system(page, 0, bars=bars)])


def starts(score):
    return {index: bar.ending_start for index, bar in enumerate(score.bars) if bar.ending_start}


REPEAT = ("", "", ":|!", "")  # after the third bar


def test_a_boxed_letter_is_no_ending():
    score = read(REPEAT, ending={0: (), 4: ()})
    assert (starts(score), score.warnings) == ({}, [])


def test_a_second_ending_without_a_first_is_warned_of():
    score = read(REPEAT, ending={3: (2,)})
    assert starts(score) == {}
    assert ["no first one" in warning.message for warning in score.warnings] == [True]


def test_an_ending_without_its_repeat_is_left_out_and_warned_of():
    score = read(("", "", "", ""), ending={2: (1,)}, under_ending=[2])
    assert starts(score) == {}
    assert [warning.kind for warning in score.warnings] == ["unsure_frame"]


def test_so_is_a_whole_bracket_whose_figure_is_not_read():
    score = read(("", "", "", ""), ending={2: ()}, under_ending=[2, 3], ending_hook=[3])
    assert [warning.kind for warning in score.warnings] == ["unsure_frame"]


def test_a_repeat_that_never_ends_is_warned_of():
    assert len(read(("", "", "", ""), repeat_start=[1]).warnings) == 1
    assert not read(REPEAT, repeat_start=[1]).warnings


def test_a_segno_serves_only_its_own_piece():
    page = record_of(kern("=1;2c;2e;=2;2c;2e;=="))
    bars = pipeline.decide_frame([page]).bars
    for bar, sign in zip(bars, (Segno(), Words("D.S. al Fine")), strict=True):
        bar.seen = replace(bar.seen, directions=[SeenDirection(0, bar.seen.area, 1.0, sign, 0, 0.0, True)])
    assert jumps_to_nowhere(bars) == []
    bars[1].movement = "Another tune"
    assert jumps_to_nowhere(bars) == bars[1:]


def test_brackets_around_a_repeat_sign_are_endings_without_their_figures():
    score = read(REPEAT, under_ending=[1, 2, 3])
    assert starts(score) == {1: (1,), 3: (2,)}
    assert playing_order(score) == [0, 1, 2, 0, 3, 4]


@pytest.mark.parametrize("first", [(1, 2), ()])
def test_an_ending_for_two_passes(first):
    score = read(REPEAT, ending={2: first, 3: (3,)}, under_ending=[2, 3])
    assert playing_order(score) == [0, 1, 2, 0, 1, 2, 0, 1, 3, 4]
    assert 'times="3"' in musicxml_text(score)


def test_labels_that_contradict_each_other_count_upwards():
    assert starts(read(REPEAT, ending={2: (1,), 3: (7,)}, under_ending=[2, 3])) == {2: (1,), 3: (2,)}


def test_a_repeat_count_may_stand_over_either_end():
    for bar in (0, 2):
        assert playing_order(read(REPEAT, repeat_times={bar: 3})) == [0, 1, 2] * 3 + [3, 4]


@pytest.mark.parametrize(
    ("label", "passes"),
    [("1.", (1,)), ("1.2.", (1, 2)), ("1, 3. E7", (1, 3)), ("1.-3.", (1, 2, 3)), ("2B7", (2,)), ("16", ()), ("A", ())],
)
def test_labels(label, passes):
    assert parse_passes(label) == passes


def test_figures_in_order_around_a_repeat_sign_are_endings_without_their_brackets():
    assert starts(read(REPEAT, ending={1: (1,), 3: (2,)})) == {1: (1,), 3: (2,)}
    assert starts(read(REPEAT, ending={1: (2,), 3: (4,)})) == {}  # these count the bars
