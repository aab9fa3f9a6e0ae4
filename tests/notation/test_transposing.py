import random
from fractions import Fraction

import pytest
from written import BASS, TREBLE, chords_of, direct, part, pitch, score

from notula import UsageError
from notula.notation.heads import Drum, Fret, Pitched
from notula.notation.intervals import parse_interval
from notula.notation.music import Clef, ClefChange
from notula.notation.musicxml import musicxml_text
from notula.notation.options import OutputOptions
from notula.notation.signs import ChordSymbol
from notula.notation.spelling import key_alter


def pitches(music):
    return " ".join(note.pitch for note in music.notes)


def keys(music):
    return [own.keys_in_force() for own in music.parts]


def clefs(own):
    return [change.clef for measure in own.measures for change in measure.clefs]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [("-m3", (-2, -3)), ("+M2", (1, 2)), ("p5", (4, 7)), ("aug4", (3, 6)), ("minor 10th", (9, 15)), ("\u22123", -3)],
)
def test_intervals_as_they_are_typed(text, meaning):
    assert parse_interval(text) == meaning


@pytest.mark.parametrize(
    "options",
    [
        *({"transpose": text} for text in ("M5", "P3", "m0", "", "1.5", "60", "up")),
        *({"to_key": "H#"}, {"to_key": "G", "transpose": 2}, {"to_instrument": "kazoo"}, {"to_instrument": "snare"}),
        *({"tempo": text} for text in ("0.8", "nan", "5%", "fast")),
        {"paper": "A0"},
    ],
)
def test_senseless_options_are_refused_before_any_work(options):
    with pytest.raises(UsageError):
        OutputOptions(**options)


def test_notes_keys_accidentals_and_chord_symbols_move_and_the_original_stays():
    music = score(part("D4 F4 G#4 A4", key=2))
    _, natural, sharp, _ = chords_of(music.parts[0])
    natural.heads[0].accidental, sharp.heads[0].accidental = "natural", "sharp"
    direct(music, 1, ChordSymbol.parse("F♯m7b5/A"))
    before, moved = musicxml_text(music), music.arranged(transpose="-M3")
    assert (pitches(moved), keys(moved)) == ("Bb3 Db4 E4 F4", [[-2]])
    assert [chord.heads[0].accidental for chord in chords_of(moved.parts[0])] == [None, "flat", "natural", None]
    assert moved.parts[0].measures[0].directions[0].sign == ChordSymbol.parse("Dm7b5/F")
    assert musicxml_text(music) == before


def test_semitones_take_the_key_with_the_fewest_signs():
    assert [pitches(score("C4/1").arranged(transpose=by)) for by in (1, 3, -1, 12)] == ["Db4", "Eb4", "B3", "C5"]


def test_a_passage_past_seven_signs_is_respelled_and_a_tie_into_it_keeps_its_spelling():
    music = score(part("B4~/1|B4/2 B4/2", key=1))
    music.parts[0].measures[1].key = 6
    moved = music.arranged(transpose="M2")
    assert (keys(moved), pitches(moved)) == ([[3, -4]], "C#5 C#5 Db5")


def test_no_note_gets_three_sharps():
    moved = score("F##4/2 G4/2").arranged(transpose="A1")
    assert pitches(moved) == "G#4 G#4"


@pytest.mark.parametrize(
    ("notes", "goal", "expected"),
    [
        ("C4/1", "Eb", "Eb4"),
        ("C4/1", "a", "A3"),
        ("A4/1", "E", "E4"),
        ("A4/1", "F# minor", "F#4"),
        ("C4/1", "G#", "Ab3"),
    ],
)
def test_going_to_a_key_takes_the_shorter_way_and_keeps_the_mode(notes, goal, expected):
    assert pitches(score(notes).arranged(to_key=goal)) == expected


def test_each_piece_of_a_book_goes_to_the_key():
    music = score("C4/1|G4/1")
    music.bars[1].movement, music.parts[0].measures[1].key = "", 1
    moved = music.arranged(to_key="F")
    assert (pitches(moved), keys(moved)) == ("F4 F4", [[-1, -1]])


@pytest.mark.parametrize(
    ("name", "written", "key", "clef"),
    [
        ("Bb trumpet", "G4", 1, TREBLE),
        ("clarinet in A", "Ab4", -4, TREBLE),
        ("alto sax", "D5", 2, TREBLE),
        ("Horn in F", "C5", 0, TREBLE),
        ("alto flute", "Bb4", -2, TREBLE),
        ("viola", "F4", -1, Clef("C", 3)),
        ("tenor", "F4", -1, Clef("G", 2, -1)),
    ],
)
def test_an_instrument_gets_its_own_notation_of_the_same_sounds(name, written, key, clef):
    music = score(part("F4/1", name="Flute", key=-1), part("C4/1", "F3/1", name="Piano", key=-1))
    moved = music.arranged(to_instrument=name)
    assert [note.midi for note in moved.notes] == [note.midi for note in music.notes]
    assert (pitches(moved), keys(moved), clefs(moved.parts[0])) == (f"{written} C4 F3", [[key], [-1]], [clef])
    assert not moved.warnings


def test_notes_out_of_an_instruments_range_are_told():
    (warning,) = score("C6/1").arranged(to_instrument="tuba").warnings
    assert "too high" in warning.message and "-P8" in warning.message


def test_the_clef_and_the_stems_fit_the_new_notes():
    music = score("C4 D4 E4 B4")
    for chord in chords_of(music.parts[0]):
        chord.stem = "up"
    assert clefs(score("A3 G3 B3 C4").arranged(transpose="-m3").parts[0]) == [TREBLE]
    (low,) = music.arranged(transpose="-P8").parts
    assert (clefs(low), [chord.stem for chord in chords_of(low)]) == ([BASS], ["up", "down", "down", "down"])


def test_a_part_with_clef_changes_gets_one_clef_for_an_instrument():
    cello = part("G3/1|G4/1", clefs=[BASS])
    cello.measures[1].clefs.append(ClefChange(Fraction(0), 0, Clef("C", 4)))
    assert clefs(score(cello).arranged(to_instrument="clarinet").parts[0]) == [TREBLE]


def test_drums_stay():
    drums = part("C5/1", program=0, clefs=[Clef("percussion", 3)])
    chords_of(drums)[0].heads[0].sound = Drum()
    moved = score("C4/1", drums).arranged(transpose="M2")
    assert (pitches(moved), keys(moved)) == ("D4 C5", [[2], [0]])


def test_frets_are_worked_out_again_or_dropped_with_a_warning():
    strings = tuple(map(pitch, ("E2", "A2", "D3", "G3", "B3", "E4")))
    music = score(part("G2/2 E4/2", clefs=[Clef("TAB", 5)], tablature={0: strings}))
    for chord, fret in zip(chords_of(music.parts[0]), (Fret(6, 3), Fret(1, 0)), strict=True):
        chord.heads[0].sound = fret

    def sounds(moved):
        return [chord.heads[0].sound for chord in chords_of(moved.parts[0])]

    assert sounds(music.arranged(transpose="-M2")) == [Fret(6, 1), Fret(2, 3)]
    too_low = music.arranged(transpose="-P4")
    assert sounds(too_low) == [Pitched()] * 2 and "without frets" in too_low.warnings[0].message


def test_every_pitch_moves_exactly_and_comes_back():
    rng = random.Random(0)
    for _ in range(100):
        key = rng.randint(-4, 4)
        music = score(part("C5 C5 C5 C5|C5 C5 C5 C5", key=key, transposition=rng.choice([(0, 0), (-1, -2)])))
        for chord in chords_of(music.parts[0]):
            degree = rng.randint(31, 37)
            chord.heads[0].pitch = pitch("C0")._replace(degree=degree, alter=key_alter(key, degree))
        name = rng.choice(["m2", "M2", "m3", "M3", "P4", "A4", "P5"])
        there, back = rng.sample([name, f"-{name}"], 2)
        interval = parse_interval(there)
        moved = music.arranged(transpose=there)
        assert [note.midi - interval.semitones for note in moved.notes] == [note.midi for note in music.notes]
        assert abs(keys(moved)[0][0]) <= 7
        if abs(key + interval.fifths) <= 7:
            assert musicxml_text(moved.arranged(transpose=back)) == musicxml_text(music)
