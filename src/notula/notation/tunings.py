"""The open strings of fretted instruments. A tuning is listed from the lowest line of its tablature."""

import re
from collections.abc import Iterable

from notula.notation.heads import LETTERS, Pitch

Tuning = tuple[Pitch, ...]

_SPELLINGS = ((0, 0), (0, 1), (1, 0), (2, -1), (2, 0), (3, 0), (3, 1), (4, 0), (4, 1), (5, 0), (6, -1), (6, 0))
# In MIDI numbers, by the number of strings.
_USUAL = {4: (28, 33, 38, 43), 5: (67, 50, 55, 59, 62), 6: (40, 45, 50, 55, 59, 64), 7: (35, 40, 45, 50, 55, 59, 64)}
_BY_NAME = {
    r"\buk[eu]": (67, 60, 64, 69),
    r"mandolin": (55, 62, 69, 76),
    r"\bbass\b": (23, 28, 33, 38, 43),
    r"\bdrop(ped)?[ -]d\b": (38, 45, 50, 55, 59, 64),
    r"\bopen g\b": (38, 43, 50, 55, 59, 62),
    r"\bopen d\b": (38, 45, 50, 54, 57, 62),
}
_NOTE = r"([A-G])([#b♯♭]?)"
_CAPO = re.compile(
    r"\b(?:capo|cejilla|kapo)\w*\W*(?:on |at )?(?:fret )?(\d{1,2}|[IVX]{1,4})(?![a-z]{3})", re.IGNORECASE
)
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


def pitch_of(midi: int) -> Pitch:
    """As it is most often spelled."""
    letter, alter = _SPELLINGS[midi % 12]
    return Pitch(7 * (midi // 12 - 1) + letter, alter)


def usual_tuning(strings: int) -> Tuning:
    return tuple(map(pitch_of, _USUAL[strings]))


def printed_tuning(strings: int, texts: Iterable[str]) -> Tuning:
    """From a part's name and the words over its opening. A capo raises it, since frets are counted from there."""
    tuning, capo = _USUAL[strings], 0
    for text in texts:
        named = (own for pattern, own in _BY_NAME.items() if re.search(pattern, text, re.IGNORECASE))
        tuning = next((own for own in named if len(own) == strings), tuning)
        tuning = _spelled_out(text, tuning) or tuning
        if match := _CAPO.search(text):
            number = match[1].upper()
            capo = int(number) if number.isdigit() else _ROMAN.index(number) + 1 if number in _ROMAN else capo
    return tuple(pitch_of(midi + capo) for midi in tuning)


def _spelled_out(text: str, usual: tuple[int, ...]) -> tuple[int, ...] | None:
    """As in "DADGAD" or "Tuning: D A D G A D". Each string is taken in the octave nearest to its usual pitch."""
    match = re.search(rf"(?<![A-Za-z])(?:{_NOTE}[ ,-]*){{{len(usual)}}}(?![A-Za-z])", text)
    if not match:
        return None
    tuning = []
    for (letter, sign), near in zip(re.findall(_NOTE, match[0]), usual, strict=True):
        midi = Pitch(LETTERS.index(letter), (sign in ("#", "♯")) - (sign in ("b", "♭"))).midi
        tuning.append(near + (midi - near + 6) % 12 - 6)
    return tuple(tuning)
