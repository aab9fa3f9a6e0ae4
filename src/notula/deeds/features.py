"""Choosing terms by information gain, and weighing them into one vector for each document."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from notula.deeds.settings import Method, Settings
from notula.deeds.views import Tallies, Tally
from notula.deeds.weights import idf, information_gain, tf_idf


class _Share(NamedTuple):
    terms: int  # in multiples of the vocabulary
    weight: float  # its part in the likeness of two documents


_SHARES = {"words": _Share(1, 0.2), "opening": _Share(1, 0.25), "grams": _Share(2, 0.2), "pairs": _Share(2, 0.35)}
_RAREST = 0.004  # the share of documents below which a term is not worth ranking
_CANDIDATES = 40_000


class Terms(NamedTuple):
    keys: np.ndarray  # sorted
    idf: np.ndarray
    least_norm: float  # a document with fewer known terms than this is not scaled up to look like a whole deed


def views_for(settings: Settings) -> list[str]:
    return list(_SHARES) if settings.method == Method.LINEAR else ["words"]


def candidates(tallies: Tallies, settings: Settings) -> Tallies:
    """Drops, without looking at labels, the millions of terms that are too rare to be chosen."""
    views = {}
    for name, view in tallies.views.items():
        frequency = view.presence.sum(axis=0)
        if settings.method == Method.LINEAR:
            common = np.flatnonzero(frequency > _RAREST * len(tallies.lengths))
            view = view.narrowed(common[_best(frequency[common], view.keys[common], _CANDIDATES)])
        views[name] = view
    return Tallies(views, tallies.lengths)


def _best(scores: np.ndarray, keys: np.ndarray, count: int) -> np.ndarray:
    """The columns with the highest scores, in the order of their keys, which also settle ties."""
    by_key = np.argsort(keys)
    return by_key[np.sort(np.argsort(-scores[by_key], kind="stable")[:count])]


@dataclass(frozen=True)
class Features:
    views: dict[str, Terms]
    plain: bool  # Tf-Idf as in the thesis, instead of damped counts scaled to unit length

    @classmethod
    def choose(cls, tallies: Tallies, targets: np.ndarray, settings: Settings) -> "Features":
        """`targets` has a row for each document, with a 1 in the column of its class."""
        plain = settings.method != Method.LINEAR
        views = {}
        for name, view in tallies.views.items():
            by_class = (view.presence.T @ targets).T
            frequency = by_class.sum(axis=0)
            seen = np.flatnonzero(frequency)
            gain = information_gain(by_class[:, seen], targets.sum(axis=0))
            columns = seen[_best(gain, view.keys[seen], settings.words * _SHARES[name].terms)]
            idfs = idf(frequency[columns], len(targets)) if plain else idf(frequency[columns] + 0.5, len(targets) + 1)
            norms = np.sqrt(view.counts[:, columns].log1p().power(2) @ idfs**2)
            views[name] = Terms(view.keys[columns], idfs.astype(np.float32), max(float(np.quantile(norms, 0.05)), 1e-6))
        return cls(views, plain)

    def columns(self) -> dict[str, slice]:
        ends = np.cumsum([len(terms.keys) for terms in self.views.values()])
        return {name: slice(end - len(self.views[name].keys), end) for name, end in zip(self.views, ends, strict=True)}

    def of(self, tallies: Tallies) -> np.ndarray:
        return np.hstack([self._weighed(name, tallies.views[name], tallies.lengths) for name in self.views])

    def _weighed(self, name: str, view: Tally, lengths: np.ndarray) -> np.ndarray:
        terms = self.views[name]
        counts = view.counts_of(terms.keys)
        if self.plain:
            return tf_idf(counts, lengths, terms.idf).astype(np.float32)
        weighed = np.log1p(counts) * terms.idf
        norms = np.maximum(np.linalg.norm(weighed, axis=1, keepdims=True), terms.least_norm)
        return weighed * (_SHARES[name].weight ** 0.5 / norms)
