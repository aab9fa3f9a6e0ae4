from fractions import Fraction

import mido
import pytest
from lxml import etree
from written import chords_of, direct, part, score

from notula.notation.heads import Drum
from notula.notation.music import Lyric
from notula.notation.signs import Metronome, Pedal, Words


@pytest.fixture
def midi(tmp_path):
    def write(music):
        music.write(tmp_path / "a.mid")
        return mido.MidiFile(tmp_path / "a.mid", charset="utf-8")

    return write


def of_type(file, kind):
    return [message for message in mido.merge_tracks(file.tracks) if message.type == kind]


@pytest.fixture
def book():
    """A piece with a D.C. al Fine, and then one with a repeat but no opening sign."""
    music = score("C4/1|D4/1|E4/1|F4/1")
    direct(music, 1, Words("Fine"))
    direct(music, 2, Words("D.C. al Fine"))
    music.bars[0].barline, music.bars[1].barline = "double_barline", "final_barline"
    music.bars[2].movement, music.bars[2].barline = "Second", "repeat_end"
    return music


def test_each_piece_of_a_book_plays_within_itself(book, midi):
    file = midi(book)
    assert [message.note for message in of_type(file, "note_on")] == [60, 62, 60, 64, 64, 65]
    assert [message.text for message in of_type(file, "marker")] == ["Second"]


def test_mei_has_a_division_for_each_piece_and_each_bar_once(book, tmp_path):
    book.write(tmp_path / "a.mei")
    root = etree.parse(tmp_path / "a.mei")  # which refuses an id that stands twice
    divisions = root.findall(".//{*}mdiv")
    assert [[note.get("pname") for note in own.iter("{*}note")] for own in divisions] == [["c", "d"], ["e", "f"]]
    assert divisions[1].get("label") == "Second"


@pytest.mark.parametrize("programs", [[41] * 14 + [74, 57, 74, 0, 43], list(range(1, 41))])
def test_many_parts_keep_their_sounds_even_where_ports_are_ignored(programs, midi):
    parts = [
        part("C4/2 D4/2", program=program, transposition=(4 * (i % 5), 7 * (i % 5)))
        for i, program in enumerate(programs)
    ]
    file, current, heard = midi(score(*parts)), {}, []
    for message in mido.merge_tracks(file.tracks):
        if message.type == "program_change":
            current[message.channel] = message.program + 1
        elif message.type == "note_on":
            heard.append(0 if message.channel == 9 else current[message.channel])
    assert heard == programs * 2
    outlets = {(track[0].port, track[1].channel) for track in file.tracks[1:]}
    assert len(outlets) == len(programs)


def test_all_that_a_file_tells(midi):
    clarinet = part("D5|D5/1", name="Clarinet", key=2, program=72, transposition=(-1, -2))
    drums = part("C5|r/1", program=0)
    chords_of(drums)[0].heads[0].sound = Drum(42)
    music = score(clarinet, part("C4|C4/1", "C3|C3/1"), drums, title="Étude")
    music.bars[0].length = Fraction(1)
    direct(music, 1, Metronome("quarter", 0, 60))
    direct(music, 2, Pedal(down=True), part=1)
    chords_of(clarinet)[0].lyrics = (Lyric(1, "Сла", "begin", False), Lyric(2, "Oh", "single", False))
    file = midi(music)
    assert [track.name for track in file.tracks] == ["Étude", "Clarinet", "", "", ""]
    assert file.length == pytest.approx(5)
    assert [(m.channel, m.note) for m in of_type(file, "note_on")[:4]] == [(0, 72), (1, 60), (1, 48), (9, 42)]
    assert [(m.numerator, m.denominator) for m in of_type(file, "time_signature")] == [(1, 4), (4, 4)]
    assert {m.key for m in of_type(file, "key_signature")} == {"C"}
    assert [m.value for m in of_type(file, "control_change")] == [127, 0]
    assert [m.text for kind in ("lyrics", "text") for m in of_type(file, kind)] == ["Сла", "2. Oh "]


def test_a_key_that_two_voices_share_is_held_to_the_later_end(midi):
    notes = [(m.type, m.time) for m in midi(score("C4/1 & r C4 r/2")).tracks[1] if m.type.startswith("note")]
    assert notes == [("note_on", 0), ("note_off", 960), ("note_on", 0), ("note_off", 2880)]
