"""The next likeliest readings of a doubtful bar, each as one correction."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from pydantic import BaseModel

from notula.notation.music import Bar, Chord, written_length
from notula.notation.vocabulary import VALUES
from notula.reader.records import Event, SeenBar
from notula.reader.voices import VOICES_ON_A_STAFF, Sounded
from notula.review.corrections import Correction

_MOST = 3
# Costs are negative log odds, as in the reader.
_UNSEEN = 8.0  # of a reading that the detector did not think of
_MENDS = 9.0  # in favour of a change that makes a voice add up
_UNLIKELIEST = 6.5
_NAMES = {written_length(name, dots): (name, dots) for name in VALUES[:-1] for dots in (0, 1)}

Option = tuple[float, str, dict[str, Any]]  # cost, words and correction


class Suggestion(BaseModel):
    label: str
    x: float  # where on the scan it applies
    y: float
    correction: Correction


def suggest(seen: SeenBar, sounded: Sounded, bar: Bar, system: int, place: int) -> list[Suggestion]:
    chords = {event: sounded[event] for event in seen.events if event in sounded}
    options = [(option, event) for event in seen.events for option in _options(event, seen, chords, bar)]
    suggestions = []
    best = sorted(options, key=lambda option: option[0][0])[:_MOST]
    labels = [words for (_, words, _), _ in best]
    for (cost, words, change), event in best:
        if labels.count(words) > 1 and event in chords:
            words += f" (beat {chords[event].onset * bar.metre.unit // 4 + 1})"
        where = {"system": system, "bar": place} | ({} if "x" in change else {"event": seen.events.index(event)})
        point = {"x": change.get("x", event.x), "y": (event.top + event.bottom) / 2}
        if cost < _UNLIKELIEST:
            suggestions.append(Suggestion.model_validate({"label": words, "correction": where | change} | point))
    return suggestions


def _options(event: Event, seen: SeenBar, chords: Sounded, bar: Bar) -> Iterator[Option]:
    if not (chord := chords.get(event)):
        noun = f"{_spoken(*event.values[0][:2])} {'note' if event.heads else 'rest'}"
        yield max(0.0, -event.presence), f"Bring back the {noun}", {"action": "grace", "grace": False}
        return
    # Voice numbers start again in each part, whose first staff tells it from the others.
    key = chord.voice, event.staff - chord.staff, False
    voice = [e for e, c in chords.items() if (c.voice, e.staff - c.staff, c.grace) == key]
    lack = Fraction(0)
    if bar.measures["misfit"] and event in voice and chord.value:
        lack = bar.metre.length - sum(chords[e].duration for e in voice)
        if lack > 0 and (bar.pickup or chord.voice % VOICES_ON_A_STAFF != 1):  # a second voice may come and go
            lack = Fraction(0)
    costs = {(value.name, value.dots): value.cost for value in event.values} if chord.value else {}
    if lack and not chord.tuplet and (mending := _NAMES.get(chord.duration + lack)):
        # Of the notes that could make up the difference, the engraver's spacing points to one.
        later = min((e.x for e in voice if e.x > event.x), default=seen.right)
        room = bar.metre.length * max(0.1, later - event.x) / max(1.0, seen.right - voice[0].x)
        costs[mending] = (
            min(costs.get(mending, _UNSEEN), _UNSEEN) - _MENDS + abs(math.log(room / (chord.duration + lack)))
        )
    for (name, dots), cost in costs.items():
        if (name, dots) != (chord.value, chord.dots) and not chord.grace:
            yield cost, f"Make {_called(chord)} {_one(name, dots)}", {"action": "value", "value": name, "dots": dots}
    if lack in _NAMES and event is voice[-1] and chord.end + lack == bar.metre.length:
        name, dots = _NAMES[lack]
        rest = {"action": "add", "staff": event.staff, "x": (event.x + seen.right) / 2, "step": None}
        yield _UNSEEN - _MENDS + 0.7, f"Add {_one(name, dots)} rest at the end", rest | {"value": name, "dots": dots}
    if chord.tuplet and not chord.tuplet.marked and chord.onset == chord.tuplet.start:
        members = [seen.events.index(e) for e in voice if chords[e].tuplet == chord.tuplet]
        yield _UNSEEN / 2, f"No tuplet from {_called(chord)}", {"action": "tuplet", "events": members, "number": 0}
    if len(event.heads) <= 1:
        mends = _MENDS * bool(lack and chord.duration == -lack)
        yield max(0.0, event.presence) - mends + 0.5, f"Delete {_called(chord)}", {"action": "delete"}
    yield from _pitches(event, chord)


def _pitches(event: Event, chord: Chord) -> Iterator[Option]:
    spelled = {head.symbol: head for head in chord.heads}
    for index, seen in enumerate(event.heads):
        if seen.risk > 0.01 and (head := spelled.get(seen.symbol)):
            cost, name = 0.7 - math.log(seen.risk), _pretty(str(head.pitch))
            for steps, way in ((1, "up"), (-1, "down")):
                yield cost, f"Move {name} {way} a step", {"action": "pitch", "head": index, "steps": steps}
            if seen.accidental:
                change = {"action": "accidental", "head": index, "accidental": None}
                yield cost - 0.1, f"Take the {seen.accidental.replace('_', ' ')} off {name}", change


def _called(chord: Chord) -> str:
    if not chord.heads:
        return "the rest"
    name = _pretty(str(chord.heads[-1].pitch))
    return name if len(chord.heads) == 1 else f"the {name} chord"


def _pretty(pitch: str) -> str:
    return pitch.replace("#", "\N{MUSIC SHARP SIGN}").replace("b", "\N{MUSIC FLAT SIGN}")


def _spoken(name: str, dots: int) -> str:
    return ("", "dotted ", "double-dotted ")[dots] + name


def _one(name: str, dots: int) -> str:
    return f"{'an' if (name, dots) == ('eighth', 0) else 'a'} {_spoken(name, dots)}"
