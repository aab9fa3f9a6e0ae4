"""A zip of PDFs and images, read as one book in the natural order of their names. Nothing is unpacked to disk."""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

import numpy as np

from notula.errors import DamagedPageError, InputError
from notula.files import is_system_file, natural_order
from notula.reader.recognise.files.document import MOST_PAGES, NOT_PAGES, TOO_LONG, Document, PdfCharacter
from notula.requests import INPUT_SUFFIXES

_MOST_MEMBERS = 50_000  # leaves room for several other files beside each page
_MOST_MEMBER_BYTES = 500_000_000  # a member is unpacked in memory
_MOST_TOTAL_BYTES = 10_000_000_000  # all are unpacked once to count their pages, which takes a minute at this size
_MOST_REMEMBERED = 4 * MOST_PAGES
_ENCRYPTED = 1  # a bit of a member's flags
_PAGE_SUFFIXES = set(INPUT_SUFFIXES) - {".zip", ".cbz"}
# Other formats are zips too, and the pictures in them are thumbnails or crops. Each is known by a member.
_OTHER_FORMATS = {
    "reading.json": "a saved reading, not pages; notula review opens it",
    "META-INF/container.xml": NOT_PAGES,  # MXL, MuseScore, EPUB
    "META-INF/manifest.xml": NOT_PAGES,  # OpenDocument
    "[Content_Types].xml": NOT_PAGES,  # Word, PowerPoint
    "Index/Document.iwa": NOT_PAGES,  # Pages, Keynote
}


class _Fingerprint(NamedTuple):
    name: str
    checksum: int
    size: int


# A worker opens a long zip again for every few pages, and must not unpack all of it each time to count them.
_page_counts: dict[_Fingerprint, int] = {}


class _Page(NamedTuple):
    member: zipfile.ZipInfo
    place: int  # within the member, from 0


class ZipOfPages(Document):
    def __init__(self, path: Path, file: BinaryIO, open_member: Callable[[Path, BinaryIO], Document]) -> None:
        self._path, self._open_member = path, open_member
        self._opened: dict[zipfile.ZipInfo, Document] = {}  # the member last read, for its next page
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
            raise InputError(path, "the zip is truncated or damaged") from None
        files = self._files()
        members = [member for member in files if _name(member).suffix.lower() in _PAGE_SUFFIXES]
        self.left_out = [member.filename for member in files if _name(member).suffix.lower() not in _PAGE_SUFFIXES]
        self._check(members)
        self._pages: list[_Page] = []
        for member in members:
            count = self._count_pages(member)
            if len(self._pages) + count > MOST_PAGES:
                raise InputError(path, TOO_LONG)
            self._pages += [_Page(member, place) for place in range(count)]

    def __len__(self) -> int:
        return len(self._pages)

    def pixels(self, index: int) -> np.ndarray:
        member, place = self._pages[index]
        try:
            if member not in self._opened:
                self.close()
                self._opened[member] = self._unpack(member)
            return self._opened[member].pixels(place)
        except InputError as error:
            raise DamagedPageError(self._path, f"page {index + 1}, {member.filename}: {error.cause}") from None

    def enlargement(self, index: int) -> float:
        member, place = self._pages[index]
        return self._opened[member].enlargement(place)

    def text(self, index: int) -> Sequence[PdfCharacter]:
        member, place = self._pages[index]
        return self._opened[member].text(place)

    def close(self) -> None:
        while self._opened:
            self._opened.popitem()[1].close()

    def _files(self) -> list[zipfile.ZipInfo]:
        members = self._zip.infolist()
        if len(members) > _MOST_MEMBERS:
            raise InputError(self._path, f"the zip has more than {_MOST_MEMBERS:,} members")
        for member in members:
            if member.filename in _OTHER_FORMATS:
                raise InputError(self._path, _OTHER_FORMATS[member.filename])
        files = [member for member in members if not member.filename.endswith(("/", "\\"))]
        files = [member for member in files if not any(map(is_system_file, _name(member).parts))]
        return sorted(files, key=lambda member: natural_order(_name(member)))

    def _check(self, members: list[zipfile.ZipInfo]) -> None:
        if not members:
            raise InputError(self._path, "no PDFs or images in this zip")
        if len(members) > MOST_PAGES:
            raise InputError(self._path, TOO_LONG)
        if all(member.flag_bits & _ENCRYPTED for member in members):
            raise InputError(self._path, "the zip is password-protected")
        if sum(member.file_size for member in members) > _MOST_TOTAL_BYTES:
            raise InputError(self._path, f"the zip holds more than {_MOST_TOTAL_BYTES // 10**9} GB; unpack it first")

    def _count_pages(self, member: zipfile.ZipInfo) -> int:
        fingerprint = _Fingerprint(member.filename, member.CRC, member.file_size)
        count = _page_counts.get(fingerprint)
        if count is None:
            try:
                with closing(self._unpack(member)) as document:
                    count = len(document)
            except InputError:
                return 1  # a damaged page, whose cause is told when it is read
            if len(_page_counts) > _MOST_REMEMBERED:
                _page_counts.clear()
            _page_counts[fingerprint] = count
        return count

    def _unpack(self, member: zipfile.ZipInfo) -> Document:
        if member.flag_bits & _ENCRYPTED:
            raise InputError(self._path, "it is password-protected")
        if member.file_size > _MOST_MEMBER_BYTES:
            raise InputError(self._path, f"it is larger than {_MOST_MEMBER_BYTES // 10**6} MB; unpack the zip first")
        # Only for these methods does `zipfile` stop unpacking at the size that is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(self._path, "it is packed by an unusual method; unpack the zip first")
        try:
            with self._zip.open(member) as packed:
                content = packed.read(member.file_size)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
            raise InputError(self._path, "its data in the zip is damaged") from None
        return self._open_member(Path(_name(member).name), BytesIO(content))


def _name(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))  # some Windows programs write their own separator
