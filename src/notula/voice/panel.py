"""The parts of a screener that judge recordings at one sampling rate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from notula.hmm.batch import Batch
from notula.hmm.calibration import Calibration
from notula.hmm.model import HMM, log_likelihoods
from notula.voice.conditions import ConditionExperts
from notula.voice.measurement import Measurement
from notula.voice.regression import Regression


class Experts(NamedTuple):
    """An HMM for each class on the frames, and optionally a regression on the profile."""

    hmms: list[HMM]
    hmm_calibration: Calibration
    regression: Regression | None
    words: bool

    def scores(self, measurements: Sequence[Measurement]) -> np.ndarray:
        """(experts, recordings, classes)"""
        batch = Batch.of([m.sequence(self.words) for m in measurements], self.hmms[0].centre)
        per_frame = log_likelihoods(self.hmms, batch) / batch.lengths[:, None]
        scores = [self.hmm_calibration.log_probabilities(per_frame[None])]
        if self.regression:
            scores.append(self.regression.scores(np.array([m.profile for m in measurements])))
        return np.array(scores)


class Panel(NamedTuple):
    experts: Experts
    fusion: Calibration  # the say that each expert has
    conditions: ConditionExperts | None  # they take over from the experts as a recording gets worse
    ranges: np.ndarray | None  # (values, 2): between which nearly all of the training profiles lie

    def log_probabilities(self, measurements: Sequence[Measurement]) -> np.ndarray:
        if_clean = self.fusion.log_probabilities(self.experts.scores(measurements))
        if not self.conditions:
            return if_clean
        return self.conditions.log_probabilities(np.array([m.profile for m in measurements]), if_clean)
