"""CTC over a staff's cells, read column by column and from the bottom up.

Over plain columns CTC has no room for chords. Here each note has its step's row, so a symbol can stand in
only one cell of a column, and the usual sum over alignments shrinks to one over columns.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

NEVER = -1e4  # a log probability; infinity would spoil the gradients


def forward_sums(odds: Tensor, rows: Tensor) -> Tensor:
    """For each symbol and column: the log odds, against all blanks, of the label up to that symbol ending there.

    `odds` is (staves, symbols, columns), for each symbol in its own row.
    """
    higher = (rows[:, 1:] > rows[:, :-1])[..., None]
    first, *others = odds.unbind(1)
    sums = [first]
    for own, may_share in zip(others, higher.unbind(1), strict=True):
        before = sums[-1].logcumsumexp(1)
        sums.append(own + torch.where(may_share, before, F.pad(before[:, :-1], (1, 0), value=NEVER)))
    return torch.stack(sums, 1)


def likelihood(sums: Tensor, lengths: Tensor, presence: Tensor) -> Tensor:
    """Each label's log probability. `presence` has every cell's log odds against the blank."""
    last = sums[torch.arange(len(sums)), lengths - 1]
    return last.logsumexp(1) - F.softplus(presence).sum((1, 2))


def align(sums: Tensor, rows: Tensor, lengths: Tensor) -> Tensor:
    """Each symbol's likeliest column, given those of the symbols after it."""
    places = torch.arange(sums.shape[2], device=sums.device)
    limit = torch.full_like(lengths, len(places))
    found = []
    for i in reversed(range(sums.shape[1])):
        found.append(sums[:, i].masked_fill(places > limit[:, None], -torch.inf).argmax(1))
        limit = torch.where(i < lengths, found[-1] - (rows[:, i] <= rows[:, i - 1]).long(), limit)
    return torch.stack(found[::-1], 1)


def best_cells(presence: Tensor) -> Tensor:
    """Which cells hold a symbol. One that lies between two columns shares its probability between them."""
    chance = presence.sigmoid()
    padded = F.pad(chance, (0, 0, 1, 1))
    left, right = padded[:, :-2], padded[:, 2:]
    return (chance > 0.75) | ((chance >= left) & (chance > right) & (chance + left.maximum(right) > 0.5))
