"""One reading on disk: its sources, what was seen on each page, and the corrections.

reading.json      the sources' names and the pages to read
corrections.json  every correction in order, and how many are in force
sources/0.pdf     the files as they came
pages/1.json      what was seen on a page; it never changes, but to migrate
pages/1-0.jpg     a picture of each of its systems
pages/1.warnings  its warnings again, for quick answers; made afresh if it is missing
pages/summary     the title, and how much is left to check; likewise
pages/script      the script of the first page that was not in Latin letters, for those that follow
"""

from itertools import takewhile
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from notula.corrections.history import History
from notula.corrections.stored_page import PageOutline, StoredPage
from notula.corrections.version1.page import migrate_page
from notula.files import replacing
from notula.notation.warning import ScoreWarning
from notula.reader.record import PageRecord
from notula.versions import StoredFormat

_CONTENTS = StoredFormat("saved reading", version=1, name="notula-reading")
_PAGE = StoredFormat("saved reading", version=2, name="notula-page", migrations={1: migrate_page})
# Version 1 counted its way to each note. Those corrections get their ids as they are replayed.
_HISTORY = StoredFormat("saved reading", version=2, name="notula-corrections")
# Stored files are found by these, so the list may not grow with the kinds of file that are read.
_KEPT_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".heif", ".bmp")


class PagePlace(NamedTuple):
    source: int
    place: int  # within its file, from 0
    number: int  # through all the input, from 1


class Contents(BaseModel):
    names: list[str] = Field(min_length=1)
    sheets: list[PagePlace] = Field(min_length=1)
    stopped: str | None = None  # why the reading ended before its last page
    scan: str | None = None  # made from the content of the sources
    handwritten: bool = False
    origin: str = ""  # how it was made from another score, if it was
    turns: dict[int, int] = {}  # by page number: the quarter turns clockwise that a person says make it upright

    def warnings_of(self, record: PageRecord) -> list[ScoreWarning]:
        """Among several files, each message names its file."""
        if len(self.names) == 1:
            return list(record.warnings)
        name = f"{record.page.source}: "
        return [warning._replace(message=name + warning.message.removeprefix(name)) for warning in record.warnings]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.contents_file, self.history_file = path / "reading.json", path / "corrections.json"
        self.script_file = path / "pages" / "script"
        self.summary_file = path / "pages" / "summary"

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

    def contents(self) -> Contents:
        return _load(Contents, _CONTENTS, self.contents_file)

    def history(self) -> History:
        return _load(History, _HISTORY, self.history_file) if self.history_file.exists() else History()

    def save(self, record: Contents | History) -> None:
        if isinstance(record, Contents):
            _save(record, _CONTENTS, self.contents_file)
        else:
            _save(record, _HISTORY, self.history_file)

    def pages_read(self, contents: Contents) -> list[int]:
        """Up to the first that is missing, so that a system's number never changes."""
        return list(takewhile(lambda n: self.page_file(n).exists(), (sheet.number for sheet in contents.sheets)))

    def page(self, number: int) -> StoredPage:
        page = _load(StoredPage, _PAGE, self.page_file(number))
        if page.record.page.number != number:
            raise _PAGE.damaged(self.page_file(number))
        return page

    def outline(self, number: int) -> PageOutline:
        return _load(PageOutline, _PAGE, self.page_file(number))

    def save_page(self, page: StoredPage) -> None:
        _save(page, _PAGE, self.page_file(page.record.page.number))


Stored = TypeVar("Stored", Contents, History, PageOutline, StoredPage)


def _load(model: type[Stored], stored: StoredFormat, path: Path) -> Stored:
    try:
        return model.model_validate(stored.parse(path, path.read_bytes()))
    except ValidationError:
        raise stored.damaged(path) from None


def _save(content: BaseModel, stored: StoredFormat, path: Path) -> None:
    with replacing(path) as file:
        # The reader measures with numpy, whose truth values and numbers may find their way into a record.
        file.write(to_json(stored.stamp(content.model_dump(warnings=False)), fallback=np.generic.item))
