"""The figures of a figured bass."""

import re
from typing import NamedTuple

from notula.notation.vocabulary import ACCIDENTALS

_SIGNS = {"sharp": "#", "flat": "b", "natural": "n", "double_sharp": "##", "double_flat": "bb"}
_ACCIDENTAL_OF = {sign: name for name, sign in _SIGNS.items()}
_TYPED = re.compile(r"(##?|bb?|n|)(1[0-3]|[1-9]|)(##?|bb?|n|)([/\\+]?)")
_THIRD = 3


class Figure(NamedTuple):
    number: int | None  # the interval above the bass; a lone accidental has none
    accidental: str | None = None
    struck: bool = False  # a stroke through the number alters it

    def __str__(self) -> str:
        return f"{_SIGNS.get(self.accidental or '', '')}{self.number or ''}{'/' * self.struck}"

    @property
    def degrees(self) -> int:
        """From the bass up to the note that it stands for."""
        return (self.number or _THIRD) - 1

    @property
    def alter(self) -> int | None:
        return ACCIDENTALS.get(self.accidental or "")


def parse_figures(text: str) -> tuple[Figure, ...]:
    """From the top down, such as "6 #4 2" or "6/". Nothing if any is no figure."""
    figures = []
    for word in text.replace(",", " ").translate(str.maketrans("♯♭♮", "#bn")).split():
        match = _TYPED.fullmatch(word)
        if not match or (match[1] and match[3]) or (match[4] and not match[2]):
            return ()
        number, accidental = int(match[2]) if match[2] else None, _ACCIDENTAL_OF.get(match[1] or match[3])
        figures.append(Figure(number, accidental, bool(match[4])))
    return tuple(figures)
