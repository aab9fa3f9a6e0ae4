"""The bars, staves and systems of a version 1 page. Its dictionaries were stored as lists of pairs."""

from statistics import median
from typing import Any

import numpy as np

from notula.corrections.stored_page import StoredPage
from notula.corrections.version1.events import migrate_direction, migrate_events, migrate_slurs
from notula.corrections.version1.symbols import OldSymbols
from notula.notation.graph import Page
from notula.notation.music import Clef, Metre
from notula.notation.vocabulary import BARLINES, CLEFS, KEY_SIGNS, TIME_SIGNS
from notula.notation.warning import ScoreWarning
from notula.reader.geometry import Area, Curve
from notula.reader.layout.cue_notes import with_cue_notes
from notula.reader.record import (
    ClefReading,
    KeySign,
    MetreReading,
    PageRecord,
    Seen,
    SeenBar,
    SeenBarline,
    SeenBarRepeat,
    SeenClef,
    SeenEnding,
    SeenKeySign,
    SeenLongRest,
    SeenMetre,
    SeenStaff,
    SeenSystem,
    SeenText,
    SeenTuplet,
)

_CURVE_STEP = 2.0  # staff spaces between the points of a staff's curve
_NEAREST_NOTES = 7  # that tell a staff's height at one place
_BARLINE_REACH = 1.5  # to either side
_COUNT_HEIGHT = 5.0  # above the bar
_STEPS_TO_AN_ENDING = 10


def migrate_page(old: dict[str, Any]) -> dict[str, Any]:
    seen = old["sighting"]
    symbols, page = OldSymbols(seen["graph"], old["frame"]), Page(*seen["graph"]["pages"][0])
    record = PageRecord(page, symbols.transform, [_system(system, symbols) for system in seen["systems"]])
    if seen["tablature_pages"]:  # where on the page was not kept
        record.unread_staves.append(SeenStaff(symbols.new_id(), "tablature", 6, 1.0, Curve((0.0,), (0.0,))))
        message = f"the tablature on page {page.number} was passed over"
        record.warnings.append(ScoreWarning("unread_music", message, page.number))
    elif not record.systems:
        record.warnings.append(ScoreWarning("skipped_page", f"no music was found on page {page.number}", page.number))
    record.next_id = symbols.next_id
    # As plain data, which is then checked like that of any other stored page.
    return StoredPage(record=record, crops=old["crops"]).model_dump(warnings=False) | {"migrated": True}


def _system(old: dict[str, Any], symbols: OldSymbols) -> SeenSystem:
    areas = [symbols.area(bar["box"])._replace(left=bar["left"], right=bar["right"]) for bar in old["bars"]]
    whole = Area.enclosing(areas)
    staves = [_staff(old, number, areas, symbols) for number in range(len(old["sizes"]))]
    bars = [_bar(bar, area, staves, symbols) for bar, area in zip(old["bars"], areas, strict=True)]
    system = SeenSystem(symbols.new_id(), staves, bars, indent=old["indent"])
    old_events = (event for bar in old["bars"] for event in bar["events"])
    system.slurs = migrate_slurs(list(zip(old_events, system.events, strict=True)), symbols)
    system.title, system.composer = (
        SeenText(*symbols.take_nearest([kind], whole.centre.x, whole.top, old[kind]), old[kind]) if old[kind] else None
        for kind in ("title", "composer")
    )
    return system


def _staff(system: dict[str, Any], number: int, areas: list[Area], symbols: OldSymbols) -> SeenStaff:
    whole, lines = Area.enclosing(areas), system["lines"][number]
    xs = np.linspace(whole.left, whole.right, 2 + int(whole.width / _CURVE_STEP)).tolist()
    middle = Curve(tuple(xs), tuple(_heights(system, number, areas, xs)))
    kind = "percussion" if lines == 1 else "pitched"
    staff = SeenStaff(symbols.new_id(), kind, lines, system["sizes"][number], middle, system["braced"][number])  # type: ignore[arg-type]
    if name := dict(system["names"]).get(number):
        staff.name = SeenText(*symbols.take_nearest(["part_name"], whole.left, middle.ys[0], name), name)
    return staff


def _heights(system: dict[str, Any], staff: int, areas: list[Area], xs: list[float]) -> list[float]:
    """The staff's curve was not kept. Its notes show where it ran, or failing them the edges of its bars."""
    half = system["sizes"][staff] / 2
    known = []
    for event in (event for bar in system["bars"] for event in bar["events"]):
        if event["heads"] and all(head["staff"] == staff for head in event["heads"]):
            y, root = (event["bottom"], 0) if event["stem"] == "up" else (event["top"], -1)
            known.append((event["x"], y + half * event["heads"][root]["step"]))
    if known:
        nearest = (sorted(known, key=lambda note: abs(note[0] - x))[:_NEAREST_NOTES] for x in xs)
        return [median(y for _, y in notes) for notes in nearest]
    share = staff / max(1, len(system["sizes"]) - 1)
    bars = (min(areas, key=lambda area: abs(area.left - x)) for x in xs)
    return [bar.top + 2 + (bar.height - 4) * share for bar in bars]


def _bar(old: dict[str, Any], area: Area, staves: list[SeenStaff], symbols: OldSymbols) -> SeenBar:
    bar = SeenBar(symbols.new_id(), area, events=with_cue_notes(migrate_events(old, symbols)))
    bar.repeat_start, bar.stray = old["repeat_start"], old["stray"]
    bar.under_ending, bar.ending_hook = old["ending_line"], old["ending_hook"]
    bar.tuplets = [SeenTuplet(*symbols.identity(symbol), *rest) for symbol, *rest in old["tuplet_marks"]]
    bar.directions = [migrate_direction(sign, staves, symbols) for sign in old["signs"]]
    _add_signatures(bar, old, staves, symbols)
    if old["barline"]:
        at_its_end = area._replace(left=area.right - _BARLINE_REACH, right=area.right + _BARLINE_REACH)
        strokes = tuple(Seen(*symbols.identity(own)) for own in symbols.take_within(BARLINES, at_its_end))
        bar.barline = SeenBarline(symbols.new_id(), old["barline"], strokes)
    if old["rest_bars"]:
        printed = symbols.take_within(["multi_rest", "time_digit"], area._replace(top=area.top - _COUNT_HEIGHT))
        bar.long_rest = SeenLongRest(symbols.new_id(), old["rest_bars"], tuple(map(symbols.glyph, printed)))
    x = area.centre.x
    for staff in old["repeated"]:
        bar.bar_repeats.append(SeenBarRepeat(*symbols.take_nearest(["bar_repeat"], x, staves[staff].y_of(0, x)), staff))
    if old["ending_start"]:
        y = staves[0].y_of(_STEPS_TO_AN_ENDING, area.left)
        bar.ending = SeenEnding(*symbols.take_nearest(["ending_start"], area.left, y), old["ending_start"])
    return bar


def _add_signatures(bar: SeenBar, old: dict[str, Any], staves: list[SeenStaff], symbols: OldSymbols) -> None:
    for staff, clefs in old["clefs"]:
        for x, costs, presence in clefs:
            readings = tuple(ClefReading(Clef(*clef), cost) for clef, cost in costs)
            identity = symbols.take_nearest(CLEFS, x, staves[staff].y_of(0, x))
            bar.clefs.append(SeenClef(*identity, staff, x, readings, presence))
    for staff, signs in old["keys"]:
        for step, pairs in signs:
            chances = dict(pairs)
            identity = symbols.take_nearest(KEY_SIGNS, bar.left, staves[staff].y_of(step, bar.left))
            bar.key_signs.append(SeenKeySign(*identity, staff, KeySign(step, chances[1], chances[-1], chances[0])))
    if old["metres"]:
        metres = tuple(MetreReading(Metre(*metre), cost) for metre, cost in old["metres"])
        glyphs = tuple(map(symbols.glyph, symbols.take_within(TIME_SIGNS, bar.area)))
        bar.metre = SeenMetre(symbols.new_id(), metres, glyphs)
