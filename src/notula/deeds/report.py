"""An evaluation for people: a few lines, the confusion matrix, and the plot of error against vocabulary size."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from notula.files import replacing

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def aligned(rows: Iterable[Sequence[object]], align: str = "<") -> str:
    cells = [["".join(filter(str.isprintable, str(cell))) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(f"{c:{align}{w}}" for c, w in zip(row, widths, strict=True)).rstrip() for row in cells)


def _error(result: dict[str, Any]) -> str:
    low, high = result["interval"]
    return f"{result['error']:.1%} (95% interval {low:.1%} to {high:.1%})"


def describe_classification(result: dict[str, Any]) -> str:
    figures = [
        ("Deeds", result["deeds"]),
        ("Error", _error(result)),
        ("By repeat", "  ".join(f"{error:.1%}" for error in result["error_by_repeat"])),
        ("Marked for review", f"{result['marked_for_review']:.1%}"),
        ("Error among the rest", f"{result['error_unmarked']:.1%}"),
        ("Calibration error", f"{result['calibration_error']:.1%}"),
    ]
    classes = [name or "(none)" for name in result["classes"]]
    matrix = [[name, *(count or "." for count in row)] for name, row in zip(classes, result["confusion"], strict=True)]
    title = "True types in rows, given types in columns, all repeats together:"
    return f"{aligned(figures)}\n\n{title}\n{aligned([['', *classes], *matrix], '>')}"


def describe_curve(points: list[dict[str, Any]]) -> str:
    return aligned(
        [("Method", "Words", "Error"), *((point["method"], point["words"], _error(point)) for point in points)]
    )


def describe_segmentation(result: dict[str, Any]) -> str:
    return aligned(
        [
            ("Deeds", result["deeds"]),
            ("Pages", "simulated: cut at random lengths" if result["simulated"] else "real"),
            ("Boundary F1", f"{result['f1']:.3f}"),
            ("By repeat", "  ".join(f"{score:.3f}" for score in result["f1_by_repeat"])),
            ("Precision", f"{result['precision']:.3f}"),
            ("Recall", f"{result['recall']:.3f}"),
        ]
    )


def plot_curve(points: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Words in the vocabulary", ylabel="Error, %, with its 95% interval")
    axes.set_xscale("log", base=2)
    for method in dict.fromkeys(point["method"] for point in points):
        own = [point for point in points if point["method"] == method]
        sizes = [point["words"] for point in own]
        axes.plot(sizes, [100 * point["error"] for point in own], marker="o", label=method)
        lows, highs = ([100 * point["interval"][end] for point in own] for end in (0, 1))
        axes.fill_between(sizes, lows, highs, alpha=0.15)
        axes.set_xticks(sizes, list(map(str, sizes)))
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)
