"""Find the scans that a graph written by `notula read` came from."""

from pathlib import Path

from notula.errors import InputError
from notula.notation.formats import GRAPH_FORMAT
from notula.reader.recognise.files import list_pages

_LARGEST = 1_000_000_000


def sources_of(path: Path) -> tuple[list[Path], str | None]:
    """The files, and the selection of their pages unless it is all of them."""
    try:
        if path.stat().st_size > _LARGEST:
            raise InputError(path, "the file is larger than 1 GB")
        graph = GRAPH_FORMAT.parse(path, path.read_bytes())
        pages = [(str(page["source"]), int(page["place"])) for page in graph["pages"]]
        found = {name: _find(Path(name), path) for name in dict.fromkeys(name for name, _ in pages)}
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
        raise GRAPH_FORMAT.damaged(path) from None
    if not found:
        raise InputError(path, "the graph has no pages")
    sources = list(found.values())
    numbers = {(str(page.source), page.place): page.number for page in list_pages(sources, None)}
    wanted = [numbers.get((str(found[name]), place)) for name, place in pages]
    if None in wanted:
        raise InputError(path, "its scan no longer has the pages that were read")
    return sources, None if len(wanted) == len(numbers) else ",".join(map(str, wanted))


def _find(source: Path, graph: Path) -> Path:
    """The name is as `notula read` was given it, in a folder that is not recorded."""
    for place in (graph.parent / source, source, graph.parent / source.name):
        if place.is_file():
            return place
    raise InputError(graph, f"its scan, {source}, is not to be found; put it beside this file")
