"""Accuracy, agreement with other programs, and speed of the voice tools. docs/voice.md holds the results.

OMP_NUM_THREADS=1 python benchmarks/voice.py DATA [agreement] [speed] [vowels] [digits]
"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from notula.tables import read_table
from notula.voice import audio, quality
from notula.voice.corpus import read_corpus
from notula.voice.evaluation import DEFAULT, evaluate, interval
from notula.voice.features import analyse
from notula.voice.splits import random_splits, read_splits
from notula.voice.training import Settings, fit_panel

PRAAT = {
    "f0_hz": "f0_median_hz",
    "jitter": "jitter_local",
    "shimmer": "shimmer_local",
    "cpp": "cpps_db",
    "gne_mean": "gne",
}


def agreement(data):
    """Rank correlations with AVCA-ByO on single frames, and with Praat on whole recordings."""
    praat = {row["file"]: row for row in read_table(data / "svd/praat_reference.csv", ["file"], list(PRAAT.values()))}
    pairs = {}
    for row in read_table(data / "svd/avca_reference.csv", ["file", "start", "f0_hz", "hnr_db", "nne_db"]):
        frames = analyse(sound := audio.read(row.path()))
        hnr, nne = frames.static[round(row.number("start") / audio.HOP), :2]
        summary = dict(zip(quality.SUMMARY, quality.summary(sound, frames), strict=True))
        found = {"hnr": (hnr, row.number("hnr_db")), "nne": (nne, row.number("nne_db"))}
        if row.number("f0_hz") > 150:
            found["nne above 150 Hz"] = found["nne"]
        found |= {ours: (summary[ours], praat[row["file"]].number(theirs)) for ours, theirs in PRAAT.items()}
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


def vowels(data):
    table = data / "svd/labels.csv"
    everything, rows = read_corpus(table), read_table(table, ["file"], ["first_of_speaker", "matched_pair"])
    for column in "first_of_speaker", "matched_pair":
        files = {row["file"] for row in rows if row[column] not in ("", "0")}
        corpus = everything.select(recording.row["file"] in files for recording in everything.recordings)
        given = read_splits(data / "svd/splits.csv", corpus)
        for name, splits in ("given", given), ("fresh", random_splits(corpus, seed=2024)):
            result = evaluate(corpus, splits, architectures=[], criteria=[]).systems[DEFAULT]
            logs = np.concatenate(result.scores)
            truth = np.concatenate([corpus.truth[test] for test in splits])
            print(
                f"{column}, {name} splits: AUC {result.auc:.3f} {interval(result.resampled).round(3)},",
                f"first five {np.mean(result.aucs[:5]):.3f}, first {result.aucs[0]:.3f},",
                f"calibration error {calibration_error(logs, truth):.3f}",
            )


def calibration_error(logs, truth):
    """The mean gap between the second class's probability and its frequency, in ten bins."""
    chances = np.exp(logs[:, 1])
    return np.abs(np.bincount((chances * 10).astype(int), chances - truth)).sum() / len(truth)


def digits(data):
    """Takes 0 to 4 are the given test set. Each later group of five takes makes a fresh split."""
    table = data / "fsdd/labels.csv"
    corpus, takes = read_corpus(table), {row["file"]: int(row["take"]) for row in read_table(table, ["file", "take"])}
    groups = np.array([takes[recording.row["file"]] // 5 for recording in corpus.recordings])
    for group in range(4):
        panel, test = fit_panel(corpus.select(groups != group), 8000, Settings())[0], corpus.select(groups == group)
        right = panel.log_probabilities(test.measurements(8000)).argmax(1) == test.truth
        print(f"takes {5 * group} to {5 * group + 4}: accuracy {right.mean():.4f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, speed, vowels, digits)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
