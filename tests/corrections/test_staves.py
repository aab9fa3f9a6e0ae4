"""Correcting which staves there are, and what is left over: tremolos, verses, grids, figures and warnings."""

import pytest
from editing import FOUR, chords, musicxml
from engraved import PIANO, kern, timed

from notula.errors import CorrectionError
from notula.notation.grids import MUTED
from notula.notation.marks import Tremolo
from notula.review.tasks import whole_score

DUET = kern(PIANO + "*M4/4,*M4/4;2C,4c;.,4d;2G,2e;=,=;1F,2f;.,2g;==,==")


def test_a_system_is_split_and_joined_again(editor):
    own = editor(DUET)
    together = timed(whole_score(own.folder))
    apart = own.in_bar("split_system", staff=own.bars()[0].staves[1].id)
    assert [part.staves for part in apart.parts] == [1]
    assert [note.pitch for note in apart.notes] == ["C4", "D4", "E4", "F4", "G4", "C3", "G3", "F3"]
    assert timed(own.in_bar("join_systems")) == together
    with pytest.raises(CorrectionError, match="no line follows"):
        own.in_bar("join_systems")


def test_a_missed_staff_is_added_and_a_false_one_deleted(editor):
    own = editor(FOUR)
    staff = own.bars()[0].staves[0].id
    own.in_bar("add_staff", staff=staff)
    added = own.bars()[0].staves[1]
    score = own.in_bar("add", staff=added.id, x=own.bars()[0].notes[0].column, step=0, value="whole")
    assert [(note.part, note.onset) for note in score.notes if note.duration == 4] == [(2, 0), (1, 8)]
    assert [note.duration for note in own.in_bar("delete_staff", staff=staff).notes] == [4]
    with pytest.raises(CorrectionError, match="only staff"):
        own.in_bar("delete_staff", staff=added.id)


def test_a_missed_line_gets_its_bars(editor):
    own = editor(FOUR)
    score = own.in_bar("add_staff", staff=own.bars()[0].staves[0].id, bars=2)
    assert (len(score.parts), len(score.bars), len(own.bars(system=1))) == (1, 5, 2)


def test_a_bar_may_go_on_in_the_next_line(editor):
    own = editor(kern("=1;4c;4d;4e;4f;=2;4g;4a;=;!!linebreak:original;4b;4cc;=3;1c;=="), breaks="line")
    score = own.in_bar("delete_barline", bar=1)
    assert [bar.number for bar in score.bars] == [1, 2, 2, 3] and not score.doubtful_bars
    assert b"<bar-style>none" in musicxml(score)


def test_tremolos_are_set_and_taken_away(editor):
    own = editor(kern("=1;1c;1e;=2;2g;2a;=="))
    first, second = (note.event_id for note in own.bars()[0].notes)
    score = own.in_bar("tremolo", event=first, strokes=3, to=second)
    assert [(chord.duration, chord.tremolo) for chord in chords(score)[:2]] == [
        (2, Tremolo("start", 3)),
        (2, Tremolo("stop", 3)),
    ]
    score = own.in_bar("tremolo", event=second, strokes=1)
    assert [chord.tremolo for chord in chords(score)[:2]] == [None, Tremolo("single", 1)]


def test_grids_figures_longas_and_additive_metres_are_typed(editor):
    own = editor(FOUR)
    at = {"staff": own.bars()[0].staves[0].id, "x": own.bars()[0].notes[0].column}
    own.in_bar("sign", kind="chord_symbol", text="am x02210", **at)
    own.in_bar("sign", kind="figures", text="6 #4", **at)
    own.in_bar("metre", beats=8, unit=8, groups=[3, 3, 2])
    score = own.in_bar("value", bar=2, event=own.bars()[2].notes[0].event_id, value="long")
    assert [sign.text for sign in own.bars()[0].signs] == ["Am x02210", "6 #4"]
    assert score.parts[0].measures[0].directions[0].sign.grid.frets == (MUTED, 0, 2, 2, 1, 0)
    assert all(tag in musicxml(score) for tag in (b"<frame>", b"<prefix>sharp", b"<beats>3+3+2<", b"<type>long"))


def test_verses_keep_their_lines(editor):
    score = editor(FOUR).in_bar("heading", verses=["2. One\ntwo", " ", "3. Three"])
    assert score.credits == [("verses", "2. One\ntwo"), ("verses", "3. Three")]


def test_a_settled_warning_is_told_no_more_until_that_is_undone(editor):
    own = editor(kern("=1;1c;=2!|:;1d;=3;1e;=="))
    (warning,) = whole_score(own.folder).warnings
    assert own.in_bar("dismiss", message=warning.message).warnings == []
    own.reading.undo()
    assert whole_score(own.folder).warnings == [warning]
