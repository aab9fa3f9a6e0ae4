"""Reading one table of deeds: plain labels, or a result of `classify` or `segment` that a person has checked."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from notula.deeds import archives
from notula.deeds.sources import Document, Excerpt
from notula.errors import InputError
from notula.tables import Row, Table

_PAGES = ("first_page", "last_page")
_RESULT_COLUMNS = ("checked", "proposed", "relative_to")
_BUNDLE_COLUMNS = ("bundle", "bundle_pages", "first_file", "last_file")
# Anything else in the column `checked` is a tick: an x, a yes, someone's initials.
_NOT_TICKS = {"", "0", "-", "?", "n", "no", "non", "nein", "nee", "não", "false", "falso", "faux", "falsch", "onwaar"}


class Columns(NamedTuple):
    """What a table of labels calls its columns. Results always keep their own names."""

    file: str = "file"
    label: str = "label"


class Entry(NamedTuple):
    row: Row
    document: Document  # which need not exist
    label: str
    is_ticked: bool
    is_changed: bool  # from what the model proposed

    @property
    def is_checked(self) -> bool:
        return self.is_ticked or self.is_changed

    def check_exists(self) -> None:
        path = self.document.bundle if isinstance(self.document, Excerpt) else self.document
        if not archives.exists(path):
            named = str(path) if isinstance(self.document, Excerpt) else self.row["file"]
            raise self.row.error(f'"{named}" does not exist (paths are relative to the table)')


@dataclass(frozen=True)
class LabelTable:
    path: Path
    entries: list[Entry]
    is_result: bool  # whether its labels are a model's, except where a person has checked them
    is_catalogue: bool


def proposal(label: str, pages: tuple[int, int] | None = None) -> str:
    """The cell that remembers what the model said. It is worded so that no spreadsheet takes it for a date."""
    return f"pages {pages[0]} to {pages[1]}: {label}".strip() if pages else label


def is_result(table: Table) -> bool:
    return table.has("proposed", "checked") or table.has("proposed", "review") or table.has("checked", "review")


def read_label_table(table: Table, columns: Columns | None = None) -> LabelTable:
    from_model = is_result(table)
    columns = Columns() if from_model or not columns else columns
    optional = _RESULT_COLUMNS if from_model else ()
    # A table with files may give their pages too, but only for its reader.
    is_catalogue = not table.has(columns.file) and table.has(*_PAGES)
    if is_catalogue:
        label = columns.label if table.has(*_PAGES, columns.label) else "type"
        rows = table.rows(
            (*_PAGES, "label"), (*optional, *_BUNDLE_COLUMNS), may_be_empty=("label",), names={"label": label}
        )
        documents: list[Document] = list(_excerpts(rows))
    else:
        if not table.has(*columns):
            cause = f"no header row with the columns {columns.file} and {columns.label}"
            raise InputError(table.path, f"{cause}; --file-column and --label-column name others")
        rows = table.rows(("file", "label"), optional, may_be_empty=("file", "label"), names=columns._asdict())
        rows = [row for row in rows if row["file"] or row["label"]]
        documents = [_path(row, "file") for row in rows]
    remembers = from_model and table.has("proposed")
    entries = []
    for row, document in zip(rows, documents, strict=True):
        pages = (document.first_page, document.last_page) if isinstance(document, Excerpt) else None
        is_ticked = from_model and row["checked"].casefold() not in _NOT_TICKS
        is_changed = remembers and row["proposed"] != proposal(row["label"], pages)
        entries.append(Entry(row, document, row["label"], is_ticked, is_changed))
    return LabelTable(table.path, entries, from_model, is_catalogue)


def _path(row: Row, column: str) -> Path:
    """A result names its files from the folder where the command ran, and says which that was."""
    if not row[column]:
        raise row.error(f"the {column} is empty")
    folders = row.table.parent / row.cells.get("relative_to", ""), row.table.parent
    paths = [folder / spelling for folder in folders for spelling in (row[column], row[column].replace("\\", "/"))]
    return next((path for path in paths if archives.exists(path)), paths[0])


def _whole_number(row: Row, column: str) -> int:
    """Not `row.number`, which would read page 1.000 as page 1."""
    if not (number := re.fullmatch(r"0*([1-9][0-9]{0,8})([.,]00?)?", row[column])):
        raise row.error(f'the {column} "{row[column]}" is not a whole number from 1, written without separators')
    return int(number[1])


def _excerpts(rows: list[Row]) -> list[Excerpt]:
    """A row that a person adds may leave out the bundle, which is then that of the row above."""
    source = next((row for row in rows if row["bundle"]), None)
    common = None if source else _common_bundle(rows)
    excerpts = []
    for row in rows:
        first, last = (_whole_number(row, column) for column in _PAGES)
        if last < first:
            raise row.error(f"the last page, {last}, comes before the first, {first}")
        source = row if row["bundle"] else source
        if source:
            total = _whole_number(source, "bundle_pages") if source["bundle_pages"] else None
            excerpts.append(Excerpt(_path(source, "bundle"), first, last, total))
        elif common:
            excerpts.append(Excerpt(common, first, last))
    return excerpts


def _common_bundle(rows: list[Row]) -> Path:
    """Without a column for it, the bundle is the file or folder that holds all the pages."""
    files = [_path(row, column).resolve() for row in rows for column in ("first_file", "last_file") if row[column]]
    if not files:
        raise InputError(rows[0].table, "add a column bundle, with the folder or file whose pages these are")
    return Path(os.path.commonpath(files))
