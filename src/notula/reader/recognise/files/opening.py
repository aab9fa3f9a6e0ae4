"""Open a file as the kind of document that its content says it is."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from notula.errors import InputError
from notula.reader.recognise.files.document import MOST_PAGES, TOO_LONG, Document, Source
from notula.reader.recognise.files.picture import Picture
from notula.reader.recognise.files.pixels import Array
from notula.reader.recognise.files.zipped import ZipOfPages

_HEADER_BYTES = 1024  # as far as PDFium looks for the start of a PDF
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # with members, and with none


@contextmanager
def open_document(source: Source) -> Iterator[Document]:
    if isinstance(source, np.ndarray):
        yield Array(source)
        return
    try:
        file = source.open("rb")
    except FileNotFoundError:
        raise InputError(source, "no such file") from None
    except OSError as error:
        raise InputError(source, (error.strerror or "cannot be opened").lower()) from None
    with file:
        if not file.seekable():
            raise InputError(source, "a pipe cannot be read; save it as a file first")
        if file.read(4) in _ZIP_STARTS:
            document: Document = ZipOfPages(source, file, _open_pdf_or_picture)
        else:
            document = _open_pdf_or_picture(source, file)
        with closing(document):
            if len(document) > MOST_PAGES:
                raise InputError(source, TOO_LONG)
            yield document


def _open_pdf_or_picture(path: Path, file: BinaryIO) -> Document:
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    if not header:
        raise InputError(path, "the file is empty")
    if b"%PDF-" in header:
        from notula.reader.recognise.files.pdf import Pdf  # takes a tenth of a second, which images need not wait for

        return Pdf(path, file)
    return Picture(path, file, header)
