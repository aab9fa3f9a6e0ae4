"""A change that might be suggested, and the words for it."""

from typing import Any, NamedTuple

from notula.notation.music import Chord, Head
from notula.reader.record import SeenEvent


class Option(NamedTuple):
    cost: float  # negative log odds, as in the reader
    words: str
    event: SeenEvent
    change: dict[str, Any]


def called(chord: Chord) -> str:
    if not chord.heads:
        return "the rest"
    name = pitch_name(chord.heads[-1])
    return name if len(chord.heads) == 1 else f"the {name} chord"


def pitch_name(head: Head) -> str:
    return str(head.pitch).replace("#", "\N{MUSIC SHARP SIGN}").replace("b", "\N{MUSIC FLAT SIGN}")


def value_name(name: str, dots: int) -> str:
    return ("", "dotted ", "double-dotted ")[dots] + name


def a_value(name: str, dots: int) -> str:
    return f"{'an' if (name, dots) == ('eighth', 0) else 'a'} {value_name(name, dots)}"
