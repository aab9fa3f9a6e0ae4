"""Intervals and keys, and the names that musicians give them. A key is its sharps less its flats."""

import re
from typing import NamedTuple

from notula.errors import UsageError
from notula.notation.heads import Pitch

MOST_SIGNS = 7  # in a key signature
_WIDEST = 48  # semitones; further would leave the range of every instrument
_SHARPS = "FCGDAEB"
_PERFECT = (0, 3, 4)  # the degrees of the unison, fourth and fifth
_QUALITY_WORDS = {"maj": "M", "major": "M", "min": "m", "minor": "m", "p": "P", "perfect": "P"}
_QUALITY_WORDS |= {"a": "A", "aug": "A", "augmented": "A", "d": "d", "dim": "d", "diminished": "d"}
_TYPED = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "♭": "b", "♯": "#", " ": ""})


class Interval(NamedTuple):
    degrees: int  # steps of the scale, upwards: 2 for any third
    semitones: int

    @classmethod
    def of_fifths(cls, fifths: int, semitones: int) -> "Interval":
        """The spelling of these semitones that moves a key by so many fifths."""
        return cls((7 * semitones - fifths) // 12, semitones)

    @property
    def fifths(self) -> int:
        """What it adds to a key."""
        return 7 * self.semitones - 12 * self.degrees

    def plus(self, other: tuple[int, int]) -> "Interval":
        return Interval(self.degrees + other[0], self.semitones + other[1])

    def minus(self, other: tuple[int, int]) -> "Interval":
        return Interval(self.degrees - other[0], self.semitones - other[1])

    def move(self, pitch: Pitch) -> Pitch:
        degree = pitch.degree + self.degrees
        return Pitch(degree, pitch.midi + self.semitones - Pitch(degree).midi)


class Key(NamedTuple):
    tonic: int  # as the signs of its major key: 3 for A
    minor: bool | None  # None if the name does not say


def playable_key(key: int) -> int:
    """The key itself, or if it has more than seven signs the one that sounds the same."""
    return key if abs(key) <= MOST_SIGNS else simplest_key(key)


def simplest_key(key: int) -> int:
    """Of the keys that sound the same, the one with the fewest signs; six flats rather than six sharps."""
    return (key + 6) % 12 - 6


def parse_interval(text: str) -> Interval | int:
    """Such as `-m3` or `P5`; or a number, which is semitones."""
    match = re.fullmatch(r"([+-]?)([A-Za-z]*)([0-9]{1,3})(?:st|nd|rd|th)?", text.translate(_TYPED))
    if match:
        sign, number = -1 if match[1] == "-" else 1, int(match[3])
        size = _semitones(_QUALITY_WORDS.get(match[2].lower(), match[2]), number) if match[2] else number
        if size is not None and size > _WIDEST:
            raise UsageError(f"{text!r} is more than four octaves")
        if size is not None:
            return Interval(sign * (number - 1), sign * size) if match[2] else sign * size
    raise UsageError(f"{text!r} is neither an interval, such as M2, -m3, P5 or -P8, nor semitones, such as -3")


def _semitones(quality: str, number: int) -> int | None:
    changes = {"P": 0, "A": 1, "d": -1} if (number - 1) % 7 in _PERFECT else {"M": 0, "m": -1, "A": 1, "d": -2}
    if number < 1 or quality not in changes:
        return None
    return Pitch(number - 1, changes[quality]).midi - Pitch(0).midi


def parse_key(text: str) -> Key:
    """Such as `Eb`, `F#m` or `B flat major`."""
    match = re.fullmatch(r"(?i)([a-g])-?(#|b|sharp|flat|)-?(m|min|minor|maj|major|)", text.translate(_TYPED))
    if not match:
        raise UsageError(f"{text!r} is not a key such as G, Eb, F#m or 'B flat minor'")
    sign = {"#": 1, "sharp": 1, "b": -1, "flat": -1, "": 0}[match[2].lower()]
    minor = match[3] != "M" and not match[3].lower().startswith("maj") if match[3] else None
    return Key(_SHARPS.index(match[1].upper()) - 1 + 7 * sign, minor)
