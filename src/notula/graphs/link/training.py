"""Train a scorer of pairs on MuNG pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from notula.errors import InputError, UsageError
from notula.graphs.link.batches import Batch, LinkedPage, context_batches, kernel_batches, mark_neglected, mlp_batches
from notula.graphs.link.classes import Grammar
from notula.graphs.link.linker import TASK, Linker
from notula.graphs.link.network import ContextScorer
from notula.graphs.link.pair_scorers import Features, KernelScorer, MlpScorer, PairScorer, Positions
from notula.notation.mung import Document
from notula.training.export import restore, trace
from notula.training.loop import RunSettings, fit

RATES = {"context": 4e-3, "mlp": 1e-2, "kernel": 1e-3}
_CONTEXT_INPUTS = ("kinds", "nodes", "pairs", "ends", "triangles")
_PAIR_INPUTS = ("kinds", "boxes", "sources")
_AXES = {"kinds": "symbols", "nodes": "symbols", "boxes": "symbols", "pairs": "pairs", "sources": "sources"}
_EDGES_A_BATCH = 200  # about; the loss of a pair scorer is given for each


@dataclass(frozen=True)
class ScorerDesign:
    scorer: Literal["context", "mlp", "kernel"] = "context"
    features: Features = "both"
    positions: Positions = "relative"

    @classmethod
    def of(cls, card: dict[str, Any]) -> "ScorerDesign":
        """A card that does not say is from when the thesis's scorers had only absolute positions."""
        unsaid = "relative" if card["scorer"] == "context" else "absolute"
        return cls(card["scorer"], card["features"], card.get("positions", unsaid))

    def network(self, grammar: Grammar) -> ContextScorer | PairScorer:
        if self.scorer == "context":
            return ContextScorer(grammar)
        kind = KernelScorer if self.scorer == "kernel" else MlpScorer
        return kind(len(grammar.kinds), self.features, self.positions)


def _context_losses(model: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    logits, truth = model(*(batch[name] for name in _CONTEXT_INPUTS)), batch["truth"]
    return {"edges": 10 * F.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), truth.isfinite().float())}


def _pair_losses(model: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    logits = model.score(*(batch[name] for name in (*_PAIR_INPUTS, "targets")))
    loss = F.binary_cross_entropy_with_logits(logits, batch["truth"], batch["weights"], reduction="sum")
    return {"edges": loss / _EDGES_A_BATCH}


def train(
    documents: Sequence[Document],
    result: Path,
    design: ScorerDesign,
    settings: RunSettings,
    *,
    start: Path | None = None,
    staff_objects: bool = False,
    licence: dict[str, str] | None = None,
    report: Callable[[str], None] = lambda line: None,
) -> None:
    """`start` brings its own classes. With `staff_objects`, their edges are learnt too, and not left to geometry."""
    earlier = Linker(start) if start else None
    if start and earlier and (own := ScorerDesign.of(earlier.card)) != design:
        options = " ".join(f"--{name} {value}" for name, value in asdict(own).items())
        raise InputError(start, f"it was trained with {options}")
    grammar = earlier.grammar if earlier else Grammar.learn(documents, staff_objects=staff_objects)
    pages = [page for document in documents if len((page := LinkedPage(document, grammar)).edges)]
    if not pages:
        raise UsageError("the pages have no edges to learn from")
    mark_neglected(pages)
    torch.manual_seed(0)
    model = design.network(grammar)
    before = restore(model, start)["steps"] if start else 0

    def batches(rng: np.random.Generator) -> Iterator[Batch]:
        if design.scorer == "context":
            return context_batches(pages, grammar, settings.batch, rng)
        return kernel_batches(pages, rng) if design.scorer == "kernel" else mlp_batches(pages, rng)

    names, losses = (_CONTEXT_INPUTS, _context_losses) if design.scorer == "context" else (_PAIR_INPUTS, _pair_losses)
    example = next(batches(np.random.default_rng(0))) | {"sources": np.arange(2)}
    inputs = {
        name: (torch.from_numpy(example[name]), {0: _AXES[name]} if name in _AXES else {1: name}) for name in names
    }
    card = {"task": TASK, **asdict(design), **(licence or {}), **asdict(grammar)}
    for stage in fit(model, batches, losses, settings, outer=model.outer, seed=before):
        recipe = {"steps": before + stage.steps, "pages": len(pages), "rate": settings.rate}
        trace(stage.average, result, card | {"recipe": recipe}, inputs, ["logits"])
        report(f"step {recipe['steps']}: {stage.summary()}")
