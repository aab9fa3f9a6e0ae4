"""Give the round heads that Verovio engraved other shapes: shape notes, letters, drums, breves and longas."""

import math
from collections.abc import Callable

from notula.notation.vocabulary import HEAD_SHAPES, Label, LabelledSymbol
from notula.training.synthesis.draft import around, box_of
from notula.training.synthesis.drawing.typefaces import BLANK, lettered_head, shaped_head
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.sheet import Box, LineKind, Point

# Each degree of the scale, from the tonic up.
_SEVEN_SHAPES = ("triangle", "re", "diamond", "fa", "normal", "square", "ti")
_FOUR_SHAPES = ("fa", "normal", "square", "fa", "normal", "square", "diamond")

_CYMBALS = {"x": 12, "circle-x": 2, "diamond": 2, "triangle": 1, "cross": 0.7, "normal": 1}
_DRUMS = {
    "normal": 24,
    "x": 1.5,
    "slashed": 1,
    "circled": 0.6,
    "triangle": 0.5,
    "inverted triangle": 0.7,
    "square": 0.4,
}
_BREVE_STYLES = {"round": 5, "square": 3, "ruled": 2}
_LONGAS = 0.45  # their share of the breves
_CUE_SIZES = 0.62, 0.74  # of a full head
_LOWEST_CYMBAL, _HI_HAT_PEDAL, _FIRST_LEDGER = 4, -5, 6  # steps

# Where a stem meets each shape, in heights of the head below its middle: for a stem going up, and for one going down.
_STEM_ROOTS = {
    **{"x": (-0.45, 0.45), "triangle": (0.5, 0.5), "inverted triangle": (-0.5, -0.5), "re": (-0.2, -0.5)},
    **{"fa": (0.5, -0.5), "square": (0.5, -0.5)},
}


class _Recutter:
    """Changes heads in place. It indexes the page once, since there may be a thousand of them."""

    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft = page, page.draft
        self.glyphs = {box: i for i, (_, box, _) in enumerate(self.draft.glyphs)}
        self.stems = {stroke[2:4]: i for i, stroke in enumerate(self.draft.strokes) if stroke[5] == LineKind.STEM}
        self.heads = [head for head in self.draft.of_kind("head") if head.labels["shape"] == "normal"]
        ring, diamond = page.between(1.0, 1.45), page.pick((1, page.between(0.75, 1.1)))
        # The width and height of this page's shapes, relative to a round head's.
        self.proportions = {
            "circle-x": (max(1, ring / 1.2), ring),
            "diamond": (diamond**0.5, diamond),
            "square": (1, 0.85),
        }

    def recut(self, head: LabelledSymbol, name: str, box: Box) -> None:
        self.draft.glyphs[self.glyphs[box_of(head)]] = name, box, (head.x, head.y)
        head.places |= {"top_left": box[:2], "bottom_right": box[2:]}

    def shrink(self, head: LabelledSymbol, size: float) -> None:
        """Towards its stem, which it must still touch."""
        name, (width, height) = self.draft.glyphs[self.glyphs[box_of(head)]][0], _size(head)
        if tip := head.places.get("tip_up") or head.places.get("tip_down"):
            head.x += (1 - size) * (tip[0] - head.x)
        self.recut(head, name, around((head.x, head.y), size * width, size * height))

    def reshape(self, head: LabelledSymbol, shape: str) -> None:
        width, height = _size(head)
        if shape == "normal" or _value(head) == "breve" or (shape == "circle-x" and _is_open(head)):
            return
        head.labels["shape"] = shape
        if shape == "slashed":
            lean = self.page.pick((-0.7, 0.7)) * height
            self.draft.stroke((head.x - 0.8 * width, head.y - lean), (head.x + 0.8 * width, head.y + lean), 0.13)
        elif shape == "circled":
            self.draft.glyph("thin ring", around((head.x, head.y), 1.5 * width, 1.5 * width))
        else:
            name = shape if shape != "fa" else "fa down" if head.labels["stems"] == "down" else "fa up"
            wider, higher = self.proportions.get(shape, (1, 1))
            box = around((head.x, head.y), min(width, 1.4) * wider, height * higher)
            self.recut(head, shaped_head(name, _is_open(head)), box)
            self._meet_stems(head, _STEM_ROOTS.get(shape, (0.0, 0.0)))

    def _meet_stems(self, head: LabelledSymbol, roots: tuple[float, float]) -> None:
        for tip, root in zip(("tip_up", "tip_down"), roots, strict=True):
            if (index := self.stems.get(head.places.get(tip, ()))) is not None:
                x, y, *rest = self.draft.strokes[index]
                if abs(y - head.y) < 0.3:  # else the stem starts at another head of the chord
                    self.draft.strokes[index] = x, head.y + root * _size(head)[1], *rest

    def reshape_all(self, shape_of: Callable[[int], str]) -> None:
        for head in self.heads:
            self.reshape(head, shape_of(int(head.labels["step"])))


def _size(head: LabelledSymbol) -> tuple[float, float]:
    left, top, right, bottom = box_of(head)
    return right - left, bottom - top


def _value(head: LabelledSymbol) -> str:
    return str(head.labels.get("value_up") or head.labels["value_down"])


def _is_open(head: LabelledSymbol) -> bool:
    return _value(head) in ("breve", "whole", "half")


def shape_notes(page: PageEditor) -> None:
    scale, tonic = page.pick((_FOUR_SHAPES, _SEVEN_SHAPES, _SEVEN_SHAPES)), page.count(0, 6)
    _Recutter(page).reshape_all(lambda step: scale[(step - tonic) % 7])


def odd_heads(page: PageEditor) -> None:
    """Here and there a harmonic, a spoken note, or a note in brackets."""
    recutter, shapes = _Recutter(page), [shape for shape in HEAD_SHAPES if shape != "slash"]
    for head in page.some(recutter.heads, 0.04):
        recutter.reshape(head, page.pick(("x", "diamond", page.pick(shapes))))
    for head in page.some(recutter.heads, 0.015):
        _bracket(page, head)


def cue_heads(page: PageEditor) -> None:
    """Some programs make only the heads of a cue small, and leave its stems and beams as they were."""
    recutter, size = _Recutter(page), page.between(*_CUE_SIZES)
    plain = {head for head in recutter.heads if head.labels["size"] == "normal" and _value(head) != "breve"}
    for bar in page.some((bar for staff in page.staves for bar in page.bars(staff)), 0.25):
        for head in (note for note in bar.notes if note in plain and note.labels["stems"] != "both"):
            recutter.shrink(head, size)
            head.labels |= {"size": "small", "cue": 1}
            plain.remove(head)


def held_whole_notes(page: PageEditor) -> None:
    """Plates set a held note so close to the first note of a figure, on its line or the next, that the two touch."""
    everything = page.draft.of_kind("head", "dot")
    for bar in page.some((bar for staff in page.staves for bar in page.bars(staff) if bar.notes), 0.5):
        first = page.pick([note for note in bar.notes if note.x < bar.notes[0].x + 0.3])
        if first.labels.get("stems") not in ("up", "down") or _is_open(first) or first.labels["size"] != "normal":
            continue
        side = 1 if first.labels["accidental"] != "none" else page.pick((1, 1, -1))
        step = int(first.labels["step"])
        step += page.pick((0, 0, 0, 1, -1)) if abs(step) < _FIRST_LEDGER - 1 else 0
        point = first.x + side * page.between(1.1, 1.5), bar.staff.y_of(step)
        if all(own is first or abs(own.x - point[0]) > 1.4 or abs(own.y - point[1]) > 0.9 for own in everything):
            _add_whole_note(page, point, step)


def _add_whole_note(page: PageEditor, point: Point, step: int) -> None:
    labels: dict[str, Label] = {"shape": "normal", "size": "normal", "stems": "none", "accidental": "none"}
    labels |= {"value_up": "whole", "dots_up": 0, "beam_up": "none", "tremolo": 0, "tie_in": 0, "tie_out": 0}
    page.draft.sign("E0A2", around(point, 1.6, 1.05), "head", step=step, **labels)
    for ledger in range(_FIRST_LEDGER, abs(step) + 1, 2):
        y = point[1] + (step - math.copysign(ledger, step)) / 2
        page.draft.stroke((point[0] - 1.1, y), (point[0] + 1.1, y), 0.14, LineKind.LEDGER)


def drum_heads(page: PageEditor) -> None:
    """Each line has its usual shape, and now and then another, as a ride cymbal has for its bell."""

    def any_shape(step: int) -> str:
        return page.weighted(_CYMBALS if step >= _LOWEST_CYMBAL or step == _HI_HAT_PEDAL else _DRUMS)

    recutter = _Recutter(page)
    usual = {step: any_shape(step) for step in sorted({int(head.labels["step"]) for head in recutter.heads})}
    recutter.reshape_all(lambda step: any_shape(step) if page.chance(0.2) else usual[step])
    for head in page.some(recutter.heads, page.pick((0, 0.15))):
        if 0 <= int(head.labels["step"]) < _LOWEST_CYMBAL:
            _bracket(page, head)
    for head in page.some(recutter.heads, page.pick((0, 0.1, 0.2))):
        if head.labels["shape"] == "x":
            _open_or_closed(page, head)


def _bracket(page: PageEditor, head: LabelledSymbol) -> None:
    head.labels["bracketed"] = "round"
    reach, height = _size(head)[0] / 2 + page.between(0.25, 0.45), page.between(1.2, 1.8)
    for code, side in (("E0F5", -1), ("E0F6", 1)):
        page.draft.glyph(code, around((head.x + side * reach, head.y), 0.42, height))


def _open_or_closed(page: PageEditor, cymbal: LabelledSymbol) -> None:
    name, kind = page.pick((("ring", "harmonic"), ("ring", "harmonic"), (shaped_head("cross", False), "stopped")))
    top, size = cymbal.places.get("tip_up", (0, cymbal.y - 0.5))[1], page.between(0.65, 1.1)
    page.draft.sign(name, around((cymbal.x + page.between(0, 0.5), top - page.between(1, 1.6)), size, size), kind)


def lettered_heads(page: PageEditor) -> None:
    """Beginners' books print each note's name inside its head."""
    recutter, offset, swell = _Recutter(page), page.count(0, 6), page.between(1.0, 1.2)
    widest = page.between(1.05, 1.3)
    letters, covers_lines = page.pick(("ABCDEFG", "ABCDEFG", "AHCDEFG")), page.chance(0.8)
    for head in recutter.heads:
        if head.labels["size"] == "normal" and _value(head) != "breve":
            head.labels["letter"] = letter = letters[(int(head.labels["step"]) + offset) % 7]
            width, height = _size(head)
            box = around((head.x, head.y), min(width, widest), height * swell)
            recutter.recut(head, lettered_head(letter, _is_open(head)), box)
            if covers_lines:
                page.draft.glyph(BLANK, around((head.x, head.y), 0.9, 0.4))


def breves(page: PageEditor) -> None:
    """Round or square breves, and longas, which are breves with a stem. Verovio's own are all square."""
    recutter, style = _Recutter(page), page.weighted(_BREVE_STYLES)
    square = style == "square"
    glyph = page.pick(("square breve", "E0A1")) if square else "E0A0"
    width = page.between(1.4, 2.4) if square else page.between(1.9, 2.6)
    height = page.between(1.3, 1.8) if square else page.between(1.15, 1.6)
    down_on_the_left, stem = page.chance(0.5), page.between(1.3 if square else 2.4, 3.5)
    for head in (head for head in recutter.heads if _value(head) == "breve"):
        box = around((head.x, head.y), width, height)
        if style == "ruled":
            _ruled_breve(recutter, head, box)
        else:
            recutter.recut(head, glyph, box)
        if head.labels["stems"] == "none" and page.chance(_LONGAS):
            side = page.pick(("down", "up"))
            x = box[0] + 0.06 if side == "down" and down_on_the_left else box[2] - 0.06
            _add_stem(page, head, side, (x, head.y + (stem if side == "down" else -stem)))


def _ruled_breve(recutter: _Recutter, head: LabelledSymbol, box: Box) -> None:
    """A whole note's head between two thin lines."""
    left, top, right, bottom = box
    recutter.recut(head, "E0A2", around((head.x, head.y), right - left - 0.35, 1.05))
    for x in (left + 0.06, right - 0.06):
        recutter.draft.stroke((x, top), (x, bottom), 0.1)


def _add_stem(page: PageEditor, head: LabelledSymbol, side: str, tip: Point) -> None:
    page.draft.stroke((tip[0], head.y), tip, 0.13, LineKind.STEM)
    own = {name: head.labels.pop(f"{name}_up") for name in ("value", "dots", "beam")}
    head.labels |= {"stems": side, **{f"{name}_{side}": label for name, label in own.items()}}
    head.places[f"tip_{side}"] = tip
