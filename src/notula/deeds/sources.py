"""From a document, which is a file, a folder, a zip or some pages of one, to what its pages hold."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl

from notula.deeds import archives
from notula.deeds.copies import folder_key, is_format_folder
from notula.deeds.exports import ListedPage, list_pages, pages_among
from notula.deeds.formats import mets, read_file
from notula.deeds.formats.markup import NotAPageError
from notula.deeds.formats.spots import Reading
from notula.deeds.formats.transcript import continued, transcribe
from notula.errors import InputError
from notula.files import natural_order
from notula.words import SPELLING

FileReading = tuple[Path, Reading]


class Excerpt(NamedTuple):
    """A deed within a bundle. Pages count from 1."""

    bundle: Path
    first_page: int
    last_page: int
    bundle_pages: int | None = None  # how many the bundle had when these were counted, if that is known

    def overlaps(self, other: "Excerpt") -> bool:
        return self.bundle == other.bundle and self.first_page <= other.last_page and other.first_page <= self.last_page

    def __str__(self) -> str:
        return f"{self.bundle}, pages {self.first_page} to {self.last_page}"


Document = Path | Excerpt


def resolved(document: Document) -> Document:
    """The same for every way to name a document."""
    if isinstance(document, Excerpt):
        return Excerpt(document.bundle.resolve(), document.first_page, document.last_page)
    return document.resolve()


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(error.filename or path, (error.strerror or "cannot be read").lower()) from None


def read_page(
    page: ListedPage, following: ListedPage | None, named: Collection[Path], spelling: int = SPELLING
) -> FileReading | None:
    """The best copy that has words. None for markup of another kind, unless the user named that very file."""
    found = None
    for file in page.copies:
        try:
            with naming_faults(file):
                reading = read_file(file, spelling)
        except NotAPageError:
            if file in named:
                raise
            continue
        if reading.spots.height:
            return file, _with_last_word_whole(file, reading, following, spelling)
        found = found or (file, reading)
    return found


def _with_last_word_whole(file: Path, reading: Reading, following: ListedPage | None, spelling: int) -> Reading:
    if not (reading.ends_broken and following and following.copies):
        return reading
    if folder_key(following.copies[0].parent) != folder_key(file.parent):
        return reading
    try:
        found = read_page(following, None, (), spelling)
    except InputError:
        return reading  # that page is reported in its own turn
    return continued(reading, found[1]) if found else reading


def with_following(pages: Sequence[ListedPage]) -> Iterator[tuple[ListedPage, ListedPage | None]]:
    return zip(pages, [*pages[1:], None], strict=False)


def read_document(path: Path, spelling: int = SPELLING) -> list[FileReading]:
    with naming_faults(path):
        pages = list_pages([path])
    found = []
    for page, following in with_following(pages):
        if page.mets_file and not page.copies:
            found.append((page.mets_file, transcribe([])))  # a blank, so that pages are counted as METS counts them
        elif reading := read_page(page, following, [path], spelling):
            found.append(reading)
    return found


class DocumentReader:
    """Reads documents one after another. A bundle is read once for a run of excerpts from it."""

    def __init__(self, spelling: int = SPELLING) -> None:
        self._spelling = spelling
        self._bundle: Path | None = None
        self._pages: list[FileReading] = []

    def read(self, document: Document) -> list[FileReading]:
        if not isinstance(document, Excerpt):
            return read_document(document, self._spelling)
        if document.bundle != self._bundle:
            files = read_document(document.bundle, self._spelling)
            self._pages = [(file, page) for file, reading in files for page in _single_pages(reading)]
            self._bundle = document.bundle
        check_excerpt(document, len(self._pages))
        return self._pages[document.first_page - 1 : document.last_page]


def check_excerpt(excerpt: Excerpt, pages: int) -> None:
    """Refuse an excerpt that does not fit a bundle of so many pages."""
    if excerpt.bundle_pages not in (None, pages):
        cause = f"this has {pages} pages, but had {excerpt.bundle_pages} when its catalogue was made"
        raise InputError(excerpt.bundle, f"{cause}; mend the catalogue's page numbers and its column bundle_pages")
    if excerpt.last_page > pages:
        raise InputError(excerpt.bundle, f"this has {pages} pages, but its catalogue names page {excerpt.last_page}")


def _single_pages(reading: Reading) -> Iterator[Reading]:
    bounds = reading.spots["page"].search_sorted(pl.Series(range(len(reading.pages) + 1), dtype=pl.Int32)).to_list()
    spots = reading.spots.with_columns(page=pl.lit(0, pl.Int32))
    for number, name in enumerate(reading.pages):
        lines = [reading.lines[number]] if reading.lines else None
        yield Reading(spots[bounds[number] : bounds[number + 1]], [name], lines)


def documents_in(folder: Path) -> list[Path]:
    """Each page directly inside, once, and each folder or zip. One that holds several exports gives each of them."""

    def reported_later(error: InputError) -> None:
        """A fault within a folder or zip comes up again when that document is read."""

    def child_of(path: Path) -> Path:
        return folder / path.relative_to(folder).parts[0]

    def holds_a_document(child: Path) -> bool:
        return archives.is_folder(child) and not is_format_folder(child.name)

    files = archives.files_under(folder)
    with naming_faults(folder):
        pages = pages_among(files, set(), reported_later)
    if any(page.mets_file and page.mets_file.parent == folder for page in pages):
        return [_best_copy(page) for page in list_pages([folder]) if page.copies]
    documents: set[Path] = set()
    inside: dict[Path, set[Path]] = {}  # for each folder or zip with pages, the folders of its METS files
    for page in pages:
        if page.copies and not holds_a_document(child := child_of(page.copies[0])):
            documents.add(_best_copy(page))
        elif page.copies:
            inside.setdefault(child, set()).add(page.mets_file.parent if page.mets_file else child)
    for child, exports in inside.items():
        documents |= exports if len(exports) > 1 and child not in exports else {child}
    # A folder or zip that gave no page gets a row that says why, unless its pages are here in another copy.
    children = {child_of(file) for file in files} | set(folder.iterdir() if folder.is_dir() else ())
    for child in children - inside.keys():
        if not archives.is_hidden(child.name) and holds_a_document(child) and not _has_pages(child):
            documents.add(child)
    return sorted(documents, key=lambda path: (natural_order(path), path))


def _has_pages(folder: Path) -> bool:
    try:
        return bool(list_pages([folder]))
    except (InputError, OSError):
        return False


def _best_copy(page: ListedPage) -> Path:
    try:
        found = read_page(page, None, ()) if page.copies[1:] else None
    except InputError:
        found = None
    return found[0] if found else page.copies[0]


def is_one_file(document: Path) -> bool:
    return not archives.is_folder(document) and not mets.recognises(document)
