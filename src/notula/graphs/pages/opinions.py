"""Let the linked graph give a second opinion on each note, beside what the detector saw at its head."""

import numpy as np

from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.notes import note_marks
from notula.reader.chords import between
from notula.reader.detect import Detection

_SAME_HEAD = 0.4  # staff spaces
_ODDS = 12  # by how much the graph's word raises a label's odds
_ASKED = ("stems", "value_up", "value_down", "beam_up", "beam_down", "dots_up", "dots_down", "accidental")


def add_opinions(detections: list[Detection], scene: MungGeometry, units: float) -> None:
    """`units` is the size of a staff space in the scene's boxes."""
    zoom = scene.space / units
    for mark in note_marks(scene).values():
        x, y = zoom * mark.x, zoom * mark.y
        near = [d for d in between(detections, x - _SAME_HEAD, x + _SAME_HEAD) if d.kind == "head"]
        head = min(near, key=lambda d: abs(d.y - y), default=None)
        if head is None or abs(head.y - y) > _SAME_HEAD:
            continue
        for name in _ASKED:
            if (column := head.legend.columns.get((name, mark.labels.get(name, "")))) is not None:
                head.chances[column] *= _ODDS
                head.spread(name)[:] /= head.spread(name).sum()
        # Heads on one slanting stem guess different ends for it, and would fall apart.
        for name in ("tip_up", "tip_down", "next_up", "next_down"):
            if name in mark.places:
                head.place(name)[:] = np.multiply(zoom, mark.places[name]).tolist()
