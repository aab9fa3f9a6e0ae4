"""What every kind of file is to the reader: a number of pages, each of which gives pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

MOST_PIXELS = 150_000_000
MOST_PAGES = 5000
TOO_LARGE = f"the image has more than {MOST_PIXELS // 10**6} million pixels"

Source = Path | np.ndarray


class Document(Protocol):
    def __len__(self) -> int: ...

    def pixels(self, index: int) -> np.ndarray: ...


def name_of(sources: Sequence[Source]) -> str:
    """What a message calls this input."""
    first = str(sources[0]) if sources and isinstance(sources[0], Path) else "array"
    return f"{first} and {len(sources) - 1} more" if len(sources) > 1 else first
