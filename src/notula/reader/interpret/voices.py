"""Make one part's timed events into chords, and give them their voices. They have no pitches yet."""

from collections import Counter
from collections.abc import Container
from fractions import Fraction

from notula.notation.building import VOICES_ON_A_STAFF, first_voice
from notula.notation.marks import Mark, Tremolo
from notula.notation.music import Chord, Tuplet, written_length
from notula.reader.interpret.beaming import add_beams, pair_tremolos
from notula.reader.interpret.rhythm.bar import Placed, vertical_gap
from notula.reader.record import Id, SeenEvent

_FIRST_SPARE_VOICE = 13  # more than four at once comes only from a misreading; spare numbers keep the file valid
_FARTHEST_GRACE = 8.0  # from its note, up or down
_UPRIGHT_WEIGHT = 0.2
_BEHIND, _ON_ANOTHER_STAFF = 100, 200  # so far that such a note is a grace note's only if there is no other

Chords = dict[SeenEvent, Chord]


def voice_part(
    placed: list[Placed], graces: list[SeenEvent], rests: list[SeenEvent], staves: dict[int, int], length: Fraction
) -> Chords:
    """In order of time. `rests` fill the bar, and `staves` maps the system's staves to those of this part."""
    numbers = {own.number.id for own in placed if own.number}
    chords = {own.event: _chord(own, staves[own.event.staff], numbers) for own in placed}
    runs = _runs(placed, chords)
    for rest in rests:
        chords[rest] = Chord(Fraction(0), length, None, staff=staves[rest.staff], marks=_marks(rest))
        runs.append([rest])
    _number_voices(runs, chords)
    _simplify_tuplets(list(chords.values()))

    hosts = [own.event for own in placed]
    for grace in graces:
        if host := _host(grace, hosts):
            chords[grace] = _grace_chord(grace, staves[grace.staff], chords[host], after=host.x < grace.x)
    chords = dict(sorted(chords.items(), key=lambda item: (item[1].onset, not item[1].grace, item[0].x)))

    lines: dict[tuple[int, bool], Chords] = {}  # each voice's notes, and apart from them its grace notes
    for event, chord in chords.items():
        if event.heads:
            lines.setdefault((chord.voice, chord.grace), {})[event] = chord
    for line in lines.values():
        pair_tremolos(line)
        add_beams(line)
    return chords


def _marks(event: SeenEvent, tuplet_numbers: Container[Id] = ()) -> tuple[Mark, ...]:
    """What looked like a fingering may have proved to be a tuplet's number."""
    return tuple(own.mark for own in event.marks if own.id not in tuplet_numbers)


def _chord(placed: Placed, staff: int, tuplet_numbers: Container[Id]) -> Chord:
    event = placed.event
    return Chord(
        placed.onset,
        placed.duration,
        placed.value.name,
        placed.value.dots,
        staff,
        stem=event.stem,
        tuplet=placed.tuplet,
        small=event.smallness > 0,
        tremolo=Tremolo("single", event.tremolo) if isinstance(event.tremolo, int) and event.tremolo else None,
        marks=_marks(event, tuplet_numbers),
    )


def _grace_chord(grace: SeenEvent, staff: int, host: Chord, *, after: bool) -> Chord:
    return Chord(
        host.end if after else host.onset,
        Fraction(0),
        grace.values[0].name,
        staff=staff,
        voice=host.voice,
        stem=grace.stem,
        grace=True,
        slashed=grace.slashed,
        marks=_marks(grace),
    )


def _runs(placed: list[Placed], chords: Chords) -> list[list[SeenEvent]]:
    """Stretches of events that follow one another without a break."""
    by_last: dict[SeenEvent, list[SeenEvent]] = {}
    for own in placed:
        run = []
        if own.follows and own.follows in by_last and own.follows.settings.voice == own.event.settings.voice:
            before = chords[own.follows]
            if before.end == own.onset or (own.tuplet and before.tuplet == own.tuplet):
                run = by_last.pop(own.follows)
        by_last[own.event] = [*run, own.event]
    return list(by_last.values())


def _number_voices(runs: list[list[SeenEvent]], chords: Chords) -> None:
    """On each staff, the upper voice is the first; a run takes the first voice that is free."""
    taken: dict[int, list[tuple[Fraction, Fraction]]] = {}
    for run in sorted(runs, key=_precedence):
        first, last = chords[run[0]], chords[run[-1]]
        start, end = first.tuplet.start if first.tuplet else first.onset, last.tuplet.end if last.tuplet else last.end
        lowest = first_voice(Counter(chords[event].staff for event in run).most_common(1)[0][0])
        wanted = [lowest + run[0].settings.voice - 1] if run[0].settings.voice else []
        spare = range(_FIRST_SPARE_VOICE, _FIRST_SPARE_VOICE + len(runs))
        numbers = *wanted, *range(lowest, lowest + VOICES_ON_A_STAFF), *spare
        voice = next(n for n in numbers if all(end <= since or until <= start for since, until in taken.get(n, ())))
        taken.setdefault(voice, []).append((start, end))
        for event in run:
            chords[event].voice = voice


def _precedence(run: list[SeenEvent]) -> tuple[bool, float, float]:
    """First those whose voice a person has set, then those with their stems up, then the higher."""
    downwards = sum((event.stem == "down") - (event.stem == "up") for event in run) / len(run)
    depth = sum(event.top + event.bottom for event in run) / len(run)
    return not run[0].settings.voice, downwards, depth


def _simplify_tuplets(chords: list[Chord]) -> None:
    """Six sixteenths' worth of eighths is a triplet: MuseScore cannot count a tuplet in notes that it lacks."""
    members: dict[tuple[int, Tuplet], list[Chord]] = {}
    for chord in chords:
        if chord.tuplet:
            members.setdefault((chord.voice, chord.tuplet), []).append(chord)
    for (_, tuplet), own in members.items():
        shortest = min(written_length(chord.value or "whole") for chord in own)
        while tuplet.actual % 2 == tuplet.normal % 2 == 0 and shortest * tuplet.normal > tuplet.end - tuplet.start:
            tuplet = tuplet._replace(actual=tuplet.actual // 2, normal=tuplet.normal // 2)
        for chord in own:
            chord.tuplet = tuplet


def _host(grace: SeenEvent, notes: list[SeenEvent]) -> SeenEvent | None:
    """The note that a grace note leads to, or failing that the one it follows."""

    def distance(note: SeenEvent) -> float:
        unusual = _BEHIND * (note.x < grace.x) + _ON_ANOTHER_STAFF * (note.staff != grace.staff)
        return unusual + abs(note.x - grace.x) + _UPRIGHT_WEIGHT * max(0, vertical_gap(note, grace))

    host = min(notes, key=distance, default=None)
    return host if host and vertical_gap(host, grace) < _FARTHEST_GRACE else None
