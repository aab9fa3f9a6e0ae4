"""The warnings of a reading's pages, as the HTTP interface tells them."""

import json
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, Field

from notula.errors import InputError
from notula.files import replacing
from notula.notation.warning import Kind, ScoreWarning
from notula.review.folder import Folder, Manifest, Sheet
from notula.review.scan import ReadPage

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


def warnings_of(page: ReadPage, names: Sequence[str], sheet: Sheet) -> list[ScoreWarning]:
    """Among several files, each message names its file."""
    warnings = list(page.sighting.warnings)
    # The first release kept no warnings, but what it kept shows these two.
    if not warnings and page.sighting.tablature_pages:
        message = f"the tablature on page {sheet.number} was passed over"
        warnings.append(ScoreWarning("unread_music", message, sheet.number))
    if not warnings and not page.sighting.systems:
        warnings.append(ScoreWarning("skipped_page", f"no music was found on page {sheet.number}", sheet.number))
    if len(names) == 1:
        return warnings
    name = f"{names[sheet.source]}: "
    return [warning._replace(message=name + warning.message.removeprefix(name)) for warning in warnings]


def summarise(folder: Folder, page: ReadPage, names: Sequence[str], sheet: Sheet) -> list[WarningView]:
    views = [WarningView(**warning._asdict()) for warning in warnings_of(page, names, sheet)]
    # The page holds the same, so nothing is lost where this cannot be written.
    with suppress(OSError), replacing(folder.warnings_file(sheet.number)) as file:
        file.write(_Summary(warnings=views).model_dump_json().encode())
    return views


def reading_warnings(folder: Folder, manifest: Manifest, pages_read: int) -> list[WarningView]:
    return [warning for sheet in manifest.sheets[:pages_read] for warning in _summary(folder, manifest, sheet)]


def _summary(folder: Folder, manifest: Manifest, sheet: Sheet) -> list[WarningView]:
    with suppress(OSError, ValueError):
        return _Summary.model_validate_json(folder.warnings_file(sheet.number).read_bytes()).warnings
    try:
        return summarise(folder, folder.page(sheet.number), manifest.names, sheet)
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
