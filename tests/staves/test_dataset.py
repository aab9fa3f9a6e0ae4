import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from engraved import PIANO, kern
from PIL import Image

from notula.errors import InputError, UsageError
from notula.staves.dataset import Recipe, make_dataset
from notula.staves.encodings import parse, write
from notula.staves.labels import load_examples
from notula.staves.splits import split_pieces
from notula.staves.to_score import score_of
from notula.training.sources.scores import find_scores


def short(staves):
    return [[write(line.line, "short") for line in staff] for staff in staves]


def test_labels_follow_keys_accidentals_ties_and_graces(printed):
    music = kern("=1;8qd;4c#;4f#;4c#;[4e- 4a;=2;4e-];4e;4r;4fn;==", opening="*clefG2;*k[f#];*M4/4")
    label = ">2 + kGM + s4/4 + d4z + C#4q + F#4q + C#4q + Eb4q A4q + | + Eb4q + E4q + rq + F4q + |"
    assert short(printed(music)) == [[label]]


def test_voices_share_columns_by_time(printed):
    music = kern("=1;*^;12ccL,4e;12dd,.;12eeJ,.;4ff,8r;.,8f;*v,*v;=2;2r;==", opening="*clefG2;*k[];*M2/4")
    assert short(printed(music)) == [[">2 + kCM + s2/4 + E4q C5z + D5z + E5z + rz F5q + F4z + | + rW + |"]]


def test_a_part_is_split_and_a_late_clef_opens_the_next_bar(printed):
    music = kern(PIANO + "*M2/4,*M2/4;=1,=1;2C,2e;*clefG2,*;=2!|:,=2!|:;2c,2g;==,==")
    upper, lower = short(printed(music))
    assert upper == [">2 + kCM + s2/4 + E4H + | + G4H + |"]
    assert lower == ["=4 + kCM + s2/4 + C3H + | + >2 + C4H + |"]


def test_notes_under_an_octave_clef_are_named_where_they_stand(printed):
    assert short(printed(kern("=1;1c;==", opening="*clefGv2;*k[];*M4/4"))) == [[">2 + kCM + s4/4 + C5W + |"]]


def test_every_line_opens_with_its_clef_and_key_and_no_note_is_lost(printed):
    bars = [f"={i};4g;4b-;8aL;8gJ;4f" for i in range(1, 31)]
    (lines,) = short(printed(kern(*bars, "==", opening="*clefG2;*k[b-];*M4/4")))
    assert len(lines) > 2 and all(line.startswith(">2 + kFM") and line.endswith("|") for line in lines)
    assert " ".join(lines).count("G4q + Bb4q + A4z + G4z + F4q + |") == 30


def test_agnostic_labels_have_beams_and_slurs(printed):
    ((line,),) = printed(kern("=1;(8cL;8d#J);4.eFERMATA;8r;==", opening="*clefG2;*k[];*M3/4"))
    assert write(line.line, "agnostic") == (
        "clef.G-L2 digit.3-L4 digit.4-L2 note.beamedRight1-L0 slur.start-L0 slur.end-S0 accidental.sharp-S0 "
        "note.beamedLeft1-S0 fermata.above-S6 note.quarter-L1 dot-S1 rest.eighth-L3 barline-L1"
    )


def test_lyrics_go_unless_they_are_wanted(printed):
    music = kern("**kern,**text;*clefG2,*;*M2/4,*;=1,=1;4c,la;4d,lu;==,==")
    assert [len(printed(music, marks)[0][0].draft.texts) for marks in (False, True)] == [0, 2]


def test_images_are_cut_tightly_or_show_their_neighbours(printed):
    line = printed(kern(*(f"={i};4A;4ccc;4F;4aa" for i in range(1, 40)), "=="))[0][1]
    tight, wide = (line.image(100, np.random.default_rng(0), edges=edges, worn=False) for edges in (False, True))
    assert len(tight) == len(wide) == 100
    assert tight[[0, -1]].min() == 255 and tight[:8].min() < 128 and wide[[0, -1]].min() < 128


def test_the_folder_describes_itself(dataset):
    header = (dataset / "labels.tsv").read_text(encoding="utf-8").splitlines()[0]
    assert header.split("\t") == ["image", "tokens", "split", "source", "polyphonic", "hard"]
    assert json.loads((dataset / "dataset.json").read_text())["version"] == 1
    examples = load_examples(dataset)
    assert {example.image for example in examples} == set(dataset.rglob("*.png"))
    assert {Image.open(example.image).height for example in examples} == {100}
    assert len({(example.image.parent, example.split) for example in examples}) == 3
    assert {example.split for example in examples} == {"train", "validation", "test"}


def test_all_formats_give_one_label_and_a_bad_score_is_skipped(tmp_path):
    label = "clef-F4 + keySignature-DM + timeSignature-3/4 + note-D3_half note-F#3_half + note-C3_quarter + barline"
    for suffix in "musicxml", "mxl", "mei":
        score_of(parse(label, "advance")).write(tmp_path / f"a.{suffix}")
    (tmp_path / "bad.xml").write_text("<score-partwise>")
    (tmp_path / "empty.krn").write_text("")
    with zipfile.ZipFile(tmp_path / "hollow.mxl", "w") as archive:
        archive.writestr("x", "y")
    outcome = make_dataset([tmp_path, tmp_path / "gone.mei"], tmp_path / "out", workers=1)
    assert [example.tokens for example in load_examples(tmp_path / "out")] == [label] * 3
    assert len(outcome.failures) == 4 and "bad.xml: not well-formed" in outcome.failures[0]


@pytest.mark.skipif(not shutil.which("musescore3"), reason="needs MuseScore 3")
def test_musescore_files(tmp_path, monkeypatch):
    label = "clef-G2 + keySignature-FM + timeSignature-2/4 + note-Bb4_half + barline"
    score_of(parse(label, "advance")).write(tmp_path / "a.musicxml")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    subprocess.run(["musescore3", "-o", "a.mscz", "a.musicxml"], cwd=tmp_path, capture_output=True, check=True)
    make_dataset([tmp_path / "a.mscz"], tmp_path / "out", workers=1)
    assert [example.tokens for example in load_examples(tmp_path / "out")] == [label]


def test_only_polyphonic_staves(scores, tmp_path):
    outcome = make_dataset([scores], tmp_path / "out", Recipe("short", only="polyphonic"), workers=1)
    assert len(outcome.staves) == 2 and outcome.left_out["monophonic"] > 1
    assert {example.tokens[:2] for example in load_examples(tmp_path / "out")} == {">2", "=4"}
    assert "\t'=4 + " in (tmp_path / "out/labels.tsv").read_text(encoding="utf-8")  # not a formula


def test_a_folder_in_use_is_left_alone(scores):
    with pytest.raises(UsageError, match="exists already"):
        make_dataset([scores], scores)


def test_pieces_keep_their_split_when_others_are_added():
    few, many = (split_pieces(map(str, range(count)), 0.1) for count in (200, 2000))
    assert few.items() <= many.items()
    assert all(150 < list(many.values()).count(split) < 250 for split in ("validation", "test"))


def test_the_first_test_pieces_are_those_that_the_page_detector_leaves_out(tmp_path):
    for number in range(200):
        (tmp_path / f"{number}.krn").touch()
    splits = split_pieces(map(str, range(200)), 1 / 25)
    assert {name for name in splits if splits[name] == "test"} == {p.stem for p in find_scores(tmp_path, held_out=True)}


def test_a_primus_folder_loads(tmp_path):
    for name in "000051650-1_1_1", "000051650-1_2_1", "000051651-1_1_1", "000051652-1_1_1":
        (folder := tmp_path / "package_aa" / name).mkdir(parents=True)
        (folder / f"{name}.semantic").write_text("clef-G2\tnote-C4_whole\t")
        (folder / f"{name}.agnostic").write_text("clef.G-L2\tnote.whole-L0\t")
        (folder / f"._{name}.semantic").write_bytes(b"\0\5")
    examples = load_examples(tmp_path)
    assert [example.tokens for example in examples] == ["clef-G2 note-C4_whole"] * 4
    assert examples[0].split == examples[1].split and examples[0].image.name == "000051650-1_1_1.png"
    assert load_examples(tmp_path, agnostic=True)[0].tokens == "clef.G-L2 note.whole-L0"


def test_a_newer_data_set_is_refused(tmp_path):
    (tmp_path / "labels.tsv").write_text("image\ttokens\na.png\tbarline\n")
    (tmp_path / "dataset.json").write_text('{"format": "notula-staves", "version": 2}')
    with pytest.raises(InputError, match="newer"):
        load_examples(tmp_path)
