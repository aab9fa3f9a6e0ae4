"""Pitches, from steps, clefs, keys, accidentals, ties and octave lines."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from notula.notation.heads import Fret, Head, Pitch, Pitched, Rival, Slash
from notula.notation.music import Chord, Clef
from notula.notation.spelling import BarSpelling
from notula.notation.tunings import Tuning, pitch_of
from notula.notation.vocabulary import ACCIDENTALS
from notula.reader.interpret.drums import DrumKit
from notula.reader.interpret.voices import Chords
from notula.reader.record import Id, OtherPitch, SeenEvent, SeenHead

# How much evidence, from both ends together, makes a tie. Were it not tied, a note just after an altered
# one would nearly always have its own accidental, so less is needed there.
_TIE, TIE_OF_ALTERED = 0.9, 0.25
_USUAL_LINES = 5


class BarContext(NamedTuple):
    """What one part's pitches in one bar depend on."""

    staves: dict[int, int]  # from the system's staves to the part's
    keys: list[int]  # of the part's staves
    clef_at: Callable[[int, float], Clef]  # by the system's staff, and x
    length: Fraction
    symbol_of: Callable[[Id], int]  # a head's number in the graph


class _Held(NamedTuple):
    head: Head
    seen: SeenHead
    end: Fraction
    voice: int


def _other_pitch(degree: int, rival: OtherPitch, spelling: BarSpelling) -> Pitch:
    degree += rival.steps
    return Pitch(degree, ACCIDENTALS[rival.accidental] if rival.accidental else spelling.alter(degree))


class Speller:
    """Follows one part from bar to bar."""

    def __init__(self, lines: int, kit: DrumKit | None, tuning: Tuning | None) -> None:
        self.ties: list[tuple[Head, Head]] = []
        self._lines, self._kit, self._tuning = lines, kit, tuning
        self._held: dict[int, list[_Held]] = {}  # notes that a tie could lead on from, by degree

    def spell(self, chords: Chords, bar: BarContext) -> None:
        """Fill in the heads of one bar's chords, which come in order of time."""
        spellings = [BarSpelling(key) for key in bar.keys]
        for event, chord in chords.items():
            for seen in event.heads:
                if seen.staff in bar.staves:
                    head = self._head(event, seen, spellings[bar.staves[seen.staff]], bar)
                    chord.heads += (head,)
                    if not chord.grace:
                        self._tie(head, seen, chord)
                        self._held.setdefault(head.pitch.degree, []).append(_Held(head, seen, chord.end, chord.voice))
        self._cross_the_barline(bar.length)

    def _head(self, event: SeenEvent, seen: SeenHead, spelling: BarSpelling, bar: BarContext) -> Head:
        clef, sound = bar.clef_at(seen.staff, event.x), seen.sound
        if self._tuning and isinstance(sound, Fret):
            pitch = pitch_of(self._tuning[-min(sound.string, len(self._tuning))].midi + sound.fret)
            return Head(
                bar.symbol_of(seen.id), bar.staves[seen.staff], pitch, None, seen.shape, sound, ghost=seen.ghost
            )
        middle = clef.middle - (_USUAL_LINES - self._lines)  # a lone line counts as a staff's lowest
        accidental = seen.accidental.kind if seen.accidental else None
        degree = middle + seen.step + 7 * seen.octaves
        rivals = [(_other_pitch(degree, own, spelling), own.chance) for own in seen.rivals]
        pitch = spelling.read(degree, ACCIDENTALS[accidental] if accidental else None)
        is_struck = isinstance(sound, Pitched) or (isinstance(sound, Slash) and event.stem is not None)
        if self._kit and clef.sign == "percussion" and is_struck:
            sound = self._kit.drum(event, seen)
        head = Head(
            bar.symbol_of(seen.id), bar.staves[seen.staff], pitch, accidental, seen.shape, sound, ghost=seen.ghost
        )
        if rivals:
            head.rival = next(
                (Rival(own.midi - pitch.midi, odds) for own, odds in rivals if own.midi != pitch.midi), None
            )
        if head.unpitched:
            head.pitch = Pitch(pitch.degree)
        return head

    def _tie(self, head: Head, seen: SeenHead, chord: Chord) -> None:
        def could_lead_here(note: _Held) -> bool:
            same = note.head.pitch == head.pitch
            enough = note.seen.tie_out + seen.tie_in > (_TIE if same else TIE_OF_ALTERED)
            return enough and note.end == chord.onset and not note.head.tie_start and (same or not seen.accidental)

        if sources := list(filter(could_lead_here, self._held.get(head.pitch.degree, ()))):
            source = max(sources, key=lambda note: (note.voice == chord.voice, note.seen.tie_out)).head
            source.tie_start = head.tie_stop = True
            head.pitch = source.pitch  # a tie carries its accidental over the barline, for this note only
            self.ties.append((source, head))

    def _cross_the_barline(self, length: Fraction) -> None:
        reaching = {
            degree: [note._replace(end=Fraction(0)) for note in notes if note.end >= length]
            for degree, notes in self._held.items()
        }
        self._held = {degree: notes for degree, notes in reaching.items() if notes}
