"""Corrections to barlines, clefs, keys and metres."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol, TypeVar

from notula.corrections import actions
from notula.corrections.edit import Edit, opened
from notula.errors import CorrectionError
from notula.notation.music import Clef, Metre
from notula.reader.geometry import Area
from notula.reader.record import (
    EVERY_STAFF,
    BarlineStyle,
    BarSettings,
    Beams,
    ClefSetting,
    Seen,
    SeenBar,
    SeenBarline,
    SeenBarRepeat,
    SeenEnding,
    SeenLongRest,
    SeenStaff,
)

_COLUMN = 1.2  # events nearer than this stand together
_BEFORE_A_NOTE = 1.5  # where a new barline stands, if there is room
_CLEF_WIDTH = 2.0
_JUST = 0.01  # enough to come before or after something
_STEPS_TO_AN_ENDING = 10  # above the middle line
_LETTERS = {"common": (4, 4), "cut": (2, 2)}


class _Placed(Protocol):
    x: float


Item = TypeVar("Item", bound=_Placed)


def _divided(items: Iterable[Item], x: float) -> tuple[list[Item], list[Item]]:
    items = list(items)
    return [item for item in items if item.x < x], [item for item in items if item.x >= x]


def new_barline(edit: Edit, style: BarlineStyle, staves: list[SeenStaff], x: float) -> SeenBarline:
    strokes = [Seen(edit.new_id(), Area.around(x, staff.middle.y_at(x)), 1.0) for staff in staves]
    return SeenBarline(edit.new_id(), style, tuple(strokes))


def add_barline(edit: Edit, change: actions.AddBarline) -> None:
    bar, event = edit.bar, edit.event(change.event)
    following = next((other for other in bar.events if other.x > event.x + _COLUMN and other.drop_cost > 0), None)
    if following is None:
        raise CorrectionError("a barline follows that note already")
    x = max(following.x - _BEFORE_A_NOTE, (event.x + _COLUMN + following.x) / 2)
    for first, second in Beams(bar.events).after.items():
        if (first.x < x) != (second.x < x):
            first.beamed_to = None

    new = SeenBar(edit.new_id(), bar.area._replace(left=x), bar.barline)
    new.under_ending, new.ending_hook = bar.under_ending or bool(bar.ending), bar.ending_hook
    bar.area = bar.area._replace(right=x)
    bar.barline, bar.ending_hook, bar.stray = new_barline(edit, "barline", edit.system.staves, x), False, 0.0
    bar.events, new.events = _divided(bar.events, x)
    bar.tuplets, new.tuplets = _divided(bar.tuplets, x)
    bar.directions, new.directions = _divided(bar.directions, x)
    bar.clefs, new.clefs = _divided(bar.clefs, x)
    kept, moved = _divided(bar.settings.clefs, x)
    edit.change_settings(clefs=tuple(kept))
    new.settings = BarSettings(clefs=tuple(moved), corrected=True)
    edit.system.bars.insert(edit.system.bars.index(bar) + 1, new)


def delete_barline(edit: Edit, change: actions.DeleteBarline) -> None:
    bar, bars = edit.bar, edit.system.bars
    later = bars[bars.index(bar) + 1 :]
    if len(later) < 2 and not any(own.events or own.settings.corrected for own in later):
        _give_barline(edit, "no_barline")  # the bar goes on in the next line
    else:
        bars.remove(later[0])
        join_bars(bar, opened(later[0]))


def join_bars(bar: SeenBar, gone: SeenBar) -> None:
    """The first takes over all that the second holds."""
    bar.area = Area.enclosing([bar.area, gone.area])
    bar.barline, bar.ending_hook, bar.long_rest = gone.barline, gone.ending_hook, None
    bar.events = bar.events + gone.events
    bar.tuplets = bar.tuplets + gone.tuplets
    bar.directions = bar.directions + gone.directions
    bar.clefs = bar.clefs + gone.clefs
    with_a_key = {sign.staff for sign in bar.key_signs}
    bar.key_signs = bar.key_signs + [sign for sign in gone.key_signs if sign.staff not in with_a_key]
    bar.metre = bar.metre or gone.metre
    own, theirs = bar.settings, gone.settings
    bar.settings = replace(
        own, clefs=own.clefs + theirs.clefs, keys=theirs.keys | own.keys, metre=own.metre or theirs.metre
    )


def _give_barline(edit: Edit, style: BarlineStyle) -> None:
    old = edit.bar.barline
    edit.bar.barline = (
        replace(old, style=style) if old else new_barline(edit, style, edit.system.staves, edit.bar.right)
    )


def barline(edit: Edit, change: actions.SetBarline) -> None:
    bar = edit.bar
    _give_barline(edit, change.style)
    bar.repeat_start = change.repeat_start
    bar.repeat_times = change.times or bar.repeat_times


def clef(edit: Edit, change: actions.SetClef) -> None:
    """It takes the place of any clef since the staff's previous note."""
    bar, staff = edit.bar, edit.staff(change.staff)
    notes = [event.x for event in bar.events if event.staff == staff and event.presence > 0]
    printed = [clef for clef in bar.clefs if clef.staff == staff]
    if change.before is not None:
        x = edit.event(change.before).x - _JUST
    else:
        x = min(notes, default=max([bar.left, *(clef.x + 2 * _JUST for clef in printed)])) - _JUST
    since = max((note for note in notes if note < x), default=bar.left - 1)

    wanted = Clef(change.sign, change.line, change.octave)
    setting = ClefSetting(*edit.new_symbol(staff, max(x - _CLEF_WIDTH, (since + x) / 2), step=0), staff, x, wanted)
    if misread := [clef for clef in printed if since < clef.x <= x]:
        setting = replace(setting, area=misread[-1].area, replaces=misread[-1].id)
    kept = [own for own in bar.settings.clefs if own.staff != staff or not since < own.x <= x]
    edit.change_settings(clefs=(*kept, setting))


def key(edit: Edit, change: actions.SetKey) -> None:
    if change.staves:
        edit.change_settings(keys=edit.bar.settings.keys | dict.fromkeys(map(edit.staff, change.staves), change.fifths))
    else:
        edit.change_settings(keys={EVERY_STAFF: change.fifths})


def metre(edit: Edit, change: actions.SetMetre) -> None:
    if change.symbol and (change.beats, change.unit) != _LETTERS[change.symbol]:
        raise CorrectionError("common time is 4/4, and cut time 2/2")
    if change.groups and (sum(change.groups) != change.beats or change.symbol):
        raise CorrectionError("the groups must add up to the beats, and take no symbol")
    symbol = "+".join(map(str, change.groups)) if len(change.groups) > 1 else change.symbol
    edit.change_settings(metre=Metre(change.beats, change.unit, symbol))


def check(edit: Edit, change: actions.Check) -> None:
    edit.change_settings(checked=True)


def ending(edit: Edit, change: actions.SetEnding) -> None:
    bar, passes = edit.bar, tuple(sorted(set(change.passes)))
    bar.ending = SeenEnding(*edit.new_symbol(0, bar.left, _STEPS_TO_AN_ENDING), passes[0]) if passes else None
    bar.under_ending, bar.ending_hook = change.under or bool(passes), change.hook
    edit.change_settings(ending=passes)


def long_rest(edit: Edit, change: actions.SetLongRest) -> None:
    bar = edit.bar
    bar.long_rest = SeenLongRest(edit.new_id(), change.bars) if change.bars else None
    if change.bars:
        bar.events, bar.tuplets, bar.bar_repeats, bar.stray = [], [], [], 0.0


def bar_repeat(edit: Edit, change: actions.SetBarRepeat) -> None:
    bar, staff = edit.bar, edit.staff(change.staff)
    bar.bar_repeats = [sign for sign in bar.bar_repeats if sign.staff != staff]
    if change.repeats:
        bar.bar_repeats.append(SeenBarRepeat(*edit.new_symbol(staff, bar.area.centre.x, step=0), staff))
        bar.events, bar.long_rest, bar.stray = [event for event in bar.events if event.staff != staff], None, 0.0
