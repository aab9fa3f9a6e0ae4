"""What a score holds. The writers work on this, and `Score` adds them to it as methods."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

from notula.notation.credits import Credit
from notula.notation.graph import Graph
from notula.notation.heads import Slash
from notula.notation.mung import Document
from notula.notation.music import Bar, Part
from notula.notation.warning import ScoreWarning


class Note(NamedTuple):
    """A row of the note table. Times are in quarter notes."""

    pitch: str  # as written
    midi: int  # as it sounds
    onset: Fraction  # from the start of the score, repeats not played out
    duration: Fraction  # 0 for a grace note
    part: int
    staff: int
    voice: int
    bar: int
    tied: bool  # to the next note of this pitch
    symbol: int


@dataclass(repr=False)
class ScoreData:
    title: str
    parts: list[Part]
    bars: list[Bar]
    graph: Graph
    composer: str = ""
    skipped_pages: list[int] = field(default_factory=list)  # with no music
    tablature_pages: list[int] = field(default_factory=list)  # where tablature was passed over
    mung: dict[int, Document] = field(default_factory=dict)  # by page number; of handwriting only
    warnings: list[ScoreWarning] = field(default_factory=list)
    credits: list[Credit] = field(default_factory=list)  # besides the title and the composer

    @cached_property
    def notes(self) -> list[Note]:
        notes, start = [], Fraction(0)
        for index, bar in enumerate(self.bars):
            rows = [
                Note(
                    pitch=str(head.pitch),
                    midi=head.pitch.midi + part.transposition[1],
                    onset=start + chord.onset,
                    duration=chord.duration,
                    part=number,
                    staff=head.staff + 1,
                    voice=chord.voice,
                    bar=bar.number,
                    tied=head.tie_start,
                    symbol=head.symbol,
                )
                for number, part in enumerate(self.parts, 1)
                for chord in part.measures[index].chords
                for head in chord.heads
                if not isinstance(head.sound, Slash) and not chord.echo
            ]
            notes += sorted(rows, key=lambda note: note.onset)
            start += bar.length
        return notes

    @property
    def doubtful_bars(self) -> list[Bar]:
        return [bar for bar in self.bars if bar.doubts]

    @property
    def pieces(self) -> list[range]:
        """The indices of each piece's bars."""
        starts = [i for i, bar in enumerate(self.bars) if i == 0 or bar.movement is not None]
        return [range(start, stop) for start, stop in pairwise([*starts, len(self.bars)])]

    @property
    def movements(self) -> list[Self]:
        """The pieces or movements that the print divides the score into. They share its graph."""
        return [self._piece(piece.start, piece.stop) for piece in self.pieces]

    def _piece(self, start: int, stop: int) -> Self:
        parts = [replace(part, measures=part.restated(start, stop)) for part in self.parts]
        parts = [part for part in parts if any(c.heads for m in part.measures for c in m.chords)] or parts
        credits = [credit for credit in self.credits if start == 0 or credit.role == "rights"]
        title = self.bars[start].movement or self.title
        return replace(self, title=title, parts=parts, bars=self.bars[start:stop], credits=credits)

    def __repr__(self) -> str:
        return f"<Score {self.title!r}: {len(self.parts)} parts, {len(self.bars)} bars>"


AnyScore = TypeVar("AnyScore", bound=ScoreData)  # for functions that give back the class that they were given
