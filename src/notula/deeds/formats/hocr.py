"""hOCR, with words or with lines alone. Rejected readings of words and letters are left out."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from lxml.etree import _Element

from notula.deeds.formats.spots import Line, Page, Token, box_of, confidence_of, token

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"}
_WORDS = {"ocrx_word", "ocr_word"}
_LETTER_CHOICES = ("lstm_choices", "choice_", "timestep", "symbol_")  # the ids that Tesseract gives them
# The standard puts semicolons between properties; kraken has written commas.
_PROPERTY = re.compile(r"(?:^|[;,])\s*(bbox|x_wconf|x_confs?)\s+((?:[^;,]|,\d)*)")


def read(path: Path, root: _Element) -> list[Page]:
    pages = [element for element in root.iter("{*}*") if "ocr_page" in _classes(element)]
    if not pages and any(_classes(element) & (_LINES | _WORDS) for element in root.iter("{*}*")):
        pages = [root]
    return [_lines(path, page) for page in pages]


def _classes(element: _Element) -> set[str]:
    return set(element.get("class", "").split())


def _lines(path: Path, element: _Element) -> list[Line]:
    classes = _classes(element)
    if classes & _WORDS:
        # Letters in elements of their own are set on separate lines.
        text = "".join(piece.strip() if "\n" in piece else piece for piece in _pieces(element))
        return [[_token(path, element, text, of_line=False)]]
    inner = (part for part in element.iterfind("*") if not _rejected(part) and "ocr_page" not in _classes(part))
    lines = [line for part in inner for line in _lines(path, part)]
    if lines:
        return [[word for line in lines for word in line]] if classes & _LINES else lines
    if classes & {*_LINES, "ocr_par", "ocr_carea"}:
        return [[_token(path, element, "".join(_pieces(element)), of_line=True)]]
    return []


def _rejected(element: _Element) -> bool:
    return element.tag.rpartition("}")[2] == "del" or element.get("id", "").startswith(_LETTER_CHOICES)


def _pieces(element: _Element) -> Iterator[str]:
    yield element.text or ""
    for part in element:
        if isinstance(part.tag, str) and not _rejected(part):
            yield from _pieces(part)
        yield part.tail or ""


def _token(path: Path, element: _Element, text: str, *, of_line: bool) -> Token:
    line = element.sourceline
    properties = {name: values.split() for name, values in _PROPERTY.findall(element.get("title", ""))}
    confidence = None
    if percent := properties.get("x_wconf") or properties.get("x_conf"):
        confidence = confidence_of(path, line, percent[0], 100)
    elif letters := [confidence_of(path, line, value, 100) or 0 for value in properties.get("x_confs", ())]:
        confidence = fmean(letters) * (100 if max(letters) <= 0.01 else 1)  # some engines count to 1, some to 100
    return token(text, confidence, box_of(path, line, properties.get("bbox", [])), of_line=of_line)
