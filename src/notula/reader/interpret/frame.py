"""What is decided for the whole piece before any bar is timed."""

from dataclasses import dataclass

from notula.notation.music import Clef, Part
from notula.reader.interpret.clefs import BarClefs, clef_at
from notula.reader.interpret.parts import Lineup
from notula.reader.interpret.timeline import PrintedBar


@dataclass
class Frame:
    lineup: Lineup
    parts: list[Part]  # without measures
    bars: list[PrintedBar]
    clefs: list[list[BarClefs]]  # by track and bar
    keys: list[list[int]]  # likewise
    unsure_parts: list[int]  # whose transposition is a guess

    def clef_at(self, bar: int, staff: int, x: float) -> Clef:
        """On a staff of that bar's system."""
        return clef_at(self.clefs[self.bars[bar].tracks[staff]][bar], x)
