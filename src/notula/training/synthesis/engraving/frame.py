"""Label the frame of an engraved system: staves, barlines, braces and brackets."""

import numpy as np

from notula.notation.vocabulary import REACHES
from notula.training.synthesis.draft import SheetDraft, around, centre
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.svg import Element, EngravedStaff
from notula.training.synthesis.sheet import Pen

THICK = 0.35  # a barline wider than this is a heavy one


def engrave_frame(draft: SheetDraft, system: Element, font: str, rng: np.random.Generator) -> dict[str, EngravedStaff]:
    """Add a system's frame to the draft, and return its staves by number."""
    staves = _staves(draft, system, rng)
    opening = [svg.points(path) for path in system.findall("path")]
    for a, b in opening:
        draft.stroke(tuple(a), tuple(b), 0.15, Pen.BAR)
    braces = [span for group in svg.groups(system, "grpSym") if (span := _grouping(draft, group, font, rng))]
    for staff in staves.values():
        point = staff.left, staff.middle
        joined = _reach(staff, [sorted(line[:, 1]) for line in opening])
        box = around(point, 0.4, 4 * staff.space)
        draft.mark("staff_start", point, box, joined=joined, brace=_reach(staff, braces))
    _barlines(draft, system, list(staves.values()), font, rng)
    return staves


def _staves(draft: SheetDraft, system: Element, rng: np.random.Generator) -> dict[str, EngravedStaff]:
    staves: dict[str, EngravedStaff] = {}
    for group in svg.groups(system, "staff"):
        lines = np.array([svg.points(path) for path in group.findall("path")])
        heights = lines[:, 0, 1]
        space = float(np.ptp(heights)) / (len(lines) - 1) if len(lines) > 1 else 1.0
        found = EngravedStaff(lines[0, 0, 0], lines[0, 1, 0], float(heights.mean()), space, len(lines))
        staves.setdefault(group.get("data-n", ""), found).right = found.right
    for staff in staves.values():
        for line in np.arange(staff.lines) - (staff.lines - 1) / 2:
            y = staff.middle + line * staff.space + rng.normal(0, 0.015)
            draft.stroke((staff.left, y), (staff.right, y), 0.1 * rng.uniform(0.85, 1.15), Pen.STAFF)
        name = {5: "staff", 1: "line_staff"}.get(staff.lines, "tablature")
        draft.trace(name, (staff.left, staff.middle), (staff.right, staff.middle), staff.space)
    return staves


def _reach(staff: EngravedStaff, spans: list[list[float]]) -> str:
    """Whether any of these vertical spans runs on below the staff, above it, or both."""
    below, above = (
        any(top < staff.middle + side * 3.5 * staff.space < bottom for top, bottom in spans) for side in (1, -1)
    )
    return REACHES[below + 2 * above]


def _grouping(draft: SheetDraft, group: Element, font: str, rng: np.random.Generator) -> list[float] | None:
    """Draw a brace or a bracket. Return a brace's top and bottom."""
    curves = [svg.points(path) for path in group.findall("path") if "C" in path.get("d", "")]
    if curves:
        outline = np.concatenate(curves)
        right = outline[0, 0] + rng.uniform(-0.2, 0.35)
        top, bottom = outline[:, 1].min() - rng.uniform(0, 0.4), outline[:, 1].max() + rng.uniform(0, 0.4)
        draft.glyph("E000", (right - rng.uniform(0.8, 2.2), top, right, bottom))
        return [top, bottom]
    for path in group.findall("path"):
        a, b = svg.points(path)[:2]
        draft.stroke(tuple(a), tuple(b), svg.length(path, "stroke-width"), Pen.THICK)
    for use in group.findall("use"):
        hook = svg.glyph(use, font)
        draft.glyph(hook.code, hook.box, hook.origin)
    return None


def _barlines(
    draft: SheetDraft, system: Element, staves: list[EngravedStaff], font: str, rng: np.random.Generator
) -> None:
    rows, dots = [], []
    for group in svg.groups(system, "barLine"):
        dots += [svg.glyph(use, font) for use in group.findall("use")]
        for path in group.findall("path"):
            (x, a), (_, b) = svg.points(path)[:2]
            rows.append((x, min(a, b), max(a, b), svg.length(path, "stroke-width")))
    if not rows:
        return
    lines = np.array(sorted(rows))
    for cluster in np.split(lines, np.flatnonzero(np.diff(lines[:, 0]) > 1.5) + 1):
        left, right = cluster[0, 0], cluster[-1, 0]
        near = [dot for dot in dots if left - 1.6 < centre(dot.box)[0] < right + 1.6]
        before, after = (any(side * (dot.origin[0] - left) > 0 for dot in near) for side in (-1, 1))
        kind = "double_barline" if right - left > 0.2 else "barline"
        kind = "final_barline" if cluster[:, 3].max() > THICK else kind
        kind = (kind, "repeat_end", "repeat_start", "repeat_both")[before + 2 * after]
        # Older editions set repeats with two like lines, and sometimes with four dots.
        if near and rng.random() < 0.3:
            cluster[:, 3] = rng.uniform(0.15, 0.5)
        for x, top, bottom, width in cluster:
            draft.stroke((x, top), (x, bottom), width, Pen.THICK if width > THICK else Pen.BAR)
        shifts = (-1, 0, 1) if rng.random() < 0.12 else (0,)
        for dot in near:
            for shift in shifts:
                draft.glyph("E1E7", around((centre(dot.box)[0], centre(dot.box)[1] + shift), 0.42, 0.42))
        for staff in staves:
            if ((cluster[:, 1] < staff.middle) & (staff.middle < cluster[:, 2])).any():
                point = (left + right) / 2, staff.middle
                box = around(point, right - left + 0.3, 4 * staff.space)
                draft.mark(kind, point, box, joined=_reach(staff, cluster[:, 1:3].tolist()))
