"""A screener that the first release trained on synthetic vowels, and the scores that it gave then."""

import csv
import json
from pathlib import Path

import pytest

from notula.voice.screener import Screener

STORED = Path(__file__).parent / "v1" / "voice"
SCORES = list(csv.DictReader((STORED / "scores.csv").read_text().splitlines()))


def test_the_model_opens_whole():
    stored = json.loads((STORED / "screener.json").read_text())
    screener = Screener.load(STORED / "screener.json")
    assert screener.classes == stored["classes"]
    assert screener.recipe == stored["recipe"]
    assert screener.fewest_frames == stored["fewest_frames"]
    assert sorted(screener.panels) == [8000, 16_000]
    for rate, panel in screener.panels.items():
        part = stored["panels"][str(rate)]
        assert [hmm.as_lists() for hmm in panel.experts.hmms] == part["hmms"]
        assert panel.experts.regression.weights.tolist() == part["regression"]["weights"]


@pytest.mark.parametrize("row", SCORES, ids=lambda row: row["file"])
def test_the_model_gives_the_scores_that_it_gave(row):
    chances = Screener.load(STORED / "screener.json").score(STORED / row["file"])
    assert chances == pytest.approx({name: float(row[f"p_{name}"]) for name in chances}, abs=0.002)


def test_the_model_can_be_saved_again(tmp_path):
    screener = Screener.load(STORED / "screener.json")
    screener.save(tmp_path / "again.json")
    recording = STORED / "between.flac"
    assert Screener.load(tmp_path / "again.json").score(recording) == screener.score(recording)
