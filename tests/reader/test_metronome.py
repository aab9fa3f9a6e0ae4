"""The note of a metronome mark."""

import random

import cv2
import numpy as np
import pytest
from engraved import STYLE, kern
from lettered import Lettered, said

import notula
from notula.notation.signs import Metronome, Words
from notula.reader.recognise.text.beat_unit import SHARPNESS, WINDOW, beat_unit_in
from notula.training.synthesis.drawing.draw import View
from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.sheet import TextStyle

UNITS = [("quarter", 0), ("quarter", 1), ("half", 0), ("half", 1), ("eighth", 0), ("eighth", 1)]


def draw_note(image, right, y, head, value, dots, ink):
    """Ending at `right`, with a head as wide as `head`. All in pixels."""
    x = round(right - head / 2 - 0.7 * head * dots - 0.6 * head * (value == "eighth"))
    y, stem, line = round(y), round(x + 0.45 * head), max(2, round(head / 9))
    top = round(y - 2.6 * head)
    cv2.ellipse(image, (x, y), (round(head / 2), round(head / 3)), -20, 0, 360, ink, line if value == "half" else -1)
    cv2.line(image, (stem, y), (stem, top), ink, line)
    if value == "eighth":
        cv2.line(image, (stem, top), (round(stem + 0.6 * head), round(top + 1.2 * head)), ink, line + 1)
    if dots:
        cv2.circle(image, (round(x + 1.0 * head), y), round(head / 7), ink, -1)


@pytest.mark.parametrize("seed", range(30))
def test_the_unit_is_told_whatever_its_size_and_the_shape_of_the_equals_sign(seed):
    chance = random.Random(seed)
    value, dots = UNITS[seed % len(UNITS)]
    ink = np.zeros((round(WINDOW.height * SHARPNESS), round(WINDOW.width * SHARPNESS)), np.float32)
    x, y = -WINDOW.left * SHARPNESS, -WINDOW.top * SHARPNESS
    reach, weight = chance.uniform(0.2, 0.7) * SHARPNESS, chance.randint(2, 6)
    for level in (-6, 5):
        ink[round(y + level) : round(y + level + weight), round(x - reach) : round(x + reach)] = 1
    gap, head = chance.uniform(0.25, 1) * SHARPNESS, chance.uniform(0.75, 1.3) * SHARPNESS
    draw_note(ink, x - reach - gap, y + 6, head, value, dots, 1.0)
    assert beat_unit_in(ink) == (value, dots)


def signs_read(value, dots, text, size=2.2):
    """Of a page with this note and this text after it."""
    rng, space = np.random.default_rng(0), 20
    draft = engrave(kern(*(f"={n};2g;2a" for n in range(1, 5)), "=="), rng, **STYLE | {"spacingLinear": 0.5})[0]
    first = next(mark for mark in draft.marks if mark.labels["kind"] == "head")
    start = first.x + 3, first.y - 5.5
    draft.text(text, start, size, TextStyle.ROMAN, "words")
    sheet = draft.finish()
    pixels = print_sheet(sheet, rng, space=space).copy()
    x, y = View.whole(sheet, space)(np.array([start]))[0]
    draw_note(pixels, x - 0.5 * space, y - 0.3 * space, space, value, dots, 0)
    return [direction.sign for measure in notula.read(pixels).parts[0].measures for direction in measure.directions]


@pytest.mark.parametrize("size", [2.2, 2.8])
@pytest.mark.parametrize(("value", "dots"), UNITS[:3])
def test_a_mark_on_a_page(value, dots, size):
    assert signs_read(value, dots, "= 60", size) == [Metronome(value, dots, 60)]


@pytest.mark.parametrize("text", [": 72", "- 72"])
def test_a_worn_equals_sign(text):
    assert signs_read("half", 0, text) == [Metronome("half", 0, 72)]


def test_a_number_without_a_note_is_no_mark(tmp_path):
    page = Lettered()
    score = notula.read(page.at(page.notes[1], 5.5, "Psalm: 72").pdf(tmp_path / "page.pdf"))
    assert said(score, "words") == ["Psalm: 72"]


def test_a_mark_close_over_the_tempo(tmp_path):
    page = Lettered()
    page.at(page.notes[1], 4.0, "Un").at(page.notes[1] + 58, 5.7, "= 80").at(page.notes[1] + 78, 4.0, "poco")
    measures = notula.read(page.pdf(tmp_path / "page.pdf")).parts[0].measures
    assert {own.sign for measure in measures for own in measure.directions} == {
        Metronome("quarter", 0, 80),
        Words("Un poco"),
    }


@pytest.mark.parametrize("text", ["Allegro pesante, =250", "Allegro pesante (J. = 250)", "(Allegro pesante = 250)"])
def test_the_words_before_a_mark_stay_whole(tmp_path, text):
    page = Lettered()
    score = notula.read(page.at(page.notes[1], 5.5, text).pdf(tmp_path / "page.pdf"))
    assert said(score, "words") == ["Allegro pesante"]
