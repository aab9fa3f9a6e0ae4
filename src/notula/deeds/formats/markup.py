"""Telling PAGE, ALTO and hOCR apart. hOCR is often HTML that is not well-formed XML."""

import re
from pathlib import Path

from lxml import etree

from notula.deeds.formats import alto, hocr, page_xml
from notula.deeds.formats.spots import Page
from notula.errors import InputError
from notula.xml_input import MalformedXMLError, declares_entities, parse_xml

START_BYTES = 8192  # within which the root element starts


class NotAPageError(InputError):
    """Sound markup of another kind, like the METS file in an export."""


def read(path: Path, data: bytes) -> list[Page]:
    if not data.strip():
        return []
    root = _parse(path, data)
    name = root.tag.rpartition("}")[2].lower()
    if name == "pcgts":
        return page_xml.read(path, root)
    if name == "alto":
        return alto.read(path, root)
    if pages := hocr.read(path, root):
        return pages
    raise NotAPageError(path, "neither PAGE XML, ALTO nor hOCR")


def _parse(path: Path, data: bytes) -> etree._Element:
    is_html = re.search(rb"<html[\s>]|class=.ocr_page", data[:START_BYTES], re.IGNORECASE)
    try:
        root = parse_xml(path, data, keep_entities=True)
    except MalformedXMLError:
        if is_html:
            return _parse_html(path, data)
        raise
    if declares_entities(root):
        raise InputError(path, "declares XML entities, which are not expanded")
    if is_html and any(True for _ in root.iter(etree.Entity)):
        return _parse_html(path, data)  # which knows &nbsp; and its like
    return root


def _parse_html(path: Path, data: bytes) -> etree._Element:
    data.decode()  # the parser would pass over bad bytes in silence
    if not re.search(rb"</(html|body|div)>\s*(<!--[^>]*>\s*)?$", data[-1024:], re.IGNORECASE):
        raise InputError(path, "the file is cut short")
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(data, parser)
    for error in parser.error_log.filter_from_fatals():
        raise InputError(path, f"line {error.line}: {error.message.split(',')[0].strip().lower()}")
    if root is None:
        raise InputError(path, "no HTML in this file")
    return root
