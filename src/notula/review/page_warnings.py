"""The warnings of a reading's pages, as the HTTP interface tells them."""

import json
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, Field

from notula.corrections.folder import Contents, Folder, PagePlace
from notula.errors import InputError
from notula.files import replacing
from notula.notation.warning import Kind, ScoreWarning
from notula.reader.record import PageRecord

_HEADER_BYTES = 2500  # proxies allow as little as 4 kB for all of an answer's headers
_HEADER_MESSAGE = 180  # characters; escaped, each takes up to 12 bytes, so one warning always fits


class WarningView(BaseModel):
    kind: Kind
    message: str
    page: int | None = Field(None, description="Counted from 1, through all the files.")
    bar: int | None = None


class _Summary(BaseModel):
    """A page's warnings in a small file, because progress is asked for often and a page is slow to load."""

    version: int = 1
    warnings: list[WarningView]


def summarise(folder: Folder, record: PageRecord) -> list[WarningView]:
    warnings = folder.contents().warnings_of(record)
    views = [WarningView(**warning._asdict()) for warning in warnings]
    # The page holds the same, so nothing is lost where this cannot be written.
    with suppress(OSError), replacing(folder.warnings_file(record.page.number)) as file:
        file.write(_Summary(warnings=views).model_dump_json().encode())
    return views


def reading_warnings(folder: Folder, contents: Contents, pages_read: int) -> list[WarningView]:
    return [warning for sheet in contents.sheets[:pages_read] for warning in _summary(folder, sheet)]


def _summary(folder: Folder, sheet: PagePlace) -> list[WarningView]:
    with suppress(OSError, ValueError):
        return _Summary.model_validate_json(folder.warnings_file(sheet.number).read_bytes()).warnings
    try:
        return summarise(folder, folder.page(sheet.number).record)
    except InputError as error:  # the score must stay in the list, where it can be removed
        return [WarningView(kind="damaged_page", message=f"page {sheet.number}: {error.cause}", page=sheet.number)]


def warning_headers(warnings: Sequence[ScoreWarning]) -> dict[str, str]:
    """Their number, and as many as fit as JSON in plain ASCII, errors first."""
    told: list[dict[str, object]] = []
    for warning in sorted(warnings, key=lambda warning: not warning.is_error):
        record = warning._replace(message=_shortened(warning.message))._asdict()
        if len(json.dumps([*told, record])) > _HEADER_BYTES:
            break
        told.append(record)
    return {"Notula-Warning-Count": str(len(warnings)), "Notula-Warnings": json.dumps(told)}


def _shortened(message: str) -> str:
    """The middle goes, since a message starts with a file's name and ends with the cause."""
    if len(message) <= _HEADER_MESSAGE:
        return message
    half = _HEADER_MESSAGE // 2
    return f"{message[: half - 3]}...{message[-half:]}"
