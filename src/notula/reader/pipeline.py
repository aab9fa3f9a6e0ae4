"""The reader's stages, in order: each page by itself, then all pages as one score."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.notation.graph import Edge, Graph, Page
from notula.notation.mung import Document
from notula.notation.score import Score
from notula.notation.warning import ScoreWarning
from notula.reader.assemble import Assembler
from notula.reader.bars import divide
from notula.reader.chords import link_chords
from notula.reader.detect import SHIPPED, Findings, load_detector
from notula.reader.ledger import Ledger
from notula.reader.locate import locate
from notula.reader.marks import Scene, link_marks
from notula.reader.metre import Memory, time_bars
from notula.reader.parts import line_up
from notula.reader.recognise.files import DamagedPage, PageSource, Source, list_pages, load_pages, name_of, raise_damage
from notula.reader.records import SeenSystem
from notula.reader.spans import link_spans
from notula.reader.staves import find_staves, has_tablature
from notula.reader.systems import System, find_systems
from notula.reader.text.attach import attach_text
from notula.reader.text.lines import TextReader
from notula.reader.timeline import lay_out

Progress = Callable[[int, int], None]  # pages done, pages in all


@dataclass
class Sighting:
    """All that was seen on some pages. A score can be worked out from it alone."""

    graph: Graph
    systems: list[SeenSystem]
    tablature_pages: list[int]
    thumbnails: dict[int, bytes] = field(default_factory=dict)  # JPEG, of the pages with music
    mung: dict[int, Document] = field(default_factory=dict)  # of handwritten pages
    memory: Memory = field(default_factory=dict)  # rhythms that `rehearse` worked out
    warnings: list[ScoreWarning] = field(default_factory=list)


def read(
    sources: Sequence[Source],
    pages: str | None,
    model: Path | None,
    progress: Progress | None,
    handwritten: bool = False,
) -> Score:
    wanted = list_pages(sources, pages)
    sightings = []
    for sighting in see(wanted, model, handwritten):
        sightings.append(sighting)
        if progress:
            progress(len(sightings), len(wanted))
    return assemble(join(sightings), sources)


def see(pages: Iterable[PageSource], model: Path | None = None, handwritten: bool = False) -> Iterator[Sighting]:
    see_page = _see_page
    if handwritten:  # its models have a licence of their own, so nothing else touches them
        from notula.graphs.pages.reading import see_handwriting as see_page
    for loaded in load_pages(pages):
        if isinstance(loaded, DamagedPage):
            yield Sighting(Graph([loaded.page]), [], [], warnings=[loaded.warning])
        else:
            yield see_page(loaded.pixels, loaded.page, model)


def _see_page(pixels: np.ndarray, page: Page, model: Path | None) -> Sighting:
    graph = Graph([page])
    located = locate(pixels, load_detector(model or SHIPPED), page)
    if located is None:
        skipped = ScoreWarning("skipped_page", f"no music was found on page {page.number}", page.number)
        return Sighting(graph, [], [], warnings=[skipped])
    canvas, findings, staves = located
    systems = link_page(
        find_systems(staves), findings, Ledger(graph, page, canvas.to_original), TextReader(pixels, canvas)
    )
    return Sighting(graph, systems, [page.number] * has_tablature(findings), {page.number: canvas.thumbnail()})


def see_findings(findings: Findings, page: Page) -> Sighting:
    """Go on from symbols that were found some other way, on a page that is already normalised."""
    graph = Graph([page])
    return Sighting(
        graph, link_page(find_systems(find_staves(findings)), findings, Ledger(graph, page, np.eye(2, 3)), None), []
    )


def link_page(systems: list[System], findings: Findings, ledger: Ledger, text: TextReader | None) -> list[SeenSystem]:
    """From a page's symbols to its systems of bars, which hold no pixels."""
    seen: list[SeenSystem] = []
    scenes, staves = [], [staff for system in systems for staff in system.staves]
    for system in systems:
        groups = link_chords(system, ledger)
        bars = divide(system, groups, findings, ledger)
        if any(bar.rest_bars or any(event.drop_cost > 0 for event in bar.events) for bar in bars):
            scenes.append(Scene(system, groups, bars, findings, ledger))
            link_spans(scenes[-1])
            sizes = [staff.space for staff in system.staves]
            lines = [staff.lines for staff in system.staves]
            indent = system.staves[0].left - min(s.left for s in staves if s.right > system.staves[0].left)
            seen.append(SeenSystem(bars, system.braced, sizes, lines, "system" if seen else "page", indent))
    if text and scenes:
        attach_text(scenes, seen, text)
    for scene in scenes:
        link_marks(scene)
    return seen


def rehearse(sighting: Sighting) -> None:
    """Time these pages' bars as if they were the whole piece, so that `assemble` finds most of its answers ready.

    It runs on one core, and this can run on all. An answer is used only if the very same question comes up.
    """
    if sighting.systems:
        lineup = line_up(sighting.systems)
        for _ in time_bars(lay_out(sighting.systems, lineup), lineup.parts, sighting.memory):
            pass


def join(sightings: list[Sighting]) -> Sighting:
    """Move these pages into one sighting, numbering their symbols through. The list is left empty."""
    whole = Sighting(Graph(), [], [])
    while sightings:
        own, offset = sightings.pop(0), len(whole.graph.symbols)
        whole.graph.pages += own.graph.pages
        whole.graph.symbols += [symbol._replace(id=symbol.id + offset) for symbol in own.graph.symbols]
        whole.graph.edges += [Edge(a + offset, b + offset, relation) for a, b, relation in own.graph.edges]
        for bar in (bar for system in own.systems for bar in system.bars):
            bar.renumber(offset)
        for reading, _ in (answer for answers in own.memory.values() for answer in answers.values()):
            for i, placed in enumerate(reading.placed):
                if placed.mark:
                    reading.placed[i] = placed._replace(mark=placed.mark._replace(symbol=placed.mark.symbol + offset))
        whole.memory.update(own.memory)
        whole.thumbnails |= own.thumbnails
        whole.mung |= own.mung
        whole.systems += own.systems
        whole.tablature_pages += own.tablature_pages
        whole.warnings += own.warnings
    return whole


def assemble(sighting: Sighting, sources: Sequence[Source] = ()) -> Score:
    """`sources` only lend their names, to an error or to a score with no printed title."""
    seen, systems = sighting.graph, sighting.systems
    if not systems:
        raise_damage(seen.pages, sighting.warnings)
        raise InputError(name_of(sources), "no music found" + ", only tablature" * bool(sighting.tablature_pages))
    graph = Graph(seen.pages, seen.symbols, list(seen.edges))  # ties and tuplets are added as edges
    parts, bars = Assembler(systems, graph, sighting.memory or None).run()
    with_music = {system.bars[0].page for system in systems}
    return Score(
        title=systems[0].title or next((source.stem for source in sources if isinstance(source, Path)), ""),
        composer=systems[0].composer,
        parts=parts,
        bars=bars,
        graph=graph,
        skipped_pages=[page.number for page in graph.pages if page.number not in with_music],
        tablature_pages=sighting.tablature_pages,
        mung=sighting.mung,
        warnings=sighting.warnings,
    )
