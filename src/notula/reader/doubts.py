"""How likely a bar is to be right, and why a person should check it.

The probability is a logistic model over a few measures of a bar, fitted by `notula.training.calibrate`.
"""

import json
import math
from fractions import Fraction
from functools import cache
from pathlib import Path

from notula.reader.metre import Timed
from notula.reader.records import SeenBar

WEIGHTS = Path(__file__).parent.parent / "models" / "doubt.json"
_PLAIN = 2.5  # log odds at which the detector has no real doubt
_FLOOR = 0.003  # risks below this all mean "sure"
_REASONS = {
    "pitch": "a note's pitch or accidental is unclear",
    "worst_pitch": "a note's pitch or accidental is unclear",
    "value": "a note's or rest's length is unclear",
    "presence": "a note or rest is faint, or may have been missed",
    "rhythm": "its rhythm needed guessing",
    "changed": "a note or rest was changed to make it add up",
}


def measure_bar(seen: SeenBar, timed: Timed) -> dict[str, float]:
    placed, events = timed.reading.placed, seen.events
    kept = {p.event for p in placed}.union(timed.bar_rests)
    changed = any(p.value.cost for p in placed) or any(e.drop_cost > 0 and e not in kept for e in events)
    risks = {
        "pitch": sum(head.risk for event in events if event.presence > 0 for head in event.heads),
        "worst_pitch": max((head.risk for event in events if event.presence > 0 for head in event.heads), default=0),
        "value": sum(math.exp(-value.cost) for event in events if event.presence > 0 for value in event.values[1:]),
        "presence": seen.stray + sum(1 / (1 + math.exp(abs(event.drop_cost))) for event in events),
    }
    return {
        **{name: math.log1p(risk / _FLOOR) for name, risk in risks.items()},
        "rhythm": math.log1p(timed.reading.cost),
        "changed": float(changed),
        "misfit": float(bool(_misfit(seen, timed))),
        "size": math.log1p(len(events)),
    }


@cache
def _model() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8"))["weights"])


def judge(seen: SeenBar, timed: Timed, measures: dict[str, float]) -> tuple[float, list[str]]:
    """The probability that all the bar's notes and rests are right, and the reasons to check it, if any."""
    weights = _model()
    terms = {name: weights[name] * value for name, value in measures.items()}
    probability = 1 / (1 + math.exp(weights["bias"] + sum(terms.values())))
    reasons = _misfit(seen, timed) or _made_to_fit(seen, timed)
    if probability < weights["threshold"] and not reasons:
        reasons = [_REASONS["changed" if terms["changed"] else max(_REASONS, key=terms.__getitem__)]]
    return probability, reasons


def _misfit(seen: SeenBar, timed: Timed) -> list[str]:
    length, full = timed.reading.length, timed.metre.length
    if not length:
        return [] if timed.bar_rests or seen.rest_bars or seen.repeated else ["nothing was read in it"]
    if length > full:
        return ["it is longer than its metre"]
    if length < full and not timed.may_be_short:
        return ["it is shorter than its metre"]
    return ["a part does not fill it"] if _has_hole(timed, length) else []


def _made_to_fit(seen: SeenBar, timed: Timed) -> list[str]:
    """A bar that adds up only against what is plainly printed may be a misprint, so it is always shown."""
    placed = timed.reading.placed
    kept = {p.event for p in placed}.union(timed.bar_rests)
    dropped = not seen.rest_bars and any(e.drop_cost > _PLAIN and e not in kept for e in seen.events)
    if dropped or any(p.value.cost > _PLAIN for p in placed):
        return [_REASONS["changed"]]
    tuplets = [p.tuplet.marked or p.event.set_tuplet for p in placed if p.tuplet]
    return (
        ["a tuplet that is not marked was assumed"] if tuplets and not any(tuplets) and not timed.amid_tuplets else []
    )


def _has_hole(timed: Timed, length: Fraction) -> bool:
    """Whether some part falls silent without a rest. One hand may take over from the other."""
    reach: dict[int, Fraction] = {}
    for p in sorted(timed.reading.placed, key=lambda p: p.onset):
        part = timed.parts[p.event.staff]
        if p.onset <= reach.setdefault(part, Fraction(0)):
            reach[part] = max(reach[part], p.onset + p.duration)
    return any(end < length for end in reach.values())
