"""Recognise a handwritten page: find its symbols, and link them into a MuNG graph."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from notula.graphs.corpus import WEIGHTS
from notula.graphs.geometry import MungGeometry
from notula.graphs.link.linker import load_linker
from notula.graphs.pages.masks import place_nodes
from notula.graphs.pages.nodes import find_nodes
from notula.graphs.pages.opinions import with_opinions
from notula.notation.graph import Page
from notula.notation.mung import Document
from notula.reader.recognise.detector import load_detector
from notula.reader.recognise.recogniser import Recognised
from notula.reader.recognise.symbols import find_symbols

SHIPPED = WEIGHTS / "handwritten.onnx"  # in floating point, so that one file serves reading and training
TASK = "handwritten-symbols"
_FINE = 100  # units to a staff space, since a node's box is in whole numbers


def recognise_handwriting(
    pixels: np.ndarray, page: Page, model: Path | None = None, *, upright: bool = False
) -> Recognised | None:
    seen = find_symbols(pixels, load_detector(model or SHIPPED, TASK), page, upright=upright)
    if seen is None or not seen.staves:
        return None
    found = find_nodes(seen.output.nodes, seen.staves)
    nodes = place_nodes(found, seen.image, pixels)
    # The page may lie on its side, so the linker is shown the nodes as the detector saw them.
    as_seen = [replace(node, box=tuple((found[node.id].box * _FINE).astype(int).tolist())) for node in nodes]
    spines = np.array([found[node.id].spine for node in nodes], np.float32) * _FINE
    load_linker().link(as_seen, spines)
    staves = with_opinions(seen.staves, MungGeometry(as_seen, spines), _FINE)
    for node, linked in zip(nodes, as_seen, strict=True):
        node.targets = linked.targets
    mung = Document(Path(page.source).stem, nodes)
    return replace(Recognised.of(page, seen), staves=staves, handwritten=True, mung=mung)
