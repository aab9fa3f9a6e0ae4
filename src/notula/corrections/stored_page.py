"""A page's record as it is stored, and the upright pictures of its systems that are stored beside it."""

from typing import Self

import cv2
import numpy as np
from pydantic import AliasPath, BaseModel, Field, model_validator

from notula.reader.geometry import Area, Transform
from notula.reader.record import PageRecord, SeenEvent, SeenSystem

# In staff spaces.
_MARGIN = 5.5  # above and below the staves
_AROUND_A_NOTE = 2.0
_FOR_A_VERSE = 2.5
_LEFT_MARGIN, _RIGHT_MARGIN = 3.0, 2.0
# In pixels.
_SHARPEST = 18  # for a staff space
_LARGEST = 6000  # along a picture's side
_QUALITY = 80


class PageOutline(BaseModel):
    """Where a stored page's systems lie, without their music, which takes most of the time to load."""

    transform: Transform = Field(validation_alias=AliasPath("record", "transform"))
    crops: list[Area]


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
        crops = [_crop(system, [own for own in system.events if own.presence > 0]) for system in record.systems]
        return cls(record=record, crops=crops)

    def place_of(self, system: SeenSystem) -> int | None:
        """Of the picture that shows a system; nothing if a person has given it other staves."""
        staves = [staff.id for staff in system.staves]
        read = enumerate(self.record.systems)
        return next((place for place, own in read if [staff.id for staff in own.staves] == staves), None)

    def crop_of(self, system: SeenSystem) -> Area:
        place = self.place_of(system)
        return _crop(system, []) if place is None else self.crops[place]


def _crop(system: SeenSystem, events: list[SeenEvent]) -> Area:
    bars = Area.enclosing(bar.area for bar in system.bars)
    on_last_staff = (event for event in events if event.staff == len(system.staves) - 1)
    verses = max((syllable.verse for event in on_last_staff for syllable in event.syllables), default=0)
    top = min([bars.top - _MARGIN, *(event.top - _AROUND_A_NOTE for event in events)])
    bottom = max([bars.bottom + _MARGIN + _FOR_A_VERSE * verses, *(event.bottom + _AROUND_A_NOTE for event in events)])
    if tablature := system.staves[-1].tablature:
        bottom = max(bottom, max(tablature.middle.ys) + tablature.space * tablature.lines / 2 + _MARGIN)
    return Area(bars.left - _LEFT_MARGIN, top, bars.right + _RIGHT_MARGIN, bottom)


def picture(pixels: np.ndarray, transform: Transform, crop: Area, zoom: float = _SHARPEST) -> bytes:
    """That part of the scan, upright, as a JPEG with at most `zoom` pixels to a staff space."""
    zoom = min(transform.pixels_a_space, zoom, _LARGEST / max(crop.width, crop.height))
    width, height = round(crop.width * zoom), round(crop.height * zoom)
    # Warping alone would skip pixels, and thin lines with them, so it keeps the scale and a resize follows.
    fine = max(1, round(transform.pixels_a_space / zoom))
    step = 1 / (zoom * fine)
    to_scan = transform.matrix @ np.array([(step, 0, crop.left), (0, step, crop.top), (0, 0, 1)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    image = cv2.warpAffine(pixels, to_scan, (fine * width, fine * height), flags=flags, borderValue=(255,))
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()


def pieced_together(pictures: list[bytes], crops: list[Area], wanted: Area) -> bytes:
    """What the pictures of a page's systems show of another part of it, as a JPEG."""
    zoom = min(_SHARPEST, _LARGEST / max(wanted.width, wanted.height))
    image = np.full((round(wanted.height * zoom), round(wanted.width * zoom)), 255, np.uint8)
    for content, crop in zip(pictures, crops, strict=True):
        if (own := cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE)) is not None:
            scale = crop.width / own.shape[1]
            matrix = zoom * np.array([(scale, 0, crop.left - wanted.left), (0, scale, crop.top - wanted.top)])
            cv2.warpAffine(own, matrix, image.shape[::-1], image, borderMode=cv2.BORDER_TRANSPARENT)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
