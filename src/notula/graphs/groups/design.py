"""What a model is: the choices that training makes once and that its card records."""

from dataclasses import dataclass
from typing import Literal

from notula.graphs.groups.graph import Order

TASK = "note-groups"

Size = Literal["compact", "paper"]
Augmentation = Literal["handwriting", "paper", "none"]
_WIDEST = 4  # times the height


@dataclass(frozen=True)
class Design:
    size: Size = "compact"
    attention: bool = True
    order: Order = "stems"
    edges: bool = True

    def shape(self, aspect: float) -> tuple[int, int]:
        """The height and width at which the network sees an image with this ratio of width to height."""
        if self.size == "paper":
            return (128, 128) if self.attention else (64, 64)
        # Wide groups are mostly paper and lone chords are slivers, so both are drawn towards a square.
        return 64, 16 * min(max(round(4 * aspect**0.8), 2), 4 * _WIDEST)


@dataclass(frozen=True)
class TrainingOptions:
    """How a network is taught, as against what it is."""

    augmentation: Augmentation = "handwriting"
    penalty: float = 0.0  # the weight of the doubly stochastic term
    fraction: float = 1.0
    seed: int = 0
    supplement: bool = True  # also learn from single notes and from made-up groups
