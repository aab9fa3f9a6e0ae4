"""What a graph's edges say about each note: its step, stems, value, dots, accidental and ties."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.vocabulary import ACCIDENTALS, FLAGS, HEADS
from notula.notation.mung import Node
from notula.notation.vocabulary import VALUES, Label, LabelledSymbol

_OPEN = {"noteheadHalf": "half", "noteheadHalfSmall": "half", "noteheadWhole": "whole"}
_BESIDE_STEM = np.array([-1.0, -0.7, -0.4, 0.4, 0.7, 1.0])


def note_marks(scene: MungGeometry) -> dict[Node, LabelledSymbol]:
    stems = {stem: _Stem(scene, stem) for stem in scene.of_kind(["stem"]) if scene.sources(stem, HEADS)}
    _follow_beams(list(stems.values()))
    return {
        head: _head(scene, head, [stems[s] for s in scene.targets(head, ["stem"])]) for head in scene.of_kind(HEADS)
    }


class _Stem:
    def __init__(self, scene: MungGeometry, node: Node) -> None:
        self.node, heads = node, scene.sources(node, HEADS)
        ys, (top, *_, bottom) = [scene.centre(head)[1] for head in heads], scene.spine[node]
        self.side = "up" if min(ys) - top[1] > bottom[1] - max(ys) else "down"
        self.tip = x, _ = tuple((top if self.side == "up" else bottom).tolist())
        # A head with two stems is linked to the beams and flags of both.
        sole = [head for head in heads if len(scene.targets(head, ["stem"])) == 1]
        carried = [
            other
            for other in dict.fromkeys(n for head in sole or heads for n in scene.targets(head, ["beam", *FLAGS]))
            if sole or (scene.y_at(other, x) < ys[0]) == (self.side == "up")
        ]
        self.beams = [other for other in carried if other.kind == "beam"]
        # One beam may be drawn in pieces from stem to stem, so count those that lie over one another.
        spans = [
            (scene.box[beam][0] < x + _BESIDE_STEM) & (x + _BESIDE_STEM < scene.box[beam][2]) for beam in self.beams
        ]
        stacked = max(1, int(np.sum(spans, 0).max())) if spans else 0
        self.hooks = max(stacked, max((FLAGS.get(other.kind, 0) for other in carried), default=0))
        self.before: _Stem | None = None
        self.after: _Stem | None = None


def _follow_beams(stems: list[_Stem]) -> None:
    under = defaultdict(list)
    for stem in sorted(stems, key=lambda stem: stem.tip):
        for beam in stem.beams:
            under[beam].append(stem)
    for row in under.values():
        for a, b in pairwise(row):
            if a.after is None or b.tip < a.after.tip:
                a.after, b.before = b, a


def _head(scene: MungGeometry, head: Node, stems: list[_Stem]) -> LabelledSymbol:
    x, y = scene.centre(head)
    accidentals = [ACCIDENTALS[sign.kind] for sign in scene.targets(head, ACCIDENTALS)]
    ties = [scene.centre(tie)[0] > x for tie in scene.targets(head, ["tie"])]
    strokes = [mark for stem in stems for mark in scene.targets(stem.node, ["multipleNoteTremolo"])]
    slashed = any(scene.targets(stem.node, ["graceNoteAcciaccatura"]) for stem in stems)
    sides = {stem.side for stem in stems}
    labels: dict[str, Label] = {
        "kind": "head",
        "step": _step(scene, head),
        "stems": "both" if len(sides) > 1 else next(iter(sides), "none"),
        "size": "slashed" if slashed else "small" if head.kind.endswith("Small") else "normal",
        "shape": "normal",
        "accidental": accidentals[-1] if accidentals else "none",
        "tie_out": int(any(ties)),
        "tie_in": int(not all(ties)),
        "tremolo": "between" if any(len(scene.sources(s, ["stem"])) > 1 for s in strokes) else min(3, len(strokes)),
    }
    mark = LabelledSymbol(x, y, labels, {"top_left": scene.box[head][:2], "bottom_right": scene.box[head][2:]})
    for side in sides or ["up"]:
        labels |= {f"value_{side}": _OPEN.get(head.kind, "quarter"), f"dots_{side}": count_dots(scene, head)}
        labels[f"beam_{side}"] = "none"
    for stem in stems:
        mark.places[f"tip_{stem.side}"] = stem.tip
        if stem.hooks and (head.kind not in _OPEN or len(stems) > 1):
            labels[f"value_{stem.side}"] = VALUES[min(3 + stem.hooks, len(VALUES) - 1)]
        if stem.after:
            mark.places[f"next_{stem.side}"] = stem.after.tip
        if stem.before or stem.after:
            labels[f"beam_{stem.side}"] = "begin" if not stem.before else "continue" if stem.after else "end"
    return mark


def count_dots(scene: MungGeometry, node: Node) -> int:
    xs = [scene.centre(dot)[0] for dot in scene.targets(node, ["augmentationDot"])]
    return min(3, int(bool(xs)) + int((np.diff(xs) > 0.35).sum()))


def _step(scene: MungGeometry, head: Node) -> int:
    """By the line or space that the head is linked to, or by counting its ledger lines."""
    (x, y), height = scene.centre(head), scene.height(head)
    if places := scene.targets(head, ["staffLine", "staffSpace"]):
        own = 2 * scene.height(head, scene.y_at(places[0], x))
        return 2 * round(own / 2) if places[0].kind == "staffLine" else 2 * int(own // 2) + 1
    ledgers = scene.targets(head, ["legerLine"])
    if not ledgers or abs(height) < 2:
        return round(2 * height)
    outwards = 1 if height > 0 else -1
    beyond = min(outwards * (scene.y_at(ledger, x) - y) for ledger in ledgers)
    return outwards * (4 + 2 * len(ledgers) + (beyond > 0.33 * (scene.box[head][3] - scene.box[head][1])))
