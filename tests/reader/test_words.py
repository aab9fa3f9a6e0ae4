"""Words to the player, and the headings that they must be told from."""

import numpy as np
import pytest
from lettered import Lettered, said
from lxml import etree

import notula
from notula.reader.layout.text.worn_terms import with_terms_mended
from notula.reader.recognise.text.characters import likeliest
from notula.reader.recognise.text.lines import AS_WORDS, TextLine, TextPatch
from notula.reader.recognise.text.reader import Frames, ReadText
from notula.training.compare import as_xml

ALPHABET = ["", *"abcdefghijklmnopqrstuvwxyzAR ."]


class WornLine:
    """Stands in for the reader of one line. Each letter is given as the likeliest, and any rival after it."""

    def __init__(self, letters):
        chances = np.full((2 * len(letters), len(ALPHABET)), 1e-6)
        chances[1::2, 0] = 1
        for row, rivals in zip(chances[::2], letters, strict=True):
            row[[ALPHABET.index(letter) for letter in rivals]] = (0.8, 0.2) if rivals[1:] else 1
        self.frames = Frames(chances, 0.4 * np.arange(len(chances)), ALPHABET)

    def chances(self, line, script):
        return self.frames

    def mended(self):
        line = TextLine([TextPatch(0, self.frames.xs[-1], 0, 1, AS_WORDS)])
        return with_terms_mended(ReadText(likeliest(*self.frames)), line, self).text


@pytest.mark.parametrize(
    ("letters", "text"),
    [
        ([*"di", "nm", *"in."], "dimin."),
        ([*"con fuo", "rc", "o"], "con fuoco"),
        ([*"Allegr", "oe", *"tto"], "Allegretto"),
        ([*"Rite", "mn", *"uto"], "Ritenuto"),
        ([*"dinin."], "dinin."),  # clearly printed so
        ([*"lei", "sz", "e"], "leise"),  # unclear, and yet no term would fit its ink
    ],
)
def test_an_unclear_word_becomes_the_term_that_its_ink_bears_out(letters, text):
    assert WornLine(letters).mended() == text


@pytest.mark.parametrize(
    ("printed", "words"),
    [
        ("cre _ _ scen _ _ do", ["crescendo"]),
        ("ritar _ _ dan _ _ tempo", ["ritardando", "tempo"]),
        ("rit _ _ _ _ dolce", ["rit", "dolce"]),
    ],
)
def test_a_term_in_spread_syllables_is_one_word(tmp_path, printed, words):
    page = Lettered().along(5, printed)
    assert said(notula.read(page.pdf(tmp_path / "page.pdf")), "words") == words


def test_a_metronome_mark_high_over_the_first_bar_is_no_heading(tmp_path):
    page = Lettered()
    score = notula.read(page.at(page.left + 160, 11, "Lively q = 132").pdf(tmp_path / "page.pdf"))
    assert said(score, "words") == ["Lively"] and b"<per-minute>132<" in etree.tostring(as_xml(score))


def test_the_end_of_a_line_of_prose_is_no_composer(tmp_path):
    page = Lettered()
    middle = (page.left + page.right) / 2
    page.at(middle, 21, "Morning Song", 4).at(page.right - 90, 13, "Tom Berg", 1.8)
    page.at(page.right - 110, 9.5, "to be sung slowly")
    assert notula.read(page.pdf(tmp_path / "page.pdf")).composer == "Tom Berg"


def test_chord_symbols_may_stand_on_both_sides_of_a_staff(tmp_path):
    page = Lettered().along(5, "C _ Am _ Dm _ G7").along(-6, "_ D _ Bm _ Em _ A7")
    found = as_xml(notula.read(page.pdf(tmp_path / "page.pdf")))
    assert found.xpath("//root-step/text()") == list("CDABDEGA")


@pytest.mark.parametrize(
    ("words", "title"), [("V. Come and sing with me", "V. Come and sing with me"), ("Flute", "page")]
)
def test_a_title_may_stand_at_the_left_over_the_composer(tmp_path, words, title):
    page = Lettered()
    page.at(page.left + 12 * len(words), 16, words).at(page.right - 90, 11, "Tom Berg")
    score = notula.read(page.pdf(tmp_path / "page.pdf"))
    assert (score.title, score.composer, score.credits) == (title, "Tom Berg", [])


def test_a_small_title_in_capitals_wins_over_the_running_head(tmp_path):
    page = Lettered()
    middle = (page.left + page.right) / 2
    page.at(middle, 16, "THE SONG BOOK", 1.3).at(middle, 6.5, "COME AND SING", 1.8)
    score = notula.read(page.pdf(tmp_path / "page.pdf"))
    assert (score.title, said(score, "words")) == ("COME AND SING", [])
