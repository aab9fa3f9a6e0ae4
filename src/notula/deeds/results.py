"""The tables of `classify` and `segment`, which a person checks and which then train the next model.

When such a table is written again, the rows that were checked and the columns that were added stay.
"""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from notula.deeds.classifier import Verdict
from notula.deeds.label_tables import Entry, is_result, proposal, read_label_table
from notula.deeds.labels import check_no_overlap
from notula.deeds.model import Deed
from notula.deeds.sources import Document, Excerpt, resolved
from notula.errors import InputError
from notula.tables import Cell, Table, column_key

Record = dict[str, Cell]

_VERDICT = ("confidence", "review", "reason", "words")
_PLACES = ("first_file", "first_name", "last_file", "last_name")
_CHECKING = ("checked", "opening", "priority", "proposed")
TYPES = ("file", "label", *_VERDICT, *_CHECKING, "relative_to")
CATALOGUE = (
    *("first_page", "last_page", "type", *_VERDICT, *_PLACES, *_CHECKING),
    *("bundle", "bundle_pages", "relative_to"),
)


class ResultTable:
    """A result that is about to be written, with what people have put into the table that it replaces."""

    def __init__(self, output: Path | None, columns: Sequence[str]) -> None:
        self._own_columns = columns
        self._folder = output.parent.resolve() if output else None
        self._earlier = _earlier_entries(output, is_catalogue=columns == CATALOGUE) if output else []
        self.checked = [entry for entry in self._earlier if entry.is_checked]
        check_no_overlap(self.checked)
        self._added = {resolved(entry.document): self._added_cells(entry) for entry in self._earlier}
        self.columns = [*columns, *dict.fromkeys(name for cells in self._added.values() for name in cells)]

    def _added_cells(self, entry: Entry) -> Record:
        return {name: cell for name, cell in entry.row.all_cells.items() if column_key(name) not in self._own_columns}

    def _way_to(self, folder: Path) -> str:
        """From the table to a folder; empty for its own. A printed table may be saved anywhere."""
        if self._folder == folder.resolve():
            return ""
        if self._folder is None or self._folder.anchor != folder.resolve().anchor:
            return str(folder.resolve())
        return Path(os.path.relpath(folder.resolve(), self._folder)).as_posix()

    def unchecked(self, documents: Sequence[Path]) -> list[Path]:
        checked = {resolved(entry.document) for entry in self.checked}
        return [document for document in documents if not checked or document.resolve() not in checked]

    def excerpts_of(self, bundle: Path) -> list[Excerpt]:
        """The deeds of a bundle whose pages have been checked."""
        excerpts = (entry.document for entry in self.checked if isinstance(entry.document, Excerpt))
        return [excerpt for excerpt in excerpts if excerpt.bundle.resolve() == bundle.resolve()]

    def types(self, documents: Sequence[Path], verdicts: Sequence[Verdict], *, in_order: bool) -> list[Record]:
        """`documents` are all that were given, and `verdicts` those on the unchecked ones."""
        way = self._way_to(Path())
        records: list[tuple[Document, Record]] = []
        for document, verdict in zip(self.unchecked(documents), verdicts, strict=True):
            record: Record = {"file": str(document), "label": verdict.label, "proposed": proposal(verdict.label)}
            records.append((document, record | self._cells(document, verdict, way)))
        records += [(entry.document, self._kept(entry)) for entry in self.checked]
        if in_order:
            places = {resolved(document): place for place, document in enumerate(documents)}
            records.sort(key=lambda pair: places.get(resolved(pair[0]), len(places)))
        else:
            records.sort(key=lambda pair: _urgency(pair[1]))
        return [record for _, record in records]

    def catalogue(self, bundle: Path, deeds: Sequence[Deed], *, in_order: bool) -> list[Record]:
        """The deeds marked for review come first. The others stay in the order of their pages."""
        way = self._way_to(Path())
        checked = {resolved(entry.document): self._kept(entry) for entry in self.checked}
        urgent = sorted(deeds, key=lambda deed: deed.verdict.priority)
        fresh = [deed for deed in urgent if _excerpt(bundle, deed) not in checked]
        priorities = {deed.first_page: place for place, deed in enumerate(fresh, 1)}
        records = []
        for deed in deeds:
            excerpt, pages = _excerpt(bundle, deed), (deed.first_page, deed.last_page)
            places = [cell for page in (deed.starts_at, deed.ends_at) for cell in (str(page.file), page.name)]
            record: Record = {"type": deed.verdict.label, "proposed": proposal(deed.verdict.label, pages)}
            record |= self._cells(excerpt, deed.verdict._replace(priority=priorities.get(deed.first_page, 0)), way)
            record |= checked.pop(excerpt, {})
            # A person may have moved the pages, so what follows from them is written anew in a checked row too.
            record |= dict(zip(("first_page", "last_page", *_PLACES), [*pages, *places], strict=True))
            record |= {"opening": deed.verdict.opening, "bundle_pages": deeds[-1].last_page}
            records.append(record | {"bundle": str(bundle), "relative_to": way})
        if not in_order:
            records.sort(key=lambda record: _urgency(record) if record["review"] else math.inf)
        return [*records, *checked.values()]

    def _cells(self, document: Document, verdict: Verdict, way: str) -> Record:
        added = self._added.get(resolved(document), {}) if self._added else {}
        return added | {
            "confidence": round(verdict.confidence, 4),
            "review": "yes" if verdict.reason else "",
            "reason": verdict.reason,
            "words": " ".join(verdict.words),
            "opening": verdict.opening,
            "priority": verdict.priority,
            "relative_to": way,
        }

    def _kept(self, entry: Entry) -> Record:
        """A checked row as it was, without the doubts of the model that it came from."""
        record: Record = {column_key(name): cell for name, cell in entry.row.all_cells.items()}
        record |= dict.fromkeys((*_VERDICT, "priority")) | self._added_cells(entry)
        if not entry.is_ticked:
            record["checked"] = "yes"
        if isinstance(excerpt := entry.document, Excerpt):
            record |= {"first_page": excerpt.first_page, "last_page": excerpt.last_page, "type": entry.label}
            record |= {"bundle": str(excerpt.bundle.resolve()), "bundle_pages": excerpt.bundle_pages}
        return record


def _urgency(record: Record) -> float:
    """A checked row has no priority, and comes last."""
    return float(record["priority"] or math.inf)


def _excerpt(bundle: Path, deed: Deed) -> Document:
    return resolved(Excerpt(bundle, deed.first_page, deed.last_page))


def _earlier_entries(output: Path, *, is_catalogue: bool) -> list[Entry]:
    if not output.is_file() or not output.stat().st_size:
        return []
    try:
        if not is_result(table := Table(output)):
            return []
        earlier = read_label_table(table)
    except InputError as error:
        raise InputError(output, f"{error.cause} (this table may hold checked rows, so it is not replaced)") from None
    if earlier.is_catalogue == is_catalogue:
        return earlier.entries
    if any(entry.is_checked for entry in earlier.entries):
        raise InputError(output, "this holds checked rows of the other kind of result; name another file")
    return []
