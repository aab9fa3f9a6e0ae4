"""The characters that a PDF's page carries, with their places among its pixels. The caller holds PDFium's lock."""

import ctypes
import math
import sys
import unicodedata
from contextlib import closing

import numpy as np
import pypdfium2
from pypdfium2 import raw

from notula.reader.geometry import Area, Point
from notula.reader.recognise.files.document import UNKNOWN, PdfCharacter

_MOST_CHARACTERS = 50_000  # a dense page has 5,000, notes and all; one with more is left to recognition
_SUBPIXELS = 64  # PDFium gives places in whole pixels, so it is asked about a bitmap this much finer
_HYPHENS = (0x02, 0xAD, 0x2010, 0x2011, 0xFFFE)  # PDFium gives the first or the last for one that ends a line
# Signs of the Standard Music Font Layout that stand among letters.
_SMUFL = {
    **dict.fromkeys((0xE260, 0xED60), "♭"),
    **dict.fromkeys((0xE261, 0xED61), "♮"),
    **dict.fromkeys((0xE262, 0xED62), "♯"),
    **dict.fromkeys((0xE550, 0xE551, 0xE552), "‿"),
    **{0xE870: "°", 0xE871: "ø", 0xE872: "+", 0xE873: "△", 0xE874: "-"},
}
_SPELT = _SMUFL | dict.fromkeys(_HYPHENS, "-")


def characters_of(page: pypdfium2.PdfPage, width: int, height: int) -> list[PdfCharacter]:
    """In the PDF's order, for the page drawn at this size. Blanks are left out, and so is a scan's hidden layer."""
    to_pixels = _to_pixels(page, width, height)
    pictures = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1)]
    with closing(page.get_textpage()) as text:
        count = text.count_chars()
        found = (_character(text.raw, index, to_pixels, pictures) for index in range(count))
        return [character for character in found if character] if count <= _MOST_CHARACTERS else []


def _to_pixels(page: pypdfium2.PdfPage, width: int, height: int) -> pypdfium2.PdfMatrix:
    """It allows for the page's rotation and crop box."""
    converter = pypdfium2.PdfPosConv(page, (0, 0, width * _SUBPIXELS, height * _SUBPIXELS, 0))
    side = max(page.get_size())
    origin, across, up = (np.divide(converter.to_bitmap(*p), _SUBPIXELS) for p in ((0, 0), (side, 0), (0, side)))
    return pypdfium2.PdfMatrix(*np.concatenate([(across - origin) / side, (up - origin) / side, origin]).tolist())


def _character(
    text: raw.FPDF_TEXTPAGE, index: int, to_pixels: pypdfium2.PdfMatrix, pictures: list[tuple[float, ...]]
) -> PdfCharacter | None:
    letter = UNKNOWN if raw.FPDFText_HasUnicodeMapError(text, index) else _letter(raw.FPDFText_GetUnicode(text, index))
    if letter.isspace() or raw.FPDFText_IsGenerated(text, index):
        return None
    drawn = raw.FPDFText_GetTextObject(text, index)
    if not drawn or raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None

    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    if any(box[0] < x.value < box[2] and box[1] < y.value < box[3] for box in pictures):  # it may lie under a scan
        return None
    raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
    room, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    raw.FPDFText_GetLooseCharBox(text, index, room)
    raw.FPDFText_GetMatrix(text, index, matrix)
    points = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return PdfCharacter(
        letter,
        font=ctypes.addressof(font.contents) if (font := raw.FPDFTextObj_GetFont(drawn)) else 0,
        size=abs(points) * math.hypot(to_pixels.a, to_pixels.b),
        origin=Point(*to_pixels.on_point(x.value, y.value)),
        ink=Area(*to_pixels.on_rect(left.value, bottom.value, right.value, top.value)),
        room=Area(*to_pixels.on_rect(room.left, room.bottom, room.right, room.top)),
    )


def _letter(code: int) -> str:
    if code in _SPELT:
        return _SPELT[code]
    if code > sys.maxunicode or unicodedata.category(chr(code)).startswith("C"):  # private, control or unassigned
        return UNKNOWN
    return chr(code)
