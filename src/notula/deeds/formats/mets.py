"""METS, which lists a document's pages in order and the files that hold each of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml.etree import _Element

from notula.deeds import archives
from notula.deeds.formats import format_name
from notula.errors import InputError
from notula.xml_input import check_size, parse_xml

_PAGE_TYPES = ("page", "single_page")  # the second is Transkribus's


class Listed(NamedTuple):
    """A file as METS names it."""

    address: str
    media_type: str


def recognises(path: Path) -> bool:
    if path.suffix.lower() not in (".xml", ".mets"):
        return False
    try:
        return format_name(path) == "mets" or path.name.lower() == "mets.xml"
    except (OSError, InputError):
        return False  # whoever reads it as a page will name the fault


def read(path: Path) -> list[list[Listed]]:
    """For each page, its files in the order of the file groups."""
    check_size(path, archives.size(path))
    root = parse_xml(path, archives.read_bytes(path))
    files = {file.get("ID", ""): file for file in root.iterfind("{*}fileSec//{*}file")}
    places = {name: place for place, name in enumerate(files)}
    maps = root.findall(".//{*}structMap")
    physical = [part for part in maps if part.get("TYPE", "").lower() == "physical"]
    pages = max((list(_pages(part)) for part in physical or maps), key=len, default=[])
    found = []
    for page in pages:
        # Transkribus points from an area within the file pointer.
        names = {pointer.get("FILEID", "") for pointer in page.iter("{*}fptr", "{*}area")} & files.keys()
        found.append([listed for name in sorted(names, key=places.__getitem__) for listed in _locations(files[name])])
    return found


def _pages(parent: _Element) -> Iterator[_Element]:
    """The divisions that are called pages, or else the innermost that point to files."""
    divisions = parent.findall("{*}div")
    if all(re.fullmatch(r"\s*\d{1,18}\s*", division.get("ORDER", "")) for division in divisions):
        divisions.sort(key=lambda division: int(division.get("ORDER", "")))
    for division in divisions:
        if division.get("TYPE", "").lower() in _PAGE_TYPES:
            yield division
        elif inner := list(_pages(division)):
            yield from inner
        elif division.find("{*}fptr") is not None:
            yield division


def _locations(file: _Element) -> Iterator[Listed]:
    for location in file.iterfind("{*}FLocat"):
        for name, address in location.attrib.items():
            if str(name).rpartition("}")[2] in ("href", "LOCREF"):  # METS 1 and METS 2
                yield Listed(str(address), file.get("MIMETYPE", ""))
