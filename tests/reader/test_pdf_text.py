"""A PDF's own text is taken as it is, unless it is hidden or garbled."""

import re
import zipfile
from contextlib import closing

import numpy as np
import pikepdf
import pytest
from fontTools.ttLib import TTFont
from lettered import SERIF, Lettered, said, sung

import notula
from notula.notation.vocabulary import SPACE
from notula.reader.geometry import Area, Point
from notula.reader.recognise.files.document import PdfCharacter
from notula.reader.recognise.files.pdf import Pdf
from notula.reader.recognise.normalise import UprightImage
from notula.reader.recognise.text.pdf_words import find_words, text_of
from notula.reader.recognise.text.reader import TextReader

ENGLISH = "Come and sing with joy this bright day"


def remapped(path, letters):
    """Make the PDF's font claim other letters than it draws."""

    def other(match):
        return f"{match[1]} <{ord(letters.get(chr(int(match[2], 16)), chr(int(match[2], 16)))):04X}>"

    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        (font,) = pdf.pages[0].Resources.Font.values()
        codes = (f"<{glyph:04X}> <{ord(letter):04X}>" for glyph, letter in _glyphs().items())
        listing = "\n".join(re.sub(r"(<\w+>) <(\w+)>", other, code) for code in codes)
        font.ToUnicode = pdf.make_stream(
            f"begincmap\n{len(_glyphs())} beginbfchar\n{listing}\nendbfchar\nendcmap".encode()
        )
        pdf.save(path)
    return path


def _glyphs():
    font = TTFont(SERIF)
    return {font.getGlyphID(name): chr(code) for code, name in reversed(font.getBestCmap().items()) if code < 0x180}


@pytest.mark.parametrize("rotated", [False, True])
def test_words_in_any_script_are_exact_and_not_recognised(tmp_path, monkeypatch, rotated):
    greek, serbian = "Κύ ρι ε ε λέ η σον μας", "Ђур ђев дан је љу бав мо ја"  # noqa: RUF001
    page = Lettered().along(-6, greek).along(-9, serbian)
    page.at((page.left + page.right) / 2, 12, "Песма", 4)
    monkeypatch.setattr(TextReader, "chances", lambda *_: pytest.fail("the recogniser was run"))
    score = notula.read(page.pdf(tmp_path / "song.pdf", rotated=rotated))
    assert (score.title, sung(score), sung(score, 2)) == ("Песма", greek.split(), serbian.split())


def test_the_text_of_a_pdf_in_a_zip_is_taken_too(tmp_path):
    hebrew = "של ום על יך מל אך אל יון".split()  # noqa: RUF001, SIM905
    pdf = Lettered().along(-6, [word[::-1] for word in hebrew]).pdf(tmp_path / "song.pdf")
    with zipfile.ZipFile(tmp_path / "songs.zip", "w") as archive:
        archive.write(pdf, "song.pdf")
    assert sung(notula.read(tmp_path / "songs.zip")) == hebrew


def test_a_hidden_layer_is_not_believed(tmp_path):
    score = notula.read(Lettered().along(-6, "да не так ли он был не прав").pdf(tmp_path / "scan.pdf", hidden=True))
    assert sung(score) == []


def test_a_garbled_font_is_recognised_instead(tmp_path):
    shifted = {letter: chr(ord(letter) + 1) for letter in "abcdefghijklmnopqrstuvwxy"}
    path = remapped(Lettered().along(-6, ENGLISH).pdf(tmp_path / "song.pdf"), shifted)
    assert sung(notula.read(path)) == ENGLISH.split()


@pytest.mark.parametrize("claimed", ["ö", "\ue000"])
def test_one_false_or_unnamed_letter_is_recognised(tmp_path, claimed):
    words = "Come naš sing with joy this bright day"
    path = remapped(Lettered().along(-6, words).pdf(tmp_path / "song.pdf"), {"š": claimed})
    assert sung(notula.read(path)) == words.split()


def test_a_syllable_drawn_twice_is_read_once(tmp_path):
    score = notula.read(Lettered().along(-6, ENGLISH).along(-6, "Come _ sing").pdf(tmp_path / "song.pdf"))
    assert sung(score) == ENGLISH.split()


def test_chord_symbols_that_touch_are_parted(tmp_path):
    score = notula.read(Lettered().along(5, "Gm7 _ D7/AEm7 _ _ _ Am7").pdf(tmp_path / "song.pdf"))
    assert said(score, "chord_symbol") == ["Gm7", "D7/A", "Em7", "Am7"]


def test_a_flat_that_the_pdf_does_not_name_is_recognised_once(tmp_path):
    path = remapped(Lettered().along(5, "Gm7 _ Bbm7 _ Eb7 _ Ab").pdf(tmp_path / "song.pdf"), {"b": "\ue000"})
    assert said(notula.read(path), "chord_symbol") == ["Gm7", "Bbm7", "Eb7", "Ab"]


def test_raised_figures_belong_to_their_chord_and_a_tempo_is_none(tmp_path):
    page = Lettered().along(5, "G _ D _ Em _ C")
    page.at(page.notes[2] + 24, 5.9, "7", 1.4).at(page.notes[0], 8, "A tempo")
    score = notula.read(page.pdf(tmp_path / "song.pdf"))
    assert (said(score, "chord_symbol"), said(score, "words")) == (["G", "D7", "Em", "C"], ["A tempo"])


def test_a_flat_that_a_music_font_keeps_under_the_letter_b_joins_its_chord():
    def letter(text, x, y=10.0, font=1):
        box = Area(x, y - 1.3, x + 1, y)
        return PdfCharacter(text, font, 2.0, Point(x, y), box, box)

    letters = [letter("E", 1), letter("b", 2.3, 9, font=2), letter("m", 3.4), letter("7", 4.4)]
    letters += [letter("A", 10), letter("b", 11.5), letter("y", 12.5)]
    image = UprightImage(np.ones((200, 200)), np.eye(2, 3) / SPACE, inverted=False)
    assert [text_of(word) for word in find_words(letters, image, [])] == ["Ebm7", "A", "by"]


def typeset(text, x=1.0, spacing=0.0, size=2.0):
    """Letters half an em wide. An accent takes no room, and stands over the letter that follows it."""
    letters = []
    for own in text:
        is_accent = own in "\N{ACUTE ACCENT}ˇ¨"
        room = Area(x, 8.7, x + size / 2, 10)
        ink = Area(x + 0.3, 8.2, x + 0.7, 8.6) if is_accent else room
        letters += [PdfCharacter(own, 1, size, Point(x, 10), ink, room)] if own != " " else []
        x += 0 if is_accent else size * (0.5 + spacing)
    return letters


def words_of(letters):
    image = UprightImage(np.ones((200, 900)), np.eye(2, 3) / SPACE, inverted=False)
    return [text_of(word) for word in find_words(letters, image, [])]


def test_accents_that_are_drawn_by_themselves_go_on_their_letters():
    tex = "Boˇz\N{ACUTE ACCENT}\N{LATIN SMALL LETTER DOTLESS I} f¨ur"
    assert words_of(typeset(tex)) == ["Boží", "für"]


def test_an_accent_beside_a_letter_stays_as_it_is():
    assert words_of(typeset("ev\N{ACUTE ACCENT}")) == ["ev\N{ACUTE ACCENT}"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Von fremden", ["Von", "fremden"]),
        ("CFGA", list("CFGA")),
        ("RLRR", list("RLRR")),
        ("月亮代表我", list("月亮代表我")),
    ],
)
def test_letters_that_are_set_apart_make_words_unless_they_are_chords_or_syllables(text, words):
    assert words_of(typeset(text, spacing=0.2)) == words


def test_a_name_that_is_set_sideways_is_not_taken_letter_by_letter():
    rooms = [Area(3.4, y - 1, 5.4, y) for y in (10, 9, 8)]
    letters = [
        PdfCharacter(text, 1, 2.0, Point(5, own.bottom), own, own) for text, own in zip("Gtr", rooms, strict=True)
    ]
    assert words_of(letters) == []


def test_lines_that_are_pictures_of_one_pixel_do_not_make_the_print_small(tmp_path):
    """Such a page has only text and pictures, as a scan with a hidden layer has."""
    with pikepdf.new() as pdf:
        rule = b"q 400 0 0 0.4 50 700 cm BI /W 1 /H 1 /BPC 1 /IM true ID \x00 EI Q"
        pdf.add_blank_page().Contents = pdf.make_stream(rule)
        pdf.save(path := tmp_path / "tex.pdf")
    with path.open("rb") as file, closing(Pdf(path, file)) as document:
        assert document.pixels(0).min() < 128
        assert document.enlargement(0) == 1
