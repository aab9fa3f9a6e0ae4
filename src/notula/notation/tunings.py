"""The open strings of fretted instruments. A tuning is listed from the lowest line of its tablature."""

import re
from collections.abc import Sequence

from notula.notation.heads import LETTERS, Pitch

Tuning = tuple[Pitch, ...]
Strings = tuple[int, ...]  # a tuning in MIDI numbers

UNREAD = "?"  # stands for a string's name or number that could not be read

_SPELLINGS = ((0, 0), (0, 1), (1, 0), (2, -1), (2, 0), (3, 0), (3, 1), (4, 0), (4, 1), (5, 0), (6, -1), (6, 0))
# By the number of strings.
_USUAL = {4: (28, 33, 38, 43), 5: (67, 50, 55, 59, 62), 6: (40, 45, 50, 55, 59, 64), 7: (35, 40, 45, 50, 55, 59, 64)}
_INSTRUMENTS: dict[str, Strings] = {
    r"\buk[eu]": (67, 60, 64, 69),
    r"mandolin": (55, 62, 69, 76),
    r"\bbass\b": (23, 28, 33, 38, 43),
}
_NAMED_TUNINGS: dict[str, Strings] = {
    r"\bdouble drop(ped)?[ -]d\b": (38, 45, 50, 55, 59, 62),
    r"\bdrop(ped)?[ -]d\b": (38, 45, 50, 55, 59, 64),
    r"\bdrop(ped)?[ -]d(?!\w)": (26, 33, 38, 43),
    r"\bdrop(ped)?[ -]c(?![\w#♯])": (36, 43, 48, 53, 57, 62),
    r"\bopen g\b(?! ?min)": (38, 43, 50, 55, 59, 62),
    r"\bopen d\b(?! ?min)": (38, 45, 50, 54, 57, 62),
    r"\bopen e\b(?! ?min)": (40, 47, 52, 56, 59, 64),
}
_STEPS = {
    r"(\b1 1/2|1½|one and (a|one)[ -]half) ?(step|tone)": 3,
    r"(1/2|½|half)[ -]?(a )?(step|tone)|\b(1|one|a) semitone": 1,
    r"\b(1|one|a|whole|full)[ -](step|tone)": 2,
    r"\b(2|two) (whole )?(step|tone)": 4,
}
_NOTE = r"([A-G])([#b♯♭]?)"
_ONE_STRING = re.compile(rf"\b([1-7]) ?= ?{_NOTE}(?![A-Za-z])")
_IN_E_FLAT = re.compile(r"\bE(b|♭|[ -]flat) (?i:tuning|standard)")
_ABOUT_TUNING = re.compile(
    r"(?i)\b(tuning|tuned? (\w+ ){0,3}(down|up)|(step|tone) down)\b"
    r"|\b(stimmung|accordage|accordatura|afinaci[oó]n|afinação)\b"
    r"|\bDADGAD\b|[1-7?] = [A-G][#b♯♭]?(?!\w)"
)
_AS_USUAL = re.compile(r"(?i)^\W*(\w+ )?(standard|normal|regular) ?(tuning|stimmung)\W*$|^tuning\W*standard\W*$")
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


def tells_of_tuning(text: str) -> bool:
    return bool(_ABOUT_TUNING.search(text) or _capo(text) or _named(text, _NAMED_TUNINGS, 6))


def is_understood(text: str, strings: int) -> bool:
    """Whether `printed_tuning` can follow what such a text says."""
    usual = _USUAL[strings]
    told = _named(text, _NAMED_TUNINGS, strings) or _lowered_by(text) or _spelled_out(text, usual) or _capo(text)
    return bool(told or _ONE_STRING.search(text) or _AS_USUAL.search(text))


def printed_tuning(strings: int, texts: Sequence[str]) -> Tuning:
    """From a part's name and the words over its opening. A capo raises it, since frets are counted from there.

    The more exact words come later, since a page may both name its tuning and spell it out.
    """
    tuning = _USUAL[strings]
    for names in (_INSTRUMENTS, _NAMED_TUNINGS):
        tuning = next(filter(None, (_named(text, names, strings) for text in texts)), tuning)
    lowered = max(map(_lowered_by, texts), default=0)
    tuning = tuple(midi - lowered for midi in tuning)
    for text in texts:
        tuning = _spelled_out(text, tuning) or tuning
    listed = {int(string): _semitone(*note) for text in texts for string, *note in _ONE_STRING.findall(text)}
    if listed:
        tuning = _placed([listed.get(strings - line, midi) for line, midi in enumerate(tuning)], tuning)
    capo = max(map(_capo, texts), default=0)
    return tuple(pitch_of(midi + capo) for midi in tuning)


def _named(text: str, names: dict[str, Strings], strings: int) -> Strings | None:
    named = (own for pattern, own in names.items() if re.search(pattern, text, re.IGNORECASE))
    return next((own for own in named if len(own) == strings), None)


def _lowered_by(text: str) -> int:
    """In semitones, for all strings."""
    if not re.search(r"(?i)\b(down|lower)\b", text):
        return int(bool(_IN_E_FLAT.search(text)))
    return next((count for pattern, count in _STEPS.items() if re.search(pattern, text, re.IGNORECASE)), 0)


def _capo(text: str) -> int:
    number = match[1].upper() if (match := _CAPO.search(text)) else ""
    return int(number) if number.isdigit() else _ROMAN.index(number) + 1 if number in _ROMAN else 0


def _semitone(letter: str, sign: str) -> int:
    return Pitch(LETTERS.index(letter), (sign in ("#", "♯")) - (sign in ("b", "♭"))).midi


def _spelled_out(text: str, usual: Strings) -> Strings | None:
    """As in "DADGAD" or "Tuning: D A D G A D". Some begin with the highest string."""
    match = re.search(rf"(?<![A-Za-z])(?:{_NOTE}[ ,-]*){{{len(usual)}}}(?![A-Za-z])", re.sub(r"\be\b", "E", text))
    if not match:
        return None
    notes = [_semitone(*note) for note in re.findall(_NOTE, match[0])]
    upwards, downwards = _placed(notes, usual), _placed(notes[::-1], usual)
    known = upwards in _INSTRUMENTS.values()
    return upwards if known or _distance(upwards, usual) <= _distance(downwards, usual) else downwards


def _placed(notes: list[int], usual: Strings) -> Strings:
    """Each string goes in the octave nearest to its usual pitch, unless the notes are those of another instrument."""
    alike = (own for own in _INSTRUMENTS.values() if [midi % 12 for midi in own] == [note % 12 for note in notes])
    return next(alike, tuple(near + (note - near + 6) % 12 - 6 for note, near in zip(notes, usual, strict=True)))


def _distance(first: Strings, second: Strings) -> int:
    return sum(abs(a - b) for a, b in zip(first, second, strict=True))
