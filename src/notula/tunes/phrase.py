"""What a user searches for: a few notes, typed or in a file."""

import re
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.errors import InputError, UsageError
from notula.tunes.entry import length_code, time_steps
from notula.tunes.melodies import FEWEST_NOTES, melodies

MOST_NOTES = 64  # of a longer phrase, only these first ones are searched for
_MOST_CHARACTERS = 5000

_SEMITONES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11, "h": 11}
_SEMITONES |= {"do": 0, "ut": 0, "re": 2, "ré": 2, "mi": 4, "fa": 5, "sol": 7, "so": 7, "la": 9, "si": 11, "ti": 11}
_SEMITONES |= {"es": 3, "as": 8}
_SIGNS = {"": 0, "n": 0, "#": 1, "is": 1, "##": 2, "x": 2, "b": -1, "es": -1, "bb": -2}
_PLAIN = str.maketrans({"♯": "#", "♭": "b", "♮": "n"})
_NOTE = re.compile(
    rf"(?P<name>{'|'.join(sorted(_SEMITONES, key=len, reverse=True))}|r)(?P<sign>##?|bb?|[xn]|[ie]s|)(?P<octave>[0-8]?)"
    r"(?:[:/](?P<value>1|2|4|8|16|32|64)(?P<dots>\.{0,2}))?"
)
_FILE_NAME = re.compile(r".+\.[A-Za-z][A-Za-z0-9]{1,8}")


class Phrase(NamedTuple):
    pitches: np.ndarray  # MIDI keys
    has_octave: np.ndarray  # for each, whether it was given
    lengths: np.ndarray | None  # as the index has them
    left_out: int = 0  # notes beyond MOST_NOTES


def read_phrase(query: str | PathLike[str]) -> Phrase:
    """Note names, or the name of a MIDI file, a MusicXML file or a picture."""
    if isinstance(query, str) and not _FILE_NAME.fullmatch(query):
        return parse_phrase(query)
    from notula.tunes.reading import rows_of
    from notula.tunes.sources import Source

    if not (path := Path(query)).is_file():
        raise InputError(path, "no such file")
    if not (line := next(melodies(rows_of(Source(path, path)).notes), None)):
        raise InputError(path, f"it has no line of {FEWEST_NOTES} notes or more")
    return _phrase([note.midi for note in line], [True] * len(line), time_steps(line))


def parse_phrase(text: str) -> Phrase:
    """Such as "G4 A4 Bb4", "g a b" or "G4:4 A4:8. B4:16". A length holds until the next, and r is a rest."""
    if len(text) > _MOST_CHARACTERS:
        raise UsageError(f"a phrase has at most {_MOST_CHARACTERS} characters")
    words = re.findall(r"[^\s,;|\-\N{EN DASH}]+", text)
    notes = [_parse_note(word) for word in words]
    is_german = any(note["name"] == "h" for note in notes)
    pitches, octaves, lengths = [], [], list[float]()
    length = next((_length(note) for note in notes if note["value"]), 0.0)
    for note in notes:
        length = _length(note) if note["value"] else length
        if note["name"] != "r":
            flat = is_german and note["name"] == "b" and not note["sign"]
            pitches.append(12 * int(note["octave"] or 4) + 12 + _SEMITONES[note["name"]] + _SIGNS[note["sign"]] - flat)
            octaves.append(bool(note["octave"]))
            lengths.append(length)
        elif lengths:
            lengths[-1] += length
    if len(pitches) < FEWEST_NOTES:
        raise UsageError(f'a phrase needs at least {FEWEST_NOTES} notes, such as "G4 A4 B4 G4"')
    return _phrase(pitches, octaves, length_code(np.array(lengths)) if length else None)


def _parse_note(word: str) -> re.Match[str]:
    if not (note := _NOTE.fullmatch(word.lower().translate(_PLAIN))):
        raise UsageError(f"{word[:40]} is not a note such as G, F#4 or Bb3:8; --words searches lyrics and titles")
    return note


def _length(note: re.Match[str]) -> float:
    return float(4 / int(note["value"]) * (2 - 0.5 ** len(note["dots"])))


def _phrase(pitches: list[int], octaves: list[bool], lengths: np.ndarray | None) -> Phrase:
    kept = None if lengths is None else lengths[:MOST_NOTES]
    return Phrase(np.array(pitches[:MOST_NOTES]), np.array(octaves[:MOST_NOTES]), kept, len(pitches[MOST_NOTES:]))
