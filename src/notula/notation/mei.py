"""MEI, which Verovio makes from our MusicXML. Each piece is an `mdiv` of its own, with each of its bars once."""

from dataclasses import replace
from typing import IO

from lxml import etree

from notula.notation.engraver import Engraver
from notula.notation.musicxml import musicxml_text
from notula.notation.musicxml_header import printable
from notula.notation.score_data import ScoreData

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CONVERTER = Engraver(breaks="none", expandNever=True)


def write_mei(score: ScoreData, file: IO[bytes]) -> None:
    pieces = score.movements if len(score.pieces) > 1 else [score]
    book = to_mei(pieces[0])
    (body,) = book.iterfind("{*}music/{*}body")
    taken = {element.get(_ID) for element in book.iter(etree.Element)}
    for number, piece in enumerate(pieces[1:], 2):
        (division,) = to_mei(piece).iterfind("{*}music/{*}body/{*}mdiv")
        _rename(division, taken, f"-{number}")
        body.append(division)
    for number, (division, piece) in enumerate(zip(body, pieces, strict=True), 1):
        division.set("n", str(number))
        if heading := piece.bars[0].movement:
            division.set("label", printable(heading))
    book.getroottree().write(file, encoding="UTF-8", xml_declaration=True)


def to_mei(piece: ScoreData) -> etree._Element:
    bars = [replace(bar, rest_bars=0) for bar in piece.bars]  # Verovio drops the directions over a multi-bar rest
    mei = _CONVERTER.load(musicxml_text(replace(piece, bars=bars))).getMEI()
    parser = etree.XMLParser(collect_ids=False, recover=True, huge_tree=True)  # Verovio repeats some attributes
    return etree.fromstring(mei.encode(), parser)


def _rename(division: etree._Element, taken: set[str | None], suffix: str) -> None:
    """Every piece calls its parts P1, P2 and so on, and an id may stand in a file only once."""
    elements = list(division.iter(etree.Element))
    renamed = set()
    for element in elements:
        if (name := element.get(_ID)) and name in taken:
            element.set(_ID, name + suffix)
            renamed.add(f"#{name}")
    for element in elements:
        taken.add(element.get(_ID))
        for attribute, value in element.items():
            if not renamed.isdisjoint(links := str(value).split()):
                element.set(attribute, " ".join(link + suffix * (link in renamed) for link in links))
