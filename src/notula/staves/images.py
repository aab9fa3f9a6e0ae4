"""Open the image of a staff."""

from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.reader.recognise.files import open_document


def open_image(path: Path) -> np.ndarray:
    with open_document(path) as document:
        if len(document) != 1:
            raise InputError(path, f"this has {len(document)} pages; give one staff a file")
        return document.pixels(0)
