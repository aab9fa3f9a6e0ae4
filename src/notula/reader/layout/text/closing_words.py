"""Words such as "Fine" speak of the bar that ends at them, wherever they begin."""

from dataclasses import replace

from notula.notation.jumps import jumps_in
from notula.notation.signs import Words
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.real_bars import is_real
from notula.reader.record import SeenBar, SeenDirection

_AT_THE_BARLINE = 1.5  # staff spaces from either end of the words
_INSIDE_THE_BAR = 0.5  # from its barline


def with_words_in_their_bars(found: dict[LinkedSystem, Attachments]) -> dict[LinkedSystem, Attachments]:
    moved = {system: replace(own, directions=[]) for system, own in found.items()}
    before = None
    for system, own in found.items():
        for direction in own.directions:
            if before and _is_left_over(direction, system):
                staff = min(direction.staff, len(before.staves) - 1)
                moved[before].directions.append(replace(_at_the_end(direction, _real_bars(before)[-1]), staff=staff))
            else:
                bar = _closed_bar(direction, system)
                moved[system].directions.append(_at_the_end(direction, bar) if bar else direction)
        before = system
    return moved


def _real_bars(system: LinkedSystem) -> list[SeenBar]:
    return [bar for bar in system.bars if is_real(bar, last_in_system=bar is system.bars[-1])]


def _is_a_jump(direction: SeenDirection) -> bool:
    return isinstance(direction.sign, Words) and bool(jumps_in(direction.sign.text))


def _is_left_over(direction: SeenDirection, system: LinkedSystem) -> bool:
    """A mark on the barline at which a line is broken may be printed at the start of the next."""
    return _is_a_jump(direction) and bool(system.events) and direction.area.centre.x < system.events[0].x


def _closed_bar(direction: SeenDirection, system: LinkedSystem) -> SeenBar | None:
    """A jump closes the bar whose barline it touches. Other words must end at a closing barline to close its bar."""
    left, _, right, _ = direction.area
    bars = [bar for bar in _real_bars(system) if left - _AT_THE_BARLINE < bar.right < right + _AT_THE_BARLINE]
    closing = [bar for bar in bars if bar.barline_style not in (None, "barline")]
    if _is_a_jump(direction):
        touched = closing or [bar for bar in bars if bar.right > left]
        return touched[-1] if touched else None
    flush = (bar for bar in closing if abs(bar.right - right) < _AT_THE_BARLINE and direction.x < bar.left)
    return next(flush, None) if isinstance(direction.sign, Words) else None


def _at_the_end(direction: SeenDirection, bar: SeenBar) -> SeenDirection:
    is_there = bar.left < direction.x < bar.right - _INSIDE_THE_BAR
    return direction if is_there else replace(direction, x=bar.right - _INSIDE_THE_BAR)
