"""The instruments that music can be written out for."""

import re
from typing import NamedTuple

from notula.errors import UsageError
from notula.notation.instruments import DRUMS, VOICE, identify, is_instrument, plain_name, read_name
from notula.notation.music import Clef

_TREBLE, _LOW_TREBLE, _HIGH_TREBLE = Clef("G", 2), Clef("G", 2, -1), Clef("G", 2, 1)
_ALTO, _TENOR, _BASS = Clef("C", 3), Clef("C", 4), Clef("F", 4)


class TargetInstrument(NamedTuple):
    name: str
    program: int
    transposition: tuple[int, int]
    clefs: tuple[Clef, ...]  # the usual one first
    lowest: int  # as MIDI keys, sounding
    highest: int
    sound: str = ""


class _Notation(NamedTuple):
    lowest: int  # as MIDI keys, written, so that one range serves an instrument in any key
    highest: int
    clefs: tuple[Clef, ...] = (_TREBLE,)


_BRASS_BAND, _SAXOPHONE = _Notation(54, 86), _Notation(58, 90)
_ANY = _Notation(21, 108, (_TREBLE, _BASS))
_BY_PROGRAM = {
    25: _Notation(40, 83, (_LOW_TREBLE,)),  # guitar
    41: _Notation(55, 103),  # violin
    42: _Notation(48, 88, (_ALTO, _TREBLE)),  # viola
    43: _Notation(36, 81, (_BASS, _TENOR, _TREBLE)),  # cello
    44: _Notation(40, 74, (_BASS, _TENOR, _TREBLE)),  # double bass
    48: _Notation(38, 57, (_BASS,)),  # timpani
    57: _BRASS_BAND,  # trumpet
    58: _Notation(40, 72, (_BASS, _TENOR)),  # trombone
    59: _Notation(26, 65, (_BASS,)),  # tuba
    61: _Notation(42, 84, (_TREBLE, _BASS)),  # horn
    **dict.fromkeys((65, 66, 67, 68), _SAXOPHONE),
    69: _Notation(58, 91),  # oboe
    70: _Notation(59, 88),  # cor anglais
    71: _Notation(34, 75, (_BASS, _TENOR)),  # bassoon
    72: _Notation(52, 96),  # clarinet
    73: _Notation(62, 96),  # piccolo
    74: _Notation(60, 96),  # flute
    75: _Notation(60, 98, (_TREBLE, _HIGH_TREBLE)),  # recorder
}
_BY_SOUND = {
    "wind.reed.basset-horn": _Notation(48, 91),
    "brass.alto-horn": _BRASS_BAND,
    "brass.mellophone": _BRASS_BAND,
    "brass.euphonium": _Notation(34, 72, (_BASS, _TENOR)),
    "pluck.bass.electric": _Notation(40, 72, (_BASS,)),
}
# Names that a family's name would mislead about: a pattern, the program, the transposition and the notation.
_SPECIAL: list[tuple[str, int, tuple[int, int], _Notation]] = [
    (r"euphonium.*treble", 59, (-8, -14), _BRASS_BAND),
    (r"baritone horn", 58, (-8, -14), _BRASS_BAND),
    (r"^(concert( pitch)?|c( instruments?)?)$", 1, (0, 0), _ANY),
    (r"^(bb|b.flat)( instruments?)?$", 57, (-1, -2), _Notation(21, 108)),
    (r"^(eb|e.flat)( instruments?)?$", 66, (-5, -9), _Notation(21, 108)),
    (r"^f( instruments?)?$", 61, (-4, -7), _Notation(21, 108)),
    (r"^soprano$", VOICE, (0, 0), _Notation(59, 84)),
    (r"^alto$", VOICE, (0, 0), _Notation(53, 77)),
    (r"^tenor$", VOICE, (0, 0), _Notation(47, 72, (_LOW_TREBLE,))),
    (r"^(baritone|bass)$", VOICE, (0, 0), _Notation(40, 67, (_BASS,))),
]


def find_instrument(name: str) -> TargetInstrument:
    name = " ".join(name.split())
    program, transposition = identify(name)
    sound = read_name(name).sound
    notation = _BY_SOUND.get(sound) or _BY_PROGRAM.get(program, _ANY)
    if special := next((entry for entry in _SPECIAL if re.search(entry[0], plain_name(name))), None):
        _, program, transposition, notation = special
    elif not is_instrument(name) or program == DRUMS:
        examples = "'Bb trumpet', 'clarinet in A', 'alto sax', 'horn in F', viola, cello or 'Eb instrument'"
        raise UsageError(f"{name!r} is not a known instrument; name one such as {examples}")
    lowest, highest = notation.lowest + transposition[1], notation.highest + transposition[1]
    return TargetInstrument(name[0].upper() + name[1:], program, transposition, notation.clefs, lowest, highest, sound)
