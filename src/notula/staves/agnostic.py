"""PrIMuS's agnostic encoding: each sign's shape and its place on the staff, such as `note.quarter-L3`."""

import re
from collections.abc import Iterator

from notula.staves.symbols import BARLINE, LENGTHS, Context, Line, LineSymbol, key_symbol

_ACCIDENTALS = {"double_flat": -2, "flat": -1, "natural": 0, "sharp": 1, "double_sharp": 2}
_ACCIDENTAL_NAMES = {alter: name for name, alter in _ACCIDENTALS.items()}
_QUARTER = LENGTHS.index("quarter")
_LENGTH = "|".join(LENGTHS)
TOKEN = re.compile(
    rf"(barline|multirest|dot|clef\.[CFG]|metersign\.C/?|digit\.[0-9]{{1,3}}|fermata\.(?:above|below)"
    rf"|slur\.(?:start|end)|accidental\.(?:{'|'.join(_ACCIDENTALS)})|rest\.(?:{_LENGTH})"
    rf"|(?:grace)?note\.(?:{_LENGTH}|beamed(?:Left|Right|Both)[0-5]))-([LS])(-?[0-9]{{1,2}})"
)
_HIGHEST_SIGNS = {"G2": (5, 3), "F4": (3, 1), "C3": (4, 2), "C4": (4, 4)}  # the steps of a key's top sharp and flat

Sign = tuple[str, int]  # a shape, and half spaces above the middle line


def sign_of(token: str) -> Sign:
    shape, _, place = token.partition("-")
    return shape, 2 * int(place[1:]) - 6 + (place[0] == "S")


def token_of(sign: Sign) -> str:
    shape, step = sign
    return f"{shape}-{'LS'[step % 2]}{step // 2 + 3}"


def write(line: Line) -> str:
    context, signs, tied = Context(), [], False
    for symbol in (symbol for column in line for symbol in column):
        if symbol.pitch:
            symbol = symbol._replace(
                curve_starts=symbol.curve_starts or symbol.tied, curve_ends=symbol.curve_ends or tied
            )
            tied = symbol.tied
        signs += _signs(symbol, context)
        context.meet(symbol)
    return " ".join(map(token_of, signs))


def _signs(symbol: LineSymbol, context: Context) -> list[Sign]:
    match symbol.kind:
        case "barline":
            return [("barline", -4)]
        case "clef":
            return [(f"clef.{symbol.name[0]}", 2 * int(symbol.name[1]) - 6)]
        case "keySignature":
            before = context.key
            context.meet(symbol)
            shape = "sharp" if context.key > 0 else "flat" if context.key else "natural"
            return [(f"accidental.{shape}", step) for step in _key_steps(context.key or before, context)]
        case "timeSignature" if symbol.name.startswith("C"):
            return [(f"metersign.{symbol.name}", 0)]
        case "timeSignature":
            return [(f"digit.{number}", step) for number, step in zip(symbol.name.split("/"), (2, -2), strict=True)]
        case "multirest":
            return [*((f"digit.{digit}", 5) for digit in symbol.name), ("multirest", 0)]
    return list(_note_signs(symbol, context))


def _key_steps(fifths: int, context: Context) -> list[int]:
    clef = context.clef
    top = _HIGHEST_SIGNS.get(f"{clef.sign}{clef.line}", (4, 3))[fifths < 0]
    letters = [3 + 4 * i if fifths > 0 else 6 + 3 * i for i in range(abs(fifths))]  # by fifths from F, or down from B
    return [top - (clef.middle + top - letter) % 7 for letter in letters]


def _note_signs(symbol: LineSymbol, context: Context) -> Iterator[Sign]:
    shape, step, accidental = LENGTHS[symbol.halvings], 2 * (symbol.name == "whole"), symbol.accidental
    if symbol.pitch:
        step = symbol.pitch.degree - context.clef.middle
        if not (symbol.curve_ends and accidental is None) and context.place(symbol.pitch)[1] is not None:
            accidental = symbol.pitch.alter
    if symbol.curve_ends:
        yield "slur.end", step
    if accidental is not None:
        yield f"accidental.{_ACCIDENTAL_NAMES[accidental]}", step
    if symbol.fermata:
        yield "fermata.above", 7
    if symbol.beam and symbol.pitch:
        side = "Both" if symbol.kind == "gracenote" else symbol.beam  # as PrIMuS has it, even at a beam's ends
        shape = f"beamed{side}{max(symbol.halvings - _QUARTER, 0)}"
    yield f"{symbol.kind}.{shape}", step
    yield from [("dot", step | 1)] * symbol.dots
    if symbol.curve_starts:
        yield "slur.start", step


def parse(tokens: list[str]) -> Line:
    """Signs that make no sense where they stand are passed over, as a network's output may have some."""
    reader = _Reader()
    for shape, step in map(sign_of, tokens):
        family, _, name = shape.partition(".")
        reader.meet(family, name, step)
    reader.settle()
    return [[symbol] for symbol in reader.symbols]


class _Reader:
    def __init__(self) -> None:
        self.symbols: list[LineSymbol] = []
        self.context = Context()
        # Signs that wait for what follows them.
        self.accidentals: list[tuple[int, int]] = []
        self.digits: list[tuple[str, int]] = []
        self.fermata = self.curve_ends = False

    def add(self, symbol: LineSymbol) -> None:
        self.symbols.append(symbol)
        self.context.meet(symbol)

    def settle(self) -> None:
        """Accidentals that no note took are a key, and figures on the staff a time signature."""
        if self.accidentals:
            self.add(key_symbol(max(-7, min(sum(alter for alter, _ in self.accidentals), 7))))
        beats, unit = ("".join(digit for digit, step in self.digits if step == own)[:2] for own in (2, -2))
        if beats and unit and int(beats) and int(unit):
            self.add(LineSymbol("timeSignature", f"{int(beats)}/{int(unit)}"))
        self.accidentals, self.digits = [], []

    def meet(self, family: str, name: str, step: int) -> None:
        match family:
            case "accidental":
                if self.digits:
                    self.settle()
                self.accidentals.append((_ACCIDENTALS[name], step))
            case "digit":
                self.digits.append((name, step))
            case "fermata":
                self.fermata = True
            case "slur" if name == "end":
                self.curve_ends = True
            case "slur" | "dot":
                if self.symbols and (last := self.symbols[-1]).kind in ("note", "gracenote", "rest"):
                    dotted = last._replace(dots=min(last.dots + 1, 3))
                    self.symbols[-1] = dotted if family == "dot" else last._replace(curve_starts=True)
            case "note" | "gracenote" | "rest":
                self._note(family, name, step)
            case _:
                bars = int("0" + "".join(digit for digit, step in self.digits if step > 2)[:4])
                self.settle()
                others = {"barline": BARLINE, "multirest": LineSymbol("multirest", str(max(bars, 1)))}
                others["clef"] = LineSymbol("clef", f"{name}{max(1, min(step // 2 + 3, 5))}")
                self.add(others.get(family, LineSymbol("timeSignature", name)))

    def _note(self, kind: str, name: str, step: int) -> None:
        accidental = None
        if kind != "rest" and self.accidentals and self.accidentals[-1][1] == step and not self._opening_key():
            accidental = self.accidentals.pop()[0]
        self.settle()
        beam = name[6:-1] if name.startswith("beamed") else ""
        symbol = LineSymbol(kind, LENGTHS[_QUARTER + int(name[-1])] if beam else name, fermata=self.fermata, beam=beam)
        if kind != "rest":
            symbol = symbol._replace(pitch=self.context.pitch(step, accidental), accidental=accidental)
            symbol = self._tie(symbol._replace(curve_ends=True)) if self.curve_ends else symbol
        self.add(symbol)
        self.fermata = self.curve_ends = False

    def _opening_key(self) -> bool:
        """A key's last sign may stand at the very height of the first note."""
        fifths = sum(alter for alter, _ in self.accidentals)
        steps = [step for _, step in self.accidentals]
        return len(self.symbols) == 1 and steps == _key_steps(fifths, self.context)

    def _tie(self, symbol: LineSymbol) -> LineSymbol:
        """A curve between neighbours at one height is a tie, which carries an accidental over the barline."""
        index = next((i for i in reversed(range(len(self.symbols))) if self.symbols[i] != BARLINE), None)
        if index is None or not (before := self.symbols[index]).curve_starts or not before.pitch or not symbol.pitch:
            return symbol
        if before.pitch == symbol.pitch or (before.pitch.degree == symbol.pitch.degree and symbol.accidental is None):
            self.symbols[index] = before._replace(tied=True)
            return symbol._replace(pitch=before.pitch)
        return symbol
