"""How wrong the detector is on a batch."""

import torch
from torch import Tensor
from torch.nn import functional as F

from notula.notation.vocabulary import SPACE, STRIDE
from notula.training.detector.network import DetectorNetwork, find_peaks

_LABEL_WEIGHTS = {"kind": 1.0, "step": 1.5, "value_up": 1.5, "value_down": 1.5, "digit": 1.5}
_MOST_FALSE_PEAKS = 200


def losses(model: DetectorNetwork, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    features, dense = model.features(batch["image"].contiguous(memory_format=torch.channels_last))
    heat, maps, size = dense.float().split([model.groups, len(model.vocabulary.maps), 1], 1)
    scale = 1 / (40 * len(heat))  # a window holds about this many symbols
    weights = maps.new_tensor([1.5 if name == "staff" else 0.3 for name in model.vocabulary.maps])[:, None, None]
    result = {
        "heat": _focal(heat, batch["heat"]).sum() * scale * 1.5,
        "maps": (_focal(maps, batch["maps"]) * weights).sum() * scale * 0.4,
        "staff_size": ((size[:, 0] - batch["staff_size"]).abs() * batch["maps"][:, 0]).sum() * scale * 0.3,
    }

    # A peak may fall in a cell next to the true one, so the describer meets those too.
    points = batch["points"] / STRIDE
    near = (points + torch.randn_like(points) * 0.3).clamp(0, heat.shape[-1] - 1).long()
    true = torch.stack([batch["owner"], batch["groups"], near[:, 1], near[:, 0]], 1)
    false = (find_peaks(heat.detach()) & (batch["heat"] < 0.03)).nonzero()
    false = false[torch.randperm(len(false))[:_MOST_FALSE_PEAKS]]
    output = model.describe(features, torch.cat([true, false])).float()

    *logits, place, vectors = output[: len(true)].split([*model.label_sizes, 2, 2 * len(model.vocabulary.vectors)], 1)
    for name, own, labels in zip(model.vocabulary.attributes, logits, batch["labels"].T, strict=True):
        loss = F.cross_entropy(own, labels, ignore_index=-1, reduction="sum")
        result[name] = loss * scale * _LABEL_WEIGHTS.get(name, 1.0)
    result["false"] = -output[len(true) :, : model.label_sizes[0]].log_softmax(1)[:, 0].sum() * scale
    result["place"] = (place - (points - near - 0.5)).abs().sum() * scale * 0.4
    # On this scale a long stem's tip may be missed by more than a short one's.
    wanted = torch.asinh(batch["vectors"] / SPACE / 2) * 2
    misses = (vectors.view_as(wanted) - wanted.nan_to_num()).abs() * wanted.isfinite()
    weights = misses.new_tensor(
        [0.7 if name.startswith(("tip", "next")) else 0.15 for name in model.vocabulary.vectors]
    )
    result["vectors"] = (misses.sum((0, 2)) * weights).sum() * scale
    return result


def _focal(logits: Tensor, wanted: Tensor) -> Tensor:
    """Cross-entropy against soft targets, counted less where the answer is already close. NaN asks nothing."""
    asked, wanted = wanted.isfinite(), wanted.nan_to_num()
    gap = (logits.detach().sigmoid() - wanted).abs()
    return F.binary_cross_entropy_with_logits(logits, wanted, reduction="none") * (gap + 0.02) * asked
