"""The clefs, key signs and time signatures of a bar, each with its possible readings."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from notula.notation.music import Clef, Metre
from notula.notation.vocabulary import ACCIDENTALS, CLEFS, KEY_SIGNS, TIME_SIGNS
from notula.reader.layout.ids import Ids
from notula.reader.layout.runs import runs
from notula.reader.layout.staves import SystemSymbol
from notula.reader.metres import METRE_RARITY
from notula.reader.recognise.detections import log_odds
from notula.reader.record import (
    CERTAIN,
    ClefReading,
    KeySign,
    MetreReading,
    SeenClef,
    SeenEvent,
    SeenKeySign,
    SeenMetre,
)

_FAINTEST_CLEF = 0.3
_CLEF_HEIGHT, _KEY_HEIGHT, _METRE_HEIGHT = 3.0, 4.0, 2.0  # the farthest from the middle line that each stands
# The cost of each sign standing on each line.
_CLEF_LINES: dict[str, dict[int, float]] = {
    "G": {2: 0, 1: 5},
    "F": {4: 0, 3: 4, 5: 6},
    "C": {3: 0, 4: 0.5, 1: 1.5, 2: 3, 5: 5},
    "percussion": {3: 2},
}
_TENOR_OCTAVE, _OTHER_OCTAVE = 2.5, 4.5  # the cost of an 8 under a G clef, and of any other
_CLEF_NUMBERS = {"clef_8": 1, "clef_15": 2}
_PRINTED_OCTAVE, _OVER_THE_CLEF = 6.0, 1.5  # in favour of an 8 that was found, this near the clef's middle
_CLEF_HEIGHT_ERROR, _WORST_MISPLACING = 0.3, 8.0

_KEY_GAP = 3.2  # between two signs of one signature
_AFTER_THE_CLEF = 5.0  # signs that begin this near after a clef are a key signature, whatever they look like

_SURE_NOTE = 2.0  # log odds; a time signature stands before the first such note
_METRE_GAP = 2.2  # between the digits of one signature
_METRE_SUPPORT = 0.4  # the share of the staves that must show it
_MOST_METRES = 6
_SOME_STAVES = 0.7  # if no larger share of them shows a clear signature, the others keep their own
_BEYOND_DOUBT = 0.1  # the cost of a staff's reading
_METRE_SIGNS = (*TIME_SIGNS, "time_plus")
_LETTERS = {"time_common": Metre(4, 4, "common"), "time_cut": Metre(2, 2, "cut")}
_IGNORED_LETTER, _IGNORED_DIGIT, _MISSING_DIGIT = 6.0, 4.0, 3.0  # costs
_LONE_DIGIT = 8.0  # a scrawled rest passes for one, so it changes the metre only if the bars bear it out


def read_clefs(symbols: Sequence[SystemSymbol], ids: Ids) -> list[SeenClef]:
    clefs = (symbol for symbol in symbols if symbol.kind in CLEFS and symbol.probability > _FAINTEST_CLEF)
    return [
        SeenClef(
            *ids.identify(clef), clef.staff, clef.column, _clef_readings(clef, symbols), log_odds(clef.probability)
        )
        for clef in clefs
        if abs(clef.height) < _CLEF_HEIGHT
    ]


def _printed_octave(clef: SystemSymbol, symbols: Sequence[SystemSymbol]) -> int:
    """By the small 8 or 15 under or over a clef, which is found as a symbol of its own."""
    numbers = (own for own in symbols if own.kind in _CLEF_NUMBERS and own.probability > 0.5)
    near = (own for own in numbers if own.staff == clef.staff and abs(own.x - clef.x) < _OVER_THE_CLEF)
    return next((_CLEF_NUMBERS[own.kind] * (1 if own.y < clef.y else -1) for own in near), 0)


def _clef_readings(seen: SystemSymbol, symbols: Sequence[SystemSymbol]) -> tuple[ClefReading, ...]:
    costs: dict[Clef, float] = {}
    printed_octave = _printed_octave(seen, symbols)
    rivals = list(CLEFS.items())
    if printed_octave:  # any plain clef may have it
        rivals += [
            (kind, (sign, printed_octave))
            for kind, (sign, octave) in CLEFS.items()
            if not octave and sign != "percussion"
        ]
    for kind, (sign, octave) in rivals:
        octave_cost = bool(octave) * (_OTHER_OCTAVE if octave > 0 or sign == "F" else _TENOR_OCTAVE)
        octave_cost -= _PRINTED_OCTAVE * (octave == printed_octave != 0)
        look = -math.log(seen.chance("kind", kind) + 1e-4)
        for line, rarity in _CLEF_LINES.get(sign, {}).items():
            misplaced = min(_WORST_MISPLACING, ((seen.height - (line - 3)) / _CLEF_HEIGHT_ERROR) ** 2 / 2)
            clef = Clef(sign, line, octave)
            costs[clef] = min(rarity + octave_cost + misplaced + look, costs.get(clef, math.inf))
    least = min(costs.values())
    return tuple(ClefReading(clef, cost - least) for clef, cost in costs.items() if cost < least + CERTAIN)


def key_candidates(symbols: Sequence[SystemSymbol], accidentals: set[SystemSymbol]) -> list[list[SystemSymbol]]:
    """The runs of sharps, flats and naturals on a staff that belong to no note."""
    signs = [s for s in symbols if (s.kind in KEY_SIGNS or s.kind in ACCIDENTALS) and s not in accidentals]
    return runs([sign for sign in signs if abs(sign.height) < _KEY_HEIGHT], _KEY_GAP)


def read_key_signs(run: list[SystemSymbol], clefs: list[SeenClef], first_note: float, ids: Ids) -> list[SeenKeySign]:
    """Nothing, unless the run is a key signature. `clefs` and `first_note` are those of its staff and bar."""
    signs = [sign for sign in run if sign.column < first_note]
    after_clef = signs and any(0 < signs[0].column - clef.x < _AFTER_THE_CLEF for clef in clefs)
    if after_clef or sum(sign.probability * sign.chance("kind", *KEY_SIGNS) for sign in signs) > 0.5:
        return [SeenKeySign(*ids.identify(sign), sign.staff, _key_sign(sign)) for sign in signs]
    return []


def _key_sign(seen: SystemSymbol) -> KeySign:
    def chance(name: str) -> float:
        return seen.probability * seen.chance("kind", f"key_{name}", name)

    return KeySign(seen.step, chance("sharp"), chance("flat"), chance("natural"))


def read_metre(staves: list[list[SystemSymbol]], events: list[SeenEvent], ids: Ids) -> SeenMetre | None:
    """The time signature that a bar's staves show together, given each staff's symbols in that bar."""
    first_note = min((e.x for e in events if e.heads and e.presence > _SURE_NOTE), default=math.inf)
    signs = [
        [s for s in symbols if s.kind in _METRE_SIGNS and abs(s.height) < _METRE_HEIGHT and s.column < first_note]
        for symbols in staves
    ]
    on_staves = {staff: max(runs(own, _METRE_GAP), key=_total_probability) for staff, own in enumerate(signs) if own}
    shown = list(on_staves.values())
    if sum(map(_support, shown)) <= _METRE_SUPPORT * len(staves):
        return None
    glyphs = tuple(ids.glyph(sign) for own in signs for sign in own)
    if additive := Counter(filter(None, map(_additive_metre, shown))):
        return SeenMetre(ids.new(), (MetreReading(additive.most_common(1)[0][0], 0.0),), glyphs)
    totals: Counter[Metre] = Counter()
    for own in (by_staff := [_metre_costs(run) for run in shown]):
        totals.update(own)
    # The staves' errors are not independent, so their costs are not simply added.
    costs = {metre: total / math.sqrt(len(shown)) + METRE_RARITY.get(metre, 0) for metre, total in totals.items()}
    best = sorted(costs, key=costs.__getitem__)[:_MOST_METRES]
    doubt = _LONE_DIGIT * all(len(run) == 1 and run[0].kind == "time_digit" for run in shown)
    readings = tuple(MetreReading(metre, costs[metre] - costs[best[0]] + doubt) for metre in best)
    clear = {staff: metre for staff, metre in zip(on_staves, map(_clear_metre, by_staff), strict=True) if metre}
    if len(set(clear.values())) > 1:
        # The notes of a longer one then come out as tuplets, and so sound as they should.
        shortest = min(clear.values(), key=lambda metre: metre.length)
        return SeenMetre(ids.new(), (MetreReading(shortest, 0.0),), glyphs, mixed=True, by_staff=clear)
    return SeenMetre(ids.new(), readings, glyphs, mixed=len(clear) == len(shown) <= _SOME_STAVES * len(staves))


def _additive_metre(run: list[SystemSymbol]) -> Metre | None:
    """Such as 3+2 over 8, or 3/8 + 2/8."""
    sure = [symbol for symbol in run if symbol.probability > 0.5]
    upper = "".join(_figure(s) for s in sure if s.kind == "time_plus" or s.height > 0)
    lower = "".join(_figure(s) for s in sure if s.kind == "time_digit" and s.height <= 0)
    unit = re.fullmatch(r"(2|4|8|16|32)\1*", lower)
    if not unit or not re.fullmatch(r"[1-9](\+[1-9])+", upper):
        return None
    return Metre(sum(map(int, upper.split("+"))), int(unit[1]), upper)


def _figure(symbol: SystemSymbol) -> str:
    return {"time_digit": str(symbol.best("digit")), "time_plus": "+"}.get(symbol.kind, "?")


def _clear_metre(costs: dict[Metre, float]) -> Metre | None:
    """What one staff shows beyond doubt. Common and cut time look too much alike to count."""
    best = min(costs, key=costs.__getitem__)
    return best if costs[best] < _BEYOND_DOUBT and not best.symbol else None


def _total_probability(run: list[SystemSymbol]) -> float:
    return sum(symbol.probability for symbol in run)


def _support(run: list[SystemSymbol]) -> float:
    """A letter is a whole signature, and a digit half of one."""
    return min(1.0, sum(s.probability * (1 if s.kind in _LETTERS else 0.5) for s in run))


def _metre_costs(run: list[SystemSymbol]) -> dict[Metre, float]:
    digits = [symbol for symbol in run if symbol.kind == "time_digit"]
    upper, lower = [d for d in digits if d.height > 0], [d for d in digits if d.height <= 0]
    beats = {number: _number_cost(upper, number) for number in {metre.beats for metre in METRE_RARITY}}
    units = {number: _number_cost(lower, number) for number in {metre.unit for metre in METRE_RARITY}}
    letter = max((symbol.probability for symbol in run if symbol.kind in _LETTERS), default=0)
    costs = {metre: beats[metre.beats] + units[metre.unit] + _IGNORED_LETTER * letter for metre in METRE_RARITY}
    for kind, metre in _LETTERS.items():
        costs[metre] = -math.log(max(s.probability * s.chance("kind", kind) for s in run) + 1e-4) + len(digits)
    return costs


def _number_cost(digits: list[SystemSymbol], number: int) -> float:
    wanted = [int(digit) for digit in str(number)]
    if len(digits) < len(wanted):
        return _MISSING_DIGIT * len(wanted) + sum(_number_cost([digit], wanted[-1]) for digit in digits)
    surest = sorted(digits, key=lambda digit: -digit.probability)
    ignored = sum(_IGNORED_DIGIT * digit.probability for digit in surest[len(wanted) :])
    chosen = sorted(surest[: len(wanted)], key=lambda digit: digit.x)
    return ignored - sum(math.log(seen.chance("digit", own) + 2e-3) for seen, own in zip(chosen, wanted, strict=True))
