"""The time signatures that the reader considers, and how unusual each is."""

from notula.notation.music import Metre

UNUSUAL = 2.0  # the cost of a metre such as 7/8; rarer ones cost more
_USUAL_BEATS = {2: (2, 3, 4), 4: (2, 3, 4, 5, 6), 8: (3, 4, 6, 9, 12)}  # by unit
_UNITS = (1, 2, 4, 8, 16, 32)
_MOST_BEATS = 24


def _rarity(beats: int, unit: int) -> float:
    if beats in _USUAL_BEATS.get(unit, ()):
        return 0.0
    many_beats, odd_unit = beats > 12, unit in (1, 32)
    return UNUSUAL + many_beats * UNUSUAL / 2 + odd_unit * UNUSUAL


METRE_RARITY = {Metre(beats, unit): _rarity(beats, unit) for unit in _UNITS for beats in range(1, _MOST_BEATS + 1)}
