"""An evaluation for people: a few lines, the confusion matrix, and plots of the error."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notula.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_VARIED = {"units": "{} units", "batch": "batches of {}", "optimiser": "{}"}  # how a line's name tells of each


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


def _line_names(points: list[dict[str, Any]]) -> list[str]:
    """Each point's method, with those of its settings that are not the same in all."""
    varied = [name for name in _VARIED if len({point[name] for point in points if name in point}) > 1]
    return [
        ", ".join([point["method"], *(_VARIED[name].format(point[name]) for name in varied if name in point)])
        for point in points
    ]


def describe_curve(points: list[dict[str, Any]]) -> str:
    rows = [(name, point["words"], _error(point)) for name, point in zip(_line_names(points), points, strict=True)]
    return aligned([("Method", "Words", "Error"), *rows])


def describe_checking(points: list[dict[str, Any]]) -> str:
    rows = [
        (point["checked"], _error(point), f"{point['error_unchecked']:.1%}", f"{point['error_without_training']:.1%}")
        for point in points
    ]
    return aligned([("Checked", "Left wrong", "Among the unchecked", "Without training again"), *rows])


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
    """Error against the size of the vocabulary, with a line for each method and setting."""
    names = _line_names(points)
    with _plot(path, "Words in the vocabulary") as axes:
        axes.set_xscale("log", base=2)
        for line in dict.fromkeys(names):
            _draw(axes, [point for name, point in zip(names, points, strict=True) if name == line], "words", line)
        sizes = sorted({point["words"] for point in points})
        axes.set_xticks(sizes, list(map(str, sizes)))


def plot_checking(points: list[dict[str, Any]], path: Path) -> None:
    with _plot(path, "Deeds checked") as axes:
        _draw(axes, points, "checked", "training again after each round")
        untrained = [100 * point["error_without_training"] for point in points]
        axes.plot([point["checked"] for point in points], untrained, "o--", label="correcting only")
        axes.locator_params("x", integer=True)


def _draw(axes: "Axes", points: list[dict[str, Any]], across: str, name: str) -> None:
    places = [point[across] for point in points]
    axes.plot(places, [100 * point["error"] for point in points], marker="o", label=name)
    lows, highs = ([100 * point["interval"][end] for point in points] for end in (0, 1))
    axes.fill_between(places, lows, highs, alpha=0.15)


@contextmanager
def _plot(path: Path, across: str) -> Iterator["Axes"]:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel="Error, %, with its 95% interval")
    yield axes
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)
