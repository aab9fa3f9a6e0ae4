"""Tokens do not mark tuplets. Where a bar is too full, the page reader's rhythm search finds them."""

from fractions import Fraction

from notula.notation.music import Chord, Measure
from notula.reader.geometry import Area
from notula.reader.interpret.rhythm.bar import BarContent, Demands
from notula.reader.interpret.rhythm.search import BarSearch
from notula.reader.interpret.voices import voice_part
from notula.reader.record import Beams, SeenEvent, SeenHead, Value

_MOST_CHORDS = 200
_COLUMN = 3.0  # staff spaces between the columns, as the search is told


def fit_tuplets(measure: Measure, length: Fraction) -> bool:
    """Retime the bar, if tuplets make it just this long and leave its columns as they are."""
    onsets = sorted({chord.onset for chord in measure.chords})
    events = {_event(chord, _COLUMN * onsets.index(chord.onset)): chord for chord in measure.chords if not chord.grace}
    if len(events) > _MOST_CHORDS or not {change.onset for change in measure.clefs} <= {
        c.onset for c in events.values()
    }:
        return False
    reading = BarSearch(BarContent(list(events), Beams([]), [], [0])).solve(Demands(length, amid_tuplets=True))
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


def _event(chord: Chord, x: float) -> SeenEvent:
    heads = tuple(SeenHead(0, Area.around(x, 0), 1.0, 0, head.pitch.degree) for head in chord.heads)
    heights = [-head.step / 2 for head in heads] or [-17.0]
    values = (Value(chord.value or "whole", chord.dots, 0.0),)
    return SeenEvent(0, 0, x, min(heights), max(heights), values, heads)
