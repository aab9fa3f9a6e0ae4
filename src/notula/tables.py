"""Reading tables of labels as people save them, and writing results whose text a spreadsheet will not run."""

import csv
import io
import math
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from notula.errors import InputError, UsageError
from notula.files import replacing

Cell = str | int | float | None
Lines = Iterator[tuple[int, list[str]]]

MAX_BYTES = 256 * 2**20
MAX_TITLE_ROWS = 50
MAX_COLUMNS = 1000
SHEET_ROWS = 2**20  # the most that a worksheet holds
SEPARATORS = ",;\t|"

# Leading apostrophes count too, so that removing the guard again gives back exactly what was written.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Row:
    """A row of a table. `row[column]` is the trimmed text, empty for an optional column that is absent."""

    table: Path
    line: int
    cells: dict[str, str]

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
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, may_be_empty: Sequence[str] = ()
) -> list[Row]:
    """The rows below the header that names the `required` columns, whose cells are filled unless `may_be_empty`."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path, f"a table may have at most {MAX_BYTES >> 20} MB")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(path, "save this table as xlsx or CSV")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    found = []
    for lines in _sheets(path) if is_workbook else _splittings(path):
        for _, cells in islice(lines, MAX_TITLE_ROWS + 1):
            if set(required) <= set(header := _as_header(cells)):
                found.append((header, lines))
                break
    if not found:
        raise InputError(path, f"no header row with the columns {' and '.join(required)}")
    if is_workbook and len(found) > 1:
        raise InputError(path, f"several sheets have the columns {' and '.join(required)}; keep one")
    header, lines = max(found, key=lambda candidate: len(candidate[0]))
    filled = [column for column in required if column not in may_be_empty]
    rows = list(_rows(path, header, lines, filled, [*may_be_empty, *optional], strict_width=not is_workbook))
    if not rows:
        raise InputError(path, "no rows below the header")
    return rows


def _as_header(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", "_", cell.strip()).casefold() for cell in cells]


def _rows(
    path: Path, header: list[str], lines: Lines, required: Sequence[str], optional: Sequence[str], *, strict_width: bool
) -> Iterator[Row]:
    wanted = [*required, *optional]
    for column in wanted:
        if header.count(column) > 1:
            raise InputError(path, f'two columns are called "{column}"')
    for line, cells in lines:
        if not "".join(cells).strip() or _as_header(cells) == header:
            continue
        named = dict(zip(header, cells, strict=False))
        row = Row(path, line, {column: _clean(named.get(column, ""), column) for column in wanted})
        if strict_width and "".join(cells[len(header) :]).strip():
            raise row.error("more cells than the header has; put quotes around a cell that holds the separator")
        for column in required:
            if not row[column]:
                raise row.error(f"the {column} is empty")
            if "\n" in row[column]:
                raise row.error(f"the {column} runs over several lines; is a closing quote missing?")
        yield row


def _clean(text: str, column: str) -> str:
    text = text.replace("\0", "").strip()
    # A file system may tell the two ways to write an accent apart; nothing else should.
    return text if column in ("file", "image") else unicodedata.normalize("NFC", text)


def _splittings(path: Path) -> list[Lines]:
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

    return [split(separator) for separator in SEPARATORS]


def _sheets(path: Path) -> list[Lines]:
    from openpyxl import load_workbook  # slow to import, and most tables are CSV

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(path, f"a workbook may unpack to at most {MAX_BYTES >> 20} MB")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets: list[Lines] = []
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some writers state a wrong size
                    rows = enumerate(islice(sheet.iter_rows(values_only=True), SHEET_ROWS), 1)
                    sheets.append(iter([(line, list(map(_text, row[:MAX_COLUMNS]))) for line, row in rows if row]))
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
            file.write(as_csv(columns, rows, "\t" if path.suffix.lower() == ".tsv" else ",").encode())
        else:
            _write_workbook(file, path, [columns, *rows])


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str = ",") -> str:
    """CSV cannot mark text as text, so what a spreadsheet would take for a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    for row in [columns, *rows]:
        cells = map(_writable, row)
        writer.writerow("'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells)
    return text.getvalue()


def _writable(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _NOT_IN_XML.sub("\ufffd", re.sub("\r\n?", "\n", cell))
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_workbook(file: BinaryIO, path: Path, rows: list[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(rows) > SHEET_ROWS:
        raise UsageError(f"{path}: {len(rows)} rows do not fit a worksheet; write CSV")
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
