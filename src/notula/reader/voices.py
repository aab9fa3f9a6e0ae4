"""Stage 6d: give a part's timed events their voices, grace notes and beams."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

from notula.notation.marks import Mark, Tremolo, mark_named
from notula.notation.music import Chord, Tuplet, written_length
from notula.notation.vocabulary import VALUES
from notula.reader.records import Event
from notula.reader.rhythm import Placed

VOICES_ON_A_STAFF = 4  # as in most notation programs

_FARTHEST_GRACE = 8.0

Sounded = dict[Event, Chord]


def voice_part(
    placed: list[Placed], graces: list[Event], rests: list[Event], staves: dict[int, int], length: Fraction
) -> Sounded:
    """Chords without pitches yet. `staves` maps the system's staves to those of this part."""
    chords = {p.event: _chord(p, staves) for p in placed}
    runs = _runs(placed, chords)
    for rest in rests:
        chords[rest] = Chord(
            Fraction(0), length, None, staff=staves[rest.staff], symbol=rest.symbol, marks=_marks(rest)
        )
        runs.append([rest])
    _number(runs, chords)
    _simplify_tuplets(list(chords.values()))
    order = {event: (chord.onset, 0, event.x) for event, chord in chords.items()}
    mains = [event for event, chord in chords.items() if chord.value]
    for grace in graces:
        if host := _host(grace, mains):
            main, after = chords[host], host.x < grace.x
            chords[grace] = Chord(
                main.end if after else main.onset,
                Fraction(0),
                grace.values[0].name,
                staff=staves[grace.staff],
                voice=main.voice,
                stem=grace.stem,
                grace=True,
                slashed=grace.slashed,
                marks=_marks(grace),
            )
            order[grace] = chords[grace].onset, -1, grace.x
    chords = {event: chords[event] for event in sorted(chords, key=order.__getitem__)}
    for kind in {(chord.voice, chord.grace) for chord in chords.values()}:
        own = [(e, c) for e, c in chords.items() if (c.voice, c.grace) == kind and e.heads]
        _tremolos([chord for _, chord in own])
        _beams(own)
    return chords


def _chord(placed: Placed, staves: dict[int, int]) -> Chord:
    event = placed.event
    return Chord(
        placed.onset,
        placed.duration,
        placed.value.name,
        placed.value.dots,
        staves[event.staff],
        symbol=None if event.heads else event.symbol,
        stem=event.stem,
        tuplet=placed.tuplet,
        small=event.smallness > 0,
        tremolo=Tremolo("single", event.tremolo) if isinstance(event.tremolo, int) and event.tremolo else None,
        marks=_marks(event),
    )


def _marks(event: Event) -> tuple[Mark, ...]:
    return tuple(mark_named(kind, label) for kind, label in event.marks)


def _runs(placed: list[Placed], chords: Sounded) -> list[list[Event]]:
    """Stretches of events that follow one another without a break."""
    runs: dict[Event, list[Event]] = {}
    for p in placed:
        before = chords.get(p.follows) if p.follows else None
        unbroken = before and (before.end == p.onset or (p.tuplet and before.tuplet == p.tuplet))
        same = p.follows and p.follows.set_voice == p.event.set_voice
        run = runs.pop(p.follows) if unbroken and same and p.follows in runs and p.follows else []
        runs[p.event] = [*run, p.event]
    return list(runs.values())


def _extent(chord: Chord) -> tuple[Fraction, Fraction]:
    return (chord.tuplet.start, chord.tuplet.end) if chord.tuplet else (chord.onset, chord.end)


def _number(runs: list[list[Event]], chords: Sounded) -> None:
    """On each staff, the upper voice is the first; a run takes the first voice that is free."""
    taken: dict[int, list[tuple[Fraction, Fraction]]] = {}

    def height(run: list[Event]) -> tuple[float, float]:
        stems = Counter(event.stem for event in run)
        return (stems["down"] - stems["up"]) / len(run), sum(event.top + event.bottom for event in run) / len(run)

    for run in sorted(runs, key=lambda run: (not run[0].set_voice, height(run))):
        staff = Counter(chords[event].staff for event in run).most_common(1)[0][0]
        start, end = _extent(chords[run[0]])[0], _extent(chords[run[-1]])[1]
        first = VOICES_ON_A_STAFF * staff + 1
        # More than four at once comes only from a misreading; spare numbers keep the file valid.
        numbers = [*range(first, first + VOICES_ON_A_STAFF), *range(13, 13 + len(runs))]
        if run[0].set_voice:
            numbers.insert(0, first + run[0].set_voice - 1)
        voice = next(n for n in numbers if all(end <= a or b <= start for a, b in taken.get(n, ())))
        taken.setdefault(voice, []).append((start, end))
        for event in run:
            chords[event].voice = voice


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


def _host(grace: Event, mains: list[Event]) -> Event | None:
    """The note that a grace note leads to, or failing that the one it follows."""

    def distance(main: Event) -> float:
        behind = 100 * (main.x < grace.x) + 200 * (main.staff != grace.staff)
        return behind + abs(main.x - grace.x) + 0.2 * max(0, main.top - grace.bottom, grace.top - main.bottom)

    host = min(mains, key=distance, default=None)
    return host if host and max(host.top - grace.bottom, grace.top - host.bottom) < _FARTHEST_GRACE else None


def _tremolos(voice: list[Chord]) -> None:
    """Pair a voice's two-note tremolos, whose notes last half their value. A lone one becomes a plain note."""
    halved = [c for c in voice if c.value and not c.tuplet and 2 * c.duration == written_length(c.value, c.dots)]
    for a, b in pairwise(halved):
        if not a.tremolo and a.end == b.onset and (a.value, a.dots, a.staff) == (b.value, b.dots, b.staff):
            a.tremolo, b.tremolo = Tremolo("start", 2), Tremolo("stop", 2)
    for chord in halved:
        if not chord.tremolo:
            chord.value = VALUES[VALUES.index(chord.value or "") + 1]


def _beams(notes: list[tuple[Event, Chord]]) -> None:
    """Beam one voice's notes as they were linked."""
    counts = [max(0, VALUES.index(chord.value or "whole") - 3) for _, chord in notes]
    joins = [
        min(counts[i], counts[i + 1]) if event.beamed_to is notes[i + 1][0] else 0
        for i, (event, _) in enumerate(notes[:-1])
    ]
    for (_, chord), count, left, right in zip(notes, counts, [0, *joins], [*joins, 0], strict=False):
        if left or right:
            hook = (
                "backward hook" if left and (not right or chord.onset % (2 * chord.duration or 1)) else "forward hook"
            )
            roles = {(True, True): "continue", (True, False): "end", (False, True): "begin", (False, False): hook}
            chord.beams = tuple(roles[level < left, level < right] for level in range(count))
