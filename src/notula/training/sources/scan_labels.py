"""Label the bars of a real system that there is reason to trust.

A bar is trusted if it adds up without guesswork, or if a person has passed it. That vouches for its notes' lengths and
for which notes there are. Any other label needs several looks to agree, and what they leave open is not asked.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from notula.notation.music import FREE
from notula.notation.vocabulary import (
    ACCIDENTALS,
    BARLINES,
    CLEFS,
    GROUPS,
    KEY_SIGNS,
    MAPS,
    SPACE,
    TIME_SIGNS,
    Label,
    LabelledSymbol,
)
from notula.reader.geometry import Area, Point
from notula.reader.interpret.form import SettledBar
from notula.reader.recognise.detections import Detection
from notula.reader.record import SeenEvent, SeenHead, SeenRest, SeenSystem, Value
from notula.training.sources.scanned_sheet import ScannedSheet
from notula.training.synthesis.draft import SheetDraft

_LABELLED_GROUPS = ("head", "sign", "bar")  # a missed end of a slur or a label shows in no sum
_LABELLED_KINDS = {kind for group in _LABELLED_GROUPS for kind in GROUPS[group]}
_ATTRIBUTES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*ACCIDENTALS, *KEY_SIGNS, *CLEFS, *TIME_SIGNS), ("step",)),
    **dict.fromkeys(BARLINES, ("joined",)),
    "head": ("step", "stems", "size", "shape", "accidental", "tie_in", "tie_out", "tremolo"),
    "rest": ("step", "size"),
    "time_digit": ("step", "digit"),
    "tuplet_digit": ("digit",),
    "dynamic": ("dynamic",),
    "staff_start": ("joined", "brace"),
}
_SURE = 0.8
_GUESSWORK = 3.5  # the cost from which a rhythm may add up by chance
_QUALITY = 92

# In staff spaces.
_REACH = 5.0  # above and below a bar
_PAST_THE_BARLINE = 0.7
_SAME_NOTE = 0.7
_SURROUNDINGS = 13.0  # half a window


class Picture(NamedTuple):
    """An upright page or a part of one, at the detector's size, with what was seen on it."""

    ink: np.ndarray
    corner: Point  # in the page's staff spaces, as the symbols are
    symbols: list[Detection]


def label_system(bars: list[SettledBar], picture: Picture) -> ScannedSheet | None:
    """Nothing if none of the system's bars is trusted."""
    system, page = bars[0].timed.printed.system, bars[0].timed.printed.page
    if not (trusted := [bar for bar in bars if _is_trusted(bar)]) or any(staff.strings for staff in system.staves):
        return None
    boxes = [_box(bar.timed.seen.area, page.systems) for bar in trusted]
    labeller = _Labeller(system, [s for s in picture.symbols if s.kind in _LABELLED_KINDS and _within(s, boxes)])
    for bar in trusted:
        labeller.notes(bar)
    labeller.signs()
    if not labeller.draft.marks:
        return None
    sheet = labeller.draft.finish()
    sheet.unlabelled_groups = frozenset(GROUPS).difference(_LABELLED_GROUPS)
    sheet.unlabelled_maps = frozenset(MAPS).difference(["staff", "line_staff", "tablature"])
    jpeg, corner = _cut(picture, Area.enclosing(boxes))
    return ScannedSheet(
        **vars(sheet),
        picture=jpeg,
        corner=corner,
        trusted=np.array(boxes),
        unsure=np.array(labeller.unsure).reshape(-1, 2),
        difficulty=np.array(labeller.difficulty),
    )


def _is_trusted(bar: SettledBar) -> bool:
    timed, settings, measures = bar.timed, bar.timed.seen.settings, bar.bars[0].measures
    if settings.checked or (settings.corrected and not bar.bars[0].doubts):
        return True
    full = timed.rhythm.length == timed.metre.length and not measures["misfit"]
    return full and timed.rhythm.cost < _GUESSWORK and timed.metre.symbol != FREE


def _box(bar: Area, systems: list[SeenSystem]) -> Area:
    """It stops half-way to the next system."""
    others = [Area.enclosing(own.area for own in system.bars) for system in systems]
    top = max([bar.top - _REACH, *((bar.top + other.bottom) / 2 for other in others if other.bottom < bar.top)])
    bottom = min([bar.bottom + _REACH, *((bar.bottom + other.top) / 2 for other in others if other.top > bar.bottom)])
    return Area(bar.left - _PAST_THE_BARLINE, top, bar.right + _PAST_THE_BARLINE, bottom)


def _within(symbol: Detection, boxes: Iterable[Area]) -> bool:
    return any(box.left < symbol.x < box.right and box.top < symbol.y < box.bottom for box in boxes)


def _cut(picture: Picture, area: Area) -> tuple[np.ndarray, np.ndarray]:
    start = ((np.subtract(area[:2], picture.corner) - _SURROUNDINGS) * SPACE).astype(int).clip(0)
    stop = ((np.subtract(area[2:], picture.corner) + _SURROUNDINGS) * SPACE).astype(int)
    ink = (255 * picture.ink[start[1] : stop[1], start[0] : stop[0]]).astype(np.uint8)
    return cv2.imencode(".jpg", ink, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1], picture.corner + start / SPACE


class _Labeller:
    def __init__(self, system: SeenSystem, symbols: list[Detection]) -> None:
        self.system, self.symbols, self.draft = system, symbols, SheetDraft()
        self.difficulty: list[float] = []  # for each of the draft's marks
        self.unsure: list[Point] = []
        self._notes: dict[int, LabelledSymbol] = {}  # by id, as a head with two stems comes twice
        self._settled: set[Detection] = set()
        for staff in system.staves:
            for a, b in pairwise(zip(*staff.middle, strict=True)):
                self.draft.trace("staff" if staff.lines > 1 else "line_staff", a, b, staff.space)

    def notes(self, bar: SettledBar) -> None:
        seen = bar.timed.seen
        values = {event: event.values[0] for event in bar.timed.bar_rests}
        values |= {placed.event: placed.value for placed in bar.timed.rhythm.placed}
        for event, value in values.items():
            for note in event.heads or filter(None, [event.rest]):
                self._note(note, event, value, by_a_person=seen.settings.corrected)
        if seen.settings.corrected:  # a head or rest that is in no event was deleted
            kept = [note.area.centre for event in seen.events for note in (*event.heads, event.symbol)]
            there = (s for s in self.symbols if s.kind in ("head", "rest") and _within(s, [seen.area]))
            self._settled.update(
                s for s in there if min((_distance(s, at) for at in kept), default=np.inf) > _SAME_NOTE
            )

    def signs(self) -> None:
        """All that is left, grace notes too."""
        for symbol in (symbol for symbol in self.symbols if symbol not in self._settled):
            if min(symbol.probability, symbol.chance("kind", symbol.kind)) > _SURE:
                self._mark(symbol)
            else:
                self.unsure.append(Point(symbol.x, symbol.y))

    def _note(self, note: SeenHead | SeenRest, event: SeenEvent, value: Value, *, by_a_person: bool) -> None:
        kind, side = "head" if event.heads else "rest", event.stem or "up"
        symbol = min(
            (s for s in self.symbols if s.kind == kind), key=lambda s: _distance(s, note.area.centre), default=None
        )
        if symbol is None or _distance(symbol, note.area.centre) > _SAME_NOTE:
            self.unsure.append(note.area.centre)  # one that a person added stands only about where it is printed
            return
        self._settled.add(symbol)
        if note.id not in self._notes:
            self._notes[note.id] = self._mark(symbol)
        mark = self._notes[note.id]
        mark.labels |= {f"value_{side}": value.name, f"dots_{side}": value.dots}
        if by_a_person and isinstance(note, SeenHead):
            mark.labels["accidental"] = note.accidental.kind if note.accidental else "none"
            if abs(self.system.staves[note.staff].y_of(note.step, symbol.x) - symbol.y) < _SAME_NOTE:
                mark.labels["step"] = note.step
        if event.stem:
            mark.labels |= _sure_labels(symbol, [f"beam_{side}"])
            mark.places[f"tip_{side}"] = symbol.place(f"tip_{side}")
            if mark.labels.get(f"beam_{side}") in ("begin", "continue"):
                mark.places[f"next_{side}"] = symbol.place(f"next_{side}")
        place = self.draft.marks.index(mark)
        self.difficulty[place] = max(self.difficulty[place], 1 - symbol.chance(f"value_{side}", value.name))

    def _mark(self, symbol: Detection) -> LabelledSymbol:
        self.difficulty.append(1 - symbol.probability)
        labels = _sure_labels(symbol, _ATTRIBUTES.get(symbol.kind, ()))
        return self.draft.mark(symbol.kind, (symbol.x, symbol.y), symbol.area, **labels)


def _sure_labels(symbol: Detection, attributes: Iterable[str]) -> dict[str, Label]:
    return {name: symbol.best(name) for name in attributes if symbol.spread(name).max() > _SURE}


def _distance(symbol: Detection, point: Point) -> float:
    return float(np.hypot(symbol.x - point.x, symbol.y - point.y))
