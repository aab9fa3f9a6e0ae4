"""Other values for a bar's notes and rests, and others to add or delete. Those that make a voice add up come first."""

import math
from collections.abc import Iterator
from fractions import Fraction

from notula.corrections.suggested import Option, a_value, called, value_name
from notula.notation.building import VOICES_ON_A_STAFF
from notula.notation.music import Bar, Chord, written_length
from notula.notation.vocabulary import VALUES
from notula.reader.interpret.timeline import PrintedBar
from notula.reader.interpret.voices import Chords
from notula.reader.record import SeenEvent

# Costs.
_UNSEEN = 8.0  # of a reading that the detector did not think of
_MENDS_THE_BAR = 9.0  # in favour of a change that makes the bar add up
_MENDS_A_VOICE = 7.5  # or that lets a voice end where it should, in a bar that added up somehow
_BREAKS = 2.5  # against one that spoils a voice which is whole
_NO_TUPLET = 4.0
_DELETING, _ADDING_A_REST = 0.5, 0.7  # these only put like options in order

_VALUE_OF_LENGTH = {written_length(name, dots): (name, dots) for name in VALUES[:-1] for dots in (0, 1)}

Lacks = dict[Fraction, float]  # by how much some notes may fall short, or if negative run over, and what mending gains


def other_rhythms(printed: PrintedBar, chords: Chords, bar: Bar) -> Iterator[Option]:
    for event in printed.seen.events:
        if event not in chords:
            noun = f"{value_name(*event.values[0][:2])} {'note' if event.heads else 'rest'}"
            yield Option(
                max(0.0, -event.presence), f"Bring back the {noun}", event, {"action": "grace", "grace": False}
            )
        elif chords[event].grace or not chords[event].value:
            yield from _deletion(event, chords[event], {})
    for voice in _voices(chords):
        for run in _runs(voice):
            lacks = _lacks(run, voice, chords, bar)
            for event, chord in run.items():
                yield from _other_values(event, voice, lacks, printed, bar)
                yield from _deletion(event, chord, lacks)
                yield from _no_tuplet(event, voice)
            yield from _closing_rests(run, voice, lacks, printed, bar)


def _voices(chords: Chords) -> list[Chords]:
    """Without grace notes. Voice numbers start again in each part, whose first staff tells it from the others."""
    voices: dict[tuple[int, int], Chords] = {}
    for event, chord in chords.items():
        if chord.value and not chord.grace:
            voices.setdefault((chord.voice, event.staff - chord.staff), {})[event] = chord
    return list(voices.values())


def _runs(voice: Chords) -> list[Chords]:
    """Its stretches without a gap."""
    runs: list[Chords] = []
    end = None
    for event, chord in sorted(voice.items(), key=lambda item: item[1].onset):
        if chord.onset != end:
            runs.append({})
        runs[-1][event], end = chord, chord.end
    return runs


def _lacks(run: Chords, voice: Chords, chords: Chords, bar: Bar) -> Lacks:
    lacks: Lacks = {}
    (*_, (last, closing)), full = run.items(), bar.metre.length
    # A value that was changed to make the run add up may only have made up for another's fault.
    if forced := sum(own.duration - written_length(*e.values[0][:2]) for e, own in run.items() if not own.tuplet):
        lacks[Fraction(forced)] = _MENDS_A_VOICE
    on_staff = [chord for event, chord in chords.items() if event.staff == last.staff and not chord.grace]
    starts = {chord.onset for chord in on_staff} | {bar.length}
    if closing.end not in starts:  # nothing takes over from it
        for nearest in (
            max(t for t in starts if t < closing.end),
            min((t for t in starts if t > closing.end), default=full),
        ):
            lacks[nearest - closing.end] = _MENDS_A_VOICE
    lack = full - sum(own.duration for own in voice.values())
    may_be_short = bar.pickup or closing.voice % VOICES_ON_A_STAFF != 1  # a second voice may come and go
    if bar.measures["misfit"] and not (lack > 0 and may_be_short):
        lacks = {lack: _MENDS_THE_BAR} if lack and len(on_staff) == len(voice) else lacks | {lack: _MENDS_THE_BAR}
    return {lack: gain for lack, gain in lacks.items() if lack}


def _other_values(event: SeenEvent, voice: Chords, lacks: Lacks, printed: PrintedBar, bar: Bar) -> Iterator[Option]:
    chord, right = voice[event], printed.seen.right
    seen = {(value.name, value.dots): value.cost for value in event.values}
    costs = {value: cost + _BREAKS for value, cost in seen.items()}
    for lack, gain in lacks.items() if not chord.tuplet else ():
        if mending := _VALUE_OF_LENGTH.get(chord.duration + lack):
            # Of the notes that could make up the difference, the engraver's spacing points to one.
            next_x = min((other.x for other in voice if other.x > event.x), default=right)
            room = bar.metre.length * max(0.1, next_x - event.x) / max(1.0, right - next(iter(voice)).x)
            misspaced = abs(math.log(room / (chord.duration + lack)))
            costs[mending] = min(seen.get(mending, _UNSEEN), _UNSEEN) - gain + misspaced
    for (name, dots), cost in costs.items():
        if (name, dots) != (chord.value, chord.dots):
            change = {"action": "value", "value": name, "dots": dots, "keep_beam": True}
            yield Option(cost, _words_for_value(chord, name, dots), event, change)


def _words_for_value(chord: Chord, name: str, dots: int) -> str:
    if name == chord.value and {dots, chord.dots} == {0, 1}:
        return f"Put a dot on {called(chord)}" if dots else f"Take the dot off {called(chord)}"
    return f"Make {called(chord)} {a_value(name, dots)}"


def _deletion(event: SeenEvent, chord: Chord, lacks: Lacks) -> Iterator[Option]:
    if len(event.heads) <= 1:
        cost = max(0.0, event.presence) - lacks.get(-chord.duration, 0.0) + _DELETING
        yield Option(cost, f"Delete {called(chord)}", event, {"action": "delete"})


def _no_tuplet(event: SeenEvent, voice: Chords) -> Iterator[Option]:
    chord = voice[event]
    if chord.tuplet and not chord.tuplet.marked and chord.onset == chord.tuplet.start:
        members = [other.id for other, own in voice.items() if own.tuplet == chord.tuplet]
        change = {"action": "tuplet", "events": members, "number": 0}
        yield Option(_NO_TUPLET, f"No tuplet from {called(chord)}", event, change)


def _closing_rests(run: Chords, voice: Chords, lacks: Lacks, printed: PrintedBar, bar: Bar) -> Iterator[Option]:
    """A rest for the silence after a run."""
    *_, (last, chord) = run.items()
    following = min((other for other in voice if voice[other].onset > chord.onset), key=lambda own: own.x, default=None)
    silence = (voice[following].onset if following else bar.metre.length) - chord.end
    if silence in lacks and silence in _VALUE_OF_LENGTH:
        name, dots = _VALUE_OF_LENGTH[silence]
        x = min(printed.seen.right, (last.x + (following.x if following else printed.seen.right)) / 2)
        change = {"action": "add", "staff": printed.system.staves[last.staff].id, "x": x, "step": None}
        words = f"Add {a_value(name, dots)} rest {f'after {called(chord)}' if following else 'at the end'}"
        yield Option(_UNSEEN - lacks[silence] + _ADDING_A_REST, words, last, change | {"value": name, "dots": dots})
