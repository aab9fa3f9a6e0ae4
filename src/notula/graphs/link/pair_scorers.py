"""The two scorers of Garrido Muñoz's thesis, which judge a pair from its own two classes and boxes alone.

Boxes are in shares of the page. Whether two symbols touch is then a matter of a thousandth, wherever they lie,
and a network that is given `absolute` positions must learn that anew for each part of the page. With `relative`
ones, moving both symbols cannot change the score, and it learns from every pair at once.
"""

import math
from typing import Literal

import torch
from torch import Tensor, nn

from notula.graphs.link.network import perceptron

Features = Literal["both", "class", "box"]
Positions = Literal["relative", "absolute"]

_CLASS_WIDTH = 16
_KERNEL_WIDTHS = (512, 1024, 512, 256)
_ABSOLUTE_ZOOM = 20  # brings shares of the page into a range that a first layer tells apart
_FINEST = 1 / 250  # of the page, about half a staff space: lengths are taken as they are below it, as logarithms above

_SLOWEST_WAVE, _FASTEST_WAVE = 2, 600  # radians across the page: from a third of a turn to a turn a staff space
_WAVE_PACE = 5  # how much faster the waves learn than the layers
_RARITY = 6  # the log odds against an edge among all pairs


def _squashed(lengths: Tensor) -> Tensor:
    return lengths.sign() * (lengths.abs() / _FINEST + 1).log()


def _sizes(boxes: Tensor) -> Tensor:
    return boxes[..., 2:] - boxes[..., :2]


class PairScorer(nn.Module):
    """What both scorers share. `forward` gives the logits from each of `sources` to every symbol."""

    outer: tuple[str, ...]  # the weights that Adam trains: all but the first layers'

    def __init__(self, classes: int, features: Features, positions: Positions) -> None:
        super().__init__()
        self.kind = nn.Embedding(classes, _CLASS_WIDTH)
        self.sees_class, self.sees_box = float(features != "box"), float(features != "class")
        self.relative = positions == "relative"

    def absolute(self, kinds: Tensor, boxes: Tensor) -> Tensor:
        return torch.cat([self.kind(kinds) * self.sees_class, (boxes - 0.5) * _ABSOLUTE_ZOOM * self.sees_box], -1)

    def score(self, kinds: Tensor, boxes: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
        """The logits of a training batch."""
        raise NotImplementedError


class MlpScorer(PairScorer):
    """One network over both symbols."""

    outer = ("kind.", "joint.2.", "joint.4.")

    def __init__(self, classes: int, features: Features, positions: Positions) -> None:
        super().__init__(classes, features, positions)
        self.joint = perceptron(2 * _CLASS_WIDTH + (12 if self.relative else 8), 64, 512, 1)

    def score(self, kinds: Tensor, boxes: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
        """From each source to the target in the same place."""
        if not self.relative:
            symbols = self.absolute(kinds, boxes)
            return self.joint(torch.cat([symbols[sources], symbols[targets]], -1))[..., 0]
        classes, own, other = self.kind(kinds) * self.sees_class, boxes[sources], boxes[targets]
        opposite = torch.cat([own[..., 2:], own[..., :2]], -1)
        lengths = torch.cat([_sizes(own), _sizes(other), other - own, other - opposite], -1) * self.sees_box
        return self.joint(torch.cat([classes[sources], classes[targets], _squashed(lengths)], -1))[..., 0]

    def forward(self, kinds: Tensor, boxes: Tensor, sources: Tensor) -> Tensor:
        everyone = torch.arange(kinds.shape[0], device=kinds.device)
        return self.score(kinds, boxes, *torch.broadcast_tensors(sources[:, None], everyone[None]))


class KernelScorer(PairScorer):
    """One network for sources and one for targets. A pair's score is the dot product of what they give.

    With relative positions, each two outputs are turned by an angle that grows along the page, as in a rotary
    embedding. The product then depends only on the difference of two angles, so on the way between the symbols.
    """

    outer = ("kind.", "waves", "anchors", *(f"{side}.{layer}." for side in ("source", "target") for layer in (2, 4, 6)))

    def __init__(self, classes: int, features: Features, positions: Positions) -> None:
        super().__init__(classes, features, positions)
        inputs, count = _CLASS_WIDTH + (2 if self.relative else 4), _KERNEL_WIDTHS[-1] // 2
        self.source, self.target = perceptron(inputs, *_KERNEL_WIDTHS), perceptron(inputs, *_KERNEL_WIDTHS)
        if self.relative:
            logarithms = torch.empty(count, 2).uniform_(math.log(_SLOWEST_WAVE), math.log(_FASTEST_WAVE))
            self.waves = nn.Parameter(logarithms / _WAVE_PACE)  # how fast each angle grows, across and down
            self.anchors = nn.Parameter(torch.zeros(2, count, 2))  # where in a source's and a target's box it is taken
            self.slants: Tensor
            self.register_buffer("slants", torch.tensor([[1.0, 1.0], [1.0, -1.0]]).repeat(count // 2, 1))

    def _embed(self, side: int, kinds: Tensor, boxes: Tensor) -> Tensor:
        network = (self.source, self.target)[side]
        if not self.relative:
            return network(self.absolute(kinds, boxes))
        boxes = boxes * self.sees_box
        centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, _sizes(boxes)
        waves = (self.waves * _WAVE_PACE).exp() * self.slants
        angles = centres @ waves.T + sizes @ (waves * self.anchors[side] * _WAVE_PACE).T
        centred_sizes = 2 * (_squashed(sizes) - 1.3)  # about 0 for a notehead
        x, y = network(torch.cat([self.kind(kinds) * self.sees_class, centred_sizes], 1)).chunk(2, 1)
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([x * cos - y * sin, x * sin + y * cos], 1)

    def score(self, kinds: Tensor, boxes: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
        """From each source to each target."""
        products = self._embed(0, kinds[sources], boxes[sources]) @ self._embed(1, kinds[targets], boxes[targets]).T
        return products - _RARITY * self.relative

    def forward(self, kinds: Tensor, boxes: Tensor, sources: Tensor) -> Tensor:
        return self.score(kinds, boxes, sources, torch.arange(kinds.shape[0], device=kinds.device))
