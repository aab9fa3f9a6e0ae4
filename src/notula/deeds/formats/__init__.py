"""Reading a recogniser's output, whatever its format, into one table of spots."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from notula.deeds import archives
from notula.deeds.formats import markup, plain, prix
from notula.deeds.formats.spots import Reading
from notula.deeds.formats.transcript import transcribe
from notula.errors import InputError
from notula.words import SPELLING

MAX_BYTES = 512 * 2**20
MAX_TRANSCRIPT_BYTES = 64 * 2**20

_INDEXES = (".idx", ".prix")
_MARKUP = (".xml", ".alto", ".page", ".hocr", ".html", ".htm", ".xhtml")
SUFFIXES = (*_INDEXES, *_MARKUP, ".tsv", ".txt")  # the most telling first

_MARKUP_START = re.compile(rb"\s*<(\?xml|!DOCTYPE|!--|html|alto|(\w+:)?PcGts)", re.IGNORECASE)
_MARKUP_ROOT = re.compile(rb"<(?:\w+:)?(PcGts|alto|html|mets)[\s>/]", re.IGNORECASE)


def read_file(path: Path, spelling: int = SPELLING) -> Reading:
    """Read a probabilistic index, PAGE XML, ALTO, hOCR, Tesseract TSV or plain text."""
    _check_size(path, MAX_BYTES)
    data = archives.read_bytes(path).removeprefix(BOM_UTF8)
    suffix = path.suffix.lower()
    try:
        if suffix in _INDEXES or (suffix not in _MARKUP and prix.recognises(data)):
            return prix.read(path, data, spelling)
        _check_size(path, MAX_TRANSCRIPT_BYTES)
        if suffix in _MARKUP or _MARKUP_START.match(data):
            return transcribe(markup.read(path, data), spelling)
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(path, f"line {line}: not UTF-8 text; give a recogniser's output, saved as UTF-8") from None
    if "\0" in text or text.startswith("%PDF"):
        raise InputError(path, "not UTF-8 text; give a recogniser's output, saved as UTF-8")
    if suffix == ".tsv" or text.startswith("level\tpage_num"):
        return transcribe(plain.read_tsv(path, text), spelling)
    return transcribe(plain.read_text(text), spelling)


def format_name(path: Path) -> str:
    """Tells formats apart without reading a whole file: the markup's root element, or else the suffix."""
    root = _MARKUP_ROOT.search(archives.read_bytes(path, markup.START_BYTES))
    return root[1].decode().lower() if root else path.suffix.lower()


def _check_size(path: Path, limit: int) -> None:
    if archives.size(path) > limit:
        raise InputError(path, f"larger than {limit >> 20} MB; split it into several files")
