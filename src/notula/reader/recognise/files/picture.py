"""The pages of an image file, decoded by Pillow."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from notula.errors import InputError
from notula.reader.recognise.files.document import MOST_PIXELS, TOO_LARGE
from notula.reader.recognise.files.pixels import grey
from notula.requests import INPUT_SUFFIXES

_FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "BMP"]


class Picture:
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
                raise InputError(self.path, TOO_LARGE)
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
            raise InputError(self.path, TOO_LARGE) from None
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
