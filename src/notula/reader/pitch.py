"""Stage 6e: pitches, from steps, clefs, keys, accidentals, ties and octave lines."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from notula.notation.graph import Edge, Graph
from notula.notation.heads import PITCHED, Drum, Head, Pitch
from notula.notation.vocabulary import ACCIDENTALS
from notula.reader.records import SeenHead
from notula.reader.voices import Sounded

_SHARPS = (3, 0, 4, 1, 5, 2, 6)  # F C G D A E B
# How much evidence, from both ends together, makes a tie. Were it not tied, a note just after an altered
# one would nearly always have its own accidental, so less is needed there.
_TIE, TIE_OF_ALTERED = 0.9, 0.25
_HIGHEST = 69  # MusicXML has octaves 0 to 9


def key_alter(key: int, degree: int) -> int:
    place = _SHARPS.index(degree % 7)
    return 1 if place < key else -1 if 6 - place < -key else 0


class _Held(NamedTuple):
    head: Head
    seen: SeenHead
    end: Fraction
    voice: int


class Speller:
    """Follows one part from bar to bar."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.held: dict[int, list[_Held]] = {}  # notes that a tie could lead on from, by degree

    def spell(
        self,
        chords: Sounded,
        staves: dict[int, int],
        keys: list[int],
        degree: Callable[[SeenHead, float], tuple[int, bool]],
        length: Fraction,
    ) -> None:
        """Fill in the heads of one bar's chords, which come in order of time.

        `degree` gives a head's white key, and whether it is a drum's.
        """
        altered: dict[tuple[int, int], int] = {}
        for event, chord in chords.items():
            heads = []
            for seen in (seen for seen in event.heads if seen.staff in staves):
                height, unpitched = degree(seen, event.x)
                staff, own = staves[seen.staff], min(max(height, 0), _HIGHEST)
                if seen.accidental:
                    altered[staff, own] = ACCIDENTALS[seen.accidental]
                alter = altered.get((staff, own), key_alter(keys[staff], own))
                pitch = Pitch(own, 0 if unpitched else alter)
                head = Head(seen.symbol, staff, pitch, seen.accidental, seen.shape, Drum() if unpitched else PITCHED)
                if not chord.grace:
                    self._tie(head, seen, chord.onset, chord.voice)
                    self.held.setdefault(own, []).append(_Held(head, seen, chord.end, chord.voice))
                heads.append(head)
            chord.heads = tuple(heads)
        self.held = {
            own: reaching
            for own, notes in self.held.items()
            if (reaching := [note._replace(end=Fraction(0)) for note in notes if note.end >= length])
        }

    def _tie(self, head: Head, seen: SeenHead, onset: Fraction, voice: int) -> None:
        sources = [
            note
            for note in self.held.get(head.pitch.degree, ())
            if note.seen.tie_out + seen.tie_in > (_TIE if note.head.pitch == head.pitch else TIE_OF_ALTERED)
            if note.end == onset and not note.head.tie_start
            if not seen.accidental or note.head.pitch == head.pitch
        ]
        if sources:
            source = max(sources, key=lambda note: (note.voice == voice, note.seen.tie_out))
            source.head.tie_start = head.tie_stop = True
            head.pitch = source.head.pitch  # a tie carries its accidental over the barline, for this note only
            self.graph.edges.append(Edge(source.head.symbol, head.symbol, "tie"))
