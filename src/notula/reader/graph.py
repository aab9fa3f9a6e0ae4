"""The notation graph, derived from the pages' records."""

from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from notula.notation import marks, signs
from notula.notation.graph import Edge, Graph, Symbol, Verse
from notula.notation.heads import Fret
from notula.notation.music import Clef, Metre
from notula.notation.vocabulary import CLEFS
from notula.reader.geometry import Area
from notula.reader.record import (
    EVERY_STAFF,
    Beams,
    Glyph,
    Id,
    PageRecord,
    Seen,
    SeenBar,
    SeenDirection,
    SeenEvent,
    SeenHead,
    SeenRest,
    SeenStaff,
    SeenSystem,
)

# Where the signs go that a person has asked for and the page does not show, in staff spaces.
_FIRST_DOT, _NEXT_DOT = 1.3, 0.7
_SIGN_WIDTH = 1.0
_BAR_REPEATS = {1: "bar_repeat", 2: "two_bar_repeat", 4: "four_bar_repeat"}


@dataclass
class DerivedGraph:
    graph: Graph = field(default_factory=Graph)
    _numbers: dict[PageRecord, dict[Id, int]] = field(default_factory=dict)

    def number(self, page: PageRecord, symbol: Id) -> int:
        """A symbol's place in the graph, which counts through all the pages."""
        return self._numbers[page][symbol]


def derive_graph(pages: list[PageRecord]) -> DerivedGraph:
    derived = DerivedGraph()
    for page in pages:
        derived.graph.pages.append(page.page)
        writer = _PageWriter(page, derived.graph)
        for system in page.systems:
            writer.add_system(system)
        derived._numbers[page] = writer.numbers
    return derived


class _PageWriter:
    def __init__(self, page: PageRecord, graph: Graph) -> None:
        self.page, self.graph = page, graph
        self.numbers: dict[Id, int] = {}

    def add(self, seen: Seen, kind: str, label: str | None = None) -> int:
        """What two events share comes twice, and is entered once."""
        if seen.id not in self.numbers:
            self.numbers[seen.id] = self.add_unprinted(seen.area, kind, label, seen.probability)
        return self.numbers[seen.id]

    def add_glyph(self, glyph: Glyph) -> int:
        return self.add(glyph, glyph.kind, glyph.label)

    def add_unprinted(self, area: Area, kind: str, label: str | None = None, probability: float = 1.0) -> int:
        number, box = len(self.graph.symbols), self.page.box(area)
        self.graph.symbols.append(Symbol(number, kind, self.page.page.number, box, round(probability, 3), label))
        return number

    def link(self, source: int, target: int, relation: str) -> None:
        self.graph.edges.append(Edge(source, target, relation))

    def add_system(self, system: SeenSystem) -> None:
        events = {event.id: event for event in system.events}
        numbers = {event.id: self._add_event(event) for event in events.values()}
        for first, second in Beams(events.values()).after.items():
            self.link(numbers[first.id], numbers[second.id], "beam")
        for slur in system.slurs:
            if slur.first in numbers and slur.last in numbers:
                for start, end in pairwise(map(self.add_glyph, slur.ends)):
                    self.link(start, end, "span")
                self.link(numbers[slur.first], numbers[slur.last], "slur")
        for bar, after in zip_longest(system.bars, system.bars[1:]):
            self._add_bar(bar, opens_a_repeat=bool(after and after.repeat_start))
            self._add_clefs(bar)
            self._add_keys(bar, system.staves)
            self._add_metre(bar, system.staves)
        self._add_directions(system)
        names = [("part_name", staff.name) for staff in system.staves]
        for kind, text in (("title", system.title), ("composer", system.composer), *names):
            if text:
                self.add(text, kind, text.text)

    def _add_event(self, event: SeenEvent) -> int:
        """Returns the number of the symbol that stands for it."""
        notes: tuple[SeenHead | SeenRest, ...] = (event.rest,) if event.rest else event.heads
        from_the_root = [self._add_note(note, event) for note in (notes[::-1] if event.stem == "down" else notes)]
        for first, second in pairwise(from_the_root):
            self.link(first, second, "chord")
        for own in event.marks:
            self.link(from_the_root[-1], self.add(own, *_mark_names(own.mark)), "mark")
        for syllable in event.syllables:
            self.link(from_the_root[-1], self.add(syllable, "syllable", syllable.text), "syllable")
            self.graph.verses[self.numbers[syllable.id]] = Verse(syllable.verse, syllable.above)
        return from_the_root[-1]

    def _add_note(self, note: SeenHead | SeenRest, event: SeenEvent) -> int:
        if note.id in self.numbers:
            return self.numbers[note.id]
        value = event.values[0]
        fret = note.sound if isinstance(note, SeenHead) and isinstance(note.sound, Fret) else None
        if isinstance(note, SeenHead) and fret and not note.fret_number:  # it stands in tablature, and is no head
            return self.add(note, "fret", str(fret.fret))
        number = self.add(note, "rest" if event.rest else "head", value.name)
        if isinstance(note, SeenHead) and note.fret_number:
            self.link(number, self.add_glyph(note.fret_number), "mark")
        if isinstance(note, SeenHead) and note.accidental:
            self.link(number, self.add_glyph(note.accidental), "accidental")
        count = value.dots if event.settings.value else len(note.dots)
        for dot in note.dots[:count]:
            self.link(number, self.add_glyph(dot), "dot")
        for place in range(len(note.dots), count):
            x, y = note.area.centre
            self.link(number, self.add_unprinted(Area.around(x + _FIRST_DOT + _NEXT_DOT * place, y), "dot"), "dot")
        return number

    def _add_bar(self, bar: SeenBar, *, opens_a_repeat: bool) -> None:
        if bar.barline:
            kind: str = bar.barline.style
            if opens_a_repeat:
                kind = "repeat_both" if kind == "repeat_end" else "repeat_start"
            for stroke in bar.barline.strokes:
                self.add(stroke, kind)
        for tuplet in bar.tuplets:
            self.add(tuplet, "tuplet_digit" if tuplet.odds > 0 else "fingering", str(tuplet.number))
        for glyph in bar.long_rest.glyphs if bar.long_rest else ():
            self.add_glyph(glyph)
        for sign in bar.bar_repeats:
            self.add(sign, _BAR_REPEATS[sign.bars])
        if bar.ending:
            self.add(bar.ending, "ending_start", str(bar.ending.number))

    def _add_clefs(self, bar: SeenBar) -> None:
        replaced = {setting.replaces for setting in bar.settings.clefs}
        for clef in bar.clefs:
            if clef.id not in replaced:
                self.add(clef, _clef_kind(clef.likeliest))
        for setting in bar.settings.clefs:
            self.add(setting, _clef_kind(setting.clef))

    def _add_keys(self, bar: SeenBar, staves: list[SeenStaff]) -> None:
        settings = bar.settings.keys
        for seen in bar.key_signs:
            if seen.staff not in settings and EVERY_STAFF not in settings:
                chances = {"key_sharp": seen.sign.sharp, "key_flat": seen.sign.flat, "key_natural": seen.sign.natural}
                self.add(seen, max(chances, key=chances.__getitem__))
        for number, staff in enumerate(staves) if settings else ():
            key = settings.get(number, settings.get(EVERY_STAFF, 0))
            for place in range(abs(key)):
                self.add_unprinted(
                    _after_the_barline(bar, staff, place, step=0), "key_sharp" if key > 0 else "key_flat"
                )

    def _add_metre(self, bar: SeenBar, staves: list[SeenStaff]) -> None:
        if bar.settings.metre:
            for staff in staves:
                self._add_corrected_metre(bar, staff, bar.settings.metre)
        elif bar.metre:
            for glyph in bar.metre.glyphs:
                self.add_glyph(glyph)

    def _add_corrected_metre(self, bar: SeenBar, staff: SeenStaff, metre: Metre) -> None:
        if metre.symbol and not metre.is_additive:
            self.add_unprinted(_after_the_barline(bar, staff, 0, step=0), f"time_{metre.symbol}")
            return
        for number, step in ((metre.numerator, 2), (str(metre.unit), -2)):
            for place, digit in enumerate(number):
                names = ("time_plus", None) if digit == "+" else ("time_digit", digit)
                self.add_unprinted(_after_the_barline(bar, staff, place, step), *names)

    def _add_directions(self, system: SeenSystem) -> None:
        directions = {direction.id: direction for bar in system.bars for direction in bar.directions}
        for direction in directions.values():
            if isinstance(direction.sign, signs.HairpinStop):
                start = directions.get(direction.start) if direction.start is not None else None
                if start and isinstance(start.sign, signs.HairpinStart):
                    end = self.add(direction, f"{start.sign.change}_end")
                    self.link(self.add(start, f"{start.sign.change}_start"), end, "span")
            elif isinstance(direction.sign, signs.OctaveLineStart):
                self._add_octave_sign(direction, direction.sign, system)
            elif names := _sign_names(direction.sign):
                self.add(direction, *names)

    def _add_octave_sign(self, direction: SeenDirection, sign: signs.OctaveLineStart, system: SeenSystem) -> None:
        number = self.add(direction, "octave_8" if abs(sign.octaves) == 1 else "octave_15")
        moved = (event for event in system.events if any(head.octaves for head in event.heads))
        if first := min(moved, key=lambda event: abs(event.x - direction.x), default=None):
            self.link(self.numbers[first.symbol.id], number, "mark")


def _after_the_barline(bar: SeenBar, staff: SeenStaff, place: int, step: int) -> Area:
    x = bar.left + _SIGN_WIDTH * (place + 1)
    return Area.around(x, staff.y_of(step, x))


def _clef_kind(clef: Clef) -> str:
    named = (kind for kind, own in CLEFS.items() if own == (clef.sign, clef.octave))
    return next(named, f"clef_{clef.sign.lower()}")


def _mark_names(mark: marks.Mark) -> tuple[str, str | None]:
    """A symbol's kind and label."""
    match mark:
        case marks.Fingering(finger):
            return "fingering", str(finger)
        case marks.Articulation(name) | marks.Ornament(name) | marks.Technique(name) | marks.Link(name):
            return name, None
        case _:
            return mark.kind, None


def _sign_names(sign: signs.Sign) -> tuple[str, str | None] | None:
    """A symbol's kind and label; nothing for the ends of spans."""
    match sign:
        case signs.Dynamic(letters):
            return "dynamic", letters
        case signs.Pedal(down):
            return "pedal_down" if down else "pedal_up", None
        case signs.Metronome(value, dots, per_minute):
            return "metronome", f"{value} {dots} {per_minute}"
        case signs.Words(text) | signs.Rehearsal(text):
            return sign.kind, text
        case signs.ChordSymbol(_, text):
            return "chord_name", text
        case signs.Figures():
            return "figures", sign.text
        case signs.Segno() | signs.Coda():
            return sign.kind, None
        case _:
            return None
