import numpy as np
import pikepdf
import pypdfium2
import pytest
from written import chords_of, direct, part, score

import notula
from notula.notation.music import Lyric
from notula.notation.pdf.layout import printable_mei
from notula.notation.pdf.shapes import path_outline
from notula.notation.signs import ChordSymbol, Rehearsal, Words


@pytest.fixture
def song():
    music = score(part("C4 E4 G4/2|A4 F4 D4/2|E4/2. r|G4 F4 E4 D4|C4/1"), title="Песня (Lied) №1")
    for chord, text in zip(chords_of(music.parts[0]), ["Сла", "ἀγά", "Grüße", "שלום"], strict=False):
        chord.lyrics = (Lyric(1, text, "single", False),)
    direct(music, 2, ChordSymbol.parse("G7sus4"))
    return music


def text_of(path):
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("Letter", (612, 792))])
def test_pages_are_vectors_of_the_right_size_with_text_that_can_be_searched(song, tmp_path, paper, size):
    (path,) = song.write(tmp_path / "a.pdf", paper=paper)
    (page,) = pypdfium2.PdfDocument(path)
    assert page.get_size() == pytest.approx(size, abs=0.5)
    assert not list(page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    assert all(text in text_of(path) for text in (song.title, "Сла", "ἀγά", "Grüße", "G7sus4"))
    with pikepdf.open(path) as pdf:
        assert pdf.check_pdf_syntax() == []


def test_a_printed_page_reads_back(song, tmp_path):
    (path,) = song.write(tmp_path / "a.pdf", transpose="m3")

    def notes(music):
        return [(note.pitch, note.onset, note.duration) for note in music.notes]

    assert notes(notula.read(path)) == notes(song.arranged(transpose="m3"))


def test_letters_that_no_font_has_are_told(song, tmp_path):
    song.title = "歌"  # the tests see none of the system's fonts
    with pytest.warns(UserWarning, match="no installed font has letters such as 歌"):
        song.write(tmp_path / "a.pdf")


def test_each_piece_starts_a_page_under_its_title(song, tmp_path):
    song.bars[3].movement = "Second"
    pages = pypdfium2.PdfDocument(song.write(tmp_path / "a.pdf")[0])
    assert ["Second" in page.get_textpage().get_text_range() for page in pages] == [False, True]


def test_a_part_prints_its_composer_and_what_stands_over_its_multi_bar_rests(tmp_path):
    music = score("C4/1|C4/1|C4/1|C4/1|C4/1", "r/1|r/1|r/1|r/1|C4/1")
    music.composer = "Dvořák"
    direct(music, 1, Words("Vivace"))
    direct(music, 3, Rehearsal("Q"))
    (path,) = music.write(tmp_path / "a.pdf", parts=2)
    assert {"Dvořák", "Vivace", "Q"} <= set(text_of(path).split())
    assert printable_mei(music.arranged(parts=2)).count('<multiRest num="2"') == 2


def test_a_tall_system_fits_on_its_page(tmp_path):
    (page,) = pypdfium2.PdfDocument(score(*["C4/1"] * 40).write(tmp_path / "a.pdf")[0])
    ink = page.render(scale=3, grayscale=True).to_numpy().squeeze() < 200
    column = ink[:, np.flatnonzero(ink.any(axis=0))[-1] - 6]  # just before the closing barline
    assert np.count_nonzero(np.diff(column.astype(int)) == 1) == 5 * 40


def test_relative_and_mirrored_path_commands():
    expected = "1 1 m 3 1 l 3 4 l 4 4 5 5 5 6 c 5 7 6 8 7 8 c h"
    assert path_outline("M1 1h2v3c1 0 2 1 2 2s1 2 2 2z") == expected
