"""Which pages an input has, and which of them are wanted."""

import os
from collections.abc import Sequence
from pathlib import Path

from notula.errors import InputError
from notula.reader.recognise.files.document import Source, name_of
from notula.reader.recognise.files.opening import open_document
from notula.requests import PageSource, parse_pages


def list_pages(sources: Sequence[Source], selection: str | None) -> list[PageSource]:
    """The pages of these files, or those in a selection such as "2-5".

    Among several files, one that cannot be opened counts as one damaged page. A missing file is an error.
    """
    ranges = parse_pages("1-" if selection is None else selection)
    pages: list[PageSource] = []
    for source in sources:
        try:
            with open_document(source) as document:
                count = len(document)
        except InputError as error:
            if len(sources) == 1 or (isinstance(source, Path) and not os.path.lexists(source)):
                raise
            pages.append(PageSource(source, 0, len(pages) + 1, damage=error.cause))
            continue
        for place in range(count):
            pages.append(PageSource(source, place, len(pages) + 1))
    return [pages[index] for index in _select(ranges, len(pages), name_of(sources))]


def _select(ranges: list[tuple[int, int | None]], count: int, source: str) -> list[int]:
    beyond = max(last or first for first, last in ranges)
    if beyond > count:
        raise InputError(source, f"there is no page {beyond}; the last is {count}")
    return sorted({index for first, last in ranges for index in range(first - 1, last or count)})
