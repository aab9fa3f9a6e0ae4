"""Tokens do not mark tuplets. Where a bar is too full, the page reader's rhythm search finds them."""

from fractions import Fraction

from notula.notation.music import Chord, Measure
from notula.reader.records import Event, SeenHead, Value
from notula.reader.rhythm import BarSearch
from notula.reader.voices import voice_part

_MOST_CHORDS = 200
_COLUMN = 3.0  # staff spaces between the columns, as the search is told
_SURE = 9.0


def fit_tuplets(measure: Measure, length: Fraction) -> bool:
    """Retime the bar, if tuplets make it just this long and leave its columns as they are."""
    onsets = sorted({chord.onset for chord in measure.chords})
    events = {_event(chord, _COLUMN * onsets.index(chord.onset)): chord for chord in measure.chords if not chord.grace}
    if len(events) > _MOST_CHORDS or not {change.onset for change in measure.clefs} <= {
        c.onset for c in events.values()
    }:
        return False
    reading = BarSearch(list(events), [], [0]).solve(length, may_be_short=False, amid_tuplets=True)
    moves = sorted({(events[placed.event].onset, placed.onset) for placed in reading.placed})
    if reading.length != length or [new for _, new in moves] != sorted(set(dict(moves).values())):
        return False
    timed, moved = voice_part(reading.placed, [], [], {0: 0}, length), dict(moves)
    voices = {events[event].onset: chord.voice for event, chord in timed.items()}
    measure.clefs = [change._replace(onset=moved[change.onset]) for change in measure.clefs]
    for chord in measure.chords:
        chord.voice, chord.onset = voices.get(chord.onset, 1), moved.get(chord.onset, length)
    for event, chord in events.items():
        chord.duration, chord.tuplet, chord.voice = timed[event].duration, timed[event].tuplet, timed[event].voice
    return True


def _event(chord: Chord, x: float) -> Event:
    heads = tuple(SeenHead(0, 0, head.pitch.degree, "normal", 0, 0, 0) for head in chord.heads)
    heights = [-head.step / 2 for head in heads] or [-17.0]
    values = (Value(chord.value or "whole", chord.dots, 0.0),)
    return Event(x, min(heights), max(heights), 0, 0, heads, values, None, _SURE, -_SURE)
