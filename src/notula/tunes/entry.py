"""What the index keeps of one document: a few columns of bytes.

pitches       a MIDI key for each note of each melody, and BREAK after a melody
rivals        for each of those, its next likeliest pitch in two bits and that one's probability in six
lengths       and the time to the next note, as a logarithm
note_places   and its place, compressed in blocks
letters       the folded lyrics and headings without spaces, in UTF-8, and BREAK after a verse
odds          for each of those bytes, its syllable's probability if that starts there, or else 0
word_places   and its place
about         JSON: the file, its title, its parts, and the stamp of what was read
"""

import json
import zlib
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from notula.tunes.melodies import Melody, melodies
from notula.tunes.notes import Place, ScoreRows, Syllable
from notula.words import split_unspaced, words_in

BREAK = 0
RIVAL_SEMITONES = np.array([-2, -1, 1, 2])  # by a rival's two high bits
RIVAL_STEPS = 64  # of its probability, in its six low bits
LENGTH_STEPS, QUARTER = 8, 128  # a length's steps for each doubling, and that of a quarter note
SURE = 255  # a syllable's odds

_BLOCK = 1024  # places
_NOWHERE = Place(0, 0, 0)


class About(NamedTuple):
    file: str  # that a hit names
    source: str  # that was read, which may be a batch's result for that file
    stamp: str  # the source's size and time
    title: str = ""
    parts: tuple[str, ...] = ()
    pages: int = 0  # with music

    def pack(self) -> np.ndarray:
        return _bytes(json.dumps(self).encode())

    @classmethod
    def unpack(cls, column: np.ndarray) -> "About":
        return cls(*json.loads(column.tobytes()))


class Entry(NamedTuple):
    pitches: np.ndarray
    rivals: np.ndarray
    lengths: np.ndarray
    note_places: np.ndarray
    letters: np.ndarray
    odds: np.ndarray
    word_places: np.ndarray
    about: np.ndarray


def make_entry(rows: ScoreRows, about: About) -> Entry:
    lines = list(melodies(rows.notes))
    notes = [note for line in lines for note in (*line, None)]
    pitches = np.array([min(max(note.midi, 1), 127) if note else BREAK for note in notes], np.uint8)
    rivals = np.array([_rival(*note.rival) if note else 0 for note in notes], np.uint8)
    lengths = np.concatenate([np.zeros(0), *(np.append(time_steps(line), 0) for line in lines)]).astype(np.uint8)
    places = pack_places([note.place if note else _NOWHERE for note in notes])
    about = about._replace(title=rows.title, parts=tuple(rows.parts), pages=rows.pages)
    return Entry(pitches, rivals, lengths, places, *_words(rows.syllables), about.pack())


def _rival(semitones: int, probability: float) -> int:
    kinds = RIVAL_SEMITONES.tolist()
    steps = min(round(probability * RIVAL_STEPS), RIVAL_STEPS - 1)
    return kinds.index(semitones) * RIVAL_STEPS + steps if semitones in kinds and steps else 0


def time_steps(line: Melody) -> np.ndarray:
    """From each note's start to the next one's, which is what a listener remembers."""
    onsets = np.array([note.onset for note in line])
    return length_code(np.diff(onsets, append=onsets[-1] + line[-1].duration))


def length_code(quarters: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(QUARTER + LENGTH_STEPS * np.log2(np.maximum(quarters, 1e-3))).clip(1, 255))


def letters_of(text: str) -> list[bytes]:
    """Its words, folded. In a script without spaces, each letter is one."""
    return [word.encode(errors="replace") for piece in split_unspaced(text) for word in words_in(piece)]


def _words(syllables: list[Syllable]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    verses = defaultdict(list)
    for syllable in syllables:
        verses[syllable.line].append(syllable)
    letters, odds, places = bytearray(), bytearray(), []
    for verse in verses.values():
        pieces = [(word, own) for own in verse for word in letters_of(own.text)]
        for word, syllable in (*pieces, (bytes([BREAK]), verse[-1])):
            letters += word
            odds += bytes([max(1, round(SURE * syllable.probability))]).ljust(len(word), b"\0")
            places += [syllable.place] * len(word)
    return _bytes(letters), _bytes(odds), pack_places(places)


def _bytes(content: bytes | bytearray) -> np.ndarray:
    return np.frombuffer(content, np.uint8)


def pack_places(places: list[Place]) -> np.ndarray:
    """Where each block ends, and then the blocks. Neighbours differ little, so only the differences are kept."""
    table = np.array(places, np.int32).reshape(-1, len(Place._fields))
    table[:, 3:5] = np.round(table[:, 3:5] / np.maximum(table[:, 5:], 1))  # in staff spaces
    blocks = []
    for start in range(0, len(table), _BLOCK):
        steps = np.diff(table[start : start + _BLOCK], axis=0, prepend=0)
        unsigned = (steps << 1 ^ steps >> 31).astype("<u4")  # small steps either way then have only a low byte
        blocks.append(zlib.compress(unsigned.view(np.uint8).T.tobytes()))
    ends = 4 * len(blocks) + np.cumsum([0, *map(len, blocks)])[1:]
    return _bytes(b"".join([ends.astype("<u4").tobytes(), *blocks]))


def places_at(column: np.ndarray, count: int, wanted: range) -> list[Place]:
    """From a column that holds `count` places."""
    ends = np.frombuffer(column[: 4 * -(-count // _BLOCK)].tobytes(), "<u4").tolist()
    starts, tables = [4 * len(ends), *ends], []
    for block in range(wanted[0] // _BLOCK, wanted[-1] // _BLOCK + 1):
        planes = _bytes(zlib.decompress(column[starts[block] : ends[block]].tobytes()))
        unsigned = planes.reshape(4 * len(Place._fields), -1).T.copy().view("<u4").astype(np.int64)
        tables.append(np.cumsum(unsigned >> 1 ^ -(unsigned & 1), axis=0))
    table = np.concatenate(tables)[wanted[0] % _BLOCK :][: len(wanted)]
    table[:, 3:5] *= table[:, 5:]
    return [Place(*row) for row in table.tolist()]
