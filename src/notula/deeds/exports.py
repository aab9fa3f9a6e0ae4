"""The pages among the files of a folder or a zip: each once, and in order.

An export often holds a page several times, in several formats or from several steps. METS says which files are one
page, and where it belongs. Without METS, the names of the files do.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from notula.deeds import archives
from notula.deeds.copies import PageKey, folder_key, not_yet_unpacked, page_key, preference
from notula.deeds.formats import SUFFIXES, mets
from notula.deeds.twin_folders import key_in, twin_folders
from notula.errors import InputError
from notula.files import NaturalKey, natural_key

OnError = Callable[[InputError], None]

_TEXT_TYPE = re.compile(r"xml|html|hocr|^text/")


@dataclass
class ListedPage:
    order: list[NaturalKey]
    copies: list[Path] = field(default_factory=list)  # the best first; none if METS knows only the page's image
    mets_file: Path | None = None


def fail(error: InputError) -> None:
    """What is done about an unusable file unless the caller wants to go on."""
    raise error


def is_text(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES


def list_pages(inputs: Sequence[Path], on_error: OnError = fail) -> list[ListedPage]:
    """The pages in these files, folders and zips. A METS file stands for the pages that it lists."""
    files: list[Path] = []
    for given in inputs:
        try:
            files += _files_of(given)
        except InputError as error:
            on_error(error)
    return pages_among(files, set(inputs), on_error)


def _files_of(given: Path) -> list[Path]:
    if mets.recognises(given):
        nearby = _by_name(archives.files_under(given.parent))
        found = (_find(given, listed, nearby) for page in mets.read(given) for listed in page)
        if not (files := [file for file in found if file]):
            raise InputError(given, "none of the transcripts that this lists is in its folder")
        return [given, *files]
    if not archives.is_folder(given):
        return [given]
    files = archives.files_under(given)
    if files and not any(is_text(file) or file.suffix.lower() == ".zip" for file in files):
        raise InputError(given, f"no recogniser's output in this folder ({', '.join(SUFFIXES)})")
    return files


def pages_among(files: list[Path], named: set[Path], on_error: OnError) -> list[ListedPage]:
    """The files in `named` are pages whatever their names."""
    files = _with_zips_opened(sorted(set(files)), on_error)
    listing = _Listing(files)
    mets_files = [file for file in files if mets.recognises(file)]
    for file in mets_files:
        try:
            listing.follow(file, on_error)
        except InputError as error:
            on_error(error)
    listing.taken.update(mets_files)
    unlisted = [file for file in files if file not in listing.taken and (is_text(file) or file in named)]
    twins = twin_folders(unlisted)
    for file in unlisted:
        listing.add_by_name(file, key_in(twins.get(file.parent, file.parent), file), is_named=file in named)
    for page in listing.pages:
        page.copies.sort(key=preference)
    return sorted(listing.pages, key=lambda page: page.order)


def _with_zips_opened(files: list[Path], on_error: OnError) -> list[Path]:
    loose: list[Path] = []
    packed: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        outer = archives.zip_of(file)
        try:
            members = archives.files_under(file) if outer == file else [file]
        except InputError as error:
            on_error(error)
            continue
        for member in members:
            if outer and member.suffix.lower() == ".zip":
                on_error(InputError(member, "a zip within a zip is not read; unpack the outer one"))
            else:
                (packed[outer] if outer else loose).append(member)
    earlier = defaultdict(list)
    for file in loose if packed else ():
        earlier[file.name].append(file)
    for members in packed.values():
        # Images would only be slow to compare. A name without a suffix may be a transcript that METS lists.
        for member in not_yet_unpacked([file for file in members if is_text(file) or not file.suffix], earlier):
            loose.append(member)
            earlier[member.name].append(member)
    return loose


def _by_name(files: list[Path]) -> dict[str, Path]:
    """File systems differ in how they write accents, and METS may come from another."""
    return {unicodedata.normalize("NFC", str(file)): file for file in files}


def _is_transcript(listed: mets.Listed) -> bool:
    suffix = PurePosixPath(listed.address).suffix.lower()
    return suffix in SUFFIXES or (not suffix and bool(_TEXT_TYPE.search(listed.media_type)))


def _find(mets_file: Path, listed: mets.Listed, files: dict[str, Path]) -> Path | None:
    """The transcript at an address, if it is among the files below the METS file. Nothing else is ever opened.

    The address may be a URL, or a path on the machine that made the export, so its start is dropped until it fits.
    """
    if not _is_transcript(listed):
        return None
    for address in listed.address, unquote(listed.address):
        parts = [part for part in re.split(r"[/\\]", address) if part]
        for start in range(len(parts)):
            if file := files.get(unicodedata.normalize("NFC", str(mets_file.parent.joinpath(*parts[start:])))):
                return file
    return None


def _before_names(place: int) -> NaturalKey:
    """Sorts by place, and before any name."""
    return ["", -1, "", place], ""


class _Listing:
    def __init__(self, files: list[Path]) -> None:
        self.pages: list[ListedPage] = []
        self.taken: set[Path] = set()
        self._files = _by_name(files)
        self._by_key: dict[PageKey, ListedPage] = {}
        self._bags = {file.parent for file in files if file.name == "bagit.txt"}
        self._documents: set[PageKey] = set()  # the folders whose pages METS has listed
        self._above_documents: set[PageKey] = set()

    def follow(self, mets_file: Path, on_error: OnError) -> None:
        listed_pages = mets.read(mets_file)
        found = [[file for item in page if (file := _find(mets_file, item, self._files))] for page in listed_pages]
        if not any(found):
            return  # it describes images, or files on a server
        document = folder_key(mets_file.parent)
        self._documents.add(document)
        self._above_documents.update(document[:length] for length in range(len(document)))
        seen_before = not self.taken.isdisjoint(file for files in found for file in files)
        own: dict[PageKey, ListedPage] = {}
        for number, (listed, files) in enumerate(zip(listed_pages, found, strict=True), 1):
            wanted = [item.address for item in listed if _is_transcript(item)]
            if wanted and not files:
                cause = f'page {number} ("{wanted[0]}") is missing; restore it, or remove this file to go by names'
                on_error(InputError(mets_file, cause))
            fresh = [file for file in reversed(files) if file not in self.taken]  # a later group is a later step
            if not fresh and (files or seen_before):
                continue
            keys = [page_key(file) for file in files]
            page = next((self._by_key[key] for key in keys if key in self._by_key), None)
            if page is None:
                order = [*map(natural_key, document), _before_names(len(self.pages))]
                self.pages.append(page := ListedPage(order, mets_file=mets_file))
            page.copies[:0] = fresh
            self.taken.update(fresh)
            own |= dict.fromkeys(keys, page)
        self._by_key |= own  # only now: what one METS file calls two pages are two, whatever their names

    def add_by_name(self, file: Path, key: PageKey, *, is_named: bool) -> None:
        if key not in self._by_key:
            if not is_named and self._is_about_the_export(file, key):
                return
            self._by_key[key] = ListedPage(list(map(natural_key, key)))
            self.pages.append(self._by_key[key])
        self._by_key[key].copies.append(file)

    def _is_about_the_export(self, file: Path, key: PageKey) -> bool:
        """Whether a file that METS does not list is a log, a checksum or the text of all the pages in one."""
        folder = key[:-1]
        if file.name == "metadata.xml":
            return folder in self._documents
        if file.suffix.lower() != ".txt":
            return False
        is_log = file.name == "log.txt" and folder in self._above_documents
        return is_log or file.parent in self._bags or folder in self._documents or key in self._documents
