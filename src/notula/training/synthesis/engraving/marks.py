"""Label everything on an engraved page that is neither a note nor the frame."""

import re

import numpy as np

from notula.notation.vocabulary import ACCIDENTALS, KINDS, Label
from notula.training.synthesis import smufl
from notula.training.synthesis.draft import EngravedStaff, SheetDraft, around, centre, text_width
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.svg import Element, PlacedGlyph
from notula.training.synthesis.sheet import LineKind, TextStyle

# Groups whose own shapes another module draws, or which a real page would not have.
_ELSEWHERE = {
    *("staff", "system", "grpSym", "barLine", "notehead", "stem", "flag", "dots", "accid", "rest", "mRest"),
    *("beam", "beamSpan", "fTrem", "multiRestNum", "", "svg", "fig", "page-margin"),
}
_ON_A_LINE = ("clef", "keyAccid", "keySig", "meterSig")
_FACES = {
    "dir": TextStyle.ITALIC,
    "dynam": TextStyle.ITALIC,
    "mNum": TextStyle.ITALIC,
    "tempo": TextStyle.BOLD,
    "reh": TextStyle.BOLD,
}
_WAVES = ("EAA4", "E59D", "E59E")
_TEXT_MAPS = {"syl": "lyric", "harm": "chord_name"}


def add_sign(draft: SheetDraft, glyph: PlacedGlyph) -> None:
    """Draw a glyph, and label it if it is a symbol that we know."""
    draft.glyph(glyph.code, glyph.box)
    if labels := dict(smufl.SIGNS.get(glyph.code, {})):
        draft.mark(str(labels.pop("kind")), centre(glyph.box), glyph.box, **labels)


def label_kind(words: str) -> str:
    """A rehearsal number cannot be told from a bar number by its look."""
    return "bar_number" if words.strip("()[] ").isdigit() else "rehearsal_mark"


class MarkEngraver:
    def __init__(self, draft: SheetDraft, font: str, rng: np.random.Generator) -> None:
        self.draft, self.font, self.rng = draft, font, rng
        self.tuplet_arcs, self.zigzag_arpeggios = rng.random() < 0.4, rng.random() < 0.25

    def add(self, scope: Element, staves: list[EngravedStaff]) -> None:
        special = {
            **dict.fromkeys(("slur", "tie", "lv", "phrase"), self._curve),
            "hairpin": self._hairpin,
            "voltaBracket": self._ending,
            "octave": self._octave,
            "arpeg": self._arpeggio,
            "fing": self._fingering,
            "gliss": self._glissando,
            "trill": self._trill,
            "pedal": self._pedal,
            "mNum": self._label,
            "reh": self._label,
            "tupletNum": self._tuplet_number,
        }
        for group in scope.iter("g"):
            role = svg.role(group)
            if role in _ELSEWHERE or not len(group):
                continue
            if role in special:
                special[role](group)
            elif role in _ON_A_LINE:
                self._signature(group, staves)
            elif role == "multiRest":
                self._multi_rest(group, staves)
            else:
                self._shapes(group)

    def _glyphs(self, group: Element) -> list[PlacedGlyph]:
        return [svg.glyph(use, self.font) for use in group.findall("use")]

    def _shapes(self, group: Element) -> None:
        for glyph in self._glyphs(group):
            add_sign(self.draft, glyph)
        self._lines(group)
        for text in group.findall("text"):
            self._text(text, svg.role(group))

    def _lines(self, group: Element) -> None:
        ledger = svg.role(group) == "ledgerLines"
        for shape in group:
            if shape.tag in ("path", "polyline") and "C" not in shape.get("d", ""):
                points, width = svg.points(shape), svg.length(shape, "stroke-width")
                for a, b in zip(map(tuple, points), map(tuple, points[1:]), strict=False):
                    if shape.get("stroke-dasharray"):
                        self.draft.dashes(a, b, width, *self.rng.uniform((0.15, 0.3), (0.7, 0.9)))
                    else:
                        self.draft.stroke(a, b, width, LineKind.LEDGER if ledger else LineKind.THIN)
            elif shape.tag == "rect" and shape.get("fill-opacity") is None:
                x, y, width, height = svg.rectangle(shape)
                if min(width, height) < 1.3:
                    self.draft.stroke((x, y + height / 2), (x + width, y + height / 2), height, LineKind.THICK)
            elif shape.tag == "polygon" and len(corners := svg.points(shape)) == 4:
                left, right = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
                self.draft.beams.append((*left, *right, abs(corners[0, 1] - corners[3, 1]), 0.0))

    def _text(self, text: Element, role: str) -> None:
        x = y = 0.0
        for span in text.iter():
            if span.get("x") or span.get("y"):
                x, y = svg.length(span, "x") or x, svg.length(span, "y") or y
                if span.get("text-anchor") in ("middle", "end"):
                    whole = sum(text_width(s.text or "", svg.length(s, "font-size")) for s in span.iter())
                    x -= whole / 2 if span.get("text-anchor") == "middle" else whole
            words, size = (span.text or "").replace("\xa0", " "), svg.length(span, "font-size")
            if not size or not words.strip():
                continue
            if "\ue000" <= words.strip()[0] <= "\uf8ff":
                for letter in words.strip():
                    glyph = svg.place(f"{ord(letter):04X}", (x, y), size / 4, self.font)
                    self._sign_in_text(glyph, role)
                    x = glyph.box[2] + 0.1
            else:
                self.draft.text(words, (x, y), size, _FACES.get(role, TextStyle.ROMAN), _TEXT_MAPS.get(role, "words"))
                x += text_width(words, size)

    def _sign_in_text(self, glyph: PlacedGlyph, role: str) -> None:
        if role in _TEXT_MAPS or (role != "dynam" and smufl.SIGNS.get(glyph.code, {}).get("kind") in ACCIDENTALS):
            self.draft.glyph(glyph.code, glyph.box)  # the flat of a chord's or an instrument's name is only a letter
            return
        add_sign(self.draft, glyph)
        if value := smufl.METRONOME_NOTES.get(glyph.code):
            head = glyph.box[0] + 0.6 * glyph.size, glyph.box[3] - 0.5 * glyph.size
            self.draft.mark("metronome_note", head, glyph.box, value_up=value, dots_up=0)
        elif glyph.code in smufl.METRONOME_DOTS and self.draft.marks[-1].labels["kind"] == "metronome_note":
            self.draft.marks[-1].labels["dots_up"] = 1

    def _label(self, group: Element) -> None:
        """A bar number or a rehearsal mark."""
        count = len(self.draft.texts)
        self._shapes(group)
        for words, (left, base, width, size, *_) in self.draft.texts[count:]:
            box = left, base - 0.7 * size, left + width, base
            self.draft.mark(label_kind(words), centre(box), box, enclosure="none")

    def _glissando(self, group: Element) -> None:
        self._lines(group)
        for path in group.findall("path"):
            self.draft.glissando(*map(tuple, svg.points(path)[:2]))

    def _trill(self, group: Element) -> None:
        self._shapes(group)
        if waves := [glyph.box for glyph in self._glyphs(group) if glyph.code in _WAVES]:
            self.draft.trace("wavy", centre(waves[0]), centre(waves[-1]))

    def _pedal(self, group: Element) -> None:
        self._shapes(group)
        for x, y, width, height in map(svg.rectangle, group.findall("rect")):
            if width > height:
                self.draft.trace("pedal", (x, y + height / 2), (x + width, y + height / 2))

    def _signature(self, group: Element, staves: list[EngravedStaff]) -> None:
        for glyph in self._glyphs(group):
            point = centre(glyph.box)[0], glyph.origin[1]
            self.draft.glyph(glyph.code, glyph.box, point)
            if labels := dict(smufl.SIGNS.get(glyph.code, {})):
                kind = ("key_" if svg.role(group).startswith("key") else "") + str(labels.pop("kind"))
                if kind in KINDS:  # a key with double flats is not
                    self.draft.mark(kind, point, glyph.box, step=_nearest(staves, point[1]).step(point[1]), **labels)

    def _multi_rest(self, group: Element, staves: list[EngravedStaff]) -> None:
        self._lines(group)
        digits = []
        for glyph in (svg.glyph(use, self.font) for use in group.iter("use")):
            self.draft.glyph(glyph.code, glyph.box)
            if glyph.code in smufl.TIME_DIGITS:
                digits.append(glyph)
        if not digits:
            return
        staff = _nearest(staves, digits[0].origin[1] + 3)
        for glyph in digits:
            step, digit = staff.step(glyph.origin[1]), smufl.TIME_DIGITS.index(glyph.code)
            self.draft.mark("time_digit", centre(glyph.box), glyph.box, step=step, digit=digit)
        point = (digits[0].box[0] + digits[-1].box[2]) / 2, staff.middle
        self.draft.mark("multi_rest", point, around(point, 5, 2), step=0)

    def _curve(self, group: Element) -> None:
        for path in group.findall("path"):
            points = svg.points(path)
            if len(points) == 7:
                middle = np.array([points[0], (points[1] + points[5]) / 2, (points[2] + points[4]) / 2, points[3]])
                self.draft.curve(middle, 0.22)
            elif len(points) == 4:
                self.draft.curve(points, 0.1)

    def _hairpin(self, group: Element) -> None:
        lines = [svg.points(line) for line in group.findall("polyline")]
        if not lines:
            return
        points = np.concatenate(lines)
        ends = [points[abs(points[:, 0] - x) < 0.01] for x in (points[:, 0].min(), points[:, 0].max())]
        tip, mouth = sorted(ends, key=lambda end: float(np.ptp(end[:, 1])))
        openings = (float(np.ptp(end[:, 1])) for end in (mouth, tip))
        self.draft.hairpin(tuple(tip.mean(0)), tuple(mouth.mean(0)), *openings)

    def _ending(self, group: Element) -> None:
        self._lines(group)
        lines = [svg.points(path) for path in group.findall("path")]
        if not lines:
            return
        start, end = map(tuple, lines[0])
        self.draft.trace("ending", start, end)
        hooks = {round(line[0, 0], 1) for line in lines[1:]}
        number = "".join(map(str, group.itertext())).strip()
        if round(start[0], 1) in hooks and number[:1].isdigit():
            passes = ",".join(re.findall(r"\d", number))
            labels: dict[str, Label] = {"digit": int(number[0]), "passes": passes if "-" not in number else ""}
            self.draft.mark("ending_start", start, (*start, start[0] + 2.5, start[1] + 2), **labels)
            number += "." * (number[-1].isdigit() and self.rng.random() < 0.7)
            origin = start[0] + self.rng.uniform(0.4, 1.5), start[1] + self.rng.uniform(1.7, 2.1)
            self.draft.text(number, origin, self.rng.uniform(1.7, 2.6), TextStyle(self.rng.choice([0, 2, 2])), None)
        # Where the next ending follows at once, its start says all there is to say.
        if round(end[0], 1) in hooks:
            self.draft.mark("ending_end", (end[0] - 0.3, end[1] + 1.6), (end[0] - 1, end[1], end[0], end[1] + 2))

    def _octave(self, group: Element) -> None:
        self._shapes(group)
        if any(glyph.code == "E51A" for glyph in self._glyphs(group)):  # an opening bracket
            self.draft.marks[-1].labels["bracketed"] = "round"
        for path in group.findall("path"):
            start, end = map(tuple, svg.points(path)[:2])
            self.draft.trace("octave", start, end)
        for hook in group.findall("polyline"):
            corner = tuple(svg.points(hook)[1])
            self.draft.mark("octave_end", corner, around(corner, 1, 1.5))

    def _arpeggio(self, group: Element) -> None:
        if wiggles := self._glyphs(group):
            x, bottom = wiggles[0].origin
            step = wiggles[0].box[2] - wiggles[0].box[0] - 0.15
            for wiggle in wiggles:
                y = bottom - (wiggle.origin[0] - x)
                if not self.zigzag_arpeggios:
                    self.draft.glyph("arpeggio", (x - 0.6, y - step - 0.2, x, y + 0.05))
            box = x - 0.6, y - step, x, bottom
            if self.zigzag_arpeggios:
                self.draft.waves((x - 0.3, box[1]), (x - 0.3, bottom), self.rng.uniform(0.4, 0.6))
            self.draft.mark("arpeggio", centre(box), box)

    def _fingering(self, group: Element) -> None:
        text, digit = group.find("text"), "".join(map(str, group.itertext())).strip()
        if text is not None and digit in tuple("012345"):
            point = svg.length(text, "x"), svg.length(text, "y") - 0.5
            add_sign(self.draft, PlacedGlyph(smufl.FINGERINGS[int(digit)], point, 1, around(point, 0.75, 1.05)))

    def _tuplet_number(self, group: Element) -> None:
        tuplet, glyphs = group.getparent(), self._glyphs(group)
        for glyph in glyphs:
            add_sign(self.draft, glyph)
        if not self.tuplet_arcs or not glyphs or tuplet is None or svg.groups(tuplet, "tupletBracket"):
            return
        # Older editions put a short slur over the number.
        heads = [glyph for head in svg.groups(tuplet, "notehead") for glyph in self._glyphs(head)]
        x, y = centre(glyphs[0].box)
        side = -1 if heads and y < heads[0].origin[1] else 1
        half, base = self.rng.uniform(1.2, 2.8), self.rng.uniform(-0.5, 0.3)
        arc = np.array([(-half, base), (-half / 2, 1.5), (half / 2, 1.5), (half, base)])
        self.draft.curve(arc * (1, side) + (x, y), 0.18)


def _nearest(staves: list[EngravedStaff], y: float) -> EngravedStaff:
    return min(staves, key=lambda staff: abs(staff.middle - y))
