"""The training loop of every network here: it runs for a set time or number of steps, and reports as it goes."""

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
from typing import Any, Generic, TypeVar

import cv2
import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from notula.errors import InputError, UsageError
from notula.files import replacing
from notula.training.optimiser import MixedOptimiser, has_bfloat16

WARM_UP_STEPS = 60
MOST_LANES = 4  # more would step on weights too stale to learn well
SAVE_SECONDS = 120
_LONGEST_GRADIENT = 5.0  # a longer one comes from an odd batch, and is shortened
_AVERAGED_EVERY = 4  # steps
_LEAST_PULL = 0.02  # of the latest weights on their average, which so spans some 200 steps
_SETTLING_BATCHES, _LAST_SETTLING_BATCHES = 8, 60  # for the average's batch norms

Model = TypeVar("Model", bound=nn.Module)
Batches = Callable[[np.random.Generator], Iterator[dict[str, Any]]]  # endless, of arrays or tensors
Losses = Callable[[Model, dict[str, Tensor]], dict[str, Tensor]]  # named parts, which are summed


@dataclass
class RunSettings:
    minutes: float = 120.0
    rate: float = 3e-3
    cooldown: float = 0.6  # the last share of the run, over which the rate falls to nothing
    batch: int = 12
    device: str = "cpu"
    steps: int | None = None  # if given, the run takes this many, whatever the time
    cores: int | None = None  # all, if not given
    bfloat16: bool = True  # where the hardware has it


@dataclass
class Stage(Generic[Model]):
    """A moment to save and to report. The counts are those of this run."""

    steps: int
    seconds: float
    losses: Counter[str]  # means since the stage before
    average: Model  # a running average of the weights, which is steadier than the latest step
    last: bool

    def summary(self) -> str:
        largest = ", ".join(f"{name} {loss:.3f}" for name, loss in self.losses.most_common(9))
        return f"loss {self.losses.total():.3f} ({largest})"


def choose_device(wanted: str | None) -> str:
    devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    if wanted and wanted not in devices:
        raise UsageError(f"--device must be {' or '.join(devices)} on this machine")
    return wanted or devices[-1]


def fit(
    model: Model,
    batches: Batches,
    losses: Losses[Model],
    settings: RunSettings,
    *,
    outer: tuple[str, ...],
    seed: int = 0,
) -> Iterator[Stage[Model]]:
    """Train `model` in place, pausing every two minutes and at the end. `outer` is as for `MixedOptimiser`."""
    _keep_freed_memory()
    torch.set_num_threads(1)
    model.to(settings.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average, run = deepcopy(model), _Training(model, batches, losses, settings, outer)
    lanes = run.start_lanes(seed)
    saved, history = run.began, []
    try:
        for step, parts in enumerate(run.steps(seed), 1):
            history.append(parts)
            if step % _AVERAGED_EVERY == 1:
                _follow(average, model, max(_LEAST_PULL, 20 / (step + 19)))  # at first it follows closely
            if (last := not run.left()) or time.monotonic() - saved > SAVE_SECONDS:
                run.settle(average, _LAST_SETTLING_BATCHES if last else _SETTLING_BATCHES)
                means = Counter({name: float(sum(row[name] for row in history)) / len(history) for name in parts})
                yield Stage(run.taken.value, time.monotonic() - run.began, means, average.eval(), last)
                saved, history = time.monotonic(), []
            if last:
                return
    finally:
        for lane in lanes:
            lane.terminate()


class _EndlessBatches(IterableDataset[dict[str, Any]]):
    def __init__(self, batches: Batches, seed: int) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[dict[str, Any]]:
        cv2.setNumThreads(0)
        worker = get_worker_info()
        return self.batches(np.random.default_rng([self.seed, worker.id if worker else 0]))


class _Training(Generic[Model]):
    def __init__(
        self, model: Model, batches: Batches, losses: Losses[Model], settings: RunSettings, outer: tuple[str, ...]
    ) -> None:
        self.model, self.batches, self.losses, self.settings, self.outer = model, batches, losses, settings, outer
        self.began, self.taken = time.monotonic(), multiprocessing.Value("q", 0)

    def left(self) -> float:
        """The share of the run that is still to come."""
        if self.settings.steps:
            return max(0.0, 1 - self.taken.value / self.settings.steps)
        return max(0.0, 1 - (time.monotonic() - self.began) / max(60 * self.settings.minutes, 1e-6))

    def start_lanes(self, seed: int) -> list[Any]:
        """Train on the other cores too.

        Each core runs a whole step by itself and updates the shared weights without waiting for the others.
        That is nearly twice as fast on two cores as splitting these small networks between threads.
        """
        if self.settings.device != "cpu" or sys.platform != "linux":
            torch.set_num_threads(self.settings.cores or os.cpu_count() or 1)
            return []
        parent = os.getpid()

        def work(lane: int) -> None:
            for _ in self.steps(seed + (lane << 32)):
                if not self.left() or os.getppid() != parent:
                    return

        count = min(self.settings.cores or len(os.sched_getaffinity(0)), MOST_LANES)
        if count > 1:
            self.model.share_memory()
        lanes = [
            multiprocessing.get_context("fork").Process(target=work, args=(i,), daemon=True) for i in range(1, count)
        ]
        for lane in lanes:
            lane.start()
        return lanes

    def _load(self, seed: int) -> Iterator[dict[str, Tensor]]:
        workers = 0 if self.settings.device == "cpu" else max(1, (os.cpu_count() or 1) - 1)
        for batch in DataLoader(_EndlessBatches(self.batches, seed), batch_size=None, num_workers=workers):
            yield {key: tensor.to(self.settings.device) for key, tensor in batch.items()}

    def _measure(self, model: Model, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        device = self.settings.device
        with torch.autocast(device, torch.bfloat16, enabled=self.settings.bfloat16 and has_bfloat16(device)):
            return self.losses(model, batch)

    def steps(self, seed: int) -> Iterator[dict[str, Tensor]]:
        optimiser, settings = MixedOptimiser(self.model, self.outer), self.settings
        for step, batch in enumerate(self._load(seed), 1):
            parts = self._measure(self.model, batch)
            self.model.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            nn.utils.clip_grad_norm_(self.model.parameters(), _LONGEST_GRADIENT, foreach=True)
            warming, cooling = step / WARM_UP_STEPS, self.left() / max(settings.cooldown, 1e-6)
            optimiser.step(settings.rate * min(1, warming, cooling))
            with self.taken.get_lock():
                self.taken.value += 1
            yield {name: loss.detach() for name, loss in parts.items()}

    def settle(self, average: Model, batches: int) -> None:
        """Averaged weights need batch-norm statistics of their own."""
        holder = nn.ModuleList([average])
        holder.forward = lambda batch: self._measure(average, batch)
        count = min(batches, max(self.taken.value, _SETTLING_BATCHES))  # a short run should not take long to end
        update_bn(islice(self._load(0), count), holder)


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the system at once; faulting them in again takes a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 25)


def _follow(average: nn.Module, model: nn.Module, share: float) -> None:
    for mean, latest in zip(average.parameters(), model.parameters(), strict=True):
        mean.detach().lerp_(latest.detach(), share)


def save_checkpoint(model: nn.Module, path: Path, recipe: dict[str, Any]) -> None:
    weights = {name: tensor.contiguous() for name, tensor in model.state_dict().items()}
    with replacing(path) as file:
        file.write(safetensors.torch.save(weights, {"recipe": json.dumps(recipe)}))


def load_checkpoint(model: nn.Module, path: Path) -> dict[str, Any]:
    """Load the weights, and return the recipe."""
    try:
        model.load_state_dict(safetensors.torch.load_file(path))
    except (RuntimeError, safetensors.SafetensorError):
        raise InputError(path, "not a checkpoint of this network") from None
    with safetensors.safe_open(path, "pt") as file:
        return dict(json.loads(file.metadata()["recipe"]))
