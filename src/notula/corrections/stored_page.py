"""A page's record as it is stored, and the upright pictures of its systems that are stored beside it."""

from typing import Self

import cv2
import numpy as np
from pydantic import BaseModel, Field, model_validator

from notula.reader.geometry import Area, Transform
from notula.reader.record import PageRecord, SeenSystem

# In staff spaces.
_MARGIN = 5.5  # above and below the staves
_AROUND_A_NOTE = 2.0
_FOR_A_VERSE = 2.5
_LEFT_MARGIN, _RIGHT_MARGIN = 3.0, 2.0
# In pixels.
_SHARPEST = 18  # for a staff space
_LARGEST = 6000  # along a picture's side
_QUALITY = 80


class StoredPage(BaseModel):
    record: PageRecord
    crops: list[Area]  # what the picture of each system shows
    migrated: bool = Field(default=False, exclude=True)  # the file is still of an older version

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.crops) != len(self.record.systems):
            raise ValueError("each system has one picture")
        return self

    @classmethod
    def of(cls, record: PageRecord) -> "StoredPage":
        return cls(record=record, crops=[_crop(system) for system in record.systems])


def _crop(system: SeenSystem) -> Area:
    bars = Area.enclosing(bar.area for bar in system.bars)
    events = [event for event in system.events if event.presence > 0]
    on_last_staff = (event for event in events if event.staff == len(system.staves) - 1)
    verses = max((syllable.verse for event in on_last_staff for syllable in event.syllables), default=0)
    top = min([bars.top - _MARGIN, *(event.top - _AROUND_A_NOTE for event in events)])
    bottom = max([bars.bottom + _MARGIN + _FOR_A_VERSE * verses, *(event.bottom + _AROUND_A_NOTE for event in events)])
    if tablature := system.staves[-1].tablature:
        bottom = max(bottom, max(tablature.middle.ys) + tablature.space * tablature.lines / 2 + _MARGIN)
    return Area(bars.left - _LEFT_MARGIN, top, bars.right + _RIGHT_MARGIN, bottom)


def picture(pixels: np.ndarray, transform: Transform, crop: Area) -> bytes:
    """That part of the scan, upright, as a JPEG."""
    zoom = min(transform.pixels_a_space, _SHARPEST, _LARGEST / max(crop.width, crop.height))
    width, height = round(crop.width * zoom), round(crop.height * zoom)
    # Warping alone would skip pixels, and thin lines with them, so it keeps the scale and a resize follows.
    fine = max(1, round(transform.pixels_a_space / zoom))
    step = 1 / (zoom * fine)
    to_scan = transform.matrix @ np.array([(step, 0, crop.left), (0, step, crop.top), (0, 0, 1)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    image = cv2.warpAffine(pixels, to_scan, (fine * width, fine * height), flags=flags, borderValue=(255,))
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
