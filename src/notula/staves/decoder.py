"""The Transformer's decoder. At each step it points at the next symbol's cell, and then names that symbol.

Both answers are corrections to those of the CTC head, so the decoder reads as well as that from its first step.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from notula.staves.alphabet import TRAITS, UNSAID
from notula.staves.attention import Cache, DecoderLayer, rotations
from notula.staves.cells import CELL, CellOutputs, Fields
from notula.staves.ctc import NEVER

_KEY = 32
_NEAR = 6  # columns ahead that the pointer tells apart
_MOST_A_COLUMN = 4  # symbols, on average: the decoder stops there


class Decoder(nn.Module):
    """Cells are numbered in reading order. -1 stands before the first, and the number after the last is the end."""

    def __init__(self, names: int, width: int, heads: int, depth: int) -> None:
        super().__init__()
        self.size = width // heads
        self.start = nn.Parameter(torch.zeros(width))
        self.names = nn.Embedding(names, width)
        self.traits = nn.ModuleList(nn.Embedding(size, width) for size in TRAITS)
        self.look = nn.Linear(CELL, width)
        self.layers, self.norm = nn.ModuleList(DecoderLayer(width, heads) for _ in range(depth)), nn.LayerNorm(width)
        self.key, self.pointer = nn.Linear(CELL, _KEY), nn.Linear(width, _KEY + 3 * _NEAR + 1)
        self.hidden, self.fields = nn.Linear(width + CELL, width), Fields(width, names)
        with torch.no_grad():
            for layer in self.pointer, self.fields, self.names, self.traits:
                for weight in layer.parameters():
                    weight.mul_(0.2)

    def losses(self, seen: CellOutputs, cells: Tensor, labels: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each staff's loss in finding its symbols, which stand in these `cells`, and in naming them."""
        places = torch.arange(cells.shape[1] + 1, device=cells.device)
        before = F.pad(cells, (1, 0), value=-1)
        inputs = torch.cat([self.start.expand(len(cells), 1, -1), self._embed(seen, cells, labels)], 1)
        states = self._think(inputs, before, seen, self._caches(seen))
        wanted = F.pad(cells, (0, 1)).masked_fill(places >= lengths[:, None], seen.presence[0].numel())
        pointing = F.cross_entropy(self._point(states, before, seen, self._targets(seen)).mT, wanted, reduction="none")
        logits = self._name(states[:, :-1], cells, seen)
        naming = sum(
            F.cross_entropy(own.mT, labels[..., i], ignore_index=UNSAID, reduction="none")
            for i, own in enumerate(logits)
        )
        return (pointing * (places <= lengths[:, None])).sum(1), (naming * (places[:-1] < lengths[:, None])).sum(1)

    def read(self, seen: CellOutputs) -> list[list[list[int]]]:
        """For each staff, its symbols as the alphabet has them."""
        count, columns, height = seen.presence.shape
        caches, targets, end = self._caches(seen), self._targets(seen), columns * height
        inputs, cells = self.start.expand(count, 1, -1), seen.rows.new_full((count, 1), -1)
        steps, lengths = [], seen.rows.new_zeros(count)
        for _ in range(_MOST_A_COLUMN * columns):
            states = self._think(inputs, cells, seen, caches)
            cells = self._point(states, cells, seen, targets).argmax(2)
            inside = cells.clamp(max=end - 1)
            labels = torch.stack([logits.argmax(2) for logits in self._name(states, inside, seen)], 2)
            steps.append(torch.cat([seen.rows[inside % height][..., None], labels], 2))
            lengths += cells[:, 0] < end
            if (cells == end).all():
                break
            inputs = self._embed(seen, inside, labels)
        return [own[:length] for own, length in zip(torch.cat(steps, 1).tolist(), lengths.tolist(), strict=True)]

    def _caches(self, seen: CellOutputs) -> list[Cache]:
        turn = rotations(torch.arange(seen.columns.shape[1], device=seen.rows.device)[None], self.size)
        return [Cache(layer.across.keys_and_values(seen.columns, turn)) for layer in self.layers]  # type: ignore[union-attr,operator]

    def _embed(self, seen: CellOutputs, cells: Tensor, labels: Tensor) -> Tensor:
        labels = labels.masked_fill(labels == UNSAID, 0)
        said = sum(table(labels[..., i]) for i, table in enumerate([self.names, *self.traits]))
        return self.look(_at(seen.cells, cells)) + said

    def _think(self, x: Tensor, before: Tensor, seen: CellOutputs, caches: list[Cache]) -> Tensor:
        turn = rotations(before // len(seen.rows), self.size)
        for layer, cache in zip(self.layers, caches, strict=True):
            x = layer(x, turn, cache)
        return self.norm(x)

    def _targets(self, seen: CellOutputs) -> tuple[Tensor, Tensor]:
        """The cells' keys, and by the CTC head each cell's log probability of being the next, but for a constant."""
        presence = seen.presence.detach().flatten(1)
        blanks = -F.softplus(presence).cumsum(1)
        keys = F.pad(self.key(seen.cells.flatten(1, 2)), (0, 0, 0, 1))
        return keys, torch.cat([presence + blanks, blanks[:, -1:]], 1)

    def _point(self, states: Tensor, before: Tensor, seen: CellOutputs, targets: tuple[Tensor, Tensor]) -> Tensor:
        (keys, prior), (_, columns, height) = targets, seen.presence.shape
        query, near, end = self.pointer(states).split([_KEY, 3 * _NEAR, 1], 2)
        # How far ahead a cell is, and whether it is lower than the last one, level with it or higher.
        ahead = (torch.arange(columns, device=before.device) - before[..., None] // height).clamp(0, _NEAR - 1)
        side = (torch.arange(height, device=before.device) - before[..., None] % height).sign() + 1
        bias = F.one_hot(ahead, _NEAR).to(near) @ near.unflatten(2, (_NEAR, 3)) @ F.one_hot(side, 3).to(near).mT
        logits = (query @ keys.mT + torch.cat([bias.flatten(2), end], 2)).float() + prior[:, None]
        places = torch.arange(columns * height + 1, device=before.device)
        return logits.masked_fill(places <= before[..., None].clamp(max=len(places) - 2), 10 * NEVER)

    def _name(self, states: Tensor, cells: Tensor, seen: CellOutputs) -> list[Tensor]:
        changes = self.fields(self.hidden(torch.cat([states, _at(seen.cells, cells)], 2)).relu())
        return [_at(logits.detach(), cells) + change for logits, change in zip(seen.logits, changes, strict=True)]


def _at(values: Tensor, cells: Tensor) -> Tensor:
    height = values.shape[2]
    return values[torch.arange(len(cells), device=cells.device)[:, None], cells // height, cells % height]
