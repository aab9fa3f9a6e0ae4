"""The next likeliest readings of a doubtful bar, each as one correction."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from pydantic import BaseModel

from notula.corrections.actions import Correction
from notula.notation.building import VOICES_ON_A_STAFF
from notula.notation.music import Bar, Chord, Head, written_length
from notula.notation.vocabulary import VALUES
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.interpret.voices import Chords
from notula.reader.record import SeenBar, SeenEvent

_MOST = 3
_LEAST_RISK = 0.01  # of a head, for its pitch to be doubted
# Costs are negative log odds, as in the reader.
_UNSEEN = 8.0  # of a reading that the detector did not think of
_MENDS = 9.0  # in favour of a change that makes a voice add up
_UNLIKELIEST = 6.5
_NO_TUPLET = 4.0
_DELETING, _ADDING_A_REST, _A_STEP, _NO_ACCIDENTAL = 0.5, 0.7, 0.7, 0.6  # these only put like options in order

_VALUE_OF_LENGTH = {written_length(name, dots): (name, dots) for name in VALUES[:-1] for dots in (0, 1)}


class Suggestion(BaseModel):
    label: str
    x: float  # where on the scan it applies
    y: float
    correction: Correction


class _Option(NamedTuple):
    cost: float
    words: str
    event: SeenEvent
    change: dict[str, Any]


def suggest(printed: PrintedBar, bar: Bar, all_chords: Chords) -> list[Suggestion]:
    chords = {event: all_chords[event] for event in printed.seen.events if event in all_chords}
    options = [option for event in printed.seen.events for option in _options(event, printed, chords, bar)]
    best = sorted(options, key=lambda option: option.cost)[:_MOST]
    suggestions = []
    for cost, words, event, change in best:
        if sum(other.words == words for other in best) > 1 and event in chords:
            words += f" (beat {chords[event].onset * bar.metre.unit // 4 + 1})"
        where = {"page": bar.page, "bar": printed.seen.id} | ({} if change["action"] == "add" else {"event": event.id})
        point = {"x": change.get("x", event.x), "y": (event.top + event.bottom) / 2}
        if cost < _UNLIKELIEST:
            suggestions.append(Suggestion.model_validate({"label": words, "correction": where | change} | point))
    return suggestions


def _options(event: SeenEvent, printed: PrintedBar, chords: Chords, bar: Bar) -> Iterator[_Option]:
    if event not in chords:
        noun = f"{_spoken(event.values[0].name, event.values[0].dots)} {'note' if event.heads else 'rest'}"
        yield _Option(max(0.0, -event.presence), f"Bring back the {noun}", event, {"action": "grace", "grace": False})
        return
    chord, voice = chords[event], _voice_of(event, chords)
    lack = _lack(voice, chord, bar) if event in voice else Fraction(0)
    if chord.value and not chord.grace:
        yield from _other_values(event, voice, lack, printed.seen, bar)
    if lack in _VALUE_OF_LENGTH and event is list(voice)[-1] and chord.end + lack == bar.metre.length:
        yield _closing_rest(event, lack, printed)
    if chord.tuplet and not chord.tuplet.marked and chord.onset == chord.tuplet.start:
        members = [other.id for other, own in voice.items() if own.tuplet == chord.tuplet]
        change = {"action": "tuplet", "events": members, "number": 0}
        yield _Option(_NO_TUPLET, f"No tuplet from {_called(chord)}", event, change)
    if len(event.heads) <= 1:
        cost = max(0.0, event.presence) - _MENDS * bool(lack and chord.duration == -lack) + _DELETING
        yield _Option(cost, f"Delete {_called(chord)}", event, {"action": "delete"})
    for head in chord.heads:
        yield from _other_pitches(event, head)


def _voice_of(event: SeenEvent, chords: Chords) -> Chords:
    """Without its grace notes. Voice numbers start again in each part, whose first staff tells it from the others."""
    voice, first_staff = chords[event].voice, event.staff - chords[event].staff
    return {e: c for e, c in chords.items() if (c.voice, e.staff - c.staff) == (voice, first_staff) and not c.grace}


def _lack(voice: Chords, chord: Chord, bar: Bar) -> Fraction:
    """By how much the voice falls short of its bar; negative if it is too long."""
    if not bar.measures["misfit"] or not chord.value:
        return Fraction(0)
    lack = bar.metre.length - sum(own.duration for own in voice.values())
    may_be_short = bar.pickup or chord.voice % VOICES_ON_A_STAFF != 1  # a second voice may come and go
    return Fraction(0) if lack > 0 and may_be_short else lack


def _other_values(event: SeenEvent, voice: Chords, lack: Fraction, seen: SeenBar, bar: Bar) -> Iterator[_Option]:
    chord = voice[event]
    costs = {(value.name, value.dots): value.cost for value in event.values}
    if lack and not chord.tuplet and (mending := _VALUE_OF_LENGTH.get(chord.duration + lack)):
        # Of the notes that could make up the difference, the engraver's spacing points to one.
        next_x = min((other.x for other in voice if other.x > event.x), default=seen.right)
        room = bar.metre.length * max(0.1, next_x - event.x) / max(1.0, seen.right - next(iter(voice)).x)
        misspaced = abs(math.log(room / (chord.duration + lack)))
        costs[mending] = min(costs.get(mending, _UNSEEN), _UNSEEN) - _MENDS + misspaced
    for (name, dots), cost in costs.items():
        if (name, dots) != (chord.value, chord.dots):
            change = {"action": "value", "value": name, "dots": dots}
            yield _Option(cost, f"Make {_called(chord)} {_one(name, dots)}", event, change)


def _closing_rest(last: SeenEvent, length: Fraction, printed: PrintedBar) -> _Option:
    name, dots = _VALUE_OF_LENGTH[length]
    staff, x = printed.system.staves[last.staff].id, (last.x + printed.seen.right) / 2
    change = {"action": "add", "staff": staff, "x": x, "step": None, "value": name, "dots": dots}
    return _Option(_UNSEEN - _MENDS + _ADDING_A_REST, f"Add {_one(name, dots)} rest at the end", last, change)


def _other_pitches(event: SeenEvent, head: Head) -> Iterator[_Option]:
    risk = next(seen.risk for seen in event.heads if seen.id == head.symbol)
    if risk <= _LEAST_RISK:
        return
    cost, name = -math.log(risk), _pretty(head)
    for steps, way in ((1, "up"), (-1, "down")):
        change = {"action": "pitch", "head": head.symbol, "steps": steps}
        yield _Option(cost + _A_STEP, f"Move {name} {way} a step", event, change)
    if head.accidental:
        words = f"Take the {head.accidental.replace('_', ' ')} off {name}"
        removal = {"action": "accidental", "head": head.symbol, "accidental": None}
        yield _Option(cost + _NO_ACCIDENTAL, words, event, removal)


def _called(chord: Chord) -> str:
    if not chord.heads:
        return "the rest"
    name = _pretty(chord.heads[-1])
    return name if len(chord.heads) == 1 else f"the {name} chord"


def _pretty(head: Head) -> str:
    return str(head.pitch).replace("#", "\N{MUSIC SHARP SIGN}").replace("b", "\N{MUSIC FLAT SIGN}")


def _spoken(name: str, dots: int) -> str:
    return ("", "dotted ", "double-dotted ")[dots] + name


def _one(name: str, dots: int) -> str:
    return f"{'an' if (name, dots) == ('eighth', 0) else 'a'} {_spoken(name, dots)}"
