"""Each track's keys, decided over the whole piece so that one misread sign spoils nothing.

A key is its sharps less its flats.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice, pairwise, starmap

import numpy as np

from notula.notation.intervals import MOST_SIGNS
from notula.notation.music import Clef
from notula.notation.spelling import FLAT_ORDER, SHARP_ORDER
from notula.reader.interpret.clefs import BarClefs, clef_at
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.interpret.viterbi import cheapest_path
from notula.reader.record import EVERY_STAFF, PLAIN_BARLINES, KeySign

_KEYS = np.arange(-MOST_SIGNS, MOST_SIGNS + 1)
_FAINTEST_SIGN = 0.1
_MISCOUNTED = 1.5  # the cost of each sign too many or too few, beside that of its place
_WORST_SIGNATURE = 8.0
_EACH_NATURAL = 2.5  # one alone cannot cancel three sharps
_FOR_EACH_SIGN = 0.001  # with nothing to go by, there is no key signature

# The costs of a change of key.
_ANNOUNCED = 1.0
_AT_A_NEW_LINE = 4.0
_WITHIN_A_LINE = 2.0
_ON_NO_STAFF = 8.0  # more within a line, and less as more of the staves show it

# Fake books and band parts print the key on their first line alone.
_KEY_ONCE = 0.8  # the cost of taking a piece for one of those, for each staff
_RESTATED_ANYWAY = 1.5  # and for each line of it that does restate the key

_MISFIT = 1.5  # the cost above which a signature is not that of a key

_CLASH = 1.5  # by which two tracks' best common key is worse than their own


def decide_keys(bars: list[PrintedBar], clefs: list[list[BarClefs]]) -> list[list[int]]:
    """By track and bar. A track that is silent in a piece keeps the key that it had."""
    keys: list[list[int]] = [[] for _ in clefs]
    starts = [i for i, bar in enumerate(bars) if i == 0 or bar.movement is not None]
    for piece in starmap(range, pairwise([*starts, len(bars)])):
        read = _piece_keys(bars, clefs, piece)
        for track, own in enumerate(keys):
            own += read.get(track) or (own[-1:] or [0]) * len(piece)
    return [_overruled(read, bars, track) for track, read in enumerate(keys)]


def _piece_keys(bars: list[PrintedBar], clefs: list[list[BarClefs]], piece: range) -> dict[int, list[int]]:
    """For each track that the piece shows. It is read both as restating its key on each line, and as not."""
    points = [i for i in piece if i == piece.start or bars[i].opens or bars[i].keys]  # where the key may change
    tracks = sorted({track for i in points for track in bars[i].tracks})
    shown, blank = np.zeros((2, len(tracks), len(points), len(_KEYS)))  # the costs from signs, and from their lack
    for point, i in enumerate(points):
        for staff, track in enumerate(bars[i].tracks):
            for signs, clef in _signatures(bars[i], staff, clefs[track][i]):
                states_the_key = signs or i == piece.start
                (shown if states_the_key else blank)[tracks.index(track), point] += _key_costs(signs, clef)
    changes = [_change_cost(bars, i) for i in points]
    line_starts = np.array([bool(bars[i].opens) and i != piece.start for i in points])

    keys: dict[int, list[int]] = {}
    for group in _in_one_key(shown + blank):
        # The tracks' errors are not independent, so their costs are not simply added.
        signs, lacks = (costs[group].sum(0) / np.sqrt(len(group)) for costs in (shown, blank))
        signs = signs + _FOR_EACH_SIGN * abs(_KEYS)
        path, cost = _cheapest(signs + lacks, changes)
        if lacks.any():
            once, cost_once = _cheapest(signs, changes)
            kept = np.r_[False, once[1:] == once[:-1]] & (_KEYS[once] != 0)
            restated = (line_starts & kept & (shown[group].any((0, 2)))).sum()
            if cost_once + _KEY_ONCE * len(group) + _RESTATED_ANYWAY * restated < cost:
                path = once
        read = np.repeat(_KEYS[path], np.diff([*points, piece.stop])).tolist()
        keys |= {tracks[member]: read for member in group}
    return keys


def _cheapest(costs: np.ndarray, changes: list[float]) -> tuple[np.ndarray, float]:
    path = np.array(cheapest_path(list(costs), changes))
    return path, float(costs[np.arange(len(path)), path].sum() + np.dot(changes[1:], path[1:] != path[:-1]))


def _signatures(bar: PrintedBar, staff: int, clefs: BarClefs) -> list[tuple[tuple[KeySign, ...], Clef]]:
    """Those that a staff shows at a bar's start. A clef with no signs after it shows an empty one."""
    track = bar.tracks[staff]
    clef = clef_at(clefs, min((event.x for event in bar.seen.events if event.staff == staff), default=bar.seen.right))
    if clef.sign in ("percussion", "TAB"):
        return []
    if track in bar.keys:
        # With no clef before them, signs that fit no key are stray accidentals.
        return [(own, clef) for own in bar.keys[track] if track in bar.clefs or _key_costs(own, clef).min() < _MISFIT]
    return [((), clef)] if bar.opens and track in bar.clefs else []


def odd_signatures(bars: list[PrintedBar], clefs: list[list[BarClefs]], keys: list[list[int]]) -> Iterator[PrintedBar]:
    """For each stretch in one key whose signatures mostly do not fit that key, its first bar."""
    for track, own in enumerate(keys):
        for key, stretch in groupby(range(len(bars)), own.__getitem__):
            signed = [i for i in stretch if track in bars[i].keys and track in bars[i].tracks]
            if any(bars[i].seen.settings.keys for i in signed):
                continue
            signatures = []
            for i in signed:
                signatures += _signatures(bars[i], bars[i].tracks.index(track), clefs[track][i])
            misfits = [_key_costs(signs, clef)[key + MOST_SIGNS] > _MISFIT for signs, clef in signatures]
            if 2 * sum(misfits) > len(misfits):
                yield bars[signed[0]]


def unexplained_changes(bars: list[PrintedBar], keys: list[list[int]]) -> Iterator[PrintedBar]:
    """Where the key changes with nothing to announce it, and no later line restates the new one."""
    for track, own in enumerate(keys):
        for _, run in islice(groupby(range(len(bars)), own.__getitem__), 1, None):
            first, *later = run
            bar = bars[first]
            if bar.movement is not None or bar.seen.settings.keys or _change_cost(bars, first) == _ANNOUNCED:
                continue
            if not any(bars[i].opens and track in bars[i].clefs for i in later):
                yield bar


@lru_cache(maxsize=8192)  # after a correction, nearly every signature is as it was
def _key_costs(signs: tuple[KeySign, ...], clef: Clef) -> np.ndarray:
    """For each key, how badly these signs fit."""
    letters = [(clef.middle + sign.step) % 7 for sign in signs]
    sharps = _count_costs(letters, [sign.sharp for sign in signs], SHARP_ORDER)
    flats = _count_costs(letters, [sign.flat for sign in signs], FLAT_ORDER)
    only_naturals = signs and all(sign.natural > sign.sharp + sign.flat for sign in signs)
    worst = min(_WORST_SIGNATURE, _EACH_NATURAL * len(signs)) if only_naturals else _WORST_SIGNATURE
    return np.asarray(np.minimum(sharps[np.maximum(_KEYS, 0)] + flats[np.maximum(-_KEYS, 0)], worst))


def _count_costs(letters: list[int], chances: list[float], order: tuple[int, ...]) -> np.ndarray:
    """For each number of sharps, or of flats. Both how many were seen and where count, so one wrong step is no harm."""
    seen = [(letter, chance) for letter, chance in zip(letters, chances, strict=True) if chance > _FAINTEST_SIGN]
    total = sum(chance for _, chance in seen)
    placed = np.array([max((chance for own, chance in seen if own == letter), default=0.0) for letter in order])
    return np.array([_MISCOUNTED * abs(total - n) + (1 - placed[:n]).sum() + placed[n:].sum() for n in range(8)])


def _change_cost(bars: list[PrintedBar], index: int) -> float:
    bar = bars[index]
    new_section = (
        bar.metres or bar.repeat_start or (index and bars[index - 1].seen.barline_style not in (None, *PLAIN_BARLINES))
    )
    shown_twice = any(len(signatures) > 1 for signatures in bar.keys.values())  # at the last line's end as well
    if new_section or shown_twice:
        return _ANNOUNCED
    if bar.opens:
        return _AT_A_NEW_LINE
    return _WITHIN_A_LINE + _ON_NO_STAFF * (1 - len(bar.keys) / len(bar.tracks))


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
