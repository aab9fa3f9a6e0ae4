"""Checks on what a user asks for that need nothing heavy imported."""

import re
from pathlib import Path

from notula.errors import UsageError

INPUT_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".heif", ".bmp")
OUTPUT_SUFFIXES = (".musicxml", ".xml", ".mxl", ".mid", ".midi", ".mei", ".json")


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise UsageError(f"{path}: the name must end in .musicxml, .mxl, .mid, .mei or .json")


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
