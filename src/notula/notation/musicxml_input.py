"""Open a user's MusicXML file, plain or compressed, within limits."""

import zipfile
import zlib
from pathlib import Path

from lxml import etree

from notula.errors import InputError
from notula.xml_input import check_size, parse_xml, read_xml

SUFFIXES = (".musicxml", ".xml", ".mxl")


def read_musicxml(path: Path) -> etree._Element:
    if path.suffix.lower() != ".mxl":
        return read_xml(path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
            container = parse_xml(path, archive.read("META-INF/container.xml"))
            return parse_xml(path, archive.read(next(container.iter("{*}rootfile")).get("full-path", "")))
    except (zipfile.BadZipFile, zlib.error, KeyError, StopIteration):
        raise InputError(path, "not a compressed MusicXML file") from None
