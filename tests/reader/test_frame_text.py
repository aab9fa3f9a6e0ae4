"""The words and figures that tell of the frame, read from pixels."""

import cv2
import numpy as np
from engraved import kern
from lettered import SPACE, Lettered, said

import notula
from notula.reader.recognise.text.characters import Character
from notula.reader.recognise.text.reader import TextReader


def test_a_name_at_the_top_left_sets_the_instrument():
    page = Lettered()
    (part,) = notula.read(page.at(page.left + 9 * SPACE, 12, "Tenor Saxophone").picture()).parts
    assert (part.name, part.sound, part.transposition) == ("Tenor Saxophone", "wind.reed.saxophone.tenor", (-8, -14))


def test_a_title_is_not_taken_for_the_instrument():
    page = Lettered()
    score = notula.read(page.at((page.left + page.right) / 2, 11, "Bells", 3.5).picture())
    assert (score.title, score.parts[0].transposition) == ("Bells", (0, 0))


def test_a_title_over_a_short_system_stands_in_the_middle_of_the_paper():
    page = Lettered()
    page.pixels = np.pad(page.pixels, ((0, 0), (0, 600)), constant_values=255)
    score = notula.read(page.at(page.pixels.shape[1] / 2, 5.2, "Cadenza", 3.2).picture())
    assert score.title == "Cadenza"


def test_a_title_is_parted_from_a_small_name_level_with_it():
    page = Lettered()
    middle = (page.left + page.right) / 2
    page.at(middle, 11, "Evening Song", 4).at(middle + 19 * SPACE, 11.5, "Brahms", 2)
    assert notula.read(page.picture()).title == "Evening Song"


def test_a_count_over_a_repeat_sign():
    page = Lettered(kern("=1;2g;2a;=2;2b;2g;=3;2a;2g;=4;2a;2g;=:|!"))
    score = notula.read(page.at(page.right - 5 * SPACE, 4.5, "3 times").picture())
    assert score.bars[-1].repeat_times == 3


def test_a_sections_name_in_a_box_is_a_rehearsal_mark():
    page = Lettered()
    x, y = int(page.notes[2]), int(page.middle - 5 * SPACE)
    pixels = page.at(x, 5, "Verse 2", 2.6).picture()
    cv2.rectangle(pixels, (x - 90, y - 46), (x + 90, y + 12), 0, 3)
    assert said(notula.read(pixels), "rehearsal") == ["Verse 2"]


def test_a_tempo_before_the_staves_names_no_part():
    rows = ["**kern", "*clefG2", "*M4/4", "=1", "2g", "2a", "=2", "1g", "=="]
    page = Lettered(kern(*(",".join([row] * 3) for row in rows)))
    page.pixels = np.pad(page.pixels, ((0, 0), (300, 0)), constant_values=255)
    score = notula.read(page.at(page.left + 140, -0.6, "Allegro molto").picture())
    assert {part.name for part in score.parts} == {""}
    assert said(score, "words") == ["Allegro molto"]


def test_a_bracket_is_no_letter_of_the_name_before_it(monkeypatch):
    def with_the_bracket(reader, line):
        read = plainly(reader, line)
        return read._replace(characters=[*read.characters, Character("E", line.right + 1.3, 0.6)])

    page = Lettered()
    page.pixels = np.pad(page.pixels, ((0, 0), (300, 0)), constant_values=255)
    pixels, plainly = page.at(page.left + 200, -0.6, "Trombone").picture(), TextReader.read
    monkeypatch.setattr(TextReader, "read", with_the_bracket)
    assert notula.read(pixels).parts[0].name == "Trombone"


def test_an_expression_mark_in_the_middle_of_the_first_line_is_no_title():
    page = Lettered()
    score = notula.read(page.at((page.left + page.right) / 2, 5.2, "con anima", 3.2).picture())
    assert said(score, "words") == ["con anima"]
    assert not score.title


def test_a_jump_to_a_sign_that_was_not_found_is_warned_of():
    page = Lettered()
    score = notula.read(page.at(page.right - 6 * SPACE, 4.5, "D.S. al Fine").picture())
    assert [warning.message for warning in score.warnings] == [
        "on line 1 of page 1, there is a D.S., and no segno was found for it"
    ]


def test_a_number_in_a_ring_is_a_rehearsal_mark():
    page = Lettered()
    x = int(page.notes[3] + page.notes[4]) // 2
    pixels = page.at(x, 3.6, "4", 2.4).picture()
    cv2.circle(pixels, (x, int(page.middle - 4.4 * SPACE)), int(1.5 * SPACE), 0, 3, cv2.LINE_AA)
    assert said(notula.read(pixels), "rehearsal") == ["4"]


def test_music_without_a_metre_has_its_composer(tmp_path):
    page = Lettered(kern("2g;2a;2b;2g;2a;2g;2a;2g;==", opening="*clefG2;*k[]"))
    assert notula.read(page.at(page.right - 90, 5.5, "Tom Berg").pdf(tmp_path / "chant.pdf")).composer == "Tom Berg"


def test_a_name_with_initials_is_the_composer_whatever_stands_under_it(tmp_path):
    page = Lettered()
    page.at(page.right - 100, 14, "J. S. Bach").at(page.right - 130, 10, "Swell with Oboe")
    assert notula.read(page.pdf(tmp_path / "organ.pdf")).composer == "J. S. Bach"
