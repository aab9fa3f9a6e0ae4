"""Scripts other than the Latin, on pictures."""

import numpy as np
import pytest
from lettered import SERIF, SQUARE, Lettered, said, sung

import notula
from notula.notation.graph import Page
from notula.reader import pipeline
from notula.reader.recognise.files import PageSource
from notula.reader.recognise.recogniser import recognise_print
from notula.reader.record import PageRecord


@pytest.mark.parametrize(
    ("words", "font"),
    [
        ("Спи мой свет лый друг ночь при шла", SERIF),
        ("Χρι στός γεν νά ται σή με ρον", SERIF),  # noqa: RUF001
        ("さ く ら は な み ず そ", SQUARE),
        ("春 天 来 了 花 开 山 水", SQUARE),
        ("사 랑 해 요 우 리 나 무", SQUARE),
    ],
    ids=["Cyrillic", "Greek", "Japanese", "Chinese", "Korean"],
)
def test_the_script_is_found_with_no_option(words, font):
    backwards = words.split()[::-1]
    page = Lettered().along(-6, words).along(-9, backwards).at(300, 5, "Allegro" * (font == SERIF))
    score = notula.read(page.picture(font))
    pairs = list(zip(sung(score) + sung(score, 2), words.split() + backwards, strict=True))
    assert len({printed for read, printed in pairs if read != printed}) <= 1  # a recogniser may slip on one syllable
    assert said(score, "words") == ["Allegro"] * (font == SERIF)
    assert not any(chord.marks for measure in score.parts[0].measures for chord in measure.chords)
    assert not score.warnings


def test_a_script_that_cannot_be_read_is_named_and_leaves_nothing():
    words = "שלום עליכם מלאכי השרת מלך עליון הקדוש ברוך"
    score = notula.read(Lettered().along(-6, words).along(-9, words.split()[::-1]).picture())
    assert [warning.kind for warning in score.warnings] == ["unread_text"]
    measures = score.parts[0].measures
    assert not any(measure.directions for measure in measures)
    assert not any(chord.marks or chord.lyrics for measure in measures for chord in measure.chords)


def test_a_page_of_unclear_text_is_read_again_in_its_documents_script():
    sources = [PageSource(np.zeros((1, 1), np.uint8), 0, number, "book") for number in (1, 2, 3)]
    pages = [
        pipeline.ReadPage(PageRecord(Page(number, "book", 0, 1, 1), script=script))
        for number, script in enumerate(("Cyrillic", "Greek", "Cyrillic"), 1)
    ]
    # On its own this line reads as well in either script.
    picture = Lettered().along(-6, "топ рот пар кот пот тор пак рак").picture()
    sources[1] = sources[1]._replace(source=picture)
    joined = pipeline.in_one_script(pages, sources, recognise_print)
    assert (joined[0], joined[2]) == (pages[0], pages[2])
    assert joined[1].record.script == "Cyrillic"
    assert sung(pipeline.interpret([joined[1].record]))[4] == "пот"
