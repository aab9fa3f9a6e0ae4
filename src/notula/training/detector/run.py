"""A training run of a detector, in a folder from which it can go on."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from notula.notation.vocabulary import PRINTED, Vocabulary
from notula.reader.recognise.detector import PRINT
from notula.training.detector.losses import losses
from notula.training.detector.network import OUTER_LAYERS, DetectorNetwork
from notula.training.detector.quantise import quantise
from notula.training.detector.weights import Recipe, export, resume, save_progress, start_from
from notula.training.loop import RunSettings, fit
from notula.training.sources.scanned_sheet import ScannedSheet, ScanSampler
from notula.training.sources.windows import Sampler
from notula.training.synthesis.respace import respace
from notula.training.synthesis.sheet import Sheet


def load_sheets(run: Path, vocabulary: Vocabulary = PRINTED) -> list[Sheet]:
    rng = np.random.default_rng()
    return [respace(Sheet.load(path, vocabulary), rng) for path in sorted((run / "sheets").glob("*.npz"))]


def train(run: Path, settings: RunSettings, start: Path | None, report: Callable[[str], None]) -> Path:
    """Train the detector of print on `run/sheets`, and on `run/scans` if there are any."""
    sampler = Sampler(load_sheets(run))
    if scans := [ScannedSheet.load(path) for path in sorted((run / "scans").glob("*.npz"))]:
        sampler = ScanSampler(scans, sampler)
    return train_on(sampler, run / "printed.onnx", {"task": PRINT}, settings, start, report)


def train_on(
    sampler: Sampler,
    result: Path,
    about: dict[str, str],
    settings: RunSettings,
    start: Path | None,
    report: Callable[[str], None],
) -> Path:
    """Go on from the checkpoint beside `result`, or else from the model `start`. Returns the 8-bit copy."""
    checkpoint, model = result.with_name("checkpoint.safetensors"), DetectorNetwork(sampler.vocabulary)
    recipe: Recipe = {}
    if checkpoint.exists():
        recipe = resume(model, checkpoint, about["task"])
    elif start:
        recipe = start_from(model, start, about["task"])
    before = Counter({key: recipe.get(key, 0) for key in ("steps", "windows", "seconds")})
    batches = partial(sampler.batches, settings.batch)
    for stage in fit(model, batches, losses, settings, outer=OUTER_LAYERS, seed=before["steps"]):
        tally = before.copy()
        tally.update(steps=stage.steps, windows=stage.steps * settings.batch, seconds=round(stage.seconds))
        recipe |= {**tally, **sampler.counts, "rate": settings.rate}
        save_progress(model, checkpoint, recipe, about["task"])
        export(stage.average, result, recipe, about)
        report(f"step {tally['steps']}: {stage.summary()}")
    small = result.with_stem(f"{result.stem}-int8")
    quantise(result, small, sampler)
    return small
