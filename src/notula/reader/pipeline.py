"""The reader's stages, in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.notation.graph import Graph, Page
from notula.notation.score import Score
from notula.reader.assemble import Assembler
from notula.reader.bars import divide
from notula.reader.chords import link_chords
from notula.reader.detect import SHIPPED, Detector, Findings, load_detector
from notula.reader.ledger import Ledger
from notula.reader.locate import locate
from notula.reader.marks import Scene, link_marks
from notula.reader.spans import link_spans
from notula.reader.pages import Source, open_document, parse_pages, select_pages
from notula.reader.records import SeenSystem
from notula.reader.staves import Staff, has_tablature
from notula.reader.text.attach import attach_text
from notula.reader.text.lines import TextReader
from notula.reader.systems import find_systems

Progress = Callable[[int, int], None]  # pages done, pages in all


@dataclass
class PageReading:
    systems: list[SeenSystem]
    tablature: bool = False


def read(sources: Sequence[Source], pages: str | None, model: Path | None, progress: Progress | None) -> Score:
    name = _name(sources[0]) + (f" and {len(sources) - 1} more" if len(sources) > 1 else "")
    graph, readings = Graph(), {}
    for page, pixels, total in _pages(sources, pages, name):
        graph.pages.append(page)
        readings[page.number] = _read_page(pixels, page, graph, load_detector(model or SHIPPED))
        if progress:
            progress(len(graph.pages), total)
    systems = [system for reading in readings.values() for system in reading.systems]
    tablature = [number for number, reading in readings.items() if reading.tablature]
    if not systems:
        raise InputError(name, "no music found" + ", only tablature" * bool(tablature))
    parts, bars = Assembler(systems, graph).run()
    return Score(
        title=systems[0].title or (sources[0].stem if isinstance(sources[0], Path) else ""),
        composer=systems[0].composer,
        parts=parts,
        bars=bars,
        graph=graph,
        skipped_pages=[number for number, reading in readings.items() if not reading.systems],
        tablature_pages=tablature,
    )


def _read_page(pixels: np.ndarray, page: Page, graph: Graph, detector: Detector) -> PageReading:
    located = locate(pixels, detector, page)
    if located is None:
        return PageReading([])
    canvas, findings, staves = located
    systems = link_page(staves, findings, Ledger(graph, page, canvas.to_original), TextReader(pixels, canvas))
    return PageReading(systems, has_tablature(findings))


def link_page(staves: list[Staff], findings: Findings, ledger: Ledger, text: TextReader | None) -> list[SeenSystem]:
    """From a page's symbols to its systems of bars, which hold no pixels."""
    seen: list[SeenSystem] = []
    scenes = []
    for system in find_systems(staves):
        groups = link_chords(system, ledger)
        bars = divide(system, groups, findings, ledger)
        if any(bar.rest_bars or any(event.drop_cost > 0 for event in bar.events) for bar in bars):
            scenes.append(Scene(system, groups, bars, findings, ledger))
            link_marks(scenes[-1])
            link_spans(scenes[-1])
            sizes = [staff.space for staff in system.staves]
            lines = [staff.lines for staff in system.staves]
            indent = system.staves[0].left - min(s.left for s in staves if s.right > system.staves[0].left)
            seen.append(SeenSystem(bars, system.braced, sizes, lines, "system" if seen else "page", indent))
    if text and scenes:
        attach_text(scenes, seen, text)
    return seen


def _name(source: Source) -> str:
    return str(source) if isinstance(source, Path) else "array"


def _pages(sources: Sequence[Source], pages: str | None, name: str) -> Iterator[tuple[Page, np.ndarray, int]]:
    ranges = parse_pages("1-" if pages is None else pages)
    counts = []
    for source in sources:  # a bad file among several fails before any reading is done
        with open_document(source) as document:
            counts.append(len(document))
    wanted = set(select_pages(ranges, sum(counts), name))
    start = 0
    for source, count in zip(sources, counts, strict=True):
        with open_document(source) as document:
            for index in (index for index in range(count) if start + index in wanted):
                pixels = document.pixels(index)
                yield Page(start + index + 1, _name(source), index, *pixels.shape[::-1]), pixels, len(wanted)
        start += count
