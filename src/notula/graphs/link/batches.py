"""Annotated pages, and the batches that each kind of scorer learns from."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from notula.graphs.link.classes import Grammar
from notula.graphs.link.linker import page_shares
from notula.graphs.link.pairs import SymbolLayout, describe, lay_out
from notula.graphs.shapes import UPRIGHT, box_spines
from notula.notation.mung import Document

Batch = dict[str, Any]

_WINDOW = 260  # symbols in an example for the context scorer

# Nearly all pairs lie far apart and teach little, so they are drawn seldom, and weigh more to make up for it.
# A pair's chance falls with the square of its gap, beyond one that is given in shares of the page.
_MLP_PAGES, _MLP_SOURCES = 4, 32  # a batch
_MLP_NEAR, _MLP_LEAST_CHANCE, _MLP_MOST_CHANCE = 0.007, 0.004, 0.5
_KERNEL_SOURCES = 100  # neighbours on one page, which share their near targets
_KERNEL_NEAR, _KERNEL_LEAST_CHANCE = 0.015, 0.12
_EDGE_WEIGHT = 1.5  # F1 is best when a pair somewhat less likely than not is called an edge


class LinkedPage:
    def __init__(self, document: Document, grammar: Grammar) -> None:
        self.layout = lay_out(document.nodes, grammar)
        place = {document.nodes[i].id: n for n, i in enumerate(self.layout.places)}
        edges = [(place[a], place[b]) for a, b in document.edges if a in place and b in place]
        self.edges = np.array(edges, int).reshape(-1, 2)
        self.layout = self.layout._replace(places=np.arange(len(place)))
        # For each class, how many symbols the page has and how many of them something points at.
        kinds = self.layout.kinds
        self.present = np.bincount(kinds, minlength=len(grammar.kinds))
        self.linked = np.bincount(kinds[np.unique(self.edges[:, 1])], minlength=len(grammar.kinds))
        self.neglected = np.zeros(len(grammar.kinds), bool)

    def truth(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """1 or 0, or NaN where the page does not say."""
        linked = np.isin(sources << 32 | targets, self.edges[:, 0] << 32 | self.edges[:, 1], kind="sort")
        return np.where(self.neglected[self.layout.kinds[targets]], np.nan, linked).astype(np.float32)

    def adjacency(self, sources: np.ndarray) -> np.ndarray:
        """Whether there is an edge from each of these to each symbol."""
        rows = np.full(len(self.layout.kinds), -1)
        rows[sources] = np.arange(len(sources))
        own = self.edges[rows[self.edges[:, 0]] >= 0]
        table = np.zeros((len(sources), len(rows)), bool)
        table[rows[own[:, 0]], own[:, 1]] = True
        return table


def mark_neglected(pages: list[LinkedPage]) -> None:
    """Some pages leave a whole class unlinked that others link, such as hairpins. That is no lesson."""
    usually_linked = sum(page.linked for page in pages) > sum(page.present for page in pages) / 2
    for page in pages:
        page.neglected = usually_linked & (page.present > 1) & (page.linked == 0)


def _nearest(layout: SymbolLayout, rng: np.random.Generator) -> np.ndarray:
    """The symbols in order of their distance from a random one."""
    centres = layout.spines[:, 2]
    return np.argsort(abs((centres - centres[rng.integers(len(centres))]) * (1, 2.2)).max(1))


def _vary(layout: SymbolLayout, upright: np.ndarray, rng: np.random.Generator) -> SymbolLayout:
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
    jitter = rng.normal(0, 0.1 if detected else 0.02, spines.shape) * (1, 0.7)
    slanted += rng.normal(0, 0.05, (len(kept), 1, 2)) + jitter
    boxes = boxes + np.hstack([slanted.min(1) - spines.min(1), slanted.max(1) - spines.max(1)])
    boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2])
    zoom = scale * np.array([np.exp(rng.normal(0, 0.14)), 1])
    boxes, slanted = (boxes + 50) * np.tile(zoom, 2), (slanted + 50) * zoom
    return SymbolLayout(places, kinds, boxes.astype(np.float32), slanted.astype(np.float32), staves, heights)


def context_batches(pages: list[LinkedPage], grammar: Grammar, size: int, rng: np.random.Generator) -> Iterator[Batch]:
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
        layout = SymbolLayout(*map(np.concatenate, zip(*parts, strict=True)))
        batch = describe(layout, grammar)
        owners = np.repeat(np.arange(size), [len(part.kinds) for part in parts])[batch["ends"][0]]
        sources, targets = layout.places[batch["ends"][:2]]
        truths = [page.truth(sources[owners == i], targets[owners == i]) for i, page in enumerate(chosen)]
        if len(sources):
            yield batch | {"truth": np.concatenate(truths)}


def _closeness(sources: np.ndarray, boxes: np.ndarray, near: float) -> np.ndarray:
    """From each source to each box: 1 at a gap of `near`, and less further away."""
    across, down = (
        np.maximum(boxes[sources, None, axis] - boxes[:, axis + 2], boxes[:, axis] - boxes[sources, None, axis + 2])
        for axis in (0, 1)
    )
    return np.asarray(np.square(near / np.maximum(across, down).clip(near / 10)))


def _weighed(truth: np.ndarray, chances: np.ndarray) -> Batch:
    weights = np.where(truth, _EDGE_WEIGHT, 1 / chances)
    return {"truth": truth.astype(np.float32), "weights": weights.astype(np.float32)}


def mlp_batches(pages: list[LinkedPage], rng: np.random.Generator) -> Iterator[Batch]:
    """Some symbols of several pages, each with all its edges and some of its other pairs."""
    while True:
        parts, offset = [], 0
        for page in (pages[i] for i in rng.integers(len(pages), size=_MLP_PAGES)):
            boxes = page_shares(page.layout)
            sources = rng.permutation(len(boxes))[:_MLP_SOURCES]
            truth = page.adjacency(sources)
            chances = _closeness(sources, boxes, _MLP_NEAR).clip(_MLP_LEAST_CHANCE, _MLP_MOST_CHANCE)
            drawn = np.nonzero(truth | (rng.random(truth.shape) < chances))
            ends = {"sources": offset + sources[drawn[0]], "targets": offset + drawn[1]}
            parts.append({"kinds": page.layout.kinds, "boxes": boxes} | ends | _weighed(truth[drawn], chances[drawn]))
            offset += len(boxes)
        yield {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def kernel_batches(pages: list[LinkedPage], rng: np.random.Generator) -> Iterator[Batch]:
    """All pairs of some sources and some targets, since a kernel's work grows with the symbols, not with the pairs."""
    while True:
        page = pages[rng.integers(len(pages))]
        boxes, sources = page_shares(page.layout), _nearest(page.layout, rng)[:_KERNEL_SOURCES]
        truth = page.adjacency(sources)
        chances = _closeness(sources, boxes, _KERNEL_NEAR).max(0).clip(_KERNEL_LEAST_CHANCE, 1)
        chances[truth.any(0)] = 1
        targets = np.flatnonzero(rng.random(len(chances)) < chances)
        given = {"kinds": page.layout.kinds, "boxes": boxes, "sources": sources, "targets": targets}
        yield given | _weighed(truth[:, targets], chances[targets])
