"""One reading on disk: its sources, what was seen on each page, and the corrections.

reading.json      the sources' names and the pages to read
corrections.json  every correction in order, and how many are in force
sources/0.pdf     the files as they came
pages/1.json      what was seen on a page; written once, and never changed
pages/1-0.jpg     a picture of each of its systems
pages/1.warnings  its warnings again, for quick answers; made afresh if it is missing
"""

import json
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field, ValidationError

from notula.errors import InputError
from notula.files import replacing
from notula.review.codec import decoder, encode
from notula.review.corrections import Correction
from notula.review.scan import ReadPage

VERSION = 1
_DAMAGED = "the saved reading is damaged"
# Stored files are found by these, so the list may not grow with the kinds of file that are read.
_KEPT_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".heif", ".bmp")


class Sheet(NamedTuple):
    source: int
    place: int  # within its file, from 0
    number: int  # through all the input, from 1


class Manifest(BaseModel):
    format: Literal["notula-reading"] = "notula-reading"
    version: int = VERSION
    names: list[str] = Field(min_length=1)
    sheets: list[Sheet] = Field(min_length=1)
    stopped: str | None = None  # why the reading ended before its last page
    scan: str | None = None  # made from the content of the sources


class History(BaseModel):
    format: Literal["notula-corrections"] = "notula-corrections"
    version: int = VERSION
    revision: int = 0  # counts undoing and redoing too
    done: int = Field(default=0, ge=0)  # those after it have been undone
    corrections: list[Correction] = []
    tags: dict[int, str] = {}  # by place among the corrections: the name that a window gave its request


Record = TypeVar("Record", Manifest, History)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_file, self.history_file = path / "reading.json", path / "corrections.json"

    @property
    def is_imported(self) -> bool:
        """Whether it came as a `.notula` file."""
        return not (self.path / "sources").exists()

    def source(self, index: int, name: str) -> Path:
        """Nothing of a user's name reaches the disk but a suffix that the reader knows."""
        suffix = PurePath(name).suffix.lower()
        return self.path / "sources" / f"{index}{suffix if suffix in _KEPT_SUFFIXES else ''}"

    def page_file(self, number: int) -> Path:
        return self.path / "pages" / f"{number}.json"

    def warnings_file(self, number: int) -> Path:
        return self.path / "pages" / f"{number}.warnings"

    def picture_file(self, number: int, system: int) -> Path:
        return self.path / "pages" / f"{number}-{system}.jpg"

    def manifest(self) -> Manifest:
        return self._load(Manifest, self.manifest_file)

    def history(self) -> History:
        return self._load(History, self.history_file) if self.history_file.exists() else History()

    def save(self, record: Manifest | History) -> None:
        with replacing(self.manifest_file if isinstance(record, Manifest) else self.history_file) as file:
            file.write(record.model_dump_json().encode())

    def pages_read(self, manifest: Manifest) -> list[int]:
        """Up to the first that is missing, so that a system's number never changes."""
        return list(takewhile(lambda n: self.page_file(n).exists(), (sheet.number for sheet in manifest.sheets)))

    def page(self, number: int) -> ReadPage:
        try:
            page: ReadPage = decoder(ReadPage)(_parse(self.page_file(number)))
            if len(page.crops) != len(page.sighting.systems) or not page.frame.turn:
                raise ValueError
        except (ValueError, TypeError, LookupError):
            raise InputError(self.page_file(number), _DAMAGED) from None
        return page

    def save_page(self, number: int, page: ReadPage) -> None:
        with replacing(self.page_file(number)) as file:
            file.write(json.dumps({"format": "notula-page", "version": VERSION, **encode(page)}).encode())

    def _load(self, kind: type[Record], path: Path) -> Record:
        try:
            return kind.model_validate(_parse(path))
        except ValidationError:
            raise InputError(path, _DAMAGED) from None


def _parse(path: Path) -> object:
    try:
        record = json.loads(path.read_bytes())
        newer = record["version"] > VERSION
    except (ValueError, TypeError, LookupError, RecursionError):
        raise InputError(path, _DAMAGED) from None
    if newer:
        raise InputError(path, "the saved reading needs a newer Notula")
    return record
