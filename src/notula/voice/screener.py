"""A trained screener: its scores, and its file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from notula.errors import InputError
from notula.files import replacing
from notula.hmm.batch import Batch
from notula.hmm.calibration import Calibration
from notula.hmm.model import HMM, log_likelihoods
from notula.voice import audio
from notula.voice.features import NAMES
from notula.voice.measurement import FEWEST_FRAMES, SCREENING_RATES, Measurement, measure, rates_for
from notula.voice.quality import profile_size

FORMAT, VERSION = "notula voice screener", 1
MAX_BYTES = 256 * 2**20
QUANTILES = np.linspace(0.01, 0.99, 25)


class Regression(NamedTuple):
    """Logistic regression on profiles."""

    quantiles: np.ndarray  # (values, QUANTILES) of the training profiles
    weights: np.ndarray  # (terms, classes)
    offsets: np.ndarray

    def scores(self, profiles: np.ndarray) -> np.ndarray:
        return terms(profiles, self.quantiles) @ self.weights + self.offsets


def terms(profiles: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Each value as a normal score, so that no wild one decides alone; a missing one counts as average.

    Each also enters with the sign of the register, because what is normal differs between low and high voices.
    """
    ranks = np.column_stack([np.interp(*pair, QUANTILES) for pair in zip(profiles.T, quantiles, strict=True)])
    scores = np.nan_to_num(ndtri(ranks))
    return np.hstack([scores, 0.4 * np.tanh(profiles[:, :1] / 2) * scores])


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
    """The experts for one screening rate, and the say that each has."""

    experts: Experts
    fusion: Calibration

    def log_probabilities(self, measurements: Sequence[Measurement]) -> np.ndarray:
        return self.fusion.log_probabilities(self.experts.scores(measurements))


@dataclass(frozen=True)
class Screener:
    classes: list[str]
    panels: dict[int, Panel]  # by screening rate
    fewest_frames: int
    recipe: dict[str, Any]  # how it was trained, for the record

    def score(self, recording: audio.Sound | str | PathLike[str]) -> dict[str, float]:
        """The probability of each class. Raises `InputError` if the recording is unreadable, silent or too short."""
        sound = recording if isinstance(recording, audio.Sound) else audio.read(recording)
        rate = next(rate for rate in rates_for(sound.source_rate) if rate in self.panels)
        logs = self.panels[rate].log_probabilities([measure(sound, rate, self.fewest_frames)])[0]
        return dict(zip(self.classes, np.exp(logs).tolist(), strict=True))

    def save(self, path: str | PathLike[str]) -> None:
        panels = {
            rate: {
                "hmms": [hmm.as_lists() for hmm in experts.hmms],
                "hmm_calibration": experts.hmm_calibration._asdict(),
                "regression": experts.regression and experts.regression._asdict(),
                "words": experts.words,
                "fusion": fusion._asdict(),
            }
            for rate, (experts, fusion) in self.panels.items()
        }
        content = {"format": FORMAT, "version": VERSION, **vars(self), "panels": panels}
        with replacing(Path(path)) as file:
            file.write(json.dumps(content, default=np.ndarray.tolist, allow_nan=False).encode())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Screener":
        try:
            _expect(Path(path).stat().st_size <= MAX_BYTES)
            content = json.loads(Path(path).read_bytes())
            _expect(content["format"] == FORMAT)
            if content["version"] != VERSION:
                raise InputError(path, f"a model of format {content['version']}; this Notula reads format {VERSION}")
            classes = list(map(str, content["classes"]))
            panels = {int(rate): _panel(part, int(rate), len(classes)) for rate, part in content["panels"].items()}
            _expect(min(SCREENING_RATES) in panels and len(set(classes)) == len(classes))
            return cls(classes, panels, max(int(content["fewest_frames"]), FEWEST_FRAMES), content["recipe"])
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError(path, "damaged, or not a model made by notula voice train") from None


def _panel(part: dict[str, Any], rate: int, classes: int) -> Panel:
    hmms = [HMM(**lists) for lists in part["hmms"]]
    _expect([hmm.means.shape[2] for hmm in hmms] == [len(NAMES)] * classes)
    regression, size = None, profile_size(rate)
    if part["regression"]:
        regression = _record(Regression, part["regression"], [(size, len(QUANTILES)), (2 * size, classes), (classes,)])
    calibration = _record(Calibration, part["hmm_calibration"], [(1,), (classes,)])
    experts = Experts(hmms, calibration, regression, bool(part["words"]))
    return Panel(experts, _record(Calibration, part["fusion"], [(2 if regression else 1,), (classes,)]))


def _record(kind: Any, lists: dict[str, Any], shapes: list[tuple[int, ...]]) -> Any:
    arrays = [np.array(lists[name], float) for name in kind._fields]
    _expect([array.shape for array in arrays] == shapes and all(np.isfinite(array).all() for array in arrays))
    return kind(*arrays)


def _expect(condition: bool) -> None:
    if not condition:
        raise ValueError
