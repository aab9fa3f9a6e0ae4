"""Stage 6b: clefs and keys, decoded over the whole piece so that one misread sign spoils nothing."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from notula.notation.music import Clef
from notula.reader.records import EVERY_STAFF, KeySign, SeenClef
from notula.reader.signatures import key_costs
from notula.reader.timeline import Slot

TREBLE, BASS = Clef("G", 2), Clef("F", 4)
_UNANNOUNCED_CLEF = 2.5  # a line opens with another clef than the last one ended with
_UNANNOUNCED_KEY = 4.0
_ANNOUNCED_KEY = 1.0

ClefPlan = list[list[tuple[float, Clef]]]  # for each bar: the opening clef, then changes, each with its x


def viterbi(costs: Sequence[np.ndarray], changes: Sequence[float]) -> list[int]:
    """The cheapest sequence of states, where any change of state before step i costs `changes[i]`."""
    totals = [costs[0]]
    for cost, change in zip(costs[1:], changes[1:], strict=True):
        totals.append(cost + np.minimum(totals[-1], totals[-1].min() + change))
    path = [int(totals[-1].argmin())]
    for total, change in zip(totals[-2::-1], changes[:0:-1], strict=True):
        path.append(path[-1] if total[path[-1]] <= total.min() + change else int(total.argmin()))
    return path[::-1]


def decode_clefs(slots: list[Slot], track: int, default: Clef, *, keyboard: bool) -> ClefPlan:
    seen: list[tuple[int, SeenClef]] = [(i, clef) for i, slot in enumerate(slots) for clef in slot.clefs.get(track, ())]
    plan: ClefPlan = [[] for _ in slots]
    current = default
    if seen:
        clefs = sorted({own for _, sign in seen for clef in sign.costs for own in (clef, clef._replace(octave=0))})
        unlikely = np.array([5.0 * (keyboard and clef.octave != 0) for clef in clefs])
        costs = [np.array([min(sign.costs.get(c, 10.0), 3 + 2 * sign.presence) for c in clefs]) for _, sign in seen]
        restated = [bool(slots[i].opens) and sign.x < slots[i].seen.left + 6 for i, sign in seen]
        changes = [
            _UNANNOUNCED_CLEF if again else max(0.0, 2.5 - s.presence)
            for again, (_, s) in zip(restated, seen, strict=True)
        ]
        path = viterbi([cost + unlikely for cost in costs], changes)
        for (i, sign), state in zip(seen, path, strict=True):
            plan[i].append((sign.x, clefs[state]))
        current = clefs[path[0]]
    _set_clefs(plan, slots, track)
    for own in plan:
        own.insert(0, (-np.inf, current))
        current = own[-1][1]
    return plan


def _set_clefs(plan: ClefPlan, slots: list[Slot], track: int) -> None:
    """A corrected clef holds until the next printed one. At a line's start, it also mends the lines that repeat it."""
    for i, slot in enumerate(slots):
        if not slot.seen.set_clefs or track not in slot.tracks:
            continue
        staff = slot.tracks.index(track)
        for x, clef in sorted(slot.seen.set_clefs.get(staff, {}).items()):
            misread = [own for start, own in plan[i] if start < x][-1:]
            if slot.opens and not any(e.staff == staff and e.x < x and e.presence > 0 for e in slot.seen.events):
                for signs, k in ((later, k) for later in plan[i + 1 :] for k in range(len(later))):
                    if signs[k][1] not in misread:
                        break
                    signs[k] = signs[k][0], clef
            plan[i] = sorted([*plan[i], (x, clef)], key=lambda change: change[0])


def decode_keys(slots: list[Slot], clefs: list[ClefPlan]) -> list[list[int]]:
    """For each track, the key of each bar."""
    points = [i for i, slot in enumerate(slots) if i == 0 or slot.opens or slot.keys]
    evidence = np.zeros((len(clefs), len(points), 15))
    lean = 0.001 * abs(np.arange(-7, 8))  # with nothing to go by, there is no key signature
    for p, i in enumerate(points):
        slot = slots[i]
        for track in slot.tracks:
            first = min((e.x for e in slot.seen.events if slot.tracks[e.staff] == track), default=slot.seen.right)
            clef = [clef for x, clef in clefs[track][i] if x < first][-1]
            # A line that opens without a clef, as in lead sheets, does not restate its key either.
            blank: list[list[KeySign]] = [[]] if slot.opens and track in slot.clefs else []
            for signs in slot.keys.get(track, blank) if clef.sign != "percussion" else ():
                evidence[track, p] += _key_evidence(tuple((s.step, *s.chances.items()) for s in signs), clef)
    changes = [_change_cost(slots, i) for i in points]
    keys: list[list[int]] = [[] for _ in clefs]
    for choir in _choirs(evidence):
        path = viterbi(list(evidence[choir].sum(0) / np.sqrt(len(choir)) + lean), changes)
        for track in choir:
            keys[track] = (np.repeat(path, np.diff([*points, len(slots)])) - 7).tolist()
    return [_set_keys(own, slots, track) for track, own in enumerate(keys)]


@lru_cache(maxsize=8192)  # after a correction, nearly every signature is as it was
def _key_evidence(signs: tuple[tuple, ...], clef: Clef) -> np.ndarray:
    return np.minimum(key_costs([KeySign(step, dict(chances)) for step, *chances in signs], clef), 8)


def _set_keys(read: list[int], slots: list[Slot], track: int) -> list[int]:
    """A corrected key holds until the key that was read changes, or the piece ends."""
    keys, key = [], None
    for i, slot in enumerate(slots):
        if key is not None and (read[i] != read[i - 1] or slot.movement is not None):
            key = None
        if given := slot.seen.set_keys:
            staff = slot.tracks.index(track) if track in slot.tracks else EVERY_STAFF
            key = given.get(staff, given.get(EVERY_STAFF, key))
        keys.append(read[i] if key is None else key)
    return keys


def _change_cost(slots: list[Slot], i: int) -> float:
    slot = slots[i]
    divided = i > 0 and slots[i - 1].seen.barline not in (None, "barline")
    if divided or slot.metres or slot.repeat_start or any(len(signs) > 1 for signs in slot.keys.values()):
        return _ANNOUNCED_KEY
    if slot.opens:
        return _UNANNOUNCED_KEY
    return _ANNOUNCED_KEY + 6 * (1 - len(slot.keys) / len(slot.tracks))


def _choirs(evidence: np.ndarray) -> list[list[int]]:
    """Tracks that share a key signature. Transposing instruments make choirs of their own."""
    choirs: list[list[int]] = []
    for track, own in enumerate(evidence):
        for choir in choirs:
            other = evidence[choir].mean(0)
            both = own.max(1) * other.max(1) > 1
            clash = (own + other).min(1) - own.min(1) - other.min(1) > 1.5
            if (both.any() and clash[both].mean() <= 0.5) and own.any():
                choir.append(track)
                break
        else:
            choirs.append([track])
    return choirs
