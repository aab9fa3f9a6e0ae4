"""Train the reader of chord symbols, on symbols drawn in many faces.

python -m notula.training.chord_model OUT.onnx [MINUTES]
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from notula.reader.text.chord_names import ALPHABET, FRAME, HEIGHT
from notula.training.chord_strips import random_strips
from notula.training.export import restore, write_onnx
from notula.training.network import conv
from notula.training.optimiser import Optimiser, has_bfloat16

_WIDTH = 128
_BATCH = 32
_RATE = 3e-3


class ChordReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stages = [conv(1, 24, 3, 2), conv(24, 48, 3, 2), conv(48, 48), conv(48, 64)]
        self.first = nn.Sequential(*(layer for stage in stages for layer in (stage, nn.ReLU())), nn.MaxPool2d((2, 1)))
        self.columns = nn.Conv2d(64, _WIDTH, (HEIGHT // 8, 1))
        self.context = nn.ModuleList(
            nn.Sequential(nn.BatchNorm2d(_WIDTH), nn.ReLU(), nn.Conv2d(_WIDTH, _WIDTH, (1, 5), padding=(0, 2)))
            for _ in range(4)
        )
        self.output = nn.Sequential(nn.BatchNorm2d(_WIDTH), nn.ReLU(), nn.Conv2d(_WIDTH, len(ALPHABET), 1))

    def logits(self, strip: Tensor) -> Tensor:
        state = self.columns(self.first(strip))
        for block in self.context:
            state = state + block(state)
        return self.output(state)[:, :, 0].transpose(1, 2)

    def forward(self, strip: Tensor) -> Tensor:
        return self.logits(strip).softmax(2)


def train(path: Path, seconds: float) -> None:
    """Goes on from the model at `path`, if there is one. `seconds` is processor time."""
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    model = ChordReader()
    before = restore(model, path) if path.exists() else {"steps": 0, "seconds": 0}
    model = model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser, rng, start = (
        Optimiser(model, outer=("first.0.", "output.")),
        np.random.default_rng(0),
        time.process_time(),
    )
    step, mean = 0, 0.0
    while (left := 1 - (time.process_time() - start) / seconds) > 0:
        strips, texts = random_strips(_BATCH, rng)
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16("cpu")):
            logits = model.logits(torch.from_numpy(strips[:, None]).contiguous(memory_format=torch.channels_last))
        targets = torch.tensor([ALPHABET.index(letter) for text in texts for letter in text], dtype=torch.long)
        frames, lengths = torch.full((_BATCH,), strips.shape[2] // FRAME), torch.tensor([len(text) for text in texts])
        logs = logits.float().log_softmax(2).transpose(0, 1)
        loss = F.ctc_loss(logs, targets, frames, lengths, reduction="sum", zero_infinity=True)
        model.zero_grad()
        (loss / _BATCH).backward()
        step, mean = step + 1, 0.99 * mean + 0.01 * loss.item() / _BATCH
        optimiser.step(_RATE * min(step / 50, left / 0.8, 1))
        if step % 500 == 0:
            print(f"step {step}: loss {mean:.3f}", file=sys.stderr)
    card = {
        "task": "chord-symbols",
        "alphabet": ALPHABET,
        "recipe": {"steps": before["steps"] + step, "seconds": before["seconds"] + seconds},
    }
    write_onnx(model, path, card, "strip", (HEIGHT, 64), ["chances"])


if __name__ == "__main__":
    train(Path(sys.argv[1]), 60 * float(sys.argv[2]) if sys.argv[2:] else 480)
