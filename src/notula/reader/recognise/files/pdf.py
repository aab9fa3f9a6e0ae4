"""The pages of a PDF, drawn by PDFium."""

from pathlib import Path
from typing import Any

import numpy as np

from notula.errors import InputError

_PDF_DPI = 300
_PDF_SIDE = (2400, 6000)  # bounds on the longer side of a drawn page, whatever size it claims


class Pdf:
    def __init__(self, path: Path, file: Any) -> None:
        import pypdfium2  # takes a tenth of a second, which images need not wait for

        self.path, self.file, self.pdfium, self.drawn = path, file, pypdfium2, 0
        # PDFium would quietly give what is left of a file that was cut short.
        size = file.seek(0, 2)
        file.seek(max(0, size - min(max(4096, size // 10), 1 << 22)))  # some writers pad the end
        if b"%%EOF" not in file.read():
            raise InputError(path, "the PDF is truncated")
        try:
            self.pdf = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
            raise InputError(path, "the PDF is password-protected" if locked else "the PDF is damaged") from None

    def __len__(self) -> int:
        return len(self.pdf)

    def pixels(self, index: int) -> np.ndarray:
        self.drawn += 1
        if self.drawn % 20 == 0:  # PDFium keeps every stream that it has read until it is closed
            self.pdf.close()
            self.pdf = self.pdfium.PdfDocument(self.file)
        try:
            page = self.pdf[index]
            bitmap = page.render(scale=self._scale(page), grayscale=True)
        except (self.pdfium.PdfiumError, ValueError):
            raise InputError(self.path, f"page {index + 1} of the PDF is damaged") from None
        pixels = np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
        bitmap.close()
        page.close()
        return pixels

    def _scale(self, page: Any) -> float:
        """A scanned page is drawn at the scan's own resolution, so that boxes are in its pixels."""
        width, height = page.get_size()
        side = max(width, height)
        for image in page.get_objects([self.pdfium.raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
            left, bottom, right, top = image.get_bounds()
            own = max(image.get_px_size()) / max(right - left, top - bottom, 1e-6)
            if (right - left) * (top - bottom) > 0.9 * width * height and _PDF_SIDE[0] <= own * side <= _PDF_SIDE[1]:
                return float(own * (1 - 1e-6))  # PDFium rounds the size up
        return float(np.clip(side * _PDF_DPI / 72, *_PDF_SIDE) / side)
