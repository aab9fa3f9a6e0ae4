"""Train the reader of chord symbols, on symbols drawn in many faces.

python -m notula.training.chord_model OUT.onnx [MINUTES]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from notula.reader.recognise.text.chord_names import ALPHABET, HEIGHT
from notula.training.chord_strips import random_strips
from notula.training.detector.network import conv
from notula.training.export import restore, write_onnx
from notula.training.loop import RunSettings, fit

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


def _batches(rng: np.random.Generator) -> Iterator[dict[str, np.ndarray]]:
    while True:
        strips, texts = random_strips(_BATCH, rng)
        letters = np.array([ALPHABET.index(letter) for text in texts for letter in text], np.int64)
        yield {"strips": strips[:, None], "letters": letters, "lengths": np.array([len(text) for text in texts])}


def _losses(model: ChordReader, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    logits = model.logits(batch["strips"].contiguous(memory_format=torch.channels_last))
    logs, frames = logits.float().log_softmax(2).transpose(0, 1), torch.full((_BATCH,), logits.shape[1])
    loss = F.ctc_loss(logs, batch["letters"], frames, batch["lengths"], reduction="sum", zero_infinity=True)
    return {"ctc": loss / _BATCH}


def train(path: Path, seconds: float) -> None:
    """Goes on from the model at `path`, if there is one."""
    model = ChordReader()
    before = restore(model, path) if path.exists() else {"steps": 0, "seconds": 0}
    settings = RunSettings(seconds / 60, _RATE, cooldown=0.8)
    for stage in fit(model, _batches, _losses, settings, outer=("first.0.", "output."), seed=before["steps"]):
        recipe = {"steps": before["steps"] + stage.steps, "seconds": before["seconds"] + round(stage.seconds)}
        card = {"task": "chord-symbols", "alphabet": ALPHABET, "recipe": recipe}
        write_onnx(stage.average, path, card, "strip", (HEIGHT, 64), ["chances"])
        print(f"step {recipe['steps']}: {stage.summary()}", file=sys.stderr)


if __name__ == "__main__":
    train(Path(sys.argv[1]), 60 * float(sys.argv[2]) if sys.argv[2:] else 480)
