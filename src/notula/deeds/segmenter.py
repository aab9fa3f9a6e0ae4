"""Where deeds start in a run of pages.

Two logistic models score how much each page begins like a deed and ends like one. A third joins these scores with the
rare words that neighbouring pages share, and a hidden Markov model decodes the result over the whole bundle.
The length of a page is no feature.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from notula.deeds.arrays import look_up, owners
from notula.deeds.corpus import Corpus
from notula.deeds.views import word_keys

PAGE_WORDS = 240  # of a made-up page, on average
REACHES = (4, 16, 64)  # in words, over which the weight of a word falls by e with its distance from the page's edge
VOCABULARY = 4000
FOLDS = 3
CUTS = 2
STRENGTH = 30.0
CLUES = 10

# A page is the first of its deed, or a later even or odd one: deeds tend to fill whole leaves.
STATES = 3
FIRST, EVEN, ODD = range(STATES)
_ALLOWED = np.array([[1, 1, 0], [1, 0, 1], [1, 1, 0]])


class Pages(NamedTuple):
    """Pages with words on them, as stretches of a corpus's spots."""

    bounds: np.ndarray
    opens: np.ndarray  # whether each is the first of its document
    simulated: bool


def real_pages(corpus: Corpus) -> Pages:
    bounds = np.unique(corpus.page_bounds)
    return Pages(bounds, np.isin(bounds[:-1], corpus.bounds), False)


def pages_of(corpus: Corpus, seed: int) -> Pages:
    """The real pages if the documents have page breaks, else pages cut at random."""
    pages = real_pages(corpus)
    if 10 * (~pages.opens).sum() >= pages.opens.sum():
        return pages
    chance = np.random.default_rng(seed)
    lengths = np.diff(corpus.running[corpus.bounds])
    return cut_pages(corpus, np.maximum(1, lengths / PAGE_WORDS + chance.random(len(corpus))).astype(int), chance)


def cut_pages(corpus: Corpus, counts: np.ndarray, chance: np.random.Generator) -> Pages:
    """Cut each document into so many pages. All of them, the last too, draw their share of it in the same way."""
    firsts = np.concatenate(([0], np.cumsum(counts)))
    document = owners(firsts)
    shares = np.concatenate(([0], np.cumsum(chance.uniform(0.5, 1.5, len(document)))))
    wanted = np.interp(shares[:-1], shares[firsts], corpus.running[corpus.bounds])
    # An index sorts each line's words by the alphabet. Deeds start where a line does, so the cuts must as well.
    lines = np.union1d(np.flatnonzero(np.diff(corpus.word) <= -1) + 1, corpus.bounds)
    cuts = lines[np.rint(np.interp(wanted, corpus.running[lines], np.arange(len(lines)))).astype(int)]
    bounds = np.union1d(cuts, corpus.bounds)
    return Pages(bounds, np.isin(bounds[:-1], corpus.bounds), True)


def _unit_rows(weights: np.ndarray, page: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """The square roots of summed weights, scaled so that each page has unit length."""
    totals = np.bincount(page, weights, shape[0])
    return sparse.csr_array(((weights / totals[page]).astype(np.float32), (page, column)), shape).sqrt()


def _edges(corpus: Corpus, bounds: np.ndarray, keys: np.ndarray) -> list[sparse.csr_array]:
    """The words of each page as seen from its start, and from its end."""
    column = look_up(keys, word_keys(corpus.words)).astype(np.int32)[corpus.word]
    known = np.flatnonzero(column >= 0)
    page, column, probability = owners(bounds)[known], column[known], corpus.probability[known]
    shape, edges = (len(bounds) - 1, len(keys)), corpus.running[bounds]
    whole = _unit_rows(probability, page, column, shape)
    sides = []
    for distance in corpus.running[known] - edges[page], edges[page + 1] - corpus.running[known + 1]:
        blocks = [whole]
        for reach in REACHES:
            near = np.flatnonzero(distance < 3 * reach)
            blocks.append(
                _unit_rows(probability[near] * np.exp(-distance[near] / reach), page[near], column[near], shape)
            )
        sides.append(sparse.hstack(blocks, format="csr"))
    return sides


def _likeness(corpus: Corpus, bounds: np.ndarray) -> np.ndarray:
    """How much the pages around each break share words that are rare in this bundle, such as the parties' names."""
    count, page = len(bounds) - 1, owners(bounds)
    shape = count, len(corpus.words)
    frequency = sparse.csr_array((corpus.probability, (page, corpus.word)), shape).minimum(1).sum(axis=0)
    rarity = np.log((count + 1) / (frequency + 0.5)).astype(np.float32)
    rows = _unit_rows(corpus.probability * rarity[corpus.word] ** 4, page, corpus.word, shape)
    near, far = (np.zeros(count) for _ in range(2))
    near[1:], far[2:] = (rows[1:] * rows[:-1]).sum(axis=1), (rows[2:] * rows[:-2]).sum(axis=1)
    found = np.sqrt(np.column_stack([near, far, _shifted(far, -1), _shifted(near, 1), _shifted(near, -1)]))
    return found / max(float(found[:, 0].mean()), 1e-6)  # the level differs between hands and recognisers


def _shifted(values: np.ndarray, step: int) -> np.ndarray:
    """The value of the page `step` before each, or of the nearest that exists."""
    return values[np.clip(np.arange(len(values)) - step, 0, len(values) - 1)]


def _clues(starts: np.ndarray, ends: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """What is known about the break before each page."""
    return np.column_stack([starts, _shifted(ends, 1), _shifted(starts, 1), ends, _shifted(ends, 2), likeness])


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


@dataclass(frozen=True)
class Segmenter:
    keys: np.ndarray  # of the words it knows, sorted
    sides: np.ndarray  # the models of a deed's start and end
    joiner: np.ndarray
    transitions: np.ndarray

    @classmethod
    def fit(cls, corpus: Corpus, seed: int = 0) -> "Segmenter":
        """Learn from whole deeds, set one after another as in a bundle."""
        counts = np.bincount(corpus.word, corpus.probability, len(corpus.words))
        common = np.argsort(-counts, kind="stable")[:VOCABULARY]
        keys = np.unique(word_keys(corpus.words.gather(common)))
        cuttings = [pages_of(corpus, seed)]
        if cuttings[0].simulated:
            cuttings += [pages_of(corpus, seed + number) for number in range(1, CUTS)]
        opens = np.concatenate([pages.opens for pages in cuttings])
        fold = np.concatenate([np.cumsum(pages.opens) % FOLDS for pages in cuttings])
        edges = zip(*(_edges(corpus, pages.bounds, keys) for pages in cuttings), strict=True)
        sides, held_scores = [], []
        for blocks, truth in zip(edges, (opens, np.roll(opens, -1)), strict=True):
            features = sparse.vstack(blocks, format="csr")
            models = [_logistic(features[fold != held], truth[fold != held], STRENGTH) for held in range(FOLDS)]
            sides.append(np.mean(models, axis=0))
            held_scores.append(np.choose(fold, [_score(features, model) for model in models]))
        likeness = np.vstack([_likeness(corpus, pages.bounds) for pages in cuttings])
        joiner = _logistic(_clues(*held_scores, likeness), opens, 1.0)
        number = np.arange(len(opens))
        into_deed = number - np.maximum.accumulate(number * opens)
        states = np.where(opens, FIRST, np.where(into_deed % 2, EVEN, ODD))
        moves = _ALLOWED * (1 + len(opens) / 200)  # leaves room for a lost page, or habits that training did not show
        np.add.at(moves, (states[:-1], states[1:]), 1)
        return cls(keys, np.array(sides), joiner, moves / moves.sum(axis=1, keepdims=True))

    def decode(self, corpus: Corpus, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each page, whether it opens a deed on the likeliest path, and the probability that it does."""
        from notula.hmm.recursions import forward_backward, viterbi  # Numba takes a while to load

        starts, ends = map(_score, _edges(corpus, bounds, self.keys), self.sides)
        emissions = np.zeros((len(starts), STATES))
        emissions[:, FIRST] = _score(_clues(starts, ends, _likeness(corpus, bounds)), self.joiner)
        with np.errstate(divide="ignore"):
            chain = np.log(np.eye(STATES)[FIRST]), np.log(self.transitions), emissions
        end = chain[1][:, FIRST]
        return viterbi(*chain, log_end=end).states == FIRST, forward_backward(*chain, log_end=end).states[:, FIRST]
