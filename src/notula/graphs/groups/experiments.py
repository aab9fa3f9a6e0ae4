"""Cross-validation by page, of one configuration or of the paper's grid."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from notula.graphs.groups.design import Augmentation, Design, TrainingOptions
from notula.graphs.groups.evaluation import FOLDS, outcomes, split_fold
from notula.graphs.groups.extract import read_groups
from notula.graphs.groups.graph import Order
from notula.graphs.groups.metrics import Scores, score
from notula.graphs.groups.prediction import GroupReader
from notula.graphs.groups.training import train
from notula.training.loop import RunSettings

_ORDERS: tuple[Order, ...] = ("alphabetical", "topological")
_AUGMENTATIONS: tuple[Augmentation, ...] = ("none", "paper")
_FRACTIONS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1.0)


def paper_grid(design: Design, options: TrainingOptions) -> Iterator[tuple[Design, TrainingOptions]]:
    for attention, order, augmentation, fraction in product((False, True), _ORDERS, _AUGMENTATIONS, _FRACTIONS):
        yield (
            replace(design, attention=attention, order=order),
            replace(options, augmentation=augmentation, fraction=fraction, supplement=False),
        )


def cross_validate(
    pages: Sequence[Path],
    design: Design,
    options: TrainingOptions,
    settings: RunSettings,
    report: Callable[[str], None],
) -> Iterator[Scores]:
    """The scores of each fold in turn. The models are not kept."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "fold.onnx")
        for fold in range(1, FOLDS + 1):
            learned, held = split_fold(pages, fold)
            train(read_groups(learned, options.supplement), path, design, options, settings, report=report)
            yield score(outcomes(GroupReader(path), read_groups(held)))
