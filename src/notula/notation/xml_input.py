"""Parse a user's XML within limits. Entities are neither fetched nor expanded."""

from pathlib import Path

from lxml import etree

from notula.errors import InputError

MOST_BYTES = 200_000_000  # after unpacking; a symphony has about 20 million


def read_xml(path: Path, *, comments: bool = False) -> etree._Element:
    check_size(path, path.stat().st_size)
    return parse_xml(path, path.read_bytes(), comments=comments)


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(path, f"more than {MOST_BYTES // 10**6} MB of XML")


def parse_xml(path: Path, content: bytes, *, comments: bool = False) -> etree._Element:
    """libxml2 itself refuses nesting deeper than 256."""
    drop = not comments
    parser = etree.XMLParser(resolve_entities=False, remove_comments=drop, remove_pis=drop)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(path, f"not well-formed XML ({error.msg})") from None
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root
