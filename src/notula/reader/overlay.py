"""Draw a reading on its pages, for checking by eye."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from notula.notation.graph import Box, Edge, Page, Symbol
from notula.notation.score import Note, Score
from notula.reader.recognise.files import open_document

# Blue, green, red.
_VOICES = ((200, 90, 0), (40, 150, 20), (170, 40, 170), (150, 140, 0))
_SIGN, _EDGE, _DOUBT = (0, 120, 235), (0, 190, 250), (205, 205, 255)
_SHORTEST_SIDE = 1800  # smaller pages are enlarged, so that the labels can be read


def draw_overlays(score: Score, numbers: set[int]) -> Iterator[tuple[int, bytes]]:
    """Each of these page numbers, with its PNG."""
    symbols = score.graph.symbols
    on_page = {page: list(own) for page, own in groupby(symbols, lambda symbol: symbol.page)}
    edges: dict[int, list[Edge]] = {}
    for edge in score.graph.edges:
        if symbols[edge.source].page == symbols[edge.target].page:
            edges.setdefault(symbols[edge.source].page, []).append(edge)
    notes = {note.symbol: note for note in reversed(score.notes)}
    for source, pages in groupby((p for p in score.graph.pages if p.number in numbers), lambda page: page.source):
        with open_document(Path(source)) as document:
            for page in pages:
                picture = _Picture(document.pixels(page.place))
                picture.draw(score, page, on_page[page.number], edges.get(page.number, []), notes)
                yield page.number, cv2.imencode(".png", picture.image)[1].tobytes()


class _Picture:
    def __init__(self, pixels: np.ndarray) -> None:
        self.zoom = max(1.0, _SHORTEST_SIDE / max(pixels.shape))
        faded = cv2.convertScaleAbs(cv2.resize(pixels, None, fx=self.zoom, fy=self.zoom), alpha=0.7, beta=76)
        self.image = cv2.cvtColor(faded, cv2.COLOR_GRAY2BGR)

    def _corners(self, box: Box) -> tuple[tuple[int, int], tuple[int, int]]:
        left, top, right, bottom = (round(value * self.zoom) for value in box)
        return (left, top), (right, bottom)

    def _centre(self, box: Box) -> tuple[int, int]:
        return round((box[0] + box[2]) / 2 * self.zoom), round((box[1] + box[3]) / 2 * self.zoom)

    def draw(self, score: Score, page: Page, symbols: list[Symbol], edges: list[Edge], notes: dict[int, Note]) -> None:
        heights = [symbol.box[3] - symbol.box[1] for symbol in symbols if symbol.kind == "head"]
        space = float(np.median(heights or [12])) * self.zoom
        weight = max(1, round(space / 12))

        def write(text: str, x: float, y: float, colour: tuple[int, int, int]) -> None:
            cv2.putText(
                self.image, text, (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, space / 34, colour, weight, cv2.LINE_AA
            )

        for bar in (bar for bar in score.bars if bar.page == page.number):
            for box in (bar.doubtful_boxes or [bar.box]) if bar.doubts else ():
                (left, top), (right, bottom) = self._corners(box)
                area = self.image[top:bottom, left:right]
                np.minimum(area, np.array(_DOUBT, np.uint8), out=area)
            (left, top), _ = self._corners(bar.box)
            write(f"[{bar.number}]", left, top - 0.4 * space, (40, 40, 200) if bar.doubts else (110, 110, 110))
        for edge in edges:
            start, end = (self._centre(score.graph.symbols[symbol].box) for symbol in edge[:2])
            if abs(start[1] - end[1]) < 12 * space:  # not a tie from one line to the next
                cv2.line(self.image, start, end, _EDGE, weight, cv2.LINE_AA)
        for symbol in symbols:
            corner, opposite = self._corners(symbol.box)
            note = notes.get(symbol.id)
            colour = _VOICES[(note.voice - 1) % len(_VOICES)] if note else _SIGN
            cv2.rectangle(self.image, corner, opposite, colour, weight)
            if note:
                write(note.pitch, opposite[0] + 0.1 * space, opposite[1] - 0.15 * space, colour)
