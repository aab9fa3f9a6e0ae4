"""The tuning of tablature that stands alone, and the staff of tablature under a part whose notes have frets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import mode

from notula.notation.building import VOICES_ON_A_STAFF
from notula.notation.heads import PITCHED, Fret, Head, Pitch
from notula.notation.marks import Bend, Link
from notula.notation.music import Chord, ClefChange, Part
from notula.notation.signs import Words
from notula.notation.tunings import (
    UNREAD,
    Tuning,
    is_understood,
    pitch_of,
    printed_tuning,
    tells_of_tuning,
    usual_tuning,
)
from notula.reader.interpret.clefs import TAB
from notula.reader.interpret.timeline import PrintedBar

_OPENING_BARS = 4  # over which a tuning may be printed


def tuning_of(strings: int, name: str, bars: list[PrintedBar]) -> Tuning:
    return printed_tuning(strings, [name, *(text for bar in bars[:_OPENING_BARS] for text in _words(bar))])


def unfollowed_tunings(bars: list[PrintedBar]) -> Iterator[PrintedBar]:
    """The bars over which the tuning of tablature alone is given, in a way that its pitches do not follow."""
    for index, bar in enumerate(bars):
        staff = bar.system.staves[0]
        texts = [text for text in _words(bar) if tells_of_tuning(text)]
        if staff.kind != "tablature" or not texts:
            continue
        if index >= _OPENING_BARS:  # a part has one tuning, so a later piece's may not differ
            if printed_tuning(staff.lines, texts) != tuning_of(staff.lines, "", bars):
                yield bar
        elif any(UNREAD in text for text in texts) or not any(is_understood(text, staff.lines) for text in texts):
            yield bar


def _words(bar: PrintedBar) -> list[str]:
    return [direction.sign.text for direction in bar.seen.directions if isinstance(direction.sign, Words)]


def add_tablature(part: Part, strings: int) -> None:
    """Show a part of one staff again as tablature, and take the frets off its notes."""
    part.tablature = {part.staves: _tuning_by_notes(part, strings)}
    part.measures[0].clefs.append(ClefChange(Fraction(0), part.staves, TAB))
    sounding: dict[Pitch, Fret] = {}  # for notes that are tied over
    for measure in part.measures:
        measure.chords += [echo for chord in measure.chords if (echo := _echo(chord, part.staves, sounding))]
    part.staves += 1


def _echo(chord: Chord, staff: int, sounding: dict[Pitch, Fret]) -> Chord | None:
    heads = []
    for head in chord.heads:
        fret = head.sound if isinstance(head.sound, Fret) else sounding.get(head.pitch) if head.tie_stop else None
        if fret:
            sounding[head.pitch], head.sound = fret, PITCHED
            heads.append(replace(head, staff=staff, sound=fret, accidental=None))
    if chord.grace and not heads:
        return None
    marks = tuple(mark for mark in chord.marks if isinstance(mark, Bend | Link)) if heads else ()
    chord.marks = tuple(mark for mark in chord.marks if mark not in marks)
    echo = replace(chord, staff=staff, voice=chord.voice + VOICES_ON_A_STAFF * staff, heads=tuple(heads), echo=True)
    hidden = bool(chord.heads) and not heads  # a rest keeps the place of a note whose fret was not found
    return replace(echo, marks=marks, lyrics=(), slurs=(), beams=(), stem=None, symbol=None, hidden=hidden)


def _tuning_by_notes(part: Part, strings: int) -> Tuning:
    """Each note and its fret tell its string's pitch, so a tuning or capo need not be printed."""
    heads: list[Head] = [head for measure in part.measures for chord in measure.chords for head in chord.heads]
    votes = [Counter[int]() for _ in range(strings)]  # from the lowest line
    for head in heads:
        if isinstance(head.sound, Fret) and head.shape != "x" and head.sound.string <= strings:
            votes[strings - head.sound.string][head.pitch.midi - head.sound.fret] += 1
    usual = [pitch.midi for pitch in usual_tuning(strings)]
    heard = {line: own.most_common(1)[0][0] for line, own in enumerate(votes) if own}
    shift = mode([midi - usual[line] for line, midi in heard.items()] or [0])  # for strings that are never played
    return tuple(pitch_of(min(max(heard.get(line, midi + shift), 12), 127)) for line, midi in enumerate(usual))
