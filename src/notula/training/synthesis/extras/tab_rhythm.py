"""The stems, flags and beams that give tablature its rhythm."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from notula.training.synthesis.draft import EngravedStaff, around, centre
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.sheet import Box, LineKind

UP, DOWN = -1, 1

_FLAGS = {"half": 0, "quarter": 0, "eighth": 1, "16th": 2, "32nd": 3}
# The values within one beat, which share a beam. A full stop is a dot.
_BEATS = {
    **{"quarter": 5, "half": 1.5, "quarter.": 1, "half.": 0.3, "eighth": 1.5, "16th": 0.3, "eighth eighth": 5},
    **{"eighth eighth eighth eighth": 2, "eighth eighth eighth": 1, "16th 16th 16th 16th": 2.5, "eighth 16th 16th": 1},
    **{"16th 16th eighth": 1, "eighth. 16th": 1, "16th eighth 16th": 0.5, "32nd 32nd 16th eighth": 0.4},
}
# "below" and "above" stand clear of the staff; "hanging" and "rising" start at a fret and end level.
# "as notes" point away from the middle line and slope with the frets. "two voices" point both ways.
_STYLES = {"none": 3, "below": 2, "hanging": 1.2, "above": 1, "rising": 0.8, "as notes": 2, "two voices": 2}
_BEAM_PITCH = 0.75  # staff spaces
_STEEPEST_BEAM = 0.22


@dataclass
class Pluck:
    """The frets that sound together."""

    x: float
    frets: dict[int, Box]  # by string


@dataclass
class _Stem:
    x: float
    fret: Box  # the nearest one
    value: str
    dots: int
    tip: float = 0.0


class TabRhythm:
    """One page's style."""

    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft = page, page.draft
        self.style, self.length = page.weighted(_STYLES), page.between(2.2, 3.6)
        self.from_frets = self.style not in ("below", "above")
        self.sloped = self.style == "as notes" or (self.style == "two voices" and page.chance(0.5))

    @property
    def room_above(self) -> float:
        return 0.0 if self.style in ("none", "below", "hanging") else self.length + 0.5

    def draw(self, staff: EngravedStaff, plucks: list[Pluck]) -> None:
        if self.style == "two voices":
            self._voice(staff, [p for p in plucks if min(p.frets) <= staff.lines / 2], UP)
            self._voice(staff, [p for p in plucks if max(p.frets) > staff.lines / 2], DOWN)
        elif self.style != "none":
            sides = {"below": DOWN, "hanging": DOWN, "above": UP, "rising": UP}
            self._voice(staff, plucks, sides.get(self.style))

    def _voice(self, staff: EngravedStaff, plucks: list[Pluck], side: int | None) -> None:
        while plucks:
            values = self.page.weighted(_BEATS).split()
            beat, plucks = plucks[: len(values)], plucks[len(values) :]
            is_high = np.mean([string for pluck in beat for string in pluck.frets]) < (staff.lines + 1) / 2
            own_side = side or (DOWN if is_high else UP)
            nearest = max if own_side == DOWN else min
            stems = [
                _Stem(pluck.x, pluck.frets[nearest(pluck.frets)], value.removesuffix("."), value.count("."))
                for pluck, value in zip(beat, values, strict=False)
            ]
            self._set_tips(staff, stems, own_side)
            self._beat(staff, stems, own_side)

    def _set_tips(self, staff: EngravedStaff, stems: list[_Stem], side: int) -> None:
        xs, ys = np.array([(stem.x, centre(stem.fret)[1]) for stem in stems]).T
        if self.sloped:
            slope = np.clip((ys[-1] - ys[0]) / max(xs[-1] - xs[0], 1) / 2, -_STEEPEST_BEAM, _STEEPEST_BEAM)
            line = slope * (xs - xs[0])
            tips = line + side * ((side * (ys - line)).max() + self.length + 0.7)
        else:
            tips = np.full(len(stems), _edge(staff, side) + side * self.length)
        for stem, tip in zip(stems, tips.tolist(), strict=True):
            stem.tip = tip

    def _beat(self, staff: EngravedStaff, stems: list[_Stem], side: int) -> None:
        for i, stem in enumerate(stems):
            root = self._stem(staff, stem, side)
            role = "none" if len(stems) == 1 else "begin" if i == 0 else "end" if stem is stems[-1] else "continue"
            box = stem.x - 0.2, min(root, stem.tip), stem.x + 0.2, max(root, stem.tip)
            labels = {"value_up": stem.value, "dots_up": stem.dots, "beam_up": role}
            mark = self.draft.mark("tab_stem", (stem.x, stem.tip), box, **labels)  # type: ignore[arg-type]
            if role in ("begin", "continue"):
                mark.places["next_up"] = stems[i + 1].x, stems[i + 1].tip
        if len(stems) > 1:
            self._beams(stems, side)
        elif flags := _FLAGS[stems[0].value]:
            flag = svg.place(f"E24{2 * flags - 2 + (side == DOWN)}", (stems[0].x, stems[0].tip), 0.85, "Leipzig")
            self.draft.glyph(flag.code, flag.box, flag.origin)

    def _stem(self, staff: EngravedStaff, stem: _Stem, side: int) -> float:
        """Returns where it starts. A half note's is short, or doubled."""
        _, top, right, bottom = stem.fret
        if self.from_frets:
            root = (top + bottom) / 2 + side * (bottom - top) * 0.7
        else:
            root = stem.tip - side * self.length / 2 if stem.value == "half" else _edge(staff, side)
        for x in (stem.x, stem.x + 0.45)[: 1 + (stem.value == "half" and self.from_frets)]:
            self.draft.stroke((x, root), (x, stem.tip), 0.12, LineKind.STEM)
        if stem.dots:
            dot = (right + 0.5, top + 0.1) if self.sloped else (stem.x + 0.7, stem.tip - side * 1.3)
            self.draft.glyph("disc", around(dot, 0.42, 0.42))
        elif not self.sloped and self.page.chance(0.04):
            staccato = around((stem.x, stem.tip + side * 0.7), 0.4, 0.4)
            self.draft.sign("disc", staccato, "staccato")
        return root

    def _beams(self, stems: list[_Stem], side: int) -> None:
        first, last = stems[0], stems[-1]

        def y_at(x: float) -> float:
            return first.tip + (last.tip - first.tip) * (x - first.x) / (last.x - first.x) - side * 0.22

        self.draft.trace("beam", (first.x, y_at(first.x)), (last.x, y_at(last.x)))
        for level in range(max(_FLAGS[stem.value] for stem in stems)):
            inset = -side * level * _BEAM_PITCH
            for carries, run in groupby(stems, lambda stem: _FLAGS[stem.value] > level):  # noqa: B023
                xs = [stem.x for stem in run]
                if len(xs) == 1:  # a stub, which points into the group
                    xs.append(xs[0] + (1 if xs[0] == first.x else -1))
                if carries:
                    left, right = min(xs), max(xs)
                    self.draft.beams.append((left, y_at(left) + inset, right, y_at(right) + inset, 0.45, inset))


def _edge(staff: EngravedStaff, side: int) -> float:
    return (staff.bottom if side == DOWN else staff.top) + side * 0.8 * staff.space
