"""Cross-validation as in Garrido Muñoz's thesis: five random fifths of the pages, and every annotated edge."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from notula.errors import UsageError
from notula.graphs.link.linker import Linker
from notula.graphs.link.training import ScorerDesign, train
from notula.graphs.scores import MatchCounts, count_edges
from notula.notation.mung import Document
from notula.training.loop import RunSettings

FOLDS = 5


def split_fold(pages: Sequence[Document], fold: int) -> tuple[list[Document], list[Document]]:
    """The three fifths to train on and the fifth to test on, for a fold from 1.

    The thesis keeps one more fifth for validation. Nothing is chosen by it here, but it stays out of training.
    """
    if len(pages) < FOLDS:
        raise UsageError(f"{FOLDS} folds need {FOLDS} pages or more; there are {len(pages)}")
    fifths = np.array_split(np.random.default_rng(0).permutation(len(pages)), FOLDS)
    test, _, *training = fifths[fold - 1 :] + fifths[: fold - 1]
    return [pages[i] for i in np.concatenate(training)], [pages[i] for i in test]


def score_fold(
    pages: Sequence[Document], fold: int, design: ScorerDesign, settings: RunSettings, report: Callable[[str], None]
) -> dict[str, float]:
    """In percent. The model is not kept."""
    training, test = split_fold(pages, fold)
    with TemporaryDirectory() as folder:
        path = Path(folder, "fold.onnx")
        train(training, path, design, settings, staff_objects=design.scorer != "context", report=report)
        linker = Linker(path)
    every_edge, among_symbols = MatchCounts(), MatchCounts()
    for page in test:
        found = [replace(node) for node in page.nodes]
        linker.link(found)
        same = {node.id: node.id for node in found}
        count_edges(every_edge, page.nodes, found, same, staff_objects=True)
        count_edges(among_symbols, page.nodes, found, same)
    total = every_edge.table()["total"]
    figures = {name: total[name] for name in ("precision", "recall", "f1")}
    return figures | {"f1_without_staff_objects": among_symbols.table()["total"]["f1"]}
