"""The tempo at each place of the written score, from metronome marks, words and fermatas."""

import re
from bisect import bisect_right
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from notula.notation.marks import Fermata
from notula.notation.options import Tempo
from notula.notation.playing.ticks import QUARTER, ticks
from notula.notation.score_data import ScoreData
from notula.notation.signs import Metronome, Words
from notula.notation.values import written_length

DEFAULT_TEMPO = 120.0  # quarter notes a minute, as in MIDI
# Usual tempos in quarter notes a minute. The first of these in a direction counts.
_TERMS = {
    **{"grave": 40, "largo": 50, "lento": 54, "larghetto": 62, "adagio": 66, "langsam": 66, "slow": 70, "slowly": 70},
    **{"andante": 84, "andantino": 92, "moderato": 104, "moderately": 104, "mässig": 104, "mäßig": 104},
    **{"allegretto": 112, "allegro": 136, "lebhaft": 136, "schnell": 144, "fast": 144, "vivace": 156, "vivo": 156},
    **{"presto": 176, "prestissimo": 196},
}
_RESUMES = re.compile(r"\b(a|in) tempo\b")
_FIRST_TEMPO = re.compile(r"\btempo (primo|i|1)\b")
# A pattern, and the share of the tempo that it leads to.
_STEPS = {
    re.compile(r"\bpi[uù] (mosso|vivo|allegro)"): 1.15,
    re.compile(r"\bmeno (mosso|allegro)|\bpi[uù] lento"): 0.85,
}
_SLOPES = {re.compile(r"\b(rit\b|ritard|riten|rall|allarg)"): 0.75, re.compile(r"\b(accel|stringendo)"): 1.25}
_SLOPE_LENGTH = 8 * QUARTER  # how long slowing down or speeding up takes
_LONGEST_SLOPE = 16 * QUARTER  # if no mark follows by then, the "a tempo" was not printed or not read
_FERMATA_SHARE = 0.5  # of the tempo, so that the note is held twice as long


class TempoChange(NamedTuple):
    tick: int
    tempo: float  # quarter notes a minute


def written_tempos(score: ScoreData, starts: list[int], wanted: Tempo | None = None) -> list[TempoChange]:
    """In order. Each piece starts afresh, at the `wanted` tempo if any; its changes keep their proportions."""
    changes: list[TempoChange] = []
    for piece in score.pieces:
        marked = _follow(_marks(score, piece, starts), starts[piece.start], starts[piece.stop])
        if wanted:
            factor = wanted.amount if wanted.is_share else wanted.amount * _beat(score, piece) / marked[0].tempo
            marked = [TempoChange(tick, tempo * factor) for tick, tempo in marked]
        changes += _with_fermatas(marked, _fermatas(score, piece, starts))
    return changes


def _beat(score: ScoreData, piece: range) -> float:
    """In quarter notes: the beat of the piece's opening metronome mark, or else a quarter note."""
    signs = (direction.sign for part in score.parts for direction in part.measures[piece.start].directions)
    return next((float(written_length(s.value, s.dots)) for s in signs if isinstance(s, Metronome)), 1.0)


def tempo_at(changes: list[TempoChange], tick: int) -> float:
    return changes[bisect_right(changes, tick, key=lambda change: change.tick) - 1].tempo


def speaks_of_tempo(words: str) -> bool:
    text = words.casefold()
    return bool(_term(text)) or any(p.search(text) for p in (_RESUMES, _FIRST_TEMPO, *_STEPS, *_SLOPES))


def _term(text: str) -> int | None:
    return next((_TERMS[word] for word in re.findall(r"\w+", text) if word in _TERMS), None)


def _marks(score: ScoreData, piece: range, starts: list[int]) -> dict[int, float | str]:
    """Tempos and words by tick. A metronome mark stands for the words in its bar, and takes the first one's place."""
    marks: dict[int, float | str] = {}
    for index in piece:
        directions = [direction for part in score.parts for direction in part.measures[index].directions]
        words = {
            d.onset: d.sign.text.casefold()
            for d in directions
            if isinstance(d.sign, Words) and speaks_of_tempo(d.sign.text)
        }
        rates = {d.onset: float(d.sign.quarters_per_minute) for d in directions if isinstance(d.sign, Metronome)}
        if rates:
            opening = min([*rates, *words]) if index != piece.start else Fraction(0)
            rates[opening] = rates.pop(min(rates))
        for onset, mark in (rates or words).items():
            marks[starts[index] + ticks(onset)] = mark
    return marks


def _follow(marks: dict[int, float | str], start: int, stop: int) -> list[TempoChange]:
    tempos = {start: DEFAULT_TEMPO}
    steady, first = DEFAULT_TEMPO, None
    for tick, following in pairwise([*sorted(tick for tick in marks if tick < stop), stop]):
        mark = marks[tick]
        if isinstance(mark, str) and (share := _share(_SLOPES, mark)):
            tempos |= _slope(tick, following, steady, share)
            continue
        steady = _tempo_of_words(mark, steady, first) if isinstance(mark, str) else mark
        first = first or steady
        tempos[tick] = steady
    return [TempoChange(*change) for change in sorted(tempos.items())]


def _share(patterns: dict[re.Pattern[str], float], text: str) -> float | None:
    return next((share for pattern, share in patterns.items() if pattern.search(text)), None)


def _tempo_of_words(text: str, steady: float, first: float | None) -> float:
    if share := _share(_STEPS, text):
        return steady * share
    if _FIRST_TEMPO.search(text):
        return first or steady
    return _term(text) or steady


def _slope(start: int, following: int, steady: float, share: float) -> dict[int, float]:
    """A step on each beat."""
    beats = range(start, min(following, start + _SLOPE_LENGTH), QUARTER)
    tempos = {tick: steady * (1 + (share - 1) * step / len(beats)) for step, tick in enumerate(beats, 1)}
    if following > start + _LONGEST_SLOPE:
        tempos[start + _SLOPE_LENGTH] = steady
    return tempos


def _fermatas(score: ScoreData, piece: range, starts: list[int]) -> list[range]:
    """The spans to hold, in order. Where fermatas overlap, the hold is that of the one that comes in last."""
    spans = {
        (starts[index] + ticks(chord.onset), starts[index] + ticks(chord.end))
        for part in score.parts
        for index in piece
        for chord in part.measures[index].chords
        if chord.marks and chord.duration and any(isinstance(mark, Fermata) for mark in chord.marks)
    }
    holds: list[range] = []
    for start, stop in sorted(spans, reverse=True):
        if not holds or stop <= holds[-1].start:
            holds.append(range(start, stop))
    return holds[::-1]


def _with_fermatas(changes: list[TempoChange], holds: list[range]) -> list[TempoChange]:
    def held(tick: int) -> bool:
        latest = bisect_right(holds, tick, key=lambda hold: hold.start) - 1
        return latest >= 0 and tick in holds[latest]

    places = {change.tick for change in changes} | {tick for hold in holds for tick in (hold.start, hold.stop)}
    return [TempoChange(t, tempo_at(changes, t) * (_FERMATA_SHARE if held(t) else 1)) for t in sorted(places)]
