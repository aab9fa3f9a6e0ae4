"""Stage 1: from the files that a user gives to each page's grey pixels, one page at a time."""

from notula.reader.recognise.files.document import Source, name_of
from notula.reader.recognise.files.listing import list_pages
from notula.reader.recognise.files.loading import DamagedPage, LoadedPage, load_pages, raise_damage
from notula.reader.recognise.files.opening import open_document
from notula.requests import PageSource

__all__ = [
    "DamagedPage",
    "LoadedPage",
    "PageSource",
    "Source",
    "list_pages",
    "load_pages",
    "name_of",
    "open_document",
    "raise_damage",
]
