"""Lyrics, chord symbols, words and part names."""

import numpy as np
import pytest
from engraved import STYLE, kern, page
from lxml import etree

import notula
from notula.notation.harmony import Degree, parse_harmony
from notula.notation.instruments import identify
from notula.reader.layout.text.syllables import SingableNote, Word, breaks, share_out
from notula.reader.layout.text.terms import tidy
from notula.reader.recognise.text.characters import Character
from notula.training.compare import as_xml
from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.sheet import TextStyle


def test_two_verses_with_hyphens_melismas_and_diacritics():
    music = kern(
        "**kern,**text,**text;*clefG2,*,*;*M4/4,*,*;=1,=1,=1;4c,Schö-,Dé-;4d,-ne,-jà;(4e,Grü-,l'é-;4f),.,.;=2,=2,=2",
        "4g,-sse,-té;4a,von,nous;2g,mir,quitte;=3,=3,=3;4f,kom-,sans;4e,-men,un;4d,bald,seul;4c,an,mot;==,==,==",
    )
    chords = [chord for measure in notula.read(page(music, space=20)).parts[0].measures for chord in measure.chords]
    verse = {n: [next((lyric.text for lyric in c.lyrics if lyric.verse == n), "") for c in chords] for n in (1, 2)}
    assert verse[1] == ["Schö", "ne", "Grü", "", "sse", "von", "mir", "kom", "men", "bald", "an"]
    assert verse[2][:2] == ["Dé", "jà"]
    assert [chord.lyrics[0].syllabic for chord in chords[:3]] == ["begin", "end", "begin"]


def test_the_word_i_is_no_fingering_and_close_verses_stay_apart():
    verses = ["Take me as I am my Lord so", "And now I will not go from here", "When all is done I shall be free"]
    rows = [
        f"{'=,=,=,=;' * (i % 4 == 0)}4{'cdefgagf'[i]},{','.join(words)}"
        for i, words in enumerate(zip(*map(str.split, verses), strict=True))
    ]
    music = kern("**kern,**text,**text,**text;*clefG2,*,*,*;*M4/4,*,*,*", *rows, "==,==,==,==")
    chords = [chord for measure in notula.read(page(music, space=20)).parts[0].measures for chord in measure.chords]
    assert [" ".join(ly.text for c in chords for ly in c.lyrics if ly.verse == n) for n in (1, 2, 3)] == verses
    assert not any(chord.marks for chord in chords)


def with_words(words, height=5.5):
    """A page with text above its notes: (which note, text, face, map)."""
    rng = np.random.default_rng(0)
    music = kern(*(f"={n};2g;2a" for n in range(1, 5)), "==")
    draft = engrave(music, rng, **STYLE | {"spacingLinear": 0.5})[0]
    heads = [mark for mark in draft.marks if mark.labels["kind"] == "head"]
    for index, text, face, role in words:
        draft.text(text, (heads[index].x - 0.8, heads[index].y - height), 2.3, face, role)
    return as_xml(notula.read(print_sheet(draft.finish(), rng, space=20)))


@pytest.mark.parametrize("height", [5.5, -5.5])
def test_chord_symbols_above_or_below_become_harmony(height):
    names = {0: "C", 2: "F#m7b5", 4: "Bb/D", 6: "G7"}
    found = with_words([(index, name, TextStyle.ROMAN, "chord_name") for index, name in names.items()], height)
    parts = ("root/root-step", "root/root-alter", "kind", "bass/bass-step")
    assert [[harmony.findtext(part) for part in parts] for harmony in found.iter("harmony")] == [
        ["C", None, "major", None],
        ["F", "1", "half-diminished", None],
        ["B", "-1", "major", "D"],
        ["G", None, "dominant", None],
    ]


def test_words_and_jumps():
    found = with_words([(0, "Allegro", TextStyle.BOLD, "words"), (5, "D.C. al Fine", TextStyle.ITALIC, "words")])
    assert [words.text for words in found.iter("words")] == ["Allegro", "D.C. al Fine"]
    assert found.find(".//sound").get("dacapo") == "yes"


@pytest.mark.parametrize(
    ("note", "value", "tempo"),
    [("[quarter]", "quarter", "96"), ("[half]", "half", "192"), ("[quarter-dot]", "quarter", "144")],
)
def test_metronome_marks_set_the_tempo(note, value, tempo):
    music = kern(f"=1;!LO:TX:a:B:t=Allegro {note} = 96;2g;2a;=2;2g;2a;=3;1g;==")
    found = as_xml(notula.read(page(music, space=20)))
    assert found.findtext(".//beat-unit") == value, etree.tostring(found.find(".//measure"))
    assert found.find(".//sound").get("tempo") == tempo


def test_a_part_name_sets_the_sounding_pitch():
    music = kern(
        '**kern,**kern;*I"Violoncello,*I"Clarinet in A;*clefF4,*clefG2',
        "*M2/4,*M2/4;=1,=1;4C,4cc;4D,4dd;=2,=2;2E,2ee;==,==",
    )
    score = notula.read(page(music, space=18))
    assert [(part.name, part.program) for part in score.parts] == [("Clarinet in A", 72), ("Violoncello", 43)]
    assert (score.notes[0].pitch, score.notes[0].midi) == ("C5", 69)


@pytest.mark.parametrize(
    ("name", "program", "semitones"),
    [
        *(("Violino II.", 41, 0), ("Viola", 42, 0), ("Vc.", 43, 0), ("Kontrabass", 44, -12), ("Flöte", 74, 0)),
        *(("Clarinetti in B", 72, -2), ("Clarinet in E♭", 72, 3), ("Bass Clarinet in Bb", 72, -14)),
        *(("Corni in Es", 61, -9), ("Horn in F", 61, -7), ("Trumpet in C", 57, 0), ("Tromba in D", 57, 2)),
        *(("Alto Sax", 66, -9), ("Alto", 53, 0), ("Cor anglais", 70, -7), ("Bassoon", 71, 0), ("", 1, 0)),
    ],
)
def test_instruments(name, program, semitones):
    found, (_, interval) = identify(name)
    assert (found, interval) == (program, semitones)


def test_harmony_degrees():
    assert parse_harmony("E♭7(♯9)").degrees == (Degree(9, 1, "add"),)
    assert parse_harmony("C7b5").degrees == (Degree(5, -1, "alter"),)
    assert parse_harmony("G7sus").degrees == (Degree(3, 0, "subtract"), Degree(4, 0, "add"))
    assert parse_harmony("C6/9").degrees == (Degree(9, 0, "add"),)
    assert [parse_harmony(text) for text in ("Allegro", "H", "Cb#", "")] == [None] * 4


def test_a_word_with_no_hyphen_is_divided_among_its_notes():
    word = Word([Character(letter, 0.8 * i, 1.0) for i, letter in enumerate("flimmen")], False, False)
    assert [(sung.text, sung.hyphen) for sung in share_out([word], [SingableNote(1, 2, 0), SingableNote(4, 2, 0)])] == [
        ("flim", True),
        ("men", False),
    ]
    assert [sung.text for sung in share_out([word], [SingableNote(2.4, 2, 0)])] == ["flimmen"]
    assert [breaks(text) for text in ("Liebe", "rauschen", "Traum")] == [[3], [3], []]


def test_worn_terms_are_mended_and_scraps_dropped():
    assert [tidy(text) for text in ("poco crese.", "l.h.", "Ped.", "12", "sf", "Dolce")] == [
        "poco cresc.",
        "l.h.",
        "",
        "",
        "",
        "Dolce",
    ]
