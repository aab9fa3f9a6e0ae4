"""Which stretches between barlines are bars of the music, and which hold only signatures or nothing."""

from notula.notation.signs import ChordSymbol
from notula.reader.record import SeenBar, SeenSystem

# In staff spaces.
_NARROWEST_EMPTY_BAR = 4.5  # as a part gives to a repeat sign or a long rest, which may have been missed
_ROOM_AFTER_SIGNATURES = 7.0  # more, since one of them may have been


def _has_content(bar: SeenBar) -> bool:
    return bool(bar.long_rest or bar.bar_repeats) or any(event.drop_cost > 0 for event in bar.events)


def is_real(bar: SeenBar, *, last_in_system: bool) -> bool:
    if bar.settings.corrected or _has_content(bar):
        return True
    # Nothing was read in it. If it has the room for notes and a barline after them, it still takes its time.
    signatures = [*bar.clefs, *bar.key_signs, *(bar.metre.glyphs if bar.metre else ())]
    start = max([bar.left, *(sign.area.right for sign in signatures)])
    return not last_in_system and bar.right - start > (_ROOM_AFTER_SIGNATURES if signatures else _NARROWEST_EMPTY_BAR)


def is_blank(system: SeenSystem) -> bool:
    """Whether nothing was read on it but its barlines and signatures. Chord symbols alone make a chart."""
    return not has_chord_symbols(system) and not any(map(_has_content, system.bars))


def has_chord_symbols(system: SeenSystem) -> bool:
    return any(isinstance(direction.sign, ChordSymbol) for bar in system.bars for direction in bar.directions)


def has_music(bars: list[SeenBar]) -> bool:
    """For one system. An unused staff may have a clef and one closing barline, but no more."""
    real = [bar for bar in bars if is_real(bar, last_in_system=bar is bars[-1])]
    return len(real) > 1 or any(map(_has_content, real))
