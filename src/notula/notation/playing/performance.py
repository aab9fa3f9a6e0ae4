"""A score as it is played, from which MIDI and audio are made. Times are ticks from the start of the playing."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from notula.notation.instruments import PIANO
from notula.notation.music import Lyric, Measure, Part
from notula.notation.options import Tempo
from notula.notation.playing.accompaniment import accompany
from notula.notation.playing.loudness import Loudness
from notula.notation.playing.notes import PlayedNote, measure_notes
from notula.notation.playing.order import playing_order
from notula.notation.playing.tempo import TempoChange, tempo_at, written_tempos
from notula.notation.playing.ticks import QUARTER, bar_starts, ticks
from notula.notation.score_data import ScoreData
from notula.notation.signs import Pedal

CHORDS = "Chords"  # the name of the track that plays the chord symbols
_TIE_SLACK = QUARTER // 4  # a tied note may start this late, as in a spread chord
_LONGEST_PEDAL = 8 * QUARTER  # a pedal whose release is not printed, or was not read, is let go after this


class PlayedBar(NamedTuple):
    number: int  # its index in the score's bars
    start: int
    turn: int  # how often it has been played, this time included


class Syllable(NamedTuple):
    tick: int
    staff: int
    lyric: Lyric
    sung: bool  # False for a verse that no repeat reaches


@dataclass
class Track:
    name: str
    program: int  # General MIDI, from 1; 0 for drums
    part: Part | None  # None for the chord symbols
    notes: list[PlayedNote]  # by their starts; tied ones are joined
    pedalling: list[range] = field(default_factory=list)
    syllables: list[Syllable] = field(default_factory=list)

    def released(self, note: PlayedNote) -> int:
        """The tick at which it stops sounding. The pedal holds a note that ends under it."""
        latest = bisect_right(self.pedalling, note.stop - 1, key=lambda span: span.start) - 1
        return max(note.stop, self.pedalling[latest].stop) if latest >= 0 else note.stop


@dataclass
class Performance:
    bars: list[PlayedBar]
    tempos: list[TempoChange]
    tracks: list[Track]  # one for each part, and then perhaps the chords
    length: int
    later_pieces: list[int]  # where each piece but the first begins


def perform(score: ScoreData, *, chords: bool = True, tempo: Tempo | None = None) -> Performance:
    """With `chords`, the chord symbols are played where nothing else accompanies."""
    starts, pieces = bar_starts(score.bars), score.pieces
    bars, now = [], 0
    turns: Counter[int] = Counter()
    for index in playing_order(score):
        turns[index] += 1
        bars.append(PlayedBar(index, now, turns[index]))
        now += starts[index + 1] - starts[index]

    tracks = []
    for part in score.parts:
        loudness = Loudness(part, pieces, starts)
        written = {i: measure_notes(part.measures[i], part.transposition[1], loudness, starts[i]) for i in turns}
        syllables = [s for bar in bars for s in _syllables(part.measures[bar.number], bar, turns[bar.number])]
        notes = _lay_out(written, bars)
        tracks.append(Track(part.name, part.program, part, notes, list(_pedalling(part, bars, now)), syllables))
    if chords and (backing := accompany(score)):
        tracks.append(Track(CHORDS, PIANO, None, _lay_out(backing, bars)))
    later = [bar.start for bar in bars[1:] if bar.turn == 1 and score.bars[bar.number].movement is not None]
    return Performance(bars, _tempos(written_tempos(score, starts, tempo), starts, bars), tracks, now, later)


def _lay_out(written: dict[int, list[PlayedNote]], bars: list[PlayedBar]) -> list[PlayedNote]:
    notes = [
        PlayedNote(note.start + bar.start, note.stop + bar.start, *note[2:])
        for bar in bars
        for note in written.get(bar.number, ())
    ]
    notes.sort()
    return _tied(_after_opening_graces(notes))


def _after_opening_graces(notes: list[PlayedNote]) -> list[PlayedNote]:
    """Grace notes cannot come before the very first beat, so they take their time from its notes."""
    delay = -notes[0].start if notes else 0
    if delay <= 0:
        return notes
    moved = [
        note._replace(start=note.start + delay, stop=note.stop + delay if note.stop <= delay else note.stop)
        if note.start < delay
        else note
        for note in notes
    ]
    return sorted(note._replace(stop=max(note.stop, note.start + 1)) for note in moved)


def _tied(notes: Iterable[PlayedNote]) -> list[PlayedNote]:
    """A tie holds only if its other end is what is played next, which a repeat may change."""
    joined: list[PlayedNote] = []
    waiting: dict[int, list[int]] = {}  # by key, the places in `joined` of notes that are tied on
    for note in notes:
        place = None
        if note.tie_stop:
            waiting[note.key] = [i for i in waiting.get(note.key, ()) if joined[i].stop >= note.start - _TIE_SLACK]
            place = min(waiting[note.key], key=lambda i: abs(joined[i].stop - note.start), default=None)
        if place is None:
            place = len(joined)
            joined.append(note)
        else:
            waiting[note.key].remove(place)
            joined[place] = joined[place]._replace(stop=note.stop)
        if note.tie_start:
            waiting.setdefault(note.key, []).append(place)
    return joined


def _syllables(measure: Measure, bar: PlayedBar, turns: int) -> Iterator[Syllable]:
    """Each time through a bar takes its next verse, and starts again when they run out."""
    for chord in measure.chords:
        if chord.lyrics:
            verses = sorted(chord.lyrics)
            tick = bar.start + ticks(chord.onset)
            yield Syllable(tick, chord.staff, verses[(bar.turn - 1) % len(verses)], sung=True)
            if bar.turn == turns:
                yield from (Syllable(tick, chord.staff, lyric, sung=False) for lyric in verses[turns:])


def _pedalling(part: Part, bars: list[PlayedBar], length: int) -> Iterator[range]:
    moves = sorted(
        (bar.start + ticks(direction.onset), direction.sign.down)
        for bar in bars
        for direction in part.measures[bar.number].directions
        if isinstance(direction.sign, Pedal)
    )
    for (tick, down), (following, down_again) in zip(moves, [*moves[1:], (length, True)], strict=False):
        if down and following > tick:
            yield range(tick, min(following, tick + _LONGEST_PEDAL) if down_again else following)


def _tempos(written: list[TempoChange], starts: list[int], bars: list[PlayedBar]) -> list[TempoChange]:
    """After a jump, the tempo is the one written for the place that it leads to."""
    places = [change.tick for change in written]
    played: list[TempoChange] = []
    for bar in bars:
        left, right = starts[bar.number], starts[bar.number + 1]
        inside = written[bisect_left(places, left + 1) : bisect_left(places, right)]
        for tick, tempo in [(left, tempo_at(written, left)), *inside]:
            if not played or tempo != played[-1].tempo:
                played.append(TempoChange(bar.start + tick - left, tempo))
    return played
