"""What every kind of file is to the reader: a number of pages, each of which gives pixels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.reader.geometry import Area, Point

MOST_PIXELS = 150_000_000
MOST_PAGES = 5000
TOO_LARGE = f"the image has more than {MOST_PIXELS // 10**6} million pixels"
TOO_LONG = f"more than {MOST_PAGES} pages"
NOT_PAGES = "not a PDF or an image"

UNKNOWN = "\N{REPLACEMENT CHARACTER}"

Source = Path | np.ndarray


class PdfCharacter(NamedTuple):
    """A letter or a musical sign that a file carries as text. Lengths are in the page's pixels."""

    text: str  # UNKNOWN if the file does not say which it is
    font: int  # the same for all of one font on a page
    size: float  # of the font: its em
    origin: Point  # on the baseline
    ink: Area
    room: Area  # which reaches to where the next letter would start


class Document(ABC):
    left_out: Sequence[str] = ()  # the names of what the file holds besides pages, as a zip may

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def pixels(self, index: int) -> np.ndarray:
        """A page in eight-bit grey. Raises `DamagedPageError` if it cannot be decoded whole."""

    def enlargement(self, index: int) -> float:
        """How many times finer a page that has just been decoded is than the scan that it shows."""
        return 1.0

    def text(self, index: int) -> Sequence[PdfCharacter]:
        """What the page that has just been decoded carries as text."""
        return ()

    def close(self) -> None:  # noqa: B027 (most kinds hold nothing but their file, which its opener closes)
        pass


def name_of(sources: Sequence[Source]) -> str:
    """What a message calls this input."""
    first = str(sources[0]) if sources and isinstance(sources[0], Path) else "array"
    return f"{first} and {len(sources) - 1} more" if len(sources) > 1 else first
