"""The routes that use a corrected score: playing it, showing it transposed, and downloading it. None changes it."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from notula.corrections.preview import Whole
from notula.notation.arranging.arrange import arrange
from notula.notation.score_data import ScoreData
from notula.review import tasks
from notula.review.library import Library
from notula.review.limits import Refusal
from notula.review.playback import Playback, playback
from notula.review.transfer import SCORE_RESPONSE, download
from notula.review.wishes import Format, Wishes, options_of

_OPENING = 600  # bars times staves that are engraved at once: some six pages


class Sheets(BaseModel):
    revision: int
    pages: list[str] = Field(description="As SVG, and as they are in the PDF.")
    bars_left_out: int
    warnings: list[str]


def using_routes(library: Library) -> APIRouter:
    router, workspace = APIRouter(prefix="/api/scores", tags=["playing and printing"]), library.workspace

    def whole(score: str) -> Whole:
        if not (found := library.whole(score)):
            raise Refusal(409, "no music has been read so far")
        return found

    @router.get("/{score}/playback")
    def play(score: str, wishes: Wishes) -> Playback:
        """What MIDI and audio play, with a track for each voice. It takes the options that transpose."""
        options, own = options_of(wishes), whole(score)
        apart = arrange(own.score, replace(options, voices=True, parts=(), practice=False))
        return playback(apart, own.places, own.revision, chords=options.chords)

    @router.get("/{score}/sheets")
    def sheets(
        score: str,
        wishes: Wishes,
        every_page: Annotated[bool, Query(description="Otherwise a long score gives only its opening.")] = False,
    ) -> Sheets:
        """The score engraved afresh, with the options of a PDF."""
        options, own = options_of(wishes, Format.PDF), whole(score)
        arranged = arrange(own.score, options)
        shown = arranged if every_page else _opening(arranged)
        worker = workspace.writer if every_page else workspace.clerk
        return Sheets(
            revision=own.revision,
            pages=worker.submit(tasks.engrave_pages, shown, options.paper).result(),
            bars_left_out=len(arranged.bars) - len(shown.bars),
            warnings=[warning.message for warning in arranged.warnings[len(own.score.warnings) :]],
        )

    @router.get("/{score}/download", response_class=FileResponse, responses=SCORE_RESPONSE)
    async def download_score(
        score: str, wishes: Wishes, format: Format | Literal["notula"] = Format.MUSICXML
    ) -> FileResponse:
        """The corrected score, or with `notula` the reading itself, for opening elsewhere."""
        return await download(workspace, library.find(score), format, options_of(wishes, format), partial=True)

    return router


def _opening(score: ScoreData) -> ScoreData:
    count = max(1, _OPENING // sum(part.staves for part in score.parts))
    # A rest of several bars is not cut.
    count = max([count, *(index + bar.rest_bars for index, bar in enumerate(score.bars[:count]))])
    parts = [replace(part, measures=part.measures[:count]) for part in score.parts]
    return replace(score, parts=parts, bars=score.bars[:count])
