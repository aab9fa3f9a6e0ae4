"""A training run of the detector, in a folder from which it can go on."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from notula.training.export import export, restore
from notula.training.loop import Settings, fit, load_checkpoint, save_checkpoint
from notula.training.losses import losses
from notula.training.network import Detector
from notula.training.quantise import quantise
from notula.training.samples import Sampler
from notula.training.sheet import Sheet


def train(run: Path, settings: Settings, start: Path | None, report: Callable[[str], None]) -> Path:
    """Train on `run/sheets`, going on from the run's checkpoint, or else from the model `start`."""
    checkpoint, result = run / "checkpoint.safetensors", run / "printed.onnx"
    model = Detector()
    recipe = load_checkpoint(model, checkpoint) if checkpoint.exists() else restore(model, start) if start else {}
    before = Counter({key: recipe.get(key, 0) for key in ("steps", "windows", "seconds")})
    sheets = map(Sheet.load, sorted((run / "sheets").glob("*.npz")))
    sampler = Sampler(sheets, np.random.default_rng(before["steps"]))
    outer = ("fine.0.", "dense.", "output.", "place.")
    for stage in fit(
        model, partial(sampler.batches, settings.batch), losses, settings, outer=outer, seed=before["steps"]
    ):
        tally = before.copy()
        tally.update(steps=stage.steps, windows=stage.steps * settings.batch, seconds=round(stage.seconds))
        recipe |= {**tally, "sheets": len(sampler.sheets), "rate": settings.rate}
        save_checkpoint(model, checkpoint, recipe)
        export(stage.average, result, recipe)
        report(f"step {tally['steps']}: {stage.summary()}")
    quantise(result, run / "printed-int8.onnx", sampler)
    return run / "printed-int8.onnx"
