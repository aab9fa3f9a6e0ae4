"""How wrong the detector is on a batch."""

import torch
from torch import Tensor
from torch.nn import functional as F

from notula.notation.vocabulary import SPACE, STRIDE
from notula.training.detector.network import DetectorNetwork, Features, find_peaks
from notula.training.sources.targets import RIDGES

Batch = dict[str, Tensor]

_SYMBOLS_A_WINDOW = 40  # about; the losses are per symbol
_MOST_FALSE_PEAKS = 200  # a step
_EMPTY = 0.03  # a peak where the heat should be below this is a false one
_PEAK_JITTER = 0.3  # cells. A peak may fall next to the true cell, so the describer meets those too

# What each part of the loss counts for. An attribute that is not here counts for 1.
_WEIGHTS = {"heat": 1.5, "maps": 0.4, "staff_size": 0.3, "place": 0.4}
_WEIGHTS |= dict.fromkeys(("step", "value_up", "value_down", "digit", "string", "cue"), 1.5)
_WEIGHTS |= dict.fromkeys(("fret", "shape", "tremolo"), 2.5)  # they turn on a few pixels, and are rare
_RIDGE_WEIGHT, _MAP_WEIGHT = 1.5, 0.3  # all else hangs on finding the staves
_STEM_WEIGHT, _VECTOR_WEIGHT = 0.7, 0.15  # stems' tips make chords and beams; boxes are only shown


def losses(model: DetectorNetwork, batch: Batch) -> dict[str, Tensor]:
    features, dense = model.features(batch["image"].contiguous(memory_format=torch.channels_last))
    names = model.vocabulary.maps
    heat, maps, size = dense.float().split([model.groups, len(names), 1], 1)
    map_weights = maps.new_tensor([_RIDGE_WEIGHT if name in RIDGES else _MAP_WEIGHT for name in names])
    on_a_staff = batch["maps"][:, [names.index(name) for name in RIDGES]].nan_to_num().amax(1)
    sums = {
        "heat": _focal(heat, batch["heat"]).sum(),
        "maps": (_focal(maps, batch["maps"]).sum((0, 2, 3)) * map_weights).sum(),
        "staff_size": ((size[:, 0] - batch["staff_size"]).abs() * on_a_staff).sum(),
        **_describing(model, features, heat.detach(), batch),
    }
    return {name: total * _WEIGHTS.get(name, 1.0) / (_SYMBOLS_A_WINDOW * len(heat)) for name, total in sums.items()}


def _describing(model: DetectorNetwork, features: Features, heat: Tensor, batch: Batch) -> dict[str, Tensor]:
    """The losses at the true symbols, and at the false peaks, where the kind should be "nothing"."""
    vocabulary, points = model.vocabulary, batch["points"] / STRIDE
    near = (points + torch.randn_like(points) * _PEAK_JITTER).clamp(0, heat.shape[-1] - 1).long()
    true = torch.stack([batch["owner"], batch["groups"], near[:, 1], near[:, 0]], 1)
    false = (find_peaks(heat) & (batch["heat"] < _EMPTY)).nonzero()
    false = false[torch.randperm(len(false))[:_MOST_FALSE_PEAKS]]
    output = model.describe(features, torch.cat([true, false])).float()

    *logits, place, vectors = output[: len(true)].split([*model.label_sizes, 2, 2 * len(vocabulary.vectors)], 1)
    sums = {
        name: F.cross_entropy(own, labels, ignore_index=-1, reduction="sum")
        for name, own, labels in zip(vocabulary.attributes, logits, batch["labels"].T, strict=True)
    }
    sums["false"] = -output[len(true) :, : model.label_sizes[0]].log_softmax(1)[:, 0].sum()
    sums["place"] = (place - (points - near - 0.5)).abs().sum()
    # On this scale a long stem's tip may be missed by more than a short one's.
    wanted = torch.asinh(batch["vectors"] / SPACE / 2) * 2
    misses = (vectors.view_as(wanted) - wanted.nan_to_num()).abs() * wanted.isfinite()
    weights = [_STEM_WEIGHT if name.startswith(("tip", "next")) else _VECTOR_WEIGHT for name in vocabulary.vectors]
    sums["vectors"] = (misses.sum((0, 2)) * misses.new_tensor(weights)).sum()
    return sums


def _focal(logits: Tensor, wanted: Tensor) -> Tensor:
    """Cross-entropy against soft targets, counted less where the answer is already close. NaN asks nothing."""
    asked, wanted = wanted.isfinite(), wanted.nan_to_num()
    gap = (logits.detach().sigmoid() - wanted).abs()
    return F.binary_cross_entropy_with_logits(logits, wanted, reduction="none") * (gap + 0.02) * asked
