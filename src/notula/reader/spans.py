"""Stage 5d: slurs, hairpins and octave lines, each from its two ends and the ink between them."""

from collections.abc import Callable
from itertools import product

import numpy as np

from notula.reader.chords import Group
from notula.reader.detect import CELL, Detection
from notula.reader.marks import Scene, gap

_ALONG = np.linspace(0.06, 0.94, 20)
# Arcs from round to flat-topped and from one skew to the other, each 1 high.
_SHAPES = np.array(
    [(4 * _ALONG**skew * (1 - _ALONG**skew)) ** flat for skew, flat in product((0.65, 1, 1.5), (1, 0.6))]
)
_ARCS = (np.linspace(0.05, 1, 10)[:, None, None] * _SHAPES).reshape(-1, len(_ALONG))
_LONGEST_DASH_GAP = 3.0
_LONGEST_ACCENT = 2.9

Pair = tuple[Detection, Detection]


def link_spans(scene: Scene) -> None:
    for start, end in _pairs(scene, "curve", "curve", _curve_fits):
        _curve(scene, start, end)
    for name in ("crescendo", "diminuendo"):
        for start, end in _pairs(scene, name, "hairpin", lambda a, b: abs(a.y - b.y) < 1 + 0.25 * (b.x - a.x)):
            if name == "diminuendo" and end.x - start.x < _LONGEST_ACCENT:
                _long_accent(scene, start, end)
                continue
            owner = scene.owner(start.x, (start.y + end.y) / 2)
            scene.place(start.column + 0.5, owner, "wedge", name)
            scene.place(end.column, owner, "wedge", "stop")
            scene.ledger.link(start, end, "span")
    for sign in scene.of_kind("octave_8", "octave_15", least=0.3):
        _octave_line(scene, sign)


def _long_accent(scene: Scene, start: Detection, end: Detection) -> None:
    """Older plates draw accents so wide that they look like hairpins."""
    notes = [group for group in scene.between(start.x - 1, end.x) if group.event.heads and gap(group, start.y) < 5]
    if host := min(notes, key=lambda group: gap(group, start.y) + abs(group.last.x - start.x - 0.6), default=None):
        host.event.marks = (*(mark for mark in host.event.marks if mark[0] != "accent"), ("accent", ""))


def _curve_fits(start: Detection, end: Detection) -> bool:
    agree = float(start.spread("arch") @ end.spread("arch"))
    return agree > 0.1 and abs(start.y - end.y) < 2.5 + 1.1 * (end.x - start.x)


def _pairs(scene: Scene, name: str, ink: str, fits: Callable[[Detection, Detection], bool]) -> list[Pair]:
    starts, ends = (scene.of_kind(f"{name}_{end}", least=0.15) for end in ("start", "end"))
    if not starts or not ends:
        return []
    line = scene.findings.widened(ink)
    options = []
    for start in starts:
        guess = start.place("other_end")
        # Only a long curve is out of sight from its own start.
        reach = guess[0] + 4 + 0.5 * (guess[0] - start.x) if guess[0] - start.x < 8 else np.inf
        for end in [end for end in ends if start.x + 0.7 < end.x < reach and fits(start, end)][:14]:
            length = end.x - start.x
            miss = np.hypot(*np.subtract(guess, (end.x, end.y))) + np.hypot(
                *np.subtract(end.place("other_end"), (start.x, start.y))
            )
            score = _inked(line, start, end, curved=name == "curve") - 0.25 * min(1.0, miss / (2 + length))
            score += 0.25 * (start.probability + end.probability)
            if score > 0.72:
                options.append((score, start, end))
    pairs, used = [], set()
    for _, start, end in sorted(options, key=lambda option: -option[0]):
        if start not in used and end not in used:
            used |= {start, end}
            pairs.append((start, end))
    return pairs


def _inked(line: np.ndarray, start: Detection, end: Detection, *, curved: bool) -> float:
    """How much of the best-fitting arc between two points lies on the line map."""
    length = end.x - start.x
    rise = (0.9 + 0.9 * np.sqrt(length)) * (-1 if start.chance("arch", "over") + end.chance("arch", "over") > 1 else 1)
    ys = start.y + (end.y - start.y) * _ALONG + (rise * _ARCS if curved else np.zeros((1, 1)))
    rows = (ys / CELL).astype(int).clip(0, len(line) - 1)
    columns = ((start.x + length * _ALONG) / CELL).astype(int).clip(0, line.shape[1] - 1)
    return float(line[rows, columns].mean(1).max())


def _anchor(scene: Scene, end: Detection, inwards: int) -> Group | None:
    """The note that a curve's end leans on. `inwards` is the direction in which the curve goes on."""
    over = end.best("arch") == "over"

    def distance(group: Group) -> float:
        beyond = inwards * (group.last.x - end.x)
        inside = (group.event.bottom < end.y - 0.5) if over else (group.event.top > end.y + 0.5)
        return max(1.3 * beyond, -0.6 * beyond) + 0.45 * gap(group, end.y) + 1.5 * inside + 2 * (not group.event.heads)

    best = min(scene.between(end.x - 4, end.x + 4), key=distance, default=None)
    return best if best and distance(best) < 4 else None


def _curve(scene: Scene, start: Detection, end: Detection) -> None:
    first, last = _anchor(scene, start, 1), _anchor(scene, end, -1)
    own = [group for group in scene.groups if group.event.staff == (first.event.staff if first else end.staff)]
    leaves = end.x > scene.system.staves[end.staff].right - 2 and (not last or last is first or end.x > last.last.x + 1)
    enters = bool(own) and start.x < own[0].last.x - 0.8
    first, last = None if enters else first, None if leaves else last
    if (not first and not enters) or (not last and not leaves) or (first and first is last):
        return
    if _is_tie(scene, first, last, start, end):
        return
    if first and last and _is_tuplet_arc(scene, start, end):
        return
    # A slur that runs over a line's end is matched with the next line's by its staff and arch.
    staff = (first or last).event.staff if first or last else 0  # type: ignore[union-attr]
    key = scene.ledger.id(start) if first and last else -1 - 2 * staff - (start.best("arch") == "over")
    if first:
        first.event.slurs += (("start", key),)
    if last:
        last.event.slurs += (("stop", key),)
    if first and last:
        scene.ledger.link(start, end, "span")
        scene.ledger.link(first.last, last.last, "slur")


def _is_tuplet_arc(scene: Scene, start: Detection, end: Detection) -> bool:
    """A short arc that hugs a tuplet's number is its bracket."""
    x, y = (start.column + end.column) / 2, (start.y + end.y) / 2
    marks = (mark for bar in scene.bars for mark in bar.tuplet_marks if mark.odds > 0)
    return end.x - start.x < 3.5 and any(abs(mark.x - x) < 0.8 and abs(mark.y - y) < 1 for mark in marks)


def _is_tie(scene: Scene, first: Group | None, last: Group | None, start: Detection, end: Detection) -> bool:
    """If the curve joins neighbouring heads of one pitch, tell them so."""
    outs, ins = (
        [
            (head, seen)
            for head in group.members
            for seen in group.event.heads
            if seen.symbol == scene.ledger.id(head) and abs(head.y - point.y) < 1.7
        ]
        if group
        else []
        for group, point in ((first, start), (last, end))
    )
    if not first or not last:
        return any(seen.tie_out > 0.4 for _, seen in outs) or any(seen.tie_in > 0.4 for _, seen in ins)
    between = [g for g in scene.between(first.last.x + 1.4, last.last.x - 1.4) if g.event.staff == first.event.staff]
    pairs = [
        (abs(head.y - start.y), a, b) for head, a in outs for _, b in ins if (a.staff, a.step) == (b.staff, b.step)
    ]
    if not pairs or first.event.smallness > 0:
        return False
    _, a, b = min(pairs, key=lambda pair: pair[0])
    plain = not between and len(first.members) == 1 and not (b.accidental and b.accidental != a.accidental)
    if a.tie_out + b.tie_in < 0.5 and (not plain or first.event.marks):
        return False
    a.tie_out, b.tie_in = max(a.tie_out, 0.6), max(b.tie_in, 0.6)
    return True


def _octave_line(scene: Scene, sign: Detection) -> None:
    staff = scene.system.staves[sign.staff]
    right = x = sign.box[2]
    while x < min(right + _LONGEST_DASH_GAP, staff.right):
        y = sign.y + staff.middle(x) - staff.middle(sign.x)
        strip = scene.findings.window("octave", x, y - 1.3, x, y + 1.3)
        right = x if strip.size and strip.max() > -1.2 else right
        x += CELL
    notes = [group for group in scene.between(sign.box[0] - 0.8, right + 0.7) if group.event.heads]
    if right < sign.box[2] + 0.7 or not notes:
        return
    # Lines over a staff are far commoner than lines under one.
    nearest = min(notes, key=lambda group: gap(group, sign.y) + 2 * (group.last.y < sign.y))
    number, octaves = nearest.event.staff, 1 + (sign.kind == "octave_15")
    above = sign.y < scene.system.staves[number].middle(sign.x)
    heads = [
        (group, head) for group in notes for head in group.event.heads if head.staff == number and not head.octaves
    ]
    if not heads:
        return
    for _, head in heads:
        head.octaves = octaves if above else -octaves
    size = 1 + 7 * octaves
    scene.place(heads[0][0].event.x, (number, above), "octave-shift", f"{'down' if above else 'up'} {size}")
    scene.place(heads[-1][0].event.x + 0.1, (number, above), "octave-shift", f"stop {size}")
    scene.ledger.link(heads[0][0].last, sign, "mark")
