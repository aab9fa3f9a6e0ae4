"""Every correction to a reading, in order."""

from typing import Annotated, Any

from pydantic import BaseModel, Discriminator, Field, Tag

from notula.corrections.actions import Correction
from notula.corrections.by_place import CorrectionByPlace


def _form(correction: Any) -> str:
    counts = "system" in correction if isinstance(correction, dict) else isinstance(correction, CorrectionByPlace)
    return "by_place" if counts else "by_id"


AnyCorrection = Annotated[
    Annotated[Correction, Tag("by_id")] | Annotated[CorrectionByPlace, Tag("by_place")], Discriminator(_form)
]


class History(BaseModel):
    revision: int = 0  # counts undoing and redoing too
    done: int = Field(default=0, ge=0)  # those after it have been undone
    corrections: list[AnyCorrection] = []  # by place only in version 1
    tags: dict[int, str] = {}  # by place among the corrections: the name that a window gave its request
