"""How well nodes and edges are found from a page's image alone."""

from pathlib import Path

from notula.graphs.corpus import page_ink
from notula.graphs.pages.reading import recognise_handwriting
from notula.graphs.scores import Edges, MatchCounts, count_edges, match_nodes
from notula.notation.graph import Page
from notula.notation.mung import Node, read_mung


def score_page(
    path: Path, model: Path | None, overlap: float, nodes: MatchCounts, edges: MatchCounts
) -> tuple[list[Node], list[Node], dict[str, Edges]]:
    """Read the image that a MuNG file's masks make, and add to both tallies."""
    truth = read_mung(path).nodes
    pixels = 255 - page_ink(path, truth)
    seen = recognise_handwriting(pixels, Page(1, str(path), 0, *pixels.shape[::-1]), model)
    found = seen.mung.nodes if seen and seen.mung else []
    return truth, found, count_edges(edges, truth, found, match_nodes(nodes, truth, found, overlap))
