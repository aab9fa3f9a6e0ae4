import json
from dataclasses import replace

import numpy as np
import pytest
from engraved import kern, sheets
from mung_pages import made_up_page
from PIL import Image

import notula
from notula.graphs.corpus import WEIGHTS, page_ink
from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.notes import note_marks
from notula.graphs.scores import MatchCounts, count_edges, match_nodes
from notula.notation.mung import read_mung
from notula.notation.vocabulary import BARLINES
from notula.reader import pipeline
from notula.reader.recognise.networks import open_session
from notula.training.truth import recognised, true_output

TREBLE = dict(enumerate(["E4", "F4", "G4", "A4"], -4))


def image_of(document):
    return 255 - page_ink(document.name, document.nodes)


def by_hand(output):
    return pipeline.interpret([pipeline.lay_out(replace(recognised(output), handwritten=True))])


@pytest.mark.parametrize("seed", range(3))
def test_a_graph_tells_each_notes_step_value_and_beam(seed):
    document, steps = made_up_page(seed)
    labels = [mark.labels for mark in note_marks(MungGeometry(document.nodes)).values()]
    assert [own["step"] for own in labels] == steps
    expected = [("eighth", "begin"), ("eighth", "end"), ("quarter", "none")] * 8
    assert [(own["value_up"], own["beam_up"]) for own in labels] == expected


def test_a_page_becomes_musicxml_and_mung(notula_command, tmp_path):
    truth, steps = made_up_page()
    Image.fromarray(image_of(truth)).save(tmp_path / "page.png")
    run = notula_command("read", "--handwritten", "--mung", "page.png")
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "page.musicxml").read_text().count("<pitch>") == len(steps)
    found, nodes, edges = read_mung(tmp_path / "page.mung.xml").nodes, MatchCounts(), MatchCounts()
    count_edges(edges, truth.nodes, found, match_nodes(nodes, truth.nodes, found, 0.5))
    assert nodes.table()["total"]["f1"] > 90 and edges.table()["total"]["f1"] > 90
    assert sum(node.kind == "staffLine" for node in found) == 10


@pytest.mark.parametrize("inverted", [False, True])
def test_pitches_and_values_of_either_polarity(inverted):
    truth, steps = made_up_page(2)
    score = notula.read(255 - image_of(truth) if inverted else image_of(truth), handwritten=True)
    assert [(n.pitch, n.duration) for n in score.notes] == list(
        zip(map(TREBLE.get, steps), [0.5, 0.5, 1] * 8, strict=True)
    )
    head = next(node for node in score.mung[1].nodes if node.kind == "noteheadFull")
    assert 0.5 < head.mask.mean() < 0.95


@pytest.mark.parametrize("seed", range(4))
def test_staves_need_not_keep_their_columns(seed):
    rows = "4C,8cc L; .,8dd J; 4E,4ee; 8G L,2gg; 8F J,.; 4E,.; =,="
    music = kern("**kern,**kern; *staff2,*staff1; *clefF4,*clefG2; *M4/4,*M4/4", rows, rows)
    output = true_output(sheets(music, spacingLinear=0.6)[0])
    expected = [(note.pitch, note.onset, note.duration) for note in by_hand(output).notes]
    rng, lower = np.random.default_rng(seed), np.mean([d.y for d in output.symbols if d.kind == "head"])
    for head in (d for d in output.symbols if d.kind == "head" and d.y > lower):
        head.x += (shift := rng.uniform(0.8, 1.5))
        head.places = [[x + shift, y] for x, y in head.places]
    output.symbols.sort(key=lambda d: d.x)
    moved = [(note.pitch, note.onset, note.duration) for note in by_hand(output).notes]
    assert len(expected) == 18 and sorted(moved) == sorted(expected)


def test_unjoined_staves_are_one_system_if_their_bars_align_and_their_clefs_differ():
    music = kern("**kern,**kern,**kern; *clefF4,*clefC3,*clefG2", *["2C,2c,2cc; 2D,2d,2dd; =,=,="] * 4)
    output = true_output(sheets(music)[0])
    for line in (d for d in output.symbols if d.kind in ("staff_start", *BARLINES)):
        line.spread("joined")[:] = line.spread("brace")[:] = 1, 0, 0, 0
    score = by_hand(output)
    assert (len(score.parts), len(score.bars)) == (3, 4)


def test_bars_ruled_down_a_page_do_not_make_its_lines_a_system():
    assert len(notula.read(image_of(made_up_page(staves=3)[0]), handwritten=True).parts) == 1


def test_each_option_wants_its_own_kind_of_model(notula_command, tmp_path):
    Image.fromarray(image_of(made_up_page()[0])).save(tmp_path / "page.png")
    run = notula_command("read", "page.png", "--model", WEIGHTS / "handwritten.onnx")
    assert run.returncode == 1 and "is for handwritten-symbols" in run.stderr
    assert notula_command("read", "page.png", "--mung").returncode == 2


def test_the_non_commercial_weights_say_so_and_are_small():
    models = list(WEIGHTS.glob("*.onnx"))
    cards = [json.loads(open_session(path).get_modelmeta().custom_metadata_map["notula"]) for path in models]
    assert {card["licence"] for card in cards} == {"CC-BY-NC-SA-4.0"}
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 10_000_000


def test_the_detector_is_fine_tuned_and_scored(notula_command, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "data").mkdir()
    made_up_page()[0].write(tmp_path / "data/page.xml")
    (tmp_path / "run/sheets").mkdir(parents=True)
    sheets(kern("4c;4d;2e;="))[0].save(tmp_path / "run/sheets/0.npz")
    run = notula_command("graph", "train-pages", "data", "-o", "run", "--steps", 8, "--batch", 4, "--rate", 1e-5)
    assert run.returncode == 0, run.stderr
    run = notula_command("graph", "evaluate-pages", "data", "--model", run.stdout.strip(), "--json", "--overlap", 0.2)
    assert json.loads(run.stdout)["nodes"]["noteheadFull"]["recall"] > 90
