"""Open a user's MusicXML file, plain or compressed, within limits, and give its elements their times."""

import zipfile
import zlib
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from lxml import etree

from notula.errors import InputError
from notula.xml_input import check_size, parse_xml, read_xml

SUFFIXES = (".musicxml", ".xml", ".mxl")
_MOVES = {"note": 1, "forward": 1, "backup": -1}  # figured bass has a duration too, and takes no time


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


def timed_elements(root: etree._Element, tag: str) -> Iterator[tuple[int, Fraction, Fraction, etree._Element]]:
    """Each child of a measure with this tag, with its bar's index, its onset and its duration."""
    for part in root.iter("part"):
        divisions = Fraction(1)
        for index, measure in enumerate(part.iter("measure")):
            now = onset = Fraction(0)
            for element in measure:
                divisions = Fraction(element.findtext("divisions") or divisions)
                length = Fraction(element.findtext("duration", "0")) / divisions
                if element.find("chord") is None:
                    onset, now = now, now + length * _MOVES.get(element.tag, 0)
                if element.tag == tag:
                    yield index, onset + Fraction(element.findtext("offset", "0")) / divisions, length, element
