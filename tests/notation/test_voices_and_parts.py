import random

import pytest
from musicxml_checks import musescore_errors, schema_errors, uneven_bars
from written import BASS, TREBLE, chords_of, direct, part, score

from notula import UsageError
from notula.notation.marks import Fermata
from notula.notation.music import Clef, Lyric
from notula.notation.signs import Dynamic, Metronome, Rehearsal, Words

MEN = "C3+G3/1"


def line(own):
    return " ".join("+".join(str(head.pitch) for head in chord.heads) or "r" for chord in chords_of(own))


def sing(chords, text, verse=1):
    for chord, word in zip(chords, text.split(), strict=False):
        chord.lyrics += (Lyric(verse, word, "single", False),)


def words(own):
    return [" ".join(lyric.text for lyric in chord.lyrics) for chord in chords_of(own)]


@pytest.mark.parametrize("braced", [True, False])
def test_a_hymn_becomes_four_named_staves_each_with_its_words_and_signs(braced):
    upper, lower = "E4+G4/2 F4+A4/2", "C4/2 C4/2 & C3 E3 F3/2"
    music = score(part(upper, lower)) if braced else score(part(upper), part(lower, clefs=[BASS]))
    sing(chords_of(music.parts[0]), "Praise God")
    chords_of(music.parts[0])[1].marks = (Fermata(),)
    direct(music, 1, Dynamic("p"))
    direct(music, 1, Words("Slowly"))
    parts = music.arranged(voices=True).parts
    assert {own.name: line(own) for own in parts} == {
        "Soprano": "G4 A4",
        "Alto": "E4 F4",
        "Tenor": "C4 C4",
        "Bass": "C3 E3 F3",
    }
    assert [own.measures[0].clefs[0].clef for own in parts] == [TREBLE, TREBLE, Clef("G", 2, -1), BASS]
    assert [words(own) for own in parts] == [["Praise", "God"]] * 3 + [["Praise", "", "God"]]
    assert all(chords_of(own)[-1].marks == (Fermata(),) for own in parts)
    assert [len(own.measures[0].directions) for own in parts] == [2, 1, 1, 1]


@pytest.mark.parametrize(
    ("women", "soprano", "alto"),
    [
        ("E4+G4/2 G4/2", "G4 G4", "E4 G4"),  # a unison on one stem
        ("E4/2 E4/2 & G4/2 C4/2", "E4 E4", "G4 C4"),  # crossing
        ("C4+G4/2. C4+E4+C5", "G4 C5", "C4 C4+E4"),  # divisi
        ("r/2 G4/2 & C4/2 E4/2", "r G4", "C4 E4"),
        ("C4+G4~/2 E4+G4/2", "G4 G4", "C4 E4"),
    ],
)
def test_who_sings_what(women, soprano, alto):
    parts = score(part(women, MEN)).arranged(voices=True).parts
    assert [line(own) for own in parts[:2]] == [soprano, alto]


def test_stems_decide_where_they_disagree_with_the_voice_numbers():
    music = score(part("G4/1 & E4/1", MEN))
    first, second, _ = chords_of(music.parts[0])
    first.stem, second.stem = "down", "up"
    assert [line(own) for own in music.arranged(voices=True).parts[:2]] == ["E4", "G4"]


def test_an_accidental_that_another_voice_had_is_printed_again():
    music = score(part("F#4/2 A4/2 & D4/2 F#4/2", MEN))
    chords_of(music.parts[0])[0].heads[0].accidental = "sharp"
    alto = music.arranged(voices=True).parts[1]
    assert [chord.heads[0].accidental for chord in chords_of(alto)] == [None, "sharp"]


def test_no_syllable_is_lost_where_a_voice_has_fewer_notes():
    music = score(part("G4 A4 B4/2 & E4/2. D4", MEN))
    sing(chords_of(music.parts[0]), "one two three")
    assert words(music.arranged(voices=True).parts[1]) == ["one two", "three"]


def test_an_accompaniment_stays_and_two_players_on_a_staff_are_numbered():
    music = score(part("C5+E5/1", name="Flute", program=74), part("C4+E4/1", MEN, name="Piano"))
    assert [own.name for own in music.arranged(voices=True).parts] == ["Flute 1", "Flute 2", "Piano"]


def random_staff(rng, names):
    def bar():
        values = rng.choice(["1", "2 2", "2. 4", "4 4 2", "4. 8 4 4", "4 2 4"]).split()
        chords = [
            "+".join(name + "~" * (rng.random() < 0.2) for name in rng.sample(names, rng.randrange(4))) for _ in values
        ]
        return " ".join(f"{chord or 'r'}/{value}" for chord, value in zip(chords, values, strict=True))

    return "|".join(" & ".join(bar() for _ in range(rng.choice([1, 1, 2, 2, 3]))) for _ in range(6))


@pytest.fixture(scope="module")
def tangles():
    rng = random.Random(0)
    women, men = ["C4", "E4", "F#4", "G4", "C5"], ["G2", "C3", "E3", "Bb3"]
    return [score(part(random_staff(rng, women), random_staff(rng, men))) for _ in range(25)]


def test_parting_the_voices_loses_and_invents_no_note(tangles):
    def notes(music):
        return {(note.onset, note.duration, note.pitch) for note in music.notes}

    for music in tangles:
        assert notes(music.arranged(voices=True)) == notes(music)


@pytest.fixture(scope="module")
def files(tangles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    return [music.write(folder / f"{number}.musicxml", voices=True)[0] for number, music in enumerate(tangles)]


def test_parted_voices_make_sound_files(files):
    assert not any(map(uneven_bars, files))
    assert musescore_errors(files[:8]) == {}


def test_parted_voices_pass_the_schema(files, shared):
    assert schema_errors(files, shared) == {}


@pytest.fixture
def band():
    tune, rests = "|".join(["C5/1"] * 8), "C4/1|" + "r/1|" * 6 + "C4/1"
    music = score(part(tune, name="Flûte"), part(rests, name="Violin I"), part(rests, name="Violin II"))
    direct(music, 1, Words("Con brio"))
    direct(music, 1, Metronome("quarter", 0, 90))
    direct(music, 2, Words("dolce"))
    direct(music, 2, Dynamic("p"))
    direct(music, 5, Rehearsal("A"))
    direct(music, 8, Words("D.C."))
    return music


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("FLUTE", ["Flûte"]),
        (3, ["Violin II"]),
        ("violin i", ["Violin I"]),
        ("2nd violin", ["Violin II"]),
        ("violin", ["Violin I", "Violin II"]),
        (["3", "fl"], ["Flûte", "Violin II"]),
    ],
)
def test_parts_go_by_name_or_number(band, wanted, names):
    assert [own.name for own in band.arranged(parts=wanted).parts] == names


@pytest.mark.parametrize("wanted", ["oboe", "4", "0", "", "violin 3"])
def test_an_unknown_part_lists_the_known_ones(band, wanted):
    with pytest.raises(UsageError, match="1 Flûte, 2 Violin I, 3 Violin II"):
        band.arranged(parts=wanted)


def test_a_part_keeps_tempo_letters_and_form_and_gets_multi_bar_rests(band):
    alone = band.arranged(parts="Violin II")
    signs = [direction.sign for measure in alone.parts[0].measures for direction in measure.directions]
    assert signs == [Words("Con brio"), Metronome("quarter", 0, 90), Rehearsal("A"), Words("D.C.")]
    assert [bar.rest_bars for bar in alone.bars] == [0, 3, 0, 0, 3, 0, 0, 0]


def test_the_alto_of_a_hymn_can_be_asked_for_directly():
    assert [line(own) for own in score(part("E4+G4/1", MEN)).arranged(parts="alto").parts] == ["E4"]


def test_an_instrument_that_is_named_like_a_voice_keeps_its_chords():
    music = score(part("E4+G4/1", name="Tenor Saxophone", program=67), "C4/1")
    assert [line(own) for own in music.arranged(parts="tenor").parts] == ["E4+G4"]
