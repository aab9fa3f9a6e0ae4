"""Stage 1: a file's pages as grey pixels, one page at a time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from notula.errors import InputError, UsageError
from notula.requests import INPUT_SUFFIXES

MOST_PIXELS = 150_000_000
MOST_PAGES = 5000
_FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "BMP"]
_PDF_DPI = 300
_PDF_SIDE = (2400, 6000)  # bounds on the longer side of a drawn page, whatever size it claims
_TOO_LARGE = f"the image has more than {MOST_PIXELS // 10**6} million pixels"

Source = Path | np.ndarray


class Document(Protocol):
    def __len__(self) -> int: ...

    def pixels(self, index: int) -> np.ndarray: ...


@contextmanager
def open_document(path: Source) -> Iterator[Document]:
    if isinstance(path, np.ndarray):
        yield _Array(path)
        return
    try:
        file = path.open("rb")
    except FileNotFoundError:
        raise InputError(path, "no such file") from None
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be opened").lower()) from None
    with file:
        start = file.read(1024)
        if not start:
            raise InputError(path, "the file is empty")
        document: Document = _Pdf(path, file) if b"%PDF-" in start else _Picture(path, file, start)
        if len(document) > MOST_PAGES:
            raise InputError(path, f"more than {MOST_PAGES} pages")
        yield document


class _Array:
    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __len__(self) -> int:
        return 1

    def pixels(self, index: int) -> np.ndarray:
        return from_array(self.array)


class _Pdf:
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


class _Picture:
    def __init__(self, path: Path, file: Any, start: bytes) -> None:
        self.path = path
        formats = _FORMATS
        if start[4:8] == b"ftyp":
            import pillow_heif

            pillow_heif.register_heif_opener()
            formats = ["HEIF"]
        with self._decoding():
            self.image = Image.open(file, formats=formats)
            # Further frames of a phone's JPEG or HEIC are previews and depth maps, not pages.
            self.count = getattr(self.image, "n_frames", 1) if self.image.format == "TIFF" else 1

    def __len__(self) -> int:
        return self.count

    def pixels(self, index: int) -> np.ndarray:
        with self._decoding():
            self.image.seek(index)
            if self.image.width * self.image.height > MOST_PIXELS:
                raise InputError(self.path, _TOO_LARGE)
            self.image.draft("L", None)
            return grey(ImageOps.exif_transpose(self.image))

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                # Pillow only warns when a TIFF's list of pages breaks off.
                warnings.filterwarnings("error", "Corrupt EXIF data|Truncated File Read" if self._tiff else "$^")
                yield
        except Image.DecompressionBombError:
            raise InputError(self.path, _TOO_LARGE) from None
        except UnidentifiedImageError:
            known = self.path.suffix.lower() in INPUT_SUFFIXES
            raise InputError(
                self.path, "the file is truncated or damaged" if known else "not a PDF or an image"
            ) from None
        except (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, RuntimeError, UserWarning):
            raise InputError(self.path, "the image is truncated or damaged") from None

    @property
    def _tiff(self) -> bool:
        return hasattr(self, "image") and self.image.format == "TIFF"


def grey(image: Image.Image) -> np.ndarray:
    """Eight-bit grey, with anything transparent laid on white paper."""
    if image.mode.startswith(("I", "F")):
        return from_array(np.asarray(image))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.getchannel("L") if image.mode == "LAB" else image.convert("L"))


def from_array(array: np.ndarray) -> np.ndarray:
    if not array.size or array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise UsageError(f"an image is an array of (height, width) or (height, width, 1, 3 or 4), not {array.shape}")
    if array.shape[0] * array.shape[1] > MOST_PIXELS:
        raise InputError("array", _TOO_LARGE)
    if array.dtype != np.uint8:
        values = np.nan_to_num(array.astype(np.float32))
        array = ((values - values.min()) * (255 / max(float(np.ptp(values)), 1e-6))).round().astype(np.uint8)
    array = array[..., 0] if array.shape[2:] == (1,) else array
    return array if array.ndim == 2 else grey(Image.fromarray(array))


def select_pages(ranges: list[tuple[int, int | None]], count: int, source: str) -> list[int]:
    beyond = max(last or first for first, last in ranges)
    if beyond > count:
        raise InputError(source, f"there is no page {beyond}; the last is {count}")
    return sorted({index for first, last in ranges for index in range(first - 1, last or count)})
