"""Each track's keys, decided over the whole piece so that one misread sign spoils nothing.

A key is its sharps less its flats.
"""

from functools import lru_cache

import numpy as np

from notula.notation.music import Clef
from notula.notation.spelling import FLAT_ORDER, SHARP_ORDER
from notula.reader.interpret.clefs import BarClefs, clef_at
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.interpret.viterbi import cheapest_path
from notula.reader.record import EVERY_STAFF, KeySign

_KEYS = np.arange(-7, 8)
_FAINTEST_SIGN = 0.1
_MISCOUNTED = 1.5  # the cost of each sign too many or too few, beside that of its place
_WORST_SIGNATURE = 8.0
_FOR_EACH_SIGN = 0.001  # with nothing to go by, there is no key signature

# The costs of a change of key.
_ANNOUNCED = 1.0
_AT_A_NEW_LINE = 4.0
_ON_NO_STAFF = 6.0  # within a line; less as more of the staves show it

_CLASH = 1.5  # by which two tracks' best common key is worse than their own


def decide_keys(bars: list[PrintedBar], clefs: list[list[BarClefs]]) -> list[list[int]]:
    """By track and bar."""
    points = [i for i, bar in enumerate(bars) if i == 0 or bar.opens or bar.keys]  # where the key may change
    evidence = np.zeros((len(clefs), len(points), len(_KEYS)))
    for point, i in enumerate(points):
        for staff, track in enumerate(bars[i].tracks):
            for costs in _signature_costs(bars[i], staff, clefs[track][i]):
                evidence[track, point] += costs
    changes = [_change_cost(bars, i) for i in points]

    keys: list[list[int]] = [[] for _ in clefs]
    for group in _in_one_key(evidence):
        # The tracks' errors are not independent, so their costs are not simply added.
        costs = evidence[group].sum(0) / np.sqrt(len(group)) + _FOR_EACH_SIGN * abs(_KEYS)
        read = np.repeat(_KEYS[cheapest_path(list(costs), changes)], np.diff([*points, len(bars)])).tolist()
        for track in group:
            keys[track] = _overruled(read, bars, track)
    return keys


def _signature_costs(bar: PrintedBar, staff: int, clefs: BarClefs) -> list[np.ndarray]:
    track = bar.tracks[staff]
    clef = clef_at(clefs, min((event.x for event in bar.seen.events if event.staff == staff), default=bar.seen.right))
    if clef.sign == "percussion":
        return []
    if track in bar.keys:
        return [_key_costs(signs, clef) for signs in bar.keys[track]]
    # A line that opens without a clef, as in lead sheets, does not restate its key either.
    return [_key_costs((), clef)] if bar.opens and track in bar.clefs else []


@lru_cache(maxsize=8192)  # after a correction, nearly every signature is as it was
def _key_costs(signs: tuple[KeySign, ...], clef: Clef) -> np.ndarray:
    """For each key, how badly these signs fit."""
    letters = [(clef.middle + sign.step) % 7 for sign in signs]
    sharps = _count_costs(letters, [sign.sharp for sign in signs], SHARP_ORDER)
    flats = _count_costs(letters, [sign.flat for sign in signs], FLAT_ORDER)
    return np.asarray(np.minimum(sharps[np.maximum(_KEYS, 0)] + flats[np.maximum(-_KEYS, 0)], _WORST_SIGNATURE))


def _count_costs(letters: list[int], chances: list[float], order: tuple[int, ...]) -> np.ndarray:
    """For each number of sharps, or of flats. Both how many were seen and where count, so one wrong step is no harm."""
    seen = [(letter, chance) for letter, chance in zip(letters, chances, strict=True) if chance > _FAINTEST_SIGN]
    total = sum(chance for _, chance in seen)
    placed = np.array([max((chance for own, chance in seen if own == letter), default=0.0) for letter in order])
    return np.array([_MISCOUNTED * abs(total - n) + (1 - placed[:n]).sum() + placed[n:].sum() for n in range(8)])


def _change_cost(bars: list[PrintedBar], index: int) -> float:
    bar = bars[index]
    new_section = (
        bar.metres or bar.repeat_start or (index and bars[index - 1].seen.barline_style not in (None, "barline"))
    )
    shown_twice = any(len(signatures) > 1 for signatures in bar.keys.values())  # at the last line's end as well
    if new_section or shown_twice:
        return _ANNOUNCED
    if bar.opens:
        return _AT_A_NEW_LINE
    return _ANNOUNCED + _ON_NO_STAFF * (1 - len(bar.keys) / len(bar.tracks))


def _in_one_key(evidence: np.ndarray) -> list[list[int]]:
    """The tracks, in groups that share a key signature. Transposing instruments make groups of their own."""
    groups: list[list[int]] = []
    for track, own in enumerate(evidence):
        if group := next((group for group in groups if _mostly_agree(own, evidence[group].mean(0))), None):
            group.append(track)
        else:
            groups.append([track])
    return groups


def _mostly_agree(own: np.ndarray, other: np.ndarray) -> bool:
    both_shown = own.max(1) * other.max(1) > 1
    clashes = (own + other).min(1) - own.min(1) - other.min(1) > _CLASH
    return bool(both_shown.any() and clashes[both_shown].mean() <= 0.5)


def _overruled(read: list[int], bars: list[PrintedBar], track: int) -> list[int]:
    """A corrected key holds until the key that was read changes, or the piece ends."""
    keys, corrected = [], None
    for i, bar in enumerate(bars):
        if corrected is not None and (read[i] != read[i - 1] or bar.movement is not None):
            corrected = None
        if settings := bar.seen.settings.keys:
            staff = bar.tracks.index(track) if track in bar.tracks else EVERY_STAFF
            corrected = settings.get(staff, settings.get(EVERY_STAFF, corrected))
        keys.append(read[i] if corrected is None else corrected)
    return keys
