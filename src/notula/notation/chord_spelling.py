"""The ways in which countries name a chord's notes, and their English equivalents."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from notula.notation.harmony import parse_harmony, plain

NO_CHORD = "N.C."
_NO_CHORD = re.compile(r"\(?(N\.? ?C\.?|n\.c\.?)\)?")


class Naming(Enum):
    """Each with a pattern for a note's name."""

    ENGLISH = r"[A-G][#b]?"
    GERMAN = r"(?i:[CDFGA]is|[CDG]es|[AE]s(?!us))|[A-Ha-h][#b]?"  # B is B flat, and a small letter a minor chord
    DO_RE_MI = r"(?i:do|ut|r[eé]|mi|fa|sol|la|si)[#b]?"


class ChordReading(NamedTuple):
    """One way to read a printed symbol."""

    text: str  # in whatever naming of notes
    cost: float  # negative log odds against the likeliest


_SYLLABLES = {"do": "C", "ut": "C", "re": "D", "ré": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B"}
_GERMAN_SIGNS = {"is": "#", "es": "b", "s": "b"}
_SIGN_AFTER_ITS_FIGURE = re.compile(r"/?(13|11|[59])([#b+-])(?!\d)")
_FLAT_NINTH_ALONE = re.compile(r"^(?=9[b-]$)")  # it implies the seventh
_NAMED_KIND = re.compile(r"m(?!aj)|-|dim|o|ø")


def is_no_chord(text: str) -> bool:
    return bool(_NO_CHORD.fullmatch(text))


@lru_cache(maxsize=4096)
def in_english(symbol: str, naming: Naming) -> str | None:
    """Nothing if it is no chord symbol in this naming. The note in the bass may be in small letters in any."""
    match = re.fullmatch(f"({naming.value})(.*?)(?:/((?i:{naming.value})))?", plain(symbol))
    if not match:
        return None
    root, kind, bass = match.groups()
    if naming is Naming.GERMAN and root.islower() and not _NAMED_KIND.match(kind):
        kind = f"m{kind}"
    if naming is Naming.DO_RE_MI and kind in ("7+", "+7"):  # a major seventh in Italy, and not an augmented chord
        kind = "maj7"
    over = f"/{_note(bass, naming)}" if bass else ""
    spellings = (_note(root, naming) + own + over for own in (kind, _with_signs_first(kind)))
    return next(filter(parse_harmony, spellings), None)


def _with_signs_first(kind: str) -> str:
    """Much of Europe and Latin America puts the sign after its figure, as in m7/5- or 7(9b)."""
    kind = _FLAT_NINTH_ALONE.sub("7/", kind).replace("7alt", "7#5#9")
    return _SIGN_AFTER_ITS_FIGURE.sub(lambda match: ("+" if match[2] in "#+" else "-") + match[1], kind)


def namings_of(symbol: str) -> list[Naming]:
    """Those in which it is a chord symbol, the commonest first."""
    return [naming for naming in Naming if in_english(symbol, naming)]


def _note(name: str, naming: Naming) -> str:
    name = name.lower()
    if naming is Naming.DO_RE_MI:
        syllable = name.rstrip("#b")
        return _SYLLABLES[syllable] + name[len(syllable) :]
    if naming is Naming.GERMAN and name == "b":
        return "Bb"
    return name[0].upper().replace("H", "B") + _GERMAN_SIGNS.get(name[1:], name[1:])
