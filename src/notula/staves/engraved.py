"""The symbols of an engraved staff. They are read off the drawing, so a label says just what its image shows."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from notula.notation.music import Clef, Pitch
from notula.notation.vocabulary import ACCIDENTALS, CLEFS, KEY_SIGNS
from notula.staves.parts import ID
from notula.staves.symbols import (
    BARLINE,
    LENGTHS,
    Context,
    Line,
    LineSymbol,
    TimedSymbol,
    clef_symbol,
    columns,
    key_symbol,
    sign_at,
    without_repeated_signs,
)
from notula.training.synthesis import smufl
from notula.training.synthesis.draft import EngravedStaff
from notula.training.synthesis.engraving import svg
from notula.training.synthesis.engraving.svg import Element, PlacedGlyph

_LENGTH_OF_DUR = dict(zip(("long", "breve", "1", "2", "4", "8", "16", "32", "64", "128"), LENGTHS, strict=True))
_NO_TOKENS = ("mRpt", "mRpt2", "multiRpt", "beatRpt", "halfmRpt", "meterSigGrp")
_LENGTH_OF_REST = {f"{0xE4E1 + i:04X}": name for i, name in enumerate(LENGTHS)} | {"E4F4": "whole", "E4F5": "half"}


class NoTokensError(Exception):
    """The staff shows something that the encodings cannot say."""


class Labeller:
    """For the systems of one single-staff score."""

    def __init__(self, mei: Element, font: str) -> None:
        self.font = font
        self.sources = {element.get(ID): element for element in mei.iter()}
        self.times = {key: time for layer in mei.iter("layer") for key, time in _times(layer)}
        self.ties = {tie.get("startid", "")[1:]: tie.get("endid", "")[1:] for tie in mei.iter("tie")}
        curves = list(mei.iter("tie", "slur"))
        self.curve_starts, self.curve_ends = ({c.get(end, "")[1:] for c in curves} for end in ("startid", "endid"))
        self.fermatas = {fermata.get("startid", "")[1:] for fermata in mei.iter("fermata")}

    def line(self, system: Element) -> Line:
        if svg.groups(system, *_NO_TOKENS):
            raise NoTokensError
        line: Line = []
        self.context = Context()
        self.carried: dict[str, int] = {}  # alterations that ties bring to their last notes
        waiting: list[LineSymbol] = []
        barlines = [svg.points(path)[0, 0] for group in svg.groups(system, "barLine") for path in group.findall("path")]
        for drawn in svg.groups(system, "staff"):
            line += self._bar(drawn, waiting)
            start, end = svg.points(drawn[0])[:, 0]
            last = max((glyph.origin[0] for _, _, glyph in self._events(drawn)), default=start + 2)
            if any(last < x < end + 1 for x in barlines):  # its own, or the next bar's repeat sign
                line.append([BARLINE])
                self.context.meet(BARLINE)
        if not line or line[0][0].kind != "clef":
            raise NoTokensError
        return without_repeated_signs(line)

    def _bar(self, drawn: Element, waiting: list[LineSymbol]) -> Line:
        """Signs after a bar's last note wait for the next bar, and at the end of a line they are only a warning."""
        lines = [svg.points(path)[0, 1] for path in drawn.findall("path")]
        if len(lines) != 5:
            raise NoTokensError
        staff = EngravedStaff(0, 0, lines[2], abs(lines[4] - lines[0]) / 4, 5)
        events = sorted(self._events(drawn), key=lambda event: event[0])
        signs = {(Fraction(0), sign.kind): sign for sign in waiting}
        waiting.clear()
        for x, sign in sorted(self._signs(drawn, staff), key=lambda pair: pair[0]):
            later = [time[0] for time, _, glyph in events if glyph.origin[0] > x]
            if later or not events:
                signs[min(later, default=Fraction(0)), sign.kind] = sign
            else:
                waiting.append(sign)
        entries = [sign_at(onset, sign) for (onset, _), sign in signs.items()]
        pending = sorted(entries, reverse=True)
        unisons = defaultdict(list)  # two voices on one head share its accidental
        for time, group, glyph in events:
            unisons[time, staff.step(glyph.origin[1])].append(group)
        for time, group, glyph in events:
            while pending and pending[-1][:2] < time:
                self.context.meet(pending.pop().symbol)
            step = staff.step(glyph.origin[1])
            entries.append(TimedSymbol(*time, self._symbol(group, glyph, step, unisons[time, step])))
        return columns(entries)

    def _glyphs(self, group: Element) -> list[PlacedGlyph]:
        return [svg.glyph(use, self.font) for use in group.iter("use")]

    def _events(self, drawn: Element) -> Iterator[tuple[tuple[Fraction, int], Element, PlacedGlyph]]:
        for group in svg.groups(drawn, "note", "rest", "mRest", "multiRest"):
            use = group.find("g[@class='notehead']/use" if svg.role(group) == "note" else ".//use")
            if use is not None:
                yield self.times.get(group.get("id"), (Fraction(0), 0)), group, svg.glyph(use, self.font)

    def _signs(self, drawn: Element, staff: EngravedStaff) -> Iterator[tuple[float, LineSymbol]]:
        for group in svg.groups(drawn, "clef", "keySig", "meterSig"):
            if not (glyphs := self._glyphs(group)):
                continue
            kinds = [str(smufl.SIGNS.get(glyph.code, {}).get("kind")) for glyph in glyphs]
            if kinds[0] in CLEFS and kinds[0] != "clef_percussion" and abs(staff.step(glyphs[0].origin[1])) < 5:
                sign = clef_symbol(Clef(CLEFS[kinds[0]][0], staff.step(glyphs[0].origin[1]) // 2 + 3))
            elif all(f"key_{kind}" in KEY_SIGNS for kind in kinds) and not {"sharp", "flat"} <= set(kinds):
                sign = key_symbol(sum(ACCIDENTALS[kind] for kind in kinds))
            elif kinds in (["time_common"], ["time_cut"]):
                sign = LineSymbol("timeSignature", "C" if kinds == ["time_common"] else "C/")
            else:
                rows = [[g for g in glyphs if staff.step(g.origin[1]) == step] for step in (2, -2)]
                if set(kinds) != {"time_digit"} or not all(0 < len(row) < 3 for row in rows):
                    raise NoTokensError
                sign = LineSymbol("timeSignature", "/".join("".join(g.code[-1] for g in row) for row in rows))
            yield glyphs[0].origin[0], sign

    def _symbol(self, group: Element, glyph: PlacedGlyph, step: int, unisons: list[Element]) -> LineSymbol:
        name, role = group.get("id", ""), svg.role(group)
        source = self.sources[name]
        if role == "multiRest":
            return LineSymbol("multirest", source.get("num", "1"))
        parent = source.getparent()
        event = parent if parent is not None and parent.tag == "chord" else source
        names = {name, event.get(ID)}
        dots = min(int(source.get("dots") or event.get("dots", "0")), 3)
        length = _LENGTH_OF_DUR.get(source.get("dur") or event.get("dur", ""))
        if role != "note":
            length = _LENGTH_OF_REST.get(glyph.code)
        if length is None:
            raise NoTokensError
        symbol = LineSymbol("rest", length, dots, fermata=bool(names & self.fermatas))
        if role != "note":
            return symbol
        return symbol._replace(
            kind="gracenote" if _is_grace(event) else "note",
            pitch=self._pitch(group, step, unisons),
            tied=name in self.ties,
            accidental=self._accidental(group),
            beam=_beam(event),
            curve_starts=bool(names & self.curve_starts),
            curve_ends=bool(names & self.curve_ends),
        )

    def _accidental(self, note: Element) -> int | None:
        signs = [glyph.code for group in svg.children(note, "accid") for glyph in self._glyphs(group)]
        kinds = [str(smufl.SIGNS.get(code, {}).get("kind")) for code in signs if not "E26A" <= code <= "E26D"]
        if any(kind not in ACCIDENTALS for kind in kinds):  # the codes left out are brackets
            raise NoTokensError
        return max(-2, min(sum(ACCIDENTALS[kind] for kind in kinds), 2)) if kinds else None

    def _pitch(self, note: Element, step: int, unisons: list[Element]) -> Pitch:
        name = note.get("id", "")
        accidental = next((a for a in map(self._accidental, [note, *unisons]) if a is not None), None)
        pitch = self.context.pitch(step, accidental)
        if accidental is None and name in self.carried:
            pitch = pitch._replace(alter=self.carried[name])
        if name in self.ties:
            self.carried[self.ties[name]] = pitch.alter
        return pitch


def _is_grace(event: Element) -> bool:
    return any(note.get("grace") for note in event.iter()) or next(event.iterancestors("graceGrp"), None) is not None


def _beam(event: Element) -> str:
    beam = next(event.iterancestors("beam"), None)
    notes = [] if beam is None else [n for n in beam.iter("note") if _is_grace(n) == _is_grace(event)]
    if len(notes) < 2 or event not in notes:
        return ""
    return "Right" if event is notes[0] else "Left" if event is notes[-1] else "Both"


def _times(layer: Element) -> Iterator[tuple[str | None, tuple[Fraction, int]]]:
    """Each note's and rest's onset, and for a grace note how far it stands before that."""
    now = Fraction(0)
    graces: list[Element] = []

    def placed(event: Element | None) -> Iterator[tuple[str | None, tuple[Fraction, int]]]:
        for lead, own in enumerate([*graces, event], -len(graces)):
            yield from ((element.get(ID), (now, lead)) for element in (() if own is None else own.iter()))
        graces.clear()

    for event in layer.iter("chord", "note", "rest", "space"):
        if next(event.iterancestors("chord"), None) is not None:
            continue
        if _is_grace(event):
            graces.append(event)
        else:
            yield from placed(event)
            now += _duration(event)
    yield from placed(None)


def _duration(event: Element) -> Fraction:
    timed = next((element for element in event.iter() if element.get("dur")), event)
    dur = timed.get("dur", "4")
    length = Fraction(4, int(dur)) if dur.isdigit() else Fraction({"breve": 8, "long": 16}.get(dur, 32))
    length *= 2 - Fraction(1, 2 ** int(timed.get("dots", "0")))
    for element in event, *event.iterancestors("tuplet", "fTrem"):
        length *= Fraction(int(element.get("numbase", "1")) or 1, int(element.get("num", "1")) or 1)
        length /= 1 + (element.tag == "fTrem")
    return length
