"""Accuracy, agreement with other programs, and speed of the voice tools. docs/voice.md holds the results.

OMP_NUM_THREADS=1 python benchmarks/voice.py DATA [agreement] [speed] [vowels] [robustness] [digits]
"""

import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from voice_conditions import conditions

from notula import InputError
from notula.tables import read_table
from notula.voice import audio
from notula.voice.corpus import read_corpus
from notula.voice.evaluation import DEFAULT, evaluate, interval
from notula.voice.features import analyse
from notula.voice.measurement import measure
from notula.voice.refusals import strangeness_limit
from notula.voice.screener import Screener
from notula.voice.splits import read_splits
from notula.voice.training import Settings, fit_panel, with_copies

RATE = 16_000
VOWELS = Settings(words=False)


def agreement(data):
    """Rank correlations with AVCA-ByO on single frames, and with Praat on whole recordings.

    These programs define the measures a little differently. voice_praat.py compares those that should be equal.
    """
    praat = {row["file"]: row for row in read_table(data / "svd/praat_reference.csv", ["file"], ["gne"])}
    pairs = {}
    for row in read_table(data / "svd/avca_reference.csv", ["file", "start", "f0_hz", "hnr_db", "nne_db"]):
        frames = analyse(audio.read(row.path()))
        hnr, nne = frames.static[round(row.number("start") / audio.HOP), :2]
        found = {"hnr": (hnr, row.number("hnr_db")), "nne": (nne, row.number("nne_db"))}
        if row.number("f0_hz") > 150:
            found["nne above 150 Hz"] = found["nne"]
        found["gne"] = frames.static[frames.sounding, 2].mean(), praat[row["file"]].number("gne")
        for name, pair in found.items():
            if pair[1] is not None:
                pairs.setdefault(name, []).append(pair)
    for name, values in pairs.items():
        print(f"{name}: rank correlation {spearmanr(values).statistic:.3f} on {len(values)}")


def speed(data):
    """From the file to the 48 values of each frame, in processor time."""
    paths = sorted((data / "svd/audio").iterdir())
    analyse(audio.read(paths[0]))  # loads the compiled code
    for count in 30, 300:
        start = time.process_time()
        frames = sum(len(analyse(audio.read(path)).values) + 1 for path in paths[:count])
        print(f"{count} files: {frames * audio.HOP / audio.RATE / (time.process_time() - start):.0f} times real time")


@cache
def speakers(data):
    """The first recording of each speaker, and the matched speakers among them."""
    table = data / "svd/labels.csv"
    rows = {row["file"]: row for row in read_table(table, ["file"], ["first_of_speaker", "matched_pair"])}

    def marked(corpus, column):
        return corpus.select(rows[recording.row["file"]][column] not in ("", "0") for recording in corpus.recordings)

    firsts = with_copies(marked(read_corpus(table), "first_of_speaker"), VOWELS)
    return {"all": firsts, "matched": marked(firsts, "matched_pair")}


def vowels(data):
    for name, corpus in speakers(data).items():
        splits = read_splits(data / "svd/splits.csv", corpus)
        result = evaluate(corpus, splits, architectures=[], criteria=[]).systems[DEFAULT]
        logs = np.concatenate(result.scores)
        truth = np.concatenate([corpus.truth[test] for test in splits])
        print(
            f"{name}: AUC {result.auc:.3f} {interval(result.resampled).round(3)}, first split {result.aucs[0]:.3f},",
            f"calibration error {calibration_error(logs, truth):.3f}",
        )


def robustness(data):
    """Each split's screener on worse recordings of its test speakers. Shares are of the recordings with a score."""
    corpus = speakers(data)["all"]
    splits = read_splits(data / "svd/splits.csv", corpus)
    screeners = [screener_of(corpus.select(~test)) for test in splits]
    sounds = [audio.read(recording.path) for recording in corpus.recordings]
    print(f"{'':18}scored, AUC, and healthy and pathological voices called pathological: all splits | the first")
    for name, degrade in ({"clean": None} | conditions(data)).items():
        rng, chances = np.random.default_rng(2026), np.full((len(splits), len(sounds)), np.nan)
        for number, sound in enumerate(sounds):
            worse = degrade(sound.samples, rng) if degrade else sound
            testing = [split for split, test in enumerate(splits) if test[number]]
            chances[testing, number] = scores(worse, [screeners[split] for split in testing])
        figures = np.array([rates(row[test], corpus.truth[test]) for row, test in zip(chances, splits, strict=True)])
        print(f"{name:18}", *(f"{x:.3f}" for x in figures.mean(0)), "|", *(f"{x:.3f}" for x in figures[0]), flush=True)


def screener_of(corpus):
    """As `train` makes it, but without the panel for telephone recordings."""
    limit = strangeness_limit(len(corpus.recordings), len(corpus.recordings))
    return Screener(corpus.classes, {RATE: fit_panel(corpus, RATE, VOWELS)[0]}, 12, {}, limit)


def scores(sound, screeners):
    """The probability of disease by each screener, or NaN where it gives a reason."""
    found = np.full(len(screeners), np.nan)
    with suppress(InputError):
        measurement = measure(sound, RATE, screeners[0].fewest_frames) if screeners else None
        for number, screener in enumerate(screeners):
            with suppress(InputError):
                found[number] = screener.judge(sound, RATE, measurement)["pathological"]
    return found


def rates(chances, truth):
    scored = np.isfinite(chances)
    chances, truth = chances[scored], truth[scored]
    called = chances > 0.5
    return scored.mean(), roc_auc_score(truth, chances), called[truth == 0].mean(), called[truth == 1].mean()


def calibration_error(logs, truth):
    """The mean gap between the second class's probability and its frequency, in ten bins."""
    chances = np.exp(logs[:, 1])
    return np.abs(np.bincount((chances * 10).astype(int), chances - truth)).sum() / len(truth)


def digits(data):
    """Takes 0 to 4 are the given test set. Each later group of five takes makes a fresh split."""
    table = data / "fsdd/labels.csv"
    corpus, takes = read_corpus(table), {row["file"]: int(row["take"]) for row in read_table(table, ["file", "take"])}
    corpus = with_copies(corpus, Settings(hmm_only=True, words=True))
    groups = np.array([takes[recording.row["file"]] // 5 for recording in corpus.recordings])
    for group in range(4):
        panel, test = fit_panel(corpus.select(groups != group), 8000, Settings())[0], corpus.select(groups == group)
        right = panel.log_probabilities(test.measurements(8000)).argmax(1) == test.truth
        print(f"takes {5 * group} to {5 * group + 4}: accuracy {right.mean():.4f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, speed, vowels, robustness, digits)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
