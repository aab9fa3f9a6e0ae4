"""Label the notes and rests of an engraved system, and vary their stems and beams."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from notula.notation.vocabulary import ACCIDENTALS, VALUES, Label, LabelledSymbol
from notula.training.synthesis import smufl
from notula.training.synthesis.draft import EngravedStaff, SheetDraft, around, centre
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.edition import Edition
from notula.training.synthesis.engraving.svg import Element, PlacedGlyph
from notula.training.synthesis.sheet import LineKind

_DURATIONS = dict(zip(("breve", "1", "2", "4", "8", "16", "32", "64", "128"), VALUES, strict=True))
_FLAGGED = VALUES[VALUES.index("eighth") :]
SHORTEST_STEM = 2.1  # staff spaces beyond the nearest head
_SHORTENED = 0.8  # staff spaces, in an edition with short stems
_STEEPEST, _STEEPEST_ON_OLD_PLATES = 0.7, 1.5  # a beam's rise over its run


@dataclass(eq=False)
class EngravedStem:
    heads: list[LabelledSymbol]
    x: float
    root: float
    tip: float
    size: float
    flags: list[PlacedGlyph]
    slashes: list[np.ndarray]
    fixed: bool  # carries strokes that would be left behind if it changed length
    shift: float = 0.0  # of its tip, downwards
    aside: float = 0.0  # how far it is moved to the right
    beam: list["EngravedStem"] = field(default_factory=list)

    @property
    def sign(self) -> int:
        return -1 if self.tip < self.root else 1

    @property
    def side(self) -> str:
        return "up" if self.sign < 0 else "down"

    @property
    def end(self) -> tuple[float, float]:
        """Where its tip is drawn."""
        return self.x + self.aside, self.tip + self.shift

    @property
    def free_length(self) -> float:
        return min(abs(self.tip - head.y) for head in self.heads) / self.size


class NoteEngraver:
    def __init__(self, draft: SheetDraft, font: str, rng: np.random.Generator, edition: Edition) -> None:
        self.draft, self.font, self.rng, self.edition = draft, font, rng, edition
        self.heads: dict[str, LabelledSymbol] = {}
        self._by_place: dict[tuple[int, int], list[LabelledSymbol]] = {}
        self._stems: dict[Element, EngravedStem] = {}
        # Plates engraved by hand have steeper beams and less regular stems than Verovio's.
        self.freedom = float(rng.choice([0.0, 0.5, 1.0]))
        self.stem_bias = rng.uniform(-0.7, 0.3) * self.freedom - _SHORTENED * edition.short_stems

    def system(self, system: Element, staves: dict[str, EngravedStaff]) -> None:
        self._stems = {}
        for staff in svg.groups(system, "staff"):
            for event in svg.groups(staff, "chord", "note", "rest", "mRest"):
                if svg.role(event.getparent()) == "chord":
                    continue
                home = staves.get(event.get("data-staff", ""), staves[staff.get("data-n", "")])
                if svg.role(event) in ("rest", "mRest"):
                    self._rest(event, home)
                else:
                    self._chord(event, home, staves)
        # Inner beams first: grace notes may sit under another beam's span.
        for beam in reversed(svg.groups(system, "beam", "beamSpan", "fTrem")):
            self._beam(beam, system)
        for stem in self._stems.values():
            self._stem(stem)

    def ties(self, page: Element) -> None:
        for tie in svg.groups(page, "tie"):
            if tie.find("path") is None:
                continue
            start, end = (self.heads.get(tie.get(f"data-{key}id", "")[1:]) for key in ("start", "end"))
            if start:
                start.labels["tie_out"] = 1
            if end:
                end.labels["tie_in"] = 1
            if start and end:
                self.draft.edges.append((start, end, "tie"))

    def _rest(self, rest: Element, staff: EngravedStaff) -> None:
        use = rest.find("use")
        if use is None:
            return
        glyph = svg.glyph(use, self.font)
        self.draft.glyph(glyph.code, glyph.box)
        if glyph.code in smufl.RESTS:
            point = centre(glyph.box)
            labels = {"value_up": smufl.RESTS[glyph.code], "size": _size(glyph, staff)}
            mark = self.draft.mark("rest", point, glyph.box, step=staff.step(point[1]), **labels)
            mark.labels["dots_up"] = self._dots(rest, [mark])
        elif glyph.code == "E4E1":
            self.draft.mark("longa_rest", centre(glyph.box), glyph.box)

    def _chord(self, chord: Element, home: EngravedStaff, staves: dict[str, EngravedStaff]) -> None:
        heads, glyphs = [], []
        for note in svg.groups(chord, "note"):
            use = note.find("g[@class='notehead']/use")
            if use is not None:
                glyphs.append(svg.glyph(use, self.font))
                heads.append(self._head(note, glyphs[-1], staves.get(note.get("data-staff", ""), home)))
        if not heads:
            return
        stem = self._find_stem(chord, heads, glyphs[0].size)
        side = stem.side if stem else "up"
        written = _DURATIONS.get(chord.get("data-dur", ""), "quarter")
        filled = written if stem and written in _FLAGGED else "quarter"
        dots = self._dots(chord, heads) and int(chord.get("data-dots", 1))
        for head, glyph in zip(heads, glyphs, strict=True):
            # An open head with a flag or beam is one that a longer note of another voice shares.
            value = filled if filled != "quarter" else smufl.HEADS.get(glyph.code, ("", None))[1] or filled
            head.labels |= {f"value_{side}": value, f"dots_{side}": dots, f"beam_{side}": "none"}
            head.labels["tremolo"] = self._tremolo(chord)
            head.labels["cue"] = int(head.labels["size"] == "small" and not chord.get("data-grace"))
            if head.labels["tremolo"] == "between":
                head.labels["strokes"] = len(chord.findall("../polygon"))
            if stem:
                head.labels["stems"] = side if head.labels["stems"] in ("none", side) else "both"
                if stem.slashes:
                    head.labels["size"] = "slashed"
        self.draft.edges += [(a, b, "stem") for a, b in pairwise(heads)]

    def _head(self, note: Element, glyph: PlacedGlyph, staff: EngravedStaff) -> LabelledSymbol:
        x, y = centre(glyph.box)[0], glyph.origin[1]
        # Two voices in unison are drawn one over the other, and a reader sees one head.
        near = self._by_place.setdefault((round(y * 8), id(staff)), [])
        head = next((other for other in near if abs(other.x - x) < 0.3), None)
        if head is None:
            self.draft.glyph(glyph.code, glyph.box)
            head = self.draft.mark("head", (x, y), glyph.box, step=staff.step(y), size=_size(glyph, staff))
            head.labels["shape"] = smufl.HEADS.get(glyph.code, ("normal",))[0]
            head.labels |= {"stems": "none", "accidental": "none", "tie_in": 0, "tie_out": 0}
            near.append(head)
        self.heads[note.get("id", "")] = head
        for group in svg.children(note, "accid"):
            for use in group.iter("use"):
                self._accidental(svg.glyph(use, self.font), head, staff)
        return head

    def _accidental(self, glyph: PlacedGlyph, head: LabelledSymbol, staff: EngravedStaff) -> None:
        kind = str(smufl.SIGNS.get(glyph.code, {}).get("kind"))
        point = centre(glyph.box)[0], glyph.origin[1]
        if kind in ACCIDENTALS and kind == head.labels["accidental"]:
            return
        self.draft.glyph(glyph.code, glyph.box, point)
        if kind in ACCIDENTALS:
            mark = self.draft.mark(kind, point, glyph.box, step=staff.step(point[1]))
            if abs(point[1] - head.y) < 0.3:
                head.labels["accidental"] = kind
                self.draft.edges.append((head, mark, "accidental"))

    def _dots(self, event: Element, owners: list[LabelledSymbol]) -> int:
        ellipses = [dot for group in svg.groups(event, "dots") for dot in group.iter("ellipse")]
        push = self.rng.uniform(-0.1, 0.5) * self.freedom
        for ellipse in ellipses:
            point = svg.length(ellipse, "cx") + push, svg.length(ellipse, "cy")
            box = around(point, *[2 * svg.length(ellipse, "rx")] * 2)
            self.draft.glyph("E1E7", box)
            owner = min(owners, key=lambda mark: abs(mark.y - point[1] - 0.1))
            self.draft.edges.append((owner, self.draft.mark("dot", point, box), "dot"))
        return min(len(ellipses), 3)

    def _tremolo(self, chord: Element) -> Label:
        parent = chord.getparent()
        if svg.role(parent) == "fTrem":
            return "between"
        uses = chord.findall("g[@class='stem']/use")
        if parent is not None and svg.role(parent) == "bTrem":
            uses += parent.findall("use")
        codes = [svg.glyph(use, self.font).code for use in uses]
        return min(3, sum(int(code[3]) + 1 for code in codes if "E220" <= code <= "E224"))

    def _find_stem(self, chord: Element, heads: list[LabelledSymbol], size: float) -> EngravedStem | None:
        group = chord.find("g[@class='stem']")
        lines = [] if group is None else [svg.points(path) for path in group.findall("path")]
        if group is None or not lines:
            return None
        (x, root), (_, tip) = lines[0]
        if min(abs(head.y - tip) for head in heads) < min(abs(head.y - root) for head in heads):
            root, tip = tip, root
        flags = [svg.glyph(use, self.font) for use in group.findall("g/use")]
        for use in group.findall("use"):
            strokes = svg.glyph(use, self.font)
            # On plates a tremolo's strokes may sit at the very end of the stem, like flags.
            outer_edge = strokes.box[1] if tip < root else strokes.box[3]
            slide = 0 if flags or _is_beamed(chord) else (tip - outer_edge) * self.freedom
            self.draft.glyph(strokes.code, tuple(np.add(strokes.box, (0, slide, 0, slide))))
        stem = EngravedStem(heads, x, root, tip, size, flags, lines[1:], self._tremolo(chord) != 0)
        self._stems[chord] = stem
        return stem

    def _beam(self, group: Element, system: Element) -> None:
        corners = np.array([p for p in map(svg.points, group.findall("polygon")) if len(p) == 4])
        if not len(corners):
            return
        # The ends of each stroke's centre line. The first stroke is the outermost.
        left, right = (corners[:, 0] + corners[:, 3]) / 2, (corners[:, 1] + corners[:, 2]) / 2
        thickness = abs(corners[:, 0, 1] - corners[:, 3, 1])
        slope = (right[0, 1] - left[0, 1]) / max(right[0, 0] - left[0, 0], 0.1)
        inset = left[:, 1] - (left[0, 1] + slope * (left[:, 0] - left[0, 0]))
        scope, reach = (system, 0.6) if svg.role(group) == "beamSpan" else (group, 3.0)
        stems = [
            stem
            for stem in map(self._stems.get, scope.iter("g"))
            if stem and not stem.beam and not stem.flags
            if left[:, 0].min() - 0.2 < stem.x < right[:, 0].max() + 0.2
            if abs(left[0, 1] + slope * (stem.x - left[0, 0]) - stem.tip) < reach
        ]
        stems.sort(key=lambda stem: stem.x)
        lift, tilt = self._reslope(stems, slope)
        # A graver cuts a steep beam as broad as a level one, so measured upright it is thicker.
        swell = np.hypot(1, slope + tilt) ** self.rng.uniform(0.4, 1) if self.edition.steep_beams else 1.0
        if len({stem.sign for stem in stems}) == 1:
            lift += stems[0].sign * abs(inset).max() * (swell - 1)
        aside = min((self._aside(stem) for stem in stems), default=0.0)
        for ends in (left, right):
            ends[:, 1] += lift + tilt * ends[:, 0] + inset * (swell - 1)
            ends[:, 0] += aside
        self.draft.beams += map(tuple, np.column_stack([left, right, thickness * swell, inset * swell]))
        self.draft.trace("beam", tuple(left[0]), tuple(right[0]))
        for stem in stems:
            stem.shift, stem.aside, stem.beam = lift + tilt * stem.x, aside, stems

    def _reslope(self, stems: list[EngravedStem], slope: float) -> tuple[float, float]:
        """A new height and slope for a beam, as a change of `lift + tilt * x`."""
        if len(stems) < 2 or any(stem.fixed for stem in stems):
            return 0.0, 0.0
        first, last = stems[0], stems[-1]
        melody = (last.heads[0].y - first.heads[0].y) / max(last.x - first.x, 1.0)
        if any(stem.sign != first.sign for stem in stems):
            return self._turn_between(stems, melody - slope) if self.edition.steep_beams else (0.0, 0.0)
        if self.edition.steep_beams:
            wish = np.clip(melody, -_STEEPEST_ON_OLD_PLATES, _STEEPEST_ON_OLD_PLATES)
            tilt = (wish - slope) * self.rng.uniform(0.5, 1)
        else:
            tilt = (np.clip(melody, -_STEEPEST, _STEEPEST) - slope) * self.rng.uniform(-0.1, 0.9) * self.freedom
        before = min(stem.free_length for stem in stems)
        after = min(stem.free_length + first.sign * tilt * stem.x / first.size for stem in stems)
        wanted = max(before + self._stem_change(), min(before, SHORTEST_STEM + 0.3))
        return first.sign * (wanted - after) * first.size, tilt

    def _turn_between(self, stems: list[EngravedStem], most: float) -> tuple[float, float]:
        """Turn a beam with stems on both sides about its middle, as far as leaves every stem long enough."""
        middle = (stems[0].x + stems[-1].x) / 2
        for tilt in np.linspace(most * self.rng.uniform(0.2, 0.7), 0, 4, endpoint=False):
            if all(s.free_length + s.sign * tilt * (s.x - middle) / s.size > SHORTEST_STEM for s in stems):
                return -tilt * middle, tilt
        return 0.0, 0.0

    def _aside(self, stem: EngravedStem) -> float:
        """How far this edition moves the stem to the right."""
        head = stem.heads[0]
        if stem.fixed or stem.side == "up" or head.labels["value_down"] not in self.edition.stems_on_the_right:
            return 0.0
        return 2 * (head.x - stem.x) if all(abs(other.x - head.x) < 0.1 for other in stem.heads) else 0.0

    def _stem_change(self) -> float:
        return self.stem_bias + self.rng.normal(0, 0.3) * self.freedom

    def _stem(self, stem: EngravedStem) -> None:
        if not stem.beam and not stem.fixed:
            shortest = SHORTEST_STEM + 0.6 * bool(stem.flags)
            change = max(self._stem_change(), min(0, shortest - stem.free_length))
            stem.shift, stem.aside = stem.sign * change * stem.size, self._aside(stem)
        self.draft.stroke((stem.end[0], stem.root), stem.end, 0.11 * stem.size, LineKind.STEM)
        move = np.array([stem.aside, stem.shift])
        for flag in stem.flags:
            box = tuple(flag.box + np.tile(move, 2))
            self.draft.glyph(flag.code, box, (box[0], flag.origin[1] + stem.shift))
        for a, b in stem.slashes:
            self.draft.stroke(tuple(a + move), tuple(b + move), 0.11)
        self._label_stem(stem)

    def _label_stem(self, stem: EngravedStem) -> None:
        after = stem.beam[stem.beam.index(stem) + 1 :] if stem.beam else []
        for head in stem.heads:
            head.places[f"tip_{stem.side}"] = stem.end
            if len(stem.beam) > 1:
                role = "begin" if stem is stem.beam[0] else "continue" if after else "end"
                head.labels[f"beam_{stem.side}"] = role
            elif not stem.flags and head.labels[f"value_{stem.side}"] in _FLAGGED:
                head.labels[f"value_{stem.side}"] = "eighth" if stem.beam else "quarter"  # all that shows
            if after:
                head.places[f"next_{stem.side}"] = after[0].end
        if after:
            self.draft.edges.append((stem.heads[0], after[0].heads[0], "beam"))


def _is_beamed(chord: Element) -> bool:
    return any(svg.role(group) == "beam" for group in chord.iterancestors("g"))


def _size(glyph: PlacedGlyph, staff: EngravedStaff) -> str:
    return "small" if glyph.size < 0.9 * staff.space else "normal"
