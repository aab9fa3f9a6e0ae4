"""Where a page's records lie on its scan, and upright pictures of its systems.

The records are in staff spaces on the straightened page, and the graph's boxes in the scan's pixels. With
points as complex numbers, one product and one sum lead from the first to the second.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from notula.notation.graph import Box
from notula.reader.pipeline import Sighting
from notula.reader.records import SeenBar, SeenSystem

_SHARPEST = 18  # pixels for a staff space
_LARGEST = 6000  # pixels along a picture's side
_MARGIN = 5.5

Area = tuple[float, float, float, float]  # left, top, right, bottom, in staff spaces


class Frame(NamedTuple):
    cos: float = 1.0  # both times the pixels in a staff space
    sin: float = 0.0
    x: float = 0.0
    y: float = 0.0

    @property
    def turn(self) -> complex:
        return complex(self.cos, self.sin)

    def pixel(self, point: complex) -> complex:
        return self.turn * point + complex(self.x, self.y)

    def point(self, pixel: complex) -> complex:
        return (pixel - complex(self.x, self.y)) / self.turn

    def box_at(self, x: float, y: float) -> Box:
        """The box of a symbol as large as a notehead."""
        middle, half = self.pixel(complex(x, y)), 0.6 * abs(self.turn)
        return (
            round(middle.real - half),
            round(middle.imag - half),
            round(middle.real + half),
            round(middle.imag + half),
        )

    def bar_area(self, bar: SeenBar) -> Area:
        ys = [self.point(complex(x, y)).imag for x in bar.box[::2] for y in bar.box[1::2]]
        # On a tilted scan the box is larger than the bar.
        slack = (bar.right - bar.left) * abs(self.cos * self.sin) / abs(self.turn) ** 2
        return bar.left, min(ys) + slack, bar.right, max(ys) - slack

    def box_of(self, area: Area) -> Box:
        corners = [self.pixel(complex(x, y)) for x in area[::2] for y in area[1::2]]
        xs, ys = [round(c.real) for c in corners], [round(c.imag) for c in corners]
        return min(xs), min(ys), max(xs), max(ys)


@dataclass
class ReadPage:
    sighting: Sighting
    frame: Frame
    crops: list[Area]  # of each system


def centre(box: Box) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def place_on_scan(sighting: Sighting) -> ReadPage:
    frame = _fit(sighting)
    return ReadPage(sighting, frame, [_crop(system, frame) for system in sighting.systems])


def _fit(sighting: Sighting) -> Frame:
    points, boxes = [], []
    for event in (event for system in sighting.systems for bar in system.bars for event in bar.events):
        # The head at the stem's root is the one whose height the event keeps.
        symbol = event.heads[0 if event.stem == "up" else -1].symbol if event.heads else event.symbol
        points.append(complex(event.x, event.bottom if event.stem == "up" else event.top))
        boxes.append(sighting.graph.symbols[symbol].box)
    if not points:  # only multi-bar rests
        bars = [bar for system in sighting.systems for bar in system.bars]
        widest = max(bars, key=lambda bar: bar.right - bar.left, default=None)
        if not widest:
            return Frame()
        space = (widest.box[2] - widest.box[0]) / (widest.right - widest.left)
        return Frame(space, 0.0, widest.box[0] - space * widest.left)
    here, there = np.array(points), np.array([centre(box) for box in boxes])
    spread = here - here.mean()
    if abs(spread).max() > 2:
        turn = np.vdot(spread, there - there.mean()) / np.vdot(spread, spread)
    else:
        turn = complex(max(1, boxes[0][2] - boxes[0][0]) / 1.3)
    shift = there.mean() - turn * here.mean()
    return Frame(*map(float, (turn.real, turn.imag, shift.real, shift.imag)))


def _crop(system: SeenSystem, frame: Frame) -> Area:
    areas = [frame.bar_area(bar) for bar in system.bars]
    events = [event for bar in system.bars for event in bar.events if event.presence > 0]
    verses = max((s.verse for e in events if e.staff == len(system.sizes) - 1 for s in e.syllables), default=0)
    top = min([area[1] - _MARGIN for area in areas] + [event.top - 2 for event in events])
    bottom = max([area[3] + _MARGIN + 2.5 * verses for area in areas] + [event.bottom + 2 for event in events])
    return areas[0][0] - 3, top, areas[-1][2] + 2, bottom


def picture(pixels: np.ndarray, frame: Frame, crop: Area) -> bytes:
    """That part of the scan, upright, as a JPEG."""
    left, top, right, bottom = crop
    zoom = min(abs(frame.turn), _SHARPEST, _LARGEST / max(right - left, bottom - top))
    step, corner = frame.turn / zoom, frame.pixel(complex(left, top))
    matrix = np.array([(step.real, -step.imag, corner.real), (step.imag, step.real, corner.imag)])
    size = round((right - left) * zoom), round((bottom - top) * zoom)
    # Warping alone would skip pixels, and thin lines with them, so it keeps the scale and a resize follows.
    fine = max(1, round(abs(step)))
    matrix[:, :2] /= fine
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    image = cv2.warpAffine(pixels, matrix, (fine * size[0], fine * size[1]), flags=flags, borderValue=(255,))
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
