"""The default classifier: least squares with a ridge, in one pass over any number of documents."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from scipy import linalg

Layer = tuple[np.ndarray, np.ndarray]  # weights (inputs, outputs) and biases
Batch = tuple[np.ndarray, np.ndarray]  # features, and targets with a 1 in the column of each row's class

RIDGE = 0.01
_JITTER = 1e-4  # above the rounding of the products, so that copies of one deed do no harm


def fit_linear(sample: Batch, rest: Iterable[Batch], sizes: np.ndarray) -> list[Layer]:
    """Weights are sought in the span of the sample's documents, which is exact when there are no others.

    Every class weighs the same in all. There is no bias, so a document with no known term scores 0 for every class.
    """
    basis, targets = sample
    likeness = basis @ basis.T
    factor = linalg.cholesky(likeness + _JITTER * np.eye(len(basis)), lower=True)
    scatter, moments = RIDGE * np.eye(len(basis)), np.zeros((len(basis), len(sizes)))
    for products, wanted in chain([(likeness, targets)], ((basis @ rows.T, wanted) for rows, wanted in rest)):
        root_weights = np.sqrt(wanted @ (sizes.mean() / np.maximum(sizes, 1)))
        coordinates = linalg.solve_triangular(factor, products, lower=True) * root_weights
        scatter += coordinates @ coordinates.T
        moments += coordinates @ (wanted * root_weights[:, None])
    mixture = linalg.solve_triangular(
        factor, linalg.cho_solve(linalg.cho_factor(scatter), moments), lower=True, trans="T"
    )
    return [(basis.T @ mixture.astype(np.float32), np.zeros(len(sizes), np.float32))]
