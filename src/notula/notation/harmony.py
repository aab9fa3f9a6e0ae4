"""Chord symbols such as F#m7b5 or Bb/D, taken apart as MusicXML wants them."""

import re
from typing import Literal, NamedTuple

from notula.notation.heads import LETTERS, Pitch

# MusicXML's kind -> its spellings, separated by spaces
_KINDS = {
    "major": "maj M ma",
    "minor": "m mi min - MI MIN Min",
    "augmented": "+ aug +5",
    "diminished": "dim o DIM",
    "dominant": "7",
    "major-seventh": "maj7 M7 ma7 Maj7 MA7 MAJ7 j7 7M ^7 ^",
    "minor-seventh": "m7 mi7 min7 -7 MI7 MIN7 Min7",
    "diminished-seventh": "dim7 o7 DIM7 7dim",
    "augmented-seventh": "+7 aug7 7+ 7aug",
    "half-diminished": "m7b5 m7-5 mi7b5 min7b5 -7b5 ø ø7",
    "major-minor": "mmaj7 mM7 minmaj7 -maj7 mMaj7 m^7 -^7 m^ -^",
    "major-sixth": "6 maj6 M6",
    "minor-sixth": "m6 mi6 min6 -6",
    "dominant-ninth": "9",
    "major-ninth": "maj9 M9 ma9 Maj9 ^9",
    "minor-ninth": "m9 mi9 min9 -9",
    "dominant-11th": "11",
    "major-11th": "maj11 M11",
    "minor-11th": "m11 mi11 min11 -11",
    "dominant-13th": "13",
    "major-13th": "maj13 M13",
    "minor-13th": "m13 mi13 min13 -13",
    "suspended-second": "sus2 2",
    "suspended-fourth": "sus sus4 4",
    "power": "5",
}
# MusicXML's kind -> its degrees beside the root, against the major scale
_DEGREES = {
    **{"major": "3 5", "minor": "b3 5", "augmented": "3 #5", "diminished": "b3 b5", "power": "5"},
    **{"suspended-second": "2 5", "suspended-fourth": "4 5", "major-sixth": "3 5 6", "minor-sixth": "b3 5 6"},
    **{"dominant": "3 5 b7", "major-seventh": "3 5 7", "minor-seventh": "b3 5 b7", "major-minor": "b3 5 7"},
    **{"diminished-seventh": "b3 b5 bb7", "augmented-seventh": "3 #5 b7", "half-diminished": "b3 b5 b7"},
    **{"dominant-ninth": "3 5 b7 9", "major-ninth": "3 5 7 9", "minor-ninth": "b3 5 b7 9"},
    **{"dominant-11th": "5 b7 9 11", "major-11th": "5 7 9 11", "minor-11th": "b3 5 b7 9 11"},
    **{"dominant-13th": "3 b7 9 13", "major-13th": "3 7 9 13", "minor-13th": "b3 b7 9 13"},
}
SPELLINGS = {spelling: kind for kind, spellings in _KINDS.items() for spelling in spellings.split()} | {"": "major"}
ALTERS = {"": 0, "#": 1, "+": 1, "b": -1, "-": -1}
_KIND = "|".join(map(re.escape, sorted(SPELLINGS, key=len, reverse=True)))
_DEGREE = r"(sus)()([24]?)|(add|no|omit|)([#b+-]?)(13|11|[2-79])"
_SYMBOL = re.compile(
    rf"([A-G])([#b]?)({_KIND})((?:(?:add|no|omit|[#b+-]|/(?=9)|(?<=6)(?=9))[#b]?(?:13|11|[2-79])|sus[24]?)*)(?:/([A-G])([#b]?))?"
)
_PLAIN = str.maketrans(
    {"♯": "#", "♭": "b", "°": "o", "º": "o", "Ø": "ø", "Δ": "^", "△": "^", "∆": "^", "⌀": "ø", "∅": "ø"}
    | dict.fromkeys("\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}", "-")
    | dict.fromkeys(" ()[],.", "")
)


class Degree(NamedTuple):
    number: int
    alter: int
    action: Literal["add", "alter", "subtract"]


class Tone(NamedTuple):
    """A pitch without its octave."""

    letter: str
    alter: int

    def __str__(self) -> str:
        return f"{self.letter}{'#' * self.alter}{'b' * -self.alter}"

    @property
    def semitone(self) -> int:
        """Above C."""
        return Pitch(LETTERS.index(self.letter), self.alter).midi % 12


class Harmony(NamedTuple):
    root: Tone
    kind: str
    text: str  # the kind as printed
    degrees: tuple[Degree, ...]
    bass: Tone | None


def plain(symbol: str) -> str:
    """With its signs as they are typed, and without blanks and brackets."""
    return symbol.translate(_PLAIN)


def parse_harmony(symbol: str) -> Harmony | None:
    """With English names for its notes. `chord_spelling` knows the others."""
    match = _SYMBOL.fullmatch(plain(symbol))
    if not match:
        return None
    root, sign, text, extras, bass, bass_sign = match.groups()
    degrees = []
    for groups in re.findall(_DEGREE, extras):
        word, alter, number = groups[:3] if groups[0] else groups[3:]
        if word == "sus":
            degrees += [Degree(3, 0, "subtract"), Degree(int(number or 4), 0, "add")]
        elif word in ("no", "omit"):
            degrees.append(Degree(int(number), ALTERS[alter], "subtract"))
        else:
            degrees.append(Degree(int(number), ALTERS[alter], "alter" if number == "5" and not word else "add"))
    return Harmony(
        Tone(root, ALTERS[sign]), SPELLINGS[text], text, tuple(degrees), Tone(bass, ALTERS[bass_sign]) if bass else None
    )


def chord_tones(harmony: Harmony) -> set[int]:
    """In semitones above C, from 0 to 11. Elevenths and thirteenths lack the tones that players leave out."""
    alters = {1: 0} | {int(d.lstrip("#b")): d.count("#") - d.count("b") for d in _DEGREES[harmony.kind].split()}
    for degree in harmony.degrees:
        if degree.action == "subtract":
            alters.pop(degree.number, None)
        else:
            alters[degree.number] = degree.alter - (degree.number == 7)  # an added seventh is a minor one
    return {(harmony.root.semitone + Pitch(number - 1, alter).midi) % 12 for number, alter in alters.items()}
