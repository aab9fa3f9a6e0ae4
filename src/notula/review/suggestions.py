"""The next likeliest readings of a doubtful bar, each as one correction."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from pydantic import BaseModel

from notula.notation.music import Bar, Chord, written_length
from notula.notation.vocabulary import VALUES
from notula.reader.records import Event, SeenBar
from notula.reader.voices import Sounded
from notula.review.corrections import Correction

_MOST = 3
_UNSEEN = 8.0  # the cost of a value that the detector did not think of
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
    options: list[tuple[Option, Event]] = []
    for index, event in enumerate(seen.events):
        if chord := chords.get(event):
            voice = [
                e for e, c in chords.items() if (c.voice, c.grace) == (chord.voice, False) and _near(e, event, chords)
            ]
            lack = bar.metre.length - sum(chords[e].duration for e in voice) if not bar.pickup else Fraction(0)
            later = min((e.x for e in voice if e.x > event.x), default=seen.right)
            share = (later - event.x) / max(1.0, seen.right - min(e.x for e in (event, *voice)))
            own = [*_values(event, chord, lack, share * bar.metre.length), *_heads(event, chord, lack)]
            if lack in _NAMES and voice and event is voice[-1] and chord.end + lack == bar.metre.length:
                name, dots = _NAMES[lack]
                rest = {"action": "add", "staff": event.staff, "x": (event.x + seen.right) / 2, "step": None}
                words = f"Add {_article(_spoken(name, dots))} rest at the end"
                options.append(((_UNSEEN - _MENDS + 1, words, rest | {"value": name, "dots": dots}), event))
        else:
            noun = f"{_spoken(*event.values[0][:2])} {'note' if event.heads else 'rest'}"
            own = [(max(0.0, -event.presence), f"Keep the faint {noun}", {"action": "grace", "grace": False})]
        options += [((cost, words, {"event": index} | change), event) for cost, words, change in own]
    options.sort(key=lambda option: option[0][0])
    return [
        Suggestion.model_validate(
            {
                "label": words,
                "x": event.x,
                "y": (event.top + event.bottom) / 2,
                "correction": {"system": system, "bar": place} | change,
            }
        )
        for (cost, words, change), event in options[:_MOST]
        if cost < _UNLIKELIEST
    ]


def _near(other: Event, event: Event, chords: Sounded) -> bool:
    """Voice numbers start again in each part, so the staves must be of the same one."""
    return other.staff - chords[other].staff == event.staff - chords[event].staff


def _values(event: Event, chord: Chord, lack: Fraction, room: float) -> Iterator[Option]:
    """`lack` is what the voice needs to fill the bar, and `room` the time that the spacing allows this event."""
    if chord.grace or not chord.value:
        return
    costs = {(value.name, value.dots): value.cost for value in event.values}
    if lack and not chord.tuplet and (mending := _NAMES.get(chord.duration + lack)):
        crowding = abs(math.log(max(room, 0.01) / (chord.duration + lack)))
        costs[mending] = costs.get(mending, _UNSEEN) - _MENDS + crowding
    for (name, dots), cost in costs.items():
        if (name, dots) != (chord.value, chord.dots):
            yield (
                cost,
                f"Make {_called(chord)} {_article(_spoken(name, dots))}",
                {"action": "value", "value": name, "dots": dots},
            )


def _heads(event: Event, chord: Chord, lack: Fraction) -> Iterator[Option]:
    if len(event.heads) <= 1:
        mends = _MENDS * bool(lack and chord.duration == -lack)
        yield max(0.0, event.presence) - mends + 0.5, f"Delete {_called(chord)}", {"action": "delete"}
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
    noun = _pretty(str(chord.heads[-1].pitch)) + " chord" * (len(chord.heads) > 1) if chord.heads else "rest"
    return f"the {noun}" if len(chord.heads) != 1 else noun


def _pretty(pitch: str) -> str:
    return pitch.replace("#", "\N{MUSIC SHARP SIGN}").replace("b", "\N{MUSIC FLAT SIGN}")


def _spoken(name: str, dots: int) -> str:
    return ("", "dotted ", "double-dotted ")[dots] + name


def _article(noun: str) -> str:
    return f"an {noun}" if noun.startswith("e") else f"a {noun}"
