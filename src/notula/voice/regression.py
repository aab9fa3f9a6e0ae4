"""Logistic regression on profiles, as far as scoring needs it. `training` fits it."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

QUANTILES = np.linspace(0.01, 0.99, 25)


class Regression(NamedTuple):
    quantiles: np.ndarray  # (values, QUANTILES) of the training profiles
    weights: np.ndarray  # (terms, classes)
    offsets: np.ndarray

    def scores(self, profiles: np.ndarray) -> np.ndarray:
        return terms(profiles, self.quantiles) @ self.weights + self.offsets


def quantiles_of(profiles: np.ndarray) -> np.ndarray:
    """(values, QUANTILES). A missing value counts as its column's median."""
    missing = np.isnan(profiles)
    medians = np.nanmedian(np.where(missing.all(0), 0, profiles), axis=0)
    return np.quantile(np.where(missing, medians, profiles), QUANTILES, axis=0).T


def terms(profiles: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Each value as a normal score, so that no wild one decides alone; a missing one counts as average.

    Each also enters with the sign of the register, because what is normal differs between low and high voices.
    """
    known = profiles[:, : len(quantiles)]  # values are only ever added at the end, and an older model ignores them
    ranks = np.column_stack([np.interp(*pair, QUANTILES) for pair in zip(known.T, quantiles, strict=True)])
    scores = np.nan_to_num(ndtri(ranks))
    return np.hstack([scores, 0.4 * np.tanh(profiles[:, :1] / 2) * scores])
