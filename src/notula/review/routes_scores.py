"""The routes behind the page: showing and correcting scores."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Body, Query
from fastapi.responses import Response
from pydantic import BaseModel, BeforeValidator, Field

from notula.corrections.actions import Correction, Reshaping
from notula.corrections.edit import Focus
from notula.corrections.history import AnyCorrection, History
from notula.corrections.reading import CorrectedReading
from notula.reader.geometry import Area
from notula.reader.interpret.score import dismissed
from notula.reader.record import PageRecord, SeenSystem
from notula.review import tasks
from notula.review.library import Library
from notula.review.limits import Refusal
from notula.review.readings import Progress
from notula.review.survey import Survey, survey_more
from notula.review.transfer import PICTURE_RESPONSE
from notula.review.views import SystemView, view_system

_MOST_RECURRENCES = 200  # so that they fit one request

Revision = Annotated[int, Query(description="The revision that the change was made on. Any but the latest gets 409.")]
Tag = Annotated[
    str, Query(max_length=64, description="A name for the request. Sent again under it, the request is not met twice.")
]
Corrections = Annotated[
    list[AnyCorrection],
    BeforeValidator(
        lambda body: body if isinstance(body, list) else [body],
        json_schema_input_type=AnyCorrection | list[AnyCorrection],
    ),
    Body(min_length=1),
]


class Standing(BaseModel):
    revision: int
    can_undo: bool
    can_redo: bool
    undo_tag: str = Field(description="The tag of the correction that undo would take back, if it has one.")


class SystemPlace(BaseModel):
    page: int
    crop: Area = Field(description="What its picture shows, in staff spaces.")


class Layout(Progress, Standing):
    title: str
    systems: list[SystemPlace]
    imported: bool
    dismissed: list[str] = Field(description="The messages of the warnings that are settled.")


class FocusPlaces(NamedTuple):
    system: int
    bar: int
    event: int | None = None
    head: int = 0


class Change(Standing):
    title: str
    focus: FocusPlaces = Field(description="The system, bar, event and head concerned.")
    view: SystemView
    corrections: list[Correction] = Field(description="Those that were made, undone or redone.")
    systems: list[SystemPlace] | None = Field(description="All of them, if the change was to which there are.")
    dismissed: list[str]


class Recurrences(BaseModel):
    revision: int
    corrections: list[Correction]


def _standing(history: History) -> dict[str, int | str]:
    return {
        "revision": history.revision,
        "can_undo": history.done > 0,
        "can_redo": history.done < len(history.corrections),
        "undo_tag": history.tags.get(history.done - 1, ""),
    }


def _system(reading: CorrectedReading, number: int) -> tuple[PageRecord, SeenSystem]:
    if not 0 <= number < len(systems := reading.systems):
        raise Refusal(404, "there is no such system")
    return systems[number]


def _system_places(reading: CorrectedReading) -> list[SystemPlace]:
    numbered = ((page.page.number, system) for page, system in reading.systems)
    return [SystemPlace(page=number, crop=reading.stored[number].crop_of(system)) for number, system in numbered]


def _about(reading: CorrectedReading) -> dict[str, object]:
    settled = sorted(dismissed(reading.pages.values()))
    return {**_standing(reading.history), "title": reading.title, "dismissed": settled}


def _focus_places(reading: CorrectedReading, focus: Focus) -> FocusPlaces:
    """What an undo has taken away is left out."""
    for number, (page, system) in enumerate(reading.systems):
        bar_ids = [bar.id for bar in system.bars]
        if page.page.number == focus.page and focus.bar in bar_ids:
            bar = bar_ids.index(focus.bar)
            for place, event in enumerate(system.bars[bar].events):
                if event.id == focus.event:
                    head_ids = [head.id for head in event.heads]
                    return FocusPlaces(number, bar, place, head_ids.index(focus.head) if focus.head in head_ids else 0)
            return FocusPlaces(number, bar)
    return FocusPlaces(next(i for i, (page, _) in enumerate(reading.systems) if page.page.number == focus.page), 0)


def score_routes(library: Library) -> APIRouter:
    router, workspace = APIRouter(prefix="/api/scores", tags=["correcting"]), library.workspace

    @lru_cache(maxsize=64)
    def engraved(musicxml: str, page: int, width: float) -> str:
        try:
            return workspace.clerk.submit(tasks.engrave, musicxml, page, width).result() if musicxml else ""
        except Refusal:  # Verovio crashed, and the bar can still be corrected on the scan
            return ""

    def change(score: str, revision: int, act: Callable[[CorrectedReading], Focus], tag: str = "") -> Change:
        with library.opened(score) as preview:
            reading, history = preview.reading, preview.reading.history
            if revision != history.revision and tag not in history.tags.values():
                raise Refusal(409, "the score was changed in another window")
            focus = _focus_places(reading, act(reading))
            concerned = reading.next_request if act is CorrectedReading.undo else reading.last_request
            reshaped = any(isinstance(correction, Reshaping) for correction in concerned)
            standing = _about(reading) | {"systems": _system_places(reading) if reshaped else None}
            view, music = view_system(preview, focus.system)
        view.svg = engraved(*music)
        return Change.model_validate(standing | {"focus": focus, "view": view, "corrections": concerned})

    @router.get("/{score}")
    def layout(score: str) -> Layout:
        """A score's progress, and the systems read so far."""
        progress = library.progress(score)
        with library.opened(score) as preview:
            reading = preview.reading
            own = {"systems": _system_places(reading), "imported": reading.folder.is_imported}
            return Layout.model_validate(progress.model_dump() | _about(reading) | own)

    @router.get("/{score}/standing")
    def standing(score: str) -> Standing:
        """A quick way to learn whether another window has changed the score."""
        return Standing.model_validate(_standing(library.find(score).history()))

    @router.get("/{score}/survey")
    def survey(score: str) -> Survey:
        """The parts, bar numbers and doubtful bars."""
        with library.opened(score) as preview:
            return survey_more(preview)

    @router.get("/{score}/systems/{system}")
    def show_system(score: str, system: int) -> SystemView:
        """One system's bars, notes, doubts and engraving."""
        with library.opened(score) as preview:
            _system(preview.reading, system)
            view, music = view_system(preview, system)
        view.svg = engraved(*music)
        return view

    @router.get("/{score}/systems/{system}/scan", response_class=Response, responses=PICTURE_RESPONSE)
    def show_scan(score: str, system: int) -> Response:
        """One system of the scan, upright."""
        with library.opened(score) as preview:
            reading = preview.reading
            page, seen = _system(reading, system)
            stored = reading.stored[page.page.number]
            try:
                if stored.place_of(seen) is not None or reading.folder.is_imported:
                    return Response(reading.picture_of(page, seen), media_type="image/jpeg")
            except FileNotFoundError:
                raise Refusal(404, "that system has no picture") from None
        # A staff that was missed is in no stored picture.
        wanted = reading.folder, page.page.number, page.transform, stored.crop_of(seen)
        return Response(workspace.clerk.submit(tasks.part_of_page, *wanted).result(), media_type="image/jpeg")

    @router.post("/{score}/corrections")
    def correct(score: str, revision: Revision, corrections: Corrections, tag: Tag = "") -> Change:
        """Make a correction, or all of a list or none. It is on disk before the answer comes."""

        def act(reading: CorrectedReading) -> Focus:
            library.check_room(reading, len(corrections))
            return reading.correct(*corrections, tag=tag)

        return change(score, revision, act, tag)

    @router.get("/{score}/recurrences")
    def recurrences(score: str) -> Recurrences:
        """The last correction again, for the other bars that are read as its bar was. Nothing is changed."""
        with library.opened(score) as preview:
            found = list(islice(preview.reading.recurrences(), _MOST_RECURRENCES))
            return Recurrences(revision=preview.reading.history.revision, corrections=found)

    @router.post("/{score}/undo")
    def undo(score: str, revision: Revision) -> Change:
        """Take back the last correction."""
        return change(score, revision, CorrectedReading.undo)

    @router.post("/{score}/redo")
    def redo(score: str, revision: Revision) -> Change:
        """Make again what was last taken back."""
        return change(score, revision, CorrectedReading.redo)

    return router
