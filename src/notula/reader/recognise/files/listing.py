"""Which pages an input has, and which of them are wanted."""

from collections.abc import Sequence
from typing import NamedTuple

from notula.errors import InputError
from notula.reader.recognise.files.document import Source, name_of
from notula.reader.recognise.files.opening import open_document
from notula.requests import parse_pages


class PageSource(NamedTuple):
    """Where to find a page that is yet to be read."""

    source: Source
    place: int  # within its file, from 0
    number: int  # through all the input, from 1
    name: str = ""  # what the user calls the file, if it is kept under another name, as an upload is
    damage: str = ""  # why the page cannot be read, if that is known already; it is then not opened


def list_pages(sources: Sequence[Source], selection: str | None) -> list[PageSource]:
    """The pages of these files, or those in a selection such as "2-5". Every file is opened."""
    ranges = parse_pages("1-" if selection is None else selection)
    pages: list[PageSource] = []
    for source in sources:
        with open_document(source) as document:
            for place in range(len(document)):
                pages.append(PageSource(source, place, len(pages) + 1))
    return [pages[index] for index in _select(ranges, len(pages), name_of(sources))]


def _select(ranges: list[tuple[int, int | None]], count: int, source: str) -> list[int]:
    beyond = max(last or first for first, last in ranges)
    if beyond > count:
        raise InputError(source, f"there is no page {beyond}; the last is {count}")
    return sorted({index for first, last in ranges for index in range(first - 1, last or count)})
