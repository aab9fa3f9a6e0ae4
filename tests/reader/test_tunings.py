"""The tuning of tablature that stands alone, as pages print it."""

import numpy as np
import pytest
from lettered import SERIF
from PIL import Image, ImageDraw, ImageFont

import notula
from notula.notation.tunings import printed_tuning

LEFT, RIGHT, TOP, GAP = 200, 1800, 420, 28  # pixels
STANDARD = "E2 A2 D3 G3 B3 E4"


@pytest.mark.parametrize(
    ("strings", "texts", "expected"),
    [
        (6, ["Guitar", "Allegro", "Da Capo"], STANDARD),
        (6, ["Drop D", "Capo 2"], "E2 B2 E3 A3 C#4 F#4"),
        (6, ["Tuning: D A D G A D"], "D2 A2 D3 G3 A3 D4"),
        (6, ["Tuning: e B G D A D"], "D2 A2 D3 G3 B3 E4"),
        (6, ["Capo III"], "G2 C3 F3 Bb3 D4 G4"),
        (6, ["Tune down 1/2 step"], "Eb2 G#2 C#3 F#3 Bb3 Eb4"),
        (6, ["1 = D, 6 = D", "Tune down one whole step"], "D2 G2 C3 F3 A3 D4"),
        (6, ["Drop C"], "C2 G2 C3 F3 A3 D4"),
        (4, ["Ukulele"], "G4 C4 E4 A4"),
        (4, ["Tuning: G C E A"], "G4 C4 E4 A4"),
        (4, ["Bass"], "E1 A1 D2 G2"),
        (4, ["Bass", "Drop D"], "D1 A1 D2 G2"),
    ],
)
def test_words_tell_the_tuning_and_capo(strings, texts, expected):
    assert " ".join(map(str, printed_tuning(strings, texts))) == expected


class TablaturePage:
    """One line of six strings, with a fret on each in turn."""

    def __init__(self):
        self.image = Image.new("L", (RIGHT + LEFT, 900), 255)
        self.pen, bottom = ImageDraw.Draw(self.image), TOP + 5 * GAP
        for y in range(TOP, bottom + 1, GAP):
            self.pen.line((LEFT, y, RIGHT, y), 0, 2)
        for x in range(LEFT, RIGHT + 1, 400):
            self.pen.line((x, TOP, x, bottom), 0, 3)
        for row, letter in enumerate("TAB"):
            self.write(LEFT + 30, TOP + 25 + 45 * row, letter, 48, "mm")
        for beat in range(1, 16):
            x, y = LEFT + 50 + 100 * beat, TOP + GAP * (beat % 6)
            self.pen.rectangle((x - 11, y - 3, x + 11, y + 3), 255)
            self.pen.line((x, bottom + 25, x, bottom + 75), 0, 2)
            self.write(x, y, "3", anchor="mm")

    def write(self, x, y, text, size=36, anchor="lm"):
        self.pen.text((x, y), text, 0, ImageFont.truetype(SERIF, size), anchor=anchor)
        return self

    def read(self):
        score = notula.read(np.array(self.image))
        warned = any("tuning" in warning.message for warning in score.warnings)
        return " ".join(map(str, score.parts[0].tablature[0])), warned


def test_the_room_of_the_clef_before_an_opening_repeat_is_no_bar():
    page = TablaturePage()
    for x, width in ((LEFT + 98, 10), (LEFT + 112, 3)):
        page.pen.line((x, TOP, x, TOP + 5 * GAP), 0, width)
    for y in (TOP + 1.5 * GAP, TOP + 3.5 * GAP):
        page.pen.ellipse((LEFT + 120, y - 5, LEFT + 130, y + 5), 0)
    assert len(notula.read(np.array(page.image)).bars) == 4


def test_a_tuning_and_a_capo_count_though_they_stand_as_high_as_the_credits():
    page = TablaturePage().write(LEFT - 60, TOP - 220, "Tuning: DADGAD").write(LEFT - 60, TOP - 160, "Capo 2")
    assert page.read() == ("E2 B2 E3 A3 B3 E4", False)


def test_strings_may_be_listed_by_their_numbers_in_rings():
    page = TablaturePage()
    for y, string, note in ((TOP - 130, "1", "D"), (TOP - 90, "6", "C")):
        page.pen.ellipse((LEFT, y - 17, LEFT + 34, y + 17), outline=0, width=2)
        page.write(LEFT + 17, y, string, 28, "mm").write(LEFT + 44, y, f"= {note}", 32)
    assert page.read() == ("C2 A2 D3 G3 B3 D4", False)


@pytest.mark.parametrize(("names", "expected"), [("DBGDGD", "D2 G2 D3 G3 B3 D4"), ("eBGDAE", STANDARD)])
def test_each_string_may_be_named_before_its_line(names, expected):
    page = TablaturePage()
    for row, name in enumerate(names):
        page.write(LEFT - 30, TOP + GAP * row, name, 30, "mm")
    assert page.read() == (expected, False)


@pytest.mark.parametrize(("words", "warned"), [("Nashville tuning", True), ("Standard tuning", False)])
def test_a_tuning_that_is_not_understood_is_warned_of(words, warned):
    assert TablaturePage().write(LEFT, TOP - 200, words).read() == (STANDARD, warned)
