"""What the page is told about the whole score. It is worked out a little at a time."""

from pydantic import BaseModel, Field

from notula.corrections.preview import Preview
from notula.reader.interpret.frame_warnings import warn_of_frame
from notula.reader.interpret.score import dismissed
from notula.review.library import SLICE_SECONDS
from notula.review.page_warnings import WarningView
from notula.review.summary import Summary, stamp_of


class Doubt(BaseModel):
    system: int
    bar: int
    number: int
    reasons: list[str]


class Survey(BaseModel):
    revision: int
    complete: bool = Field(description="If not, ask again for more.")
    reframings: int = Field(default=0, description="When it changes, systems fetched before are out of date.")
    parts: list[str] = []
    pieces: list[tuple[str, int]] = Field(default=[], description="Each one's heading and first system.")
    numbers: list[tuple[int, int, int]] = Field(default=[], description="Each bar's number, system and place there.")
    doubts: list[Doubt] = []
    warnings: list[WarningView] = Field(default=[], description="Those that arise from interpreting, once complete.")


def survey_more(preview: Preview) -> Survey:
    reading = preview.reading
    if not reading.systems:
        return Survey(revision=reading.history.revision, complete=True)
    complete = preview.advance(SLICE_SECONDS)
    bars = [(own.bars[0], *place) for own, place in zip(preview.settled, preview.places, strict=False)]
    later_pieces = [(bar.movement, system) for bar, system, _ in bars[1:] if bar.movement is not None]
    survey = Survey(
        revision=reading.history.revision,
        complete=complete,
        reframings=preview.reframings,
        parts=[part.name for part in preview.frame.parts],
        pieces=[(reading.title, 0), *later_pieces],
        numbers=[(bar.number, system, place) for bar, system, place in bars],
        doubts=[Doubt(system=s, bar=b, number=bar.number, reasons=bar.doubts) for bar, s, b in bars if bar.doubts],
    )
    if complete:
        settled, warnings = dismissed(reading.pages.values()), warn_of_frame(preview.frame, preview.settled)
        survey.warnings = [WarningView(**own._asdict()) for own in warnings if own.message not in settled]
        stamp = stamp_of(reading.folder, len(reading.pages))
        summary = Summary(stamp=stamp, title=reading.title, to_check=len(survey.doubts), warnings=survey.warnings)
        summary.dismissed = sorted(settled)
        summary.save(reading.folder)
    return survey
