"""The notation graph: what was seen on the pages, and what belongs to what."""

from dataclasses import dataclass, field
from typing import NamedTuple

Box = tuple[int, int, int, int]  # left, top, right, bottom, in the original image's pixels


class Page(NamedTuple):
    number: int  # counted from 1, through all the input
    source: str
    place: int  # within its file, counted from 0
    width: int
    height: int


class Symbol(NamedTuple):
    id: int
    kind: str
    page: int
    box: Box
    probability: float
    label: str | None = None  # a digit, a written value, or the letters of a dynamic


class Edge(NamedTuple):
    source: int
    target: int
    relation: str


class Verse(NamedTuple):
    """The line of lyrics that a syllable is in."""

    verse: int  # from 1
    above: bool  # its staff


@dataclass
class Graph:
    pages: list[Page] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)  # a symbol's id is its place here
    edges: list[Edge] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Graph of {len(self.symbols)} symbols and {len(self.edges)} edges>"

    verses: dict[int, Verse] = field(default_factory=dict)  # by the id of each syllable
