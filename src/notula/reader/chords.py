"""Stage 5a: link heads into chords, give them their accidentals and dots, and follow the beams."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import ACCIDENTALS, KEY_SIGNS, VALUES
from notula.reader.detect import Detection, log_odds
from notula.reader.ledger import Ledger
from notula.reader.records import Event, SeenHead, Value
from notula.reader.systems import System

_SAME_STEM = 0.55
_COSTLIEST_VALUE = 7.0
_TEMPER = 0.8  # the detector is surer than it should be of pages unlike its training
SIDES = {"up": -1, "down": 1}


@dataclass(eq=False)
class Group:
    """An event, with the detections behind it."""

    members: list[Detection]  # from the stem's root to its tip
    side: str | None
    event: Event

    @property
    def last(self) -> Detection:
        return self.members[-1]

    @property
    def tip(self) -> list[float]:
        return self.last.place(f"tip_{self.side}") if self.side else [self.last.x, self.last.y]

    def chance(self, name: str, *labels: str | int) -> float:
        return float(_weights(self.members) @ [member.chance(name, *labels) for member in self.members])


def between(detections: list[Detection], left: float, right: float) -> list[Detection]:
    """A slice of detections that are in order of x."""
    return detections[bisect_left(detections, left, key=_x) : bisect_right(detections, right, key=_x)]


def _x(detection: Detection) -> float:
    return detection.x


def link_chords(system: System, ledger: Ledger) -> list[Group]:
    symbols = sorted((d for staff in system.staves for d in staff.symbols), key=_x)
    heads = [d for d in symbols if d.kind == "head" and d.probability > 0.2]
    sets = _share_stems(heads)
    seen = {head: _seen_head(head, ledger) for members, _ in sets for head in members}
    _accidentals(seen, [d for d in symbols if d.kind in ACCIDENTALS or d.kind in KEY_SIGNS], ledger)
    sets += [([rest], None) for rest in symbols if rest.kind == "rest"]
    dots = [d for d in symbols if d.kind == "dot"]
    groups = []
    for members, side in sets:
        own = tuple(seen[head] for head in members if head in seen)
        groups.append(Group(members, side, _event(members, side, own, _dots(members, dots, ledger), ledger)))
        for a, b in pairwise(members):
            ledger.link(a, b, "chord")
    groups.sort(key=lambda group: group.event.x)
    _level_sizes([group for group in groups if group.side and group.event.heads])
    _beams([group for group in groups if group.side], ledger)
    _share_beam_counts([group.event for group in groups])
    _pair_tremolos([group.event for group in groups])
    return groups


def _seen_head(head: Detection, ledger: Ledger) -> SeenHead:
    shape = "normal" if head.chance("shape", "normal") > 0.1 else head.best("shape")
    risk = (
        head.step_risk
        + 1
        - head.chance("accidental", head.best("accidental")) * head.chance("stems", head.best("stems"))
    )
    ties = head.chance("tie_out", 1), head.chance("tie_in", 1)
    return SeenHead(ledger.id(head), head.staff, head.step, shape, *ties, risk)


def _stem_chance(head: Detection, side: str | None) -> float:
    return head.chance("stems", side, "both") if side else head.chance("stems", "none")


def _share_stems(heads: list[Detection]) -> list[tuple[list[Detection], str | None]]:
    """Gather the heads of each stem. A head with two stems is in two sets."""
    sets: list[tuple[list[Detection], str | None]] = []
    for side, sign in SIDES.items():
        stems: list[list[Detection]] = []
        own = [h for h in heads if h.best("stems") in (side, "both") or _stem_chance(h, side) > 0.5]
        by_x: dict[int, list[list[Detection]]] = {}
        for head in sorted(own, key=lambda head: sign * head.y):
            near = (s for key in range(int(head.x) - 2, int(head.x) + 3) for s in by_x.get(key, ()))
            if stem := next((s for s in near if _on_stem(s, head, side)), None):
                stem.append(head)
            else:
                stems.append([head])
                by_x.setdefault(int(head.x), []).append(stems[-1])
        sets += [(stem, side) for stem in stems]
    stemmed = {head for members, _ in sets for head in members}
    stacks: list[list[Detection]] = []
    for head in (head for head in heads if head not in stemmed):
        stack = next((s for s in stacks[-30:] if s[0].staff == head.staff and head.x - s[0].x < 2.0), None)
        if stack:
            stack.append(head)
        else:
            stacks.append([head])
    sets += [(stack, None) for stack in stacks]
    # A doubtful head is a whole event for the rhythm to decide on, but in a chord it must earn its place.
    return [
        ([h for h in members if h.probability > 0.45] or [max(members, key=_sureness)], side) for members, side in sets
    ]


def _sureness(detection: Detection) -> float:
    return detection.probability


def _on_stem(stem: list[Detection], head: Detection, side: str) -> bool:
    last, sign = stem[-1], SIDES[side]
    (x, tip), (own_x, own_tip) = last.place(f"tip_{side}"), head.place(f"tip_{side}")
    if last.staff == head.staff and last.step == head.step and abs(last.x - head.x) < 0.8:
        return False
    if last.staff == head.staff and abs(last.step - head.step) == 1 and 0.8 < abs(last.x - head.x) < 1.5:
        aligned = abs(x - own_x) < 0.9  # a second stands on both sides of its stem
    else:
        aligned = abs(x - own_x) < _SAME_STEM
    smaller = abs(last.chance("size", "normal") - head.chance("size", "normal")) > 0.8
    reaches = sign * (tip - head.y) > 0.3 or (sign * (tip - head.y) > -1.5 and abs(tip - own_tip) < 3)
    return aligned and reaches and not smaller


def _weights(members: list[Detection]) -> np.ndarray:
    """The head nearest the tip sees the flags and beams best."""
    if len(members) == 1:
        return np.ones(1)
    weights = np.array([member.probability for member in members])
    weights[-1] *= 2
    return np.asarray(weights / weights.sum())


def _event(
    members: list[Detection], side: str | None, heads: tuple[SeenHead, ...], dot: float, ledger: Ledger
) -> Event:
    last, weights = members[-1], _weights(members)
    chances = weights @ np.array([member.chances for member in members])
    pooled = Detection(last.kind, last.x, last.y, 1.0, chances, last.places, last.legend)
    values = _values(pooled, side, dot)
    ys = [member.y for member in members] + ([last.place(f"tip_{side}")[1]] if side else [])
    # A chord's column is that of the heads on the stem's usual side.
    columns = [member.column for member in members]
    x = max(columns) if side == "down" else min(columns)
    if heads and values[0].name in VALUES[:2]:
        x -= 0.2
    return Event(
        x=x,
        top=min(ys),
        bottom=max(ys),
        staff=members[0].staff,
        symbol=ledger.id(last),
        heads=tuple(sorted(heads, key=lambda head: (-head.staff, head.step))),
        values=values,
        stem=side,
        presence=log_odds(
            max(m.probability * (_stem_chance(m, side) ** 0.5 if side else m.chance("kind", m.kind)) for m in members)
        ),
        smallness=log_odds(1 - pooled.chance("size", "normal")) if heads else -9.0,
        slashed=pooled.chance("size", "slashed") > pooled.chance("size", "small"),
        tremolo=pooled.best("tremolo") if heads else 0,
    )


def _values(pooled: Detection, side: str | None, dot: float) -> tuple[Value, ...]:
    slot = side or "up"
    lengths = -np.log(pooled.spread(f"value_{slot}") + 1e-5)
    dots = -np.log(pooled.spread(f"dots_{slot}")[:3] + 1e-5)
    dots[0] += dot
    costs = _TEMPER * (lengths[:, None] + dots).ravel()
    costs -= costs.min()
    options = [Value(VALUES[i // 3], i % 3, costs.item(i)) for i in np.argsort(costs)[:4].tolist()]
    # Nothing is finer than a 128th, which keeps every gap expressible as rests.
    options = [v._replace(dots=min(v.dots, len(VALUES) - 1 - VALUES.index(v.name))) for v in options]
    return tuple(value for value in options if value.cost < _COSTLIEST_VALUE)


def _dots(members: list[Detection], dots: list[Detection], ledger: Ledger) -> float:
    """Link dots to their heads. Returns a second opinion on whether the chord is dotted, as log odds."""
    right = max(member.x for member in members)
    best = 0.0
    for dot in between(dots, right + 0.6, right + 3.2):
        owner = min(members, key=lambda member: abs(member.y - dot.y))
        if abs(owner.y - dot.y) < 1.1:
            best = max(best, dot.probability * dot.chance("kind", "dot"))
            if dot.probability > 0.5 and owner.chance("dots_up", 0) * owner.chance("dots_down", 0) < 0.5:
                ledger.link(owner, dot, "dot")
    return 4.0 * best - 2.0 + 2.0 * (best > 0.8)


def _accidentals(seen: dict[Detection, SeenHead], signs: list[Detection], ledger: Ledger) -> None:
    heads = sorted(seen, key=_x)
    pairs = []
    for sign in signs:
        for head in between(heads, sign.x + 0.5, sign.x + 6.5):
            if (miss := abs(head.y - sign.y)) < 0.8:
                kinds = {
                    kind: math.sqrt((sign.chance("kind", kind) + 0.01) * (head.chance("accidental", kind) + 0.03))
                    for kind in ACCIDENTALS
                }
                kind = max(kinds, key=kinds.__getitem__)
                odds = 0.5 * log_odds(sign.probability * sign.chance("kind", *ACCIDENTALS), 5)
                odds += 0.5 * log_odds(1 - head.chance("accidental", "none"), 4)
                odds += 0.5 - 12 * max(0, miss - 0.22) ** 2 - 0.6 * max(0, head.x - sign.x - 1.8)
                pairs.append((odds, sign, head, kind))
    for odds, sign, head, kind in sorted(pairs, key=lambda pair: -pair[0]):
        if odds > 0 and not sign.claimed and not seen[head].accidental:
            seen[head].accidental = sign.kind = kind
            seen[head].risk += 0.3 * (1 - head.chance("accidental", kind))
            sign.claimed = True
            ledger.link(head, sign, "accidental")
    for head in heads:  # a sign may be too tangled in its neighbours to have a peak of its own
        if not seen[head].accidental and (wanted := 1 - head.chance("accidental", "none")) > 0.5:
            seen[head].risk += 0.3
            if wanted > 0.97 and not any(
                abs(s.y - head.y) < 0.8 and s.claimed for s in between(signs, head.x - 3, head.x)
            ):
                seen[head].accidental = head.best("accidental")


def _level_sizes(groups: list[Group]) -> None:
    """Some types have small heads throughout. A grace note is one that is small beside its staff's others."""
    for staff in {group.event.staff for group in groups}:
        widths = {g.event: g.last.box[2] - g.last.box[0] for g in groups if g.event.staff == staff}
        usual = 0.87 * np.percentile(list(widths.values()), 85)
        full = [event for event, width in widths.items() if width > usual]
        if len(full) >= 4 and (excess := float(np.median([event.smallness for event in full])) + 5) > 0:
            for event in full:
                event.smallness -= excess


def _share_beam_counts(events: list[Event]) -> None:
    """Where beams have run together, a note more likely has as many as its neighbours."""
    own = {event: {value.name: value.cost for value in reversed(event.values)} for event in events}
    for event in events:
        neighbours = [own[other] for other in (event.beamed_from, event.beamed_to) if other]
        if neighbours and len(event.values) > 1:
            costs = [v.cost + sum(min(0.5 * n.get(v.name, 9), 0.7) for n in neighbours) for v in event.values]
            least = min(costs)
            event.values = tuple(
                v._replace(cost=cost - least) for cost, v in sorted(zip(costs, event.values, strict=True))
            )


def _pair_tremolos(events: list[Event]) -> None:
    """A tremolo between two notes needs both."""
    waiting: dict[tuple[int, str], Event] = {}
    for event in (event for event in events if event.tremolo == "between"):
        event.tremolo, key = 0, (event.staff, event.values[0].name)
        first = event.beamed_from if event.beamed_from in waiting.values() else waiting.get(key)
        if first and not event.beamed_to and 1.2 < event.x - first.x < 25:
            first.tremolo = event.tremolo = "between"
            waiting = {key: other for key, other in waiting.items() if other is not first}
        else:
            waiting[key] = event


def _beams(groups: list[Group], ledger: Ledger) -> None:
    """Each stem says where the next one under its beam ends; take the best matches first."""
    groups = sorted(groups, key=lambda group: group.tip[0])
    xs = [group.tip[0] for group in groups]
    entering = [group.chance(f"beam_{group.side}", "continue", "end") for group in groups]
    pairs = []
    for i, group in enumerate(groups):
        leaving = group.chance(f"beam_{group.side}", "begin", "continue")
        if leaving < 0.05:
            continue
        x, y = group.last.place(f"next_{group.side}")
        for j in range(i + 1, bisect_right(xs, xs[i] + 25)):
            other, gap = groups[j], xs[j] - xs[i]
            if entering[j] < 0.05 or other.event.x < group.event.x + 0.5:
                continue
            miss = abs(other.tip[0] - x) / (0.6 + 0.2 * gap) + abs(other.tip[1] - y) / (0.8 + 0.1 * gap)
            sizes = (group.event.smallness > 0) != (other.event.smallness > 0)
            cost = miss - math.log(leaving * entering[j]) + 2.5 * sizes + 0.7 * (group.side != other.side)
            if cost < 4:
                pairs.append((cost, group, other))
    for _, a, b in sorted(pairs, key=lambda pair: pair[0]):
        if not a.event.beamed_to and not b.event.beamed_from:
            a.event.beamed_to, b.event.beamed_from = b.event, a.event
            ledger.link(a.last, b.last, "beam")
