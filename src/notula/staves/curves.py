"""A run's learning curves, as a table and a picture."""

from math import nan
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from notula.files import replacing
from notula.tables import write_table

_RATES = ("SER", "SeqER", "pitch SER", "rhythm SER")


def write_curves(folder: Path, curve: list[dict[str, Any]]) -> None:
    columns = ["steps", "seconds", "loss", *_RATES]
    write_table(folder / "curves.tsv", columns, [[point.get(name) for name in columns] for point in curve])
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    for names, title in (["loss"], "Training loss a symbol"), (_RATES, "Validation errors, %"):
        axes = figure.add_subplot(1, 2, len(figure.axes) + 1, title=title, xlabel="steps")
        for name in names:
            axes.plot([point["steps"] for point in curve], [point.get(name, nan) for point in curve], ".-", label=name)
        axes.set_ylim(bottom=0)
        axes.legend()
    with replacing(folder / "curves.png") as file:
        figure.savefig(file, format="png")
