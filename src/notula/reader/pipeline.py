"""Every stage of the reader, in order. Each returns its result, and leaves its inputs as they were.

    file  --recognise-->  symbols and words  --lay_out-->  the page's record  --interpret-->  score

The first two steps see one page, so pages can be read side by side. The last sees only records, so a correction needs
no pixels.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from notula.notation.mung import Document
from notula.notation.score import Score
from notula.reader.graph import derive_graph
from notula.reader.interpret.cache import BarCache
from notula.reader.interpret.clefs import decide_clefs
from notula.reader.interpret.form import SettledBar, number_bars
from notula.reader.interpret.frame import Frame
from notula.reader.interpret.frame_warnings import warn_of_frame
from notula.reader.interpret.keys import decide_keys
from notula.reader.interpret.measures import fill_parts
from notula.reader.interpret.parts import Lineup, line_up
from notula.reader.interpret.pieces import divide_into_pieces
from notula.reader.interpret.players import find_players
from notula.reader.interpret.score import check_for_music, make_score
from notula.reader.interpret.settings import part_settings, with_set_parts, with_set_staves
from notula.reader.interpret.timeline import list_bars
from notula.reader.interpret.timing import time_bars
from notula.reader.interpret.transpositions import name_parts
from notula.reader.layout.bars import divide_into_bars
from notula.reader.layout.chords import find_chords
from notula.reader.layout.curves import find_curves
from notula.reader.layout.figured_bass import find_figures
from notula.reader.layout.hairpins import find_hairpins
from notula.reader.layout.handwritten_systems import find_handwritten_systems
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.marks import find_marks
from notula.reader.layout.octave_lines import find_octave_lines
from notula.reader.layout.page_warnings import warn_of_blank_page
from notula.reader.layout.preamble import without_preamble
from notula.reader.layout.recording import record_page
from notula.reader.layout.systems import System, find_systems
from notula.reader.layout.tablature_under import find_frets, pair_tablature
from notula.reader.layout.text.page_text import find_text
from notula.reader.real_bars import has_music
from notula.reader.recognise.files import DamagedPage, LoadedPage, PageSource, Source, list_pages, load_pages
from notula.reader.recognise.recogniser import Recognised, Recogniser
from notula.reader.recognise.staff_symbols import Staff
from notula.reader.recognise.text.scripts import usual_script
from notula.reader.record import PageRecord

Progress = Callable[[int, int], None]  # pages done, pages in all


class ReadPage(NamedTuple):
    record: PageRecord
    thumbnail: bytes = b""
    mung: Document | None = None  # of handwriting


def read(sources: Sequence[Source], selection: str | None, recogniser: Recogniser, progress: Progress | None) -> Score:
    wanted, pages = list_pages(sources, selection), []
    for page in read_pages(wanted, recogniser):
        pages.append(page)
        if progress:
            progress(len(pages), len(wanted))
    pages = in_one_script(pages, wanted, recogniser)
    return interpret([page.record for page in pages], sources, mung=mung_of(pages))


def read_pages(wanted: Sequence[PageSource], recogniser: Recogniser) -> Iterator[ReadPage]:
    for loaded, source in zip(load_pages(wanted), wanted, strict=True):
        if isinstance(loaded, DamagedPage):
            yield ReadPage(PageRecord(loaded.page, warnings=[loaded.warning]))
        else:
            yield read_page(loaded, recogniser, source.script)


def in_one_script(pages: list[ReadPage], sources: Sequence[PageSource], recogniser: Recogniser) -> list[ReadPage]:
    """Read again those pages whose text was unclear, and was not taken for the document's script."""
    script = usual_script(page.record.script for page in pages)
    strays = {page.record.page.number for page in pages if script and page.record.script not in ("", script)}
    again = read_pages([own._replace(script=script) for own in sources if own.number in strays], recogniser)
    return [next(again) if page.record.page.number in strays else page for page in pages]


def read_page(loaded: LoadedPage, recogniser: Recogniser, script: str = "") -> ReadPage:
    recognised = recogniser(loaded.pixels, loaded.page)
    if recognised is None:
        return ReadPage(PageRecord(loaded.page, warnings=[*loaded.warnings, warn_of_blank_page(loaded.page)]))
    record = lay_out(replace(recognised, enlargement=loaded.enlargement, own_text=loaded.text, script=script))
    record.warnings[:0] = loaded.warnings
    return ReadPage(record, recognised.thumbnail, recognised.mung)


def lay_out(page: Recognised) -> PageRecord:
    ids, output = Ids(), page.output
    found: dict[LinkedSystem, Attachments] = {}
    paired = pair_tablature(page.staves)
    for system in _systems(page, [pair.tablature for pair in paired]):
        chords = find_chords(system, ids)
        bars = divide_into_bars(system, chords, output, ids)
        if has_music(bars):
            linked = LinkedSystem(system, chords, bars)
            running_on = list(found.values())[-1].running_on if found else None
            found[linked] = find_curves(linked, output, ids)
            found[linked] += find_hairpins(linked, output, ids)
            found[linked] += find_octave_lines(linked, output, page.ink, running_on, ids)
            found[linked] += find_frets(linked, paired, ids)
    for linked, figures in find_figures(list(found), ids).items():
        found[linked] += figures
    text = find_text(page, found, ids)
    for linked, words in text.found.items():
        found[linked] += words
    for linked in found:
        found[linked] += find_marks(linked, found[linked].letters, ids)
    return replace(record_page(page, found, ids), script=text.script)


def _systems(page: Recognised, left_out: list[Staff]) -> list[System]:
    if page.handwritten:
        return find_handwritten_systems(page.staves)
    staves = [staff if staff in left_out else without_preamble(staff) for staff in page.staves]
    return find_systems(staves, left_out, page.ink)


def interpret(
    pages: list[PageRecord],
    sources: Sequence[Source] = (),
    cache: BarCache | None = None,
    mung: dict[int, Document] | None = None,
) -> Score:
    """`sources` only lend their names, to an error or to a score with no printed title."""
    check_for_music(pages, sources)
    frame = decide_frame(pages)
    bars = list(settle_bars(frame, cache))
    derived = derive_graph(pages)
    filled = fill_parts(frame, bars, derived.number)
    return make_score(pages, bars, filled, derived.graph, sources, mung or {}, warn_of_frame(frame, bars))


def decide_frame(pages: list[PageRecord], lineup: Lineup | None = None) -> Frame:
    """A caller who has the `lineup` of these systems saves most of the time."""
    pieces = divide_into_pieces(pages)
    lineup = lineup or with_set_staves(line_up(pieces))
    players = find_players(lineup)
    bars = list_bars(pages, pieces, lineup)
    clefs = decide_clefs(bars, lineup, players)
    keys = decide_keys(bars, clefs)
    parts, unsure_parts = name_parts(lineup, players, bars, keys, clefs)
    unsure_parts = [part for part in unsure_parts if part not in part_settings(lineup)]
    return Frame(lineup, with_set_parts(parts, lineup), bars, clefs, keys, unsure_parts)


def settle_bars(frame: Frame, cache: BarCache | None) -> Iterator[SettledBar]:
    """One at a time, so that a caller who stops early pays for no more."""
    timed = time_bars(frame.bars, frame.lineup.parts, cache)
    return number_bars(frame.bars, timed, cache)


def time_in_advance(pages: list[PageRecord]) -> BarCache:
    """Settle these pages' bars as if they were the whole piece, so that `interpret` finds most answers ready."""
    cache: BarCache = {}
    if any(page.systems for page in pages):
        list(settle_bars(decide_frame(pages), cache))
    return cache


def mung_of(pages: list[ReadPage]) -> dict[int, Document]:
    return {page.record.page.number: page.mung for page in pages if page.mung}
