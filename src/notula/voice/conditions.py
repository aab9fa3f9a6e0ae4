"""Scoring by the condition of a recording: one regression tells what befell it, and others judge the voice then."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp

from notula.voice.regression import terms


class Condition(StrEnum):
    """Models store these names."""

    CLEAN = "clean"  # like the training recordings themselves
    FAINT_NOISE = "faint noise"
    LOUD_NOISE = "loud noise"
    COMPRESSED = "compressed"
    HEAVILY_COMPRESSED = "heavily compressed"
    REVERBERANT = "reverberant"
    NARROW = "narrow"
    TOO_NOISY = "too noisy"


class ConditionExperts(NamedTuple):
    names: list[Condition]  # CLEAN first
    quantiles: np.ndarray  # (values, QUANTILES) of the training profiles and their copies
    gate_weights: np.ndarray  # (terms, conditions)
    gate_offsets: np.ndarray
    weights: np.ndarray  # (conditions after the first, terms, classes)
    offsets: np.ndarray  # (conditions after the first, classes)

    def chances(self, profile: np.ndarray) -> dict[Condition, float]:
        """The probability of each condition."""
        logs = self._gate(terms(profile[None], self.quantiles))[0]
        return dict(zip(self.names, np.exp(logs).tolist(), strict=True))

    def log_probabilities(self, profiles: np.ndarray, if_clean: np.ndarray) -> np.ndarray:
        """(recordings, classes): the answer for each condition, weighted by how likely the condition is."""
        values = terms(profiles, self.quantiles)
        otherwise = log_softmax(values @ self.weights + self.offsets[:, None], axis=2)
        return logsumexp(self._gate(values).T[..., None] + np.concatenate([if_clean[None], otherwise]), axis=0)

    def _gate(self, values: np.ndarray) -> np.ndarray:
        return log_softmax(values @ self.gate_weights + self.gate_offsets, axis=1)
