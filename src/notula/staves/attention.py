"""Transformer layers. Positions are columns of the staff and enter as rotations, so any width will do."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Pair = tuple[Tensor, Tensor]


def rotations(columns: Tensor, size: int) -> Pair:
    """Cosines and sines for heads of this size, at places of shape (staves, count)."""
    rates = torch.logspace(0, -2.7, size // 2, device=columns.device)
    angles = columns[:, None, :, None] * rates
    return angles.cos(), angles.sin()


def _rotate(x: Tensor, turn: Pair) -> Tensor:
    (a, b), (cos, sin) = x.chunk(2, -1), turn
    return torch.cat([a * cos - b * sin, a * sin + b * cos], -1).to(x.dtype)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.pair, self.out = nn.Linear(width, width), nn.Linear(width, 2 * width), nn.Linear(width, width)

    def _split(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def keys_and_values(self, x: Tensor, turn: Pair) -> Pair:
        keys, values = map(self._split, self.pair(x).chunk(2, -1))
        return _rotate(keys, turn), values

    def forward(self, x: Tensor, turn: Pair, known: Pair, *, causal: bool = False) -> Tensor:
        mixed = F.scaled_dot_product_attention(_rotate(self._split(self.query(x)), turn), *known, is_causal=causal)
        return self.out(mixed.transpose(1, 2).flatten(2))


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(width), Attention(width, heads)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor, turn: Pair) -> Tensor:
        normed = self.norm(x)
        x = x + self.attention(normed, turn, self.attention.keys_and_values(normed, turn))
        return x + self.think(x)


@dataclass
class Cache:
    """A decoder layer's keys and values."""

    staff: Pair
    past: Pair | None = None


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.own = EncoderLayer(width, heads)
        self.norm, self.across = nn.LayerNorm(width), Attention(width, heads)

    def forward(self, x: Tensor, turn: Pair, cache: Cache) -> Tensor:
        """`x` is a whole label, or else the one symbol that follows those in the cache."""
        normed = self.own.norm(x)
        keys, values = self.own.attention.keys_and_values(normed, turn)
        if cache.past:
            keys, values = torch.cat([cache.past[0], keys], 2), torch.cat([cache.past[1], values], 2)
        x = x + self.own.attention(normed, turn, (keys, values), causal=cache.past is None)
        cache.past = keys, values
        x = x + self.across(self.norm(x), turn, cache.staff)
        return x + self.own.think(x)


class Encoder(nn.Module):
    def __init__(self, width: int, heads: int, depth: int) -> None:
        super().__init__()
        self.size = width // heads
        self.layers, self.norm = nn.ModuleList(EncoderLayer(width, heads) for _ in range(depth)), nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        turn = rotations(torch.arange(x.shape[1], device=x.device)[None], self.size)
        for layer in self.layers:
            x = layer(x, turn)
        return self.norm(x)
