"""Run a trained scorer over a page's symbols."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from notula.errors import UsageError
from notula.graphs.corpus import WEIGHTS
from notula.graphs.link import rules
from notula.graphs.link.classes import Grammar
from notula.graphs.link.pairs import SymbolLayout, describe, lay_out
from notula.graphs.link.staff_edges import STAFF_BOUND, staff_edges
from notula.graphs.shapes import spines_of
from notula.notation.mung import STAFF_OBJECTS, Node
from notula.reader.recognise.networks import open_model

SHIPPED = WEIGHTS / "linker.onnx"
TASK = "symbol-links"
MOST_FOR_ALL_PAIRS = 10_000  # symbols, for the paper's scorers
_PAIRS_AT_ONCE = 10_000
_WITHOUT_MODEL = {*STAFF_OBJECTS, *STAFF_BOUND, *rules.CLASSES}


class Linker:
    def __init__(self, path: Path) -> None:
        # One thread: onnxruntime's threads would add to the same row of a sum at once.
        self.session, self.card = open_model(path, TASK, threads=1)
        self.grammar = Grammar(self.card["kinds"], self.card["reaches"])

    def unknown(self, nodes: Sequence[Node]) -> list[Node]:
        """The nodes that neither the model nor a rule can link."""
        return [node for node in nodes if self.grammar.number_of(node) < 0 and node.kind not in _WITHOUT_MODEL]

    def link(self, nodes: Sequence[Node], spines: np.ndarray | None = None) -> None:
        """Give the nodes their edges, in place of any that they had."""
        spines = spines_of(nodes) if spines is None else spines
        edges, by_id = set(self.edges(nodes, spines)), {node.id: node for node in nodes}
        if "staff" not in self.grammar.numbers:  # only in cross-validation does a model learn these
            edges |= set(staff_edges(nodes, spines, edges, omniomr=rules.follows_omniomr(nodes)))
        unknown = {node.id for node in self.unknown(nodes)}
        for node in nodes:
            node.targets = []
        for source, target in sorted(rules.add_by_rule(nodes, edges)):
            if source not in unknown:
                by_id[source].targets.append(target)

    def edges(self, nodes: Sequence[Node], spines: np.ndarray | None = None) -> dict[tuple[int, int], float]:
        """The model's edges, by the ids of their ends, with their probabilities. `link` adds those found by rule."""
        layout = lay_out(nodes, self.grammar, spines)
        if len(layout.kinds) < 2:
            return {}
        ends, logits = self._in_context(layout) if self.card["scorer"] == "context" else self._all_pairs(layout)
        found = [(nodes[a].id, nodes[b].id) for a, b in layout.places[ends.T].tolist()]
        return dict(zip(found, (1 / (1 + np.exp(-logits))).tolist(), strict=True))

    def _in_context(self, layout: SymbolLayout) -> tuple[np.ndarray, np.ndarray]:
        inputs = describe(layout, self.grammar)
        logits = self.session.run(None, inputs)[0] if len(inputs["pairs"]) else np.empty(0)
        return inputs["ends"][:2, logits > 0], logits[logits > 0]

    def _all_pairs(self, layout: SymbolLayout) -> tuple[np.ndarray, np.ndarray]:
        if (count := len(layout.kinds)) > MOST_FOR_ALL_PAIRS:
            raise UsageError(f"a scorer of all pairs takes at most {MOST_FOR_ALL_PAIRS:,} symbols")
        given = {"kinds": layout.kinds, "boxes": page_shares(layout)}
        blocks = 1 if self.card["scorer"] == "kernel" else count * count // _PAIRS_AT_ONCE + 1
        parts = np.array_split(np.arange(count), blocks)
        logits = np.concatenate([self.session.run(None, given | {"sources": part})[0] for part in parts])
        np.fill_diagonal(logits, -1)
        return np.array(np.nonzero(logits > 0)), logits[logits > 0]


def page_shares(layout: SymbolLayout) -> np.ndarray:
    """MuNG does not state a page's size. Both sides share a scale, so that shapes are alike on all pages."""
    return np.asarray(layout.boxes / max(layout.boxes.max(), 1))


@cache
def load_linker(path: str | Path = SHIPPED) -> Linker:
    return Linker(Path(path))
