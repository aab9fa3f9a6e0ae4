"""The one reader of users' XML. It keeps to limits, and neither fetches nor expands entities."""

import re
from pathlib import Path

from lxml import etree

from notula.errors import InputError

MOST_BYTES = 200_000_000  # after unpacking; a symphony has about 20 million
_LIBRARY_ADVICE = re.compile(r", line \d|,? (?:use|try) XML_PARSE|, see xml")  # where libxml2's cause ends


class MalformedXMLError(InputError):
    """For callers that can try again, as with HTML."""


def read_xml(path: Path, *, comments: bool = False) -> etree._Element:
    check_size(path, path.stat().st_size)
    return parse_xml(path, path.read_bytes(), comments=comments)


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(path, f"more than {MOST_BYTES // 10**6} MB of XML")


def parse_xml(path: Path, content: bytes, *, comments: bool = False, keep_entities: bool = False) -> etree._Element:
    """libxml2 itself refuses nesting deeper than 256.

    References to entities are dropped. With `keep_entities` they stay, as `etree.Entity` nodes, for a caller
    to whom a dropped one would be lost text.
    """
    check_size(path, len(content))
    drop = not comments
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=drop, remove_pis=drop)
    try:
        root = etree.fromstring(content.lstrip(), parser)  # some programs write a blank line before the declaration
    except etree.XMLSyntaxError as error:
        cause = _LIBRARY_ADVICE.split(error.msg)[0].strip()
        raise MalformedXMLError(path, f"not well-formed XML at line {error.lineno} ({cause})") from None
    if not keep_entities:
        etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def declares_entities(root: etree._Element) -> bool:
    declarations = root.getroottree().docinfo.internalDTD
    return declarations is not None and bool(declarations.entities())  # type: ignore[attr-defined]
