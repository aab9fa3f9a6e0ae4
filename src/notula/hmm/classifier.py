"""One hidden Markov model for each class, trained together, as a scikit-learn classifier."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from notula.errors import UsageError
from notula.hmm.batch import Batch, checked_weights
from notula.hmm.baum_welch import baum_welch
from notula.hmm.calibration import calibrate
from notula.hmm.criteria import CRITERIA, OBJECTIVES
from notula.hmm.descent import descend
from notula.hmm.model import HMM, log_likelihoods
from notula.hmm.selection import follows_a_course, hold_out, usual_shape
from notula.hmm.sequences import as_sequences, for_model, is_table
from notula.hmm.start import initial, least_variances
from notula.hmm.threads import one_thread

_PATIENCE = 8
_WORTHWHILE = 1e-3  # the least fall in held-out cross-entropy that counts


class Step(NamedTuple):
    """The class scores after a step of the descent, each of shape (sequences, classes)."""

    training: np.ndarray
    held_out: np.ndarray


class _Part(NamedTuple):
    batch: Batch
    truth: np.ndarray
    weights: np.ndarray

    def select(self, chosen: np.ndarray) -> "_Part":
        return _Part(self.batch.select(chosen), self.truth[chosen], self.weights[chosen])


class HMMClassifier(ClassifierMixin, BaseEstimator):
    """Classifies sequences, given as a list of (frames, features) arrays. docs/hmm.md describes the settings."""

    def __init__(
        self,
        n_states: int | None = None,
        n_mixtures: int | None = None,
        *,
        topology: str = "auto",
        criterion: str = "mmi",
        algorithm: str = "forward",
        per_frame: bool = True,
        max_iter: int = 20,
        tol: float = 1e-2,
        variance_floor: float | None = None,
        max_steps: int = 30,
        learning_rate: float = 0.2,
        sharpness: float = 1.0,
        validation_fraction: float = 0.2,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_states = n_states
        self.n_mixtures = n_mixtures
        self.topology = topology
        self.criterion = criterion
        self.algorithm = algorithm
        self.per_frame = per_frame
        self.max_iter = max_iter
        self.tol = tol
        self.variance_floor = variance_floor
        self.max_steps = max_steps
        self.learning_rate = learning_rate
        self.sharpness = sharpness
        self.validation_fraction = validation_fraction
        self.random_state = random_state

    @one_thread()
    def fit(
        self,
        X: Iterable[ArrayLike],
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        lengths: ArrayLike | None = None,
    ) -> Self:
        """Train. Sequences of one group, such as a speaker, are held out together."""
        self._check_settings()
        a_label_for_each_row = is_table(X) and np.asarray(X).shape[:1] == np.shape(y)[:1]
        sequences = as_sequences(X, lengths, rows_fit=a_label_for_each_row)
        data, groups = self._training_data(sequences, y, sample_weight, groups)
        rng = check_random_state(self.random_state)
        asked = least_variances(data.batch, self.variance_floor)
        held = hold_out(data.truth, groups, self.validation_fraction, rng)
        # With too few sequences to spare any, the training scores have to stand in for held-out ones.
        kept, spare = (data.select(~held), data.select(held)) if held.any() else (data, data)
        self.topology_, shape = self._architecture(data)
        models, floor = self._likeliest(kept, shape, asked, rng)

        self.history_: list[Step] = []
        self.history_classes_ = Step(self.classes_[kept.truth], self.classes_[spare.truth])
        least = np.inf
        for number, (stepped, scores) in enumerate(self._descent(models, kept, floor, self.max_steps)):
            self.history_.append(Step(scores, self._scores(stepped, spare.batch) if held.any() else scores))
            calibration, loss = calibrate(self.history_[-1].held_out[None], spare.truth, spare.weights)
            if loss < least - _WORTHWHILE:
                least, self.n_steps_, self.models_, self.calibration_ = loss, number, list(stepped), calibration
            elif number - self.n_steps_ >= _PATIENCE:
                break

        if held.any():
            # A fresh start, since no Gaussian of the old one sits on the speakers that were held out.
            models, floor = self._likeliest(data, shape, asked, rng)
            for stepped, scores in self._descent(models, data, floor, self.n_steps_):
                self.models_, final = list(stepped), scores
            # Three of the objectives ignore a shift of a class's scores, so the offsets belong to these very models.
            self.calibration_ = calibrate(final[None], data.truth, data.weights, self.calibration_.slopes)[0]
        return self

    def log_likelihoods(self, X: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> np.ndarray:
        """(sequences, classes): what each class's model gives each whole sequence."""
        batch = self._batch(X, lengths)
        return log_likelihoods(self.models_, batch, best_path=self.algorithm == "viterbi")

    def predict_log_proba(self, X: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> np.ndarray:
        batch = self._batch(X, lengths)
        return self.calibration_.log_probabilities(self._scores(self.models_, batch)[None])

    def predict_proba(self, X: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> np.ndarray:
        return np.exp(self.predict_log_proba(X, lengths))

    def decision_function(self, X: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> np.ndarray:
        """With two classes the log odds of the second; with more, the log probability of each."""
        logs = self.predict_log_proba(X, lengths)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    def predict(self, X: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> np.ndarray:
        best = self.predict_log_proba(X, lengths).argmax(1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _check_settings(self) -> None:
        for name, choices in ("criterion", CRITERIA), ("algorithm", ("forward", "viterbi")):
            if getattr(self, name) not in choices:
                raise UsageError(f"the {name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if not all(isinstance(count, Integral) and count >= 0 for count in (self.max_iter, self.max_steps)):
            raise UsageError("max_iter and max_steps must be whole numbers, and not negative")
        if not (0 < self.learning_rate < np.inf and 0 < self.sharpness < np.inf):
            raise UsageError("learning_rate and sharpness must be above zero")
        if not 0 <= self.validation_fraction < 1:
            raise UsageError("validation_fraction must be at least 0 and under 1")

    def _training_data(
        self, X: Iterable[ArrayLike], y: ArrayLike, sample_weight: ArrayLike | None, groups: ArrayLike | None
    ) -> tuple[_Part, np.ndarray]:
        """Without the sequences of weight zero."""
        batch, labels = Batch.of(X), np.asarray(y)
        owners = np.arange(len(batch.lengths)) if groups is None else np.asarray(groups)
        if not labels.shape == owners.shape == batch.lengths.shape:
            raise UsageError(f"{len(batch.lengths)} sequences need as many labels, and as many groups if any")
        check_classification_targets(labels)
        weights = checked_weights(sample_weight, len(labels))
        used = weights > 0
        self.classes_, truth = np.unique(labels[used], return_inverse=True)
        if len(self.classes_) < 2:
            raise UsageError("training needs at least two classes, and there is one class")
        self.n_features_in_ = len(batch.centre)
        return _Part(batch.select(used), truth, weights[used]), owners[used]

    def _architecture(self, data: _Part) -> tuple[str, tuple[int, int]]:
        topology = self.topology
        if topology == "auto":
            topology = "left-to-right" if follows_a_course(data.batch, data.truth) else "ergodic"
        states, mixtures = usual_shape(topology, data.batch, len(self.classes_))
        return topology, (
            states if self.n_states is None else self.n_states,
            mixtures if self.n_mixtures is None else self.n_mixtures,
        )

    def _likeliest(
        self, data: _Part, shape: tuple[int, int], asked: np.ndarray | None, rng: np.random.RandomState
    ) -> tuple[list[HMM], np.ndarray]:
        """Each class's model by Baum-Welch, and the floor that they share: the one asked for, or the lowest."""
        starts, floors, spread = [], [], data.batch.variances()
        for label in range(len(self.classes_)):
            batch, _, weights = data.select(data.truth == label)
            model, floor = initial(batch, weights, asked, shape, self.topology_, rng, spread=spread)
            starts.append((model, batch, weights))
            floors.append(floor)
        floor = np.min(floors, axis=0)
        return [baum_welch(*start, floor, self.max_iter, self.tol) for start in starts], floor

    def _descent(
        self, models: Sequence[HMM], data: _Part, floor: np.ndarray, steps: int
    ) -> Iterator[tuple[Sequence[HMM], np.ndarray]]:
        """The models and their scores on the data, before the first step and after each."""
        if self.criterion == "mle" or not steps:
            yield models, self._scores(models, data.batch)
            return
        factors = self._factors(data.batch)
        path = descend(
            models,
            *data,
            objective=OBJECTIVES[self.criterion],
            factors=self.sharpness * factors,
            floor=floor,
            step=self.learning_rate,
            best_path=self.algorithm == "viterbi",
        )
        for stepped, totals in islice(path, steps + 1):
            yield stepped, totals * factors[:, None]

    def _batch(self, X: Iterable[ArrayLike], lengths: ArrayLike | None) -> Batch:
        check_is_fitted(self, "models_")
        return Batch.of(for_model(X, lengths, self.n_features_in_), self.models_[0].centre)

    def _factors(self, batch: Batch) -> np.ndarray:
        return 1 / batch.lengths if self.per_frame else np.ones(len(batch.lengths))

    def _scores(self, models: Sequence[HMM], batch: Batch) -> np.ndarray:
        return log_likelihoods(models, batch, best_path=self.algorithm == "viterbi") * self._factors(batch)[:, None]
