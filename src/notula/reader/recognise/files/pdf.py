"""The pages of a PDF, drawn by PDFium."""

import os
import re
import threading
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pypdfium2

from notula.errors import DamagedPageError, InputError
from notula.reader.recognise.files.document import Document, PdfCharacter
from notula.reader.recognise.files.pdf_damage import DamageFinder
from notula.reader.recognise.files.pdf_text import characters_of

# PDFium is not thread-safe, even between documents. Hold this for every call, and close each object while it is
# held: one that is left to the garbage collector is closed in whichever thread that runs.
PDFIUM_LOCK = threading.RLock()

_DPI = 300
_POINTS_AN_INCH = 72
_SHORTEST_SIDE, _LONGEST_SIDE = 2400, 6000  # pixels: bounds on a drawn page's longer side, whatever size it claims
_SCAN_SHARE = 0.9  # of the page's area, which an image covers if it is a scan of the page
_PAGES_BETWEEN_REOPENINGS = 20  # PDFium keeps every stream that it has read until the document is closed
_TAIL_BYTES = 1 << 16
_END_MARKER = re.compile(rb"%%EOF|startxref\s+\d+\s")
_OBJECT_START = re.compile(rb"\d \d{1,5} obj\b")


class Pdf(Document):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self._pages_drawn = 0
        self._enlargements: dict[int, float] = {}
        self._texts: dict[int, list[PdfCharacter]] = {}  # of the last page drawn
        self._damage_finder: DamageFinder | None = None
        if _is_cut_short(file):  # PDFium would quietly give what is left
            raise InputError(path, "the PDF is truncated")
        with PDFIUM_LOCK:
            self._pdf = self._open()
            self._page_count = len(self._pdf)

    def __len__(self) -> int:
        return self._page_count

    def pixels(self, index: int) -> np.ndarray:
        try:
            with PDFIUM_LOCK:
                pixels = self._draw(index)
        except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError):
            raise DamagedPageError(self._path, f"page {index + 1} is damaged") from None
        if self._damage_finder is None:
            self._damage_finder = DamageFinder(self._file, self._page_count)
        if damage := self._damage_finder.find(index, drawn_blank=bool(pixels.min() == pixels.max())):
            raise DamagedPageError(self._path, f"page {index + 1} is damaged: {damage}")
        return pixels

    def enlargement(self, index: int) -> float:
        return self._enlargements[index]

    def text(self, index: int) -> list[PdfCharacter]:
        return self._texts[index]

    def close(self) -> None:
        with PDFIUM_LOCK:
            self._pdf.close()
        if self._damage_finder:
            self._damage_finder.close()

    def _open(self) -> pypdfium2.PdfDocument:
        try:
            pdf = pypdfium2.PdfDocument(self._file)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
            raise InputError(self._path, "the PDF is password-protected" if locked else "the PDF is damaged") from None
        pdf.init_forms()  # or else what stands in form fields is not drawn
        return pdf

    def _draw(self, index: int) -> np.ndarray:
        self._pages_drawn += 1
        if self._pages_drawn % _PAGES_BETWEEN_REOPENINGS == 0:
            self._pdf.close()
            self._pdf = self._open()
        with closing(self._pdf[index]) as page:
            scale = _scale(page)
            self._enlargements[index] = _enlargement(page, scale)
            with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                self._texts = {index: characters_of(page, bitmap.width, bitmap.height)}
                return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)


def _scale(page: pypdfium2.PdfPage) -> float:
    """Pixels a point. A scanned page is drawn at the scan's own resolution, so that boxes are in its pixels."""
    width, height = page.get_size()
    side = max(width, height)
    for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = image.get_bounds()
        own_scale = _own_scale(image)
        is_scan = (right - left) * (top - bottom) > _SCAN_SHARE * width * height
        if is_scan and _SHORTEST_SIDE <= own_scale * side <= _LONGEST_SIDE:
            return float(own_scale * (1 - 1e-6))  # PDFium rounds the size up
    return float(np.clip(side * _DPI / _POINTS_AN_INCH, _SHORTEST_SIDE, _LONGEST_SIDE) / side)


def _own_scale(image: pypdfium2.PdfImage) -> float:
    left, bottom, right, top = image.get_bounds()
    return float(max(image.get_px_size()) / max(right - left, top - bottom, 1e-6))


def _enlargement(page: pypdfium2.PdfPage, scale: float) -> float:
    """1 unless the page is nothing but pictures, and perhaps a hidden layer of text.

    A picture of one pixel is a line: that is how TeX draws its staves and stems.
    """
    finest = 0.0
    for drawn in page.get_objects(max_depth=1):
        if drawn.type == pypdfium2.raw.FPDF_PAGEOBJ_IMAGE and max(drawn.get_px_size()) > 1:
            finest = max(finest, _own_scale(drawn))
        elif drawn.type != pypdfium2.raw.FPDF_PAGEOBJ_TEXT:
            return 1.0
    return max(1.0, scale / finest) if finest else 1.0


def _is_cut_short(file: BinaryIO) -> bool:
    """A whole PDF has no object after its last end marker. Padding or a web page may follow, of any length."""
    end = file.seek(0, os.SEEK_END)
    while end > 0:
        start = file.seek(max(0, end - _TAIL_BYTES))
        tail = file.read(end - start + 32)  # overlaps the block after it, where a marker may end
        *before, after_last_marker = _END_MARKER.split(tail)
        if _OBJECT_START.search(after_last_marker):
            return True
        if before:
            return False
        end = start
    return True
