"""Redraw one page of Verovio's SVG as the content of a PDF page. Only as much of SVG is known as Verovio writes."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from notula.notation.pdf import shapes
from notula.notation.pdf.embedding import Fonts
from notula.notation.pdf.faces import EM, Glyph, shape

Element = etree._Element

_HREF = "{http://www.w3.org/1999/xlink}href"
_SHAPES = ("path", "polygon", "polyline", "rect", "ellipse")
# What Verovio's style sheet says of its classes.
_BOLD, _ITALIC, _HIDDEN = {"ending", "fing", "reh", "tempo"}, {"dir", "dynam", "mNum"}, "placeholder"
_CAPS, _JOINS = {"round": 1, "square": 2}, {"round": 1, "bevel": 2}
_ANCHORS = {"middle": 0.5, "end": 1.0}  # the share of a text's width that lies before its point


class _Style(NamedTuple):
    size: float = 0.0
    bold: bool = False
    italic: bool = False
    anchor: float = 0.0

    def within(self, element: Element) -> "_Style":
        classes = element.get("class", "").split()
        size, weight, slant, anchor = map(element.get, ("font-size", "font-weight", "font-style", "text-anchor"))
        return _Style(
            shapes.numbers(size)[0] if size else self.size,
            weight == "bold" if weight else self.bold or not _BOLD.isdisjoint(classes),
            slant == "italic" if slant else self.italic or not _ITALIC.isdisjoint(classes),
            _ANCHORS.get(anchor, 0.0) if anchor else self.anchor,
        )


class _Line(NamedTuple):
    """Text that runs on from one point."""

    x: float | None  # None goes on from the line before, as a raised or lowered figure does
    y: float
    anchor: float
    glyphs: list[tuple[Glyph, float]]  # each with its size


class Painter:
    """Draws the pages of one PDF, which share their fonts and music signs."""

    def __init__(self) -> None:
        self.fonts = Fonts()
        self.signs: dict[str, str] = {}  # each sign's name among the PDF's resources, and its drawing

    def paint(self, svg: str, width: float, height: float) -> bytes:
        """The page's size is in points."""
        root = etree.fromstring(svg.encode(), etree.XMLParser(huge_tree=True, collect_ids=False))
        for sign in root.iterfind("{*}defs/{*}g"):
            if (name := _sign_name(sign.get("id", ""))) not in self.signs:
                self.signs[name] = " ".join(map(_sign_path, sign))
        (drawing,) = root.iterfind("{*}svg")
        _, _, across, down = shapes.numbers(drawing.get("viewBox", ""))
        scale = min(width / across, height / down)
        opening = f"{scale:f} 0 0 {-scale:f} {(width - scale * across) / 2:f} {height:f} cm"
        return "\n".join([opening, *self._children(drawing, _Style())]).encode()

    def _children(self, parent: Element, style: _Style) -> Iterator[str]:
        for element in parent.iterchildren(etree.Element):
            tag = element.tag.rpartition("}")[2]
            if element.get("visibility") == "hidden" or _HIDDEN in element.get("class", ""):
                continue
            if moved := element.get("transform"):
                yield f"q {shapes.transform(moved)}"
            if tag == "g":
                yield from self._children(element, style.within(element))
            elif tag == "use":
                yield f"{_sign_name(element.get(_HREF, ''))} Do"
            elif tag == "text":
                yield from self._text(element, style)
            elif tag in _SHAPES:
                yield _shape(tag, element)
            if moved:
                yield "Q"

    def _text(self, element: Element, style: _Style) -> Iterator[str]:
        lines = [_Line(0.0, 0.0, style.within(element).anchor, [])]
        _gather(element, style, lines)
        yield "BT"
        x, in_use = 0.0, None
        for line in lines:
            if line.x is not None:
                x = line.x - line.anchor * sum(glyph.advance * size / EM for glyph, size in line.glyphs)
            for glyph, size in line.glyphs:
                font, code = self.fonts.place(glyph)
                if (font, size) != in_use:
                    in_use = font, size
                    yield f"{font} {size:g} Tf"
                offset = glyph.offset * size / EM
                yield f"1 0 0 -1 {x + offset.real:.1f} {line.y - offset.imag:.1f} Tm <{code:02X}> Tj"
                x += glyph.advance * size / EM
        yield "ET"


def _gather(element: Element, style: _Style, lines: list[_Line]) -> None:
    style = style.within(element)
    x, y = element.get("x"), element.get("y")
    if x or y:
        keeps_start = not x and not lines[-1].glyphs
        start = float(x) if x else lines[-1].x if keeps_start else None
        lines.append(_Line(start, float(y) if y else lines[-1].y, style.anchor, []))
    if element.text and style.size:
        glyphs = shape(" ".join(element.text.splitlines()), bold=style.bold, italic=style.italic)
        lines[-1].glyphs.extend((glyph, style.size) for glyph in glyphs)
    for child in element.iterchildren("{*}tspan"):
        _gather(child, style, lines)


def _sign_name(reference: str) -> str:
    """Verovio adds a suffix of each page's own to a sign's code."""
    return "/" + reference.lstrip("#").partition("-")[0]


def _sign_path(path: Element) -> str:
    return f"q {shapes.transform(path.get('transform', ''))} {shapes.path_outline(path.get('d', ''))} f Q"


def _shape(tag: str, element: Element) -> str:
    """Everything is black. A shape is filled unless it says not, and stroked if it has a width."""
    outline, width = shapes.outline(tag, element), element.get("stroke-width")
    is_line = tag == "path" and outline.count(" ") <= 5  # a move and one line, which have no inside
    filled = not is_line and element.get("fill") != "none" and float(element.get("fill-opacity", "1")) > 0
    if not width and filled:
        return f"{outline} f"
    cap, join = _CAPS.get(element.get("stroke-linecap", ""), 0), _JOINS.get(element.get("stroke-linejoin", ""), 0)
    dashes = element.get("stroke-dasharray", "").replace(",", " ")
    return f"{width or 1} w {cap} J {join} j [{dashes}] 0 d {outline} {'B' if filled else 'S'}"
