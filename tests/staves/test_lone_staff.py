import cv2
import numpy as np
import pytest
from engraved import TUNE, kern

import notula
from notula.errors import InputError
from notula.staves.encodings import write
from notula.staves.parts import single_staves
from notula.staves.pictures import print_lines
from notula.staves.reading import read_staff
from notula.staves.scores import MEI, open_score

BUSY = kern(*(f"={i};4A;8cccL;8aaJ;4G 4B;4e 4gg" for i in range(1, 25)), "==")
CHORDS = kern(*(f"={i};4F 4A 4c;4F 4A 4c;4F 4A 4c;4F 4A 4c" for i in range(1, 7)), "==", opening="*clefF4;*k[];*M4/4")
LOW = kern("=1;4FF;4r;4AA;4r;=2;1FF;==", opening="*clefF4;*k[b-];*M4/4")


def picture(line, height=100, edges=False):
    return line.image(height, np.random.default_rng(1), edges=edges, worn=False)


@pytest.mark.parametrize("music", [TUNE, CHORDS, LOW], ids=["tune", "even stems", "large"])
def test_a_tightly_cut_staff(printed, music):
    line = printed(music)[0][0]
    assert write(read_staff(picture(line)), "advance") == write(line.line, "advance")


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: 255 - pixels,
        lambda pixels: np.rot90(pixels).copy(),
        lambda pixels: cv2.resize(pixels, None, fx=3, fy=3),
        lambda pixels: pixels[np.ptp(pixels, axis=1) > 0],
    ],
    ids=["white on black", "sideways", "enlarged", "no margin"],
)
def test_other_forms_of_a_staff(printed, change):
    line = printed(TUNE)[0][0]
    assert write(read_staff(change(picture(line))), "advance") == write(line.line, "advance")


def test_the_neighbours_notes_are_left_out(printed):
    line = printed(BUSY)[0][1]
    pixels = picture(line, 130, edges=True)
    assert write(read_staff(pixels), "advance") == write(line.line, "advance")
    score = notula.read(pixels)
    assert len(score.parts) == 1 and len(score.notes) == sum(bool(s.pitch) for column in line.line for s in column)


@pytest.mark.parametrize("bars", [1, 4, 37])
def test_a_multi_bar_rest_whose_number_touches_the_edge(tmp_path, bars):
    notes = "".join(f'<note dur="4" oct="4" pname="{letter}"/>' for letter in "egfa")
    contents = "".join(
        f'<measure><staff n="1"><layer>{content}</layer></staff></measure>'
        for content in (notes, f'<multiRest num="{bars}"/>', notes)
    )
    staff = '<staffDef n="1" lines="5" clef.shape="G" clef.line="2" meter.count="4" meter.unit="4"/>'
    score = f"<score><scoreDef><staffGrp>{staff}</staffGrp></scoreDef><section>{contents}</section></score>"
    (tmp_path / "a.mei").write_text(f'<mei xmlns="{MEI}"><music><body><mdiv>{score}</mdiv></body></music></mei>')
    [mei] = single_staves(open_score(tmp_path / "a.mei"), marks=False)
    [line] = print_lines(mei, np.random.default_rng(0))
    pixels = picture(line, 150)
    pixels = pixels[np.ptp(pixels, axis=1) > 0]
    label = write(read_staff(pixels), "semantic")
    assert f"multirest-{bars} " in label and label == write(line.line, "semantic")
    assert len(notula.read(pixels).bars) == bars + 2


def test_blank_paper():
    with pytest.raises(InputError, match="no staff"):
        read_staff(np.full((100, 900), 255, np.uint8))
