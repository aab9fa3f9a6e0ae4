"""Scores that come from one scan: its own reading, and saved readings of it that were brought in."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from notula.corrections.folder import Folder
from notula.errors import InputError
from notula.reader.record import PageRecord

_SAME_PLACE = 0.2  # staff spaces
_NEARLY_ALL = 0.95


def furthest_copy(scan: str, own: Folder, others: Iterable[Folder]) -> Folder:
    """The one that has been worked on most. `scan` is the id of the files, and `own` is their reading."""
    best, most = own, own.history().revision
    for other in others:
        with suppress(InputError, OSError):  # a damaged score is no copy to go on with
            if _is_whole_copy(other, scan, own) and (revision := other.history().revision) > most:
                best, most = other, revision
    return best


def _is_whole_copy(other: Folder, scan: str, own: Folder) -> bool:
    contents = other.contents()
    if contents.stopped or not other.is_imported:
        return False
    if contents.scan:
        return contents.scan == scan
    # The first release did not record the scan. Where its notes stand tells it as well.
    if contents.sheets != own.contents().sheets:
        return False
    return all(_same_notes(other.page(sheet.number).record, own.page(sheet.number).record) for sheet in contents.sheets)


def _same_notes(first: PageRecord, second: PageRecord) -> bool:
    """Whether nearly all the heads stand at the same pixels, as they do in two readings of one scan."""
    own, other = _head_centres(first), _head_centres(second)
    if not len(own) or not len(other):
        return len(own) == len(other)
    distances = abs(own[:, None] - other).min(axis=1)
    return bool(np.mean(distances < _SAME_PLACE * first.transform.pixels_a_space) > _NEARLY_ALL)


def _head_centres(page: PageRecord) -> np.ndarray:
    """As complex numbers."""
    boxes = [page.box(head.area) for system in page.systems for event in system.events for head in event.heads]
    return np.array([complex(left + right, top + bottom) / 2 for left, top, right, bottom in boxes])
