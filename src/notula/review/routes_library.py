"""The routes that keep scores: adding, listing, renaming, reading again and removing."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, File, Form, UploadFile
from fastapi.responses import FileResponse, Response
from pydantic import BaseModel, StringConstraints

from notula.corrections.actions import SetHeading, Text
from notula.files import natural_key
from notula.review import tasks
from notula.review.library import Library
from notula.review.limits import Refusal
from notula.review.listing import Entry
from notula.review.new_versions import read_afresh, with_pages
from notula.review.readings import Progress
from notula.review.transfer import PICTURE_RESPONSE, Incoming

Turn = Annotated[str, StringConstraints(pattern="^[0-9]{1,7}:[0-3]$")]


class PageEntry(BaseModel):
    number: int
    name: str
    page_in_file: int


def library_routes(library: Library) -> APIRouter:
    router, workspace = APIRouter(prefix="/api/scores", tags=["keeping"]), library.workspace

    @router.get("")
    def list_scores() -> list[Entry]:
        """The scores in the working folder, the last changed first."""
        return library.listing()

    @router.post("", status_code=201)
    def add_score(incoming: Incoming, order: Literal["sent", "name"] = "sent") -> Progress:
        """Keep and read a scan, or take in a `.notula` file. Files that came before lead to the same score."""
        uploads, pages = incoming
        if order == "name":
            uploads = sorted(uploads, key=lambda upload: natural_key(upload[0]))
        return library.add(uploads, pages)

    @router.delete("/{score}", status_code=204)
    def delete_score(score: str) -> None:
        """Remove a score with its corrections."""
        library.delete(score)

    @router.post("/{score}/stop", status_code=204)
    def stop_reading(score: str) -> None:
        """Read no more pages, and keep those that are done."""
        library.readings.stop(library.find(score))

    @router.post("/{score}/resume")
    def resume_reading(score: str) -> Progress:
        """Go on with a reading that was stopped."""
        return library.resume(score)

    @router.put("/{score}/title", status_code=204)
    def rename(score: str, title: Annotated[Text, Body(embed=True)]) -> None:
        """Correct the title, as a correction that can be undone."""
        with library.opened(score) as preview:
            if not preview.reading.systems or not preview.bars_of(0):
                raise Refusal(409, "it has no music to give a title to")
            first = preview.frame.bars[0]
            library.check_room(preview.reading, 1)
            change = SetHeading(action="heading", page=first.page.page.number, bar=first.seen.id, title=title)
            preview.reading.correct(change)

    @router.post("/{score}/again", status_code=201)
    def read_again(score: str, handwritten: bool = False) -> Progress:
        """Read the scan afresh, as a new score. The old one stays, with its corrections."""
        library.readings.check_room()
        return library.resume(read_afresh(workspace, library.find(score), handwritten=handwritten).path.name)

    @router.get("/{score}/pages")
    def list_pages(score: str) -> list[PageEntry]:
        """Where each page comes from."""
        contents = library.find(score).contents()
        return [
            PageEntry(number=sheet.number, name=contents.names[sheet.source], page_in_file=sheet.place + 1)
            for sheet in contents.sheets
        ]

    @router.post("/{score}/pages", status_code=201)
    def change_pages(
        score: str,
        keep: Annotated[list[int] | None, Form(description="The pages to keep, in their new order.")] = None,
        turn: Annotated[
            list[Turn] | None, Form(description="Such as 3:1, to read page 3 afresh after one quarter turn clockwise.")
        ] = None,
        file: Annotated[list[UploadFile] | None, File(description="Pages to add after them.")] = None,
    ) -> Progress:
        """Reorder, turn, remove and add pages, as a new score that has their corrections. The old one stays."""
        library.readings.check_room()
        uploads = sorted(((own.filename or "", own.file) for own in file or ()), key=lambda own: natural_key(own[0]))
        turns = {int(page): int(quarters) for page, quarters in (own.split(":") for own in turn or ())}
        return library.resume(with_pages(workspace, library.find(score), keep or [], turns, list(uploads)).path.name)

    @router.get("/{score}/pages/{page}", response_class=Response, responses=PICTURE_RESPONSE)
    def show_page(score: str, page: int) -> Response:
        """A whole page, small."""
        folder = library.find(score)
        if folder.is_imported or all(sheet.number != page for sheet in folder.contents().sheets):
            raise Refusal(404, "there is no picture")
        return Response(workspace.writer.submit(tasks.whole_page, folder, page).result(), media_type="image/jpeg")

    @router.get("/{score}/thumbnail", response_class=FileResponse, responses=PICTURE_RESPONSE)
    def thumbnail(score: str, page: int | None = None, picture: int = 0) -> FileResponse:
        """A system of a page as it was read, or the first of the score."""
        folder = library.find(score)
        numbers = [sheet.number for sheet in folder.contents().sheets if page in (None, sheet.number)]
        for number in numbers:
            if folder.picture_file(number, picture).exists():
                return FileResponse(folder.picture_file(number, picture))
        raise Refusal(404, "there is no picture")

    return router
