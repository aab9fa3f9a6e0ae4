"""Which files to index, and how each is read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from notula.batch import manifest
from notula.batch.inputs import folder_contents
from notula.batch.jobs import MUNG, location
from notula.errors import InputError
from notula.files import real_path
from notula.requests import INPUT_SUFFIXES, SAVED_READING

MIDI, MUSICXML, GRAPH = (".mid", ".midi"), (".musicxml", ".mxl", ".xml"), ".json"
_CONTENTS = "reading.json"  # what marks a score in the review page's working folder
# Of several files with one name, the one that knows most is taken.
_BY_PREFERENCE = (SAVED_READING, GRAPH, *INPUT_SUFFIXES, *MUSICXML, *MIDI)
_OPENINGS = {GRAPH: b'"notula-graph"', ".xml": b"<score-partwise"}  # such files are often something else
_OPENING_BYTES = 2000
_WHOLE_READING = {"notula", "model", "overlay", "split", "handwritten", "mung"}  # a batch's settings that keep it so


class Source(NamedTuple):
    file: Path  # that a hit names
    path: Path  # that is read
    skipped_pages: tuple[int, ...] = ()  # of `file`, if `path` is a score without page numbers

    @property
    def needs_reading(self) -> bool:
        return self.path.is_file() and self.path.suffix.lower() not in (GRAPH, *MUSICXML, *MIDI)

    @property
    def stamp(self) -> str:
        """It changes whenever the content may have."""
        files = [self.path]
        if self.path.is_dir():
            files = [*self.path.glob("corrections.json"), *self.path.glob("pages/*.json")]
        stats = [file.stat() for file in files]
        return f"{sum(stat.st_size for stat in stats)} {max((stat.st_mtime_ns for stat in stats), default=0)}"


def list_sources(inputs: Sequence[Path], on_error: Callable[[InputError], None]) -> Iterator[Source]:
    for given in map(location, inputs):
        if not given.exists():
            on_error(InputError(given, "no such file or folder"))
        elif not given.is_dir():
            yield Source(given, given)
        elif sources := list(_in_folder(given, on_error)):
            yield from sources
        else:
            on_error(InputError(given, "no scans, scores or readings in this folder"))


def _in_folder(folder: Path, on_error: Callable[[InputError], None]) -> Iterator[Source]:
    contents = folder_contents(folder)
    for failure in contents.failures:
        on_error(failure)
    files = [*contents.files, *(own.path for own in contents.left_out if not own.path.name.startswith("."))]
    readings = {path.parent for path in files if path.name == _CONTENTS and (path.parent / "pages").is_dir()}
    yield from (Source(reading, reading) for reading in sorted(readings))
    accounted_for: set[Path] = set()
    for batch in sorted(own for own in {path.parent for path in files} | {folder} if (own / manifest.NAME).is_file()):
        yield from _batch_results(batch, accounted_for, on_error)
    loose = (path for path in files if path not in accounted_for and readings.isdisjoint(path.parents))
    yield from _best_of_each_name([path for path in loose if _may_hold_music(path)])


def _may_hold_music(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in _BY_PREFERENCE or path.name.endswith((MUNG, ".overlay.png")) or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:  # one that cannot be opened is told of when it is read
        return _OPENINGS.get(suffix, b"") in file.read(_OPENING_BYTES * (suffix in _OPENINGS))
    return True


def _best_of_each_name(paths: list[Path]) -> Iterator[Source]:
    by_name: dict[Path, list[Path]] = {}
    for path in paths:
        by_name.setdefault(path.with_suffix(""), []).append(path)
    for namesakes in by_name.values():
        scans = [path for path in namesakes if path.suffix.lower() in INPUT_SUFFIXES]
        best = min(namesakes, key=lambda path: _BY_PREFERENCE.index(path.suffix.lower()))
        if len(scans) > 1:  # these may well be different music
            yield from (Source(scan, scan) for scan in scans)
        else:
            yield Source(scans[0] if scans else best, best)


def _batch_results(folder: Path, accounted_for: set[Path], on_error: Callable[[InputError], None]) -> Iterator[Source]:
    """A hit names the scan. A result that does not tell its pages is passed over, and the scan read instead."""
    for entry in manifest.read_entries(folder).values():
        results = [folder / name for name in entry["files"] if not name.endswith(MUNG)]
        scan = manifest.source_of(entry, real_path(folder))
        accounted_for.update([scan, *results])
        if entry["status"] != "read":
            continue
        is_whole = len(results) == 1 and all(
            name in _WHOLE_READING or not own for name, own in entry["settings"].items()
        )
        if is_whole and results[0].suffix.lower() in (GRAPH, *MUSICXML) and results[0].exists():
            yield Source(scan, results[0], tuple(entry.get("skipped_pages", ())))
        elif os.path.exists(scan):  # noqa: PTH110 (Path.exists may raise)
            yield Source(scan, scan)
        else:
            on_error(InputError(scan, "it is gone, and its result does not say where on its pages the notes are"))
