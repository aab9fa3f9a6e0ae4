"""What only the whole score can tell, kept in a small file so that a list of scores need not open any."""

from contextlib import suppress

from pydantic import BaseModel

from notula.corrections.folder import Folder
from notula.files import replacing
from notula.review.page_warnings import WarningView

Stamp = tuple[int, int]  # when the corrections were last saved, and how many pages are read


class Summary(BaseModel):
    version: int = 1
    stamp: Stamp
    title: str = ""
    to_check: int | None = None  # doubtful bars; nothing if no score comes of the reading
    warnings: list[WarningView] = []  # those that arise from interpreting, and so belong to no one page
    dismissed: list[str] = []  # the messages of those that a person has settled
    error: str | None = None

    def save(self, folder: Folder) -> None:
        with suppress(OSError), replacing(folder.summary_file) as file:  # it can be made again
            file.write(self.model_dump_json().encode())


def stamp_of(folder: Folder, pages_read: int) -> Stamp:
    return folder.history_file.stat().st_mtime_ns if folder.history_file.exists() else 0, pages_read


def last_summary(folder: Folder) -> Summary | None:
    """It may be out of date."""
    with suppress(OSError, ValueError):
        return Summary.model_validate_json(folder.summary_file.read_bytes())
    return None


def current_summary(folder: Folder, pages_read: int) -> Summary | None:
    summary = last_summary(folder)
    return summary if summary and summary.stamp == stamp_of(folder, pages_read) else None
