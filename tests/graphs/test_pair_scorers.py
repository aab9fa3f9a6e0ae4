"""The thesis's two scorers, and its five folds."""

import csv
import json

import numpy as np
import pytest
from mung_pages import made_up_page

torch = pytest.importorskip("torch")

from notula.graphs.link.batches import LinkedPage, kernel_batches, mlp_batches  # noqa: E402
from notula.graphs.link.classes import Grammar  # noqa: E402
from notula.graphs.link.folds import split_fold  # noqa: E402
from notula.graphs.link.linker import Linker, page_shares  # noqa: E402
from notula.graphs.link.pairs import lay_out  # noqa: E402
from notula.graphs.link.training import ScorerDesign, train  # noqa: E402
from notula.training.export import restore  # noqa: E402
from notula.training.loop import RunSettings  # noqa: E402

PAGES = [made_up_page(seed, bars=2)[0] for seed in range(5)]
THREE_STEPS = RunSettings(steps=3, cores=1, bfloat16=False)


@pytest.mark.parametrize(
    ("features", "positions"), [("both", "relative"), ("class", "relative"), ("box", "relative"), ("both", "absolute")]
)
@pytest.mark.parametrize("scorer", ["mlp", "kernel"])
def test_a_scorer_exports_what_it_learnt(tmp_path, scorer, features, positions):
    design, path = ScorerDesign(scorer, features, positions), tmp_path / "model.onnx"
    train(PAGES, path, design, THREE_STEPS)
    linker = Linker(path)
    restore(model := design.network(linker.grammar), path)
    layout = lay_out(made_up_page(7)[0].nodes, linker.grammar)
    given = {"kinds": layout.kinds, "boxes": page_shares(layout), "sources": np.arange(5, 30)}
    expected = model(*map(torch.from_numpy, given.values())).detach().numpy()
    assert np.allclose(linker.session.run(None, given)[0], expected, atol=2e-3)


@pytest.mark.parametrize("scorer", ["mlp", "kernel"])
def test_relative_scores_stay_when_the_page_moves(scorer):
    torch.manual_seed(0)
    grammar = Grammar.learn(PAGES)
    layout = lay_out(PAGES[0].nodes, grammar)
    kinds, boxes, sources = torch.from_numpy(layout.kinds), torch.from_numpy(page_shares(layout)), torch.arange(9)
    changes = {}
    for positions in "relative", "absolute":
        model = ScorerDesign(scorer, "box", positions).network(grammar)
        changes[positions] = (model(kinds, boxes, sources) - model(kinds, boxes + 0.1, sources)).abs().max()
    assert changes["relative"] < 1e-3 < changes["absolute"]


@pytest.mark.parametrize("batches", [mlp_batches, kernel_batches])
def test_pairs_that_are_seldom_drawn_weigh_as_much_as_all_of_them(batches):
    page = LinkedPage(made_up_page(staves=4)[0], Grammar.learn(PAGES))
    drawn, shares = batches([page], np.random.default_rng(0)), []
    for batch in (next(drawn) for _ in range(60)):
        sources = len(set(batch["sources"].tolist()))
        shares.append(batch["weights"][batch["truth"] == 0].sum() / (sources * len(page.layout.kinds)))
    assert np.mean(shares) == pytest.approx(1, abs=0.1)


def test_every_page_is_tested_once_and_three_fifths_are_trained_on():
    folds = [split_fold(range(140), fold) for fold in range(1, 6)]
    assert sorted(page for _, test in folds for page in test) == list(range(140))
    assert all(len(set(training) - set(test)) == 84 for training, test in folds)


def test_the_command_cross_validates(notula_command, tmp_path):
    for number, page in enumerate(PAGES):
        page.write(tmp_path / f"{number}.xml")
    run = notula_command("graph", "cross-validate", ".", "--scorer", "mlp", "--steps", 120, "--fold", 2, "--cores", 1)
    assert run.returncode == 0, run.stderr
    [row] = csv.DictReader(run.stdout.splitlines())
    assert row["fold"] == "2" and float(row["f1"]) > 80 and float(row["f1_without_staff_objects"]) > 80


def test_training_goes_on_from_a_scorer_whose_card_does_not_name_its_positions(notula_command, tmp_path):
    import onnx

    train(PAGES, tmp_path / "old.onnx", ScorerDesign("mlp", "both", "absolute"), THREE_STEPS)
    model = onnx.load(tmp_path / "old.onnx")
    card = json.loads(model.metadata_props[0].value)
    del card["positions"]
    model.metadata_props[0].value = json.dumps(card)
    onnx.save(model, tmp_path / "old.onnx")
    PAGES[0].write(tmp_path / "page.xml")
    options = ["--scorer", "mlp", "--start", "old.onnx", "--steps", 1, "--cores", 1]
    run = notula_command("graph", "train", "page.xml", "-o", "new.onnx", *options)
    assert run.returncode == 0, run.stderr
    assert Linker(tmp_path / "new.onnx").card["positions"] == "absolute"
