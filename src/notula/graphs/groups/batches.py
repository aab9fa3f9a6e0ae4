"""Endless batches of augmented groups, with the sequences and edges to learn."""

from collections.abc import Iterator, Sequence

import numpy as np

from notula.graphs.groups.augment import augmented
from notula.graphs.groups.design import Augmentation, Design
from notula.graphs.groups.extract import NoteGroup
from notula.graphs.groups.graph import CLASSES, END

PADDING = -1
_POOL = 12  # batches that are drawn together and then sorted by shape


def batches(
    groups: Sequence[NoteGroup],
    chances: np.ndarray,
    design: Design,
    kind: Augmentation,
    size: int,
    rng: np.random.Generator,
) -> Iterator[dict[str, np.ndarray]]:
    aspects = np.array([group.image.shape[1] / len(group.image) for group in groups])
    while True:
        drawn = rng.choice(len(groups), _POOL * size, p=chances)
        stretched = aspects[drawn] * np.exp(rng.normal(0, 0.15 * (kind != "none"), len(drawn)))
        # A batch of like shapes has one width, and so needs no padding.
        for rows in rng.permutation(np.argsort(stretched).reshape(_POOL, size)):
            shape = design.shape(rng.choice(stretched[rows]))
            yield _batch([groups[i] for i in drawn[rows]], shape, design, kind, rng)


def _batch(
    groups: list[NoteGroup], shape: tuple[int, int], design: Design, kind: Augmentation, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    steps = 1 + max(len(group.graph.nodes) for group in groups)
    images = np.empty((len(groups), 1, *shape), np.float32)
    tokens, edges = np.full((len(groups), steps), PADDING), np.zeros((len(groups), steps, steps), np.float32)
    for i, group in enumerate(groups):
        images[i, 0], signs = augmented(group, shape, kind, rng)
        graph = group.truth(design.order, signs)
        tokens[i, : len(graph.nodes) + 1] = [*map(CLASSES.index, graph.nodes), END]
        for source, target in graph.edges:
            edges[i, source, target] = 1
    return {"image": images, "tokens": tokens, "edges": edges}
