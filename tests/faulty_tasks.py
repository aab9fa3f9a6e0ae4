"""Tasks that crash or hang on purpose. Worker processes import them from here."""

import os
import time

from notula.batch import tasks

read_pages = tasks.read_pages


def name_pages(pages, damage):
    """Page 2 crashes its worker, page 5 hangs it and page 7 meets a bug."""
    if damage:
        return [damage]
    numbers = [page.number for page in pages]
    if 2 in numbers:
        os._exit(9)
    if 5 in numbers:
        time.sleep(600)
    if 7 in numbers:
        raise KeyError("key")
    return numbers


def crash(*_):
    os._exit(9)


def read_pages_but_crash_on_the_second(pages, damage, **options):
    if not damage and any(page.number == 2 for page in pages):
        crash()
    return read_pages(pages, damage, **options)


def read_sheets_but_crash_on_the_second(folder, names, pictures, sheets, damage):
    from notula.review.tasks import read_sheet

    (sheet,) = sheets
    if not damage and sheet.number == 2:
        crash()
    read_sheet(folder, names, sheet, pictures, damage)
