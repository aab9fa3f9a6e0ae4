"""Chord grids: where a chord is fingered on a guitar, a ukulele or a banjo."""

import re
from typing import NamedTuple

MUTED = -1
_USUAL_DEPTH = 4  # frets
_HIGHEST_POSITION = 15
_TYPED = re.compile(r"[0-9x]{4,7}|(?:(?:1?[0-9]|2[0-4]|x)-){3,6}(?:1?[0-9]|2[0-4]|x)")


class Grid(NamedTuple):
    frets: tuple[int, ...]  # for each string from the left: MUTED, 0 if it is open, or counted from the nut
    first: int = 1  # the fret at the top
    depth: int = _USUAL_DEPTH  # how many are shown
    barre: bool = False  # one finger stops all the strings that are at the lowest fret

    def __str__(self) -> str:
        """As guitarists type it: x02210, or x-10-12-12-11-10."""
        names = ["x" if fret == MUTED else str(fret) for fret in self.frets]
        return ("-" if max(self.frets) > 9 else "").join(names)

    @property
    def stopped(self) -> list[int]:
        return [fret for fret in self.frets if fret > 0]

    @classmethod
    def parse(cls, text: str) -> "Grid | None":
        if not _TYPED.fullmatch(text := text.lower()) or not re.search("[0-9]", text):
            return None
        return cls.of(tuple(MUTED if name == "x" else int(name) for name in (text.split("-") if "-" in text else text)))

    @classmethod
    def of(cls, frets: tuple[int, ...], *, barre: bool = False) -> "Grid":
        """Shown from the nut, if it fits."""
        stopped = [fret for fret in frets if fret > 0] or [1]
        first = 1 if max(stopped) <= _USUAL_DEPTH else min(stopped)
        return cls(frets, first, max(_USUAL_DEPTH, max(stopped) - first + 1), barre)

    def moved(self, semitones: int) -> "Grid | None":
        """The same shape elsewhere on the neck. One with open strings cannot move."""
        if semitones % 12 == 0:
            return self
        if 0 in self.frets or not self.stopped:
            return None
        shift = (min(self.stopped) + semitones - 1) % 12 + 1 - min(self.stopped)
        frets = tuple(fret if fret == MUTED else fret + shift for fret in self.frets)
        return Grid.of(frets, barre=self.barre) if max(frets) <= _HIGHEST_POSITION else None
