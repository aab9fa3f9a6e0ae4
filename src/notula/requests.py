"""What a user asks for, and the checks on it that need nothing heavy imported."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from notula.errors import NotulaError, UsageError

if TYPE_CHECKING:
    from numpy import ndarray

# These choose the files in a folder or a zip. A file that is given by name is opened whatever it is called.
INPUT_SUFFIXES = (
    *(".pdf", ".zip", ".cbz"),
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".jif", ".mpo", ".tif", ".tiff", ".gif", ".bmp", ".dib"),
    *(".webp", ".avif", ".avifs", ".heic", ".heif", ".hif", ".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".pcx", ".dcx", ".tga", ".psd", ".qoi", ".sgi", ".ras", ".pcd"),
    *(".xbm", ".xpm", ".msp", ".dds", ".fits"),
)
OUTPUT_SUFFIXES = (".musicxml", ".xml", ".mxl", ".mid", ".midi", ".mei", ".json", ".pdf", ".wav", ".mp3")


SAVED_READING = ".notula"


class PageSource(NamedTuple):
    """Where to find a page that is yet to be read."""

    source: Path | ndarray
    place: int  # within its file, from 0
    number: int  # through all the input, from 1
    name: str = ""  # what the user calls the file, if it is kept under another name, as an upload is
    damage: str = ""  # why the page cannot be read, if that is known already; it is then not opened
    script: str = ""  # of the document's text, if that is known and is not Latin
    turn: int | None = None  # quarter turns clockwise that make it upright, if a person has said so


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise UsageError(f"{path}: the name must end in .musicxml, .mxl, .mid, .mei, .json, .pdf, .wav or .mp3")


def is_saved_reading(sources: Sequence[object]) -> bool:
    """Whether the input is a corrected reading, whose pages need no reading."""
    saved = [own for own in sources if isinstance(own, Path) and own.suffix.lower() == SAVED_READING]
    if saved and len(sources) > 1:
        raise UsageError(f"{saved[0]}: a saved reading cannot be merged with other files")
    return bool(saved)


def require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise NotulaError(f'this command needs the "{extra}" extra: run pip install ".[{extra}]" in Notula\'s folder')


def parse_pages(text: str) -> list[tuple[int, int | None]]:
    """Ranges such as `2-5`, `7-` or `1,3`, counted from 1."""
    ranges = []
    for item in text.replace(" ", "").replace("\N{EN DASH}", "-").split(","):
        match = re.fullmatch(r"([0-9]{1,6})(-([0-9]{1,6})?)?", item)
        first = int(match[1]) if match else 0
        last = (int(match[3]) if match[3] else None) if match and match[2] else first
        if first < 1 or (last is not None and last < first):
            raise UsageError(f"{text!r} is not a list of pages such as 2-5 or 1,3,7-")
        ranges.append((first, last))
    return ranges
