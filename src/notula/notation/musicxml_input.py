"""Open a user's MusicXML file, plain or compressed, within limits."""

import zipfile
import zlib
from pathlib import Path

from lxml import etree

from notula.errors import InputError

SUFFIXES = (".musicxml", ".xml", ".mxl")
MOST_BYTES = 200_000_000  # after unpacking; a symphony has about 20 million


def read_musicxml(path: Path) -> etree._Element:
    try:
        if path.suffix.lower() != ".mxl":
            _check_size(path, path.stat().st_size)
            return _parse(path, path.read_bytes())
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            container = _parse(path, archive.read("META-INF/container.xml"))
            return _parse(path, archive.read(next(container.iter("{*}rootfile")).get("full-path", "")))
    except (zipfile.BadZipFile, zlib.error, KeyError, StopIteration):
        raise InputError(path, "not a compressed MusicXML file") from None


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(path, f"more than {MOST_BYTES // 10**6} MB of XML")


def _parse(path: Path, content: bytes) -> etree._Element:
    """libxml2 itself refuses nesting deeper than 256."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(path, f"not well-formed XML ({error.msg})") from None
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root
