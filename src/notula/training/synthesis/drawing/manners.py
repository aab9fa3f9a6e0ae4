"""The ways in which music gets onto paper. Any sheet can be drawn in any of them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Manner:
    name: str
    wear: tuple[float, float] = (0.5, 1.1)  # the range of the scale of all irregularity
    clean: float = 0.08  # the share of pictures that are spared printing and scanning
    own_shapes: float = 0.0  # the share of signs that take a shape peculiar to this manner, if it has any
    heavy_beams: float = 0.2  # the share of pages whose beams run together
    thinnest_lines: float = 0.7  # relative to the usual weight
    head_size: tuple[float, float] = (1.0, 1.0)  # the range, relative to the usual one
    wobble: float = 0.0  # staff spaces by which the ends of stems, barlines and beams stray
    broken: bool = False  # lines are pieced together from single sorts
    lettered: bool = False  # the text is written by hand
    compact: float = 0.0  # the share of signs that take the proportions of `COMPACT`
    narrow_whole_notes: float = 0.0  # the share of pages on which they are half notes without stems
    heaviest_barlines: float = 1.8  # relative to the usual weight


# Early punches are squatter than today's. For each SMuFL code, the range of its width and that of its height.
COMPACT = {
    **dict.fromkeys(("E4E3", "E4E4"), ((0.8, 1.3), (0.55, 1.0))),  # whole and half rests
    **dict.fromkeys(("E4E5", "E4E6", "E4E7", "E4E8"), ((0.85, 1.35), (0.62, 1.0))),  # shorter rests
    "E262": ((0.85, 1.3), (0.55, 0.9)),  # sharp
    **dict.fromkeys(("E260", "E261"), ((0.85, 1.25), (0.7, 1.0))),  # flat, natural
    **dict.fromkeys(("E062", "E07C"), ((0.95, 1.35), (0.8, 1.1))),  # F clefs
    **dict.fromkeys(("E05C", "E07B"), ((0.6, 1.0), (0.9, 1.15))),  # C clefs
    **dict.fromkeys(("E08A", "E08B"), ((1.0, 1.5), (1.0, 1.4))),  # common and cut time
    "E566": ((0.6, 1.0), (0.6, 1.0)),  # trill
}


PLAIN = Manner("plain")  # the common fonts only
COMPUTER = Manner("computer", wear=(0.3, 0.9), clean=0.35, own_shapes=0.35, heavy_beams=0.03, thinnest_lines=0.35)
PLATE = Manner("plate", clean=0.03, own_shapes=0.3, heavy_beams=0.25, wobble=0.015, narrow_whole_notes=0.3)
EARLY_PLATE = Manner(
    "early",
    wear=(0.7, 1.2),
    clean=0.02,
    own_shapes=0.8,
    heavy_beams=0.25,
    wobble=0.03,
    compact=0.85,
    narrow_whole_notes=0.3,
)
MOVABLE_TYPE = Manner(
    "type", clean=0.03, own_shapes=0.6, head_size=(0.82, 1.05), broken=True, compact=0.3, heaviest_barlines=3.0
)
JAZZ_FONT = Manner("jazz", wear=(0.4, 1.0), clean=0.3, own_shapes=0.9, heavy_beams=0.05, lettered=True)
HAND = Manner(
    "hand",
    wear=(0.8, 1.3),
    own_shapes=0.85,
    head_size=(0.75, 1.05),
    wobble=0.09,
    lettered=True,
    narrow_whole_notes=0.5,
    heaviest_barlines=2.8,
)

_SHARES = {COMPUTER: 0.31, PLATE: 0.33, EARLY_PLATE: 0.16, MOVABLE_TYPE: 0.1, JAZZ_FONT: 0.04, HAND: 0.06}
_SHARES_WITH_CHORDS = {COMPUTER: 0.38, PLATE: 0.14, EARLY_PLATE: 0.02, MOVABLE_TYPE: 0.02, JAZZ_FONT: 0.22, HAND: 0.22}


def any_manner(rng: np.random.Generator, *, with_chords: bool = False) -> Manner:
    """Music with chord symbols is seldom old, and often lettered."""
    shares = _SHARES_WITH_CHORDS if with_chords else _SHARES
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]
