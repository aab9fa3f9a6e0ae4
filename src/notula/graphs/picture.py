"""A picture of right, false and missed edges on their page."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from notula.files import replacing
from notula.graphs.scores import Edges
from notula.graphs.shapes import boxes_of, spines_of
from notula.notation.mung import Node

# Blue, green, red. These stay apart for the colour-blind, and errors are drawn thicker.
_PENS = {"right": ((115, 158, 0), 1), "false": ((0, 94, 213), 3), "missed": ((178, 60, 0), 3)}
_INK, _LONGEST_SIDE, _LEGEND = 185, 4000, 50


def write_picture(path: Path, truth: Sequence[Node], found: Sequence[Node], outcomes: dict[str, Edges]) -> None:
    extent = boxes_of([*truth, *found])[:, 2:].max(0, initial=400) + 20
    zoom = min(1.0, _LONGEST_SIDE / float(extent.max()))
    image = np.full((int(extent[1] * zoom) + _LEGEND, max(int(extent[0] * zoom), 640), 3), 255, np.uint8)
    page = image[_LEGEND:]
    for node in (node for node in truth if node.kind not in ("staff", "staffSpace")):
        left, top, right, bottom = (int(value * zoom) for value in node.box)
        if node.runs is None or zoom < 1:
            cv2.rectangle(page, (left, top), (right, bottom), (_INK,) * 3)
        else:
            page[top:bottom, left:right][node.mask] = _INK
    for i, (outcome, edges) in enumerate(outcomes.items()):
        nodes, (colour, width) = truth if outcome == "missed" else found, _PENS[outcome]
        middles = dict(
            zip((node.id for node in nodes), (spines_of(nodes)[:, 2] * zoom).astype(int).tolist(), strict=True)
        )
        for a, b in sorted(edges):
            cv2.line(page, middles[a], middles[b], colour, width, cv2.LINE_AA)
        cv2.putText(
            image, f"{len(edges)} {outcome}", (10 + 210 * i, 34), cv2.FONT_HERSHEY_SIMPLEX, 0.9, colour, 2, cv2.LINE_AA
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(cv2.imencode(".png", image)[1].tobytes())
