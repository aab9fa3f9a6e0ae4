"""The detector: one convolutional pass finds symbols, then a small network describes each of them.

Describing only the places where something was found keeps the many attributes almost free.
"""

from collections.abc import Hashable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from notula.notation.vocabulary import PRINTED, STACKED, Vocabulary, places_in
from notula.training.winograd import WinogradConv

FINE, MIDDLE, COARSE = 48, 96, 160  # channels at strides 4, 8 and 16
HIDDEN = 384
PEAK = -2.0  # a heat-map logit below this is never looked at
_STACKED_PEAK = -0.4  # enough to be looked at even right above or below a higher one
_NEW_LABEL_ODDS = 4.0  # log odds against a label that has not been trained yet
_PLACES = 16  # the fine cells in a coarse one
OUTER_LAYERS = ("fine.0.", "dense.", "output.", "place.")  # those that meet pixels or labels

Features = tuple[Tensor, Tensor, Tensor]


def conv(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * ((size - stride + 1) // 2)
    if (size, stride) == (3, 1):
        layer: nn.Conv2d = WinogradConv(inputs, outputs, dilation)
    else:
        layer = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.first, self.second = conv(channels, channels, dilation=dilation), conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + x).relu_()


class Merge(nn.Module):
    """Bring coarser features up to a finer map."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow, self.mix = conv(coarse, fine, 1), conv(fine, fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(F.interpolate(self.narrow(coarse), scale_factor=2.0) + fine).relu_()


class Backbone(nn.Module):
    """The convolutions. They are the same for every vocabulary, and other networks start from them too."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(1, FINE, 8, 4), nn.ReLU(True), Block(FINE))
        self.middle = nn.Sequential(conv(FINE, MIDDLE, 3, 2), nn.ReLU(True), Block(MIDDLE))
        self.coarse = nn.Sequential(
            conv(MIDDLE, COARSE, 3, 2), nn.ReLU(True), Block(COARSE), Block(COARSE, 2), Block(COARSE)
        )
        self.to_middle, self.to_fine = Merge(COARSE, MIDDLE), Merge(MIDDLE, FINE)

    def levels(self, image: Tensor) -> Features:
        """Feature maps at strides 4, 8 and 16."""
        fine = self.fine(image)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.to_middle(coarse, middle)
        return self.to_fine(middle, fine), middle, coarse


class DetectorNetwork(Backbone):
    def __init__(self, vocabulary: Vocabulary = PRINTED) -> None:
        super().__init__()
        self.vocabulary, self.groups = vocabulary, len(vocabulary.groups)
        self.label_sizes = [len(labels) for labels in vocabulary.attributes.values()]
        self.dense = nn.Conv2d(FINE, self.groups + len(vocabulary.maps) + 1, 1)
        self.gathered = nn.Linear(5 * FINE + MIDDLE + COARSE, HIDDEN)
        self.place = nn.Embedding(self.groups * _PLACES, HIDDEN)
        self.hidden = nn.Sequential(
            nn.LayerNorm(HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN)
        )
        self.norm = nn.LayerNorm(HIDDEN)
        self.output = nn.Linear(HIDDEN, sum(self.label_sizes) + 2 + 2 * len(vocabulary.vectors))
        with torch.no_grad():
            self.place.weight *= 0.2
            self.output.weight *= 0.1
            if self.dense.bias is not None:
                self.dense.bias[:-1] = -4.0  # most of a page is empty

    def row_names(self) -> dict[str, list[Hashable]]:
        """For each layer whose size depends on the vocabulary, what its rows stand for."""
        words = self.vocabulary
        offsets = [("offset", name, axis) for name in ("within the cell", *words.vectors) for axis in "xy"]
        return {
            "dense": [*(("heat", group) for group in words.groups), *(("map", name) for name in words.maps), "size"],
            "place": [(group, cell) for group in words.groups for cell in range(_PLACES)],
            "output": [*words.labels, *offsets],
        }

    def inherit(self, other: "DetectorNetwork") -> None:
        """Take all that a detector with another vocabulary has learnt, and answer as it did until trained."""
        state, own_rows, other_rows = self.state_dict(), self.row_names(), other.row_names()
        for name, weights in other.state_dict().items():
            if (layer := name.split(".")[0]) in own_rows:
                sources = torch.tensor(places_in(other_rows[layer], own_rows[layer]))
                state[name][sources >= 0] = weights[sources[sources >= 0]]
            else:
                state[name].copy_(weights)
        self._doubt_new_labels(other.vocabulary)

    @torch.no_grad()
    def _doubt_new_labels(self, known: Vocabulary) -> None:
        """A random row could outbid the learnt ones, so a new label starts below their mean.

        Of a new attribute, the first label starts as the likely one.
        """
        weights, biases = (rows[: sum(self.label_sizes)].split(self.label_sizes) for rows in self.output.parameters())
        for (name, labels), weight, bias in zip(self.vocabulary.attributes.items(), weights, biases, strict=True):
            new = torch.tensor([label not in known.attributes.get(name, labels[:1]) for label in labels])
            weight[new], bias[new] = weight[~new].mean(0), bias[~new].mean() - _NEW_LABEL_ODDS

    def features(self, image: Tensor) -> tuple[Features, Tensor]:
        """Feature maps, and the logits of the heat maps and dense maps followed by the log staff size."""
        levels = self.levels(image)
        return levels, self.dense(levels[0])

    def describe(self, features: Features, cells: Tensor) -> Tensor:
        """For rows of (image, group, y, x): label logits, the exact place in the cell, and the vectors."""
        image, group, y, x = cells.unbind(1)

        def at(level: int, rows: Tensor, columns: Tensor) -> Tensor:
            _, channels, height, width = features[level].shape
            table = features[level].permute(0, 2, 3, 1).reshape(-1, channels)
            places = (image[:, None] * height + rows.clamp(0, height - 1)) * width + columns.clamp(0, width - 1)
            return table.index_select(0, places.flatten()).reshape(-1, places.shape[1] * channels)

        cross = at(0, torch.stack([y, y - 1, y + 1, y, y], 1), torch.stack([x, x, x, x - 1, x + 1], 1))
        wider = [at(level, y[:, None] // 2**level, x[:, None] // 2**level) for level in (1, 2)]
        # Coarse features mean something only with the symbol's place inside their cell.
        state = self.gathered(torch.cat([cross, *wider], 1)) + self.place(group * _PLACES + y % 4 * 4 + x % 4)
        return self.output(self.norm(state + self.hidden(state)).relu())

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        features, dense = self.features(image)
        heat = dense[:, : self.groups]
        peaks = find_peaks(heat)
        if any(stacked := [group in STACKED for group in self.vocabulary.groups]):
            in_row = (heat >= F.max_pool2d(heat, (1, 5), 1, (0, 2))) & (heat > _STACKED_PEAK)
            peaks = peaks | (in_row & torch.tensor(stacked)[:, None, None])
        cells = peaks.nonzero()
        return cells, heat.masked_select(peaks), self.describe(features, cells), dense[:, self.groups :]


def find_peaks(heat: Tensor) -> Tensor:
    return (heat >= F.max_pool2d(heat, 3, 1, 1)) & (heat > PEAK)
