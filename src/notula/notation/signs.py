"""What a direction says: a sign or words that hold from a place in a bar, whatever note is there.

Each is hashable, and has a `kind` of its own, by which a stored one is told from the others.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from notula.notation.chord_spelling import in_english, namings_of
from notula.notation.figures import Figure
from notula.notation.grids import Grid
from notula.notation.harmony import Harmony, parse_harmony
from notula.notation.values import written_length


@dataclass(frozen=True, slots=True)
class Dynamic:
    letters: str  # such as "mf" or "sfz"
    kind: Literal["dynamic"] = "dynamic"


@dataclass(frozen=True, slots=True)
class HairpinStart:
    change: Literal["crescendo", "diminuendo"]
    kind: Literal["hairpin_start"] = "hairpin_start"


@dataclass(frozen=True, slots=True)
class HairpinStop:
    kind: Literal["hairpin_stop"] = "hairpin_stop"


@dataclass(frozen=True, slots=True)
class OctaveLineStart:
    """The pitches of the heads under the line already include its octaves."""

    octaves: int  # how far above the printed notes the music sounds: 1 for 8va, -1 for 8vb, 2 for 15ma
    kind: Literal["octave_line_start"] = "octave_line_start"


@dataclass(frozen=True, slots=True)
class OctaveLineStop:
    octaves: int  # as at the line's start
    kind: Literal["octave_line_stop"] = "octave_line_stop"


@dataclass(frozen=True, slots=True)
class Pedal:
    down: bool
    kind: Literal["pedal"] = "pedal"


@dataclass(frozen=True, slots=True)
class Metronome:
    value: str  # of the beat, such as "quarter"
    dots: int
    per_minute: int
    kind: Literal["metronome"] = "metronome"

    @property
    def quarters_per_minute(self) -> Fraction:
        return self.per_minute * written_length(self.value, self.dots)


@dataclass(frozen=True, slots=True)
class Words:
    text: str
    kind: Literal["words"] = "words"


@dataclass(frozen=True, slots=True)
class Rehearsal:
    text: str
    kind: Literal["rehearsal"] = "rehearsal"


@dataclass(frozen=True, slots=True)
class Segno:
    kind: Literal["segno"] = "segno"


@dataclass(frozen=True, slots=True)
class Coda:
    kind: Literal["coda"] = "coda"


@dataclass(frozen=True, slots=True)
class ChordSymbol:
    harmony: Harmony
    text: str  # as printed
    grid: Grid | None = None
    kind: Literal["chord_symbol"] = "chord_symbol"

    @classmethod
    def parse(cls, text: str) -> "ChordSymbol | None":
        """In the commonest naming of notes in which it means something."""
        spellings = (in_english(text, naming) for naming in namings_of(text))
        harmony = parse_harmony(next(spellings, None) or "")
        return cls(harmony, text) if harmony else None


@dataclass(frozen=True, slots=True)
class Figures:
    """Those of a figured bass that stand in one column, from the top."""

    figures: tuple[Figure, ...]
    kind: Literal["figures"] = "figures"

    @property
    def text(self) -> str:
        return " ".join(map(str, self.figures))


Sign = (
    Dynamic
    | HairpinStart
    | HairpinStop
    | OctaveLineStart
    | OctaveLineStop
    | Pedal
    | Metronome
    | Words
    | Rehearsal
    | Segno
    | Coda
    | ChordSymbol
    | Figures
)
