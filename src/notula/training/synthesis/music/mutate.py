"""Rewrite a passage so that rare notation becomes common.

The result need not make musical sense: labels come from the engraved picture, not from the music.
"""

from collections.abc import Callable

from lxml import etree

from notula.training.synthesis.dice import Dice
from notula.training.synthesis.music import bars, notes, textures

Change = Callable[[list[etree._Element], Dice], None]  # of a passage's parts, in place

# Each on this share of the passages, in this order.
_CHANGES: list[tuple[float, Change]] = [
    (0.5, textures.second_voices),
    (0.5, textures.cross_staves),
    (0.2, textures.mixed_beams),
    (0.08, textures.dotted_pairs),
    (0.35, bars.change_signatures),
    (0.25, bars.add_endings),
    (0.25, notes.shorter_values),
    (0.3, notes.longer_values),
    (0.15, notes.tremolos_between),
    (0.3, notes.more_signs),
    (0.15, notes.note_styles),
    (0.12, notes.cues),
    (0.2, notes.change_clefs),
    (0.2, notes.grace_notes),
    (0.3, notes.tuplets),
    (0.1, notes.octave_lines),
    (0.25, bars.change_staves),
    (0.15, notes.reversed_stems),
    (0.3, bars.add_multi_rests),
]


class Mutator(Dice):
    def apply(self, score: etree._Element, strength: float = 1.0) -> None:
        """`strength` scales the chance of every change."""
        # Verovio would print figures as plain words, and the extras draw them with labels.
        etree.strip_elements(score, "figured-bass")
        for share, change in _CHANGES:
            if self.chance(share * strength):
                change(score.findall("part"), self)
