"""Transcripts without markup: plain text and Tesseract's TSV."""

from pathlib import Path

from notula.deeds.formats.spots import Line, Page, Token, box_of, confidence_of, token
from notula.errors import InputError

_BOX = ("left", "top", "width", "height")
_LINE = ("block_num", "par_num", "line_num")
_WORD_LEVEL = "5"


def read_text(text: str) -> list[Page]:
    """Form feeds divide pages."""
    return [[[Token(line.strip())] for line in page.splitlines()] for page in text.rstrip().split("\f")]


def read_tsv(path: Path, text: str) -> list[Page]:
    # Tesseract quotes nothing, so a CSV parser would take a quotation mark in the text for its own.
    rows = [(number, line.split("\t")) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if not rows:
        return []
    header = [name.strip().lower() for name in rows[0][1]]
    if not {"level", "page_num", "conf", "text", *_BOX, *_LINE} <= set(header):
        raise InputError(path, f"line {rows[0][0]}: not the header of Tesseract's TSV")
    pages: dict[str, dict[tuple[str, ...], Line]] = {}
    for number, cells in rows[1:]:
        if cells == rows[0][1]:
            raise InputError(path, f"line {number}: a second header; keep each of Tesseract's results in its own file")
        row = dict(zip(header, (cell.strip() for cell in [*cells, ""]), strict=False))
        if len(row) < len(set(header)) or "".join(cells[len(header) :]).strip() or not row["level"].isdigit():
            raise InputError(path, f"line {number}: not a row of {len(header)} columns that starts with a level")
        lines = pages.setdefault(row["page_num"], {})
        if row["level"] == _WORD_LEVEL:
            confidence = None if row["conf"] == "-1" else confidence_of(path, number, row["conf"], 100)
            box = box_of(path, number, [row[name] for name in _BOX], sized=True)
            lines.setdefault(tuple(row[name] for name in _LINE), []).append(token(row["text"], confidence, box))
    return [list(lines.values()) for lines in pages.values()]
