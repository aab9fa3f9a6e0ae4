import json
import tarfile
from collections import Counter

import cv2
import numpy as np
import pytest
from mung_pages import Pen, made_up_page
from PIL import Image

from notula.errors import InputError
from notula.graphs.corpus import LICENCE, find_pages, page_ink, split_pages
from notula.graphs.groups.design import Design
from notula.graphs.groups.evaluation import outcomes, split_fold
from notula.graphs.groups.extract import read_groups
from notula.graphs.groups.graph import GroupGraph, spelling
from notula.graphs.groups.metrics import edit_distance, score
from notula.graphs.groups.prediction import SHIPPED, load_reader, predict
from notula.notation.mung import Document

HEAD, STEM, BEAM = "noteheadFull", "stem", "beam"
PAIR = GroupGraph((STEM, HEAD, BEAM, STEM, HEAD), frozenset({(1, 0), (1, 2), (4, 3), (4, 2)}))


def drawn_group(folder, beams, chord=1, seed=0):
    """Stems from left to right, of which the one at `i` bears `beams[i]` beams."""
    rng = np.random.default_rng(seed)
    pen, xs = Pen(rng), 4 + 2 * np.arange(len(beams))
    for line in range(5):
        pen.band("staffLine", 1, 20, 4 + line, 0)
    borne = [[] for _ in beams]
    for level in range(max(beams)):
        under = np.flatnonzero(np.array(beams) > level)
        beam = pen.stroke("beam", [(x + 0.45, 3.4 + 0.6 * level) for x in xs[under[[0, -1]]]], 6)
        for i in under:
            borne[i].append(beam)
    for x, own in zip(xs, borne, strict=True):
        y = 7 + rng.integers(3) / 2
        stem = pen.stroke("stem", [(x + 0.4, y + chord - 1.2), (x + 0.45, 3.4)], 4)
        for step in range(chord):
            pen.head(x, y + step, stem, *own)
    Document("drawn", pen.nodes).write(folder / "drawn.xml")
    (group,) = read_groups([folder / "drawn.xml"])
    return group


def random_group(rng):
    """The graph of beamed chords, and places for its nodes."""
    nodes, places, edges, heads = [], [], set(), []
    for x in range(rng.integers(2, 7)):
        stem = len(nodes)
        heads.append(range(stem + 1, stem + 1 + rng.integers(1, 4)))
        nodes += [STEM] + [HEAD] * len(heads[-1])
        places += [(x + rng.uniform(-0.2, 0.2), i) for i in range(stem, len(nodes))]
        edges |= {(head, stem) for head in heads[-1]}
    for first, last in [(0, len(heads) - 1), *np.sort(rng.integers(len(heads), size=(1, 2)))]:
        edges |= {(head, len(nodes)) for chord in heads[first : last + 1] for head in chord}
        nodes.append(BEAM)
        places.append(((first + last) / 2, -len(nodes)))
    return GroupGraph(tuple(nodes), frozenset(edges)), np.array(places)


def test_the_three_orders(tmp_path):
    group = drawn_group(tmp_path, [1, 2, 2])
    assert group.truth("stems").nodes == (STEM, HEAD, BEAM, STEM, HEAD, BEAM, STEM, HEAD)
    assert group.truth("stems").edges == {(1, 0), (1, 2), (4, 3), (4, 2), (4, 5), (7, 6), (7, 2), (7, 5)}
    assert group.truth("stems", np.array([-1, 1])).nodes == (STEM, HEAD, BEAM, BEAM, STEM, HEAD, STEM, HEAD)
    assert group.truth("alphabetical").nodes == (BEAM, BEAM, HEAD, HEAD, HEAD, STEM, STEM, STEM)
    assert group.truth("topological").nodes[:3] == (HEAD, STEM, HEAD)


@pytest.mark.parametrize("seed", range(20))
def test_an_order_ignores_the_files_own_and_a_mirrored_one_can_be_undone(seed):
    rng = np.random.default_rng(seed)
    graph, places = random_group(rng)
    mixed = rng.permutation(len(places)).tolist()
    for order in ("alphabetical", "topological", "stems"):
        upright = graph.reordered(spelling(graph, places, order))
        shuffled = graph.reordered(mixed)
        assert shuffled.reordered(spelling(shuffled, places[mixed], order)) == upright
    signs = rng.choice([1, -1], 2)
    mirrored = graph.reordered(spelling(graph, places * signs, "stems"))
    assert mirrored.reordered(spelling(mirrored, np.outer(range(len(places)), signs), "stems")) == upright
    assert score([(upright, upright)]).edge_f1 == 1


def test_scores_count_the_edges_of_missed_and_extra_nodes():
    triple = GroupGraph((*PAIR.nodes, STEM, HEAD), PAIR.edges | {(6, 5), (6, 2)})
    missed, extra = score([(PAIR, triple)]), score([(triple, PAIR)])
    assert missed.iou == extra.iou == pytest.approx(5 / 7)
    assert (missed.accuracy, extra.accuracy) == pytest.approx((5 / 7, 3 / 5))
    assert missed.edge_f1 == extra.edge_f1 == pytest.approx(8 / 10)
    crossed = score([(GroupGraph(PAIR.nodes, frozenset({(1, 3), (1, 2), (4, 0), (4, 2)})), PAIR)])
    assert (crossed.iou, crossed.edge_f1, crossed.exact) == (1, 0.5, 0)
    assert score([(GroupGraph(()), PAIR)]).edge_f1 == 0
    assert edit_distance("kitten", "sitting") == 3


def test_folds_part_the_pages():
    pages = list(range(23))
    splits = [split_fold(pages, fold) for fold in range(1, 6)]
    assert [page for _, held in splits for page in held] == pages
    assert all(sorted(rest + held) == pages and len(held) in (4, 5) for rest, held in splits)


@pytest.mark.parametrize(
    ("beams", "chord"), [([1, 1], 1), ([2, 2, 2, 2], 1), ([1, 2, 2], 1), ([2, 2, 1], 1), ([1, 1], 2), ([1] * 6, 1)]
)
def test_the_shipped_model_reads_drawn_groups(tmp_path, beams, chord):
    group = drawn_group(tmp_path, beams, chord)
    assert predict(255 - group.image).graph == group.truth("stems")


def test_the_shipped_model_carries_its_licence():
    assert load_reader().card.items() >= LICENCE.items()
    assert load_reader().design == Design()
    assert SHIPPED.stat().st_size < 2_500_000


def test_images_as_users_have_them(tmp_path, notula_command):
    group = drawn_group(tmp_path, [1, 2, 2])
    paper = 255 - group.around
    grain = np.random.default_rng(0).normal(0, 6, paper.shape)
    forms = {
        "négatif blanc.png": group.around,
        "small.png": cv2.resize(paper, None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA),
        "large.tif": cv2.resize(paper, None, fx=8, fy=8),
        "sepia.jpg": ((paper + grain)[..., None] * (0.5, 0.5, 0.4) + (100, 80, 60)).astype(np.uint8),
        "margin.png": np.pad(np.pad(paper, ((0, 0), (200, 90)), "edge"), 150, constant_values=255),
        "transparent.png": np.dstack([0 * paper] * 3 + [group.around]),
        "deep.png": paper.astype(np.uint16) * 257,
    }
    for name, pixels in forms.items():
        Image.fromarray(pixels).save(tmp_path / name)
    run = notula_command("graph", "predict", *forms)
    assert run.returncode == 0, run.stderr
    truth = group.truth("stems")
    for name, result in zip(forms, map(json.loads, run.stdout.splitlines()), strict=True):
        assert (result["format"], result["version"], result["image"]) == ("notula-note-group", 1, name)
        assert result["multiset"] == Counter(truth.nodes), name
        assert {(edge["source"], edge["target"]) for edge in result["edges"]} == truth.edges, name


def test_predict_writes_a_picture_goes_on_after_a_bad_file_and_replaces_nothing(tmp_path, notula_command):
    Image.fromarray(255 - drawn_group(tmp_path, [1, 1]).image).save(tmp_path / "pair.png")
    (tmp_path / "bad.png").write_text("no image")
    run = notula_command("graph", "predict", "bad.png", "pair.png", "-o", "out")
    assert run.returncode == 1
    assert "bad.png: the file is truncated or damaged" in run.stderr
    result = tmp_path / "out/pair.graph.json"
    assert tuple(node["class"] for node in json.loads(result.read_text())["nodes"]) == PAIR.nodes
    assert len(Image.open(result.with_suffix(".png")).getcolors(1 << 24)) > 3
    result.write_text("corrected")
    assert "--force" in notula_command("graph", "predict", "pair.png", "-o", "out").stderr
    assert notula_command("graph", "predict", "pair.png", "a/pair.jpg", "-o", "new").returncode == 2
    assert result.read_text() == "corrected"


def test_what_is_no_note_group_is_refused(tmp_path):
    grain = np.random.default_rng(0).normal(200, 3, (90, 120)).astype(np.uint8)
    for pixels in (np.full((90, 120), 255, np.uint8), grain, np.eye(3)):
        with pytest.raises(InputError, match="no notes here"):
            predict(pixels)
    with pytest.raises(InputError, match="more than one note group"):
        predict(255 - page_ink(tmp_path, made_up_page()[0].nodes))


def test_the_groups_command_cuts_out_images_and_graphs(tmp_path, notula_command):
    made_up_page()[0].write(tmp_path / "page.xml")
    run = notula_command("graph", "groups", ".", "-o", "cut")
    assert run.stdout.split()[:6] == ["groups", "8", "nodes", "40", "edges", "32"]
    assert len(list(tmp_path.glob("cut/*.png"))) == 8
    truth = json.loads((tmp_path / "cut/page-001.json").read_text())
    assert {(edge["source"], edge["target"]) for edge in truth["edges"]} == PAIR.edges
    assert predict(tmp_path / "cut" / truth["image"]).graph == PAIR


def test_muscima_gives_the_published_groups_and_the_model_meets_its_figures(shared, tmp_path):
    with tarfile.open(shared / "data/handwritten/muscima-pp.tar.xz") as archive:
        archive.extractall(tmp_path, (m for m in archive if m.name.endswith((".xml", ".txt"))), filter="data")
    groups = read_groups(find_pages(tmp_path / "muscima-pp"))
    assert (len(groups), sum(len(group.graph.edges) for group in groups)) == (5047, 35205)
    test = split_pages(tmp_path / "muscima-pp")[1]
    assert not {page.stem for page in test} & set(load_reader().card["recipe"]["pages"])
    scores = score(outcomes(load_reader(), [group for group in groups if group.page in test], one_view=True))
    assert scores.iou > 0.975
    assert scores.accuracy > 0.97
    assert scores.edge_f1 > 0.94
