"""Accuracy and speed of `notula deeds` on the Cádiz deeds.

    python benchmarks/deeds.py CADIZ accuracy [--seed 100]
    python benchmarks/deeds.py CADIZ checking [--seed 100]
    python benchmarks/deeds.py CADIZ speed [--copies 1 10 100]

CADIZ is a folder with deeds.csv (file, bundle, label, in_12_classes, has_prix) and the indexes in prix/.
Times are processor seconds on one thread. Needs a Unix system.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import numpy as np

from notula.deeds.corpus import load
from notula.deeds.evaluation import ROUND, Experiment, boundary_scores, evaluate_segmentation
from notula.deeds.labels import Labelled
from notula.deeds.model import train
from notula.deeds.pages import pages_of
from notula.deeds.search import Index
from notula.deeds.settings import Settings
from notula.deeds.sources import Excerpt
from notula.deeds.weights import rank_words
from notula.tables import read_table, write_table

EIGHT_CLASSES = ["p", "cp", "o", "a", "t", "v", "r", "cen"]
CHECKS = 30
QUERIES = ["testamento", "de", "venta AND casa NOT censo", "testa*", "*cion", "*ment*", "*a", "arrendamiento~2"]


def subsets(cadiz: Path) -> dict[str, Labelled]:
    table = cadiz / "deeds.csv"
    rows = read_table(table, ["file", "bundle", "label", "in_12_classes", "has_prix"])
    rows = [row for row in rows if row["has_prix"] == "1"]
    deeds = Labelled(table, [cadiz / "prix" / row["file"] for row in rows], np.array([row["label"] for row in rows]))
    first = np.array([row["bundle"] == "JMBD4949" for row in rows])
    twelve = np.array([row["in_12_classes"] == "1" for row in rows])
    masks = {
        "all": first | ~first,
        "4949": first,
        "4950": ~first,
        "8 classes": first & np.isin(deeds.labels, EIGHT_CLASSES),
        "12 classes": twelve,
        "4949, 12": first & twelve,
        "4950, 12": ~first & twelve,
        "rare": ~twelve,
    }
    return {name: deeds.rows(np.flatnonzero(mask)) for name, mask in masks.items()}


def accuracy(sets: dict[str, Labelled], seed: int) -> None:
    settings = Settings(seed=seed)
    for learnt, tested in ("8 classes", ""), ("12 classes", ""), ("4949, 12", "4950, 12"), ("4950, 12", "4949, 12"):
        result = Experiment(sets[learnt], sets.get(tested), settings=settings, repeats=5).run().summary()
        shown = "error", "interval", "marked_for_review", "error_unmarked", "calibration_error"
        print(
            f"{learnt} > {tested or 'folds'}:",
            *(f"{name} {np.round(100 * np.array(result[name]), 1)}" for name in shown),
        )
    verdicts = train(sets["12 classes"], settings).classify(sets["rare"].documents)
    print(f"types never seen: {np.mean([bool(verdict.reason) for verdict in verdicts]):.1%} marked for review")
    for learnt, tested in ("4949", "4950"), ("4950", "4949"):
        result = evaluate_segmentation(sets[learnt], sets[tested], settings, repeats=10)
        print(f"boundaries, {learnt} > {tested}:", *(f"{n} {result[n]:.3f}" for n in ("f1", "precision", "recall")))
    corpus = load(sets["4950"].documents)
    pages = pages_of(corpus, seed)
    ranks = np.roll(np.diff(corpus.running[pages.bounds]), 1).argsort().argsort() / len(pages.opens)
    bands = [
        (low <= ranks) & (ranks <= high) for low in np.arange(0, 1, 0.1) for high in np.arange(low + 0.1, 1.05, 0.1)
    ]
    best = max(boundary_scores(pages.opens, band)["f1"] for band in bands)
    print(f"boundaries from the best band of page lengths alone: f1 {best:.3f}")


def checking(sets: dict[str, Labelled], seed: int) -> None:
    """The error after 0, 10, 20 and 30 checks, where the true labels stand in for the archivist."""
    for learnt, tested in ("4950, 12", "4949, 12"), ("4949, 12", "4950, 12"), ("4950", "4949"), ("4949", "4950"):
        points = Experiment(sets[learnt], sets[tested], settings=Settings(seed=seed)).checking(CHECKS)
        print(f"{learnt} > {tested}, {points[0]['deeds']} deeds")
        for name in "error", "error_unchecked", "error_without_training":
            print(f"  {name}:", *(f"{point[name]:.1%}" for point in points), flush=True)
    for learnt, tested in ("4950, 12", "4949, 12"), ("4949, 12", "4950, 12"):
        with tempfile.TemporaryDirectory() as work:
            errors = catalogue_errors(sets[learnt], sets[tested], Settings(seed=seed), Path(work))
        print(f"catalogue, {learnt} > {tested}, deeds with a wrong extent or type:", *(f"{e:.1%}" for e in errors))


def catalogue_errors(learnt: Labelled, tested: Labelled, settings: Settings, bundle: Path) -> list[float]:
    """Checking a row of the catalogue puts right the deed that its first page belongs to."""
    corpus = load(tested.documents)
    pages = pages_of(corpus, settings.seed)
    words = corpus.words.gather(corpus.word).to_list()
    for number, (start, stop) in enumerate(pairwise(pages.bounds)):
        spots = zip(words[start:stop], corpus.probability[start:stop], strict=True)
        (bundle / f"{number}.idx").write_text("".join(f"{word} {chance:.4f}\n" for word, chance in spots))
    firsts = np.append(np.flatnonzero(pages.opens), len(pages.opens)).tolist()
    truth = [Excerpt(bundle, start + 1, stop) for start, stop in pairwise(firsts)]
    checked: list[int] = []
    errors = []
    for _ in range(0, CHECKS + 1, ROUND):
        excerpts = [truth[row] for row in sorted(checked)]
        labels = np.append(learnt.labels, tested.labels[sorted(checked)])
        deeds = train(Labelled(learnt.table, learnt.documents + excerpts, labels), settings).segment(bundle, excerpts)
        given = {Excerpt(bundle, deed.first_page, deed.last_page): deed.verdict.label for deed in deeds}
        wrong = [row not in checked and given.get(truth[row]) != label for row, label in enumerate(tested.labels)]
        errors.append(float(np.mean(wrong)))
        by_priority = sorted(deeds, key=lambda deed: deed.verdict.priority)
        rows = dict.fromkeys(int(np.searchsorted(firsts, deed.first_page)) - 1 for deed in by_priority)
        checked += [row for row in rows if row not in checked][:ROUND]
    return errors


def command(*arguments: object) -> str:
    process = subprocess.Popen(
        [sys.executable, "-m", "notula", "deeds", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"notula deeds {arguments[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def speed(deeds: Labelled, copies: int, work: Path) -> None:
    for copy in range(copies):
        (work / "deeds" / str(copy)).mkdir(parents=True)
        for document in deeds.documents:
            if copy:
                (work / "deeds" / str(copy) / document.name).hardlink_to(work / "deeds" / "0" / document.name)
            else:
                shutil.copy(document, work / "deeds" / "0")
    rows = [
        (f"deeds/{copy}/{path.name}", str(label))
        for copy in range(copies)
        for path, label in zip(deeds.documents, deeds.labels, strict=True)
    ]
    write_table(table := work / "labels.csv", ["file", "label"], rows)
    megabytes = copies * sum(document.stat().st_size for document in deeds.documents) / 1e6
    print(f"{len(rows)} deeds, {megabytes:.0f} MB")
    model, index = work / "model", work / "index"
    print("  words   ", command("words", table), flush=True)
    print("  train   ", command("train", table, "-o", model), flush=True)
    print("  index   ", command("index", index, work / "deeds"), flush=True)
    print("  search  ", command("search", index, QUERIES[2]), flush=True)
    if copies <= 10:
        print("  classify", command("classify", model, "--each", *(work / "deeds").iterdir()), flush=True)
        print("  segment ", command("segment", model, as_bundle(deeds, copies, work / "bundle")), flush=True)
        start = time.process_time()
        rank_words([work / file for file, _ in rows], [label for _, label in rows])
        print(f"  gain and Idf in Python: {megabytes / (time.process_time() - start):.0f} MB/s")
    start = time.process_time()
    opened = Index(index)
    print(f"  opening the index in Python: {1000 * (time.process_time() - start):.0f} ms")
    for query in QUERIES:
        for turn in "first", "again":  # the first time, the spots must be mapped into memory
            start = time.process_time()
            total = opened.search(query).total
            print(f"  {query}, {turn}: {1000 * (time.process_time() - start):.0f} ms, {total} pages")


def as_bundle(deeds: Labelled, copies: int, folder: Path) -> Path:
    """The deeds as one folder of pages of 900 entries."""
    folder.mkdir()
    texts = (document.read_bytes().splitlines(keepends=True) for document in deeds.documents * copies)
    pages = (lines[start : start + 900] for lines in texts for start in range(0, len(lines), 900))
    for number, page in enumerate(pages):
        (folder / f"{number}.idx").write_bytes(b"".join(page))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cadiz", type=Path)
    parser.add_argument("what", choices=["accuracy", "checking", "speed"])
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    sets = subsets(options.cadiz)
    if options.what == "accuracy":
        accuracy(sets, options.seed)
        return
    if options.what == "checking":
        checking(sets, options.seed)
        return
    for copies in options.copies:
        with tempfile.TemporaryDirectory() as work:
            speed(sets["all"], copies, Path(work))


if __name__ == "__main__":
    main()
