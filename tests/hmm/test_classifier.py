import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from notula.hmm import HMMClassifier
from notula.hmm.criteria import CRITERIA, OBJECTIVES
from notula.hmm.selection import hold_out

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def shifted(seed, count=60, classes=2, gap=1.0):
    rng, truth = np.random.default_rng(seed), np.arange(count) % classes
    return [rng.normal(size=(rng.integers(8, 20), 3)) + gap * label for label in truth], truth


@pytest.mark.parametrize("criterion", CRITERIA)
def test_every_criterion_learns_three_named_classes(criterion):
    names = np.array(["low", "middle", "high"])
    (sequences, truth), (others, other_truth) = shifted(0, classes=3), shifted(1, classes=3)
    classifier = HMMClassifier(criterion=criterion).fit(sequences, names[truth])
    assert classifier.score(others, names[other_truth]) > 0.9
    assert np.allclose(classifier.predict_proba(others).sum(1), 1)


@pytest.mark.parametrize("algorithm", ["forward", "viterbi"])
@pytest.mark.parametrize("criterion", OBJECTIVES)
def test_descent_climbs_its_objective(criterion, algorithm):
    sequences, truth = shifted(0, gap=0.2)
    classifier = HMMClassifier(criterion=criterion, algorithm=algorithm, max_steps=5, validation_fraction=0)
    history = classifier.fit(sequences, truth).history_
    first, last = (OBJECTIVES[criterion](history[n].training, truth, np.ones(60))[0] for n in (0, -1))
    assert last > first


@pytest.mark.parametrize("criterion", ["mmi", "mce"])
def test_discriminative_training_beats_likelihood_when_the_model_is_wrong(criterion):
    def draw(seed):
        """Only the difference of two features tells the classes apart, which diagonal Gaussians do not see."""
        rng, truth = np.random.default_rng(seed), np.arange(300) % 2
        return [rng.normal(0, 0.1, (5, 2)) + rng.normal() + [label, 0] for label in truth], truth

    settings = {"n_states": 1, "n_mixtures": 1, "topology": "ergodic"}
    plain, trained = (HMMClassifier(criterion=name, **settings).fit(*draw(0)) for name in ("mle", criterion))
    assert trained.score(*draw(1)) > plain.score(*draw(1)) + 0.15


def test_the_unbounded_objective_is_stopped():
    classifier = HMMClassifier(criterion="mdm", max_steps=10_000).fit(*shifted(0, gap=0.3))
    assert classifier.n_steps_ < len(classifier.history_) < 100


def test_the_topology_follows_the_data():
    sequences, truth = shifted(0, gap=0)
    ramps = [s + np.linspace(-2, 2, len(s))[:, None] * (-1) ** n for n, s in enumerate(sequences)]
    ordered = HMMClassifier(criterion="mle").fit(ramps, truth)
    assert ordered.topology_ == "left-to-right"
    assert (ordered.predict([ramp[::-1] for ramp in ramps]) == 1 - truth).all()
    assert HMMClassifier(criterion="mle").fit(*shifted(0)).topology_ == "ergodic"


@pytest.mark.parametrize("seed", range(24))
def test_degenerate_data_never_ends_in_nan(seed):
    rng = np.random.default_rng(seed)
    count, scale, offset = rng.integers(2, 12), 10.0 ** rng.integers(-20, 20), rng.choice([0, 1e9])
    varied = rng.random(4) < 0.5  # the other features are constant
    sequences = [offset + scale * varied * rng.integers(0, 3, (rng.choice([1, 1, 2, 40]), 4)) for _ in range(count)]
    classifier = HMMClassifier(
        *rng.integers(1, 7, 2),
        topology=["ergodic", "left-to-right"][seed // 6 % 2],
        criterion=CRITERIA[seed % 6],
        per_frame=seed < 12,
        learning_rate=rng.choice([0.2, 1000]),
    ).fit(sequences, np.arange(count) % 2)
    chances = classifier.predict_proba([*sequences, np.full((1, 4), 1e30)])
    assert np.isfinite(chances).all() and np.allclose(chances.sum(1), 1)


def test_trains_on_and_scores_very_long_sequences():
    rng = np.random.default_rng(0)
    sequences = [rng.normal(label, 1, 100_000) for label in (0, 1)]
    assert HMMClassifier(max_steps=1).fit(sequences, [0, 1]).predict(sequences).tolist() == [0, 1]


def test_units_do_not_matter():
    sequences, truth = shifted(0, gap=0.4)
    rescaled = [sequence * [1e-6, 1, 1e6] + [0, 1e6, 0] for sequence in sequences]
    plain, other = (HMMClassifier().fit(data, truth).predict_proba(data) for data in (sequences, rescaled))
    assert np.allclose(plain, other, atol=1e-3)


def test_a_weight_of_zero_leaves_a_sequence_out():
    sequences, truth = shifted(0, gap=0.4)
    weighted = HMMClassifier().fit([*sequences, np.full((9, 3), 50.0)], [*truth, 7], [3] * 60 + [0])
    plain = HMMClassifier().fit(sequences, truth)
    assert np.allclose(weighted.predict_proba(sequences), plain.predict_proba(sequences), atol=1e-3)


def test_works_in_a_pipeline_under_grid_search():
    pipeline = make_pipeline(FunctionTransformer(lambda data: [2 * s for s in data]), HMMClassifier(max_steps=2))
    grid = {"hmmclassifier__n_states": [1, 2], "hmmclassifier__criterion": ["mle", "mdm"]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise").fit(*shifted(0))
    assert search.best_score_ > 0.95
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(shifted(0)[0])


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_held_out_whole_and_by_class(seed):
    groups = np.random.default_rng(seed).integers(0, 50, 400)
    held = hold_out(groups % 2, groups, 0.2, np.random.RandomState(seed))
    assert not set(groups[held]) & set(groups[~held])
    assert np.bincount(np.unique(groups[held]) % 2).tolist() == [5, 5]


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({"criterion": "best"}, {}, "criterion"),
        ({"topology": "ring"}, {}, "topology"),
        ({"n_states": 0}, {}, "at least 1"),
        ({"n_states": 10**6}, {}, "at most"),
        ({}, {"y": [0, 0]}, "two classes"),
        ({}, {"y": [0]}, "labels"),
        ({}, {"X": [[[1.0]], [[np.nan]]]}, "sequence 1 holds NaN"),
        ({}, {"X": [[[1.0]], [[1.0, 2.0]]]}, "sequence 1 has 2 features"),
        ({}, {"X": [[[1.0]], []]}, "at least one frame"),
        ({}, {"sample_weight": [1, -1]}, "negative"),
    ],
)
def test_bad_requests_are_named(settings, change, message):
    with pytest.raises(ValueError, match=message):
        HMMClassifier(**settings).fit(**{"X": [[[1.0]], [[2.0]]], "y": [0, 1]} | change)


def test_scoring_does_not_import_scikit_learn():
    code = "import sys, notula.voice.screener; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
