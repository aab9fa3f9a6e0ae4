"""The web application. Expected errors become one line and a status here, and nowhere else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from notula import __version__
from notula.errors import NothingToStepError, NotulaError
from notula.review.guard import Access, Guard
from notula.review.library import Library
from notula.review.limits import Refusal
from notula.review.routes_jobs import job_routes
from notula.review.routes_library import library_routes
from notula.review.routes_scores import score_routes
from notula.review.routes_tunes import tune_routes
from notula.review.routes_using import using_routes

_STATIC = Path(__file__).parent / "static"
_ABOUT = """Reads sheet music into MusicXML. An upload may have {0.upload_bytes:,} bytes and {0.pages} pages (413 beyond
that), and {0.queue} readings may be under way (429). A file that cannot be read gets 422. On any address but loopback,
send the server's token as `Authorization: Bearer TOKEN` (401)."""


class Problem(BaseModel):
    detail: str


def create_app(library: Library, access: Access) -> FastAPI:
    """The application closes the library's workspace when it stops."""
    workspace = library.workspace

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workspace.close()

    app = FastAPI(
        title="Notula",
        version=__version__,
        description=_ABOUT.format(workspace.limits),
        lifespan=lifespan,
        responses={"4XX": {"model": Problem, "description": "Refused, with the cause."}},
        docs_url=None,  # those pages load their scripts from the internet
        redoc_url=None,
    )
    app.add_middleware(Guard, access=access, limits=workspace.limits)
    app.include_router(job_routes(workspace))
    app.include_router(library_routes(library))
    app.include_router(score_routes(library))
    app.include_router(using_routes(library))
    app.include_router(tune_routes(library))
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.exception_handler(NotulaError)
    def refuse(_: Request, error: NotulaError) -> JSONResponse:
        status = error.status if isinstance(error, Refusal) else 409 if isinstance(error, NothingToStepError) else 422
        return JSONResponse({"detail": str(error)}, status, {"Retry-After": "10"} if status == 429 else None)

    @app.exception_handler(RequestValidationError)
    def explain(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = [part for part in first["loc"][1:] or first["loc"] if part not in ("by_id", "by_place")]
        detail = f"{'.'.join(map(str, place))}: {first['msg']}"
        return JSONResponse({"detail": detail[:300].encode(errors="replace").decode()}, 422)

    @app.exception_handler(OSError)
    def fail(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": f"the working folder cannot be used: {(error.strerror or '').lower()}"}, 507)

    return app
