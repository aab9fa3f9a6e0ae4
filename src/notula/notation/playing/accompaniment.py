"""Chord symbols played as plain chords over a bass note, for music that has no other accompaniment."""

from fractions import Fraction

from notula.notation.harmony import Harmony, chord_tones
from notula.notation.heads import Slash
from notula.notation.music import Part
from notula.notation.playing.notes import PlayedNote
from notula.notation.playing.ticks import ticks
from notula.notation.score_data import ScoreData
from notula.notation.signs import ChordSymbol, Words

_FULL_TEXTURE = 2.5  # notes that sound at once, on average; a duet has fewer, and a choir or a band more
_LOWEST_BASS, _LOWEST_TONE = 36, 52  # MIDI keys: each lies in the octave above, and so under most tunes
_VELOCITY = 56  # softer than the tune
_NO_CHORD = ("N.C.", "N.C", "NC", "N. C.")

_Keys = tuple[int, ...]


def accompany(score: ScoreData) -> dict[int, list[PlayedNote]]:
    """The notes of each bar that has any, timed from its start."""
    notes = {}
    for piece in score.pieces:
        leader = max(score.parts, key=lambda part: _count_symbols(part, piece))
        if not _count_symbols(leader, piece) or _is_accompanied(score, piece):
            continue
        held: _Keys = ()
        for index in piece:
            strikes = _strikes(leader, index, held)
            onsets = sorted(strikes)
            held = strikes[onsets[-1]]
            notes[index] = [
                PlayedNote(ticks(onset), ticks(until), key, _VELOCITY)
                for onset, until in zip(onsets, [*onsets[1:], score.bars[index].length], strict=True)
                for key in strikes[onset]
                if until > onset
            ]
    return notes


def _count_symbols(part: Part, piece: range) -> int:
    return sum(isinstance(d.sign, ChordSymbol) for index in piece for d in part.measures[index].directions)


def _is_accompanied(score: ScoreData, piece: range) -> bool:
    sounding = 0
    for part in score.parts:
        heads = [(c, h) for index in piece for c in part.measures[index].chords for h in c.heads if not h.unpitched]
        if any(head.staff and head.staff not in part.tablature for _, head in heads):  # a keyboard's left hand
            return True
        sounding += sum(ticks(chord.duration) for chord, _ in heads)
    return sounding >= _FULL_TEXTURE * sum(ticks(score.bars[index].length) for index in piece)


def _strikes(part: Part, index: int, held: _Keys) -> dict[Fraction, _Keys]:
    """A chord is struck at the start of a bar, where it changes, and on each slash."""
    measure, strikes = part.measures[index], {Fraction(0): held}
    for direction in measure.directions:
        if isinstance(direction.sign, ChordSymbol):
            strikes[direction.onset] = _voicing(direction.sign.harmony, part.transposition[1])
        elif isinstance(direction.sign, Words) and direction.sign.text in _NO_CHORD:
            strikes[direction.onset] = ()
    for chord in measure.chords:
        if any(isinstance(head.sound, Slash) and not head.tie_stop for head in chord.heads):
            strikes[chord.onset] = strikes[max(onset for onset in strikes if onset <= chord.onset)]
    return strikes


def _voicing(harmony: Harmony, semitones: int) -> _Keys:
    def above(lowest: int, tone: int) -> int:
        return lowest + (tone + semitones - lowest) % 12

    bass = above(_LOWEST_BASS, (harmony.bass or harmony.root).semitone)
    return bass, *sorted({above(_LOWEST_TONE, tone) for tone in chord_tones(harmony)})
