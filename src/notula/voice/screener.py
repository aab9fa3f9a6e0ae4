"""A trained screener, and the scores that it gives."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from notula.errors import InputError
from notula.voice import audio
from notula.voice.measurement import Measurement, measure, rates_for
from notula.voice.model_file import read_model, write_model
from notula.voice.panel import Panel
from notula.voice.refusals import reason_against


@dataclass(frozen=True)
class Screener:
    classes: list[str]
    panels: dict[int, Panel]  # by screening rate
    fewest_frames: int
    recipe: dict[str, Any]  # how it was trained, for the record
    allowed_strangeness: float  # how far outside the panels' ranges a recording may lie

    def score(self, recording: audio.Sound | str | PathLike[str]) -> dict[str, float]:
        """The probability of each class. Raises `InputError` with the reason if no score could be trusted."""
        sound = recording if isinstance(recording, audio.Sound) else audio.read(recording)
        rate = next(rate for rate in rates_for(sound.source_rate) if rate in self.panels)
        return self.judge(sound, rate, measure(sound, rate, self.fewest_frames))

    def judge(self, sound: audio.Sound, rate: int, measurement: Measurement) -> dict[str, float]:
        """The same for a sound that was measured already, at one of the panels' rates."""
        panel = self.panels[rate]
        if reason := reason_against(panel, measurement, sound.clipped, self.allowed_strangeness):
            raise InputError(sound.name, reason)
        chances = np.exp(panel.log_probabilities([measurement])[0])
        return dict(zip(self.classes, chances.tolist(), strict=True))

    def save(self, path: str | PathLike[str]) -> None:
        write_model(Path(path), vars(self))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Screener":
        return cls(**read_model(Path(path)))
