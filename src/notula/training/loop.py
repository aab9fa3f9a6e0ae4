"""Train the detector for a set time, saving as it goes."""

import ctypes
import json
import os
import platform
import time
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import safetensors.torch
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from notula.files import replacing
from notula.training.export import export, restore
from notula.training.losses import losses
from notula.training.network import Detector
from notula.training.samples import Sample, Sampler
from notula.training.sheet import Sheet

WARM_UP_STEPS = 150
SAVE_SECONDS = 120


@dataclass
class Settings:
    minutes: float = 120.0
    rate: float = 3e-3
    cooldown: float = 0.6  # the last share of the time, over which the rate falls to nothing
    batch: int = 12
    device: str = "cpu"


class _Stream(IterableDataset[Sample]):
    def __init__(self, sheets: list[Sheet], size: int, seed: int) -> None:
        self.sampler, self.size, self.seed = Sampler(sheets), size, seed

    def __iter__(self) -> Iterator[Sample]:
        cv2.setNumThreads(0)
        worker = get_worker_info()
        return self.sampler.batches(self.size, np.random.default_rng([self.seed, worker.id if worker else 0]))


class _Optimiser:
    """Muon for the inner weight matrices, which learns in fewer steps than AdamW; AdamW for the rest."""

    def __init__(self, model: Detector) -> None:
        outer = ("fine.0.", "dense.", "output.", "place.")
        named = dict(model.named_parameters())
        inner = [name for name, p in named.items() if p.ndim > 1 and not name.startswith(outer)]
        self.inner = [named.pop(name) for name in inner]
        self.matrices = [_as_matrix(p.detach()) for p in self.inner]  # views: Muon takes only matrices
        self.optimisers = (
            torch.optim.Muon(self.matrices, weight_decay=0.03, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True),
        )

    def step(self, rate: float) -> None:
        for weight, matrix in zip(self.inner, self.matrices, strict=True):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()


def _as_matrix(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.movedim(1, -1).view(len(tensor), -1)


def train(run: Path, settings: Settings, start: Path | None, report: Callable[[str], None]) -> Path:
    """Train on `run/sheets`, going on from the run's checkpoint, or else from the model `start`."""
    _keep_freed_memory()
    checkpoint, result = run / "checkpoint.safetensors", run / "printed.onnx"
    model = Detector()
    recipe = _resume(model, checkpoint) if checkpoint.exists() else restore(model, start) if start else {}
    model = model.to(settings.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average, optimiser = deepcopy(model), _Optimiser(model)
    sheets = [Sheet.load(path) for path in sorted((run / "sheets").glob("*.npz"))]
    tally = Counter({key: recipe.get(key, 0) for key in ("steps", "windows", "seconds")})
    workers = 1 if settings.device == "cpu" else max(1, (os.cpu_count() or 1) - 1)
    stream = _Stream(sheets, settings.batch, tally["steps"])
    loader = DataLoader(stream, batch_size=None, num_workers=workers, prefetch_factor=4)

    began = saved = time.monotonic()
    history = []
    for step, batch in enumerate(loader, 1):
        batch = {key: tensor.to(settings.device) for key, tensor in batch.items()}
        with torch.autocast(settings.device, torch.bfloat16, enabled=_has_bfloat16(settings.device)):
            parts = losses(model, *model.features(batch["image"].contiguous(memory_format=torch.channels_last)), batch)
        values = torch.stack(list(parts.values()))
        model.zero_grad()
        values.sum().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0, foreach=True)
        now = time.monotonic()
        left = max(0.0, 1 - (now - began) / (60 * settings.minutes))
        optimiser.step(settings.rate * min(1, step / WARM_UP_STEPS, left / max(settings.cooldown, 1e-6)))
        if step % 8 == 1:
            _follow(average, model, max(0.02, 40 / (step + 39)))
        history.append(values.detach())
        if not left or now - saved > SAVE_SECONDS:
            tally.update(steps=len(history), windows=len(history) * settings.batch, seconds=round(now - saved))
            recipe |= {**tally, "sheets": len(sheets), "rate": settings.rate}
            with replacing(checkpoint) as file:
                weights = {name: t.contiguous() for name, t in model.state_dict().items()}
                file.write(safetensors.torch.save(weights, {"recipe": json.dumps(recipe)}))
            export(average, result, recipe)
            means = dict(zip(parts, torch.stack(history).mean(0).tolist(), strict=True))
            largest = ", ".join(f"{name} {loss:.3f}" for name, loss in Counter(means).most_common(9))
            report(f"step {tally['steps']}: loss {sum(means.values()):.3f} ({largest})")
            history, saved = [], now
        if not left:
            break
    return result


def _resume(model: Detector, checkpoint: Path) -> dict[str, Any]:
    model.load_state_dict(safetensors.torch.load_file(checkpoint))
    with safetensors.safe_open(checkpoint, "pt") as file:
        return dict(json.loads(file.metadata()["recipe"]))


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the system at once; faulting them in again takes a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 25)


def _has_bfloat16(device: str) -> bool:
    """Without the processor's help, bfloat16 is far slower than float32."""
    return torch.cuda.is_bf16_supported() if device == "cuda" else bool(torch.cpu._is_avx512_bf16_supported())


def _follow(average: Detector, model: Detector, share: float) -> None:
    """The exported weights are a running average, which is steadier than the latest step."""
    for mean, latest in zip(average.state_dict().values(), model.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(latest, share)
