"""Label the frame of an engraved system: staves, barlines, braces and brackets."""

from dataclasses import dataclass

import numpy as np

from notula.notation.vocabulary import REACHES
from notula.training.synthesis.draft import EngravedStaff, SheetDraft, around, centre
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.edition import Edition
from notula.training.synthesis.engraving.svg import Element, PlacedGlyph
from notula.training.synthesis.sheet import LineKind

# In staff spaces.
_THICK = 0.35  # a barline wider than this is a heavy one
_SAME_BARLINE = 1.5  # lines closer than this make one double barline or repeat sign
_DOTS_REACH = 1.6  # of a repeat's dots from its lines
_RUNS_ON = 3.5  # a line that reaches this far from a staff's middle goes on to another staff

_EVEN_REPEATS = 0.3  # the share of repeat signs with two like lines, as older editions have
_HEAVY_DOUBLE_BARS = 0.35  # and of double barlines whose two lines are heavy, and nearly meet
_FOUR_DOTS = 0.12  # the share of repeat signs with a dot in every space

Span = list[float]  # top and bottom


@dataclass
class FrameEngraver:
    draft: SheetDraft
    font: str
    rng: np.random.Generator
    edition: Edition

    def system(self, system: Element) -> dict[str, EngravedStaff]:
        """Add a system's frame to the draft, and return its staves by number."""
        staves = self._staves(system)
        for staff in staves.values():
            self._staff_lines(staff)
        opening = [svg.points(path) for path in system.findall("path")]
        for a, b in opening:
            self.draft.stroke(tuple(a), tuple(b), 0.15, LineKind.BAR)
        spans = {"joined": [sorted(line[:, 1]) for line in opening], "brace": [], "bracket": []}
        for group in svg.groups(system, "grpSym"):
            curves = [svg.points(path) for path in group.findall("path") if "C" in path.get("d", "")]
            if curves:
                spans["brace"].append(self._brace(np.concatenate(curves)))
            else:
                spans["bracket"] += self._bracket(group)
        for staff in staves.values():
            point, reaches = (staff.left, staff.middle), {name: _reach(staff, own) for name, own in spans.items()}
            self.draft.mark("staff_start", point, around(point, 0.4, _height(staff)), lines=staff.lines, **reaches)
        self._barlines(system, list(staves.values()))
        if staves:
            self.draft.systems.append(list(staves.values()))
        return staves

    def _staves(self, system: Element) -> dict[str, EngravedStaff]:
        """Verovio draws a staff bar by bar."""
        staves: dict[str, EngravedStaff] = {}
        for group in svg.groups(system, "staff"):
            lines, number = np.array([svg.points(path) for path in group.findall("path")]), group.get("data-n", "")
            heights, (left, right) = lines[:, 0, 1], lines[0, :, 0]
            space = float(np.ptp(heights)) / (len(lines) - 1) if len(lines) > 1 else 1.0
            tablature = number in self.edition.tablature or len(lines) not in (1, 5)
            piece = EngravedStaff(left, right, float(heights.mean()), space, len(lines), tablature)
            staves.setdefault(number, piece).right = right
        return staves

    def _staff_lines(self, staff: EngravedStaff) -> None:
        for line in range(staff.lines):
            y = staff.top + line * staff.space + self.rng.normal(0, 0.015)
            self.draft.stroke((staff.left, y), (staff.right, y), 0.1 * self.rng.uniform(0.85, 1.15), LineKind.STAFF)
        name = "tablature" if staff.tablature else "line_staff" if staff.lines == 1 else "staff"
        self.draft.trace(name, (staff.left, staff.middle), (staff.right, staff.middle), staff.space)

    def _brace(self, outline: np.ndarray) -> Span:
        right = outline[0, 0] + self.rng.uniform(-0.2, 0.35)
        top, bottom = outline[:, 1].min() - self.rng.uniform(0, 0.4), outline[:, 1].max() + self.rng.uniform(0, 0.4)
        self.draft.glyph("E000", (right - self.rng.uniform(0.8, 2.2), top, right, bottom))
        return [top, bottom]

    def _bracket(self, group: Element) -> list[Span]:
        spans = []
        for path in group.findall("path"):
            a, b = svg.points(path)[:2]
            self.draft.stroke(tuple(a), tuple(b), svg.length(path, "stroke-width"), LineKind.THICK)
        for x, y, width, height in map(svg.rectangle, group.findall("rect")):
            self.draft.stroke((x + width / 2, y), (x + width / 2, y + height), width, LineKind.THICK)
            spans.append([y, y + height])
        for use in group.findall("use"):
            hook = svg.glyph(use, self.font)
            self.draft.glyph(hook.code, hook.box, hook.origin)
        return spans

    def _barlines(self, system: Element, staves: list[EngravedStaff]) -> None:
        rows, dots = [], []
        for group in svg.groups(system, "barLine"):
            dots += [svg.glyph(use, self.font) for use in group.findall("use")]
            for path in group.findall("path"):
                (x, a), (_, b) = svg.points(path)[:2]
                rows.append((x, min(a, b), max(a, b), svg.length(path, "stroke-width")))
        if rows:
            lines = np.array(sorted(rows))
            for cluster in np.split(lines, np.flatnonzero(np.diff(lines[:, 0]) > _SAME_BARLINE) + 1):
                self._barline(cluster, dots, staves)

    def _barline(self, lines: np.ndarray, all_dots: list[PlacedGlyph], staves: list[EngravedStaff]) -> None:
        """`lines` has a row of x, top, bottom and width for each stroke, from left to right."""
        left, right = lines[0, 0], lines[-1, 0]
        dots = [dot for dot in all_dots if left - _DOTS_REACH < centre(dot.box)[0] < right + _DOTS_REACH]
        before, after = (any(side * (dot.origin[0] - left) > 0 for dot in dots) for side in (-1, 1))
        kind = barline_kind(right - left > 0.2, lines[:, 3].max() > _THICK, before, after)
        if dots and self.rng.random() < _EVEN_REPEATS:
            lines[:, 3] = self.rng.uniform(0.15, 0.5)
        if kind == "double_barline" and self.rng.random() < _HEAVY_DOUBLE_BARS:
            lines[:, 3] = min(self.rng.uniform(0.2, 0.4), right - left - 0.1)
        for x, top, bottom, width in lines:
            self.draft.stroke((x, top), (x, bottom), width, LineKind.THICK if width > _THICK else LineKind.BAR)
        shifts = (-1, 0, 1) if self.rng.random() < _FOUR_DOTS else (0,)
        for x, y in (centre(dot.box) for dot in dots):
            for shift in shifts:
                self.draft.glyph("E1E7", around((x, y + shift), 0.42, 0.42))
        for staff in staves:
            if ((lines[:, 1] < staff.middle) & (staff.middle < lines[:, 2])).any():
                point = (left + right) / 2, staff.middle
                box = around(point, right - left + 0.3, _height(staff))
                self.draft.mark(kind, point, box, joined=_reach(staff, lines[:, 1:3].tolist()), lines=staff.lines)


def barline_kind(double: bool, heavy: bool, dots_before: bool, dots_after: bool) -> str:
    if dots_before or dots_after:
        return "repeat_both" if dots_before and dots_after else "repeat_end" if dots_before else "repeat_start"
    return "final_barline" if heavy else "double_barline" if double else "barline"


def _height(staff: EngravedStaff) -> float:
    return staff.bottom - staff.top if staff.tablature else 4 * staff.space


def _reach(staff: EngravedStaff, spans: list[Span]) -> str:
    """Whether any of these vertical spans runs on below the staff, above it, or both."""
    below, above = (
        any(top < staff.middle + side * _RUNS_ON * staff.space < bottom for top, bottom in spans) for side in (1, -1)
    )
    return REACHES[below + 2 * above]
