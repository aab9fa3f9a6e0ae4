import json

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from notula.deeds import classifier, corpus
from notula.deeds.classifier import stratified_folds
from notula.deeds.evaluation import Experiment, wilson_interval
from notula.deeds.labels import Labelled, read_labels
from notula.deeds.linear import RIDGE, fit_linear
from notula.deeds.model import train
from notula.deeds.model_file import load_model, save_model
from notula.deeds.settings import Method, Optimiser, Perceptron, Settings
from notula.errors import InputError, UsageError

KINDS = ["poder", "venta", "testamento"]


@pytest.fixture
def fresh(notary, tmp_path):
    return [notary.deed(tmp_path / f"{number}.idx", kind) for number, kind in enumerate(KINDS)]


def test_new_deeds_get_their_type_and_the_words_that_decided_it(model, fresh):
    verdicts = model.classify(fresh)
    assert [(verdict.label, verdict.reason) for verdict in verdicts] == [(kind, "") for kind in KINDS]
    assert set(verdicts[1].words[:3]) <= {
        "VENDO",
        "CASA",
        "LINDEROS",
        "PRECIO",
        "COMPRADOR",
        "POSESION",
        "HEREDAD",
        "SANEAMIENTO",
    }


def test_a_verdict_does_not_depend_on_the_other_documents(model, fresh):
    for together, document in zip(model.classify(fresh), fresh, strict=True):
        (alone,) = model.classify([document])
        assert (alone.label, alone.confidence) == (together.label, pytest.approx(together.confidence, abs=1e-5))


def test_empty_strange_and_mixed_documents_are_marked(model, notary, tmp_path):
    documents = [
        notary.write(tmp_path / "empty.idx", []),
        notary.write(tmp_path / "foreign.idx", ["xyzzy", "qwerty"]),
        notary.write(tmp_path / "scrap.idx", ["vendo"]),
        notary.deed(tmp_path / "new.idx", "fletamento"),
        notary.write(tmp_path / "mixed.idx", notary.pages("poder", 1)[0] + notary.pages("venta", 1)[0]),
    ]
    verdicts = model.classify(documents)
    assert [verdict[:3] for verdict in verdicts[:2]] == [("", 0, "empty"), ("", 0, "unfamiliar")]
    assert [verdict.reason for verdict in verdicts[2:4]] == ["unfamiliar"] * 2
    assert verdicts[4].reason
    assert model.classify(documents[:1]) == [verdicts[0]._replace(priority=1)]


def test_the_linear_fit_is_weighted_ridge_regression():
    chance = np.random.default_rng(0)
    features, targets = chance.random((60, 8), np.float32), np.eye(3, dtype=np.float32)[chance.integers(0, 3, 60)]
    sizes = targets.sum(axis=0)
    weighed = features.T * (targets @ (sizes.mean() / sizes))
    expected = np.linalg.solve(weighed @ features + RIDGE * np.eye(8), weighed @ targets)
    ((weights, _),) = fit_linear((features[:20], targets[:20]), [(features[20:], targets[20:])], sizes)
    assert weights == pytest.approx(expected, abs=2e-3)


def test_deeds_beyond_the_sample_stream_past(labels, fresh, monkeypatch):
    monkeypatch.setattr(classifier, "SAMPLE", 12)
    monkeypatch.setattr(corpus, "BATCH_DOCUMENTS", 10)
    seen = []
    model = train(read_labels(labels), progress=lambda done, total: seen.append(done))
    assert seen == [10, 20, 30, 33]
    assert [verdict.label for verdict in model.classify(fresh)] == KINDS
    assert Experiment(read_labels(labels), folds=2, repeats=1).run().error()["error"] == 0


@pytest.mark.parametrize(("method", "optimiser"), list(zip(list(Method)[1:], Optimiser, strict=True)))
def test_the_perceptrons_learn_and_survive_saving(labels, fresh, tmp_path, method, optimiser):
    pytest.importorskip("torch")
    model = train(read_labels(labels), Settings(method, 32, perceptron=Perceptron(32, optimiser, epochs=15)))
    assert len(model.classifier.layers) == int(method[-1]) + 1
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").classify(fresh) == model.classify(fresh)
    assert [verdict.label for verdict in model.classify(fresh)] == KINDS


def test_batch_normalisation_is_folded_exactly():
    torch = pytest.importorskip("torch")
    from notula.deeds.mlp import as_layers, build_network

    torch.manual_seed(0)
    network, inputs = build_network(5, 3, Settings(Method.MLP2)), torch.rand(20, 5)
    network(inputs * 3)
    *hidden, last = as_layers(network)
    found = inputs.numpy()
    for weights, biases in hidden:
        found = np.maximum(found @ weights + biases, 0)
    assert found @ last[0] + last[1] == pytest.approx(network.eval()(inputs).detach().numpy(), abs=1e-5)


def test_damaged_and_foreign_models_are_refused(model_file, tmp_path):
    arrays, path = load_file(model_file), tmp_path / "model"
    with safe_open(model_file, "numpy") as file:
        metadata = file.metadata()
    newer = {key: json.dumps(json.loads(text) | {"version": 99}) for key, text in metadata.items()}
    for write, cause in (
        (lambda: path.write_bytes(model_file.read_bytes()[:-9]), "damaged"),
        (lambda: save_file(arrays, path), "not a Notula deeds model"),
        (lambda: save_file(arrays | {"0.biases": np.zeros(9)}, path, metadata), "damaged"),
        (lambda: save_file(arrays, path, newer), "version 99"),
    ):
        write()
        with pytest.raises(InputError, match=cause):
            load_model(path)


def test_empty_deeds_are_left_out_and_classes_of_one_are_learnt_with_a_note(labels, notary, tmp_path):
    deeds, notes = read_labels(labels), []
    more = [notary.deed(tmp_path / "a.idx", "fletamento"), notary.write(tmp_path / "b.idx", [])]
    deeds = Labelled(labels, deeds.documents + more, np.append(deeds.labels, ["fletamento"] * 2))
    assert train(deeds, note=notes.append).classifier.classes == sorted([*KINDS, "fletamento"])
    assert "b.idx: no words" in notes[0]
    assert "only one example of fletamento" in notes[1]
    with pytest.raises(InputError, match=r"only one example of .*at least two classes"):
        train(deeds.rows(np.array([0, -2])))


def test_two_deeds_of_a_few_words_for_each_class_are_enough(tmp_path):
    texts = ["vendo la casa", "vendo una casa", "doy poder cumplido", "poder cumplido a Juan", "otra casa vendo"]
    documents = [tmp_path / f"{number}.txt" for number in range(5)]
    for document, text in zip(documents, texts, strict=True):
        document.write_text(text)
    model = train(Labelled(tmp_path, documents[:4], np.array(list("vvpp"))))
    assert model.classify(documents[4:])[0].label == "v"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("0.idx,a\n./0.idx,b", "another label on line 2"), ("0.idx,Poder.\n1.idx,poder", "one spelling")],
)
def test_labels_that_contradict_each_other_are_refused(fresh, tmp_path, rows, cause):
    (tmp_path / "labels.csv").write_text(f"file,label\n{rows}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_labels(tmp_path / "labels.csv")


@pytest.mark.parametrize("bad", [{"words": 0}, {"prune": 1}, {"method": "svm"}, {"perceptron": Perceptron(batch=1)}])
def test_senseless_settings_are_refused(bad):
    with pytest.raises(UsageError):
        Settings(**bad)


def test_folds_hold_out_each_deed_once_and_never_a_whole_class():
    for seed in range(30):
        chance = np.random.default_rng(seed)
        labels = chance.permutation(np.repeat(np.arange(4), chance.integers(2, 9, 4)))
        folds = list(stratified_folds(labels, chance.integers(2, 12), seed))
        assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(labels)))
        assert all(len(set(labels[inside])) == 4 and not set(inside) & set(held) for inside, held in folds)


def test_shuffled_labels_are_not_learnt(labels):
    """If held-out deeds helped to choose the words, the error would fall far below chance."""
    deeds = read_labels(labels)
    shuffled = Labelled(labels, deeds.documents, np.random.default_rng(0).permutation(deeds.labels))
    result = Experiment(shuffled, settings=Settings(words=16), repeats=1).run().summary()
    assert result["error"] > 0.5
    assert result["marked_for_review"] > 0.9
    assert np.sum(result["confusion"]) == 45


def test_testing_on_training_deeds_is_refused(labels):
    with pytest.raises(InputError, match="among the training deeds"):
        Experiment(read_labels(labels), read_labels(labels))


def test_the_interval_is_wilsons():
    assert wilson_interval(0.1, 100) == pytest.approx((0.0552, 0.1744), abs=1e-4)


def test_cadiz_error_and_calibration(cadiz):
    result = Experiment(cadiz(in_12_classes="1"), repeats=1).run().summary()
    assert result["error"] < 0.06
    assert result["error_unmarked"] < 0.02
    assert result["calibration_error"] < 0.04
