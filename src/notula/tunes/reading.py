"""From a source to its notes and words. All of this runs in a worker, where a crash costs only that source."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from notula.tunes.entry import About, Entry, make_entry
from notula.tunes.notes import ScoreRows, graph_rows, musicxml_rows
from notula.tunes.sources import GRAPH, MIDI, MUSICXML, Source

if TYPE_CHECKING:
    from notula.notation.score import Score


class Indexed(NamedTuple):
    entry: Entry
    damage: list[str]  # the messages of the pages that are not in it


def rows_of(source: Source) -> ScoreRows:
    """For any source, in this process."""
    path, suffix = source.path, source.path.suffix.lower()
    if path.is_dir():
        from notula.corrections.folder import Folder
        from notula.corrections.reading import CorrectedReading

        return _score_rows(CorrectedReading(Folder(path)).score())
    if suffix in MUSICXML:
        return musicxml_rows(path, source.skipped_pages)
    if suffix in MIDI:
        from notula.tunes.midi_notes import midi_rows

        return midi_rows(path)
    if suffix == GRAPH:
        return _graph_file_rows(path)
    import notula

    return _score_rows(notula.read(path))


def _graph_file_rows(path: Path) -> ScoreRows:
    from notula.notation.formats import GRAPH_FORMAT

    graph = GRAPH_FORMAT.parse(path, path.read_bytes())
    try:
        return graph_rows(graph)
    except (LookupError, TypeError, ValueError):
        raise GRAPH_FORMAT.damaged(path) from None


def _score_rows(score: Score) -> ScoreRows:
    from notula.notation.formats import graph_tables

    return graph_rows({"title": score.title, **graph_tables(score)})


def index_result(source: Source, about: About) -> Indexed:
    """For a source that needs no reading."""
    return Indexed(make_entry(rows_of(source), about), [])


def index_score(about: About, score: Score, *_: object) -> Indexed:
    return Indexed(make_entry(_score_rows(score), about), [own.message for own in score.warnings if own.is_error])
