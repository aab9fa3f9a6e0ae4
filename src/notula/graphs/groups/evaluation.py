"""Hold pages out, and test a model on their groups."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from notula.errors import UsageError
from notula.graphs.groups.extract import NoteGroup
from notula.graphs.groups.graph import GroupGraph
from notula.graphs.groups.ink import find_ink
from notula.graphs.groups.prediction import GroupReader

FOLDS = 5


def split_fold(pages: Sequence[Path], fold: int) -> tuple[list[Path], list[Path]]:
    """The other pages, and the fifth with this number, from 1.

    A fifth is a run of pages in the order of their names, which mostly keeps a writer's pages together.
    """
    if len(pages) < FOLDS:
        raise UsageError(f"{FOLDS} folds need {FOLDS} pages or more besides the test pages; there are {len(pages)}")
    start, stop = (len(pages) * edge // FOLDS for edge in (fold - 1, fold))
    return [*pages[:start], *pages[stop:]], list(pages[start:stop])


def outcomes(
    reader: GroupReader, groups: Iterable[NoteGroup], one_view: bool = False
) -> Iterator[tuple[GroupGraph, GroupGraph]]:
    """Each group's predicted and true graph. Its image is prepared as a user's would be."""
    for group in groups:
        ink = find_ink(255 - group.image)
        truth = group.truth(reader.design.order)
        found = GroupGraph(()) if ink is None else reader(ink, one_view).graph
        yield found, truth if reader.design.edges else GroupGraph(truth.nodes)
