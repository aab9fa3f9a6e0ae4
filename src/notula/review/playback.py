"""A score as the page plays it: the performance that MIDI and audio are made from, bar by bar, in seconds."""

from bisect import bisect_right
from typing import NamedTuple

from pydantic import BaseModel, Field

from notula.corrections.preview import BarPlace
from notula.notation.instruments import DRUMS
from notula.notation.music import Bar
from notula.notation.options import Tempo
from notula.notation.playing.clock import Clock
from notula.notation.playing.performance import PlayedBar, perform
from notula.notation.playing.tempo import tempo_at, written_tempos
from notula.notation.playing.ticks import QUARTER, bar_starts, ticks
from notula.notation.score_data import ScoreData

_DIGITS = 4  # of a time in seconds


class Tone(NamedTuple):
    track: int
    key: int  # in MIDI
    start: float  # from the start of its bar
    seconds: float
    velocity: int
    drum: bool


class BarTurn(BaseModel):
    """One time through a bar. Times are seconds from its start."""

    system: int
    bar: int = Field(description="Its place in the system.")
    written: int = Field(description="Its place among the score's bars as they are written.")
    number: int
    tempo: float = Field(description="Beats a minute at the start of its piece, which the `tempo` option replaces.")
    seconds: float
    pause: float = Field(description="After it, before the next piece.")
    beats: list[tuple[int, float]] = Field(description="The count of each beat, from 1, and its time.")
    beats_in_all: int = Field(description="In a full bar of its metre.")
    beat_seconds: float
    quarters: list[float] = Field(description="The time of each quarter note.")
    tones: list[Tone] = []


class Playback(BaseModel):
    revision: int
    tracks: list[str]
    bars: list[BarTurn] = Field(description="In playing order.")


def playback(score: ScoreData, places: list[BarPlace], revision: int, *, chords: bool) -> Playback:
    """`places` has one for each of the score's bars."""
    performance = perform(score, chords=chords)
    clock, tempos = Clock(performance), _opening_tempos(score)
    turns = [
        _turn(own, score.bars[own.number], places[own.number], tempos[own.number], clock) for own in performance.bars
    ]
    starts = [bar.start for bar in performance.bars]
    for number, track in enumerate(performance.tracks):
        for note in track.notes:
            place = max(0, bisect_right(starts, note.start) - 1)
            start = clock.seconds(note.start)
            seconds = clock.seconds(track.released(note) - 1) - start
            times = round(start - clock.seconds(starts[place]), _DIGITS), round(seconds, _DIGITS)
            turns[place].tones.append(
                Tone(number, note.key, *times, note.velocity, note.drum or track.program == DRUMS)
            )
    names = [track.name or f"Part {number}" for number, track in enumerate(performance.tracks, 1)]
    return Playback(revision=revision, tracks=names, bars=turns)


def _opening_tempos(score: ScoreData) -> list[float]:
    """For each bar, the beats a minute that would leave its piece as fast as it is written."""
    starts = bar_starts(score.bars)
    written, at_one = written_tempos(score, starts), written_tempos(score, starts, Tempo(1, is_share=False))
    openings = [(piece, starts[piece.start]) for piece in score.pieces]
    return [tempo_at(written, tick) / tempo_at(at_one, tick) for piece, tick in openings for _ in piece]


def _turn(played: PlayedBar, bar: Bar, place: BarPlace, tempo: float, clock: Clock) -> BarTurn:
    def since_start(tick: int) -> float:
        return round(clock.seconds(played.start + tick) - clock.seconds(played.start), _DIGITS)

    length, full, beat = ticks(bar.length), ticks(bar.metre.length), _beat(bar)
    missing = full - length if bar.pickup else 0  # a pickup has the last beats of its bar
    # Its very end may lie beyond the pause between two pieces.
    seconds = round(since_start(length - 1) + clock.pace(played.start + length - 1), _DIGITS)
    beats = [tick for tick in range(0, missing + length, beat) if tick >= missing]
    return BarTurn(
        system=place.system,
        bar=place.bar,
        written=played.number,
        number=bar.number,
        tempo=round(tempo, _DIGITS),
        seconds=seconds,
        pause=round(since_start(length) - seconds, 2),
        beats=[(tick // beat + 1, since_start(tick - missing)) for tick in beats],
        beats_in_all=full // beat,
        beat_seconds=clock.pace(played.start) * beat,
        quarters=[since_start(tick) for tick in range(0, length, QUARTER)],
    )


def _beat(bar: Bar) -> int:
    """In ticks. 6/8, 9/8 and 12/8 are counted in dotted beats."""
    beats, unit, _ = bar.metre
    is_compound = beats > 3 and beats % 3 == 0 and unit >= 8
    return 4 * QUARTER // unit * (3 if is_compound else 1)
