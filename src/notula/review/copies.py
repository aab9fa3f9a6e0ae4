"""Scores that come from one scan: its own reading, and saved readings of it that were brought in."""

from collections.abc import Iterable
from contextlib import suppress

from notula.errors import InputError
from notula.review.folder import Folder


def furthest_copy(scan: str, own: Folder, others: Iterable[Folder]) -> Folder:
    """The one that has been worked on most. `scan` is the id of the files, and `own` is their reading."""
    best, most = own, own.history().revision
    for other in others:
        with suppress(InputError, OSError):  # a damaged score is no copy to go on with
            if _is_whole_copy(other, scan, own) and (revision := other.history().revision) > most:
                best, most = other, revision
    return best


def _is_whole_copy(other: Folder, scan: str, own: Folder) -> bool:
    manifest = other.manifest()
    if manifest.stopped or not other.is_imported:
        return False
    if manifest.scan:
        return manifest.scan == scan
    # The first release did not record the scan. A page's place on it, fitted to all its notes, tells it as well.
    if manifest.sheets != own.manifest().sheets:
        return False
    return all(other.page(sheet.number).frame == own.page(sheet.number).frame for sheet in manifest.sheets)
