"""What the networks predict for each symbol, from which the tokens follow exactly.

A pitch is given as the page shows it, by a step and an accidental. Working out clefs and keys is then
arithmetic, and need not be learnt.
"""

from dataclasses import dataclass

import numpy as np

from notula.staves import agnostic, encodings
from notula.staves.encodings import Encoding
from notula.staves.strips import REACH
from notula.staves.symbols import Context, Line, Symbol, in_order

LANES = 2  # rows below the steps, for symbols without a pitch
ROWS = LANES + 2 * REACH
_ACCIDENTALS = (None, -2, -1, 0, 1, 2)
TRAITS = (4, len(_ACCIDENTALS), 2, 2, 2)  # dots, accidental, in the column before, fermata, tie


def row_of(step: int) -> int:
    return LANES + REACH + min(max(step, -REACH), REACH - 1)


@dataclass
class Alphabet:
    encoding: Encoding
    names: list[str]  # such as "note quarter"; new ones are added at the end

    def encode(self, label: str, encoding: Encoding) -> np.ndarray:
        """For each symbol its row, the number of its name, and its traits."""
        line = encodings.parse(label, encoding)
        if encoding == "agnostic":
            signs = map(agnostic.sign_of, label.split())
            rows = [(row_of(step), self._number(shape), *[0] * len(TRAITS)) for shape, step in signs]
            return np.array(rows, np.int16).reshape(-1, 2 + len(TRAITS))
        rows, context = [], Context()
        for column in line:
            for place, symbol in enumerate(in_order(column)):
                context.meet(symbol)
                step, accidental = context.place(symbol.pitch) if symbol.pitch else (None, None)
                traits = symbol.dots, _ACCIDENTALS.index(accidental), place > 0, symbol.fermata, symbol.tied
                row = place % LANES if step is None else row_of(step)
                rows.append((row, self._number(f"{symbol.kind} {symbol.name}"), *traits))
        return np.array(rows, np.int16).reshape(-1, 2 + len(TRAITS))

    def _number(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
        return self.names.index(name)

    def possible(self) -> np.ndarray:
        """For each row, the names that can stand there."""
        pitched = np.array([self.encoding == "agnostic" or "note " in name for name in self.names])
        return (np.arange(ROWS)[:, None] >= LANES) == pitched

    def decode(self, rows: list[list[int]]) -> str:
        possible = self.possible()
        rows = [row for row in rows if possible[row[0], row[1]]]
        if self.encoding == "agnostic":
            return " ".join(agnostic.token_of((self.names[name], row - row_of(0))) for row, name, *_ in rows)
        line: Line = []
        context = Context()
        for row, number, dots, accidental, joined, fermata, tied in rows:
            symbol = Symbol(*self.names[number].split(" "))  # type: ignore[arg-type]
            context.meet(symbol)
            if sounding := symbol.kind in ("note", "gracenote", "rest"):
                symbol = symbol._replace(dots=dots, fermata=bool(fermata))
            if row >= LANES:
                pitch = context.pitch(row - row_of(0), _ACCIDENTALS[accidental])
                symbol = symbol._replace(pitch=pitch, tied=bool(tied))
            if joined and sounding and line and _joins(symbol, line[-1][-1]):
                line[-1].append(symbol)
            else:
                line.append([symbol])
        return encodings.spell([in_order(column) for column in line], self.encoding)


def _joins(symbol: Symbol, other: Symbol) -> bool:
    return symbol.kind == other.kind or {symbol.kind, other.kind} == {"note", "rest"}


def columns_needed(rows: np.ndarray) -> int:
    """A column of cells is read from the bottom up, so a symbol no higher than the last one needs a new column."""
    return int((np.diff(rows[:, 0]) <= 0).sum()) + bool(len(rows))
