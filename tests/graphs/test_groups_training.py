import numpy as np
import pytest
from mung_pages import made_up_page

from notula.graphs.groups.batches import PADDING, batches
from notula.graphs.groups.design import Design, TrainingOptions
from notula.graphs.groups.drawn import drawn_group
from notula.graphs.groups.evaluation import outcomes
from notula.graphs.groups.extract import read_groups
from notula.graphs.groups.graph import END, MOST_NODES
from notula.graphs.groups.metrics import score
from notula.graphs.groups.prediction import SHIPPED, GroupReader
from notula.graphs.groups.sampling import fraction_of, training_mix

torch = pytest.importorskip("torch")

from notula.graphs.groups.experiments import cross_validate, paper_grid  # noqa: E402
from notula.graphs.groups.network import GroupNetwork  # noqa: E402
from notula.graphs.groups.training import export, losses, train  # noqa: E402
from notula.training.export import restore  # noqa: E402
from notula.training.loop import RunSettings  # noqa: E402


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    paths = [tmp_path_factory.getbasetemp() / "group pages" / f"page{seed}.xml" for seed in range(6)]
    paths[0].parent.mkdir()
    for seed, path in enumerate(paths):
        made_up_page(seed, staves=1, bars=2)[0].write(path)
    return paths


def one_batch(groups, augmentation="none", seed=0):
    evenly = training_mix(groups, TrainingOptions(supplement=False), seed)
    return next(batches(*evenly, Design(), augmentation, 4, np.random.default_rng(seed)))


@pytest.mark.parametrize("augmentation", ["handwriting", "paper", "none"])
def test_batches_hold_ink_and_whole_graphs(pages, augmentation):
    for seed in range(5):
        batch = one_batch(read_groups(pages[:2]), augmentation, seed)
        assert 0 <= batch["image"].min() <= batch["image"].max() <= 1
        assert all(0.02 < image.mean() < 0.5 for image in batch["image"])
        assert (batch["tokens"][:, 5] == END).all()
        assert (batch["edges"].sum((1, 2)) == 4).all()


def test_places_only_put_the_nodes_in_order(pages):
    groups, moved = read_groups(pages[:1]), read_groups(pages[:1])
    for group in moved:
        group.places = group.places**3 + 99
    first, second = one_batch(groups, "handwriting"), one_batch(moved, "handwriting")
    assert all(np.array_equal(first[key], second[key]) for key in first)


def test_a_made_up_group_is_a_sound_graph():
    rng = np.random.default_rng(0)
    for group in (drawn_group(rng) for _ in range(200)):
        nodes, edges = group.graph.nodes, group.graph.edges
        heads = [i for i, name in enumerate(nodes) if name.startswith("notehead")]
        assert sorted(a for a, b in edges if nodes[b] == "stem") == heads
        assert {b for _, b in edges} == set(range(len(nodes))) - set(heads)
        assert len(nodes) <= MOST_NODES
        assert group.image[[0, -1]].any(1).all()


def test_a_smaller_fraction_is_part_of_a_larger_one(pages):
    groups = read_groups(pages)
    quarter, half = ({group.name for group in fraction_of(groups, TrainingOptions(fraction=f))} for f in (0.25, 0.5))
    assert (len(quarter), len(half)) == (3, 6)
    assert quarter < half


def test_padding_changes_no_loss(pages):
    model, batch = GroupNetwork(Design()).eval(), one_batch(read_groups(pages[:1]))
    padded = batch | {
        "tokens": np.pad(batch["tokens"], ((0, 0), (0, 3)), constant_values=PADDING),
        "edges": np.pad(batch["edges"], ((0, 0), (0, 3), (0, 3))),
    }
    first, second = (losses(model, torch.utils.data.default_convert(b), penalty=1) for b in (batch, padded))
    assert set(first) == {"nodes", "counts", "edges", "penalty"}
    torch.testing.assert_close(first, second)


@pytest.mark.parametrize("design", [Design(), Design("paper"), Design("paper", False, "alphabetical", False)])
def test_an_exported_model_computes_the_same_and_can_be_restored(tmp_path, design):
    torch.manual_seed(0)
    export(GroupNetwork(design), tmp_path / "m.onnx", {"recipe": {"augmentation": "none"}})
    restore(model := GroupNetwork(design).eval(), tmp_path / "m.onnx")
    image = torch.rand(1, 1, *design.shape(2))
    exported = GroupReader(tmp_path / "m.onnx").session.run(None, {"image": image.numpy()})
    for theirs, ours in zip(exported, model(image), strict=True):
        np.testing.assert_allclose(theirs, ours.detach(), atol=1e-4)


def test_a_network_learns_a_graph_from_scratch(pages, tmp_path):
    groups = read_groups(pages[:2])
    train(
        groups,
        tmp_path / "m.onnx",
        Design(),
        TrainingOptions("none", supplement=False),
        RunSettings(rate=0.02, batch=2, steps=70, cores=1),
    )
    assert score(outcomes(GroupReader(tmp_path / "m.onnx"), groups)).edge_f1 > 0.7


def test_the_command_goes_on_from_the_shipped_model_and_leaves_out_held_pages(pages, tmp_path, notula_command):
    (tmp_path / "test.txt").write_text("page5\n")
    common = pages[0].parent, "--test", "test.txt"
    options = "--start", "shipped", "--fold", 1, "--steps", 2, "--batch", 8, "--cores", 1, "--device", "cpu"
    run = notula_command("graph", "train-groups", *common, *options, "-o", "my model.onnx")
    assert run.returncode == 0, run.stderr
    card = GroupReader(tmp_path / "my model.onnx").card
    assert [name for name in card["recipe"]["pages"] if name.startswith("page")] == [f"page{i}" for i in (1, 2, 3, 4)]
    assert card["licence"] == "CC-BY-NC-SA-4.0"
    run = notula_command("graph", "evaluate-groups", *common, "--model", "my model.onnx", "--fold", 2)
    assert "trained on 1 of these 1 pages" in run.stderr
    run = notula_command("graph", "evaluate-groups", *common)
    assert run.stdout.startswith("2 groups on 1 page\n")
    assert run.stdout.count("100.0") == 5


def test_each_fold_is_scored_on_pages_that_it_never_saw(pages, monkeypatch):
    learned = []

    def keep_shipped(groups, path, *_, report):
        learned.append({group.page for group in groups})
        path.write_bytes(SHIPPED.read_bytes())

    monkeypatch.setattr("notula.graphs.groups.experiments.train", keep_shipped)
    scores = list(cross_validate(pages[:5], Design(), TrainingOptions(), RunSettings(), print))
    assert [set(pages[:5]) - own for own in learned] == [{page} for page in pages[:5]]
    assert [fold.edge_f1 for fold in scores] == [1] * 5
    assert len(set(paper_grid(Design(), TrainingOptions()))) == 56
