"""A correction of rhythm does what it says, whatever the columns suggest."""

from editing import FOUR, chords, parse
from engraved import PIANO, kern, pitches, timed

from notula.reader.record import Value
from notula.review.tasks import whole_score

HANDS = kern(PIANO + "*M4/4,*M4/4;=1,=1;4C,4cc;4D,4dd;4E,4ee;4F,4ff;=2,=2;1C,1cc;==,==")
EIGHTHS = kern("=1;8cL;8d;8e;8fJ;2g;=2;1c;==")
RIGHT_HAND = {"C5@0+1", "D5@1+1", "E5@2+1", "F5@3+1"}


def events(own, staff=0):
    return [note.event_id for note in own.bars()[0].notes if note.staff == staff]


def set_value(own, line, value, dots=0):
    return own.in_bar("value", event=line[0], value=value, dots=dots, followers=line[1:], keep_beam=True)


def test_a_value_moves_what_follows_in_its_hand_alone_until_the_bar_adds_up(editor):
    own = editor(HANDS)
    left = events(own, staff=1)
    score = set_value(own, left, "eighth")
    assert {"C3@0+1/2", "D3@1/2+1", "E3@3/2+1", "F3@5/2+1"} | RIGHT_HAND <= set(timed(score))
    assert score.bars[0].doubts
    score = set_value(own, left[1:], "quarter", dots=1)
    assert {"D3@1/2+3/2", "E3@2+1", "F3@3+1"} | RIGHT_HAND <= set(timed(score))
    assert {chord.voice for chord in score.parts[0].measures[0].chords if chord.staff} == {5}


def test_a_gap_at_the_end_of_one_hand_is_flagged(editor):
    own = editor(HANDS)
    assert set_value(own, events(own, staff=1)[-1:], "eighth").bars[0].doubts


def test_notes_put_in_one_voice_follow_one_another(editor):
    own = editor(HANDS)
    left = events(own, staff=1)
    overlapping = own.in_bar("value", event=left[0], value="half")
    assert "D3@1+1" in timed(overlapping)
    score = own.in_bar("voice", event=left[0], events=left, voice=1, in_line=True)
    assert {"C3@0+2", "D3@2+1", "E3@3+1", "F3@4+1"} | RIGHT_HAND <= set(timed(score))
    assert score.bars[0].doubts == ["it is longer than its metre"]


def beams(score):
    return [chord.beams[0] if chord.beams else None for chord in chords(score)[:4]]


def test_a_beam_comes_back_with_the_short_value(editor):
    own = editor(EIGHTHS)
    line = events(own)
    for place in (1, 2):
        score = set_value(own, line[place:], "quarter")
    assert beams(score) == [None] * 4
    for place in (1, 2):
        score = set_value(own, line[place:], "eighth")
    assert beams(score) == ["begin", "continue", "continue", "end"]


def test_a_beam_is_broken_and_joined(editor):
    own = editor(EIGHTHS)
    line = events(own)
    assert beams(own.in_bar("beam", event=line[1], to=None)) == ["begin", "end", "begin", "end"]
    assert beams(own.in_bar("beam", event=line[1], to=line[2])) == ["begin", "continue", "continue", "end"]


def test_a_head_joins_a_chord_at_its_step(editor):
    own = editor(FOUR)
    assert pitches(own.in_bar("add_head", event=events(own)[3], step=-7)).split()[3:5] == ["B3", "F4"]


def test_what_came_under_one_tag_is_undone_and_redone_together(editor):
    own = editor(FOUR)
    words = [parse({"action": "syllable", "system": 0, "bar": 0, "event": i, "text": "la"}) for i in range(3)]
    own.reading.correct(words[0])
    own.reading.correct(*words[1:], tag="line")
    own.reading.undo()
    assert sum(bool(chord.lyrics) for chord in chords(whole_score(own.folder))) == 1
    own.reading.redo()
    assert sum(bool(chord.lyrics) for chord in chords(whole_score(own.folder))) == 3


def test_a_correction_is_offered_for_the_bars_that_are_read_the_same_and_not_accepted(editor):
    own = editor(kern("=1;2c;2e;=2;2c;2f;=3;2c;2e;=4;2c;2e;=="))
    own.in_bar("check", 3)
    own.correct("pitch", event=1, head=0, steps=2)
    own.reading.correct(*own.reading.recurrences())
    assert pitches(whole_score(own.folder)) == "C4 G4 C4 F4 C4 G4 C4 E4"
    assert not list(own.reading.recurrences())


def test_a_false_dot_in_one_hand_is_named_and_comes_first(editor):
    own = editor(kern(PIANO + "*M4/4,*M4/4;=1,=1;1C,1cc;=2,=2;2C,8cc;.,8dd;.,4ee;2E,2ff;=3,=3;1C,1cc;==,=="))
    seen = own.reading.systems[0][1].bars[1]
    dotted = next(event for event in seen.events if event.staff == 0)
    dotted.values = (Value("eighth", 1, 0.0),)
    for event in seen.events:
        event.heads[0].risk = 0.1
    bar = own.bars()[1]
    assert "pitch" not in bar.doubts[0]
    assert bar.suggestions[0].label == "Take the dot off C5"


def test_suggestions_never_read_the_same(editor):
    own = editor(kern("=1;1c;=2;1c;=3;8c;8c;4c;4c;4c;8c;=4;1c;=5;1c;=="))
    labels = [suggestion.label for suggestion in own.bars()[2].suggestions]
    assert len(set(labels)) == len(labels) == 3


def test_a_deleted_head_is_still_known_by_its_place(editor):
    own = editor(FOUR)
    note = own.bars()[0].notes[0]
    own.correct("delete", event=0)
    assert own.bars()[0].unused_heads == [(note.x, note.y, 0, note.step)]
