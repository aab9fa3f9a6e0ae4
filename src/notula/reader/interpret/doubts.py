"""How likely a bar is to be right, and why a person should check it.

The probability is a logistic model over a few measures of a bar, fitted by `notula.training.calibrate`.
"""

import json
import math
from dataclasses import replace
from fractions import Fraction
from functools import cache
from importlib.resources import files
from itertools import combinations
from typing import NamedTuple

from notula.reader.interpret.rhythm.bar import Placed, Rhythm
from notula.reader.interpret.timed import TimedBar
from notula.reader.record import EventSettings

_FOR_HANDWRITING = "models/muscima"
_PLAIN = 2.5  # log odds at which the detector has no real doubt
_FLOOR = 0.003  # risks below this all mean "sure"
_NEXT_COLUMN = 1.5  # staff spaces
_CLEAR_FIGURE = 0.75
_RISKY_HEAD = 0.3  # however clear the rest of its bar is
_GUESSWORK = 3.0  # the cost from which a rhythm is the likeliest cause of doubt
_ENSEMBLE = 5  # parts; among so many, some doubt always adds up, so each is judged by itself
UNCLEAR_COUNT = "the number of bars of rest is unclear"
_CHANGED, _GUESSED = "a note or rest was changed to make it add up", "its rhythm needed guessing"
_DIVIDED = "it and the next make one bar, so the line between them may be a double barline, or none"
_UNCLEAR = {
    "pitch": "a note's pitch or accidental is unclear",
    "value": "a note's or rest's length is unclear",
    "presence": "a note or rest is faint, or may have been missed",
}


class Verdict(NamedTuple):
    probability: float  # that all the bar's notes and rests are right
    doubts: list[str]  # the reasons to check it, if any
    measures: dict[str, float]  # what the probability comes from
    staves: tuple[int, ...] = ()  # of its system, from 1, if only these need checking


@cache
def _stored_weights(folder: str) -> dict[str, float]:
    return dict(json.loads((files("notula") / folder / "doubt.json").read_bytes())["weights"])


def _weights(bar: TimedBar) -> dict[str, float]:
    """A score that was read as handwriting still opens where the models for that have been removed."""
    by_hand = bar.printed.page.handwritten and (files("notula") / _FOR_HANDWRITING).is_dir()
    return _stored_weights(_FOR_HANDWRITING if by_hand else "models")


def judge(bar: TimedBar) -> Verdict:
    measures = _measure(bar, misfit=_misfit(bar) is not None)
    if bar.seen.settings.checked:
        return Verdict(1.0, [], measures)
    probability, doubt = _probability(bar, measures), _doubt(bar, measures)
    whole = Verdict(probability, [doubt] if doubt else [], measures)
    parts = sorted({bar.parts[own.event.staff] for own in bar.rhythm.placed})
    if not doubt or bar.divided or not parts or len(set(bar.parts)) == 1:
        return whole

    shares = {part: _share(bar, part, len(parts)) for part in parts}
    own_measures = {part: _measure(share, misfit=_misfit(share) is not None) for part, share in shares.items()}
    doubts = {part: own for part in parts if (own := _doubt(shares[part], own_measures[part]))}
    if not doubts and len(parts) >= _ENSEMBLE and not _misfit(bar):
        return whole._replace(doubts=[])
    doubts = doubts or {min(parts, key=lambda part: _probability(bar, own_measures[part])): doubt}
    if len(doubts) == len(set(bar.parts)) and len(set(doubts.values())) == 1:
        return whole
    staves = tuple(staff + 1 for staff, part in enumerate(bar.parts) if part in doubts)
    return Verdict(probability, [f"{_staves_of(bar, part)}: {own}" for part, own in doubts.items()], measures, staves)


def _probability(bar: TimedBar, measures: dict[str, float]) -> float:
    weights = _weights(bar)
    return 1 / (1 + math.exp(weights["bias"] + sum(weights[name] * value for name, value in measures.items())))


def _doubt(bar: TimedBar, measures: dict[str, float]) -> str | None:
    doubt = _DIVIDED if bar.divided else _misfit(bar) or _made_to_fit(bar) or _unclear_count(bar)
    if not doubt and _probability(bar, measures) < _weights(bar)["threshold"]:
        doubt = _loose_end(bar.rhythm) or _likeliest_cause(bar, measures)
    if not doubt and any(head.risk > _RISKY_HEAD for event in bar.timed_events for head in event.heads):
        doubt = _UNCLEAR["pitch"]
    if not doubt and bar.seen.settings.corrected:
        doubt = _hidden_strain(bar.rhythm.placed) or _hidden_gap(bar.rhythm)
    return doubt


def _likeliest_cause(bar: TimedBar, measures: dict[str, float]) -> str:
    """By the risks themselves. Their weights say how well each foretells an error, not what the error is."""
    if measures["changed"]:
        return _CHANGED
    return _GUESSED if bar.rhythm.cost > _GUESSWORK else _UNCLEAR[max(_UNCLEAR, key=measures.__getitem__)]


def _share(bar: TimedBar, part: int, playing: int) -> TimedBar:
    """The bar as one part has it. What belongs to no staff is shared evenly among those that play."""
    placed = [own for own in bar.rhythm.placed if bar.parts[own.event.staff] == part]
    events = [event for event in bar.seen.events if bar.parts[event.staff] == part]
    seen = replace(bar.seen, events=events, stray=bar.seen.stray / playing)
    # If the bar is too long, that is the fault of the parts that run on.
    length = min(bar.rhythm.length, max(bar.metre.length, *(own.onset + own.duration for own in placed)))
    return replace(
        bar, printed=replace(bar.printed, seen=seen), rhythm=Rhythm(bar.rhythm.cost / playing, length, placed)
    )


def _staves_of(bar: TimedBar, part: int) -> str:
    first, count = bar.parts.index(part), bar.parts.count(part)
    place = f"staff {first + 1}" if count == 1 else f"staves {first + 1} to {first + count}"
    name = bar.printed.system.staves[first].name
    return f"{place} ({name.text})" if name else place


def _measure(bar: TimedBar, *, misfit: bool) -> dict[str, float]:
    events, timed = bar.seen.events, bar.timed_events
    present = [event for event in events if event.presence > 0]
    pitch_risks = [head.risk for event in present for head in event.heads]
    risks = {
        "pitch": sum(pitch_risks),
        "worst_pitch": max(pitch_risks, default=0),
        "value": sum(math.exp(-rival.cost) for event in present if not event.is_slash for rival in event.values[1:]),
        "presence": bar.seen.stray + sum(1 / (1 + math.exp(abs(event.drop_cost))) for event in events),
    }
    rival_taken = any(placed.value.cost for placed in bar.rhythm.placed)
    dropped = any(event.drop_cost > 0 and event not in timed for event in events)
    return {
        **{name: math.log1p(risk / _FLOOR) for name, risk in risks.items()},
        "rhythm": math.log1p(bar.rhythm.cost),
        "changed": float(rival_taken or dropped),
        "misfit": float(misfit),
        "size": math.log1p(len(events)),
    }


def _misfit(bar: TimedBar) -> str | None:
    length, full = bar.rhythm.length, bar.metre.length
    if not length:
        return None if bar.bar_rests or bar.seen.long_rest or bar.seen.bar_repeats else "nothing was read in it"
    if length > full:
        return "it is longer than its metre"
    if length < full and not bar.may_be_short:
        return "it is shorter than its metre"
    return "a part does not fill it" if _has_a_hole(bar) else None


def _has_a_hole(bar: TimedBar) -> bool:
    """Whether some part falls silent without a rest. One hand may take over from the other."""
    filled_until: dict[int, Fraction] = {}
    for placed in sorted(bar.rhythm.placed, key=lambda placed: placed.onset):
        part = bar.parts[placed.event.staff]
        if placed.onset <= filled_until.setdefault(part, Fraction(0)):
            filled_until[part] = max(filled_until[part], placed.onset + placed.duration)
    return any(end < bar.rhythm.length for end in filled_until.values())


def _made_to_fit(bar: TimedBar) -> str | None:
    """A bar that adds up only against what is plainly printed may be a misprint, so it is always shown."""
    placed, timed = bar.rhythm.placed, bar.timed_events
    dropped = any(event.drop_cost > _PLAIN and event not in timed for event in bar.seen.events)
    if (dropped and not bar.seen.long_rest) or any(own.value.cost > _PLAIN for own in placed):
        return _CHANGED
    vouched_for = [own.tuplet.marked or own.event.settings.tuplet for own in placed if own.tuplet]
    if vouched_for and not any(vouched_for) and not bar.amid_tuplets:
        return "a tuplet that is not marked was assumed"
    return None


def _unclear_count(bar: TimedBar) -> str | None:
    """A wrong number over a long rest puts every later bar out of place."""
    if not bar.seen.long_rest or bar.seen.settings.corrected:
        return None
    figures = [glyph.probability for glyph in bar.seen.long_rest.glyphs if glyph.kind == "time_digit"]
    return UNCLEAR_COUNT if min(figures, default=0) < _CLEAR_FIGURE else None


def _loose_end(rhythm: Rhythm) -> str | None:
    """It says more than the measures do, in which every unclear head counts."""
    starts = {own.onset for own in rhythm.placed} | {rhythm.length}
    if any(own.onset + own.duration not in starts for own in rhythm.placed):
        return "a voice ends out of step with the others, so a dot or a length may be wrong"
    return None


def _hidden_strain(placed: list[Placed]) -> str | None:
    """The ways in which the search may have hidden that a corrected value does not fit."""
    if not any(own.event.settings.value for own in placed):
        return None
    if any(own.tuplet and not own.tuplet.marked and own.event.settings.tuplet is None for own in placed):
        return "it adds up only with a tuplet that is not marked"
    free = [own for own in placed if not own.event.settings.voice]
    return "a note runs into the next one" if any(_runs_into(*pair) for pair in combinations(free, 2)) else None


def _hidden_gap(rhythm: Rhythm) -> str | None:
    """On a staff whose rhythm was corrected. The other hand may play there, so the bar still adds up."""
    for staff in {own.event.staff for own in rhythm.placed if own.event.settings != EventSettings()}:
        filled = Fraction(0)
        for own in sorted(rhythm.placed, key=lambda own: own.onset):
            if own.event.staff == staff and own.onset <= filled:
                filled = max(filled, own.onset + own.duration)
        if filled < rhythm.length:
            return "the staff that was corrected does not fill it"
    return None


def _runs_into(first: Placed, second: Placed) -> bool:
    later_on_staff = first.event.staff == second.event.staff and second.event.x > first.event.x + _NEXT_COLUMN
    corrected = first.event.settings.value or second.event.settings.value
    return corrected and later_on_staff and not second.follows and second.onset < first.onset + first.duration
