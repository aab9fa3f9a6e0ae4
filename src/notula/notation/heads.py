"""Pitches, and the heads of notes with what each stands for."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

LETTERS = "CDEFGAB"
_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
LETTERED = "lettered"  # the shape of a round head that has its note's letter in it
SNARE = 38  # the General MIDI key of a drum that nothing names


class Pitch(NamedTuple):
    degree: int  # white keys above C0
    alter: int = 0

    @property
    def letter(self) -> str:
        return LETTERS[self.degree % 7]

    @property
    def octave(self) -> int:
        return self.degree // 7

    @property
    def midi(self) -> int:
        return 12 * (self.octave + 1) + _SEMITONES[self.degree % 7] + self.alter

    def __str__(self) -> str:
        return f"{self.letter}{'#' * self.alter}{'b' * -self.alter}{self.octave}"


@dataclass(frozen=True, slots=True)
class Pitched:
    """An ordinary note."""

    kind: Literal["pitched"] = "pitched"


@dataclass(frozen=True, slots=True)
class Drum:
    """A stroke. The head's pitch only says where it stands on the staff."""

    key: int = SNARE  # in General MIDI's percussion, counted from 0
    name: str = ""  # such as "Closed hi-hat"
    kind: Literal["drum"] = "drum"


@dataclass(frozen=True, slots=True)
class Fret:
    """A number in tablature. The head's pitch is the one that this fret gives."""

    string: int  # from 1, the highest
    fret: int  # 0 for an open string
    kind: Literal["fret"] = "fret"


@dataclass(frozen=True, slots=True)
class Slash:
    """A beat or a rhythm in which to play the chord symbol. The head's pitch only says where it stands."""

    kind: Literal["slash"] = "slash"


Sound = Pitched | Drum | Fret | Slash
PITCHED = Pitched()


class Rival(NamedTuple):
    """The next likeliest pitch of a head that was unclear."""

    semitones: int  # above the one that was taken
    probability: float


@dataclass(eq=False, slots=True)
class Head:
    symbol: int
    staff: int  # within the part, from 0
    pitch: Pitch
    accidental: str | None = None  # as printed
    shape: str = "normal"
    sound: Sound = PITCHED
    tie_start: bool = False
    tie_stop: bool = False
    ghost: bool = False  # in brackets
    rival: Rival | None = None

    @property
    def unpitched(self) -> bool:
        return isinstance(self.sound, Drum | Slash)
