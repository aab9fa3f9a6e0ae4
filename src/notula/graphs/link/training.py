"""Train a scorer of pairs on MuNG pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from notula.errors import InputError, UsageError
from notula.graphs.link.classes import Grammar
from notula.graphs.link.linker import TASK, Linker, page_shares
from notula.graphs.link.network import ContextScorer, PaperScorer
from notula.graphs.link.pairs import Layout, candidates, describe, lay_out
from notula.graphs.shapes import UPRIGHT, box_spines
from notula.notation.mung import Document, read_mung
from notula.training.export import restore, trace
from notula.training.loop import RunSettings, fit

RATES = {"context": 4e-3, "mlp": 4e-3, "kernel": 7e-4}
_WINDOW = 260  # symbols in a training example
_NEIGHBOURHOOD = 45
_FAR_PAIRS = 5000  # drawn from all of a page's pairs, besides those of near neighbours
_AXES = {"kinds": "symbols", "nodes": "symbols", "boxes": "symbols", "pairs": "pairs", "sources": "sources"}


class _Page:
    def __init__(self, document: Document, grammar: Grammar) -> None:
        self.layout = lay_out(document.nodes, grammar)
        place = {document.nodes[i].id: n for n, i in enumerate(self.layout.places)}
        self.edges = np.array([(place[a], place[b]) for a, b in document.edges if a in place and b in place], int)
        self.edges = self.edges.reshape(-1, 2)
        self.layout = self.layout._replace(places=np.arange(len(place)))
        # For each class, how many symbols the page has and how many of them something points at.
        kinds = self.layout.kinds
        self.counts = np.array(
            [np.bincount(own, minlength=len(grammar.kinds)) for own in (kinds, kinds[np.unique(self.edges[:, 1])])]
        )
        self.neglected = np.zeros(len(grammar.kinds), bool)

    def truth(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """1 or 0, or NaN where the page does not say."""
        linked = np.isin(sources << 32 | targets, self.edges[:, 0] << 32 | self.edges[:, 1], kind="sort")
        return np.where(self.neglected[self.layout.kinds[targets]], np.nan, linked).astype(np.float32)


def _mark_neglected(pages: list[_Page]) -> None:
    """Some pages leave a whole class unlinked that others link, such as hairpins. That is no lesson."""
    present, linked = sum(page.counts for page in pages)  # type: ignore[misc]
    for page in pages:
        page.neglected = (linked > present / 2) & (page.counts[0] > 1) & (page.counts[1] == 0)


def _nearest(layout: Layout, rng: np.random.Generator) -> np.ndarray:
    """The symbols in order of their distance from a random one."""
    centres = layout.spines[:, 2]
    return np.argsort(abs((centres - centres[rng.integers(len(centres))]) * (1, 2.2)).max(1))


def _vary(layout: Layout, upright: np.ndarray, rng: np.random.Generator) -> Layout:
    """Part of a page as another hand might have written it, or as a detector or a plainer file might give it."""
    kept = _nearest(layout, rng)[:_WINDOW]
    if detected := rng.random() < 0.25:
        kept = kept[rng.random(len(kept)) > 0.02]
    places, kinds, boxes, spines, staves, heights = (column[kept] for column in layout)
    if rng.random() < 0.1:
        spines = box_spines(boxes, upright[kinds])
    scale = np.exp(rng.normal(0, 0.06))
    if rng.random() < 0.15:
        staves, heights, scale = 0 * staves - 1, 0 * heights, np.exp(rng.normal(0, 0.17))
    # Shearing the spine moves a box's sides by as much as the spine's own extremes.
    slanted = spines @ np.array([(1, rng.normal(0, 0.02)), (rng.normal(0, 0.07), 1)])
    slanted += rng.normal(0, 0.05, (len(kept), 1, 2)) + rng.normal(0, 0.1 if detected else 0.02, spines.shape) * (
        1,
        0.7,
    )
    boxes = boxes + np.hstack([slanted.min(1) - spines.min(1), slanted.max(1) - spines.max(1)])
    boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2])
    zoom = scale * np.array([np.exp(rng.normal(0, 0.14)), 1])
    boxes, slanted = (boxes + 50) * np.tile(zoom, 2), (slanted + 50) * zoom
    return Layout(places, kinds, boxes.astype(np.float32), slanted.astype(np.float32), staves, heights)


def _windows(pages: list[_Page], grammar: Grammar, size: int, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Several windows laid far apart on one sheet, which the scorer takes as it takes a page."""
    upright = np.array([kind in UPRIGHT for kind in grammar.kinds])
    while True:
        chosen = [pages[i] for i in rng.integers(len(pages), size=size)]
        parts, top = [], 0.0
        for page in chosen:
            part = _vary(page.layout, upright, rng)
            shift = np.array([0, top + 60 - part.boxes[:, 1].min()], np.float32)
            parts.append(part._replace(boxes=part.boxes + np.tile(shift, 2), spines=part.spines + shift))
            top = parts[-1].boxes[:, 3].max()
        layout = Layout(*map(np.concatenate, zip(*parts, strict=True)))
        batch = describe(layout, grammar)
        owners = np.repeat(np.arange(size), [len(part.kinds) for part in parts])[batch["ends"][0]]
        sources, targets = layout.places[batch["ends"][:2]]
        truths = [page.truth(sources[owners == i], targets[owners == i]) for i, page in enumerate(chosen)]
        if len(sources):
            yield batch | {"truth": np.concatenate(truths)}


def _context_losses(model: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    truth = batch["truth"]
    logits = model(*(batch[name] for name in ("kinds", "nodes", "pairs", "ends", "triangles")))
    return {"edges": 10 * F.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), truth.isfinite().float())}


def _pairs(pages: list[_Page], grammar: Grammar, kernel: bool, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Some of a page's pairs. A kernel's work grows with the symbols, and an MLP's with the pairs."""
    while True:
        page = pages[rng.integers(len(pages))]
        chosen = np.arange(count := len(page.layout.kinds))
        neighbourhoods = [_nearest(page.layout, rng)[:_NEIGHBOURHOOD] for _ in range(4)]
        if kernel:
            chosen = np.unique(neighbourhoods)
            sources, targets = np.indices((len(chosen),) * 2).reshape(2, -1)
        else:
            far = rng.integers(count, size=(2, _FAR_PAIRS))
            near = [np.reshape(np.meshgrid(own, own), (2, -1)) for own in neighbourhoods]
            sources, targets = np.hstack([page.edges.T, candidates(page.layout, grammar), *near, far])
            sources, targets = np.divmod(np.unique(sources * count + targets), count)
        truth = np.zeros((count, count), np.float32)
        truth[tuple(page.edges.T)] = 1
        given = {"kinds": page.layout.kinds[chosen], "boxes": page_shares(page.layout)[chosen]}
        yield given | {"sources": sources, "targets": targets, "truth": truth[chosen[sources], chosen[targets]]}


def _paper_losses(model: Any, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    logits, truth = model.score(*(batch[name] for name in ("kinds", "boxes", "sources", "targets"))), batch["truth"]
    weights = 1 + 3 * truth if model.kernel else None  # among all pairs, edges are too rare to be learnt soon
    loss = F.binary_cross_entropy_with_logits(logits, truth, weights, reduction="sum")
    return {"edges": loss / truth.sum().clamp(1)}


def train(
    paths: Sequence[Path],
    result: Path,
    about: dict[str, Any],
    settings: RunSettings,
    start: Path | None,
    report: Callable[[str], None],
) -> None:
    """`about` goes on the model's card, and names its `scorer` and `features`. `start` brings its own classes."""
    documents = [read_mung(path) for path in paths]
    earlier = Linker(start) if start else None
    if start and earlier and any(earlier.card[key] != about[key] for key in ("scorer", "features")):
        raise InputError(
            start, f"it was trained with --scorer {earlier.card['scorer']} --features {earlier.card['features']}"
        )
    grammar = earlier.grammar if earlier else Grammar.learn(documents)
    pages = [page for document in documents if len((page := _Page(document, grammar)).edges)]
    if not pages:
        raise UsageError("the pages have no edges to learn from")
    _mark_neglected(pages)
    context, kernel = about["scorer"] == "context", about["scorer"] == "kernel"
    model = ContextScorer(grammar) if context else PaperScorer(grammar, about["scorer"], about["features"])
    before = restore(model, start)["steps"] if start else 0

    def batches(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
        return _windows(pages, grammar, settings.batch, rng) if context else _pairs(pages, grammar, kernel, rng)

    example = next(batches(np.random.default_rng(0)))
    names = ("kinds", "nodes", "pairs", "ends", "triangles") if context else ("kinds", "boxes", "sources")
    example["sources"] = np.arange(2)
    inputs = {
        name: (torch.from_numpy(example[name]), {0: _AXES[name]} if name in _AXES else {1: name}) for name in names
    }
    losses = _context_losses if context else _paper_losses
    for stage in fit(model, batches, losses, settings, outer=model.outer, seed=before):
        recipe = {"steps": before + stage.steps, "pages": len(pages), "rate": settings.rate}
        trace(stage.average, result, {"task": TASK, **about, **asdict(grammar), "recipe": recipe}, inputs, ["logits"])
        report(f"step {recipe['steps']}: {stage.summary()}")
