"""What a part's name says: its instrument, the key that the instrument is built in, and the player's number."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from notula.notation.instrument_list import AT_PITCH, DRUMS, INSTRUMENTS, PIANO, VOICE, Instrument
from notula.notation.intervals import Interval
from notula.notation.russian_names import in_english

__all__ = ["DRUMS", "PIANO", "VOICE", "Name", "identify", "is_instrument", "is_only_a_name", "plain_name", "read_name"]

_FLAT = r"[ -]?(b|flat|bemol+e?)"
# Each key with what it adds to a key signature. German B is B flat, and a flat sign is often lost in reading.
_KEYS = {
    rf"(d|re){_FLAT}|des": -5,
    rf"(a|la){_FLAT}|as": -4,
    rf"(e|mi){_FLAT}|es|eeb": -3,
    rf"(b|si){_FLAT}|bbb|b": -2,
    "f|fa": -1,
    "c|do|ut": 0,
    "g|sol": 1,
    "d|re": 2,
    "a|la": 3,
    "e|mi": 4,
    "h": 5,
}
_ANY_KEY = "|".join(_KEYS)
# After "in", in brackets, or as the first or last word; but "B. Cl." is a bass clarinet.
_KEY = re.compile(rf"(?:(?:\b(?:in|en) ?|\()(?P<inner>{_ANY_KEY})\b|(?:^| )(?P<bare>{_ANY_KEY})(?= |$))")
# Upright strokes are all read alike.
_NUMBER = re.compile(r"(?<![a-z])(?:([1-9])|(iv|[il|]{1,3})(?![a-z]))")
_ORDINALS = {"first|prim[oa]|erste": 1, "second[oa]?|zweite": 2, "third|terz[oa]|dritte": 3}
_FILLER = re.compile(
    rf"{_ANY_KEY}|{'|'.join(_ORDINALS)}|[a-z]|[ivl]+|st|nd|rd|th|er|eme|[mrd]o|in|en|and|und|et|or|de|di|part|solo"
    r"|si|flat|bemol+e?|french|horns?|principal|pral|repiano|treble|clef|tc|bc|set|kit|acoustic|electric|lead"
    r"|anglais|ingles+e?|double|string|grande?|grosse|kleine|petite"
)


class Name(NamedTuple):
    instrument: Instrument | None
    key: int | None  # as the signature of that major key: -2 for B flat
    numbers: frozenset[int]  # of the players

    @property
    def sound(self) -> str:
        return self.instrument.sound if self.instrument else ""

    def transposition(self, *, treble: bool = False) -> Interval:
        """`treble` says that the part is written in the treble clef."""
        if not self.instrument or (self.instrument.treble_only and not treble):
            return AT_PITCH
        lowest = self.instrument.lowest_key
        if lowest is None or self.key is None:
            return self.instrument.transposition
        return Interval.of_fifths(self.key, lowest + (7 * self.key - lowest) % 12)


def plain_name(name: str) -> str:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFKD", name.replace("♭", "b").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=1024)  # a score repeats its names on every line
def read_name(name: str) -> Name:
    plain = " ".join(in_english(plain_name(name)).split())
    # "A Clarinet" is in A, but "A Sax" is an alto: so the key is what is left beside the instrument.
    for instrument in INSTRUMENTS:
        if match := re.search(rf"(?<![a-z])({instrument.pattern})", plain):
            return Name(instrument, _key(plain if instrument.treble_only else _without(match)), _numbers(plain))
    return Name(None, None, _numbers(plain))


def is_instrument(name: str) -> bool:
    return read_name(name).instrument is not None


def is_only_a_name(text: str) -> bool:
    """ "2nd Trumpet in Bb" is, and "Trumpet Voluntary" is not."""
    words = re.findall(r"[a-zа-я]+", in_english(plain_name(text)))  # noqa: RUF001
    return is_instrument(text) and all(_FILLER.fullmatch(word) or is_instrument(word) for word in words)


def identify(name: str, *, sung: bool = False) -> tuple[int, tuple[int, int]]:
    """The General MIDI program, and the degrees and semitones from written to sounding pitch."""
    read = read_name(name)
    program = read.instrument.program if read.instrument else VOICE if sung else PIANO
    return program, read.transposition()


def _without(match: re.Match[str]) -> str:
    return f"{match.string[: match.start()]}_{match.string[match.end() :]}"


def _key(plain: str) -> int | None:
    if not (matches := list(_KEY.finditer(plain))):
        return None
    match = next((match for match in matches if match["inner"]), matches[0])
    if match["bare"] == "e" and match.start():  # Italian for "and"
        return None
    return next(key for pattern, key in _KEYS.items() if re.fullmatch(pattern, match["inner"] or match["bare"]))


def _numbers(plain: str) -> frozenset[int]:
    figures = {int(digit) if digit else 4 if roman == "iv" else len(roman) for digit, roman in _NUMBER.findall(plain)}
    return frozenset(figures | {number for words, number in _ORDINALS.items() if re.search(rf"\b({words})\b", plain)})
