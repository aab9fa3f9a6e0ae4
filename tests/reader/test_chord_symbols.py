"""Chord symbols in the conventions of several countries."""

from dataclasses import replace
from fractions import Fraction
from itertools import groupby, product

import cv2
import numpy as np
import pytest
from engraved import kern
from lettered import SPACE, Lettered, said

import notula
from notula.notation.chord_spelling import ChordReading, Naming, in_english
from notula.notation.music import Direction, Measure
from notula.notation.signs import ChordSymbol
from notula.reader import pipeline
from notula.reader.interpret.chord_symbols import PrintedChord, settle_chord_symbols
from notula.reader.recognise.text.reader import Frames
from notula.reader.recognise.text.spellings import costs_of
from notula.training.compare import as_xml


@pytest.mark.parametrize(
    ("naming", "symbols", "english"),
    [
        (Naming.DO_RE_MI, "DO;la m;Sib7;Ré/Fa#;SOLsus4;Mi-;Fa7+", "C;Am;Bb7;D/F#;Gsus4;E-;Fmaj7"),
        (Naming.GERMAN, "H7;B;fis;Es;Asus4;D/fis;a7;As/es", "B7;Bb;F#m;Eb;Asus4;D/F#;Am7;Ab/Eb"),
        (Naming.ENGLISH, "C\N{MINUS SIGN}7;F∆7;B°;G7(♭9,♯11);Em/g", "C-7;F^7;Bo;G7b9#11;Em/G"),
        (Naming.ENGLISH, "Gm7/5-;C7(9♭);D9b;E5+;F7/9#/A;B♭7alt", "Gm7-5;C7-9;D7-9;E+5;F7+9/A;Bb7#5#9"),
    ],
)
def test_namings(naming, symbols, english):
    assert [in_english(symbol, naming) for symbol in symbols.split(";")] == english.split(";")
    assert [in_english(word, naming) for word in ("Fine", "Soli", "Bass", "Dolce", "")] == [None] * 5


def settled(texts, key, rivals=()):
    measures = [Measure([], directions=[Direction(Fraction(0), 0, ChordSymbol.parse(text), True)]) for text in texts]
    settle_chord_symbols([PrintedChord(own, own.directions[0], rivals, key) for own in measures])
    return [own.directions[0].sign.text for own in measures]


def test_the_piece_decides_what_b_and_do_mean():
    assert settled(["H7", "Em", "B"], key=1) == ["B7", "Em", "Bb"]
    assert settled(["B7", "Em", "B"], key=1) == ["B7", "Em", "B"]
    assert settled(["F", "B", "C7", "B", "F", "B"], key=-1) == ["F", "Bb", "C7", "Bb", "F", "Bb"]
    assert settled(["Bb", "B7", "Bb"], key=-2) == ["Bb", "B7", "Bb"]
    assert settled(["D", "B7", "Em", "A7"] * 4, key=-1) == ["D", "B7", "Em", "A7"] * 4  # the key was misread
    assert settled(["Do", "Sol"], key=0) == ["C", "G"]
    assert settled(["Do", "G"], key=0) == ["Do", "G"]


def test_the_key_settles_only_a_close_call():
    assert settled(["E"], key=-3, rivals=(ChordReading("Eb", 0.8),)) == ["Eb"]
    assert settled(["E"], key=-3, rivals=(ChordReading("Eb", 4.0),)) == ["E"]


@pytest.mark.parametrize("as_pdf", [False, True])
@pytest.mark.parametrize(
    ("printed", "english"),
    [("DO;_;la m;_;FA;Sol7;re m", "C Am F G7 Dm"), ("Em;_;H7;_;Hm;Am;D7", "Em B7 Bm Am D7")],
)
def test_other_namings_on_a_page(tmp_path, printed, english, as_pdf):
    page = Lettered().along(5, printed.split(";"))
    score = notula.read(page.pdf(tmp_path / "song.pdf") if as_pdf else page.picture())
    assert said(score, "chord_symbol") == english.split()


def test_no_chord_is_written_as_such():
    found = as_xml(notula.read(Lettered().along(5, "Gm7 _ N.C. _ D7 _ Em").picture()))
    assert [kind.text for kind in found.iter("kind")] == ["minor-seventh", "none", "dominant", "minor"]


def test_chords_over_grids_keep_their_bars_and_a_boxed_letter_is_none():
    page = Lettered(kern("=1;2e;2f;=2;2e;2d;=3;2f;2e;=4;2d;2e;==")).along(12, "Em _ D7 _ Am7 _ G")
    page.along(3.2, "213 _ 213 _ 213 _ 213", size=1.4).at(page.left + 60, 6, "A", 2.6)
    pixels = page.picture()
    for x in page.notes[::2]:
        for string, fret in product(range(5), range(4)):
            corner = np.array([x + (string - 2.5) * 16, page.middle - 9 * SPACE + fret * 20], int)
            cv2.rectangle(pixels, corner, corner + np.array([16, 20]), 0, 2)
    x, y = int(page.left + 60), int(page.middle - 6 * SPACE)
    cv2.rectangle(pixels, (x - 30, y - 48), (x + 30, y + 12), 0, 2)
    score = notula.read(pixels)
    measures = score.parts[0].measures
    chords = [[d.sign.text for d in own.directions if d.sign.kind == "chord_symbol"] for own in measures]
    assert chords == [["Em"], ["D7"], ["Am7"], ["G"]]
    assert not any(chord.marks for measure in measures for chord in measure.chords)


def test_a_spellings_cost_sums_over_all_its_paths():
    alphabet, texts = ["", "a", "b"], ["a", "ab", "aa", "bab"]
    chances = np.random.default_rng(0).dirichlet(np.ones(3), 5)
    totals = dict.fromkeys(texts, 0.0)
    for path in product(range(3), repeat=5):
        if (text := "".join(alphabet[column] for column, _ in groupby(path))) in totals:
            totals[text] += chances[range(5), path].prod()
    assert costs_of(texts, Frames(chances, np.arange(5), alphabet)) == pytest.approx(-np.log(list(totals.values())))


@pytest.mark.parametrize(("hammered", "expected"), [(False, ["Am", "B", "G7", "Em"]), (True, ["Am", "G7", "Em"])])
def test_an_h_is_no_chord_on_a_page_with_hammer_ons(hammered, expected, tmp_path, monkeypatch):
    def with_a_hammer_on(page, lay_out=pipeline.lay_out):
        page.output.symbols.append(replace(page.output.symbols[-1], kind="hammer_on", probability=1.0))
        return lay_out(page)

    if hammered:
        monkeypatch.setattr(pipeline, "lay_out", with_a_hammer_on)
    score = notula.read(Lettered().along(5, "Am _ H _ G7 _ Em").pdf(tmp_path / "song.pdf"))
    assert said(score, "chord_symbol") == expected
