import json
import tarfile
from dataclasses import replace

import numpy as np
import pytest
from mung_pages import made_up_page, without_edges

from notula.errors import UsageError
from notula.graphs.link.linker import Linker, load_linker
from notula.graphs.link.pairs import candidates, lay_out
from notula.graphs.scores import MatchCounts, count_edges, match_nodes, symbol_edges
from notula.graphs.shapes import gaps
from notula.notation.mung import STAFF_OBJECTS, Document, Node, read_mung
from notula.notation.mung_names import VERSION_1


def linked(nodes):
    nodes = [replace(node) for node in nodes]
    load_linker().link(nodes)
    return Document("", nodes)


def test_the_command_fills_in_every_edge(notula_command, tmp_path):
    io = pytest.importorskip("mung.io")
    truth = made_up_page()[0]
    without_edges(truth).write(tmp_path / "première page.xml")
    run = notula_command("graph", "link", "première page.xml", "-o", "out")
    assert run.returncode == 0, run.stderr
    nodes = io.read_nodes_from_file(str(tmp_path / "out/première page.xml"))
    assert set(io.get_edges(nodes)) == truth.edges
    assert all(np.array_equal(a.mask, b.mask) for a, b in zip(nodes, truth.nodes, strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_edges_do_not_depend_on_order_place_size_masks_or_staves(seed):
    rng, truth = np.random.default_rng(seed), made_up_page(seed)[0]
    zoom, shift = rng.uniform(0.5, 3), rng.integers(0, 5000)
    moved = [Node(n.id, n.kind, tuple(int(v * zoom) + shift for v in n.box)) for n in truth.nodes]
    for nodes in (moved, [n for n in truth.nodes if n.kind not in STAFF_OBJECTS], rng.permutation(truth.nodes)):
        assert symbol_edges(linked(nodes).nodes) == symbol_edges(truth.nodes)


@pytest.mark.parametrize("seed", range(4))
def test_the_grid_finds_the_pairs_that_trying_all_finds(seed):
    rng, grammar = np.random.default_rng(seed), load_linker().grammar
    corners = rng.integers(0, 9000, (300, 2))
    kinds = rng.choice(["noteheadFull", "stem", "beam", "slur", "accidentalFlat"], 300)
    boxes = np.hstack([corners, corners + rng.integers(10, 90, (300, 2))]).tolist()
    layout = lay_out([Node(i, str(kinds[i]), tuple(boxes[i])) for i in range(300)], grammar)
    a, b = np.nonzero(~np.eye(300, dtype=bool))
    families = grammar.family_of[layout.kinds]
    near = (gaps(layout.boxes[a], layout.boxes[b]) <= grammar.reach[families[a], families[b]]).all(1)
    assert near.any() and np.array_equal(candidates(layout, grammar), (a[near], b[near]))


@pytest.mark.parametrize("count", range(4))
def test_pages_with_next_to_nothing(count):
    nodes = [
        Node(i, kind, (900 * i, 0, 900 * i, 0)) for i, kind in enumerate(["stem", "noteheadFull", "staff"][:count])
    ]
    assert symbol_edges(linked(nodes).nodes) == set()


def test_a_heap_of_symbols_is_refused():
    with pytest.raises(UsageError, match="too densely"):
        linked([Node(i, "noteheadFull", (0, 0, 30, 20)) for i in range(9000)])


def test_version_1_gives_the_same_edges_and_stays_version_1(notula_command, tmp_path):
    truth, names = made_up_page(1)[0], {new: old for old, new in VERSION_1.items()}
    Document("", [Node(n.id, names.get(n.kind, n.kind), n.box, n.runs) for n in truth.nodes]).write(
        tmp_path / "old.xml"
    )
    text = (tmp_path / "old.xml").read_text().replace("Nodes", "CropObjectList").replace("Node>", "CropObject>")
    (tmp_path / "old.xml").write_text(text)
    assert notula_command("graph", "link", "old.xml", "-o", "out").returncode == 0
    assert read_mung(tmp_path / "out/old.xml").edges == truth.edges
    assert "<ClassName>notehead-full<" in (tmp_path / "out/old.xml").read_text()


def test_an_unknown_class_is_reported_and_left_unlinked(notula_command, tmp_path):
    page = made_up_page()[0]
    odd = next(node for node in page.nodes if node.kind == "noteheadFull")
    odd.kind = "noteheadTriangle"
    page.write(tmp_path / "page.xml")
    run = notula_command("graph", "link", "page.xml", "-o", "out")
    assert run.returncode == 0 and "never seen them: noteheadTriangle (1)" in run.stderr
    assert not any(odd.id in edge for edge in read_mung(tmp_path / "out/page.xml").edges)
    notula_command("graph", "link", "page.xml", "-o", "kept", "--keep-edges")
    assert read_mung(tmp_path / "kept/page.xml").edges >= page.edges


def test_a_bad_file_costs_only_itself_and_nothing_is_overwritten(notula_command, tmp_path):
    made_up_page()[0].write(tmp_path / "good.xml")
    (tmp_path / "bad.xml").write_text("<Nodes><Node>")
    run = notula_command("graph", "link", "bad.xml", "good.xml", "-o", "out")
    assert run.returncode == 1 and run.stderr.startswith("notula: bad.xml: not well-formed")
    (result := tmp_path / "out/good.xml").write_text(corrected := result.read_text() + "<!-- corrected -->")
    assert "--force" in notula_command("graph", "link", "good.xml", "-o", "out").stderr
    assert "would replace an input" in notula_command("graph", "link", "out/good.xml", "-o", "out", "--force").stderr
    assert result.read_text() == corrected


def test_scores_count_direction_and_the_edges_of_missed_nodes():
    def nodes(*rows):
        return [Node(i, kind, (x, 0, x + 10, 10), None, targets) for i, (kind, x, targets) in enumerate(rows)]

    truth = nodes(("head", 0, [1, 2, 3]), ("stem", 20, []), ("beam", 40, []), ("dot", 60, []))
    found = nodes(("beam", 42, [2]), ("stem", 21, []), ("head", 1, [1, 3]), ("dot", 65, []), ("stem", 22, []))
    symbols, edges = MatchCounts(), MatchCounts()
    count_edges(edges, truth, found, match_nodes(symbols, truth, found, 0.5))
    assert [symbols.table()["total"][name] for name in ("right", "false", "missed")] == [3, 2, 1]
    assert edges.table()["total"] == {
        "precision": 33.33,
        "recall": 33.33,
        "f1": 33.33,
        "right": 1,
        "false": 2,
        "missed": 2,
    }


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "data").mkdir()
    for seed in range(3):
        made_up_page(seed, bars=2)[0].write(tmp_path / f"data/p{seed}.xml")
    (tmp_path / "test.txt").write_text("\ufeffP2.xml\r\n\r\n", "utf-8")
    return tmp_path / "data"


def test_a_linker_is_trained_resumed_and_scored(notula_command, tmp_path, corpus):
    pytest.importorskip("torch")
    for more in (["--steps", 60], ["--steps", 2, "--start", "own.onnx"]):
        run = notula_command("graph", "train", "data", "-o", "own.onnx", "--test", "test.txt", *more)
        assert run.returncode == 0 and "2 pages to train on, 1 kept" in run.stderr, run.stderr
    card = Linker(tmp_path / "own.onnx").card
    assert card["recipe"]["steps"] >= 62 and card["licence"] != "CC-BY-NC-SA-4.0"
    run = notula_command(
        "graph", "evaluate", "data", "--model", "own.onnx", "--test", "test.txt", "--json", "--pictures", "seen"
    )
    table = json.loads(run.stdout)["edges"]
    assert (
        table["total"]["f1"] > 90
        and table["noteheadFull > beam"]["right"] + table["noteheadFull > beam"]["missed"] == 8
    )
    assert [path.name for path in (tmp_path / "seen").iterdir()] == ["p2.edges.png"]


def test_the_shipped_linker_on_the_writer_independent_pages(notula_command, shared, tmp_path):
    with tarfile.open(shared / "data/handwritten/muscima-pp.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    total = json.loads(notula_command("graph", "evaluate", "muscima-pp", "--json").stdout)["edges"]["total"]
    assert total["f1"] >= 97.5
