"""Train a note-group network, and export it."""

import warnings
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from notula.graphs.corpus import licence_of
from notula.graphs.groups.batches import PADDING, batches
from notula.graphs.groups.design import TASK, Design, TrainingOptions
from notula.graphs.groups.extract import NoteGroup
from notula.graphs.groups.graph import CLASSES, END
from notula.graphs.groups.network import OUTER, GroupNetwork
from notula.graphs.groups.prediction import GroupReader
from notula.graphs.groups.sampling import fraction_of, training_mix
from notula.training.export import restore, write_onnx
from notula.training.loop import RunSettings, fit

_COUNT_WEIGHT = 0.3
_SMOOTHING = 0.02


def train(
    groups: Sequence[NoteGroup],
    path: Path,
    design: Design,
    options: TrainingOptions,
    settings: RunSettings,
    start: Path | None = None,
    report: Callable[[str], None] = lambda line: None,
) -> None:
    """Write the model to `path` as training goes. `start` is a model of the same design to go on from."""
    torch.manual_seed(options.seed)
    model = GroupNetwork(design)
    before: dict[str, Any] = restore(model, start) if start else {"steps": 0, "pages": []}
    chosen, seed = fraction_of(groups, options), options.seed + before["steps"]
    recipe = asdict(options) | {"batch": settings.batch, "rate": settings.rate}
    recipe["pages"] = sorted({*before["pages"], *(group.page.stem for group in chosen)})
    licence = licence_of({group.page for group in chosen}, GroupReader(start).card if start else None)
    source = partial(batches, *training_mix(chosen, options, seed), design, options.augmentation, settings.batch)
    measure = partial(losses, penalty=options.penalty)
    for stage in fit(model, source, measure, settings, outer=OUTER, seed=seed):
        recipe["steps"] = before["steps"] + stage.steps
        export(stage.average, path, {"recipe": recipe, **licence})
        report(f"step {recipe['steps']}: {stage.summary()}")


def losses(model: GroupNetwork, batch: dict[str, Tensor], penalty: float) -> dict[str, Tensor]:
    """Each is a mean over the batch of a sum over the graph, in units of a usual graph's length."""
    tokens = batch["tokens"]
    cells, summary, counts = model.encode(batch["image"].contiguous(memory_format=torch.channels_last))
    states, seen = model.decoder.follow(cells, summary, tokens)
    logits = model.decoder.output(states)
    present = F.one_hot(tokens + 1, END + 2)[:, :, 1:-1].float()
    parts = {
        "nodes": F.cross_entropy(
            logits.float().transpose(1, 2), tokens, ignore_index=PADDING, reduction="sum", label_smoothing=_SMOOTHING
        )
    }
    if model.design.size == "compact":
        # Counting gives the encoder something to learn before the attention knows where to look.
        parts["counts"] = _COUNT_WEIGHT * F.smooth_l1_loss(counts, present.sum(1), reduction="sum")
    if model.pairs is not None:
        nodes = present.sum(2)
        pairs = model.pairs(states, tokens.clamp(min=0)).float()
        weights = nodes[:, :, None] * nodes[:, None]
        parts["edges"] = F.binary_cross_entropy_with_logits(pairs, batch["edges"], weights, reduction="sum")
    if penalty and model.design.attention:
        parts["penalty"] = penalty * (1 - seen).square().mean(3).sum()
    return {name: loss / (8 * len(tokens)) for name, loss in parts.items()}


def export(model: GroupNetwork, path: Path, about: dict[str, Any]) -> None:
    design = model.design
    card = {"task": TASK, "classes": CLASSES, "design": asdict(design), **about}
    model = deepcopy(model).cpu().eval().requires_grad_(False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # scripting is deprecated, but it alone gives the exporter a loop
        model.decoder = torch.jit.script(model.decoder)  # type: ignore[assignment]
        traced = torch.jit.trace(model, torch.rand(1, 1, *design.shape(1)), check_trace=False)
    write_onnx(traced, path, card, "image", design.shape(1), ["nodes", "edges"][: 1 + design.edges])
