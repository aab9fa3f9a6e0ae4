"""Corrections to barlines, clefs, keys and metres."""

from copy import deepcopy

from notula.notation.music import Clef, Metre
from notula.notation.vocabulary import BARLINES, CLEFS, KEY_SIGNS, TIME_SIGNS
from notula.reader.metre import with_cue_notes
from notula.reader.records import EVERY_STAFF, SeenBar
from notula.review import corrections as c
from notula.review.edit import Edit
from notula.review.limits import Refusal

_COLUMN = 1.2  # events nearer than this stand together


def add_barline(edit: Edit, change: c.AddBarline) -> None:
    bar, event = edit.bar, edit.event(change.event)
    later = [other for other in bar.events if other.x > event.x + _COLUMN and other.drop_cost > 0]
    if not later:
        raise Refusal(422, "a barline follows that note already")
    x = max(later[0].x - 1.5, (event.x + _COLUMN + later[0].x) / 2)
    _, top, right, bottom = edit.page.frame.bar_area(bar)
    new = SeenBar(bar.page, edit.page.frame.box_of((x, top, right, bottom)), x, right, bar.barline, corrected=True)
    new.ending_line, new.ending_hook = bar.ending_line or bool(bar.ending_start), bar.ending_hook
    bar.box, bar.right = edit.page.frame.box_of((bar.left, top, x, bottom)), x
    bar.barline, bar.ending_hook, bar.stray = "barline", False, 0.0
    for own in bar.events:
        if own.beamed_to and (own.x < x) != (own.beamed_to.x < x):
            edit.beam(own, None)
    for name in ("events", "tuplet_marks", "signs"):
        items = getattr(bar, name)
        setattr(bar, name, [item for item in items if item.x < x])
        setattr(new, name, [item for item in items if item.x >= x])
    for staff, clefs in list(bar.clefs.items()):
        if moved := [clef for clef in clefs if clef.x >= x]:
            new.clefs[staff], bar.clefs[staff] = moved, clefs[: -len(moved)]
    for staff, given in bar.set_clefs.items():
        new.set_clefs[staff] = {start: given.pop(start) for start in list(given) if start >= x}
    edit.system.bars.insert(edit.index + 1, new)
    _draw_barline(edit)


def delete_barline(edit: Edit, change: c.DeleteBarline) -> None:
    bar, bars = edit.bar, edit.system.bars
    if not any(later.events or later.corrected or later is not bars[-1] for later in bars[edit.index + 1 :]):
        raise Refusal(422, "the barline at the end of a line cannot be removed")
    gone = deepcopy(bars.pop(edit.index + 1))
    edit.erase(*edit.symbols_in(BARLINES, bar.right - 1, bar.right + 1))
    corners = list(zip(bar.box, gone.box, strict=True))
    bar.box = min(corners[0]), min(corners[1]), max(corners[2]), max(corners[3])
    bar.right, bar.barline, bar.ending_hook, bar.rest_bars = gone.right, gone.barline, gone.ending_hook, 0
    bar.events += with_cue_notes(gone.events)
    bar.tuplet_marks += gone.tuplet_marks
    bar.signs += gone.signs
    for staff, clefs in gone.clefs.items():
        bar.clefs.setdefault(staff, []).extend(clefs)
    for staff, given in gone.set_clefs.items():
        bar.set_clefs.setdefault(staff, {}).update(given)
    bar.keys, bar.set_keys = gone.keys | bar.keys, gone.set_keys | bar.set_keys
    bar.metres, bar.set_metre = bar.metres or gone.metres, bar.set_metre or gone.set_metre


def barline(edit: Edit, change: c.SetBarline) -> None:
    edit.bar.barline, edit.bar.repeat_start = change.style, change.repeat_start
    _draw_barline(edit)


def _draw_barline(edit: Edit) -> None:
    x = edit.bar.right
    edit.erase(*edit.symbols_in(BARLINES, x - 1, x + 1))
    for staff in range(len(edit.system.sizes)):
        edit.add_symbol(edit.bar.barline or "barline", x, edit.height(staff, x, 0))


def clef(edit: Edit, change: c.SetClef) -> None:
    """It takes the place of any clef since the staff's previous note."""
    bar, staff = edit.bar, edit.staff(change.staff)
    xs = [event.x for event in bar.events if event.staff == staff and event.presence > 0]
    if change.before is not None:
        x = edit.event(change.before).x - 0.01
    else:
        x = min(xs, default=max([bar.left, *(own.x + 0.02 for own in bar.clefs.get(staff, ()))])) - 0.01
    since = max((own for own in xs if own < x), default=bar.left - 1)
    kept = {start: own for start, own in bar.set_clefs.get(staff, {}).items() if not since < start <= x}
    bar.set_clefs[staff] = kept | {x: Clef(change.sign, change.line, change.octave)}
    kind = next((k for k, own in CLEFS.items() if own == (change.sign, change.octave)), f"clef_{change.sign.lower()}")
    if seen := edit.symbols_in(CLEFS, since, x, staff):
        edit.relabel(seen[-1], kind=kind)
    else:
        edit.add_symbol(kind, max(x - 2, (since + x) / 2), edit.height(staff, x, 0))


def key(edit: Edit, change: c.SetKey) -> None:
    bar, staves = edit.bar, [edit.staff(staff) for staff in change.staves or ()]
    bar.set_keys = bar.set_keys | dict.fromkeys(staves, change.fifths) if staves else {EVERY_STAFF: change.fifths}
    kind = "key_sharp" if change.fifths > 0 else "key_flat"
    for staff in staves or range(len(edit.system.sizes)):
        edit.erase(*edit.symbols_in(KEY_SIGNS, bar.left, bar.right, staff))
        for i in range(abs(change.fifths)):
            edit.add_symbol(kind, bar.left + 1 + i, edit.height(staff, bar.left, 0))


def metre(edit: Edit, change: c.SetMetre) -> None:
    bar = edit.bar
    if change.symbol and (change.beats, change.unit) != {"common": (4, 4), "cut": (2, 2)}[change.symbol]:
        raise Refusal(422, "common time is 4/4, and cut time 2/2")
    bar.set_metre = Metre(change.beats, change.unit, change.symbol)
    edit.erase(*edit.symbols_in(TIME_SIGNS, bar.left, bar.right))
    for staff in range(len(edit.system.sizes)):
        if change.symbol:
            edit.add_symbol(f"time_{change.symbol}", bar.left + 1, edit.height(staff, bar.left, 0))
            continue
        for number, step in ((change.beats, 2), (change.unit, -2)):
            for i, digit in enumerate(str(number)):
                edit.add_symbol("time_digit", bar.left + 1 + i, edit.height(staff, bar.left, step), digit)


def check(edit: Edit, change: c.Check) -> None:
    edit.bar.checked = True
