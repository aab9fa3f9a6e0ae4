"""Pages whose staves are not all of one size, or are few among other things."""

import numpy as np
import pytest
from engraved import TUNE, kern, page, pitches
from lettered import SERIF
from PIL import Image, ImageDraw, ImageFont

import notula

OTHER = kern("=1;4g;4a;4b;4cc;=2;2dd;2b;=3;4a;4g;4f;4e;=4;1g;=5;4e;4f;4g;4a;=6;1cc;==")


def stacked(*images):
    width = max(image.shape[1] for image in images)
    return np.vstack([np.pad(own, ((0, 60), (0, width - own.shape[1])), constant_values=255) for own in images])


@pytest.mark.parametrize(("first", "second"), [(24, 13), (13, 22)])
def test_music_of_two_sizes_is_all_read(first, second):
    score = notula.read(stacked(page(TUNE, space=first), page(OTHER, space=second)))
    assert pitches(score) == f"{pitches(notula.read(page(TUNE)))} {pitches(notula.read(page(OTHER)))}"
    assert not score.warnings


def test_a_staff_is_found_among_many_more_rulings_of_another_size():
    rulings = np.full((1800, 1500), 255, np.uint8)
    for top in range(60, 1700, 200):
        rulings[top : top + 150 : 30] = rulings[top + 1 : top + 151 : 30] = 0
    assert pitches(notula.read(stacked(rulings, page(OTHER, space=14)))) == pitches(notula.read(page(OTHER)))


def test_one_bar_is_found_under_prose_whose_letters_pass_for_staves():
    picture = Image.new("L", (1700, 2300), 255)
    for line in range(30):
        words = "a sound in the hall on an autumn morning " * 2
        ImageDraw.Draw(picture).text((90, 80 + 42 * line), words, 0, ImageFont.truetype(SERIF, 33))
    picture.paste(Image.fromarray(page(kern("=1;4cc;4dd;4ee;4ff;=="), space=8)), (150, 1400))
    assert pitches(notula.read(np.array(picture))) == "C5 D5 E5 F5"
