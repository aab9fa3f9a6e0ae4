"""The pages of an image file, decoded by Pillow."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from notula.errors import DamagedPageError, InputError
from notula.reader.recognise.files.document import MOST_PAGES, MOST_PIXELS, NOT_PAGES, TOO_LARGE, Document
from notula.reader.recognise.files.jpeg_damage import has_lost_data
from notula.reader.recognise.files.pixels import grey, grey_from_opencv, upright, with_square_pixels
from notula.reader.recognise.files.tiff import has_broken_fax_data, page_frames
from notula.requests import INPUT_SUFFIXES

# Pillow would run Ghostscript for EPS, which IPTC can wrap. The others it can name but not decode by itself.
_REFUSED_FORMATS = {"EPS", "IPTC", "WMF", "MPEG", "BUFR", "GRIB", "HDF5"}
_POSTSCRIPT_STARTS = (b"%!PS", b"\xc5\xd0\xd3\xc6")
_FRAMES_ARE_NOT_PAGES = {"MPO", "PSD"}  # a phone's previews and depth maps, and Photoshop's layers
_LARGE_PIXELS = 25_000_000  # beyond this, OpenCV decodes what it can in less memory: Pillow's WebP takes 16 bytes each
_DAMAGED = "the image is truncated or damaged"

# Pillow warns of odd metadata, and of sizes that are within our limit. This filter is set once and for all,
# because `warnings.catch_warnings` is not safe in threads.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class Picture(Document):
    def __init__(self, path: Path, file: BinaryIO, header: bytes) -> None:
        if header.startswith(_POSTSCRIPT_STARTS):
            raise InputError(path, "PostScript is not read; save it as a PDF")
        if header[4:8] == b"ftyp":
            import pi_heif

            pi_heif.register_heif_opener()
        self._path, self._file = path, file
        with self._decoding(_DAMAGED):
            image = self._open()
            self._frames = self._page_frames(image)
        self._image: Image.Image | None = image

    def __len__(self) -> int:
        return len(self._frames)

    def pixels(self, index: int) -> np.ndarray:
        frame = self._frames[index]
        if frame is None:
            raise DamagedPageError(self._path, f"the file is truncated or damaged from page {index + 1} on")
        with self._decoding(_DAMAGED if len(self) == 1 else f"page {index + 1} is truncated or damaged"):
            # The image is kept only for a next page: it holds all its pixels, and a failure may spoil it.
            image, self._image = self._image or self._open(), None
            if len(self) > 1 or frame:
                image.seek(frame)
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            stretch = _height_of_a_pixel(image)
            pixels = self._decode(image)
            pixels = upright(with_square_pixels(pixels, stretch), _orientation(image))
        if index + 1 < len(self):
            self._image = image
        return pixels

    def _open(self) -> Image.Image:
        with suppress(UnidentifiedImageError):  # for these, Pillow need not import all its formats
            return Image.open(self._file, formats=["PNG", "JPEG"])
        Image.init()
        return Image.open(self._file, formats=[name for name in Image.ID if name not in _REFUSED_FORMATS])

    def _page_frames(self, image: Image.Image) -> Sequence[int | None]:
        if image.format == "TIFF":
            return page_frames(self._file)
        count = 1 if image.format in _FRAMES_ARE_NOT_PAGES else getattr(image, "n_frames", 1)
        return range(min(count, MOST_PAGES + 1))

    def _is_damaged_inside(self, image: Image.Image) -> bool:
        """Pillow decodes these kinds of damage to wrong pixels, without an error."""
        if image.format in ("JPEG", "MPO"):
            return has_lost_data(self._content())
        if image.format == "TIFF":
            return has_broken_fax_data(image, self._file)
        if image.format == "PNG" and len(self) == 1:
            try:
                self._open().verify()
            except (SyntaxError, OSError) as complaint:
                return "IDAT" in str(complaint)  # the checksum of the pixels; the other chunks do not matter
        return False

    def _decode(self, image: Image.Image) -> np.ndarray:
        if self._is_damaged_inside(image):
            raise OSError
        image.draft("L", None)  # a JPEG's colours need not be decoded
        is_large = len(self) == 1 and image.width * image.height > _LARGE_PIXELS
        is_opaque_colour_png = image.format == "PNG" and image.mode == "RGB" and not image.has_transparency_data
        if is_large and (image.format == "WEBP" or is_opaque_colour_png):
            return self._decode_by_opencv(transparent=image.has_transparency_data)
        return grey(image)

    def _decode_by_opencv(self, *, transparent: bool) -> np.ndarray:
        wanted = cv2.IMREAD_UNCHANGED if transparent else cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
        decoded = cv2.imdecode(np.frombuffer(self._content(), np.uint8), wanted)
        if decoded is None:
            raise OSError
        return grey_from_opencv(decoded) if transparent else decoded

    def _content(self) -> bytes:
        self._file.seek(0)
        return self._file.read()

    @contextmanager
    def _decoding(self, cause: str) -> Iterator[None]:
        try:
            yield
        except Image.DecompressionBombError:
            raise DamagedPageError(self._path, TOO_LARGE) from None
        except UnidentifiedImageError:
            named_as_image = self._path.suffix.lower() in INPUT_SUFFIXES
            raise InputError(self._path, "the file is truncated or damaged" if named_as_image else NOT_PAGES) from None
        except MemoryError:
            raise
        except Exception:  # Pillow's decoders raise errors of every class on bad data
            raise DamagedPageError(self._path, cause) from None


def _orientation(image: Image.Image) -> int | None:
    """What is left to do after decoding: Pillow turns a TIFF as it loads it, and then takes the tag away."""
    exif = Image.Image.getexif(image)  # a PNG's own method would decode what OpenCV has decoded already
    return exif.get(ExifTags.Base.Orientation)


def _height_of_a_pixel(image: Image.Image) -> float:
    """In widths of a pixel, as the file's two resolutions give it. It is about 2 in a fax."""
    if image.format == "TIFF":  # Pillow's `info` would still hold the resolution of an earlier frame
        tags = image.getexif()
        resolution = tags.get(ExifTags.Base.XResolution), tags.get(ExifTags.Base.YResolution)
        if tags.get(ExifTags.Base.Orientation) in (5, 6, 7, 8):  # it is turned a quarter as it is loaded
            resolution = resolution[1], resolution[0]
    else:
        resolution = image.info.get("jfif_density") or image.info.get("dpi") or image.info.get("aspect") or (1, 1)
    try:
        across, down = resolution
        return float(across) / float(down)  # type: ignore[arg-type]
    except (TypeError, ValueError, ZeroDivisionError):
        return 1
