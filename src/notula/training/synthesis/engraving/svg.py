"""Reading the shapes out of Verovio's SVG, in staff spaces."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from lxml import etree

from notula.notation.engraver import font_folder
from notula.training.synthesis.sheet import Box, Point

Element = etree._Element

UNITS = 180.0  # SVG units in a staff space, at Verovio's default size
FONT_UNITS = 250.0  # font units in a staff space
FONTS = font_folder()
_NUMBER = re.compile(r"-?\d+\.?\d*")


@dataclass
class PlacedGlyph:
    code: str
    origin: Point
    size: float
    box: Box


def parse(svg: str) -> Element:
    """Parse a page, without its namespace and without what does not print."""
    root = etree.fromstring(svg.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode())
    for element in list(root.iter("g")):
        parent = element.getparent()
        unseen = element.get("visibility") == "hidden" or "placeholder" in element.get("class", "")
        if unseen and parent is not None:
            parent.remove(element)
    return root


def role(element: Element | None) -> str:
    return "" if element is None else element.get("class", "").partition(" ")[0]


def groups(element: Element, *roles: str) -> list[Element]:
    return [group for group in element.iter("g") if role(group) in roles]


def children(element: Element, *roles: str) -> list[Element]:
    return [group for group in element if role(group) in roles]


def points(element: Element) -> np.ndarray:
    numbers = _NUMBER.findall(element.get("d") or element.get("points") or "")
    return np.array(numbers[: len(numbers) // 2 * 2], dtype=float).reshape(-1, 2) / UNITS


def length(element: Element, name: str) -> float:
    return float(element.get(name, "0").removesuffix("px")) / UNITS


def rectangle(element: Element) -> tuple[float, ...]:
    """Left, top, width and height."""
    return tuple(length(element, name) for name in ("x", "y", "width", "height"))


@cache
def font_boxes(font: str) -> dict[str, Box]:
    """Each glyph's box around its origin. Glyphs that a font lacks come from Leipzig or Bravura."""
    boxes = {}
    for name in ("Bravura", "Leipzig", font):
        for entry in etree.parse(FONTS / f"{name}.xml").getroot():
            x, y, width, height = (float(entry.get(key, 0)) / FONT_UNITS for key in "xywh")
            boxes[entry.get("c", "")] = (x, -y - height, x + width, -y)
    return boxes


def place(code: str, origin: Point, size: float, font: str) -> PlacedGlyph:
    left, top, right, bottom = font_boxes(font).get(code, (0, 0, 0, 0))
    x, y = origin
    return PlacedGlyph(code, origin, size, (x + left * size, y + top * size, x + right * size, y + bottom * size))


def glyph(use: Element, font: str) -> PlacedGlyph:
    x, y, _, scale = map(float, _NUMBER.findall(use.get("transform", ""))[:4])
    code = use.get("{http://www.w3.org/1999/xlink}href", "")[1:5]
    return place(code, (x / UNITS, y / UNITS), scale * FONT_UNITS / UNITS, font)
