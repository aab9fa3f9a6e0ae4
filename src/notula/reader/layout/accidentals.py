"""Give heads their accidentals. A sign and a head each have an opinion, and the two are weighed together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from notula.notation.vocabulary import ACCIDENTALS, KEY_SIGNS
from notula.reader.layout.runs import between, by_x
from notula.reader.layout.staves import SystemSymbol
from notula.reader.recognise.detections import log_odds

USUAL_DISTANCE = 1.3  # from a sign to its head
_NEAREST, _FARTHEST = 0.5, 6.5
_SAME_LEVEL = 0.8
# The least that a sign's and a head's chance of each kind count for, so that neither has a veto.
_SIGN_FLOOR, _HEAD_FLOOR = 0.01, 0.03
_SUREST_SIGN, _SUREST_HEAD = 5, 4  # log odds
_PRIOR = 0.5  # log odds that a sign just before a head is its own
_LEVEL_SLACK, _LEVEL_COST = 0.22, 12  # beyond the slack, the cost grows with the square
_DISTANCE_SLACK, _DISTANCE_COST = 1.8, 0.6
_RISK = 0.3  # that a head is wrong when it and the signs disagree
_WITHOUT_A_SIGN = 0.97  # a head this sure of an accidental gets it: the sign may be too tangled to have a peak
_TWINS_APART, _TWINS_LEVEL = 1.3, 0.3
_TANGLE = 3.0  # unless a sign this near before it has gone to another head


class Accidental(NamedTuple):
    kind: str | None
    sign: SystemSymbol | None
    risk: float  # that this is wrong


class _Pair(NamedTuple):
    odds: float
    sign: SystemSymbol
    head: SystemSymbol
    kind: str


def find_accidentals(heads: Sequence[SystemSymbol], symbols: list[SystemSymbol]) -> dict[SystemSymbol, Accidental]:
    """For each head that has one, or seems to."""
    heads = sorted(heads, key=by_x)
    signs = [symbol for symbol in symbols if symbol.kind in ACCIDENTALS or symbol.kind in KEY_SIGNS]
    pairs = [
        _weigh(sign, head)
        for sign in signs
        for head in between(heads, sign.x + _NEAREST, sign.x + _FARTHEST)
        if abs(head.y - sign.y) < _SAME_LEVEL
    ]
    found: dict[SystemSymbol, Accidental] = {}
    taken = set()
    for odds, sign, head, kind in sorted(pairs, key=lambda pair: -pair.odds):
        if odds > 0 and sign not in taken and head not in found:
            found[head] = Accidental(kind, sign, _RISK * (1 - head.chance("accidental", kind)))
            taken.add(sign)
    loose_flats = [sign for sign in signs if sign.kind == "flat" and sign not in taken and sign.probability > 0.5]
    for head, own in found.items():
        if own.kind == "flat" and own.sign and any(_are_twins(own.sign, other) for other in loose_flats):
            found[head] = own._replace(kind="double_flat")
    for head in heads:
        if head not in found and (wanted := 1 - head.chance("accidental", "none")) > 0.5:
            near = between(signs, head.x - _TANGLE, head.x)
            explained = any(abs(sign.y - head.y) < _SAME_LEVEL and sign in taken for sign in near)
            sure = wanted > _WITHOUT_A_SIGN and not explained
            found[head] = Accidental(head.best("accidental") if sure else None, None, _RISK)
    return found


def _are_twins(first: SystemSymbol, second: SystemSymbol) -> bool:
    """A plate has no punch for a double flat, only the flat's struck twice."""
    return abs(first.x - second.x) < _TWINS_APART and abs(first.y - second.y) < _TWINS_LEVEL


def _weigh(sign: SystemSymbol, head: SystemSymbol) -> _Pair:
    def agreement(kind: str) -> float:
        return math.sqrt((sign.chance("kind", kind) + _SIGN_FLOOR) * (head.chance("accidental", kind) + _HEAD_FLOOR))

    by_sign = log_odds(sign.probability * sign.chance("kind", *ACCIDENTALS), _SUREST_SIGN)
    by_head = log_odds(1 - head.chance("accidental", "none"), _SUREST_HEAD)
    off_level = _LEVEL_COST * max(0, abs(head.y - sign.y) - _LEVEL_SLACK) ** 2
    too_far = _DISTANCE_COST * max(0, head.x - sign.x - _DISTANCE_SLACK)
    odds = (by_sign + by_head) / 2 + (_PRIOR - off_level - too_far)
    return _Pair(odds, sign, head, max(ACCIDENTALS, key=agreement))
