"""PAGE XML. The same text may stand at the region, the line and the word; the finest level that has any is read."""

from collections.abc import Iterator
from pathlib import Path

from lxml.etree import _Element

from notula.deeds.formats.spots import Box, Line, Page, Token, box_of, confidence_of, token
from notula.words import words_in


def read(path: Path, root: _Element) -> list[Page]:
    pages = []
    for page in root.iterfind("{*}Page"):
        listed = (name for order in page.iterfind("{*}ReadingOrder") for name in _reading_order(order))
        rank = {name: place for place, name in enumerate(listed)}
        regions = sorted(page.iterfind("*"), key=lambda region: rank.get(region.get("id", ""), len(rank)))
        pages.append([line for region in regions for line in _lines(path, region)])
    return pages


def _index(element: _Element) -> int:
    index = element.get("index", "")
    return int(index) if index.isdecimal() and len(index) < 10 else 10**9


def _reading_order(group: _Element) -> Iterator[str]:
    for member in sorted(group.iterfind("*"), key=_index):
        if name := member.get("regionRef"):
            yield name
        yield from _reading_order(member)


def _lines(path: Path, element: _Element) -> list[Line]:
    kind = element.tag.rpartition("}")[2]
    if kind == "TextLine":
        readings = _readings(path, element)
        fallback = readings[0][1] if readings else None
        if words := [word for part in element.iterfind("{*}Word") if (word := _word(path, part, fallback))]:
            return [words]
    elif not kind.endswith(("Region", "Cell")):
        return []
    elif inner := [line for part in element.iterfind("*") for line in _lines(path, part)]:
        return inner
    else:
        readings = _readings(path, element)
    box = _box(path, element)
    return [[token(line, sure, box, of_line=True)] for text, sure in readings[:1] for line in text.splitlines()]


def _word(path: Path, element: _Element, line_confidence: float | None) -> Token | None:
    if not (readings := _readings(path, element)):
        return None
    (text, confidence), *others = readings
    if confidence is None:
        return token(text, line_confidence, _box(path, element), of_line=True)
    rivals = {words_in(other): (other, sure) for other, sure in others if sure and words_in(other) != words_in(text)}
    return token(text, confidence, _box(path, element))._replace(rivals=tuple(rivals.values()))


def _readings(path: Path, element: _Element) -> list[tuple[str, float | None]]:
    """Texts with their confidences. The schema makes the one with the lowest index the main one."""
    found = []
    for reading in sorted(element.iterfind("{*}TextEquiv"), key=_index):
        if text := (reading.findtext("{*}Unicode") or reading.findtext("{*}PlainText") or "").strip():
            found.append((text, confidence_of(path, reading.sourceline, reading.get("conf"))))
    return found


def _box(path: Path, element: _Element) -> Box | None:
    if (outline := element.find("{*}Coords")) is None:
        return None
    before_2013 = [point.get(axis, "") for point in outline.iterfind("{*}Point") for axis in "xy"]
    return box_of(path, outline.sourceline, outline.get("points", "").replace(",", " ").split() or before_2013)
