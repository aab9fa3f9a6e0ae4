"""The routes for programs: a file in, a score out."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from notula.review.jobs import Jobs
from notula.review.limits import Refusal
from notula.review.readings import Progress
from notula.review.transfer import SCORE_RESPONSE, Incoming, download
from notula.review.wishes import Format, Wishes, options_of
from notula.review.workspace import Workspace


def job_routes(workspace: Workspace) -> APIRouter:
    router, jobs = APIRouter(prefix="/api", tags=["reading"]), Jobs(workspace)

    @router.post("/read", response_class=FileResponse, responses=SCORE_RESPONSE)
    async def read(
        request: Request,
        incoming: Incoming,
        wishes: Wishes,
        format: Format | None = None,
        form_format: Annotated[Format | None, Form(alias="format", description="As the parameter.")] = None,
    ) -> FileResponse:
        """Read a score and answer with it, as MusicXML unless another format is asked for. Hanging up cancels it."""
        kind = format or form_format or Format.MUSICXML
        options = options_of(wishes, kind)  # refused before any page is read
        folder, reading = await run_in_threadpool(jobs.start, *incoming)
        try:
            waiting = [asyncio.wrap_future(reading)]
            while not (await asyncio.wait(waiting, timeout=0.5))[0]:
                if await request.is_disconnected():
                    raise Refusal(400, "the client hung up")
            return await download(workspace, folder, kind, options)
        finally:
            jobs.delete(folder.path.name)

    @router.post("/jobs", status_code=202)
    def start_job(incoming: Incoming, wishes: Wishes, response: Response) -> Progress:
        """Start reading a long document. Each option holds for its result, unless it is given again there."""
        options_of(wishes)
        folder, _ = jobs.start(*incoming, sum_up=True)
        jobs.wishes[folder.path.name] = wishes
        response.headers["Location"] = f"/api/jobs/{folder.path.name}"
        return workspace.readings.progress(folder)

    @router.get("/jobs/{job}")
    def job_progress(job: str) -> Progress:
        """How far a job has come."""
        return workspace.readings.progress(jobs.find(job))

    @router.get("/jobs/{job}/result", response_class=FileResponse, responses=SCORE_RESPONSE)
    async def job_result(job: str, wishes: Wishes, format: Format = Format.MUSICXML) -> FileResponse:
        """A finished job's score. It can be fetched again, in any format."""
        folder = jobs.find(job)
        return await download(workspace, folder, format, options_of(jobs.wishes.get(job, {}) | wishes, format))

    @router.delete("/jobs/{job}", status_code=204)
    def delete_job(job: str) -> None:
        """Cancel a job if it is under way, and remove its files."""
        jobs.delete(jobs.find(job).path.name)

    return router
