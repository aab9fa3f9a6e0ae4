"""Where deeds start in a run of pages.

Logistic models score how much the words after a page break look like a deed's start, and those before it like an end.
Another joins these scores with how well the text goes on across the break, and a hidden Markov model decodes the
result over the whole bundle.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from notula.deeds.clues import SHARING_REACHES, SIDES, Text, common_keys, in_chunks, sharing
from notula.deeds.corpus import Corpus
from notula.deeds.pages import pages_of

VOCABULARY = 1500
FOLDS = 3
MAX_CUTTINGS = 4
ENOUGH_PAGES = 7000
STRENGTH = 30.0
CERTAINTY = 100.0  # the log-likelihood ratio of a break that a person has checked, far above any clue's
CLUES = 3 * (len(SIDES) + 1 + len(SHARING_REACHES))

# A page is the first of its deed, or a later even or odd one: deeds tend to fill whole leaves.
STATES = 3
FIRST, EVEN, ODD = range(STATES)
_ALLOWED = np.array([[1, 1, 0], [1, 0, 1], [1, 1, 0]])


def _with_neighbours(clues: np.ndarray) -> np.ndarray:
    """Wide windows see a deed's edge from the next break too, so a break is compared with those beside it."""
    padded = np.pad(clues, ((1, 1), (0, 0)), mode="edge")
    return np.hstack([clues, padded[:-2], padded[2:]])


def _logistic(features: sparse.csr_array | np.ndarray, truth: np.ndarray, strength: float) -> np.ndarray:
    """Weights and then a bias. Both outcomes weigh the same, so that scores are log-likelihood ratios."""
    from scipy.optimize import minimize  # slow to import, and only training needs it

    sign = np.where(truth, 1.0, -1.0)
    weight = strength * len(truth) / 2 / np.maximum(np.where(truth, truth.sum(), (~truth).sum()), 1)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        margins = sign * _score(features, point.astype(np.float32))
        slopes = (-sign * weight * expit(-margins)).astype(np.float32)
        gradient = np.append(features.T @ slopes, slopes.sum()) + point
        return weight @ np.logaddexp(0, -margins) + point @ point / 2, gradient

    options = {"maxiter": 30, "maxcor": 5}
    return minimize(loss, np.zeros(features.shape[1] + 1), jac=True, method="L-BFGS-B", options=options).x.astype(
        np.float32
    )


def _score(features: sparse.csr_array | np.ndarray, weights: np.ndarray) -> np.ndarray:
    return features @ weights[:-1] + weights[-1]


def _transitions(opens: np.ndarray) -> np.ndarray:
    number = np.arange(len(opens))
    into_deed = number - np.maximum.accumulate(number * opens)
    states = np.where(opens, FIRST, np.where(into_deed % 2, EVEN, ODD))
    moves = _ALLOWED * (1 + len(opens) / 200)  # leaves room for a lost page, or habits that training did not show
    np.add.at(moves, (states[:-1], states[1:]), 1)
    return moves / moves.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Segmenter:
    keys: np.ndarray  # of the words it knows, sorted
    sides: list[np.ndarray]  # a model for each of SIDES
    flow: np.ndarray
    joiner: np.ndarray
    transitions: np.ndarray

    @classmethod
    def fit(cls, corpus: Corpus, seed: int = 0) -> "Segmenter":
        """Learn from whole deeds, set one after another as in a bundle."""
        cuttings = [pages_of(corpus, seed)]
        if cuttings[0].simulated:
            count = min(MAX_CUTTINGS, ENOUGH_PAGES // len(cuttings[0].opens))
            cuttings += [pages_of(corpus, seed + number) for number in range(1, count)]
        breaks = corpus.running[np.concatenate([pages.bounds[:-1] for pages in cuttings])]
        opens = np.concatenate([pages.opens for pages in cuttings])
        keys = common_keys(corpus, VOCABULARY)
        text, deeds = Text.known(corpus, keys), corpus.running[np.unique(corpus.bounds)]
        # The joiner must learn how far to trust each clue on new deeds, so a deed's clues come from the other folds.
        fold_after, fold_before = (np.searchsorted(deeds, breaks, side) % FOLDS for side in ("right", "left"))
        sides, columns = [], []
        for windows in SIDES:
            features, fold = text.side(breaks, windows), fold_before if windows[0][0] < 0 else fold_after
            models = [_logistic(features[fold != held], opens[fold != held], STRENGTH) for held in range(FOLDS)]
            sides.append(np.mean(models, axis=0))
            columns.append(np.choose(fold, [_score(features, model) for model in models]))
        table, *tables = text.flow_tables(deeds, FOLDS)
        columns.append(np.choose(fold_after, [text.flow(breaks, part) for part in tables]))
        clues = _with_neighbours(np.column_stack([*columns, sharing(corpus, breaks)]))
        centre, scale = clues.mean(axis=0), np.maximum(clues.std(axis=0), 0.1)
        standard = _logistic((clues - centre) / scale, opens, 1.0)
        joiner = np.append(standard[:-1] / scale, _score(-centre / scale, standard))
        return cls(keys, sides, table.astype(np.float16), joiner, _transitions(opens))

    def decode(
        self, corpus: Corpus, bounds: np.ndarray, known: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each page, whether it opens a deed on the likeliest path, and the probability that it does.

        `known` is 1 for a page that is known to open one, -1 for one that is known not to, and else 0.
        """
        from notula.hmm.recursions import forward_backward, viterbi  # Numba takes a while to load

        text, table, breaks = Text.known(corpus, self.keys), self.flow.astype(np.float32), corpus.running[bounds[:-1]]

        def learnt(some: np.ndarray) -> np.ndarray:
            scores = (_score(text.side(some, windows), model) for windows, model in zip(SIDES, self.sides, strict=True))
            return np.column_stack([*scores, text.flow(some, table)])

        clues = _with_neighbours(np.hstack([in_chunks(learnt, breaks), sharing(corpus, breaks)]))
        emissions = np.zeros((len(breaks), STATES))
        emissions[:, FIRST] = _score(clues, self.joiner)
        if known is not None:
            emissions[known != 0, FIRST] = CERTAINTY * known[known != 0]
        with np.errstate(divide="ignore"):
            chain = np.log(np.eye(STATES)[FIRST]), np.log(self.transitions), emissions
        end = chain[1][:, FIRST]
        return viterbi(*chain, log_end=end).states == FIRST, forward_backward(*chain, log_end=end).states[:, FIRST]
