"""Spell out a score's form for programs that follow it to the letter.

MuseScore repeats from the score's start unless a sign says otherwise, knows a jump only by its usual words, and takes
each marker for that of the bar it stands in. A printed page leaves more to the player.
"""

import re
from dataclasses import replace
from fractions import Fraction

from notula.notation.jumps import Jump, jumps_in
from notula.notation.music import Bar, Direction, Part
from notula.notation.playing.order import Return, find_returns
from notula.notation.score_data import ScoreData
from notula.notation.signs import Coda, Segno, Sign, Words

_JUMP_WORDS = re.compile(rf"(?i){Jump.DA_CAPO.value}|{Jump.DAL_SEGNO.value}|\b(a[li]|alla|to) (coda|fine)\b|^fine\b")
_FEWEST_LETTERS = 3  # of what else the words say


def with_repeat_starts(bars: list[Bar]) -> list[Bar]:
    """A repeat that leads back to the start of a later piece, or to the repeat before, gets a sign there."""
    bars, start = list(bars), 0
    in_endings = False
    for index, bar in enumerate(bars):
        if bar.repeat_start or bar.movement is not None:
            start, in_endings = index, False
        in_endings = in_endings or bool(bar.ending_start)
        if bar.barline == "repeat_end" and start:
            bars[start] = replace(bars[start], repeat_start=True)
        goes_on = in_endings and (
            not bar.ending_stop or any(after.ending_start for after in bars[index + 1 : index + 2])
        )
        if not goes_on and (bar.barline == "repeat_end" or in_endings):
            start, in_endings = index + 1, False
    return bars


def with_plain_jump(score: ScoreData) -> list[Part]:
    """Its parts. MuseScore reads only one segno and one coda, so several jumps are left as they are."""
    returns = find_returns(score)
    if len(returns) != 1:
        return score.parts
    wanted = _markers(returns[0])
    shown: set[tuple[int, Sign | str]] = set()
    parts = []
    for part in score.parts:
        measures = []
        for index, measure in enumerate(part.measures):
            kept = [own for direction in measure.directions for own in _kept(direction, wanted.get(index, []))]
            shown.update((index, _gist(direction.sign)) for direction in kept)
            measures.append(replace(measure, directions=kept))
        parts.append(replace(part, measures=measures))
    for index, signs in wanted.items():
        missing = [sign for sign in signs if (index, _gist(sign)) not in shown]
        parts[0].measures[index].directions += [Direction(Fraction(0), 0, sign, above=True) for sign in missing]
    return parts


def _markers(jump: Return) -> dict[int, list[Sign]]:
    """By bar."""
    is_da_capo = jump.start == 0 and not jump.to_a_segno
    words = "D.C." if is_da_capo else "D.S."
    markers: list[tuple[int, Sign]] = [] if is_da_capo else [(jump.start, Segno())]
    if jump.stop is not None and jump.to_a_coda:
        markers += [(jump.stop - 1, Words("To Coda")), (jump.place, Coda())]
        words += " al Coda"
    elif jump.stop is not None:
        markers.append((jump.stop - 1, Words("Fine")))
        words += " al Fine"
    by_bar: dict[int, list[Sign]] = {}
    for index, sign in [*markers, (jump.place - 1, Words(words))]:
        by_bar.setdefault(index, []).append(sign)
    return by_bar


def _gist(sign: Sign) -> Sign | str:
    return "".join(filter(str.isalpha, sign.text)).casefold() if isinstance(sign, Words) else sign


def _kept(direction: Direction, wanted: list[Sign]) -> list[Direction]:
    """The direction, unless it is a marker in other words or another bar. Then only what else it says, if anything."""
    sign = direction.sign
    if _gist(sign) in map(_gist, wanted):
        return [direction]
    if isinstance(sign, Words) and jumps_in(sign.text):
        rest = _JUMP_WORDS.sub("", sign.text).strip(" .,")
        return [direction._replace(sign=Words(rest))] if sum(map(str.isalpha, rest)) >= _FEWEST_LETTERS else []
    return [] if isinstance(sign, Segno | Coda) else [direction]
