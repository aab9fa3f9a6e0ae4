"""The report's figures, as SVG."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from notula.voice.evaluation import DEFAULT, Evaluation, Result
from notula.voice.metrics import log_odds

_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "notula",  # the same results give the same file
    "text.parse_math": False,  # a label may hold dollar signs
}


def as_svg(draw: Callable[[Figure, Evaluation], None], evaluation: Evaluation) -> bytes:
    # The browser sets the text, so a glyph that matplotlib's font lacks does not matter.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure, svg = Figure(layout="constrained"), io.BytesIO()
        draw(figure, evaluation)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def title(system: str) -> str:
    return system.upper() if len(system) == 3 else system.capitalize()


def roc_curves(figure: Figure, evaluation: Evaluation) -> None:
    figure.set_size_inches(5.5, 5)
    axes, grid = figure.subplots(), np.linspace(0, 1, 201)
    for name, result in evaluation.systems.items():
        curves = [np.interp(grid, *roc_curve(hits, odds)[:2]) for odds, hits in _trials(evaluation, result)]
        style = {"color": "black", "linewidth": 2} if name == DEFAULT else {"linewidth": 1}
        axes.plot([0, *grid], [0, *np.mean(curves, axis=0)], label=f"{title(name)} ({result.auc:.3f})", **style)
    axes.plot([0, 1], [0, 1], color="lightgrey", linestyle=":")
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right")


def histograms(figure: Figure, evaluation: Evaluation) -> None:
    rows = -(-len(evaluation.systems) // 4)
    figure.set_size_inches(9, 2.2 * rows + 0.4)
    classes, positive = evaluation.corpus.classes, evaluation.positive
    names = ["other classes", "true class"] if positive is None else [classes[1 - positive], classes[positive]]
    for place, (name, result) in enumerate(evaluation.systems.items(), 1):
        axes = figure.add_subplot(rows, 4, place, title=title(name), xlabel="Log odds", yticks=[])
        odds, hits = map(np.concatenate, zip(*_trials(evaluation, result), strict=True))
        low, high = np.quantile(odds, [0.01, 0.99]) + np.array([-0.01, 0.01])
        bars = [
            axes.stairs(*np.histogram(odds[side].clip(low, high), 30, (low, high), density=True), fill=True, alpha=0.6)
            for side in (~hits, hits)
        ]
    figure.legend(bars, names, loc="outside lower center", ncols=2)


def learning_curves(figure: Figure, evaluation: Evaluation) -> None:
    curves = {name: result.curves for name, result in evaluation.systems.items() if name != "mle" and result.curves}
    figure.set_size_inches(9, 1.9 * len(curves) + 0.5)
    for row, (name, runs) in enumerate(curves.items()):
        steps = min(map(len, runs))
        mean = np.mean([run[:steps] for run in runs], axis=0)
        for column, measure in enumerate(["distance between means", "Mahalanobis distance", "AUC"]):
            axes = figure.add_subplot(len(curves), 3, 3 * row + column + 1, title=f"{title(name)}: {measure}")
            lines = axes.plot(mean[:, :, column], marker=".")
            axes.set_xlabel("Step" if row == len(curves) - 1 else "")
            if row == column == 0:
                figure.legend(lines, ["training speakers", "held-out speakers"], loc="outside lower center", ncols=2)


def _trials(evaluation: Evaluation, result: Result) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each split, and each class if none is the positive one: the log odds, and who belongs to the class."""
    truth = evaluation.corpus.truth
    labels = range(truth.max() + 1) if evaluation.positive is None else [evaluation.positive]
    pairs = zip(result.scores, evaluation.splits, strict=True)
    return [(log_odds(scores, label), truth[test] == label) for scores, test in pairs for label in labels]
