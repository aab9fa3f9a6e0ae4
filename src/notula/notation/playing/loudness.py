"""How loud a part is at each place of the written score, as a MIDI velocity."""

from bisect import bisect_right
from typing import NamedTuple

from notula.notation.music import Part
from notula.notation.playing.ticks import QUARTER, ticks
from notula.notation.signs import Dynamic, HairpinStart, HairpinStop, Sign, Words

USUAL = 80  # mezzo forte
_LEVELS = {"pppp": 18, "ppp": 26, "pp": 38, "p": 52, "mp": 66, "mf": USUAL, "f": 96, "ff": 110, "fff": 120, "ffff": 127}
_AFTER_STRESS = {"fp": "p", "sfp": "p", "sfpp": "pp"}
_STRESS = 108  # of the one note under a sforzando
_SWELL = 16  # what a hairpin adds or takes when no dynamic tells where it leads
_SOFTEST, _LOUDEST = 26, 120  # that hairpins alone can reach
_ARRIVAL = QUARTER  # a dynamic this soon after a hairpin's end is what it leads to
_WORDS_LENGTH = 8 * QUARTER  # of a "cresc." or "dim.", unless a dynamic comes sooner


class _Stretch(NamedTuple):
    """From `start` the level moves evenly to `last`, which it reaches at `stop` and then keeps."""

    start: int
    stop: int
    first: float
    last: float


class Loudness:
    def __init__(self, part: Part, pieces: list[range], starts: list[int]) -> None:
        self._stretches: list[_Stretch] = []
        self._stressed: set[int] = set()
        for piece in pieces:
            self._set(starts[piece.start], USUAL)
            signs = [
                (starts[index] + ticks(direction.onset), direction.sign)
                for index in piece
                for direction in part.measures[index].directions
                if isinstance(direction.sign, Dynamic | HairpinStop) or _swell(direction.sign)
            ]
            # At one place, a hairpin ends, then a dynamic holds, then the next hairpin starts from it.
            signs.sort(key=lambda item: (item[0], not isinstance(item[1], HairpinStop), bool(_swell(item[1]))))
            for number, (tick, sign) in enumerate(signs):
                if tick < starts[piece.stop]:
                    self._follow(tick, sign, signs[number + 1 : number + 3])

    def at(self, tick: int) -> int:
        level = self._level(tick)
        return round(max(level, _STRESS) if tick in self._stressed else level)

    def _level(self, tick: int) -> float:
        stretch = self._stretches[bisect_right(self._stretches, tick, key=lambda stretch: stretch.start) - 1]
        if tick >= stretch.stop:
            return stretch.last
        return stretch.first + (stretch.last - stretch.first) * (tick - stretch.start) / (stretch.stop - stretch.start)

    def _set(self, tick: int, level: float) -> None:
        self._stretches.append(_Stretch(tick, tick, level, level))

    def _follow(self, tick: int, sign: Sign, following: list[tuple[int, Sign]]) -> None:
        if isinstance(sign, Dynamic):
            if sign.letters not in _LEVELS:
                self._stressed.add(tick)
            if level := _LEVELS.get(_AFTER_STRESS.get(sign.letters, sign.letters)):
                self._set(tick, level)
        elif way := _swell(sign):
            self._stretches.append(self._hairpin(tick, way, following))

    def _hairpin(self, tick: int, way: int, following: list[tuple[int, Sign]]) -> _Stretch:
        first, stop = self._level(tick), tick + _WORDS_LENGTH
        if following and (isinstance(following[0][1], HairpinStop) or following[0][0] < stop):
            stop = following[0][0]
        goals = [_LEVELS.get(s.letters) for t, s in following if isinstance(s, Dynamic) and t <= stop + _ARRIVAL]
        if goals and goals[0] and (goals[0] - first) * way > 0:
            return _Stretch(tick, stop, first, goals[0])
        return _Stretch(tick, stop, first, min(max(first + way * _SWELL, _SOFTEST), _LOUDEST))


def _swell(sign: Sign) -> int:
    """1 if the sign starts a crescendo, -1 for a diminuendo, and otherwise 0."""
    match sign:
        case HairpinStart(change):
            return 1 if change == "crescendo" else -1
        case Words(text):
            words = text.casefold().split()
            if any(word.startswith(("decresc", "dimin", "dim.")) or word == "dim" for word in words):
                return -1
            return int(any(word.startswith("cresc") for word in words))
    return 0
