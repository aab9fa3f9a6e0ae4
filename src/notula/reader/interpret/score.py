"""The finished score."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from notula.errors import NoMusicError
from notula.notation.credits import Credit
from notula.notation.graph import Graph
from notula.notation.mung import Document
from notula.notation.score import Score
from notula.notation.warning import ScoreWarning
from notula.reader.interpret.form import SettledBar
from notula.reader.interpret.measures import FilledParts
from notula.reader.interpret.pieces import heading_of
from notula.reader.real_bars import is_blank
from notula.reader.recognise.files import Source, name_of, raise_damage
from notula.reader.record import PageRecord


def check_for_music(pages: list[PageRecord], sources: Sequence[Source]) -> None:
    systems = [system for page in pages for system in page.systems]
    if any(not is_blank(system) or any(bar.settings.corrected for bar in system.bars) for system in systems):
        return
    raise_damage([page.page for page in pages], _warnings(pages))
    causes = [warning.message for warning in _warnings(pages) if warning.kind != "skipped_page"]
    raise NoMusicError(name_of(sources), f"no music found: {causes[0]}" if causes else "no music found")


def make_score(
    pages: list[PageRecord],
    settled: list[SettledBar],
    filled: FilledParts,
    graph: Graph,
    sources: Sequence[Source],
    mung: dict[int, Document],
    frame_warnings: list[ScoreWarning],
) -> Score:
    first = next(system for page in pages for system in page.systems)
    file_name = next((source.stem for source in sources if isinstance(source, Path)), "")
    credits = _credits(pages)
    composers = (credit.text for credit in credits if credit.role == "composer")
    settled_warnings = dismissed(pages)
    return Score(
        title=heading_of(first) or file_name,
        composer=first.composer.text if first.composer else next(composers, ""),
        credits=[credit for credit in credits if credit.role != "composer"],
        parts=filled.parts,
        bars=[bar for own in settled for bar in own.bars],
        graph=Graph(graph.pages, graph.symbols, graph.edges + filled.edges, graph.verses),
        skipped_pages=[page.page.number for page in pages if not page.systems],
        tablature_pages=[page.page.number for page in pages if _has_tablature(page)],
        mung=mung,
        warnings=[own for own in _warnings(pages) + frame_warnings if own.message not in settled_warnings],
    )


def dismissed(pages: Iterable[PageRecord]) -> set[str]:
    return {message for page in pages for message in page.dismissed}


def _credits(pages: list[PageRecord]) -> list[Credit]:
    """Those of the first piece's heading and of its page's foot, and the verses of every page."""
    systems = [system for page in pages for system in page.systems]
    opening = next(page.systems for page in pages if page.systems)
    credits = (
        Credit(seen.role, seen.text)
        for system in systems
        for seen in system.credits
        if system is opening[0] or seen.role in ("verses", "rights") or (system is opening[-1] and not system.title)
    )
    return list(dict.fromkeys(credits))


def _warnings(pages: list[PageRecord]) -> list[ScoreWarning]:
    return [warning for page in pages for warning in page.warnings]


def _has_tablature(page: PageRecord) -> bool:
    return any(staff.kind == "tablature" for staff in page.unread_staves)
