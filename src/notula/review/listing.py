"""The list of the scores in the working folder."""

from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import Field

from notula.corrections.folder import Folder
from notula.errors import InputError
from notula.review import tasks
from notula.review.readings import Progress
from notula.review.summary import current_summary, last_summary
from notula.review.workspace import Workspace

_NAMELESS = "A damaged score"


class Entry(Progress):
    """A score in the list, with what tells it from another of the same name."""

    title: str = Field("", description="As printed or corrected; empty if there is none.")
    added: datetime
    changed: datetime
    corrections: int | None = Field(None, description="Those in force; null if they are damaged.")
    to_check: int | None = Field(None, description="Doubtful bars, if they have been counted.")
    counting: bool = Field(False, description="Ask again for `title` and `to_check`.")
    imported: bool = Field(description="It came as a `.notula` file.")
    origin: str = Field("", description="How it was made from another score, if it was.")


class Listing:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._counting: Future[None] | None = None

    def entries(self, folders: list[Folder]) -> list[Entry]:
        """The last changed first. Each call has one more score summed up, so that no download waits for them all."""
        found = []
        for folder in folders:
            with suppress(OSError):  # it has just been removed
                found.append((self._entry(folder), folder))
        found.sort(key=lambda own: own[0].changed, reverse=True)
        waiting = [folder for entry, folder in found if entry.counting]
        if waiting and (not self._counting or self._counting.done()):
            self._counting = self._workspace.writer.submit(tasks.sum_up, waiting[0])
        return [entry for entry, _ in found]

    def _entry(self, folder: Folder) -> Entry:
        files = [path for path in (folder.contents_file, folder.history_file) if path.exists()] or [folder.path]
        times = [datetime.fromtimestamp(path.stat().st_mtime, UTC) for path in files]
        facts = {"added": min(times), "changed": max(times), "imported": folder.is_imported}
        try:
            progress, origin = self._workspace.readings.progress(folder), folder.contents().origin
        except (InputError, FileNotFoundError):  # it must stay in the list, where it can be removed or read again
            progress, origin = _damaged(folder), ""
        entry = Entry.model_validate(dict(progress) | facts | {"origin": origin})
        with suppress(InputError):
            entry.corrections = folder.history().done
        if last := last_summary(folder):
            entry.title = last.title
        if summary := current_summary(folder, progress.pages_read):
            entry.to_check, entry.error = summary.to_check, entry.error or summary.error
            entry.warnings = [own for own in entry.warnings if own.message not in summary.dismissed]
        entry.counting = not summary and progress.state != "reading" and progress.pages_read > 0
        return entry


def _damaged(folder: Folder) -> Progress:
    cause = "the list of its pages is damaged, or needs a newer Notula"
    return Progress(
        id=folder.path.name, name=_NAMELESS, state="failed", pages_read=0, pages=0, error=cause, warnings=[]
    )
