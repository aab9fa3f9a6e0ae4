"""Deeds and their types, which come from a table and from nowhere else."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from notula.deeds.words import fold
from notula.errors import InputError
from notula.tables import Row, read_table

Note = Callable[[str], None]


def ignore(message: str) -> None:
    """What is done with a remark unless the caller wants it."""


@dataclass(frozen=True)
class Labelled:
    table: Path
    documents: list[Path]
    labels: np.ndarray

    def rows(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.table, [self.documents[row] for row in rows], self.labels[rows])

    def learnable(self, empty: np.ndarray, note: Note) -> np.ndarray:
        """The rows that a classifier can learn from, given which documents are empty."""
        for row in np.flatnonzero(empty):
            note(f"{self.documents[row]}: no words; left out")
        sizes = Counter(self.labels[~empty].tolist())
        single = sorted(label for label, size in sizes.items() if size == 1)
        lack = f"only one example of {', '.join(single[:30])}{' and others' * (len(single) > 30)}"
        if len(sizes) - len(single) < 2:
            cause = "training needs at least two classes with two examples each"
            raise InputError(self.table, f"{lack}; {cause}" if single else cause)
        if single:
            note(f"{self.table}: {lack}; a class needs two, so {'these are' if single[1:] else 'it is'} left out")
        return np.flatnonzero(~empty & ~np.isin(self.labels, single))


def read_labels(table: Path) -> Labelled:
    """Read the columns `file` and `label`. A row that is repeated counts once."""
    documents: dict[Path, tuple[Path, Row]] = {}
    spellings: dict[str, Row] = {}
    for row in read_table(table, ("file", "label")):
        path = row.path()
        _, first = documents.setdefault(path.resolve(), (path, row))
        if first["label"] != row["label"]:
            raise row.error(f'"{row["file"]}" has another label on line {first.line}')
        first = spellings.setdefault(" ".join(fold(row["label"]).rstrip(".").split()), row)
        if first["label"] != row["label"]:
            raise row.error(f'"{row["label"]}" is spelled "{first["label"]}" on line {first.line}; use one spelling')
    return Labelled(
        table, [path for path, _ in documents.values()], np.array([row["label"] for _, row in documents.values()])
    )
