"""Files on their way in and out, as all routes handle them."""

import asyncio
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import Depends, File, Form, Query, UploadFile
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool

from notula.corrections import archive
from notula.corrections.folder import Folder
from notula.notation.options import OutputOptions
from notula.notation.warning import ScoreWarning
from notula.requests import INPUT_SUFFIXES
from notula.review import tasks
from notula.review.limits import Refusal
from notula.review.page_warnings import warning_headers
from notula.review.workspace import Upload, Workspace

_MEDIA = {
    "musicxml": "application/vnd.recordare.musicxml+xml",
    "mxl": "application/vnd.recordare.musicxml",
    "mid": "audio/midi",
    "midi": "audio/midi",
    "mei": "application/mei+xml",
    "json": "application/json",
    "pdf": "application/pdf",
    "wav": "audio/wav",
    "mp3": "audio/mpeg",
    "zip": "application/zip",
}
SCORE_RESPONSE: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The score, or a ZIP of its practice tracks.",
        "content": {media: {} for media in _MEDIA.values()},
        "headers": {
            "Notula-Warning-Count": {"description": "How many warnings it has.", "schema": {"type": "integer"}},
            "Notula-Warnings": {"description": "A JSON list of as many as fit.", "schema": {"type": "string"}},
        },
    }
}
PICTURE_RESPONSE: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}


async def _incoming(
    file: Annotated[list[UploadFile], File(description="A PDF or an image. Several make one score, in this order.")],
    pages: Annotated[str | None, Query(description="Read only these, such as 2-5 or 1,3,7-.")] = None,
    form_pages: Annotated[str | None, Form(alias="pages", description="As the parameter.")] = None,
) -> tuple[list[Upload], str | None]:
    return [(upload.filename or "", upload.file) for upload in file], pages or form_pages


Incoming = Annotated[tuple[list[Upload], str | None], Depends(_incoming)]


async def download(
    workspace: Workspace, folder: Folder, kind: str, options: OutputOptions, *, partial: bool = False
) -> FileResponse:
    """With `partial`, a reading that was stopped gives the pages that it has."""
    progress = await run_in_threadpool(workspace.readings.progress, folder)
    if progress.state == "reading":
        raise Refusal(409, f"only {progress.pages_read} of {progress.pages} pages have been read so far")
    if progress.error and not partial:
        raise Refusal(422, progress.error)
    stem = _stem(progress.name)
    target = workspace.temporary(".zip" if options.practice else f".{kind}")
    if target.suffix == archive.SUFFIX:
        await asyncio.wrap_future(workspace.writer.submit(archive.pack, folder, target))
        warnings = [ScoreWarning(**warning.model_dump()) for warning in progress.warnings]
    elif options.practice:
        writing = workspace.writer.submit(tasks.write_tracks, folder, target, stem, f".{kind}", options)
        warnings = await asyncio.wrap_future(writing)
    else:
        warnings = await asyncio.wrap_future(workspace.writer.submit(tasks.write_score, folder, target, options))
    media, headers = _MEDIA.get(target.suffix[1:], _MEDIA["zip"]), warning_headers(warnings)
    name = stem + target.suffix
    return FileResponse(target, 200, headers, media, filename=name, background=BackgroundTask(target.unlink))


def _stem(name: str) -> str:
    """Only a real suffix goes, so that "Op. 13 No. 2" stays whole."""
    path = PurePath(name)
    is_suffix = path.suffix.lower() in (*INPUT_SUFFIXES, ".zip", ".cbz", archive.SUFFIX)
    return "".join(filter(str.isprintable, path.stem if is_suffix else path.name))
