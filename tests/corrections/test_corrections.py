"""Corrections on true symbols, judged by the whole score that is then written."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from editing import FOUR, TWO_HANDS, chords, musicxml, parse
from engraved import TUNE, kern, pitches, sheets, timed
from lxml import etree

from notula.corrections.reading import CorrectedReading
from notula.errors import CorrectionError, InputError
from notula.notation.music import Clef, Metre
from notula.reader import pipeline
from notula.review.tasks import engrave, whole_score
from notula.review.views import view_system
from notula.training.truth import recognised, true_output


def test_a_pitch_and_an_accidental_that_carries_through_its_bar(editor):
    own = editor(FOUR)
    assert pitches(own.correct("pitch", event=2, steps=-1)) == "C4 D4 D4 F4 F4 G4 B4 C5"
    score = own.correct("accidental", event=1, accidental="sharp")
    assert pitches(score) == "C4 D#4 D#4 F4 F4 G4 B4 C5"
    (edge,) = [edge for edge in score.graph.edges if edge.relation == "accidental"]
    assert (edge.source, score.graph.symbols[edge.target].kind) == (score.notes[1].symbol, "sharp")
    score = own.correct("accidental", event=1, accidental=None)
    assert not [symbol for symbol in score.graph.symbols if symbol.kind == "sharp"]


def test_values_and_dots_move_what_follows(editor):
    own = editor(FOUR)
    assert [bar.number for bar in own.correct("value", event=0, value="quarter", dots=1).doubtful_bars] == [1]
    score = own.correct("value", event=1, value="eighth")
    assert {"C4@0+3/2", "D4@3/2+1/2", "E4@2+1"} <= set(timed(score))
    assert not score.doubtful_bars
    assert [symbol.kind for symbol in score.graph.symbols].count("dot") == 1


def test_a_value_that_is_too_long_is_flagged_even_where_a_second_voice_could_hide_it(editor):
    own = editor(TWO_HANDS)
    first = next(note for note in own.bars()[0].notes if note.pitch == "C3")
    assert [bar.number for bar in own.correct("value", event=first.event, value="half").doubtful_bars] == [1]


def test_a_note_too_many_is_flagged_even_where_a_triplet_could_hide_it(editor):
    own = editor(FOUR)
    x = own.bars()[0].notes[-1].column + 2
    assert [bar.number for bar in own.correct("add", staff=0, x=x, step=0, value="quarter").doubtful_bars] == [1]


def test_a_tie_carries_its_accidental_over_the_barline(editor):
    own = editor(FOUR)
    own.correct("accidental", event=3, accidental="sharp")
    score = own.correct("tie", event=3, tied=True)
    assert [(note.pitch, note.tied) for note in score.notes[3:5]] == [("F#4", True), ("F#4", False)]
    assert own.correct("tie", event=3, tied=False).notes[4].pitch == "F4"


def test_a_tuplet_is_made_and_unmade(editor):
    own = editor(kern("=1;4c;4d;4e;4f;=2;4c;4d;4e;4f;4g;=3;1c;=="))
    score = own.correct("tuplet", bar=1, event=1, events=[1, 2, 3], number=3)
    assert [str(note.duration) for note in score.notes[4:9]] == ["1", "2/3", "2/3", "2/3", "1"]
    assert not score.doubtful_bars
    score = own.correct("tuplet", bar=1, event=1, events=[1, 2, 3], number=0)
    assert [note.duration for note in score.notes[5:8]] == [1, 1, 1]
    with pytest.raises(CorrectionError, match="do not add up to 3"):
        own.correct("tuplet", event=0, events=[0, 1], number=3)


def test_a_voice_and_a_grace_note(editor):
    own = editor(FOUR)
    assert [note.voice for note in own.correct("voice", event=1, events=[1, 2], voice=2).notes[:4]] == [1, 2, 2, 1]
    assert own.correct("grace", bar=1, event=0, grace=True).notes[4].duration == 0


def test_adding_and_deleting_notes_and_rests(editor):
    own = editor(FOUR)
    rest = own.bars()[1].notes[2]
    assert "B4" in pitches(own.correct("delete", bar=1, event=2))
    score = own.correct("add", bar=1, staff=0, x=rest.column, step=-1, value="quarter")
    assert "A4@6+1" in timed(score)
    assert "C5@6+1" in timed(own.correct("add_head", bar=1, event=2))
    assert "A4@6+1" not in timed(own.correct("delete", bar=1, event=2, head=0))
    own.correct("delete", bar=1, event=2)
    score = own.correct("add", bar=1, staff=0, x=rest.column, step=None, value="quarter")
    assert [bool(chord.heads) for chord in score.parts[0].measures[1].chords] == [True, True, False, True]
    assert sum(symbol.kind == "head" for symbol in score.graph.symbols) == len(score.notes)


def test_an_emptied_last_bar_stays_to_be_filled(editor):
    own = editor(FOUR)
    assert len(own.correct("delete", bar=2, event=0).bars) == 3


def test_a_barline_is_deleted_and_added(editor):
    own = editor(FOUR)
    before = timed(whole_score(own.folder))
    assert len(own.correct("delete_barline").bars) == 2
    score = own.correct("add_barline", event=3)
    assert (len(score.bars), timed(score), score.doubtful_bars) == (3, before, [])
    assert own.correct("barline", bar=1, style="repeat_end").bars[1].barline == "repeat_end"


def test_one_key_mends_every_line_under_it(editor):
    own = editor(TUNE, pageWidth=900)
    assert len(own.reading.systems) > 2
    names = {note.pitch[:-1] for note in own.correct("key", fifths=2).notes}
    assert {"F#", "C#"} <= names
    assert not {"F", "C"} & names
    score = own.correct("key", system=2, fifths=0)
    assert [measure.key for measure in score.parts[0].measures if measure.key is not None] == [2, 0]


def test_a_corrected_key_ends_where_the_print_changes_key(editor):
    own = editor(kern("=1;1f;=2;1f;=3||;*k[b-e-];1f;=4;1b-;=="))
    assert pitches(own.correct("key", fifths=1)) == "F#4 F#4 F4 Bb4"


def test_an_opening_clef_mends_every_line_and_one_in_a_bar_only_its_own(editor):
    own = editor(TUNE, pageWidth=900)
    before = [note.midi for note in whole_score(own.folder).notes]
    score = own.correct("clef", staff=0, sign="G", line=2, octave=-1)
    assert [note.midi + 12 for note in score.notes] == before
    own.reading.undo()
    score = own.correct("clef", staff=0, before=1, sign="F", line=4)
    assert pitches(score).startswith("C4 G2")
    assert [c.clef for m in score.parts[0].measures for c in m.clefs] == [Clef("G", 2), Clef("F", 4), Clef("G", 2)]


def test_a_corrected_metre_holds_against_the_notes(editor):
    score = editor(TUNE).correct("metre", beats=3, unit=4)
    assert {bar.metre for bar in score.bars} == {Metre(3, 4)}


def test_a_syllable_stays_text(editor):
    own, text = editor(FOUR), '<b>&"é'
    score = own.correct("syllable", event=0, text=text, hyphen=True)
    assert etree.fromstring(musicxml(score)).findtext(".//lyric/text") == text
    assert text in etree.fromstring(engrave(*view_system(own.preview, 0)[1])).xpath("//text()")
    assert not chords(own.correct("syllable", event=0, text=""))[0].lyrics


@pytest.mark.parametrize("bar", ["4e;4g;4b", "2.e;2g", "4e;4.g;4b;4g"])
def test_every_suggestion_makes_the_bar_add_up(editor, bar):
    own = editor(kern(f"=1;1c;=2;1d;=3;{bar};=4;1c;=5;1c;=="))
    suggestions = own.bars()[2].suggestions
    assert suggestions
    for suggestion in suggestions:
        own.reading.correct(suggestion.correction)
        assert not whole_score(own.folder).doubtful_bars, suggestion.label
        own.reading.undo()
    assert not own.correct("check", bar=2).doubtful_bars


def test_a_correction_that_cannot_be_saved_is_not_made(editor):
    own = editor(FOUR)
    own.folder.history_file.mkdir()
    with pytest.raises(IsADirectoryError):
        own.correct("pitch", event=0, steps=1)
    assert own.bars()[0].notes[0].pitch == "C4"


@pytest.mark.parametrize(
    ("content", "cause"), [("[", "damaged"), ('{"format": "notula-corrections", "version": 3}', "needs a newer Notula")]
)
def test_corrections_that_cannot_be_read_are_refused_and_left_alone(editor, content, cause):
    folder = editor(FOUR).folder
    folder.history_file.write_text(content)
    with pytest.raises(InputError, match=cause):
        CorrectedReading(folder)
    assert folder.history_file.read_text() == content


def test_a_page_survives_being_saved(editor):
    record = pipeline.lay_out(recognised(true_output(sheets(TWO_HANDS)[0])))
    assert any(event.beamed_to for event in record.systems[0].events)
    assert asdict(editor(TWO_HANDS).reading.pages[1]) == asdict(record)


def test_a_page_with_numpy_values_in_it_is_saved(editor):
    own = editor(FOUR)
    page = own.reading.stored[1]
    page.record.systems[0].bars[0].repeat_start = np.True_
    own.folder.save_page(page)
    assert own.folder.page(1).record.systems[0].bars[0].repeat_start is True


def test_ids_outlast_whatever_is_added_or_deleted_around_them(editor):
    own = editor(FOUR)
    bar = own.bars()[1]
    raise_the_last = parse({"action": "pitch", "page": 1, "bar": bar.id, "event": bar.notes[-1].event_id, "steps": 1})
    own.correct("delete", bar=1, event=0)
    own.correct("add_barline", bar=0, event=1)
    own.reading.correct(raise_the_last)
    assert pitches(whole_score(own.folder)) == "C4 D4 E4 F4 G4 C5 C5"
    own.correct("delete", bar=2, event=2)
    with pytest.raises(CorrectionError, match="there is no note or rest"):
        own.reading.correct(raise_the_last)


def test_corrections_are_stored_by_id_however_they_were_asked_for(editor):
    own = editor(FOUR)
    bar = own.bars()[0]
    own.correct("add_head", event=1, head=0)
    (stored,) = json.loads(own.folder.history_file.read_bytes())["corrections"]
    note = bar.notes[1]
    place = {"page": 1, "bar": bar.id, "event": note.event_id, "head": note.head_id}
    assert stored == {"action": "add_head", "step": None} | place


def test_a_long_score_keeps_its_lineup_over_a_note_and_not_over_a_staff(editor, monkeypatch):
    monkeypatch.setattr("notula.corrections.preview._LONG", 0)
    own = editor(TWO_HANDS)
    upper, looks = own.bars()[0].staves[0].id, own.preview.frame.lineup.looks
    own.correct("pitch", event=0, steps=1)
    shown = own.bars()
    assert own.preview.frame.lineup.looks is looks
    assert own.preview.advance(60)
    assert own.preview.frame.lineup.looks is not looks
    assert (own.bars(), own.preview.reframings) == (shown, 0)
    own.in_bar("staff", staff=upper, joined=False)
    assert [staff.part for staff in own.bars()[0].staves] == [0, 1]
