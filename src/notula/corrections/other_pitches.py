"""Other pitches for the unclear heads of a bar."""

import math
from collections.abc import Iterator

from notula.corrections.suggested import Option, pitch_name
from notula.notation.music import Head
from notula.notation.vocabulary import ACCIDENTALS
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.interpret.voices import Chords
from notula.reader.record import SeenEvent, SeenHead

_LEAST_RISK = 0.01  # of a head, for its pitch to be doubted
# Costs, beside that of the head's being wrong at all.
_A_STEP = 1.5
_FOR_A_STEP_OFF = 3.0  # less, for each step by which the head is printed that way from its place
_NO_ACCIDENTAL, _LOOK_ALIKE, _UNSEEN_ACCIDENTAL = 1.0, 1.0, 2.0
_AGREES = 1.5  # less, if the bar has that note in another octave or on another staff
_FALSE_HEAD = 1.0  # beside the log odds that a chord's head is there
_SUREST_HEAD = 0.999
_LOOK_ALIKES = {
    "sharp": ("natural",),
    "natural": ("sharp", "flat"),
    "flat": ("natural", "double_flat"),
    "double_flat": ("flat",),
    "double_sharp": ("sharp",),
}


def other_pitches(printed: PrintedBar, chords: Chords) -> Iterator[Option]:
    heads = [head for chord in chords.values() for head in chord.heads]
    for event, chord in chords.items():
        for head in chord.heads:
            seen = next(own for own in event.heads if own.id == head.symbol)
            if len(chord.heads) > 1:
                yield _without(event, head, seen)
            if seen.risk > _LEAST_RISK:
                yield from _steps(event, head, seen, printed)
                yield from _accidentals(event, head, seen, heads)


def _without(event: SeenEvent, head: Head, seen: SeenHead) -> Option:
    chance = min(max(seen.probability, 0.5), _SUREST_HEAD)
    cost = math.log(chance / (1 - chance)) + _FALSE_HEAD
    return Option(cost, f"Take {pitch_name(head)} out of its chord", event, {"action": "delete", "head": seen.id})


def _steps(event: SeenEvent, head: Head, seen: SeenHead, printed: PrintedBar) -> Iterator[Option]:
    staff, (x, y) = printed.system.staves[seen.staff], seen.area.centre
    too_high = max(-1.0, min(1.0, 2 * (staff.y_of(seen.step, x) - y) / staff.space))  # in steps
    for steps, way in ((1, "up"), (-1, "down")):
        if all(other.step != seen.step + steps for other in event.heads):
            cost = -math.log(seen.risk) + _A_STEP - _FOR_A_STEP_OFF * steps * too_high
            change = {"action": "pitch", "head": seen.id, "steps": steps}
            yield Option(cost, f"Move {pitch_name(head)} {way} a step", event, change)


def _accidentals(event: SeenEvent, head: Head, seen: SeenHead, heads: list[Head]) -> Iterator[Option]:
    def option(cost: float, words: str, accidental: str | None) -> Option:
        change = {"action": "accidental", "head": seen.id, "accidental": accidental}
        return Option(cost - math.log(seen.risk), words.replace("_", " "), event, change)

    if head.unpitched:
        return
    name = pitch_name(head)
    elsewhere = {own.pitch.alter for own in heads if own.pitch.letter == head.pitch.letter and own.pitch != head.pitch}
    if head.accidental:
        yield option(_NO_ACCIDENTAL, f"Take the {head.accidental} off {name}", None)
        rivals = dict.fromkeys(_LOOK_ALIKES.get(head.accidental, ()), _LOOK_ALIKE)
    else:
        rivals = {
            kind: _UNSEEN_ACCIDENTAL
            for kind in ("sharp", "natural", "flat")
            if abs(ACCIDENTALS[kind] - head.pitch.alter) == 1
        }
    for kind, cost in rivals.items():
        yield option(cost - _AGREES * (ACCIDENTALS[kind] in elsewhere), f"Give {name} a {kind}", kind)
