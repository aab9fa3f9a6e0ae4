"""New scores made from one that is kept: read afresh, or with its pages changed. The old one is left as it is."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from notula.corrections.folder import Contents, Folder, PagePlace
from notula.corrections.history import History
from notula.corrections.reading import CorrectedReading
from notula.corrections.stored_page import StoredPage
from notula.errors import InputError
from notula.review import tasks
from notula.review.limits import Refusal
from notula.review.workspace import Upload, Workspace

_NO_SCAN = "a saved reading does not hold its scan; drop the scan itself to have it read"


@contextmanager
def _new_score(workspace: Workspace, old: Folder) -> Iterator[tuple[Folder, Folder]]:
    """A folder with the old one's sources to fill, and what it becomes once that has succeeded."""
    draft, kept = Folder(workspace.temporary()), Folder(workspace.scores / secrets.token_hex(16))
    try:
        (draft.path / "pages").mkdir(parents=True)
        if not old.is_imported:
            shutil.copytree(old.path / "sources", draft.path / "sources")
        yield draft, kept
        draft.path.rename(kept.path)
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)


def read_afresh(workspace: Workspace, old: Folder, *, handwritten: bool) -> Folder:
    if old.is_imported:
        raise Refusal(409, _NO_SCAN)
    with _new_score(workspace, old) as (draft, kept):
        contents = None
        with suppress(InputError, FileNotFoundError):
            contents = old.contents()
        if not contents:
            names = [path.name for path in sorted((draft.path / "sources").iterdir(), key=lambda path: int(path.stem))]
            contents = Contents(
                names=names, sheets=workspace.clerk.submit(tasks.list_sheets, draft, names, None).result()
            )
        origin = "read as handwriting" if handwritten else "read again"
        draft.save(contents.model_copy(update={"stopped": None, "handwritten": handwritten, "origin": origin}))
    return kept


def with_pages(
    workspace: Workspace, old: Folder, order: list[int], turns: dict[int, int], uploads: list[Upload]
) -> Folder:
    """The pages of these numbers, with their corrections, and after them those of the uploads.

    A page with `turns` is read afresh after so many quarter turns clockwise, and is then taken to be upright.
    """
    reading, contents = CorrectedReading(old), old.contents()
    if len(reading.stored) < len(contents.sheets):
        raise Refusal(409, "its pages can be changed once they have all been read")
    if len(set(order)) < len(order) or not set(order) <= reading.stored.keys() or not (order or uploads):
        raise Refusal(422, "name one or more of the score's pages, each once")
    if (uploads or turns) and old.is_imported:
        raise Refusal(409, _NO_SCAN)
    numbers = {before: after for after, before in enumerate(order, 1)}
    turned = {
        after: (contents.turns.get(before, 0) + turns.get(before, 0)) % 4
        for before, after in numbers.items()
        if before in turns or before in contents.turns
    }
    numbers = {before: after for before, after in numbers.items() if before not in turns}
    by_number = {sheet.number: sheet for sheet in contents.sheets}
    names, sheets = list(contents.names), [by_number[before] for before in order]
    with _new_score(workspace, old) as (draft, kept):
        for before, after in numbers.items():
            _copy_page(reading.stored[before], old, draft, after)
        if uploads:
            sheets += _take_in(workspace, uploads, draft, names)
        if len(sheets) > workspace.limits.pages:
            raise Refusal(413, f"{len(sheets)} pages, and the limit is {workspace.limits.pages}")
        sheets = [sheet._replace(number=number) for number, sheet in enumerate(sheets, 1)]
        changed = Contents(names=names, sheets=sheets, handwritten=contents.handwritten, turns=turned)
        draft.save(changed.model_copy(update={"origin": "pages changed"}))
        _copy_corrections(reading, draft, numbers)
    return kept


def _copy_page(page: StoredPage, old: Folder, new: Folder, number: int) -> None:
    record, before = page.record, page.record.page.number
    for system in range(len(page.crops)):
        with suppress(FileNotFoundError):
            shutil.copyfile(old.picture_file(before, system), new.picture_file(number, system))
    record.page = record.page._replace(number=number)
    record.warnings = [
        warning._replace(page=number, message=re.sub(rf"\bpage {before}\b", f"page {number}", warning.message))
        for warning in record.warnings
    ]
    new.save_page(page)


def _take_in(workspace: Workspace, uploads: list[Upload], draft: Folder, names: list[str]) -> list[PagePlace]:
    """Adds to `names`."""
    with workspace.receive(uploads, None) as (received, _):
        if received.is_imported:
            raise Refusal(422, "a saved reading is opened whole and by itself")
        added, first = received.contents(), len(names)
        for index, name in enumerate(added.names):
            received.source(index, name).rename(draft.source(first + index, name))
        shutil.rmtree(received.path)
    names += added.names
    return [sheet._replace(source=first + sheet.source) for sheet in added.sheets]


def _copy_corrections(reading: CorrectedReading, new: Folder, numbers: dict[int, int]) -> None:
    """Each concerns one page, so those of the pages that stay still hold."""
    kept = [own.model_copy(update={"page": numbers[own.page]}) for own in reading.in_force if own.page in numbers]
    if kept:
        new.save(History.model_construct(revision=len(kept), done=len(kept), corrections=list(kept), tags={}))
