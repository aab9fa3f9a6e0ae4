"""The two networks: a CRNN trained by CTC, and a Transformer with CTC as an auxiliary loss."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from notula.errors import UsageError
from notula.staves import ctc
from notula.staves.alphabet import LANES, UNSAID, Alphabet
from notula.staves.attention import Encoder
from notula.staves.cells import CellOutputs, Cells
from notula.staves.decoder import Decoder
from notula.staves.encodings import Encoding

_PAPER = ((256, 4, 4, 4), (512, 8, 2, 2), (512, 8, 4, 4), (512, 8, 6, 6), (1024, 16, 4, 4))
PRESETS = {
    f"{w}_{h}h_{e}e_{d}d": {"kind": "transformer", "width": w, "heads": h, "encoders": e, "decoders": d}
    for w, h, e, d in _PAPER
}
# First and last layers, and tables: the optimiser treats them apart.
OUTER = (
    *("cells.trunk.fine.0.", "cells.heights", "cells.presence.", "cells.fields."),
    *("decoder.names.", "decoder.traits.", "decoder.pointer.", "decoder.fields."),
)
_DECODER_WEIGHT = 0.5


@dataclass(frozen=True)
class Shape:
    kind: str = "transformer"  # or "crnn"
    width: int = 128
    heads: int = 4
    encoders: int = 2  # for a CRNN, LSTM layers
    decoders: int = 2

    def __post_init__(self) -> None:
        if not (16 <= self.width <= 2048 and all(0 < n <= 32 for n in (self.heads, self.encoders, self.decoders))):
            raise UsageError("a network has a width of 16 to 2048, and at most 32 heads and layers")
        if self.kind == "transformer" and self.width % (2 * self.heads):
            raise UsageError(f"the width, {self.width}, must be a multiple of twice the {self.heads} heads")


class _Recurrent(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width // 2, depth, batch_first=True, bidirectional=True)
        self.out = nn.Linear(width // 2 * 2, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.out(self.lstm(x)[0])


class StaffNetwork(nn.Module):
    def __init__(self, shape: Shape, alphabet: Alphabet) -> None:
        super().__init__()
        self.shape, self.alphabet = shape, alphabet
        self.cells = Cells(alphabet, shape.width)
        self.context: nn.Module
        self.decoder: Decoder | None = None
        if shape.kind == "crnn":
            self.context = _Recurrent(shape.width, shape.encoders)
        else:
            self.context = Encoder(shape.width, shape.heads, shape.encoders)
            self.decoder = Decoder(len(alphabet.names), shape.width, shape.heads, shape.decoders)

    def inherit(self, other: "StaffNetwork") -> None:
        """Take every weight that fits. The other's names come first in this one's alphabet, or are of no use."""
        same_names = self.alphabet.names[: len(other.alphabet.names)] == other.alphabet.names
        state = self.state_dict()
        for name, weights in other.state_dict().items():
            if name in state and ".names." not in name and state[name].shape == weights.shape:
                state[name].copy_(weights)
            elif name in state and ".names." in name and same_names and state[name].shape[1:] == weights.shape[1:]:
                state[name][: len(weights)] = weights
                state[name][len(weights) :] = weights.mean(0)  # so that a new name outbids none at first

    def losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """For each symbol, on average. The batch has images, labels as the alphabet gives them, and their lengths."""
        seen, lengths, labels = self.cells(batch["image"], self.context), batch["lengths"], batch["labels"][..., 1:]
        rows = batch["labels"][..., 0]
        rows = torch.where(rows < LANES, rows, rows - seen.rows[LANES] + LANES)
        sums = ctc.forward_sums(_odds(seen, rows, labels), rows)
        likelihood = ctc.likelihood(sums, lengths, seen.presence)
        weights = (likelihood > ctc.NEVER) / lengths.sum()  # squeezing may have left a label no room
        parts = {"ctc": -(likelihood * weights).sum()}
        if self.decoder:
            cells = ctc.align(sums.detach(), rows, lengths) * len(seen.rows) + rows
            for name, loss in zip(
                ("pointing", "naming"), self.decoder.losses(seen, cells, labels, lengths), strict=True
            ):
                parts[name] = _DECODER_WEIGHT * (loss * weights).sum()
        return parts

    @torch.inference_mode()
    def read(self, images: Tensor, encoding: Encoding | None = None) -> list[str]:
        seen = self.cells(images, self.context)
        if self.decoder:
            return [self.alphabet.decode(rows, encoding) for rows in self.decoder.read(seen)]
        rows = seen.rows.expand_as(seen.presence)
        best = torch.stack([rows, *(logits.argmax(3) for logits in seen.logits)], 3)
        kept = ctc.best_cells(seen.presence)
        return [self.alphabet.decode(own[mask].tolist(), encoding) for own, mask in zip(best, kept, strict=True)]


def _odds(seen: CellOutputs, rows: Tensor, labels: Tensor) -> Tensor:
    """For each symbol of the labels and each column, its log odds against the blank in its own row."""
    staves = torch.arange(len(rows), device=rows.device)[:, None]
    odds = seen.presence[staves, :, rows]
    for i, logits in enumerate(seen.logits):
        said = (labels[..., i] != UNSAID)[..., None]
        odds = odds + said * logits.log_softmax(3)[staves, :, rows, labels[..., i]]
    return odds
