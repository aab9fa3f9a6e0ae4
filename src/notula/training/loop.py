"""Train the detector for a set time, saving as it goes."""

import ctypes
import json
import multiprocessing
import os
import platform
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import safetensors.torch
import torch
from torch.optim.swa_utils import update_bn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from notula.files import replacing
from notula.training.export import export, restore
from notula.training.losses import losses
from notula.training.network import Detector
from notula.training.optimiser import Optimiser, has_bfloat16
from notula.training.quantise import quantise
from notula.training.samples import Sample, Sampler
from notula.training.sheet import Sheet

WARM_UP_STEPS = 60
MOST_LANES = 4  # more would step on weights too stale to learn well
SAVE_SECONDS = 120


@dataclass
class Settings:
    minutes: float = 120.0
    rate: float = 3e-3
    cooldown: float = 0.6  # the last share of the time, over which the rate falls to nothing
    batch: int = 12
    device: str = "cpu"


class _Stream(IterableDataset[Sample]):
    def __init__(self, sampler: Sampler, size: int, seed: int) -> None:
        self.sampler, self.size, self.seed = sampler, size, seed

    def __iter__(self) -> Iterator[Sample]:
        cv2.setNumThreads(0)
        worker = get_worker_info()
        return self.sampler.batches(self.size, np.random.default_rng([self.seed, worker.id if worker else 0]))


def train(run: Path, settings: Settings, start: Path | None, report: Callable[[str], None]) -> Path:
    """Train on `run/sheets`, going on from the run's checkpoint, or else from the model `start`."""
    _keep_freed_memory()
    torch.set_num_threads(1)
    checkpoint, result = run / "checkpoint.safetensors", run / "printed.onnx"
    model = Detector()
    recipe = _resume(model, checkpoint) if checkpoint.exists() else restore(model, start) if start else {}
    model = model.to(settings.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average = deepcopy(model)
    tally = Counter({key: recipe.get(key, 0) for key in ("steps", "windows", "seconds")})
    sheets = map(Sheet.load, sorted((run / "sheets").glob("*.npz")))
    sampler = Sampler(sheets, np.random.default_rng(tally["steps"]))
    saved = time.monotonic()
    deadline = saved + 60 * settings.minutes
    lanes = _start_lanes(model, sampler, settings, deadline, tally["steps"])
    counted, history = 0, []
    for step, parts in enumerate(_steps(model, sampler, settings, deadline, tally["steps"]), 1):
        history.append(parts)
        if step % 4 == 1:
            _follow(average, model, max(0.02, 20 / (step + 19)))
        if (now := time.monotonic()) - saved > SAVE_SECONDS or now >= deadline:
            steps = step + lanes.value - counted
            tally.update(steps=steps, windows=steps * settings.batch, seconds=round(now - saved))
            recipe |= {**tally, "sheets": len(sampler.sheets), "rate": settings.rate}
            with replacing(checkpoint) as file:
                weights = {name: t.contiguous() for name, t in model.state_dict().items()}
                file.write(safetensors.torch.save(weights, {"recipe": json.dumps(recipe)}))
            _settle(average, sampler, settings, 60 if now >= deadline else 8)
            export(average, result, recipe)
            means = Counter({name: float(sum(row[name] for row in history)) / len(history) for name in parts})
            largest = ", ".join(f"{name} {loss:.3f}" for name, loss in means.most_common(9))
            report(f"step {tally['steps']}: loss {means.total():.3f} ({largest})")
            counted, history, saved = counted + steps, [], now
    quantise(result, run / "printed-int8.onnx", sampler)
    return run / "printed-int8.onnx"


def _start_lanes(model: Detector, sampler: Sampler, settings: Settings, deadline: float, seed: int) -> Any:
    """Train on the other cores too, and return a count of the steps taken there.

    Each core runs a whole step by itself and updates the shared weights without waiting for the others.
    That is nearly twice as fast on two cores as splitting these small convolutions between threads.
    """
    taken = multiprocessing.Value("q", 0)
    if settings.device != "cpu" or sys.platform != "linux":
        torch.set_num_threads(os.cpu_count() or 1)
        return taken
    parent = os.getpid()

    def work(lane: int) -> None:
        for _ in _steps(model, sampler, settings, deadline, seed + (lane << 32)):
            with taken.get_lock():
                taken.value += 1
            if os.getppid() != parent:
                return

    model.share_memory()
    for lane in range(1, min(len(os.sched_getaffinity(0)), MOST_LANES)):
        multiprocessing.get_context("fork").Process(target=work, args=(lane,), daemon=True).start()
    return taken


def _steps(
    model: Detector, sampler: Sampler, settings: Settings, deadline: float, seed: int
) -> Iterator[dict[str, Any]]:
    optimiser = Optimiser(model, outer=("fine.0.", "dense.", "output.", "place."))
    workers = 0 if settings.device == "cpu" else max(1, (os.cpu_count() or 1) - 1)
    loader = DataLoader(_Stream(sampler, settings.batch, seed), batch_size=None, num_workers=workers)
    for step, batch in enumerate(loader, 1):
        batch = {key: tensor.to(settings.device) for key, tensor in batch.items()}
        with torch.autocast(settings.device, torch.bfloat16, enabled=has_bfloat16(settings.device)):
            parts = losses(model, *model.features(batch["image"].contiguous(memory_format=torch.channels_last)), batch)
        model.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0, foreach=True)
        left = max(0.0, (deadline - time.monotonic()) / (60 * settings.minutes))
        optimiser.step(settings.rate * min(1, step / WARM_UP_STEPS, left / max(settings.cooldown, 1e-6)))
        yield {name: loss.detach() for name, loss in parts.items()}
        if not left:
            return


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


def _follow(average: Detector, model: Detector, share: float) -> None:
    """The exported weights are a running average, which is steadier than the latest step."""
    for mean, latest in zip(average.parameters(), model.parameters(), strict=True):
        mean.detach().lerp_(latest.detach(), share)


def _settle(average: Detector, sampler: Sampler, settings: Settings, batches: int) -> None:
    """Averaged weights need batch-norm statistics of their own."""
    images = (torch.from_numpy(batch["image"]) for batch in sampler.batches(settings.batch, np.random.default_rng(0)))
    update_bn(islice(images, batches), average, torch.device(settings.device))
