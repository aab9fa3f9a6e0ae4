"""From a page's MuNG graph to the labels that the detector learns: those of print, and the nodes themselves."""

from functools import partial
from itertools import pairwise

import numpy as np

from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.notes import count_dots, note_marks
from notula.graphs.pages.vocabulary import ACCIDENTALS, HEADS, NODE_KINDS, RESTS, SPINE
from notula.graphs.shapes import LYING, STATIONS, TALL, UPRIGHT
from notula.notation.mung import Node
from notula.notation.music import Clef
from notula.notation.vocabulary import NODE, Label
from notula.training.synthesis.draft import SheetDraft, around
from notula.training.synthesis.engraving.frame import barline_kind

_PLAIN = {
    **{"augmentationDot": "dot", "multiMeasureRest": "multi_rest", "repeat1Bar": "bar_repeat", "breathMark": "breath"},
    **{"articulationStaccato": "staccato", "articulationAccent": "accent", "articulationTenuto": "tenuto"},
    **{"fermataAbove": "fermata", "fermataBelow": "fermata", "arpeggio": "arpeggio"},
    **{"ornamentTrill": "trill", "ornament": "inverted_mordent"},
    **{"timeSigCommon": "time_common", "timeSigCutCommon": "time_cut"},
}
_CLEFS = {"gClef": "G", "fClef": "F", "cClef": "C"}
_NUMERALS = {f"numeral{digit}": digit for digit in range(10)}
_LINES = ("barline", "barlineHeavy")
_BERNSTEIN = np.column_stack([c * STATIONS**i * (1 - STATIONS) ** (3 - i) for i, c in enumerate((1, 3, 3, 1))])


def label_page(scene: MungGeometry) -> SheetDraft:
    draft = SheetDraft(marks=list(note_marks(scene).values()))
    _frame(scene, draft)
    for node in scene.nodes:
        _sign(scene, draft, node)
        _line(scene, draft, node)
        if node.kind in NODE_KINDS:
            _node(scene, draft, node)
    return draft


def _node(scene: MungGeometry, draft: SheetDraft, node: Node) -> None:
    kind, spine = NODE + node.kind, scene.spine[node].tolist()
    if node.kind not in TALL:
        mark = draft.mark(kind, spine[2], scene.box[node])
        if node.kind in LYING or node.kind in UPRIGHT:
            mark.places |= zip(SPINE, spine[:2] + spine[3:], strict=True)
        return
    # The middle of a line through many staves cannot be told from nearby, so each staff finds its own piece.
    staves, (left, top, right, bottom) = scene.crossed(node), scene.box[node]
    for staff in staves:
        y = scene.y_at(staff, left)
        box = left, top if staff is staves[0] else y - 3, right, bottom if staff is staves[-1] else y + 3
        draft.mark(kind, (scene.x_at(node, y), y), box, joined=scene.reach(staff, [node]))


def _frame(scene: MungGeometry, draft: SheetDraft) -> None:
    braces = scene.of_kind(["brace"])
    openings = [n for group in scene.of_kind(["staffGrouping"]) for n in scene.targets(group, TALL[:2] + TALL[3:5])]
    for staff in scene.staves:
        points = [tuple(point) for point in scene.spine[staff].tolist()]
        for a, b in pairwise(points):
            draft.trace("staff", a, b)
        joined, brace = scene.reach(staff, openings), scene.reach(staff, braces)
        draft.mark("staff_start", points[0], around(points[0], 0.4, 4), joined=joined, brace=brace)
    for separator in scene.of_kind(["measureSeparator"]):
        for staff in scene.crossed(separator):
            lines = [line for line in scene.targets(separator, _LINES) if staff in scene.crossed(line)]
            if lines:
                y = scene.y_at(staff, scene.centre(separator)[0])
                xs = [scene.x_at(line, y) for line in lines]
                point, kind = (float(np.mean(xs)), y), _barline_kind(scene, lines)
                draft.mark(kind, point, around(point, np.ptp(xs) + 0.3, 4), joined=scene.reach(staff, lines))


def _barline_kind(scene: MungGeometry, lines: list[Node]) -> str:
    dots = [d for line in lines for sign in scene.sources(line, ["repeat"]) for d in scene.targets(sign, ["repeatDot"])]
    before, after = (any(side * (dot.centre[0] - lines[0].centre[0]) > 0 for dot in dots) for side in (-1, 1))
    return barline_kind(len(lines) > 1, any(line.kind == "barlineHeavy" for line in lines), before, after)


def _clef(scene: MungGeometry, node: Node) -> Clef:
    line = {"gClef": 2, "fClef": 4}.get(node.kind) or min(4, max(1, 3 + round(scene.height(node))))
    return Clef(_CLEFS[node.kind], line, 0)


def _mark(
    scene: MungGeometry, draft: SheetDraft, node: Node, kind: str, step: int | None = None, **labels: Label
) -> None:
    """With a step, the point moves to where print would have it, as far as the symbol reaches."""
    (x, y), box = scene.centre(node), scene.box[node]
    own = y if step is None else min(max(y + scene.height(node) - step / 2, box[1]), box[3])
    draft.mark(kind, (x, own), box, step=round(2 * scene.height(node)) if step is None else step, **labels)


def _sign(scene: MungGeometry, draft: SheetDraft, node: Node) -> None:
    mark = partial(_mark, scene, draft, node)
    if node.kind in _PLAIN:
        mark(_PLAIN[node.kind])
    elif node.kind in RESTS:
        mark("rest", value_up=RESTS[node.kind], dots_up=count_dots(scene, node), size="normal")
    elif node.kind in _CLEFS:
        mark(f"clef_{node.kind[0]}", 2 * (_clef(scene, node).line - 3))
    elif node.kind in _NUMERALS and (owners := scene.sources(node, ["timeSignature", "tuple"])):
        mark("tuplet_digit" if owners[0].kind == "tuple" else "time_digit", digit=_NUMERALS[node.kind])
    elif node.kind == "dynamicsText":
        letters = [n.kind[-1].lower() for n in scene.targets(node) if n.kind.startswith("character")]
        mark("dynamic", dynamic="".join(letters))
    elif node.kind in ACCIDENTALS:
        _accidental(scene, draft, node)


def _accidental(scene: MungGeometry, draft: SheetDraft, node: Node) -> None:
    keys, heads = scene.sources(node, ["keySignature"]), scene.sources(node, HEADS)
    if keys and "Double" not in node.kind:
        _mark(scene, draft, node, f"key_{ACCIDENTALS[node.kind]}", _key_step(scene, keys[0], node))
    elif heads and not keys:
        box = scene.box[node]
        draft.mark(
            ACCIDENTALS[node.kind], (scene.centre(node)[0], min(max(scene.centre(heads[0])[1], box[1]), box[3])), box
        )


def _key_step(scene: MungGeometry, key: Node, sign: Node) -> int:
    """The step that the sign was meant for, by its place in the signature, if it stands anywhere near."""
    _, top, _, bottom = scene.box[sign]
    seen = 2 * scene.height(sign, top + (bottom - top) * (0.72 if sign.kind == "accidentalFlat" else 0.5))
    staff = scene.staff_of(key)
    clefs = [clef for clef in scene.sources(staff, _CLEFS) if clef.centre[0] < sign.centre[0]]
    if not clefs or sign.kind == "accidentalNatural":
        return round(seen)
    first, interval = (3, 4) if sign.kind == "accidentalSharp" else (6, 3)
    step = first + interval * scene.targets(key, [sign.kind]).index(sign) - _clef(scene, clefs[-1]).middle
    step += 7 * round((seen - step) / 7)
    return step if abs(step - seen) < 1.8 else round(seen)


def _line(scene: MungGeometry, draft: SheetDraft, node: Node) -> None:
    spine, (left, top, right, bottom) = scene.spine[node], scene.box[node]
    start, end = tuple(spine[0].tolist()), tuple(spine[-1].tolist())
    if node.kind in ("slur", "tie"):
        draft.curve(np.linalg.lstsq(_BERNSTEIN, spine)[0], 0.2)
    elif node.kind == "beam":
        draft.trace("beam", start, end)
    elif node.kind.endswith("Hairpin"):
        draft.trace("hairpin", start, end)
        draft.span("crescendo" if "Crescendo" in node.kind else "diminuendo", start, end)
    elif node.kind in ("tempoText", "otherText"):
        height = bottom - top
        draft.band("words", (left, bottom - 0.2 * height), right - left, height)
