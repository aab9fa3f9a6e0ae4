"""What the networks predict for each symbol, from which the tokens follow exactly.

A pitch is given as the page shows it, by a step and an accidental. Working out clefs and keys is then
arithmetic, and need not be learnt. So is the length of a multi-bar rest, which is read digit by digit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from notula.staves import agnostic, encodings
from notula.staves.encodings import Encoding
from notula.staves.strips import REACH
from notula.staves.symbols import Context, Line, LineSymbol, in_order

LANES = 2  # rows below the steps, for symbols without a pitch
ROWS = LANES + 2 * REACH
_ACCIDENTALS = (None, -2, -1, 0, 1, 2)
TRAITS = (4, len(_ACCIDENTALS), 2, 2, 2)  # how many values each field of a Code has, from `dots` on
UNSAID = -1  # in place of a trait about which a label is silent

_SOUNDING = ("note", "gracenote", "rest")
_REST_DIGIT = "restDigit "
_REST_DIGIT_STEP = 7  # where the number of a multi-bar rest stands
_MOST_REST_DIGITS = 4


class Code(NamedTuple):
    """One symbol, in numbers."""

    row: int
    name: int  # its place in the alphabet's names
    dots: int = 0
    accidental: int = 0
    joined: int = 0  # to the column before
    fermata: int = 0
    tied: int = 0


def row_of(step: int) -> int:
    return LANES + REACH + min(max(step, -REACH), REACH - 1)


@dataclass
class Alphabet:
    encoding: Encoding
    names: list[str]  # such as "note quarter"; new ones are added at the end
    advance_ties: bool = True  # whether its advance labels say ties and fermatas, as semantic ones always do

    def encode(self, label: str, encoding: Encoding, *, ties_said: bool = True) -> np.ndarray:
        """A Code for each symbol. Unless `ties_said`, a label without ties or fermatas does not deny them."""
        line = encodings.parse(label, encoding)
        if encodings.is_agnostic(encoding):
            signs = map(agnostic.sign_of, encodings.in_full(label, encoding).split())
            codes = [Code(row_of(step), self._number(shape)) for shape, step in signs]
        else:
            # A network that was taught the key without signs should not have to unlearn it for semantic labels.
            codes = list(self._codes(encodings.with_opening_key(line) if encoding in encodings.MONOPHONIC else line))
        if not ties_said:
            codes = [code._replace(fermata=UNSAID, tied=UNSAID) for code in codes]
        return np.array(codes, np.int16).reshape(-1, len(Code._fields))

    def _codes(self, line: Line) -> Iterator[Code]:
        context = Context()
        for column in line:
            for place, symbol in enumerate(in_order(column)):
                context.meet(symbol)
                if symbol.kind == "multirest":
                    yield from (Code(row_of(_REST_DIGIT_STEP), self._number(_REST_DIGIT + d)) for d in symbol.name)
                    continue
                step, accidental = context.place(symbol.pitch) if symbol.pitch else (None, None)
                yield Code(
                    row=place % LANES if step is None else row_of(step),
                    name=self._number(f"{symbol.kind} {symbol.name}"),
                    dots=symbol.dots,
                    accidental=_ACCIDENTALS.index(accidental),
                    joined=place > 0,
                    fermata=symbol.fermata,
                    tied=symbol.tied,
                )

    def _number(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
        return self.names.index(name)

    def possible(self) -> np.ndarray:
        """For each row, the names that can stand there."""
        rows = np.arange(ROWS)[:, None]
        pitched = np.array([encodings.is_agnostic(self.encoding) or "note " in name for name in self.names])
        digits = np.array([name.startswith(_REST_DIGIT) for name in self.names])
        return np.where(digits, rows == row_of(_REST_DIGIT_STEP), (rows >= LANES) == pitched)

    def decode(self, rows: list[list[int]], encoding: Encoding | None = None) -> str:
        """The label that these Codes make, in the alphabet's own encoding or in another."""
        possible, encoding = self.possible(), encoding or self.encoding
        codes = [code for code in map(Code._make, rows) if possible[code.row, code.name]]
        if encodings.is_agnostic(self.encoding):
            tokens = (agnostic.token_of((self.names[code.name], code.row - row_of(0))) for code in codes)
            return encodings.translate(" ".join(tokens), "agnostic", encoding)
        line = self._line(codes)
        if self.advance_ties and encoding not in encodings.MONOPHONIC:
            return encodings.spell(line, encoding)
        return encodings.write(line, encoding)

    def _line(self, codes: list[Code]) -> Line:
        line: Line = []
        context = Context()
        for are_digits, run in groupby(codes, lambda code: self.names[code.name].startswith(_REST_DIGIT)):
            if are_digits:
                number = "".join(self.names[code.name].removeprefix(_REST_DIGIT) for code in run)
                line.append([LineSymbol("multirest", str(max(int(number[:_MOST_REST_DIGITS]), 1)))])
                continue
            for code in run:
                symbol = self._symbol(code, context)
                if code.joined and line and _may_join(symbol, line[-1][-1]):
                    line[-1].append(symbol)
                else:
                    line.append([symbol])
        return [in_order(column) for column in line]

    def _symbol(self, code: Code, context: Context) -> LineSymbol:
        kind, name = self.names[code.name].split(" ")
        symbol = LineSymbol(kind, name)
        context.meet(symbol)
        if kind in _SOUNDING:
            symbol = symbol._replace(dots=code.dots, fermata=bool(code.fermata))
        if code.row >= LANES:
            pitch = context.pitch(code.row - row_of(0), _ACCIDENTALS[code.accidental])
            symbol = symbol._replace(pitch=pitch, tied=bool(code.tied))
        return symbol


def _may_join(symbol: LineSymbol, other: LineSymbol) -> bool:
    return symbol.kind in _SOUNDING and (symbol.kind == other.kind or {symbol.kind, other.kind} == {"note", "rest"})


def columns_needed(rows: np.ndarray) -> int:
    """A column of cells is read from the bottom up, so a symbol no higher than the last one needs a new column."""
    return int((np.diff(rows[:, 0]) <= 0).sum()) + bool(len(rows))
