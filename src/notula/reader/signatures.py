"""The possible readings of one clef, key or time signature, each with its cost."""

import math
from collections import Counter

import numpy as np

from notula.notation.music import Clef, Metre
from notula.notation.vocabulary import CLEFS, KEY_SIGNS
from notula.reader.detect import Detection, log_odds
from notula.reader.ledger import Ledger
from notula.reader.records import KeySign, SeenClef

# How unusual each line is for each sign.
_CLEF_LINES: dict[str, dict[int, float]] = {
    "G": {2: 0, 1: 5},
    "F": {4: 0, 3: 4, 5: 6},
    "C": {3: 0, 4: 0.5, 1: 1.5, 2: 3, 5: 5},
    "percussion": {3: 2},
}
_USUAL = {2: (2, 3, 4), 4: (2, 3, 4, 5, 6), 8: (3, 4, 6, 9, 12)}
METRES = {
    Metre(beats, unit): 0.0 if beats in _USUAL.get(unit, ()) else 2.0 + (beats > 12) + 2 * (unit in (1, 32))
    for unit in (1, 2, 4, 8, 16, 32)
    for beats in range(1, 25)
}
_COMMON = {"time_common": Metre(4, 4, "common"), "time_cut": Metre(2, 2, "cut")}


def clusters(symbols: list[Detection], gap: float) -> list[list[Detection]]:
    """Runs of symbols, in order of x, with no wider gap than this."""
    runs: list[list[Detection]] = []
    for symbol in symbols:
        if runs and symbol.x - runs[-1][-1].x < gap:
            runs[-1].append(symbol)
        else:
            runs.append([symbol])
    return runs


def read_number(digits: list[Detection]) -> int:
    return int("".join(str(digit.best("digit")) for digit in digits))


def read_clef(seen: Detection) -> SeenClef:
    costs = {}
    for kind, (sign, octave) in CLEFS.items():
        for line, rarity in _CLEF_LINES[sign].items():
            misplaced = min(8.0, ((seen.height - (line - 3)) / 0.3) ** 2 / 2)
            costs[Clef(sign, line, octave)] = (
                rarity
                + (4.5 if octave > 0 or sign == "F" else 2.5) * abs(octave)
                + misplaced
                - math.log(seen.chance("kind", kind) + 1e-4)
            )
    least = min(costs.values())
    return SeenClef(
        seen.column, {c: cost - least for c, cost in costs.items() if cost < least + 9}, log_odds(seen.probability)
    )


def read_key_sign(seen: Detection, ledger: Ledger) -> KeySign:
    ledger.id(seen)
    chances = {alter: seen.probability * seen.chance("kind", kind, kind[4:]) for kind, alter in KEY_SIGNS.items()}
    return KeySign(seen.step, chances)


def key_costs(signs: list[KeySign], clef: Clef) -> np.ndarray:
    """For keys from seven flats to seven sharps, how badly these signs fit."""
    costs = np.zeros(15)
    for alter, first, interval in ((1, 3, 4), (-1, 6, 3)):
        own = [sign for sign in signs if sign.chances[alter] > 0.1]
        placed = np.zeros(7)
        for i in range(7):
            letter = (first + interval * i) % 7
            placed[i] = max((s.chances[alter] for s in own if (clef.middle + s.step) % 7 == letter), default=0)
        total = sum(sign.chances[alter] for sign in own)
        for key in range(-7, 8):
            count = max(0, key * alter)
            # Both the number of signs and their places count, so that one misjudged step does no harm.
            costs[key + 7] += 1.5 * abs(total - count) + (1 - placed[:count]).sum() + placed[count:].sum()
    return costs


def read_metres(staves: list[list[Detection]], ledger: Ledger) -> dict[Metre, float]:
    """The readings of the time signature that a bar's staves show together; none if most show nothing."""
    readings, support = [], 0.0
    for symbols in staves:
        if runs := clusters(symbols, 2.2):
            run = max(runs, key=lambda run: sum(symbol.probability for symbol in run))
            readings.append(_metre_costs(run))
            support += min(1.0, sum(s.probability * (0.5 if s.kind == "time_digit" else 1) for s in run))
    if support <= 0.4 * len(staves):
        return {}
    for symbol in (symbol for symbols in staves for symbol in symbols):
        ledger.id(symbol)
    totals: Counter[Metre] = Counter()
    for reading in readings:
        totals.update(reading)
    costs = {metre: total / math.sqrt(len(readings)) + METRES.get(metre, 0) for metre, total in totals.items()}
    best = sorted(costs, key=costs.__getitem__)[:6]
    return {metre: costs[metre] - costs[best[0]] for metre in best}


def _metre_costs(run: list[Detection]) -> dict[Metre, float]:
    digits = [symbol for symbol in run if symbol.kind == "time_digit"]
    upper, lower = [d for d in digits if d.height > 0], [d for d in digits if d.height <= 0]
    letter = max((s.probability for s in run if s.kind != "time_digit"), default=0)
    beats, units = ({n: _number_cost(row, n) for n in range(1, 33)} for row in (upper, lower))
    costs = {metre: beats[metre.beats] + units[metre.unit] + 6 * letter for metre in METRES}
    for kind, metre in _COMMON.items():
        costs[metre] = -math.log(max(s.probability * s.chance("kind", kind) for s in run) + 1e-4) + len(digits)
    return costs


def _number_cost(digits: list[Detection], number: int) -> float:
    wanted = [int(digit) for digit in str(number)]
    if len(digits) < len(wanted):
        return 3.0 * len(wanted) + sum(_number_cost([d], wanted[-1]) for d in digits)
    surest = sorted(digits, key=lambda digit: -digit.probability)
    spare = sum(4 * digit.probability for digit in surest[len(wanted) :])
    chosen = sorted(surest[: len(wanted)], key=lambda digit: digit.x)
    return spare - sum(math.log(d.chance("digit", w) + 2e-3) for d, w in zip(chosen, wanted, strict=True))
