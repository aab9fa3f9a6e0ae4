"""Pages that MuseScore 3 engraves, for measuring the reader on another house style than it was trained on."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from notula.reader.recognise.files import open_document
from notula.training.synthesis.drawing.degrade import degrade

PROGRAM = "musescore3"
_BEFORE_WEAR = 1.75  # an enlargement, which leaves 12 pixels a staff space


def convert(paths: Sequence[Path], suffix: str) -> list[Path]:
    """Each into a file beside it."""
    jobs = paths[0].with_name("jobs.json")
    jobs.write_text(json.dumps([{"in": str(path), "out": str(path.with_suffix(suffix))} for path in paths]))
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([PROGRAM, "-f", "-j", jobs], env=environment, capture_output=True, check=True)
    return [path.with_suffix(suffix) for path in paths]


def worn_pages(pdf: Path, rng: np.random.Generator) -> Iterator[np.ndarray]:
    with open_document(pdf) as document:
        for index in range(len(document)):
            page = cv2.resize(document.pixels(index), None, fx=_BEFORE_WEAR, fy=_BEFORE_WEAR)
            yield (255 - 255 * degrade(255 - page, rng)).astype(np.uint8)
