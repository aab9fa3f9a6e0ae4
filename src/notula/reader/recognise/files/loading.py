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
from notula.reader.recognise.files.document import Document, name_of
from notula.reader.recognise.files.listing import PageSource
from notula.reader.recognise.files.opening import open_document


class LoadedPage(NamedTuple):
    page: Page
    pixels: np.ndarray  # eight-bit grey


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
                    pixels = document.pixels(wanted.place)
                except InputError as error:
                    yield _damaged(wanted, error.cause)
                else:
                    height, width = pixels.shape
                    yield LoadedPage(Page(wanted.number, _name(wanted), wanted.place, width, height), pixels)


def raise_damage(pages: Sequence[Page], warnings: Sequence[ScoreWarning]) -> None:
    """For an input that gave no music: if a page is damaged, that is the cause to tell."""
    for warning in warnings:
        if warning.is_error:
            name = next(page.source for page in pages if page.number == warning.page)
            raise DamagedPageError(name, warning.message.removeprefix(f"{name}: "))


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
