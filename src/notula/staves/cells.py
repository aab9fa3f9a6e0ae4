"""The convolutional encoder that both networks share, and its guess for each cell of a staff."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from notula.staves.alphabet import LANES, ROWS, TRAITS, Alphabet
from notula.staves.ctc import NEVER
from notula.staves.strips import REACH, SPACE
from notula.training.detector.network import FINE, MIDDLE, Backbone

CELL = 96  # features


class CellOutputs(NamedTuple):
    """Tensors of cells have the shape (staves, columns, rows, ...)."""

    rows: Tensor  # the alphabet's rows that this strip has
    columns: Tensor  # features, in their context
    cells: Tensor
    presence: Tensor  # log odds against the blank
    logits: list[Tensor]  # for the name, and for each trait


class Fields(nn.Module):
    """From features to the logits of a symbol's name and traits."""

    def __init__(self, features: int, names: int) -> None:
        super().__init__()
        self.names, self.traits = nn.Linear(features, names), nn.Linear(features, sum(TRAITS))

    def forward(self, x: Tensor) -> list[Tensor]:
        return [self.names(x).float(), *self.traits(x).float().split(TRAITS, -1)]


class Cells(nn.Module):
    def __init__(self, alphabet: Alphabet, width: int) -> None:
        super().__init__()
        self.trunk = Backbone()
        self.trunk.register_load_state_dict_pre_hook(_backbone_only)
        self.fine = nn.Conv2d(FINE, CELL, (1, 4), (1, 2), (0, 1), bias=False)
        self.middle = nn.Conv2d(MIDDLE, 2 * CELL, 1, bias=False)
        self.norm = nn.BatchNorm2d(CELL)
        self.heights = nn.Parameter(0.1 * torch.randn(2, ROWS, CELL))
        self.pool, self.widen = nn.Linear(CELL, CELL), nn.Linear(CELL, width)
        self.lanes, self.narrow = nn.Linear(CELL, LANES * CELL), nn.Linear(width, CELL)
        self.mix, self.presence = nn.Linear(CELL, CELL), nn.Linear(CELL, 1)
        self.fields = Fields(CELL, len(alphabet.names))
        nn.init.constant_(self.presence.bias, -4.0)  # most cells are empty
        self.impossible: Tensor
        self.register_buffer("impossible", NEVER * ~torch.from_numpy(alphabet.possible()), persistent=False)

    def forward(self, image: Tensor, context: Callable[[Tensor], Tensor]) -> CellOutputs:
        """`context` lets the columns learn of each other."""
        fine, middle, _ = self.trunk.levels(image.contiguous(memory_format=torch.channels_last))
        halves = self.middle(middle).permute(0, 2, 3, 1).unflatten(3, (2, CELL)).transpose(2, 3).flatten(1, 2)
        cells = self.norm(self.fine(fine) + halves.permute(0, 3, 1, 2)).relu().permute(0, 3, 2, 1).flip(2).contiguous()
        reach = image.shape[2] // SPACE
        rows = torch.arange(-LANES, 2 * reach, device=image.device) + LANES
        rows[LANES:] += REACH - reach
        heights = self.heights[:, rows].to(cells.dtype)
        pooled = (self.pool(cells) + heights[0, LANES:]).max(2).values
        columns = context(self.widen(pooled))
        lanes = self.lanes(pooled).unflatten(2, (LANES, CELL)) + cells[:, :, reach, None]
        cells = torch.cat([lanes, cells], 2) + self.narrow(columns)[:, :, None] + heights[1]
        cells = self.mix(cells.relu()).relu()
        names, *traits = self.fields(cells)
        return CellOutputs(
            rows, columns, cells, self.presence(cells)[..., 0].float(), [names + self.impossible[rows], *traits]
        )


def _backbone_only(trunk: nn.Module, weights: dict[str, Tensor], prefix: str, *_: object) -> None:
    """The page detector, and the first release's staff models, have layers on top that are of no use here."""
    for name in weights.keys() - trunk.state_dict(prefix=prefix).keys():
        if name.startswith(prefix):
            del weights[name]
