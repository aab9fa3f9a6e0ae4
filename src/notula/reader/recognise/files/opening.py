"""Open a file as the kind of document that its content says it is."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from notula.errors import InputError
from notula.reader.recognise.files.document import MOST_PAGES, Document, Source
from notula.reader.recognise.files.pdf import Pdf
from notula.reader.recognise.files.picture import Picture
from notula.reader.recognise.files.pixels import Array


@contextmanager
def open_document(path: Source) -> Iterator[Document]:
    if isinstance(path, np.ndarray):
        yield Array(path)
        return
    try:
        file = path.open("rb")
    except FileNotFoundError:
        raise InputError(path, "no such file") from None
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be opened").lower()) from None
    with file:
        start = file.read(1024)
        if not start:
            raise InputError(path, "the file is empty")
        document: Document = Pdf(path, file) if b"%PDF-" in start else Picture(path, file, start)
        if len(document) > MOST_PAGES:
            raise InputError(path, f"more than {MOST_PAGES} pages")
        yield document
