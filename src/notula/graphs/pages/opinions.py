"""Let the linked graph give a second opinion on each note, beside what the detector saw at its head."""

from dataclasses import replace

import numpy as np

from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.notes import note_marks
from notula.notation.vocabulary import LabelledSymbol
from notula.reader.layout.runs import between, by_x
from notula.reader.recognise.detections import StaffSymbol
from notula.reader.recognise.staff_symbols import Staff

_SAME_HEAD = 0.4  # staff spaces
_ODDS = 12  # by how much the graph's word raises a label's odds
_ASKED = ("stems", "value_up", "value_down", "beam_up", "beam_down", "dots_up", "dots_down", "accidental")


def with_opinions(staves: list[Staff], scene: MungGeometry, units: float) -> list[Staff]:
    """`units` is the size of a staff space in the scene's boxes."""
    zoom = scene.space / units
    heads = sorted((symbol for staff in staves for symbol in staff.symbols if symbol.kind == "head"), key=by_x)
    revised: dict[StaffSymbol, StaffSymbol] = {}
    for note in note_marks(scene).values():
        x, y = zoom * note.x, zoom * note.y
        head = min(between(heads, x - _SAME_HEAD, x + _SAME_HEAD), key=lambda own: abs(own.y - y), default=None)
        if head and abs(head.y - y) <= _SAME_HEAD:
            revised[head] = _revised(revised.get(head, head), note, zoom)
    return [replace(staff, symbols=[revised.get(symbol, symbol) for symbol in staff.symbols]) for staff in staves]


def _revised(seen: StaffSymbol, note: LabelledSymbol, zoom: float) -> StaffSymbol:
    head = replace(seen, chances=seen.chances.copy(), places=list(seen.places))
    for name in _ASKED:
        if (column := head.legend.columns.get((name, note.labels.get(name, "")))) is not None:
            head.chances[column] *= _ODDS
            head.spread(name)[:] /= head.spread(name).sum()
    # Heads on one slanting stem guess different ends for it, and would fall apart.
    for name in ("tip_up", "tip_down", "next_up", "next_down"):
        if name in note.places:
            head.places[head.legend.vectors[name]] = np.multiply(zoom, note.places[name]).tolist()
    return head
