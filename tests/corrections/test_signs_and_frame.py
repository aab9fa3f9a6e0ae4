"""Correcting what stands around the notes, the form, and the frame."""

from dataclasses import replace

import pytest
from editing import FOUR, TWO_HANDS, chords, musicxml
from engraved import TUNE, kern, pitches
from lxml import etree

from notula.corrections.folder import Contents, PagePlace
from notula.errors import CorrectionError
from notula.notation.playing.order import playing_order


def found(score, path):
    return etree.fromstring(musicxml(score)).xpath(path)


def span(own, kind, first, last, system=0):
    """Between notes counted through the system."""
    bars = own.bars(system)
    notes = [note.event_id for bar in bars for note in bar.notes]
    ends = {"first": None if first is None else notes[first], "last": None if last is None else notes[last]}
    return own.in_bar("span", system=system, kind=kind, staff=bars[0].staves[0].id, **ends)


def sign(own, kind, text="", bar=0, note=0, **details):
    view = own.bars()[bar]
    x = view.notes[note].column
    return own.in_bar("sign", bar, kind=kind, text=text, staff=view.staves[0].id, x=x, **details)


def delete_first_sign(own, bar):
    return own.in_bar("delete_sign", bar, sign=own.bars()[bar].signs[0].id)


def test_a_printed_slur_is_deleted_and_another_added(editor):
    own = editor(kern("=1;(4c;4d);4e;4f;=2;1g;=="))
    assert not found(delete_first_sign(own, 0), "//slur")
    assert found(span(own, "slur", 2, 4), "//note[notations/slur]/pitch/step/text()") == ["E", "G"]


@pytest.mark.parametrize(("kind", "tag"), [("slur", "slur"), ("crescendo", "wedge")])
def test_a_span_runs_into_the_next_line(editor, kind, tag):
    own = editor(TUNE, pageWidth=900)
    before = len(found(span(own, kind, None, 0, system=1), f"//{tag}"))
    assert len(found(span(own, kind, -1, None), f"//{tag}")) == before + 2


def test_an_octave_line_moves_its_notes_until_it_is_deleted_by_either_end(editor):
    own = editor(FOUR)
    assert pitches(span(own, "8va", 2, 4)) == "C4 D4 E5 F5 F5 G4 B4 C5"
    score = span(own, "8vb", 3, 5)  # in the place of the first
    assert pitches(score) == "C4 D4 E4 F3 F3 G3 B4 C5"
    assert found(score, "//octave-shift/@type") == ["up", "stop"]
    score = delete_first_sign(own, 1)
    assert (pitches(score), found(score, "//octave-shift")) == ("C4 D4 E4 F4 F4 G4 B4 C5", [])


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("f#m7", ["F", "1", "minor-seventh"]),
        ("bb/d", ["B", "-1", "major", "D"]),
        ("E♭ MAJ7", ["E", "-1", "major-seventh"]),
    ],
)
def test_a_chord_symbol_is_typed_as_people_write_it(editor, typed, parts):
    assert (
        found(sign(editor(FOUR), "chord_symbol", typed), "//harmony/*[not(self::staff)]//text()[normalize-space()]")
        == parts
    )


def test_a_typed_b_stays_b_beside_an_h(editor):
    own = editor(FOUR)
    sign(own, "chord_symbol", "Hm")
    score = sign(own, "chord_symbol", "B", bar=1)
    assert found(score, "//harmony/root/*/text()") == ["B", "B"]


@pytest.mark.parametrize(("kind", "text"), [("chord_symbol", "Hello"), ("dynamic", "<b>"), ("words", " ")])
def test_text_that_is_not_of_its_kind_is_refused(editor, kind, text):
    with pytest.raises(CorrectionError):
        sign(editor(FOUR), kind, text)


def test_dynamics_tempo_and_marks_leave_an_accepted_bar_accepted(editor):
    own = editor(kern("=1;1c;=2;4c;4d;=3;1c;=4;1c;=="))
    assert not own.in_bar("check", 1).doubtful_bars
    note = own.bars()[1].notes[0].event_id
    sign(own, "dynamic", "MF", bar=1)
    sign(own, "metronome", bar=1, value="half", per_minute=40)
    own.in_bar("syllable", 1, event=note, text="la")
    score = own.in_bar("marks", 1, event=note, marks=[{"kind": "fermata"}, {"kind": "fingering", "finger": 3}])
    assert found(score, "//dynamics/mf") and found(score, "//fermata")
    assert found(score, "//sound/@tempo | //fingering/text()") == ["80", "3"]
    assert not score.doubtful_bars
    assert own.in_bar("pitch", 1, event=note, steps=1).doubtful_bars


def test_endings_and_jumps_change_the_playing_order(editor):
    own = editor(kern("=1;1c;=2;1d;=3;1e;=4;1f;=="))
    assert list(playing_order(own.in_bar("barline", 1, style="repeat_end", times=3))) == [0, 1] * 3 + [2, 3]
    own.in_bar("ending", 1, passes=[1, 2], hook=True)
    assert list(playing_order(own.in_bar("ending", 2, passes=[3]))) == [0, 1, 0, 1, 0, 2, 3]
    own.in_bar("barline", 1, style="barline")
    own.in_bar("ending", 1)
    assert not found(own.in_bar("ending", 2), "//ending")
    sign(own, "words", "Fine", bar=1)
    assert list(playing_order(sign(own, "words", "D.C. al Fine", bar=3))) == [0, 1, 2, 3, 0, 1]


def test_a_long_rest_and_a_bar_repeat(editor):
    own = editor(FOUR)
    score = own.in_bar("long_rest", 1, bars=12)
    assert (len(score.bars), found(score, "//multiple-rest/text()")) == (14, ["12"])
    own.in_bar("long_rest", 1, bars=0)
    score = own.in_bar("bar_repeat", 1, staff=own.bars()[1].staves[0].id, repeats=True)
    assert pitches(score) == "C4 D4 E4 F4 C4 D4 E4 F4 C5"


def test_a_head_becomes_a_drum(editor):
    own = editor(FOUR)
    note = own.bars()[0].notes[0].event_id
    head = chords(own.in_bar("head", event=note, sound="drum", drum=42, shape="x"))[0].heads[0]
    assert (head.sound.key, head.shape) == (42, "x")


def test_a_fret_needs_tablature_and_shows_there(editor):
    own = editor(FOUR)
    fret = {"event": own.bars()[0].notes[0].event_id, "sound": "fret", "string": 2, "fret": 1}
    with pytest.raises(CorrectionError, match="no tablature"):
        own.in_bar("head", **fret)
    page = own.reading.stored[1]
    staff = page.record.systems[0].staves[0]
    staff.tablature = replace(staff, kind="tablature", lines=6)
    own.folder.save_page(page)
    assert found(own.in_bar("head", **fret), "//technical/*/text()") == ["2", "1"]


def test_a_title_and_where_a_piece_starts(editor):
    own = editor(TUNE, pageWidth=900)
    score = own.in_bar("heading", title="Air <1>", credits={"composer": "Anon.", "lyricist": "Burns"})
    assert (score.title, score.composer) == ("Air <1>", "Anon.")
    assert score.credits == [("lyricist", "Burns")]
    assert not own.in_bar("heading", credits={"lyricist": ""}).credits
    score = own.in_bar("heading", system=1, title="Jig", starts_a_piece=True)
    assert [piece.title for piece in score.movements] == ["Air <1>", "Jig"]
    assert len(own.in_bar("heading", system=1, starts_a_piece=False).movements) == 1


def test_a_part_takes_the_last_name_that_it_was_given_on_any_line(editor):
    own = editor(TUNE, pageWidth=900)

    def name(system, **details):
        (part,) = own.in_bar("part", system=system, staff=own.bars(system)[0].staves[0].id, **details).parts
        return part.name, part.program, part.transposition

    assert name(1, name="Clarinet in A") == ("Clarinet in A", 72, (-2, -3))
    assert name(0, name="Anna", instrument="horn", transposition=(0, 0)) == ("Anna", 61, (0, 0))
    assert name(2, name="Flute") == ("Flute", 74, (0, 0))
    with pytest.raises(CorrectionError, match="not a known instrument"):
        name(0, name="", instrument="xyz")


def test_two_hands_are_parted_and_joined(editor):
    own = editor(TWO_HANDS)
    upper = own.bars()[0].staves[0].id
    assert [part.staves for part in own.in_bar("staff", staff=upper, joined=False).parts] == [1, 1]
    assert [part.staves for part in own.in_bar("staff", staff=upper, joined=True).parts] == [2]


def test_the_staff_of_a_short_system_is_given_to_another_part(editor):
    own = editor(kern("**kern,**kern;*clefG2,*clefG2;*M4/4,*M4/4;=1,=1;1c,1e;=2,=2;1d,1f;=,="))
    solo = editor(kern("=1;1g;=2;1a;=", opening="*clefG2")).reading.stored[1]
    solo.record.page = solo.record.page._replace(number=2)
    own.folder.save_page(solo)
    own.folder.save(Contents(names=["a.pdf"], sheets=[PagePlace(0, 0, 1), PagePlace(0, 1, 2)]))
    own.reading.catch_up()
    for track in (1, 0):
        score = own.in_bar("staff", system=1, staff=own.bars(1)[0].staves[0].id, track=track)
        places = [(number, staff) for number, part in enumerate(score.parts, 1) for staff in range(1, part.staves + 1)]
        assert {(note.part, note.staff) for note in score.notes[-2:]} == {places[track]}
