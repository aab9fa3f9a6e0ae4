"""Other pitches for the unclear heads of a bar, by their look and by what sounds around them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from notula.corrections.suggested import Option, pitch_name
from notula.notation.heads import Pitch
from notula.notation.music import Chord, Head
from notula.notation.vocabulary import ACCIDENTALS
from notula.reader.interpret.voices import Chords
from notula.reader.record import SeenEvent, SeenHead

_LEAST_RISK = 0.003  # of a head, for its pitch to be doubted
_SHARE_OF_THE_RISK = 0.04  # the chance of a reading that the detector did not think of
_LETTERS = 7
# Costs.
_DOUBLED = 1.2  # less, for a note whose letter sounds elsewhere at the same time
_CLASHING = 0.8  # more, for one that stands a second or a seventh from most of what does
_AGREES = 2.0  # less, for a sign that the bar has on that letter in another octave or on another staff
_FALSE_HEAD = 1.0  # beside the log odds that a chord's head is there
_SUREST_HEAD = 0.999
_LOOK_ALIKES = {
    "sharp": ("natural",),
    "natural": ("sharp", "flat"),
    "flat": ("natural", "double_flat"),
    "double_flat": ("flat",),
    "double_sharp": ("sharp",),
}


class _Note(NamedTuple):
    event: SeenEvent
    head: Head
    seen: SeenHead
    with_it: list[Pitch]  # what else sounds while it does
    in_its_bar: list[Pitch]

    def look_cost(self, steps: int, accidental: str | None) -> float:
        rivals = (own for own in self.seen.rivals if own.steps == steps and (steps or own.accidental == accidental))
        return -math.log(max([self.seen.risk * _SHARE_OF_THE_RISK, *(own.chance for own in rivals)]))


def other_pitches(chords: Chords) -> Iterator[Option]:
    pitched = [(chord, head) for chord in chords.values() for head in chord.heads if not head.unpitched]
    for event, chord in chords.items():
        for head in chord.heads:
            seen = next(own for own in event.heads if own.id == head.symbol)
            if len(chord.heads) > 1:
                yield _without(event, head, seen)
            if seen.risk > _LEAST_RISK:
                with_it = [own.pitch for other, own in pitched if own is not head and _overlap(chord, other)]
                note = _Note(event, head, seen, with_it, [own.pitch for _, own in pitched])
                yield from _steps(note)
                yield from _accidentals(note) if not head.unpitched else ()


def _overlap(first: Chord, second: Chord) -> bool:
    return first.onset < second.end and second.onset < first.end


def _without(event: SeenEvent, head: Head, seen: SeenHead) -> Option:
    chance = min(max(seen.probability, 0.5), _SUREST_HEAD)
    cost = math.log(chance / (1 - chance)) + _FALSE_HEAD
    return Option(cost, f"Take {pitch_name(head)} out of its chord", event, {"action": "delete", "head": seen.id})


def _steps(note: _Note) -> Iterator[Option]:
    degree = note.head.pitch.degree
    for steps, way in ((1, "up"), (-1, "down")):
        if all(other.step != note.seen.step + steps for other in note.event.heads):
            harmony = _discord(degree + steps, note.with_it) - _discord(degree, note.with_it)
            change = {"action": "pitch", "head": note.seen.id, "steps": steps}
            words = f"Move {pitch_name(note.head)} {way} a step"
            yield Option(note.look_cost(steps, None) + harmony, words, note.event, change)


def _discord(degree: int, others: list[Pitch]) -> float:
    apart = [(own.degree - degree) % _LETTERS for own in others]
    clashes = sum(steps in (1, _LETTERS - 1) for steps in apart) / max(len(apart), 1)
    return 2 * _CLASHING * min(clashes, 0.5) - _DOUBLED * (0 in apart)


def _accidentals(note: _Note) -> Iterator[Option]:
    head, name = note.head, pitch_name(note.head)
    elsewhere = {own.alter for own in note.in_its_bar if own.letter == head.pitch.letter and own != head.pitch}
    if head.accidental:
        kinds: list[str | None] = [None, *_LOOK_ALIKES.get(head.accidental, ())]
    else:
        kinds = [kind for kind in ("sharp", "natural", "flat") if abs(ACCIDENTALS[kind] - head.pitch.alter) == 1]
    for kind in kinds:
        agrees = kind is not None and ACCIDENTALS[kind] in elsewhere
        words = f"Give {name} a {kind}" if kind else f"Take the {head.accidental} off {name}"
        change = {"action": "accidental", "head": note.seen.id, "accidental": kind}
        yield Option(note.look_cost(0, kind) - _AGREES * agrees, words.replace("_", " "), note.event, change)
