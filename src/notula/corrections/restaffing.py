"""Move what a bar holds to other staves and bars. Each function leaves the records that it is given as they were."""

from dataclasses import replace
from typing import Protocol, TypeVar

from notula.reader.record import EVERY_STAFF, Seen, SeenBar, SeenEvent, SeenStaff

Places = dict[int, int]  # from a staff's old place in its system to its new one; a staff that is left out has none


class _OnAStaff(Protocol):
    staff: int


Item = TypeVar("Item", bound=_OnAStaff)


def on_staves(bar: SeenBar, places: Places, staves: list[SeenStaff]) -> SeenBar:
    """`staves` are the old ones."""

    def kept(items: list[Item]) -> list[Item]:
        return [replace(item, staff=places[item.staff]) for item in items if item.staff in places]  # type: ignore[type-var]

    def is_kept(seen: Seen) -> bool:
        x, y = seen.area.centre
        return min(range(len(staves)), key=lambda place: abs(staves[place].middle.y_at(x) - y)) in places

    events = [_with_heads(event, places) for event in kept(bar.events)]
    events = [event for event in events if event.heads or event.rest]
    keys = {
        places.get(staff, staff): key for staff, key in bar.settings.keys.items() if staff in (*places, EVERY_STAFF)
    }
    return replace(
        bar,
        barline=replace(bar.barline, strokes=tuple(filter(is_kept, bar.barline.strokes))) if bar.barline else None,
        events=events,
        tuplets=list(filter(is_kept, bar.tuplets)),
        directions=kept(bar.directions),
        clefs=kept(bar.clefs),
        key_signs=kept(bar.key_signs),
        metre=replace(bar.metre, mixed=False, by_staff={}) if bar.metre else None,
        bar_repeats=kept(bar.bar_repeats),
        settings=replace(bar.settings, clefs=tuple(kept(list(bar.settings.clefs))), keys=keys, checked=False),
    )


def _with_heads(event: SeenEvent, places: Places) -> SeenEvent:
    event.heads = tuple(replace(head, staff=places[head.staff]) for head in event.heads if head.staff in places)
    return event


def gather(bars: list[SeenBar], others: list[SeenBar], lean: float) -> None:
    """Add to `bars` all that the others hold, each thing by its place once that has moved `lean` to the right."""

    def bar_at(x: float) -> SeenBar:
        return next((bar for bar in bars if x + lean < bar.right), bars[-1])

    for other in others:
        for name in ("events", "tuplets", "directions", "clefs"):
            for item in getattr(other, name):
                home = bar_at(item.x)
                together = [*getattr(home, name), replace(item, x=item.x + lean)]
                setattr(home, name, sorted(together, key=lambda own: own.x))
        for sign in other.key_signs:
            bar_at(sign.area.left).key_signs = [*bar_at(sign.area.left).key_signs, sign]
        home = bar_at(other.area.centre.x)
        home.metre, home.bar_repeats = home.metre or other.metre, [*home.bar_repeats, *other.bar_repeats]
        home.long_rest = home.long_rest if other.long_rest else None
        clefs, keys = home.settings.clefs + other.settings.clefs, other.settings.keys | home.settings.keys
        home.settings = replace(home.settings, clefs=clefs, keys=keys, checked=False)
