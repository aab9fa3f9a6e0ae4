"""Give each page's pixels, or say that it is damaged and go on to the next."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.errors import DamagedPageError, InputError
from notula.notation.graph import Page
from notula.notation.warning import ScoreWarning
from notula.reader.recognise.files.document import Document, PdfCharacter, name_of
from notula.reader.recognise.files.opening import open_document
from notula.requests import PageSource

_MOST_CAUSES = 10  # in one message


class LoadedPage(NamedTuple):
    page: Page
    pixels: np.ndarray  # eight-bit grey
    warnings: Sequence[ScoreWarning] = ()  # of what its file holds besides pages
    enlargement: float = 1.0  # of a coarse scan in a PDF, as it was drawn
    text: Sequence[PdfCharacter] = ()


class DamagedPage(NamedTuple):
    page: Page  # with no width or height
    warning: ScoreWarning


def load_pages(pages: Iterable[PageSource]) -> Iterator[LoadedPage | DamagedPage]:
    """One answer for each page, in order. A file is opened once for all its pages that follow each other."""
    for _, pages_of_file in groupby(pages, _file_identity):
        with ExitStack() as stack:
            document: Document | None = None
            for wanted in pages_of_file:
                if wanted.damage:
                    yield _damaged(wanted, wanted.damage)
                    continue
                try:
                    if document is None:
                        document = stack.enter_context(open_document(wanted.source))
                    loaded: LoadedPage | DamagedPage = _load(document, wanted)
                except InputError as error:
                    loaded = _damaged(wanted, error.cause)
                yield loaded


def _load(document: Document, wanted: PageSource) -> LoadedPage:
    if wanted.place >= len(document):  # the file has changed since its pages were listed
        raise DamagedPageError(_name(wanted), f"page {wanted.place + 1} is no longer there")
    pixels = document.pixels(wanted.place)
    text = document.text(wanted.place)
    if wanted.turn:
        pixels, text = np.ascontiguousarray(np.rot90(pixels, -wanted.turn)), ()
    height, width = pixels.shape
    warnings = []
    if document.left_out and wanted.place == 0:
        message = f"{_name(wanted)}: left out, as not PDFs or images: {', '.join(document.left_out)}"
        warnings.append(ScoreWarning("skipped_page", message))
    page = Page(wanted.number, _name(wanted), wanted.place, width, height)
    return LoadedPage(page, pixels, warnings, document.enlargement(wanted.place), text)


def raise_damage(pages: Sequence[Page], warnings: Sequence[ScoreWarning]) -> None:
    """For an input that gave no music: if a page is damaged, that is the cause to tell."""
    damage = [warning for warning in warnings if warning.is_error]
    if damage:
        name = next(page.source for page in pages if page.number == damage[0].page)
        causes = [warning.message.removeprefix(f"{name}: ") for warning in damage[:_MOST_CAUSES]]
        if len(damage) > _MOST_CAUSES:
            causes.append(f"{len(damage) - _MOST_CAUSES} more pages are damaged")
        raise DamagedPageError(name, "; ".join(causes))


def _file_identity(page: PageSource) -> Path | int:
    return page.source if isinstance(page.source, Path) else id(page.source)


def _name(page: PageSource) -> str:
    return page.name or name_of([page.source])


def _damaged(page: PageSource, cause: str) -> DamagedPage:
    message = f"{_name(page)}: {cause}"
    if page.number != page.place + 1:  # the cause counts within its file
        message += f" (page {page.number} of the input)"
    blank = Page(page.number, _name(page), page.place, width=0, height=0)
    return DamagedPage(blank, ScoreWarning("damaged_page", message, page.number))
