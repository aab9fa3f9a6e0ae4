"""Reading tables of labels as people save them, and writing results whose text a spreadsheet will not run."""

import codecs
import csv
import io
import math
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import BinaryIO

from notula.errors import InputError, UsageError
from notula.files import replacing

Cell = str | int | float | None
Lines = Iterator[tuple[int, list[str]]]
Reading = Callable[[], Lines]  # starts a sheet, or the text under one separator, from its top

MAX_BYTES = 256 * 2**20
MAX_TITLE_ROWS = 50
MAX_COLUMNS = 1000
SHEET_ROWS = 2**20  # the most that a worksheet holds
SHEET_COLUMNS = 2**14
SEPARATORS = ",;\t|"

# Leading apostrophes count too, so that removing the guard again gives back exactly what was written.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_PATH_COLUMNS = ("file", "image", "bundle", "first_file", "last_file", "relative_to")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Row:
    """A row of a table. `row[column]` is the trimmed text, empty for an optional column that is absent."""

    table: Path
    line: int
    cells: dict[str, str]
    all_cells: dict[str, str] = field(default_factory=dict)  # also those not asked for, under the table's own names

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def error(self, cause: str) -> InputError:
        return InputError(self.table, f"line {self.line}: {cause}")

    def path(self, column: str = "file") -> Path:
        """The existing file or folder that the cell names, absolutely or relative to the table."""
        for spelling in self[column], self[column].replace("\\", "/"):
            if (path := self.table.parent / spelling).exists():
                return path
        raise self.error(f'"{self[column]}" does not exist (paths are relative to the table)')

    def number(self, column: str) -> float | None:
        """The cell as a number with a decimal point or comma, or None if it is empty."""
        if not (text := self[column]):
            return None
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(f'the comma in the {column} "{text}" may mark decimals or thousands; use a point or none')
        if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text):
            raise self.error(f'the {column} "{text}" is not a number')
        return float(text.replace(",", "."))


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    may_be_empty: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
) -> list[Row]:
    """The rows below the header that names the `required` columns, whose cells are filled unless `may_be_empty`.

    `names` gives the table's own name for a column, where that is another.
    """
    return Table(path).rows(required, optional, may_be_empty=may_be_empty, names=names)


class Table:
    """An open table, for a caller that accepts several kinds and tells them apart by their columns."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(path, f"a table may have at most {MAX_BYTES >> 20} MB")
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError(path, "save this table as xlsx or CSV")
        self.path = path
        self._is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        self._readings = _sheets(path) if self._is_workbook else _splittings(path)

    def _headers(self, columns: Sequence[str]) -> list[tuple[list[str], Lines]]:
        """For each sheet or separator that gives a row with these columns, that row and the lines below it."""
        wanted, found = set(map(column_key, columns)), []
        for reading in self._readings:
            lines = reading()
            for _, cells in islice(lines, MAX_TITLE_ROWS + 1):
                if wanted <= set(map(column_key, cells)):
                    found.append((cells, lines))
                    break
        return found

    def has(self, *columns: str) -> bool:
        return bool(self._headers(columns))

    def rows(
        self,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        may_be_empty: Sequence[str] = (),
        names: Mapping[str, str] | None = None,
    ) -> list[Row]:
        """As `read_table`."""
        own_names = {column: (names or {}).get(column, column) for column in (*required, *may_be_empty, *optional)}
        sought = [own_names[column] for column in required]
        if not (found := self._headers(sought)):
            raise InputError(self.path, f"no header row with the columns {' and '.join(sought)}")
        if self._is_workbook and len(found) > 1:
            raise InputError(self.path, f"several sheets have the columns {' and '.join(sought)}; keep one")
        header, lines = max(found, key=lambda candidate: len(candidate[0]))
        rows = []
        for row in self._rows_below(header, lines, own_names):
            for column in required:
                if not row[column] and column not in may_be_empty:
                    raise row.error(f"the {own_names[column]} is empty")
                if "\n" in row[column]:
                    raise row.error(f"the {own_names[column]} runs over several lines; is a closing quote missing?")
            rows.append(row)
        if not rows:
            raise InputError(self.path, "no rows below the header")
        return rows

    def _rows_below(self, header: list[str], lines: Lines, own_names: dict[str, str]) -> Iterator[Row]:
        keys = list(map(column_key, header))
        wanted = {column: column_key(name) for column, name in own_names.items()}
        for column, key in wanted.items():
            if keys.count(key) > 1:
                raise InputError(self.path, f'two columns are called "{own_names[column]}"')
        for line, cells in lines:
            if not "".join(cells).strip() or (column_key(cells[0]) == keys[0] and list(map(column_key, cells)) == keys):
                continue
            by_key = dict(zip(keys, cells, strict=False))
            chosen = {column: _clean(by_key.get(key, ""), column) for column, key in wanted.items()}
            named = {name.strip(): cell for name, cell in zip_longest(header, cells, fillvalue="") if name.strip()}
            row = Row(self.path, line, chosen, named)
            if not self._is_workbook and "".join(cells[len(header) :]).strip():
                raise row.error("more cells than the header has; put quotes around a cell that holds the separator")
            yield row


def column_key(name: str) -> str:
    """The same for the ways in which people type a column's name."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", name.strip())).casefold()


def _clean(text: str, column: str) -> str:
    text = text.replace("\0", "").strip()
    # A file system may tell the two ways to write an accent apart; nothing else should.
    return text if column in _PATH_COLUMNS else unicodedata.normalize("NFC", text)


def _splittings(path: Path) -> list[Reading]:
    """The text split at each usual separator. The header decides between them, which guessing from counts cannot."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(path, 'not UTF-8 text; save it as "CSV UTF-8" or xlsx') from None

    def split(separator: str) -> Lines:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                yield line, [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(path, f"line {line}: a cell is too long; is a closing quote missing?") from None

    return [partial(split, separator) for separator in SEPARATORS]


def _sheets(path: Path) -> list[Reading]:
    from openpyxl import load_workbook  # slow to import, and most tables are CSV

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(path, f"a workbook may unpack to at most {MAX_BYTES >> 20} MB")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets: list[Reading] = []
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some writers state a wrong size
                    rows = enumerate(islice(sheet.iter_rows(values_only=True), SHEET_ROWS), 1)
                    lines = [(line, list(map(_text, row[:MAX_COLUMNS]))) for line, row in rows if row]
                    sheets.append(lines.__iter__)
            return sheets
    except (zipfile.BadZipFile, zlib.error, KeyError, IndexError, TypeError, ValueError, SyntaxError):
        raise InputError(path, "not a readable xlsx workbook") from None


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before the work is done, a name that `write_table` cannot use or that would replace an input."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise UsageError(f"{path}: the name of a table ends in .csv or .xlsx, or in .tsv")
    check_target(path, inputs)


def check_target(path: Path, inputs: Iterable[Path] = ()) -> None:
    """The same check for a result of any kind."""
    if not path.parent.is_dir():
        raise UsageError(f"{path}: the folder {path.parent} does not exist")
    if path.is_dir():
        raise UsageError(f"{path}: this is a folder; name a file")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise UsageError(f"{path}: the result would replace an input")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write CSV, TSV or xlsx, by the name. Numbers stay numbers, text stays text; None and NaN leave a cell empty."""
    check_output(path)
    with replacing(path) as file:
        if path.suffix.lower() != ".xlsx":
            write_csv(file, columns, rows, "\t" if path.suffix.lower() == ".tsv" else ",")
        else:
            _write_workbook(file, path, [columns, *rows])


def write_csv(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str = ",") -> None:
    """CSV cannot mark text as text, so what a spreadsheet would take for a formula gets an apostrophe in front."""
    writer = csv.writer(codecs.getwriter("utf-8")(file), delimiter=separator, lineterminator="\n")
    for row in chain([columns], rows):
        cells = map(_writable, row)
        writer.writerow("'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells)


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str = ",") -> str:
    write_csv(file := io.BytesIO(), columns, rows, separator)
    return file.getvalue().decode()


def _writable(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _NOT_IN_XML.sub("\ufffd", re.sub("\r\n?", "\n", cell))
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_workbook(file: BinaryIO, path: Path, rows: list[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(rows) > SHEET_ROWS:
        raise UsageError(f"{path}: {len(rows)} rows do not fit a worksheet; write CSV")
    if len(rows[0]) > SHEET_COLUMNS:
        raise UsageError(f"{path}: {len(rows[0])} columns do not fit a worksheet; write CSV")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for row in rows:
        cells = [WriteOnlyCell(sheet, _writable(value)) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"  # the format keeps it text when it is edited
        sheet.append(cells)
    book.save(file)
