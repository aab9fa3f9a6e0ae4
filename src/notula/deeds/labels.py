"""Deeds and their types, which come from tables and from nowhere else."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.deeds.label_tables import Columns, Entry, LabelTable, read_label_table
from notula.deeds.sources import Document, Excerpt, resolved
from notula.errors import InputError
from notula.tables import Table
from notula.words import fold

Note = Callable[[str], None]

_NAMED_CLASSES = 30  # in one message


def ignore(message: str) -> None:
    """What is done with a remark unless the caller wants it."""


@dataclass(frozen=True)
class Labelled:
    table: Path  # the first, if there were several
    documents: list[Document]
    labels: np.ndarray
    checked: np.ndarray | None = None  # whether each is a row of a result that a person has checked
    unlabelled: list[Document] = field(default_factory=list)

    def rows(self, rows: np.ndarray) -> "Labelled":
        checked = None if self.checked is None else self.checked[rows]
        return Labelled(self.table, [self.documents[row] for row in rows], self.labels[rows], checked)

    def learnable(self, empty: np.ndarray, note: Note) -> np.ndarray:
        """The rows that a classifier can learn from, given which documents are empty."""
        for row in np.flatnonzero(empty):
            note(f"{self.documents[row]}: no words; left out")
        sizes = Counter(self.labels[~empty].tolist())
        single = sorted(label for label, size in sizes.items() if size == 1)
        others = " and others" if len(single) > _NAMED_CLASSES else ""
        lack = f"only one example of {', '.join(single[:_NAMED_CLASSES])}{others}"
        if len(sizes) - len(single) < 2:
            cause = "training needs at least two classes with two examples each"
            raise InputError(self.table, f"{lack}; {cause}" if single else cause)
        if single:
            note(f"{self.table}: {lack}; such a class is learnt, but folds cannot test it")
        return np.flatnonzero(~empty)


class _Taken(NamedTuple):
    entry: Entry
    is_guess: bool  # a model's label that nobody has marked as checked


def read_labels(
    table: Path, *more: Path, columns: Columns | None = None, all_rows: bool = False, note: Note = ignore
) -> Labelled:
    """Read tables of labels, and results of `classify` and `segment`. A deed that is named again counts once.

    Of a result only the checked rows are taken, since a model that learns its own mistakes keeps them. All its rows
    are taken with `all_rows`, or if it is the only table and has no tick.
    """
    tables = [read_label_table(Table(path), columns) for path in (table, *more)]
    unticked = not more and not any(entry.is_ticked for entry in tables[0].entries)
    taken = [item for part in tables for item in _taken(part, all_rows or unticked, note)]
    entries = _without_guessed_overlaps(_each_once(taken, note))
    if not entries:
        raise InputError(table, "no row has a label to learn from")
    check_no_overlap(entries)
    _check_spellings(entries)
    for entry in entries:
        entry.check_exists()
    # A bundle is read once for a run of its deeds, and the segmenter learns most from deeds in their true order.
    entries.sort(key=lambda entry: entry.document[:2] if isinstance(entry.document, Excerpt) else ())
    known = {resolved(entry.document) for entry in entries}
    blank = {resolved(entry.document): entry.document for part in tables for entry in part.entries if not entry.label}
    return Labelled(
        table,
        [entry.document for entry in entries],
        np.array([entry.label for entry in entries]),
        np.array([entry.is_checked for entry in entries]),
        [document for real, document in blank.items() if real not in known],
    )


def _taken(table: LabelTable, all_rows: bool, note: Note) -> list[_Taken]:
    labelled = [entry for entry in table.entries if entry.label]
    if blank := len(table.entries) - len(labelled):
        note(f"{table.path}: {len(labelled)} of {len(table.entries)} rows have a label; {blank} without one not learnt")
    taken = [_Taken(entry, table.is_result and not entry.is_checked) for entry in labelled]
    if not (guesses := sum(item.is_guess for item in taken)):
        return taken
    if all_rows:
        note(f"{table.path}: all {len(taken)} rows are taken as right, though {guesses} are not marked as checked")
        return taken
    note(
        f"{table.path}: {len(taken) - guesses} of {len(taken)} rows are changed or have a mark under `checked`;"
        " only those are learnt (--all-rows takes all)"
    )
    return [item for item in taken if not item.is_guess]


def _each_once(taken: list[_Taken], note: Note) -> list[_Taken]:
    """A checked row overrules a table of labels, and both overrule a guess. Equals must agree."""

    def weight(item: _Taken) -> int:
        return 0 if item.is_guess else 2 if item.entry.is_checked else 1

    found: dict[Document, _Taken] = {}
    for item in taken:
        first = found.setdefault(real := resolved(item.entry.document), item)
        weaker, stronger = sorted((first, item), key=weight)
        if weaker.entry.label != stronger.entry.label:
            if weight(weaker) == weight(stronger):
                name = item.entry.row.cells.get("file") or item.entry.document
                raise item.entry.row.error(f'"{name}" has another label on {_place(first.entry, item.entry)}')
            if not weaker.is_guess:
                overruled = _place(weaker.entry, stronger.entry)
                note(str(stronger.entry.row.error(f'this checked row overrules "{weaker.entry.label}" on {overruled}')))
        found[real] = stronger
    return list(found.values())


def _without_guessed_overlaps(taken: list[_Taken]) -> list[Entry]:
    """A person who lengthens a deed in a catalogue may leave the row that it swallows."""
    sure = [resolved(item.entry.document) for item in taken if not item.is_guess]
    excerpts = [document for document in sure if isinstance(document, Excerpt)]

    def is_swallowed(document: Document) -> bool:
        return isinstance(real := resolved(document), Excerpt) and any(map(real.overlaps, excerpts))

    return [item.entry for item in taken if not (item.is_guess and is_swallowed(item.entry.document))]


def check_no_overlap(entries: Iterable[Entry]) -> None:
    excerpts = [(real, entry) for entry in entries if isinstance(real := resolved(entry.document), Excerpt)]
    excerpts.sort(key=lambda pair: pair[0][:3])
    for (first, earlier), (second, later) in pairwise(excerpts):
        if first.overlaps(second):
            shared = f"page {second.first_page} is also in the deed on {_place(earlier, later)}"
            raise later.row.error(f"{shared}; give it to the deed that starts on it")


def _check_spellings(entries: Sequence[Entry]) -> None:
    spellings: dict[str, Entry] = {}
    for entry in entries:
        first = spellings.setdefault(" ".join(fold(entry.label).rstrip(".").split()), entry)
        if first.label != entry.label:
            cause = f'"{entry.label}" is spelled "{first.label}" on {_place(first, entry)}; use one spelling'
            raise entry.row.error(cause)


def _place(entry: Entry, seen_from: Entry) -> str:
    row = entry.row
    return f"line {row.line}" if row.table == seen_from.row.table else f"line {row.line} of {row.table}"
