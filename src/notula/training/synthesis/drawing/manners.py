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


PLAIN = Manner("plain")  # the common fonts only
COMPUTER = Manner("computer", wear=(0.3, 0.9), clean=0.35, own_shapes=0.35, heavy_beams=0.03, thinnest_lines=0.35)
PLATE = Manner("plate", clean=0.03, own_shapes=0.3, heavy_beams=0.25, wobble=0.015)
MOVABLE_TYPE = Manner("type", clean=0.03, own_shapes=0.6, head_size=(0.82, 1.05), broken=True)
JAZZ_FONT = Manner("jazz", wear=(0.4, 1.0), clean=0.3, own_shapes=0.9, heavy_beams=0.05, lettered=True)
HAND = Manner("hand", wear=(0.8, 1.3), own_shapes=0.85, head_size=(0.75, 1.05), wobble=0.09, lettered=True)

_SHARES = {COMPUTER: 0.36, PLATE: 0.38, MOVABLE_TYPE: 0.09, JAZZ_FONT: 0.09, HAND: 0.08}


def any_manner(rng: np.random.Generator) -> Manner:
    return list(_SHARES)[rng.choice(len(_SHARES), p=list(_SHARES.values()))]
